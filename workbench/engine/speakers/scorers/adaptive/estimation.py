"""The channel and noise under which mixtures best explain some frames."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.analysis.mel import BANDS, quietest
from workbench.engine.analysis.spectrum import dct_matrix
from workbench.engine.arrays import Floats
from workbench.engine.speakers.scorers.adaptive.features import LEVEL_BASIS, BandLimits
from workbench.engine.speakers.scorers.adaptive.mismatch import Environment, MovedMixtures

_LEVELS = LEVEL_BASIS.shape[1]
_NOISE_PRECISION = 10.0  # left free, the noise takes on the speaker's own spectrum
_LEAST_NOISE_VARIANCE = 0.02
_LEAST_SPEECH_SHARE = 0.1
_LARGEST_SHIFT = 3.0
_MISSING_LOG_GAIN = -30.0


@dataclass(frozen=True)
class Prior:
    """A Gaussian prior on shifts of channel and noise."""

    directions: Floats
    """(2·bands, coefficients)."""
    precisions: Floats

    @classmethod
    def on_channel(cls, cepstral_precisions: Floats) -> "Prior":
        """With these (cepstra,) precisions on the channel's shift, and a fixed one on the noise's."""
        channel = dct_matrix(BANDS, len(cepstral_precisions))
        noise_precisions = np.full(_LEVELS, _NOISE_PRECISION)
        precisions = np.concatenate([cepstral_precisions, noise_precisions], dtype=np.float32)
        return cls(np.block([[channel, 0 * LEVEL_BASIS], [0 * channel, LEVEL_BASIS]]), precisions)

    def shifted(self, start: Environment, coefficients: Floats) -> Environment:
        """`start`, moved along the prior's directions by (rows, directions) `coefficients`, within bounds."""
        shifts = np.clip(coefficients @ self.directions.T, -_LARGEST_SHIFT, _LARGEST_SHIFT)
        of_channel, of_noise = shifts[:, :BANDS], shifts[:, BANDS:]
        return replace(start, channel=start.channel + of_channel, noise=start.noise + of_noise)

    def cost(self, coefficients: Floats) -> Floats:
        """Minus the log prior of each row of coefficients."""
        return np.asarray(np.square(coefficients) @ self.precisions / 2)


GAIN_ONLY = Prior.on_channel(np.array([0.02]))
"""For the UBM, which would mistake a voice's spectrum for a channel."""
SMOOTH_CHANNEL = Prior.on_channel(np.maximum(4 * np.arange(20) ** 1.3, 1))
"""For a speaker: another microphone or room tilts and bends the spectrum more than it ripples it."""


def first_guess(log_powers: Floats, features: Floats, limits: BandLimits) -> Environment:
    """The quietest frames are the noise, and the power that remains is speech."""
    rows, noise_share = quietest(log_powers)
    gain = np.log(max(1 - noise_share, _LEAST_SPEECH_SHARE))
    return Environment(
        np.where(limits.missing_bands, _MISSING_LOG_GAIN, gain).astype(np.float32)[None],
        log_powers[rows].mean(axis=0)[None],
        features[rows].var(axis=0)[None] + _LEAST_NOISE_VARIANCE,
    )


def improve(moved: MovedMixtures, statistics: Floats, prior: Prior, coefficients: Floats) -> Floats:
    """(mixtures, coefficients) after one Gauss–Newton step.

    `statistics` are each component's posterior-weighted sums of `quadratic_terms`.
    """
    counts, sums = statistics[..., -1:], statistics[..., moved.means.shape[-1] :][..., :_LEVELS]
    means, variances = moved.means[..., :_LEVELS], moved.variances[..., :_LEVELS]
    pull = ((sums - counts * means) / variances) @ LEVEL_BASIS.T
    derivatives = np.concatenate([moved.speech_shares, 1 - moved.speech_shares], axis=2)
    band_gradient = np.einsum("mcb,mcb->mb", derivatives, np.concatenate([pull, pull], axis=2))
    gradient = band_gradient @ prior.directions - prior.precisions * coefficients

    # Taking the precisions as (a factor for each component) × (one for each feature) makes the
    # curvature one product, where the exact one needs a matrix for each component.
    precisions = counts / variances + 1e-9
    by_feature = precisions.sum(axis=1, keepdims=True)
    by_component = (precisions / by_feature).mean(axis=2, keepdims=True)
    overlaps = (derivatives * by_component).mT @ derivatives
    in_bands = overlaps * np.tile((LEVEL_BASIS * by_feature) @ LEVEL_BASIS.T, (2, 2))
    curvature = prior.directions.T @ in_bands @ prior.directions + np.diag(prior.precisions)
    step: Floats = np.linalg.solve(curvature, gradient[..., None])[..., 0]
    return coefficients + step


def rescaled_noise_variances(moved: MovedMixtures, statistics: Floats, environment: Environment) -> Floats:
    """Scaled by the squared residuals of the components in which the noise shows."""
    features = moved.means.shape[-1]
    halves, sums, counts = np.split(statistics, [features, 2 * features], axis=2)
    scatter = -2 * (halves + moved.means * sums) + counts * np.square(moved.means)
    seen = (moved.noise_shares * scatter / moved.variances).sum(axis=1) + 1e-3
    expected = (moved.noise_shares * counts).sum(axis=1) + 1e-3
    rescaled: Floats = environment.noise_variances * np.clip(seen / expected, 0.5, 2)
    return rescaled
