import csv

import numpy as np
import pytest

from tests.engine.storage.conftest import outcome
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.setup import load_setup
from workbench.engine.storage.attempts import enrol_attempt, export_log, log_attempt, set_truth, tally
from workbench.engine.storage.history import undo
from workbench.engine.storage.people import delete_speaker, delete_take, merge_speakers, rename_speaker
from workbench.engine.storage.rosters import load_roster
from workbench.engine.storage.state import AttemptSettings, NewSound, Stretch


def sound(seed):
    """Float samples, which the file holds as they are."""
    return NewSound(f"sound {seed}", np.random.default_rng(seed).normal(0, 0.1, 8000).astype(np.float32))


def person(session, name):
    return next(each for each in session.contents().speakers if each.name == name)


def roll(session):
    return {each.name: len(each.takes) for each in session.contents().speakers}


def log(session, seed, found):
    log_attempt(session, sound(seed), found, AttemptSettings())
    return session.contents().attempts[-1]


def test_renames_and_merges_are_undone_in_turn(session):
    session.add_takes({"a": [sound(1)], "b": [sound(2), sound(3)], "c": [sound(4)]})
    log(session, 5, outcome("a", a=1.0))
    states = [session.contents()]
    for change in (
        lambda: merge_speakers(session, person(session, "a"), person(session, "b")),
        lambda: rename_speaker(session, person(session, "b"), "a"),
        lambda: merge_speakers(session, person(session, "a"), person(session, "c")),
    ):
        change()
        states.append(session.contents())
    assert roll(session) == {"c": 4}
    assert session.contents().attempts[0].speaker == "c"
    for expected in states[-2::-1]:
        undo(session)
        assert session.contents() == expected
    assert session.contents().undoable() is None


def test_a_name_is_never_given_twice(session):
    session.add_takes({"a": [sound(1)], "b": [sound(2)]})
    with pytest.raises(WorkbenchError, match="already enrolled as 'b'"):
        rename_speaker(session, person(session, "a"), " b ")
    merge_speakers(session, person(session, "a"), person(session, "b"))
    session.add_takes({"a": [sound(3)]})
    with pytest.raises(WorkbenchError, match="already enrolled as 'a'"):
        undo(session)
    assert roll(session) == {"b": 2, "a": 1}


def test_a_deleted_person_leaves_the_files_bytes_and_others_do_not(session):
    talk = sound(9)
    cut = NewSound("cut", talk.samples[:4000], Stretch(talk.digest, 0, 4000))
    session.add_sound("recordings", talk)
    session.add_takes({"First-name": [sound(1), cut], "Merged-name": [sound(2)], "Kept-name": [sound(3)]})
    rename_speaker(session, person(session, "First-name"), "Second-name")
    merge_speakers(session, person(session, "Merged-name"), person(session, "Second-name"))
    scores = {"Second-name": 2.0, "Kept-name": 1.0}
    log(session, 4, outcome("Second-name", **scores))
    log(session, 5, outcome(None, **scores))
    set_truth(
        session, log(session, 6, outcome("Kept-name", **{"Kept-name": 3.0})), person(session, "Second-name")
    )
    log(session, 7, outcome("Kept-name", **{"Kept-name": 3.0, "Second-name": 2.0}))
    model, _ = load_roster(session, load_setup(), method="vq").people
    private = [b"First-name", b"Second-name", b"Merged-name", model["vq"]["codebook"][1, :4].tobytes()]
    private += [
        sound(seed).samples[start : start + 4].tobytes() for seed in (1, 2, 4, 5, 6) for start in (9, 7000)
    ]
    assert all(trace in session.path.read_bytes() for trace in private)

    doomed = person(session, "Second-name")
    assert [each.name for each in session.contents().sounds_holding(doomed)] == ["sound 9"]
    delete_speaker(session, doomed)
    assert not any(trace in path.read_bytes() for trace in private for path in session.path.parent.iterdir())
    contents = session.contents()
    assert (roll(session), [each.name for each in contents.attempts]) == ({"Kept-name": 1}, ["sound 7"])
    assert contents.undoable() is None
    assert np.array_equal(session.samples(contents.recordings[0]), talk.samples)


def test_the_last_take_takes_the_name_with_it(session):
    session.add_takes({"Private-name": [sound(1), sound(2)]})
    for left in ({"Private-name": 1}, {}):
        delete_take(session, person(session, "Private-name").takes[0])
        assert roll(session) == left
    assert b"Private-name" not in session.path.read_bytes()


def test_the_log_is_scored_and_exported_with_names_as_text(session, tmp_path):
    session.add_takes({"=1+1": [sound(1)], "话者": [sound(2)]})
    scores = {"=1+1": -2.5, "话者": -3.0}
    set_truth(session, log(session, 3, outcome("=1+1", **scores)), person(session, "=1+1"))
    set_truth(session, log(session, 4, outcome("=1+1", **scores)), person(session, "话者"))
    set_truth(session, log(session, 5, outcome("=1+1", **scores)), None, stranger=True)
    enrol_attempt(session, log(session, 6, outcome(None, **scores)), "newcomer")
    log(session, 7, outcome(None, **scores))
    counts = tally(session.contents().attempts)
    assert counts == {"named": 1, "missed": 0, "wrongly named": 2, "turned away": 1}
    assert np.array_equal(session.samples(person(session, "newcomer").takes[0]), sound(6).samples)

    export_log(session, tmp_path / "log.csv")
    with (tmp_path / "log.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["right"] for row in rows] == ["1", "0", "0", "1", ""]
    assert [row["outcome"] for row in rows] == ["named", "wrongly named", "wrongly named", "turned away", ""]
    assert [row["truth"] for row in rows] == ["'=1+1", "话者", "", "newcomer", ""]
    assert (rows[0]["speaker"], rows[0]["score =1+1"], rows[0]["score newcomer"]) == ("'=1+1", "-2.5", "")
    with pytest.raises(WorkbenchError, match="also an input"):
        export_log(session, session.path)


def test_undo_never_erases_anyone(session):
    session.add_takes({"a": [sound(1)], "b": [sound(2)]})
    rename_speaker(session, person(session, "b"), "c")
    merge_speakers(session, person(session, "c"), person(session, "a"))
    log(session, 3, outcome("a", a=1.0))
    delete_take(session, person(session, "a").takes[0])
    before = session.contents()
    undo(session)
    assert session.contents() == before
    assert (roll(session), len(before.attempts)) == ({"a": 1}, 1)


def test_an_attempt_that_a_take_was_cut_from_goes_with_its_speaker(session):
    session.add_takes({"a": [sound(1)]})
    attempt = log(session, 2, outcome(None, a=1.0))
    session.add_takes({"b": [NewSound("cut", sound(2).samples[:999], Stretch(attempt.digest, 0, 999))]})
    delete_speaker(session, person(session, "b"))
    assert session.contents().attempts == ()
