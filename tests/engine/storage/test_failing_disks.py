"""A write that cannot be done says why in one line, and leaves everything as it was."""

import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from tests.engine.storage.children import children, drop_root, files_in, in_child, limit, posix_only
from tests.engine.storage.test_session import EDITS, RAMP, TIER, assert_whole, fill
from tests.voices import voice
from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.audio.writing import write_wav
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.setup import load_setup
from workbench.engine.storage.attempts import export_log
from workbench.engine.storage.label_lines import write_audacity_labels
from workbench.engine.storage.notes import add_edit, add_tiers, change_tier
from workbench.engine.storage.people import delete_speaker, rename_speaker
from workbench.engine.storage.praat_files import write_pitch_tier, write_textgrid
from workbench.engine.storage.recorder import Recorder, recover_takes
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Mix, NewSound
from workbench.engine.storage.tables import write_frame_arrays, write_tracks
from workbench.engine.storage.take_export import export_takes
from workbench.engine.support.progress import ignore_progress

NOISE = np.random.default_rng(0).integers(-32768, 32768, 80_000, np.int16) / np.float32(32768)
CHANGES = {
    "enrol": lambda session: session.add_takes({"New": [NewSound("new", NOISE)]}),
    "open": lambda session: session.add_sound("recordings", NewSound("new", NOISE)),
    "label": lambda session: add_tiers(session, 1, Tier("long", (Label(0, 1, "a" * 200_000),))),
    "edit": lambda session: add_edit(session, 1, EDITS[0]),
    "setting": lambda session: session.save(Mix(noise="hum")),
    "rename": lambda session: rename_speaker(session, session.contents().speakers[0], "New"),
    "delete": lambda session: delete_speaker(session, session.contents().speakers[0]),
    "recover": recover_takes,
}
GROWING = ("enrol", "open", "label")
EXPORTS = ("TextGrid", "labels", "PitchTier", "CSV", "NPZ", "WAV", "log", "takes")
NO_ROOM = "full|too large"  # the second is how the system words a limit on file size

fill_disk = partial(limit, "FSIZE")


