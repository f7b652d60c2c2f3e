"""Mistakes in an enrolment, with each default method."""

import numpy as np
import pytest

from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.enrolment_doubts import find_doubts
from workbench.engine.speakers.roster_check import check_person, pair_at_fault, suggest_strictness
from workbench.engine.speakers.setup import load_setup
from workbench.engine.study.training.variation import made_up_music


def doubts_about(takes, setup):
    roster = enrol(takes, setup)

    def named(name):
        return [(f"take {number}", samples) for number, samples in enumerate(takes[name], 1)]

    return roster, [doubt.sentence for doubt in find_doubts(roster, takes, named, setup)]


def test_a_good_enrolment_raises_no_doubt(default_setup, spoken, default):
    assert doubts_about({name: spoken(name) for name in ("Alto", "Bass", "Tenor")}, default_setup)[1] == []


def test_takes_of_someone_else_are_named_and_teach_the_model_nothing(default_setup, spoken, default):
    spoilt = {"Alto": [*spoken("Alto"), *spoken("Tenor")[:2]], "Bass": spoken("Bass")}
    roster, doubts = doubts_about(spoilt, default_setup)
    assert doubts == [
        f"Alto's take 'take {number}' sounds like someone else, and is left out." for number in (6, 7)
    ]
    clean = enrol({"Alto": spoken("Alto")}, default_setup)
    for scorer, model in clean.people[0].items():
        np.testing.assert_equal({**roster.people[0][scorer], "left_out": 0}, {**model, "left_out": 0})
    assert identify(default_setup.analyse(spoken("Tenor", new=True)), roster).speaker is None


def test_screening_can_be_switched_off(spoken):
    setup = load_setup(changes={"enrolment.screening": False})
    assert doubts_about({"Alto": [*spoken("Alto"), *spoken("Tenor")[:2]]}, setup)[1] == []


def test_a_second_voice_in_one_take_is_found(default_setup, spoken, default):
    own = np.concatenate(spoken("Bass"))[: 4 * 81_920]
    (doubt,) = doubts_about({"Bass": [np.concatenate([own, *spoken("Soprano")[:2]])]}, default_setup)[1]
    assert doubt.startswith("Bass's take 'take 1' seems to hold a second voice, first near 20 s")


def test_one_person_under_two_names_is_mentioned_once(default_setup, spoken, default):
    takes = {"Ann": spoken("Alto")[:3], "Bass": spoken("Bass"), "Anna": spoken("Alto")[3:]}
    (doubt,) = doubts_about(takes, default_setup)[1]
    assert doubt.startswith("Ann and Anna sound like one person")


def test_names_that_differ_only_in_case_are_refused(default_setup, spoken):
    with pytest.raises(WorkbenchError, match="'Ana' and 'ana' differ only in letter case"):
        enrol({"ana": spoken("Alto"), "Ana": spoken("Bass")}, default_setup)


def test_little_speech_and_a_take_with_none_are_mentioned(default_setup, spoken):
    music = made_up_music(64_000, np.random.default_rng(1))
    no_speech, little = doubts_about({"Bass": [spoken("Bass")[0][:40_000], music]}, default_setup)[1]
    assert no_speech == "Bass's take 'take 2' holds no speech, and adds nothing."
    assert little.startswith("Bass has only 2.")


def test_only_speech_is_enrolled(default_setup, spoken, default):
    speech, music = np.concatenate(spoken("Bass")), made_up_music(160_000, np.random.default_rng(2))
    roster = enrol({"Bass": [np.append(music * speech.std() / music.std(), speech)]}, default_setup)
    for model in roster.people[0].values():
        assert model["enrolled_s"] == pytest.approx(len(speech) / 16_000, abs=1)
    assert identify(default_setup.analyse(music[:64_000]), roster).reason == "no_speech"


def test_the_roster_check_names_the_pair_that_no_strictness_parts(default_setup, spoken):
    pieces = np.array_split(np.concatenate(spoken("Alto")), 8)
    takes = {"Ann": pieces[::2], "Anna": pieces[1::2]} | {
        name: spoken(name) for name in ("Bass", "Tenor", "Mezzo")
    }
    roster = enrol(takes, default_setup)
    checks = [
        each for name in takes for each in check_person(name, takes[name], roster, default_setup, "adaptive")
    ]
    assert pair_at_fault(checks, suggest_strictness(checks)) == ("Ann", "Anna")
    assert pair_at_fault([each for each in checks if each.speaker in ("Bass", "Tenor")], 2) is None


def test_a_lone_take_sounds_like_its_voice_whenever_record_and_stop_were_pressed(default_setup, spoken):
    roster, thresholds = enrol({name: spoken(name) for name in ("Bass", "Alto")}, default_setup), []
    for silences in ((8000, 8000), (8000, 48_000), (64_000, 8000)):
        take = np.pad(spoken("Bass", new=True), silences)
        (check,) = check_person("Double", [take], roster, default_setup, "adaptive")
        assert (check.sounds_like, check.taken_for) == ("Bass", ("Bass",))
        thresholds += check.named_wrongly_below
    assert np.ptp(thresholds) < 0.3
