import numpy as np
import pytest
from scipy.stats import binomtest, norm

from workbench.engine.speakers.evidence import Evidence
from workbench.engine.study.experiments.intervals import resampled_interval, share_interval, wilson_interval
from workbench.engine.study.experiments.metrics import det_curve, seconds_until_right


@pytest.mark.parametrize(("count", "trials"), [(0, 1), (0, 450), (48, 450), (7, 7)])
def test_the_interval_is_wilsons(count, trials):
    expected = binomtest(count, trials).proportion_ci(method="wilson")
    assert wilson_interval(count, trials) == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize(
    ("leads", "weights", "p2_s"),
    [
        ([1, 1, 1, 1, 1], [1, 1, 1, 1, 1], 0.01),
        ([1, -3, 1, 2, 1], [1, 1, 1, 1, 1], 0.04),
        ([1, -3, 1, 2, 1], [1, 0, 1, 1, 1], 0.01),
        ([1, 1, 1, 1, 1], [0, 0, 1, 1, 1], 0.03),
        ([1, 1, 1, 1, -9], [1, 1, 1, 1, 1], None),
        ([1, 1, 1, 1, 1], [0, 0, 0, 0, 0], None),
    ],
)
def test_p2_is_when_the_speaker_takes_the_lead_for_good(leads, weights, p2_s):
    scores, weights = np.stack([leads, np.zeros(5)], axis=1), np.array(weights, float)
    totals = weights @ scores / max(weights.sum(), 1)
    evidence = Evidence(("a", "b"), range(5), totals, ((1.0, scores),), weights, speech=None)
    assert seconds_until_right(evidence, "a") == p2_s


def test_the_det_curve_counts_as_a_sweep_of_the_strictness_would():
    curve = det_curve(np.array([-np.inf, 1, 3, 4]), np.array([-np.inf, 0, 0, 2]))
    assert curve.false_alarms.tolist() == [0.75, 0.25, 0.25, 0, 0, 0]
    assert curve.misses.tolist() == [0.25, 0.25, 0.5, 0.5, 0.75, 1]
    assert curve.crossover == curve.equal_error_rate == 0.25


def test_two_normal_distributions_give_their_known_rates():
    spread = norm.ppf(np.linspace(0, 1, 20_002)[1:-1])
    curve, thresholds = det_curve(spread + 3, spread), np.linspace(0, 6, 601)
    assert curve.equal_error_rate == pytest.approx(norm.sf(1.5), abs=1e-3)
    assert curve.misses_at(0.05) == pytest.approx(norm.cdf(norm.isf(0.05) - 3), abs=1e-3)
    assert curve.min_dcf == pytest.approx(min(norm.cdf(thresholds - 3) + 99 * norm.sf(thresholds)), abs=5e-3)


@pytest.mark.parametrize("score", [-np.inf, 1])
def test_scores_that_say_nothing_have_the_equal_error_rate_of_chance(score):
    curve = det_curve(np.full(5, score), np.full(20, score))
    assert (curve.equal_error_rate, curve.min_dcf) == (0.5, 1)


def test_intervals_cover_the_true_error_where_some_speakers_are_hard_and_wilsons_do_not():
    random, trials, covered = np.random.default_rng(0), np.full(30, 15), []
    for _ in range(300):
        errors = random.binomial(trials, random.beta(0.5, 2, 30))  # their mean is 0.2
        intervals = share_interval(errors, trials), wilson_interval(errors.sum(), 450)
        covered.append([low <= 0.2 <= high for low, high in intervals])
    by_speakers, by_trials = np.mean(covered, axis=0)
    assert 0.9 < by_speakers < 0.98
    assert by_trials < 0.8


def test_no_errors_do_not_give_certainty():
    none, trials = np.zeros(30, int), np.full(30, 15)
    assert resampled_interval(none, trials) == (0, 0)
    assert share_interval(none, trials) == wilson_interval(0, 450)
