import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest

from tests.conftest import SAMPLE
from tests.engine.storage import format_4
from tests.engine.storage.conftest import outcome
from workbench.engine.analysis.edits import Edit
from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.analysis.usable import HEARS_NOISE
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import sqlite_address
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.scorers.vq import VQ
from workbench.engine.speakers.setup import SHIPPED_MODELS, is_borrowable, load_setup
from workbench.engine.storage.attempts import log_attempt, set_truth
from workbench.engine.storage.database import FORMAT_VERSION
from workbench.engine.storage.history import redo, undo
from workbench.engine.storage.notes import add_edit, add_tiers, change_scenes
from workbench.engine.storage.own_models import embed_models, session_setup
from workbench.engine.storage.people import merge_speakers
from workbench.engine.storage.recorder import Recorder, recover_takes
from workbench.engine.storage.rosters import load_roster
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import (
    About,
    AttemptSettings,
    Display,
    Dropout,
    Mix,
    NewSound,
    Scene,
    Stretch,
    Tuning,
    View,
)

FORMATS = Path(__file__).parent / "formats"
TIER = Tier("words", (Label(0.0, 0.02, "ə"), Label(0.03, 0.03, "point")))
EDITS = (Edit(1, 3, (100.0, 110.5)), Edit(0, 2, usable=False))
SCENE = Scene(
    name="one",
    caption="See?",
    mix=Mix(noise="hum"),
    view=View(recording=1),
    display=Display(scale="mel"),
    tracks=("Waveform",),
    hear="Clean",
)
MIX = Mix(noise=1, snr_db=-2.5, seed=7)
RAMP = np.arange(-400, 400, dtype=np.float32) / 32768


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def fill(session):
    recording = NewSound("talk", RAMP / 3)
    cut = NewSound("cut", recording.samples[100:500], Stretch(recording.digest, 100, 500))
    session.add_takes(
        {"007": [NewSound("one", RAMP), cut], "Zoë'); DROP TABLE takes;--": [NewSound("two", -RAMP)]}
    )
    session.save(
        Mix(noise=session.add_sound("noises", NewSound("fan", RAMP * 2)), snr_db=-2.5, seed=7),
        Tuning(preset="paper", changes={"harmonics.count": 12}),
        View(
            recording=session.add_sound("recordings", recording),
            method="vq",
            visible_s=(0.01, 0.04),
            selection_s=(0.02, 0.03),
            cursor_s=0.025,
        ),
        About(notice="A test"),
    )
    session.add_takes({"Twin": [NewSound("device", RAMP * 4, rate_hz=48_000, dropouts=(Dropout(0.01, 96),))]})
    first, _, twin = session.contents().speakers
    log_attempt(
        session,
        NewSound("try", RAMP * 5),
        outcome("Twin", Twin=2.5, **{"007": 1.0}),
        AttemptSettings(Mix(noise=1, snr_db=3), "fan"),
    )
    set_truth(session, session.contents().attempts[0], first)
    merge_speakers(session, twin, first)
    session.set_true_speaker(1, "007")
    add_tiers(session, 1, TIER)
    for edit in EDITS:
        add_edit(session, 1, edit)
    undo(session, 1)
    change_scenes(session, lambda scenes: scenes.append(SCENE))
    session.save(SCENE.display)
    recorder = Recorder(session, "cut short", 8000)
    recorder.append(np.tile(RAMP, 5))
    recorder.finish()


