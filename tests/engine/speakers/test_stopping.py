"""An attempt at the microphone, fed as it would arrive."""

import numpy as np
import pytest

from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.stopping import (
    EARLY_LOOKS_S,
    LONGEST_ATTEMPT_S,
    LONGEST_WAIT_S,
    StoppingRule,
)


@pytest.fixture(scope="module")
def attempt(default_setup, spoken):
    """Gives the rule once it is over, and how often it looked."""
    names = ("Alto", "Bass", "Soprano")
    roster = enrol({name: spoken(name)[:4] for name in names}, default_setup, method="adaptive")

    def run(speech, wait_s=1.5, judged=True):
        signal = np.random.default_rng(0).normal(0, 3e-4, 16 * 16_000).astype(np.float32)
        signal[round(wait_s * 16_000) :][: len(speech)] += speech
        rule, looks = StoppingRule(default_setup), []

        def judge(samples):
            looks.append(len(samples))
            return identify(default_setup.analyse(samples), roster)

        for stop in range(8000, len(signal), 8000):
            rule.update(signal[:stop], judge if judged else None)
        return rule, len(looks)

    return run


def test_it_waits_for_the_voice_and_stops_once_it_is_sure(attempt, spoken):
    rule, _ = attempt(np.concatenate([spoken("Bass", new=True), spoken("Bass")[4]]), wait_s=3)
    assert rule.onset_s == pytest.approx(3.1, abs=0.3)
    assert rule.stretch_s[0] == pytest.approx(rule.onset_s - 0.5)
    assert round(rule.stop_s - rule.onset_s, 3) in EARLY_LOOKS_S


@pytest.mark.parametrize(("voice", "judged"), [("Tenor", True), ("Bass", False)])
def test_a_stranger_is_heard_to_the_end_and_so_is_anyone_before_the_models_are_ready(
    attempt, spoken, voice, judged
):
    rule, looks = attempt(np.concatenate(spoken(voice)[:2]), judged=judged)
    assert rule.stop_s - rule.onset_s == pytest.approx(LONGEST_ATTEMPT_S)
    assert looks == len(EARLY_LOOKS_S) * judged


def test_a_pause_ends_it(attempt, spoken):
    rule, _ = attempt(spoken("Tenor", new=True)[:24_000])
    assert rule.stop_s == pytest.approx(1.5 + 1.5 + 0.5, abs=0.3)


def test_a_click_is_no_voice(attempt):
    rule, looks = attempt(np.hanning(80).astype(np.float32) / 2)
    assert (rule.stop_s, rule.stretch_s, looks) == (LONGEST_WAIT_S, None, 0)
