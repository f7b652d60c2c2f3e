"""Gaussian mixtures with diagonal covariances, as the arrays `weights`, `means` and `variances`."""

import warnings
from collections.abc import Sequence

import numpy as np

from workbench.engine.arrays import Floats, NamedArrays

_SCORED_CELLS = 1 << 18  # frames × components at once: about a core's cache


def fit_gmm(features: Floats, *, components: int, variance_floor: float, seed: int = 0) -> NamedArrays:
    """EM on (frames, dimensions). `variance_floor` is a share of each dimension's own variance."""
    from sklearn.exceptions import ConvergenceWarning  # sklearn takes a second to import
    from sklearn.mixture import GaussianMixture

    scale = features.std(axis=0, dtype=np.float64) + 1e-6  # float64: in float32, EM can end in NaN
    mixture = GaussianMixture(
        min(components, len(features)),
        covariance_type="diag",
        reg_covar=variance_floor,
        tol=1e-2,
        random_state=seed,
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
    terms = np.concatenate([np.square(features), features, np.ones((len(features), 1))], 1, dtype=np.float32)
    scores = np.empty((len(mixtures), len(features)), np.float32)
    for row, mixture in zip(scores, mixtures, strict=True):
        factors = _term_factors(mixture)
        step = max(_SCORED_CELLS // len(factors), 1)
        for start in range(0, len(terms), step):
            joint = factors @ terms[start : start + step].T
            best = joint.max(axis=0)
            joint -= best
            np.maximum(joint, -60, out=joint)  # below this, exp gives slow subnormal numbers
            row[start : start + step] = best + np.log(np.exp(joint, out=joint).sum(axis=0))
    return scores.T


def _term_factors(mixture: NamedArrays) -> Floats:
    """(components, 2·dimensions + 1): a component's log joint density is this times [x², x, 1]."""
    means, precisions = mixture["means"], 1 / mixture["variances"]
    normalisers = (np.log(precisions / (2 * np.pi)) - means**2 * precisions).sum(axis=1) / 2
    constants = np.log(np.maximum(mixture["weights"], 1e-30)) + normalisers
    return np.concatenate([-precisions / 2, means * precisions, constants[:, None]], 1, dtype=np.float32)
