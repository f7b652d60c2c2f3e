"""What the UBM makes of a passage: its noise, each frame's weight, and the speech mask."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.analysis.blocks import join, split_into_blocks
from workbench.engine.analysis.gmm import quadratic_terms, to_posteriors
from workbench.engine.analysis.mel import BANDS, Passage, passage_around
from workbench.engine.analysis.speech_detection import speech_present
from workbench.engine.arrays import Floats, Ints, NamedArrays
from workbench.engine.speakers.parameters import AdaptiveParameters
from workbench.engine.speakers.scorers.adaptive.estimation import (
    GAIN_ONLY,
    first_guess,
    improve,
    rescaled_noise_variances,
)
from workbench.engine.speakers.scorers.adaptive.features import (
    BASIS,
    BandLimits,
    find_band_limits,
    with_slopes,
    without,
)
from workbench.engine.speakers.scorers.adaptive.mismatch import Environment, Mixtures, MovedMixtures, move
from workbench.engine.speakers.setup import VoiceAnalysis

UBM = "adaptive_world"
FRAME_STEP = 2
"""Neighbouring windows overlap by more than half, so one frame is scored for each two."""

_TOLERATED_MISFIT = 1.2
_AMPLE_SPEECH_SHARE = 0.3


@dataclass(frozen=True)
class NoiseEstimate(Environment):
    """The environment, and a row for every `FRAME_STEP` rows of the passage."""

    terms: Floats
    ubm_scores: Floats
    weights: Floats
    mask: Floats


def estimate_rows(passage: Passage, frames: range) -> Ints:
    """The estimate's row for each sounding frame among `frames`."""
    return np.arange(len(passage.frames))[passage.rows(frames)] // FRAME_STEP


def noise_estimate_around(
    analysis: VoiceAnalysis, frames: range, roster_limits: BandLimits = BandLimits.NONE
) -> NoiseEstimate:
    """For the block that holds `frames`, which must not be silent, within `roster_limits` too."""
    passage, settings = passage_around(analysis, frames), analysis.parameters.adaptive
    place = analysis.signal_key, int(passage.frames[0]), int(passage.frames[-1])
    own = analysis.cache.get((*place, "band limits"), lambda: np.array(find_band_limits(passage.log_powers)))
    limits = BandLimits(int(own)) | roster_limits
    return analysis.cache.get(
        (*place, "estimate", limits, settings, analysis.models),
        lambda: _estimate(without(limits, passage.log_powers), limits, analysis.models[UBM], settings),
    )


def frame_weights(analysis: VoiceAnalysis, frames: range) -> Floats:
    """1 where speech in the estimated noise explains the frame, near 0 for a bark or a slam.

    A block with little speech in or near it counts for little, but for something: it may be all there is.
    """

    def of_part(part: range) -> Floats:
        sounding = passage_around(analysis, part).frames
        context = range(sounding[0], sounding[-1] + 1) if len(sounding) else part
        speech_share = speech_present(analysis, context).sum() / max(len(sounding), 1)
        block_weight = float(np.clip(speech_share / _AMPLE_SPEECH_SHARE, 0.01, 1))
        return _track(analysis, part, "weights", ()) * block_weight

    return join([of_part(part) for part in split_into_blocks(frames)])


def speech_mask(analysis: VoiceAnalysis, frames: range) -> Floats:
    """(frames, bands): the share of each cell's power that is speech. Bands lie at `BAND_CENTRES_HZ`."""
    return join([_track(analysis, part, "mask", (BANDS,)) for part in split_into_blocks(frames)])


def _track(analysis: VoiceAnalysis, frames: range, field: str, row_shape: tuple[int, ...]) -> Floats:
    passage = passage_around(analysis, frames)
    rows = estimate_rows(passage, frames)
    if not len(rows):
        return np.zeros((len(frames), *row_shape), np.float32)
    return passage.on_grid(getattr(noise_estimate_around(analysis, frames), field)[rows], frames)


def _estimate(
    log_powers: Floats, limits: BandLimits, ubm: NamedArrays, settings: AdaptiveParameters
) -> NoiseEstimate:
    features = with_slopes(log_powers)[::FRAME_STEP] @ BASIS
    terms, clean = quadratic_terms(features), Mixtures.of([ubm])
    environment = start = first_guess(log_powers[::FRAME_STEP], features, limits)
    coefficients: Floats = np.zeros((1, len(GAIN_ONLY.precisions)), np.float32)
    for step in range(settings.noise_steps + 1):
        moved = move(clean, environment)
        joint = moved.log_joint(terms)
        posteriors = joint.copy()
        scores = to_posteriors(posteriors)
        misfit = _misfit(moved, joint[0], posteriors[0]) / _live_features(limits)
        weights = np.maximum(misfit / _TOLERATED_MISFIT, 1) ** -settings.outlier_power
        if step < settings.noise_steps:
            statistics = posteriors @ (terms * weights[:, None])
            coefficients = improve(moved, statistics, GAIN_ONLY, coefficients)
            variances = rescaled_noise_variances(moved, statistics, environment)
            environment = replace(GAIN_ONLY.shifted(start, coefficients), noise_variances=variances)
    mask = np.minimum(posteriors[0].T @ moved.speech_shares[0], 1)
    return NoiseEstimate(**vars(environment), terms=terms, ubm_scores=scores[0], weights=weights, mask=mask)


def _misfit(moved: MovedMixtures, joint: Floats, posteriors: Floats) -> Floats:
    """Each frame's squared Mahalanobis distance from the components that claim it."""
    peaks = np.log(moved.weights[0]) - np.log(moved.variances[0]).sum(axis=1) / 2
    distances: Floats = 2 * (peaks @ posteriors - np.einsum("kt,kt->t", posteriors, joint))
    return distances


def _live_features(limits: BandLimits) -> float:
    """The misfit to expect of a frame that the model explains."""
    return float(np.square(BASIS[np.tile(~limits.missing_bands, 2)]).sum())
