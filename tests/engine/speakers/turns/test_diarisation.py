"""Who spoke when, in meetings of the sample voices whose turns are known."""

from itertools import product

import numpy as np
import pytest

from workbench.engine.arrays import unit
from workbench.engine.audio.mixing import mix
from workbench.engine.audio.noise import generated_noise
from workbench.engine.audio.signal import SAMPLE_RATE_HZ as RATE
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.decision import identify, judge_for
from workbench.engine.speakers.scorers.encoder.scorer import ENCODER
from workbench.engine.speakers.scorers.protocol import Segment
from workbench.engine.speakers.turns import several_voices as noticing
from workbench.engine.speakers.turns.clustering import find_groups
from workbench.engine.speakers.turns.decoding import best_path
from workbench.engine.speakers.turns.diarisation import diarise
from workbench.engine.speakers.turns.resegmentation import ANOTHER_VOICE, find_voices
from workbench.engine.speakers.turns.tracker import TurnTracker
from workbench.engine.speakers.turns.turn import UNKNOWN, Turn, talking_times_s
from workbench.engine.speakers.wording import answer
from workbench.engine.study.training.rooms import random_microphone

ORDER = ("Bass", "Soprano", "Bass", "Tenor", "Soprano", "Tenor", "Bass")


@pytest.fixture(scope="module")
def meeting(spoken):
    """`meeting(names)` gives the samples, in light noise, and the true turns."""

    def held(names=ORDER):
        parts, turns = [], []
        for number, name in enumerate(names):
            said = spoken(name)[names[:number].count(name)]
            start_s = sum(map(len, parts)) / RATE
            turns.append(Turn(start_s, start_s + len(said) / RATE, name))
            parts += [said, np.zeros(RATE // 3, np.float32)]
        return mix(np.concatenate(parts), generated_noise("pink"), snr_db=25, seed=0)[:], turns

    return held


def in_the_middle_of(truth, found):
    return [
        "+".join(
            each.speaker for each in found if each.start_s < (true.start_s + true.stop_s) / 2 < each.stop_s
        )
        for true in truth
    ]


def test_voices_are_numbered_as_they_first_speak_with_boundaries_in_place(
    default_setup, meeting, real_encoder
):
    samples, truth = meeting()
    found = diarise(default_setup.analyse(samples), None).turns
    assert [each.speaker[-1] for each in found] == list("1213231")
    for turn, true in zip(found, truth, strict=True):
        assert (turn.start_s, turn.stop_s) == pytest.approx(
            (true.start_s, true.stop_s), abs=0.8
        )  # a window's hop


def test_enrolled_people_are_named_and_the_other_is_not(default_setup, meeting, quartet, default):
    samples, truth = meeting()
    found = diarise(default_setup.analyse(samples), quartet(default).only({"Bass", "Soprano"})).turns
    other = "Voice 1" if default == "fused" else UNKNOWN
    assert in_the_middle_of(truth, found) == [other if name == "Tenor" else name for name in ORDER]
    assert all(each.enrolled == (each.speaker != other) for each in found)


def test_the_number_of_voices_can_be_given_and_partial_turns_are_reported(
    default_setup, meeting, real_encoder
):
    analysis, reports = default_setup.analyse(meeting()[0]), []
    for speakers in (1, 2, 4):
        found = diarise(analysis, None, speakers=speakers, so_far=reports.append).turns
        assert len(talking_times_s(found)) == speakers
    assert 20 < reports[0][-1].stop_s < found[-1].stop_s


@pytest.mark.parametrize("seconds", [0.01, 0.7, 6])
@pytest.mark.parametrize("level", [0, 0.05])
def test_silence_and_noise_have_no_turns(default_setup, quartet, default, seconds, level):
    samples = level * generated_noise("pink")[: round(seconds * RATE)]
    assert diarise(default_setup.analyse(samples), quartet(default), speakers=2).turns == ()


def test_with_neither_encoder_nor_roster_the_message_says_what_to_install(default_setup, spoken):
    with pytest.raises(WorkbenchError, match="workbench encoder install"):
        diarise(default_setup.analyse(spoken("Bass")[0]), None)


@pytest.mark.parametrize("enrolled", [{"Bass", "Tenor"}, {"Bass"}])
def test_identify_lists_several_voices_and_names_none(default_setup, meeting, quartet, default, enrolled):
    samples, truth = meeting(("Tenor", "Bass", "Tenor"))
    found = identify(default_setup.analyse(samples), quartet(default).only(enrolled))
    assert (found.decision, found.reason, found.speaker, found.confidence) == (
        "ambiguous",
        "several_voices",
        None,
        None,
    )
    assert talking_times_s(found.voices)["Bass"] == pytest.approx(talking_times_s(truth)["Bass"], abs=1)
    assert "Bass for " in answer(found).reason


def test_identify_tells_two_strangers_apart(default_setup, meeting, quartet, default):
    samples, truth = meeting(("Bass", "Soprano"))
    found = identify(default_setup.analyse(samples), quartet(default).only({"Tenor"}))
    assert in_the_middle_of(truth, found.voices) == ["Voice 1", "Voice 2"]


@pytest.mark.parametrize(("order", "is_several"), [("BTB", True), ("TBT", False)])
def test_a_name_never_rests_on_the_lesser_of_two_voices_that_are_alike(
    default_setup, meeting, quartet, monkeypatch, order, is_several
):
    monkeypatch.setattr(noticing, "PLAINLY_ANOTHER_VOICE", np.inf)  # as if these two were alike
    analysis = default_setup.analyse(meeting(tuple({"B": "Bass", "T": "Tenor"}[each] for each in order))[0])
    roster = quartet().only({"Tenor"})
    judge = judge_for(analysis, roster, None)
    turns = noticing.several_voices(Segment(analysis, analysis.frames), "Tenor", roster, roster.method, judge)
    assert {each.speaker for each in turns} == ({"Tenor", "Voice 1"} if is_several else set())


def test_several_voices_are_noticed_where_the_encoder_cannot_be_cut(
    default_setup, meeting, quartet, real_encoder, monkeypatch
):
    roster = quartet("fused")
    monkeypatch.setattr(ENCODER.network(default_setup.models), "head", None)
    found = identify(default_setup.analyse(meeting(("Tenor", "Soprano"))[0]), roster)
    assert [each.speaker for each in found.voices] == ["Tenor", "Soprano"]


def test_a_monologue_with_a_change_of_microphone_and_level_is_one_voice(default_setup, spoken, quartet):
    random = np.random.default_rng(0)
    takes = [
        gain * random_microphone(random).record(take)
        for gain, take in zip((1, 0.3, 1), spoken("Alto"), strict=False)
    ]
    assert identify(default_setup.analyse(np.concatenate(takes)), quartet().only({"Bass"})).voices == ()


def test_a_monologue_is_named(default_setup, meeting, quartet, default):
    found = identify(default_setup.analyse(meeting(("Tenor",) * 5)[0]), quartet(default))
    assert (found.speaker, found.voices) == ("Tenor", ())


def test_live_turns_settle_into_the_turns_of_a_file(default_setup, meeting, real_encoder):
    samples, tracker = meeting()[0], TurnTracker()
    for length in range(3 * RATE, len(samples), 3 * RATE):
        tracker.settle(samples[:length], default_setup, None, "fused")
    analysis = default_setup.analyse(samples)
    assert len(tracker.turns) >= 5
    assert tracker.turns == diarise(analysis, None, frames=range(round(tracker.turns[-1].stop_s * 100))).turns


def test_a_live_voice_keeps_its_number_as_earlier_sound_is_dropped(default_setup, meeting, real_encoder):
    samples, truth = meeting(("Bass", "Soprano", *("Tenor", "Soprano") * 4, "Tenor", "Alto", "Alto"))
    tracker = TurnTracker()
    for length in (25 * RATE, 45 * RATE, len(samples)):
        tracker.settle(samples[:length], default_setup, None, "fused")
    assert in_the_middle_of(truth[7:11], tracker.turns) == ["Voice 2", "Voice 3"] * 2


@pytest.mark.parametrize("cosine", [0.25, 0.6])
def test_the_number_of_voices_does_not_depend_on_the_noise_or_the_length(cosine):
    random = np.random.default_rng(0)
    voices = np.repeat(random.integers(5, size=200), 6)
    centres, noise = random.standard_normal((5, 192)), random.standard_normal((len(voices) + 1, 192))
    vectors = cosine**0.5 * centres[voices] + ((1 - cosine) / 2) ** 0.5 * (noise[1:] + noise[:-1])
    groups = find_groups(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), None)
    assert sorted(np.bincount(voices[each]).argmax() for each in groups) == list(range(5))


@pytest.mark.parametrize(("people", "turns"), [(1, 2), (1, 300), (2, 2), (5, 300)])
def test_resegmentation_finds_each_voice_at_any_length(people, turns):
    random = np.random.default_rng(0)
    truth = np.repeat(np.arange(turns) % people, 8)
    centres = 0.5 * unit(random.standard_normal((people, 64)))
    noise = random.standard_normal((len(truth) + 1, 64))
    vectors = centres[truth] + 0.75 * unit(noise[1:] + noise[:-1])
    found = find_voices(vectors, np.ones(len(truth)), ANOTHER_VOICE)
    assert sorted(found.scores(centres).argmax(axis=1)) == list(range(len(found.sizes)))
    assert len(find_voices(vectors, np.ones(len(truth)), ANOTHER_VOICE, most=2).sizes) == min(people, 2)


def test_the_best_path_beats_every_other():
    scores = np.random.default_rng(0).standard_normal((7, 3))

    def total(path):
        return scores[np.arange(7), path].sum() - 0.8 * np.count_nonzero(np.diff(path))

    assert total(best_path(scores, np.ones(7), 0.8)) == pytest.approx(
        max(map(total, product(range(3), repeat=7)))
    )
