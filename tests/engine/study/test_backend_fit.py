"""The back end, fitted on scores whose true distribution is known."""

from dataclasses import replace

import numpy as np
import pytest

from workbench.engine.speakers.backend.features import LEADERS, TrialFeatures
from workbench.engine.speakers.backend.model import STANDING, Backend, network_inputs
from workbench.engine.speakers.decision import decide
from workbench.engine.study.training.another_day import on_another_day
from workbench.engine.study.training.backend_fit import fit_backend
from workbench.engine.study.training.simulated_trials import ScoredTrials

PEOPLE = 13


def made_up_sitting(count, seed):
    """One scorer finds the speaker in the quiet, and the other in noise. A room lifts everyone's scores."""
    random = np.random.default_rng(seed)
    own = np.arange(PEOPLE) == random.integers(PEOPLE, size=(count, 1))
    noisy = random.integers(2, size=count).astype(float)
    gains = np.stack([5 - 4.5 * noisy, 0.5 + 2.5 * noisy], axis=1)
    totals = random.normal(size=(count, 2, PEOPLE)) + gains[:, :, None] * own[:, None]
    totals += random.normal(0, 0.7, (count, 2, 1))
    clip = {"noisy": noisy, "log_speech_s": np.ones(count)}
    return ScoredTrials(own, totals, TrialFeatures(clip, {"a": totals[:, 0], "b": totals[:, 1]}))


@pytest.fixture(scope="module")
def backend():
    return Backend.from_arrays(fit_backend([made_up_sitting(3000, 0)]).to_arrays())


def judged(backend, size, with_speaker):
    """Each new trial's probabilities, best first, and whether the first is right, and named."""
    sitting = made_up_sitting(12_000, 1 + with_speaker)
    logits = np.einsum("ts,tsp->tp", backend.trust(sitting.features), sitting.totals)
    enrolled = np.argsort(sitting.own != with_speaker, axis=1, kind="stable")[:, :size]
    order = np.take_along_axis(enrolled, np.argsort(-np.take_along_axis(logits, enrolled, 1)), 1)
    people = {
        name: np.take_along_axis(values, order[:, :LEADERS], 1)
        for name, values in sitting.features.people.items()
    }
    features = TrialFeatures(sitting.features.clip, people)
    ranked = np.take_along_axis(logits, order, 1)
    probabilities, thresholds = (
        backend.probabilities(features, ranked),
        backend.naming_log_odds(features, ranked),
    )
    named = np.array(
        [decide(*each, 0)[0] == "identified" for each in zip(probabilities, thresholds, strict=True)]
    )
    return probabilities, np.take_along_axis(sitting.own, order, 1)[:, 0], named


def test_each_scorer_is_trusted_where_it_is_good(backend):
    quiet, noisy = backend.trust(
        TrialFeatures({"noisy": np.array([0.0, 1.0]), "log_speech_s": np.ones(2)}, {})
    )
    assert quiet[0] > 3 * quiet[1]
    assert noisy[1] > 3 * noisy[0]
    assert noisy[1] == pytest.approx(3, rel=0.25)  # the true log likelihood ratio is the gain times the score


@pytest.mark.parametrize("size", [1, 3, 12])
def test_confidence_is_the_share_that_is_right_and_few_strangers_are_named(backend, size):
    strangers, _, strangers_named = judged(backend, size, False)
    members, right, members_named = judged(backend, size, True)
    said, right = np.append(strangers[:, 0], members[:, 0]), np.append(np.zeros(len(strangers)), right)
    gaps = np.bincount(np.digitize(said, (0.25, 0.5, 0.75)), said - right)
    assert np.abs(gaps).sum() / len(said) < 0.03
    assert strangers_named.mean() < 0.03
    assert members_named.mean() > 0.55
    assert (members.sum(axis=1) <= 1 + 1e-9).all()


@pytest.mark.parametrize(
    ("probabilities", "decision"),
    [
        ([0.9, 0.1], "identified"),
        ([0.6, 0.39], "ambiguous"),
        ([0.85, 0.05], "unknown"),
        ([0.3, 0.3], "unknown"),
    ],
)
def test_the_outcome_follows_the_probabilities(probabilities, decision):
    assert decide(np.array(probabilities), 2, 0)[0] == decision


def test_no_strictness_names_someone_who_more_likely_did_not_speak():
    assert decide(np.array([0.45]), 0.6, -2) == ("unknown", -np.inf)


def test_another_day_lowers_only_the_speakers_own_scores():
    one_day = made_up_sitting(3000, 0)
    of_takes = {**one_day.features.people, "a.enrolled_room": one_day.totals[:, 0]}
    one_day = replace(one_day, features=TrialFeatures(one_day.features.clip, of_takes))
    two_days = on_another_day(one_day, np.random.default_rng(0))
    before, after, own = one_day.features.people["a"], two_days.features.people["a"], one_day.own
    assert np.array_equal(after[~own], before[~own])
    assert after[own].mean() == pytest.approx((1 - 0.7 * 0.125) * before[own].mean(), rel=0.02)
    assert np.array_equal(two_days.totals[:, 0], after)
    assert np.array_equal(two_days.features.people["a.enrolled_room"], before)


def test_the_leaders_standing_ignores_a_shift_and_a_stretch_of_all_scores():
    logits, no_features = np.array([[9.0, 5, 3, 1, 1, 0]]), TrialFeatures({"noisy": np.zeros(1)}, {})
    plain, moved = (
        network_inputs(no_features, each, ["noisy"], [STANDING])[0, -3:] for each in (logits, 4 + 3 * logits)
    )
    assert plain == pytest.approx([1, 0.5, 0.75])  # the leader, over the second, and over the next three
    assert moved == pytest.approx(plain)