def assert_whole(session, *, with_format_4=False):
    mix, scenes, attempt_count = MIX, (SCENE,), 1
    if with_format_4:
        format_4.assert_whole(session)
        mix, scenes, attempt_count = format_4.MIX, (SCENE, format_4.SCENE), 2
    contents = session.contents()
    assert [speaker.name for speaker in contents.speakers] == ["007", "Zoë'); DROP TABLE takes;--"]
    takes = [take for speaker in contents.speakers for take in speaker.takes]
    device = session.stored(takes.pop(2))
    assert (device.rate_hz, device.dropouts, device.samples[:].tolist()) == (
        48_000,
        ((0.01, 96),),
        (RAMP * 4).tolist(),
    )
    assert len(contents.attempts) == attempt_count
    attempt = contents.attempts[0]
    assert (attempt.speaker, attempt.truth, attempt.settings.described) == ("007", "007", "fan at 3 dB")
    assert np.array_equal(session.samples(attempt), RAMP * 5)
    sounds = {
        sound.name: session.samples(sound).tolist()
        for sound in (*takes, contents.recordings[0], *contents.noises)
    }
    expected = {"one": RAMP, "cut": RAMP[100:500] / 3, "two": -RAMP, "talk": RAMP / 3, "fan": RAMP * 2}
    assert sounds == {name: samples.tolist() for name, samples in expected.items()}
    assert takes[1].origin == Stretch(contents.recordings[0].digest, 100, 500)
    assert (contents.mix, contents.noises[0].id) == (mix, mix.noise)
    assert load_setup(contents.tuning.preset, contents.tuning.changes).parameters.harmonics.count == 12
    assert contents.tuning.preset == "paper"
    assert contents.view == View(
        recording=1, method="vq", visible_s=(0.01, 0.04), selection_s=(0.02, 0.03), cursor_s=0.025
    )
    assert contents.about.notice == "A test"
    assert (contents.scenes, contents.display) == (scenes, SCENE.display)
    notes = contents.notes[1]
    assert (notes.speaker, notes.tiers, notes.edits) == ("007", (TIER,), EDITS[:1])
    redo(session, 1)
    assert session.contents().notes[1].edits == EDITS
    undo(session)
    assert session.contents().attempts[0].speaker == "Twin"
    assert recover_takes(session) == ["cut short (recovered)"]
    assert np.array_equal(session.stored(session.contents().recordings[-1]).samples[:], np.tile(RAMP, 5))


def test_everything_saved_comes_back_and_copies_whole(session, tmp_path):
    fill(session)
    format_4.fill(session, tmp_path)
    assert_whole(session.copy_to(tmp_path / "copy.workbench"), with_format_4=True)
    assert_whole(Session(session.path), with_format_4=True)


@pytest.mark.parametrize("path", sorted(FORMATS.iterdir()), ids=lambda path: path.stem)
def test_a_file_of_each_released_format_opens_whole(path, tmp_path):
    session = Session(shutil.copy(path, tmp_path))
    ((version,),) = execute(session.path, "PRAGMA user_version")
    assert path.stem == f"version-{version}"
    assert_whole(session, with_format_4=version >= 4)


def test_every_format_has_its_file():
    assert {path.stem for path in FORMATS.iterdir()} == {f"version-{n + 1}" for n in range(FORMAT_VERSION)}


def test_enrolled_audio_is_recognised_only_where_it_overlaps(session):
    fill(session)
    contents = session.contents()
    digest = contents.recordings[0].digest
    assert contents.enrolled_from(Stretch(digest, 499, 800)) == ("007",)
    assert contents.enrolled_from(Stretch(digest, 500, 800)) == ()


def test_the_same_take_is_added_once(session):
    assert [session.add_takes({name: [NewSound("one", RAMP)]}) for name in ("Zoë", " Zoe\u0308")] == [1, 0]


def test_two_writers_lose_nothing(session):
    with ThreadPoolExecutor(4) as threads:
        list(
            threads.map(
                lambda n: Session(session.path).add_takes({f"p{n}": [NewSound("", RAMP * n)]}), range(12)
            )
        )
    assert len(session.contents().speakers) == 12


def test_changing_a_sample_changes_a_copy_in_the_data_folder(data_folder):
    installed, session = SAMPLE.read_bytes(), Session(SAMPLE)
    load_roster(session, load_setup(), method="vq")
    assert session.path == SAMPLE
    session.save(Mix(noise="hum"))
    assert session.path.is_relative_to(data_folder)
    assert session.contents().mix.noise == "hum"
    assert len(session.contents().speakers) >= 6
    assert SAMPLE.read_bytes() == installed


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: execute(path, "PRAGMA user_version = 99"), "newer"),
        (lambda path: execute(path, "PRAGMA application_id = 1"), "not a workbench session"),
        (lambda path: path.write_text("path,speaker\n" * 50), "not a workbench session"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: execute(path, "UPDATE settings SET json = '{'"), "damaged"),
    ],
)
def test_a_bad_file_is_explained_and_left_alone(session, spoil, cause):
    fill(session)
    spoil(session.path)
    before = session.path.read_bytes()
    with pytest.raises(WorkbenchError, match=cause):
        Session(session.path, create=True).contents()
    assert session.path.read_bytes() == before


def test_damaged_audio_is_never_analysed(session):
    fill(session)
    execute(session.path, "UPDATE audio SET encoded = substr(encoded, 1, length(encoded) - 40)")
    with pytest.raises(WorkbenchError, match=r"'talk'.*damaged"):
        session.samples(session.contents().recordings[0])


