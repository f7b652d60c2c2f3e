import numpy as np
import pytest
from scipy.stats import norm
from sklearn.mixture import GaussianMixture

from workbench.engine.analysis.gmm import (
    fit_gmm,
    log_likelihoods,
    quadratic_terms,
    term_factors,
    to_posteriors,
)
from workbench.engine.analysis.reliability import speech_posterior


def unit_gaussian(mean):
    return {"weights": np.ones(1), "means": np.array([[mean]], float), "variances": np.ones((1, 1))}


def test_fast_scoring_equals_scikit_learns():
    random = np.random.default_rng(0)
    references = [
        GaussianMixture(count, covariance_type="diag", random_state=0, reg_covar=0.01).fit(
            random.normal(count / 64, 2, (1000, 12))
        )
        for count in (64, 7)
    ]
    mixtures = [{"weights": r.weights_, "means": r.means_, "variances": r.covariances_} for r in references]
    features = random.normal(0, 1, (5000, 12)) * random.choice([1, 30], (5000, 1))  # far outliers too
    expected = np.stack([reference.score_samples(features) for reference in references], axis=1)
    assert log_likelihoods(features, mixtures) == pytest.approx(expected, rel=1e-4)


def test_the_matrix_product_is_the_gaussian_density():
    random = np.random.default_rng(0)
    means, variances = random.normal(size=(3, 2)), random.uniform(0.5, 2, (3, 2))
    frames = random.normal(size=(5, 2))
    joint = term_factors(np.full(3, 1 / 3), means, variances) @ quadratic_terms(frames).T
    densities = norm.pdf(frames[:, None], means, np.sqrt(variances)).prod(axis=2) / 3
    likelihoods = to_posteriors(joint) - np.log(2 * np.pi)
    np.testing.assert_allclose(likelihoods, np.log(densities.sum(axis=1)), atol=1e-4)
    np.testing.assert_allclose(joint.T, densities / densities.sum(axis=1, keepdims=True), atol=1e-5)


def test_fitting_recovers_a_known_mixture():
    random = np.random.default_rng(0)
    features = np.concatenate([random.normal(-5, 1, (3000, 2)), random.normal(9, 2, (1000, 2))])
    mixture = fit_gmm(features, components=2, variance_floor=1e-6)
    order = mixture["means"][:, 0].argsort()
    assert mixture["weights"][order] == pytest.approx([0.75, 0.25], abs=0.01)
    assert mixture["means"][order, 0] == pytest.approx([-5, 9], abs=0.2)
    assert mixture["variances"][order, 0] == pytest.approx([1, 4], rel=0.15)


def test_identical_frames_still_give_finite_scores():
    mixture = fit_gmm(np.ones((200, 4), np.float32), components=64, variance_floor=0.01)
    assert np.isfinite(log_likelihoods(np.zeros((3, 4)), [mixture])).all()


def test_the_speech_posterior_follows_bayes_where_the_densities_underflow():
    found = speech_posterior(np.array([[0.0], [0.5], [500.0], [-500.0]]), unit_gaussian(1), unit_gaussian(-1))
    assert found == pytest.approx([0.5, 1 / (1 + np.exp(-1)), 1, 0], abs=1e-6)