@pytest.fixture
def folder():
    """With a filled session. Unlike `tmp_path`, another user can reach it."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        fill(Session(Path(name) / "a.workbench", create=True))
        yield Path(name)
        Path(name).chmod(0o700)


def refusal(work):
    try:
        work()
    except WorkbenchError as error:
        return str(error)
    return "It worked."


def try_changes(folder, names, hinder):
    session = Session(folder / "a.workbench")
    with tempfile.TemporaryDirectory() as elsewhere:  # so that all is imported while the code can be reached
        for name in names:
            CHANGES[name](session.copy_to(Path(elsewhere) / name))
    hinder()
    return [refusal(partial(CHANGES[name], session)) for name in names]


def try_exports(folder, names, hinder):
    session, samples = Session(folder / "a.workbench"), voice("low", 0.3)
    analysis = load_setup().analyse(samples)
    tracks = compute_tracks(analysis)
    writers = {
        "TextGrid": lambda path: write_textgrid(path, [TIER], 1.0),
        "labels": lambda path: write_audacity_labels(path, TIER),
        "PitchTier": lambda path: write_pitch_tier(path, tracks, 1.0),
        "CSV": lambda path: write_tracks(path, tracks),
        "NPZ": lambda path: write_frame_arrays(path, analysis, tracks, ignore_progress),
        "WAV": lambda path: write_wav(path, samples),
        "log": partial(export_log, session),
        "takes": partial(export_takes, session),
        "Save As": session.copy_to,
        "New": partial(Session, create=True),
    }
    with tempfile.TemporaryDirectory() as elsewhere:
        for name in names:
            writers[name](Path(elsewhere) / name)
    hinder()
    return [refusal(partial(writers[name], folder / name)) for name in names]


def assert_refused(folder, attempt, names, hinder, cause, target=None):
    before = files_in(folder)
    for name, message in zip(names, in_child(attempt, folder, names, hinder), strict=True):
        assert any(words in message for words in cause.split("|")), (name, message)
        assert str(folder / (target or name)) in message
        assert "\n" not in message
    assert files_in(folder) == before


@posix_only
@pytest.mark.parametrize("full_at", ["the journal", "the file"])
def test_changes_on_a_full_disk(folder, full_at):
    size_bytes = (folder / "a.workbench").stat().st_size
    names, room_bytes = (GROWING, size_bytes + 5000) if full_at == "the file" else (list(CHANGES), 1000)
    assert_refused(folder, try_changes, names, partial(fill_disk, room_bytes), NO_ROOM, "a.workbench")
    assert_whole(Session(folder / "a.workbench"))


@posix_only
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o555, 0o666), (0o777, 0o444)])
def test_changes_to_what_is_read_only(folder, folder_mode, file_mode):
    (folder / "a.workbench").chmod(file_mode)
    folder.chmod(folder_mode)
    assert_refused(folder, try_changes, list(CHANGES), drop_root, "read-only", "a.workbench")


@posix_only
@pytest.mark.parametrize("names", [EXPORTS, ["Save As"], ["New"]], ids=["exports", "save as", "new"])
@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_writing_a_file_that_cannot_be_written(folder, names, fault):
    for name in set(names) - {"takes", "New"}:
        (folder / name).write_text("the one from before")
    if fault == "full":
        assert_refused(folder, try_exports, names, partial(fill_disk, 20), NO_ROOM)
    else:
        folder.chmod(0o555)
        assert_refused(folder, try_exports, names, drop_root, "Permission denied|read-only|you may use it")


def record_until_refused(path):
    recorder, blocks = Recorder(Session(path), "long", 16_000), 0
    fill_disk(path.stat().st_size + 5000)
    with pytest.raises(WorkbenchError):
        recorder.append(NOISE)
        for _ in range(20_000):
            time.sleep(0.001)
            blocks += 1
            recorder.append(NOISE[:1])
    return recorder.finish().samples[:], blocks


@posix_only
def test_a_take_outlives_the_disk_that_filled_under_it(session):
    samples, blocks = in_child(record_until_refused, session.path)
    assert np.array_equal(samples, np.append(NOISE, NOISE[:1].repeat(blocks)))


def test_save_as_over_a_session_that_crashed_is_not_rolled_back_into_it(folder, session):
    session.add_sound("recordings", NewSound("old", NOISE))
    with closing(sqlite3.connect(session.path)) as database:
        database.execute("PRAGMA cache_size = 1")  # so that the change spills, and the journal is hot
        database.execute("BEGIN")
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            database.execute(f"DELETE FROM {table}")
        database.execute("CREATE TABLE spill AS SELECT zeroblob(1000000)")
        for ending in ("", "-journal"):
            shutil.copy(f"{session.path}{ending}", folder / f"b.workbench{ending}")
    assert_whole(Session(folder / "a.workbench").copy_to(folder / "b.workbench"))


def change_often(path, who):
    session, gate = Session(path), path.with_name(f"ready {who}")
    gate.touch()
    while len(list(path.parent.glob("ready *"))) < 2:
        time.sleep(0.001)
    for number in range(who, 40, 2):
        session.add_takes({"Both": [NewSound(str(number), RAMP * (number + 1))]})
        change_tier(session, 1, "both", lambda labels, number=number: [*labels, Label(number, number, "")])


def test_two_processes_lose_none_of_each_others_changes(session):
    session.add_sound("recordings", NewSound("talk", RAMP))
    with children(2) as both:
        list(both.map(change_often, [session.path] * 2, range(2)))
    contents = session.contents()
    (speaker,), (tier,) = contents.speakers, contents.notes[1].tiers
    assert [label.start_s for label in tier.labels] == list(range(40))
    assert {int(take.name): session.samples(take).tobytes() for take in speaker.takes} == {
        number: (RAMP * (number + 1)).tobytes() for number in range(40)
    }
