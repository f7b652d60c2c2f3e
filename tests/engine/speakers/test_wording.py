"""What a user is told of a result, and of an enrolment."""

from dataclasses import replace
from types import SimpleNamespace
from typing import get_args

import pytest

from workbench.engine.speakers.decision import Candidate, Identification, Reason, identify
from workbench.engine.speakers.take_quality import TakeQuality, rate_enrolment
from workbench.engine.speakers.turns.turn import Turn
from workbench.engine.speakers.wording import answer, explain
from workbench.engine.storage.locations import FIRST_SAMPLE
from workbench.engine.storage.rosters import load_roster
from workbench.engine.storage.session import Session


def result(reason, probabilities=(), speech_s=4.0):
    ranking = Candidate("Ada", 1.0), Candidate("Bo", 0.0)
    decision = "unknown" if reason else "identified"
    return Identification(
        "adaptive", decision, reason, ranking, SimpleNamespace(speech_s=speech_s), probabilities
    )


@pytest.mark.parametrize(
    ("found", "said"),
    [
        (result(None, (0.95, 0.01)), "Ada|Named, and 95% likely.|"),
        (result("too_noisy", (0.62, 0.1)), "Probably Ada, 62%|Too noisy to be sure.|Come closer"),
        (result("too_short", (0.41, 0.1)), "Perhaps Ada, 41%|Too short to be sure.|Speak longer."),
        (
            result("too_noisy", (0.2, 0.1)),
            "Cannot tell|Too noisy to be sure. Ada comes closest, at 20%.|Come",
        ),
        (result("two_alike", (0.52, 0.41)), "Ada or Bo|Two people score almost alike: 52% and 41%.|Speak"),
        (
            result("no_match", (0.6, 0.0)),
            "Probably Ada, 60%|The match is not close enough to be sure.|If you",
        ),
        (result("no_match", (0.02, 0.0)), "Unknown voice|No one enrolled matches well enough.|If you know"),
        (
            result("no_match", (0.02, 0.0), 0.8),
            "Unknown voice|No one enrolled matches well enough.|Speak longer.",
        ),
        (result("too_short", (), 0.2), "Too little speech|Too short to be sure.|Speak longer."),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_answer_gives_the_best_guess_the_reason_and_the_next_step(found, said):
    assert "|".join(answer(found, at_microphone=True)).startswith(said)


@pytest.mark.parametrize("reason", get_args(Reason))
def test_every_reason_has_a_next_step(reason):
    for at_microphone in (False, True):
        assert all(answer(result(reason, (0.4, 0.3)), at_microphone=at_microphone))


def test_several_voices_are_named_with_their_times():
    turns = Turn(0, 5, "Voice 1"), Turn(5, 9, "Ada", True), Turn(9, 10, "Voice 2"), Turn(10, 18, "Ada", True)
    found = replace(result("several_voices"), voices=turns)
    assert answer(found)[:2] == ("Several voices", "Ada for 12 s, Voice 1 for 5 s and Voice 2 for 1 s.")
    crowd = replace(found, voices=(*turns, Turn(18, 20, "Voice 3")))
    assert explain(crowd) == "more than one person speaks: Ada for 12 s, Voice 1 for 5 s and 2 others"


def test_an_enrolment_is_good_with_enough_speech_in_takes_without_a_fault():
    good, clipped = TakeQuality(12, ()), TakeQuality(12, ("Clipped: turn the microphone down.",))
    assert rate_enrolment(24, [good, good])[:2] == (True, "good")
    assert rate_enrolment(12, [good, good])[:2] == (False, "needs 8 s more")  # one was someone else's
    assert rate_enrolment(24, [good, clipped])[:2] == (False, "clipped")
    assert rate_enrolment(36, [good, clipped, good]).good


@pytest.mark.parametrize("method", ["adaptive", "fused"])
def test_the_first_sample_loses_its_name_once_as_the_noise_rises(method, default_setup, request):
    if method == "fused":
        request.getfixturevalue("real_encoder")
    session = Session(FIRST_SAMPLE)
    contents, roster = session.contents(), load_roster(session, default_setup, method=method)
    speech, noise = session.samples(contents.recordings[0]), session.samples(contents.noises[0])
    story = []
    for snr_db in (30, 10, 5, 2, 0, -2, -5, -10):
        mix = contents.mix.model_copy(update={"snr_db": snr_db})
        found = identify(default_setup.analyse(mix.apply(speech, {mix.noise: noise})), roster)
        story.append(answer(found).headline.partition(",")[0])
    stages = ["Alto", "Probably Alto", "Perhaps Alto", "Cannot tell", "Too little speech", "No speech heard"]
    assert set(story) <= set(stages)
    assert story == sorted(story, key=stages.index)
    assert story[:2] == ["Alto", "Alto"] != story[-2:]
