"""Gaussian mixtures with diagonal covariances, as the arrays `weights`, `means` and `variances`.

They model speakers as in Fujihara et al., section 2.4, and are fitted by scikit-learn's `GaussianMixture`.
"""

import math
import warnings
from collections.abc import Sequence

import numpy as np

from workbench.engine.arrays import Floats, NamedArrays

_SCORED_CELLS = 1 << 18  # frames × components at once: about a core's cache
_LEAST_LOG = -30  # below this, products of probabilities reach slow subnormal numbers


def fit_gmm(features: Floats, *, components: int, variance_floor: float) -> NamedArrays:
    """EM on (frames, dimensions). `variance_floor` is a share of each dimension's own variance."""
    from sklearn.exceptions import ConvergenceWarning  # sklearn takes a second to import
    from sklearn.mixture import GaussianMixture

    scale = features.std(axis=0, dtype=np.float64) + 1e-6  # float64: in float32, EM can end in NaN
    mixture = GaussianMixture(
        min(components, len(features)),
        covariance_type="diag",
        reg_covar=variance_floor,
        tol=1e-2,
        random_state=0,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        mixture.fit(features / scale)
    return {
        "weights": mixture.weights_.astype(np.float32),
        "means": (mixture.means_ * scale).astype(np.float32),
        "variances": (mixture.covariances_ * scale**2).astype(np.float32),
    }


def log_likelihoods(features: Floats, mixtures: Sequence[NamedArrays]) -> Floats:
    """(frames, mixtures) values of `ln p(x | λ)`, each mixture's components in one matrix product."""
    terms = quadratic_terms(features)
    scores = np.empty((len(mixtures), len(features)), np.float32)
    for row, mixture in zip(scores, mixtures, strict=True):
        factors = term_factors(mixture["weights"], mixture["means"], mixture["variances"])
        step = max(_SCORED_CELLS // len(factors), 1)
        for start in range(0, len(terms), step):
            joint = factors @ terms[start : start + step].T
            row[start : start + step] = _to_ratios(joint) + np.log(joint.sum(axis=0))
    scores -= features.shape[1] * math.log(2 * math.pi) / 2
    return scores.T


def quadratic_terms(features: Floats) -> Floats:
    """(frames, 2·dimensions + 1): [−x²/2, x, 1]."""
    ones = np.ones((len(features), 1))
    return np.concatenate([np.square(features) / -2, features, ones], axis=1, dtype=np.float32)


def term_factors(weights: Floats, means: Floats, variances: Floats) -> Floats:
    """A component's log joint density is its row of these times `quadratic_terms`.

    The Gaussian's factor of 2π is left out, as it cancels in every posterior and ratio.
    """
    precisions = 1 / variances
    scaled = means * precisions
    halves = np.full(means.shape[-1], 0.5, np.float32)
    constants = np.log(weights) - (means * scaled + np.log(variances)) @ halves
    return np.concatenate([precisions, scaled, constants[..., None]], axis=-1, dtype=np.float32)


def to_posteriors(joint: Floats) -> Floats:
    """Turn (..., components, frames) log joint densities into posteriors; give the log likelihoods."""
    best = _to_ratios(joint)
    total = joint.sum(axis=-2)
    joint *= 1 / total[..., None, :]
    likelihoods: Floats = best + np.log(total)
    return likelihoods


def _to_ratios(joint: Floats) -> Floats:
    """Turn log joint densities into densities over each frame's highest; give the log of that highest."""
    best: Floats = joint.max(axis=-2)
    joint -= best[..., None, :]
    np.exp(joint.clip(_LEAST_LOG, 0, out=joint), out=joint)
    return best
