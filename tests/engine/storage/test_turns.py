import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from tests.engine.storage.test_people import person, sound
from tests.engine.storage.test_session import FORMATS
from workbench.engine.analysis.edits import Edit
from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.speakers.turns import editing
from workbench.engine.speakers.turns.turn import Turn, talking_times_s
from workbench.engine.storage import turns
from workbench.engine.storage.database import FORMAT_VERSION
from workbench.engine.storage.history import redo, undo
from workbench.engine.storage.notes import add_edit, add_tiers, change_tier
from workbench.engine.storage.people import delete_speaker, merge_speakers, rename_speaker
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import NewSound, Stretch

SAMPLES = np.linspace(-1, 1, 160_000, dtype=np.float32)
FOUND = (Turn(0, 4, "First-name", True), Turn(3, 6, "Voice 1"), Turn(7, 9, "Other", True))


@pytest.fixture
def recording(session):
    session.add_takes({"First-name": [sound(1)], "Other": [sound(2)]})
    session.add_sound("recordings", NewSound("talk", SAMPLES))
    return session.contents().recordings[0]


def reference_of(tmp_path, *names):
    lines = (f"SPEAKER talk 1 {3 * place} 2 <NA> <NA> {name} <NA> <NA>\n" for place, name in enumerate(names))
    (tmp_path / "a.rttm").write_text("".join(lines))
    return tmp_path / "a.rttm"


def test_labels_turns_and_edits_are_undone_and_redone_in_one_order(session, recording, tmp_path, monkeypatch):
    def state():
        return replace(session.contents().notes[1], last_change=None, redoable=None)

    monkeypatch.setattr("time.time_ns", lambda: 5)  # the order must not rest on the clock
    words = Tier("words", tuple(Label(start, start + 1, "a") for start in range(4)))
    states = [state()]
    for change in (
        lambda: add_tiers(session, 1, words, Tier("empty", ()), Tier("last", words.labels)),
        lambda: add_edit(session, 1, Edit(0, 2, usable=False)),
        lambda: turns.correct_turns(session, 1, FOUND, "split turn", partial(editing.split, FOUND[0], 2)),
        lambda: change_tier(session, 1, "words", lambda labels: [*labels, Label(1.5, 1.5, "b")]),
        lambda: turns.import_reference(session, recording, reference_of(tmp_path, "x", "y")),
        lambda: add_edit(session, 1, Edit(1, 2, (100.0,))),
        lambda: change_tier(session, 1, "words", lambda _: []),
        lambda: turns.adopt_reference(session, recording),
        lambda: turns.set_voice_count(session, 1, 3),
        lambda: turns.forget_corrections(session, 1),
    ):
        change()
        assert state() != states[-1]
        states.append(state())
    change_tier(session, 1, "last", lambda labels: labels)
    assert session.contents().undoable(1) == "forget corrections"
    for step, expected_states in ((undo, states[-2::-1]), (redo, states[1:]), (undo, states[-2::-1])):
        for expected in expected_states:
            step(session, 1)
            assert state() == expected
    assert session.contents().undoable(1) is None
    turns.set_voice_count(session, 1, 2)
    assert session.contents().notes[1].redoable is None


def test_stored_turns_follow_a_rename_and_a_merge_and_lose_a_deleted_name(session, recording, tmp_path):
    def voices():
        notes = session.contents().notes[1]
        every = turns.found_turns(session, 1, "key"), notes.corrections.turns, notes.reference
        return [sorted(talking_times_s(each)) for each in every]

    turns.keep_found_turns(session, 1, "key", FOUND)
    turns.correct_turns(
        session, 1, FOUND, "name voice", partial(editing.rename_voice, "Voice 1", "Late-name")
    )
    turns.correct_turns(session, 1, FOUND, "delete turn", partial(editing.remove, FOUND[2]))
    turns.import_reference(session, recording, reference_of(tmp_path, "First-name", "Late-name"))
    session.add_takes({"Late-name": [sound(3)]})
    rename_speaker(session, person(session, "Late-name"), "New-name")
    assert voices() == [["First-name", "Other", "Voice 1"], *[["First-name", "New-name"]] * 2]
    merge_speakers(session, person(session, "First-name"), person(session, "New-name"))
    assert voices() == [["New-name", "Other", "Voice 1"], *[["New-name"]] * 2]

    delete_speaker(session, person(session, "New-name"))
    assert voices() == [["Other", "Voice 1", "Voice 2"], *[["Voice 1"]] * 2]
    turns.keep_found_turns(session, 1, "key", FOUND)  # an analysis that began before the deletion
    assert b"-name" not in session.path.read_bytes()
    undo(session, 1)
    undo(session, 1)
    assert voices()[1:] == [["Other", "Voice 1"], []]


@pytest.mark.parametrize("released", sorted(FORMATS.iterdir()), ids=lambda path: path.stem)
def test_an_older_file_is_upgraded_by_its_first_correction_and_loses_nothing(released, tmp_path):
    session = Session(shutil.copy(released, tmp_path))
    before = session.contents()
    recording = before.recordings[0].id
    assert session.path.read_bytes() == released.read_bytes()
    turns.correct_turns(session, recording, (), "add turn", partial(editing.add, Turn(0, 1, "Voice 1")))
    with closing(sqlite3.connect(session.path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)
    reopened = Session(session.path)
    assert reopened.contents().notes[recording].corrections.turns == (Turn(0, 1, "Voice 1"),)
    undo(reopened, recording)
    notes = {**before.notes, recording: replace(before.notes[recording], redoable="add turn")}
    assert reopened.contents() == replace(before, notes=notes)


def test_found_turns_stand_only_for_their_settings_and_live_ones_for_the_first(session, recording):
    turns.keep_found_turns(session, 1, turns.HEARD_LIVE, FOUND)
    assert [turns.found_turns(session, 1, key) for key in ("a", "b", "a")] == [FOUND, None, FOUND]


def test_a_voice_is_enrolled_only_from_where_it_speaks_alone(recording):
    meeting = (*FOUND, Turn(1, 1.5, "Other"), Turn(9, 9.3, "First-name"))
    takes = turns.takes_of_voice("First-name", meeting, recording, SAMPLES)
    assert [take.origin for take in takes] == [
        Stretch(recording.digest, 0, 16_000),
        Stretch(recording.digest, 24_000, 48_000),
    ]
    assert np.array_equal(takes[1].samples, SAMPLES[24_000:48_000])
