import pickle

import numpy as np
import pytest

import workbench as wb
from tests.conftest import SAMPLE
from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.storage import session as stored
from workbench.engine.storage.attempts import log_attempt
from workbench.engine.storage.notes import add_tiers
from workbench.engine.storage.state import AttemptSettings, NewSound


@pytest.fixture
def session(tmp_path, spoken):
    session = wb.Session(tmp_path / "team.workbench", create=True)
    session.enrol({name: spoken(name)[:3] for name in ("Alto", "Bass")}, rate=16_000)
    return session


def test_people_are_added_renamed_exported_and_deleted(session, spoken, bass, tmp_path):
    assert [take.name for take in session.takes("Bass")] == ["Bass 1", "Bass 2", "Bass 3"]
    assert np.array_equal(session.takes("Bass")[1].samples, spoken("Bass")[1])
    session.rename("Bass", "Bo")
    assert wb.identify(bass, wb.Session(session.path).roster()).speaker == "Bo"
    assert wb.identify(session.takes("Bo")[0].between(1), session.roster()).enrolled_audio
    assert session.export(tmp_path / "takes") == 6
    assert wb.enrol(tmp_path / "takes").names == ("Alto", "Bo")
    session.delete("Bo")
    assert session.speakers == list(session.roster().names) == ["Alto"]


def test_a_person_is_found_by_any_spelling_that_would_enrol_them_also_in_a_pickled_session(session):
    session.rename("Alto", "Zoë")
    session.rename("Bass", "121")
    unpickled = pickle.loads(pickle.dumps(session))
    assert len(unpickled.takes("Zoe\N{COMBINING DIAERESIS}")) == 3  # as macOS may spell a folder
    assert unpickled.roster().only([121]).names == ("121",)


def test_a_refused_enrolment_adds_no_one(session, spoken):
    with pytest.raises(wb.WorkbenchError, match="Too little speech to enrol Brief"):
        session.enrol({"Tenor": spoken("Tenor"), "Brief": spoken("Mezzo")[0][:8000]}, rate=16_000)
    assert session.speakers == ["Alto", "Bass"]


def test_the_session_keeps_the_parameters_of_enrol_but_not_those_of_roster(session, spoken):
    session.enrol({"Tenor": spoken("Tenor")[0]}, rate=16_000, changes={"decision.strictness": 1})
    strictness = [
        session.roster(**given).setup.parameters.decision.strictness
        for given in ({"changes": {"decision.strictness": 2}}, {"preset": "default"}, {})
    ]
    assert strictness == [2, 0, 1]


def test_recordings_their_labels_and_the_log_are_read_as_the_window_left_them(session, bass, wav):
    path = wav("new.wav", bass.samples)
    noisy = wb.mix(bass, "pink", 5)
    names = [session.add_recording(path), session.add_recording(noisy, "new"), session.add_recording(path)]
    assert (names, session.recordings) == (["new", "new (2)", "new"], ["new", "new (2)"])
    assert np.array_equal(session.recording("new (2)").samples, noisy.samples)

    file = stored.Session(session.path)
    add_tiers(file, file.contents().recordings[0].id, Tier("words", (Label(0.5, 1.0, "=hello"),)))
    log_attempt(file, NewSound("tried", bass.samples), wb.identify(bass, session.roster()), AttemptSettings())
    assert list(session.labels("new")) == [{"tier": "words", "text": "=hello", "start_s": 0.5, "end_s": 1.0}]
    assert len(session.labels("new (2)")) == 0
    (attempt,) = session.attempts()
    assert attempt["speaker"] == "Bass"
    assert attempt["score Bass"] > attempt["score Alto"]


def test_a_sample_is_read_in_place_and_changed_in_a_copy(data_folder):
    sample = wb.Session(SAMPLE)
    noisy = wb.mix(sample.recording("Alto, new words"), sample.noise("babble"), 20)
    assert wb.identify(noisy, sample.roster()).speaker == "Alto"
    sample.rename("Alto", "Ada")
    assert sample.path.is_relative_to(data_folder)
    assert "Alto" in wb.Session(SAMPLE).speakers