def test_models_are_rebuilt_exactly_when_what_they_depend_on_changes(session, spoken, monkeypatch):
    read, samples = [], session.samples
    monkeypatch.setattr(session, "samples", lambda take: read.append(take.name) or samples(take))

    def retrained(**changes):
        read.clear()
        load_roster(session, load_setup(changes=changes), method="vq")
        return set(read)

    session.add_takes({name: [NewSound(name, spoken(name)[0])] for name in ("Alto", "Bass")})
    assert retrained() == {"Alto", "Bass"}
    assert retrained() == set()
    assert retrained(**{"harmonics.count": 5}) == set()
    session.add_takes({"Bass": [NewSound("Bass", spoken("Bass")[1])]})
    assert retrained() == {"Bass"}
    execute(session.path, "UPDATE models SET arrays = x'00' WHERE speaker = 1")
    assert retrained() == {"Alto"}
    monkeypatch.setattr(type(VQ), "version", "another")
    assert retrained() == {"Alto", "Bass"}
    assert retrained(**{"vq.codewords": 8}) == {"Alto", "Bass"}


def test_own_models_of_release_0_2_0_still_identify(session, spoken, tmp_path):
    """They have no detector, encoder or back ends, and their UBM is one that no back end was trained with."""
    old = TrainedModels(shutil.copytree(SHIPPED_MODELS / "default", tmp_path / "old"))
    for name in ("usable_knn", "usable_tree"):
        old.save(name, {key: each for key, each in old[name].items() if not key.startswith(HEARS_NOISE)})
    old.save("usable_tree", {**old["usable_tree"], "share": 1 - old["usable_tree"]["share"]})
    old.save("adaptive_world", {**old["adaptive_world"], "means": old["adaptive_world"]["means"] + 1})
    files = {name: contents for name, contents in old.packed().items() if not is_borrowable(name)}
    with session.changing() as database:
        rows = (files | {"presence": files["speech"], "calibration_adaptive": files["speech"]}).items()
        database.executemany("INSERT INTO trained VALUES ('default', ?, ?)", rows)
    session.add_takes({name: [NewSound(name, np.concatenate(spoken(name)))] for name in ("Alto", "Bass")})
    setup = session_setup(session, Tuning())
    roster = load_roster(session, setup)
    named = [identify(setup.analyse(spoken(name, new=True)), roster).speaker for name in ("Bass", "Tenor")]
    assert named == ["Bass", None]
    own, frames = setup.analyse(spoken("Alto")[0]), range(300)
    as_printed = load_setup(changes={"usable.hears_noise": False}).analyse(own.signal)
    assert np.array_equal(own.usable_knn(frames).share, as_printed.usable_knn(frames).share)
    flipped = 1 - as_printed.usable_tree(frames).share
    assert own.usable_tree(frames).share == pytest.approx(flipped * own.audible(frames))


def test_own_models_travel_inside_the_session(session, spoken, tmp_path):
    folder = shutil.copytree(SHIPPED_MODELS, tmp_path / "mine")
    own = TrainedModels(folder / "default")
    share = HEARS_NOISE + "share"
    own.save("usable_tree", {**own["usable_tree"], share: 1 - own["usable_tree"][share]})
    embed_models(session, folder, Tuning())
    shutil.rmtree(folder)

    def tree_labels():
        return (
            session_setup(session, session.contents().tuning)
            .analyse(spoken("Alto")[0])
            .usable_tree(range(300))
            .usable
        )

    mine = tree_labels()
    assert session.contents().tuning.own_models == "mine"
    with pytest.raises(WorkbenchError, match="holds no models"):
        embed_models(session, tmp_path, Tuning())
    embed_models(session, None, session.contents().tuning)
    assert np.array_equal(tree_labels(), ~mine)


def test_a_view_that_a_user_added_for_their_own_queries_does_no_harm(session):
    fill(session)
    execute(session.path, "CREATE VIEW mine AS SELECT name FROM speakers")
    assert_whole(Session(session.path))


def test_a_session_on_a_windows_share_has_an_address_that_sqlite_takes(session):
    assert (
        sqlite_address(PureWindowsPath(r"\\lab\voices\a b.workbench"), "rw")
        == "file:////lab/voices/a%20b.workbench?mode=rw"
    )
    if session.path.drive == "":  # here, a doubled slash at the start is just the root
        with closing(
            sqlite3.connect(sqlite_address(PureWindowsPath(f"/{session.path}"), "rw"), uri=True)
        ) as database:
            assert database.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)
