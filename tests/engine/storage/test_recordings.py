import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.conftest import SAMPLE
from tests.engine.audio.media import media
from workbench.engine.audio import audio_file
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers import limits
from workbench.engine.storage import links
from workbench.engine.storage.database import FORMAT_VERSION
from workbench.engine.storage.links import MissingFile
from workbench.engine.storage.recordings import add_recording, candidate_for, embed_recordings, relink
from workbench.engine.storage.rosters import load_roster
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Mix, NewSound, Stretch
from workbench.engine.storage.takes import read_takes, read_utterance
from workbench.engine.support.notices import AudioWarning

FORMATS = Path(__file__).parent / "formats"
LEFT = (np.arange(32_000) % 200 - 100).astype(np.float32) / 1024
RIGHT = (np.arange(32_000) % 64 - 32).astype(np.float32) / 1024


@pytest.fixture(autouse=True)
def _link_after_a_second(monkeypatch):
    monkeypatch.setattr(links, "LINK_ABOVE_MINUTES", 1 / 60)


def move(path, to):
    to.parent.mkdir(parents=True, exist_ok=True)
    return path.rename(to)


def samples_in(session):
    return [session.samples(each).tolist() for each in session.contents().recordings]


def version_of(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def test_a_long_file_is_linked_and_a_short_one_copied(session, wav):
    long, short = wav("long.wav", LEFT), wav("short.wav", RIGHT[:8000])
    assert [add_recording(session, path) for path in (long, short, long)] == [1, 2, 1]
    short.unlink()
    assert [each.linked for each in session.contents().recordings] == [True, False]
    assert samples_in(session) == [LEFT.tolist(), RIGHT[:8000].tolist()]


@pytest.mark.parametrize("count", [8000, 32_000])
def test_each_channel_is_a_recording_of_its_own(session, wav, count):
    path = wav("talk.wav", np.stack([LEFT, RIGHT], 1)[:count])
    for channel in (1, 2):
        add_recording(session, path, channel=channel)
    assert [each.name for each in session.contents().recordings] == ["talk, channel 1", "talk, channel 2"]
    assert samples_in(session) == [LEFT[:count].tolist(), RIGHT[:count].tolist()]
    with pytest.raises(WorkbenchError, match="no channel 3"):
        add_recording(session, path, channel=3)


@pytest.mark.parametrize(
    ("session_to", "audio_to"),
    [
        ("usb/work/s.workbench", "usb/audio/50%25 话.wav"),  # both, keeping their relative places
        ("usb/s.workbench", "usb/50%25 话.wav"),  # side by side
        ("usb/deep/s.workbench", "home/audio/50%25 话.wav"),  # the session alone
    ],
)
def test_a_linked_file_is_found_after_a_move(tmp_path, wav, session_to, audio_to):
    audio = wav("home/audio/50%25 话.wav", LEFT)
    (tmp_path / "home/work").mkdir()
    add_recording(session := Session(tmp_path / "home/work/s.workbench", create=True), audio)
    move(audio, tmp_path / audio_to)
    assert samples_in(Session(move(session.path, tmp_path / session_to))) == [LEFT.tolist()]


def test_a_copy_of_the_session_finds_the_file_from_its_own_place(session, tmp_path, wav):
    add_recording(session, wav("project/audio/talk.wav", LEFT))
    session.copy_to(tmp_path / "project/copy.workbench")
    (tmp_path / "project").rename(tmp_path / "moved")
    assert samples_in(Session(tmp_path / "moved/copy.workbench")) == [LEFT.tolist()]


def test_other_audio_under_the_same_name_is_never_taken_for_it(session, wav):
    add_recording(session, wav("talk.wav", LEFT))
    wav("talk.wav", RIGHT)
    with pytest.raises(MissingFile, match=r"talk\.wav has moved or changed"):
        samples_in(session)


def test_locating_one_lost_file_finds_its_neighbours_too(session, tmp_path, wav):
    for name, samples in (("one", LEFT), ("two", RIGHT)):
        add_recording(session, wav(f"old/{name}.wav", samples))
    (tmp_path / "old").rename(tmp_path / "new")
    first = session.contents().recordings[0]
    assert not candidate_for(session, first, wav("other.wav", LEFT[:20_000])).is_same
    assert candidate_for(session, first, tmp_path / "new/one.wav").is_same
    relink(session, first, candidate_for(session, first, wav("new/converted.flac", LEFT, subtype="PCM_16")))
    assert samples_in(session) == [LEFT.tolist(), RIGHT.tolist()]


def test_an_embedded_recording_needs_no_file_and_still_knows_who_was_enrolled_from_it(session, wav):
    add_recording(session, path := wav("talk.wav", LEFT))
    (linked,) = session.contents().recordings
    session.add_takes({"Ada": [NewSound("cut", LEFT[100:900], Stretch(linked.digest, 100, 900))]})
    assert session.contents().enrolled_from(read_utterance(path).whole_origin) == ("Ada",)
    embed_recordings(session, linked)
    path.unlink()
    assert samples_in(session) == [LEFT.tolist()]
    assert session.contents().enrolled_from(Stretch(session.contents().recordings[0].digest, 0, 200)) == (
        "Ada",
    )


def test_no_copy_overwrites_a_linked_file(session, wav):
    add_recording(session, path := wav("talk.wav", LEFT))
    with pytest.raises(WorkbenchError, match="also an input"):
        session.copy_to(path)
    assert samples_in(session) == [LEFT.tolist()]


def test_format_1_is_left_alone_by_reading_and_upgraded_by_its_first_change(tmp_path, wav):
    session = Session(shutil.copy(FORMATS / "version-1.workbench", tmp_path))
    before = session.contents()
    assert session.path.read_bytes() == (FORMATS / "version-1.workbench").read_bytes()
    session.save(Mix(**dict(before.mix)))
    assert (version_of(session.path), session.contents()) == (FORMAT_VERSION, before)
    add_recording(session, wav("long.wav", LEFT))
    assert samples_in(session)[-1] == LEFT.tolist()


def test_the_links_of_format_2_open(tmp_path, wav):
    session = Session(shutil.copy(FORMATS / "version-2.workbench", tmp_path))
    wav("linked.wav", np.stack([LEFT, RIGHT], 1), subtype="PCM_16")
    assert samples_in(session)[-1] == RIGHT.tolist()


def test_a_link_of_format_2_keeps_to_the_first_track_through_its_upgrade(tmp_path):
    session = Session(shutil.copy(FORMATS / "version-2.workbench", tmp_path))
    before = session.contents()
    assert session.path.read_bytes() == (FORMATS / "version-2.workbench").read_bytes()
    session.save(Mix(**dict(before.mix)))
    assert (version_of(session.path), session.contents()) == (FORMAT_VERSION, before)
    assert before.recordings[-1].source.track == 1


def test_the_chosen_track_of_format_3_opens(tmp_path):
    linked = Session(shutil.copy(FORMATS / "version-3.workbench", tmp_path)).contents().recordings[-1]
    assert (linked.linked, linked.source.tracks, linked.source.track, linked.source.channel) == (
        True,
        2,
        2,
        1,
    )


def test_each_track_is_linked_as_itself_and_follows_its_file(session, tmp_path, wav):
    path = media(tmp_path / "call.mka", 0 * LEFT, LEFT, RIGHT, codec="pcm_f32le")
    with pytest.warns(AudioWarning, match="only track 2"):
        add_recording(session, path)
    add_recording(session, path, track=3)
    second, third = session.contents().recordings
    assert [(each.name, each.linked) for each in (second, third)] == [
        ("call, track 2", True),
        ("call, track 3", True),
    ]
    relink(session, third, candidate_for(session, third, move(path, tmp_path / "far/renamed.mka")))
    assert samples_in(session) == [LEFT.tolist(), RIGHT.tolist()]

    third = session.contents().recordings[1]
    relink(session, third, candidate_for(session, third, wav("extracted.wav", RIGHT / 2)))
    assert samples_in(session) == [LEFT.tolist(), (RIGHT / 2).tolist()]


def test_speakers_past_the_limit_are_refused_before_any_file_is_read(session, monkeypatch):
    monkeypatch.setattr(limits, "MOST_SPEAKERS", 2)
    with pytest.raises(WorkbenchError, match="3 speakers; the limit is 2"):
        read_takes({name: [Path("missing.wav")] for name in "abc"})
    session.add_takes({"a": [NewSound("", LEFT)]})
    with pytest.raises(WorkbenchError, match="the limit is 2"):
        session.add_takes({name: [NewSound("", LEFT)] for name in "abc"})
    assert len(session.contents().speakers) == 1


def test_a_small_edit_is_noticed_in_a_copy_and_in_place(session, wav, monkeypatch):
    monkeypatch.setattr(audio_file, "_PROBES", 2)
    edited = LEFT.copy()
    edited[8000:9000] = 0
    original, copy = wav("talk.wav", LEFT, subtype="PCM_16"), wav("redacted.wav", edited, subtype="PCM_16")
    os.utime(copy, (1, 1))
    assert audio_file.fingerprint(original) == audio_file.fingerprint(copy)
    for path in (original, copy):
        add_recording(session, path)
    assert samples_in(session) == [LEFT.tolist(), edited.tolist()]

    wav("talk.wav", edited, subtype="PCM_16")
    before = session.contents().recordings[0]
    with pytest.raises(MissingFile, match="changed"):
        session.samples(before)
    candidate = candidate_for(session, before, original)
    assert not candidate.is_same
    relink(session, before, candidate)
    assert session.contents().recordings[0].digest == read_utterance(original).whole_origin.digest
    assert samples_in(session) == [edited.tolist()] * 2


def test_identifying_does_not_upgrade_a_session(tmp_path, default_setup):
    session = Session(shutil.copy(SAMPLE, tmp_path))
    load_roster(session, default_setup)
    assert session.path.read_bytes() != SAMPLE.read_bytes()  # the models were cached
    assert version_of(session.path) == version_of(SAMPLE)


def test_a_lost_file_does_not_keep_the_others_from_being_copied_in(session, wav):
    paths = wav("lost.wav", LEFT), wav("here.wav", RIGHT)
    for path in paths:
        add_recording(session, path)
    paths[0].unlink()
    with pytest.raises(MissingFile, match=r"Not copied in.*'lost'"):
        embed_recordings(session, *session.contents().recordings)
    assert [each.linked for each in session.contents().recordings] == [True, False]


def test_an_input_is_known_in_a_later_sitting_even_after_a_move(session, wav, tmp_path):
    add_recording(session, path := wav("short.wav", LEFT[:8000]))
    with pytest.raises(WorkbenchError, match="also an input"):
        Session(session.path).refuse_overwriting(path.rename(tmp_path / "moved.wav"))
    session.refuse_overwriting(wav("short.wav", RIGHT[:8000]))
