"""Mixtures scored in the noise that was estimated. A frame's score is its log likelihood less the UBM's."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from workbench.engine.analysis.gmm import to_posteriors
from workbench.engine.analysis.mel import passage_around
from workbench.engine.arrays import Floats, NamedArrays
from workbench.engine.speakers.scorers.adaptive.estimation import SMOOTH_CHANNEL, improve
from workbench.engine.speakers.scorers.adaptive.features import BandLimits
from workbench.engine.speakers.scorers.adaptive.mismatch import Mixtures, move
from workbench.engine.speakers.scorers.adaptive.noise_estimate import (
    NoiseEstimate,
    estimate_rows,
    noise_estimate_around,
)
from workbench.engine.speakers.setup import VoiceAnalysis

_COMPONENTS_AT_ONCE = 512  # their densities then stay in a core's cache
_SCREENING_COMPONENTS = 64
_SCREENING_STEP = 2


def score_mixtures(
    analysis: VoiceAnalysis,
    frames: range,
    mixtures: Sequence[NamedArrays],
    limits: Sequence[BandLimits],
    shortlist: int,
) -> Floats:
    """(frames, mixtures), within one block. Each is scored within its own `limits` and the frames’.

    All are screened by their heaviest components, which come first, on some of the frames. The
    `shortlist` best are then scored in full, each through the channel that suits it best. With no
    shortlist, all are scored in full through one channel.
    """
    passage, world_share = passage_around(analysis, frames), analysis.parameters.adaptive.world_share
    rows = estimate_rows(passage, frames)
    if not len(rows):
        return np.zeros((len(frames), len(mixtures)), np.float32)
    scores = np.zeros((len(rows), len(mixtures)), np.float32)
    # A whole block takes its shortlist and channels from its context too, so that it does not matter
    # where a block's edge falls in a sentence. A selection keeps to itself: its neighbour may be another's.
    scored = estimate_rows(passage, analysis.frames) if frames == analysis.block_around(frames) else rows
    for band in set(limits):
        chosen = [index for index, own in enumerate(limits) if own == band]
        estimate = _during(noise_estimate_around(analysis, frames, band), slice(scored[0], scored[-1] + 1))
        alike = [mixtures[index] for index in chosen]
        scores[:, chosen] = _scores(estimate, alike, shortlist, world_share).T[rows - scored[0]]
    return passage.on_grid(scores, frames)


def _during(estimate: NoiseEstimate, rows: slice) -> NoiseEstimate:
    return replace(
        estimate,
        terms=estimate.terms[rows],
        ubm_scores=estimate.ubm_scores[rows],
        weights=estimate.weights[rows],
    )


def _scores(
    estimate: NoiseEstimate, mixtures: Sequence[NamedArrays], shortlist: int, world_share: float
) -> Floats:
    """(mixtures, rows)."""
    if not shortlist:
        return _in_batches(_as_heard, estimate, mixtures, world_share)
    if shortlist >= len(mixtures):
        return _in_batches(_through_own_channels, estimate, mixtures, world_share)
    sparse = _during(estimate, slice(None, None, _SCREENING_STEP))
    outlines = [{name: array[:_SCREENING_COMPONENTS] for name, array in each.items()} for each in mixtures]
    screened = _in_batches(_as_heard, sparse, outlines, world_share)
    scores = np.repeat(screened, _SCREENING_STEP, axis=1)[:, : len(estimate.terms)]
    best = np.argsort(-(screened @ sparse.weights), kind="stable")[:shortlist]
    scores[best] = _in_batches(
        _through_own_channels, estimate, [mixtures[index] for index in best], world_share
    )
    return scores


def _in_batches(
    score: Callable[[NoiseEstimate, Mixtures, float], Floats],
    estimate: NoiseEstimate,
    mixtures: Sequence[NamedArrays],
    world_share: float,
) -> Floats:
    count = max(_COMPONENTS_AT_ONCE // len(mixtures[0]["weights"]), 1)
    batches = (Mixtures.of(mixtures[start : start + count]) for start in range(0, len(mixtures), count))
    return np.concatenate([score(estimate, batch, world_share) for batch in batches])


def _as_heard(estimate: NoiseEstimate, clean: Mixtures, world_share: float) -> Floats:
    return _bounded(estimate, move(clean, estimate).log_joint(estimate.terms), world_share)


def _through_own_channels(estimate: NoiseEstimate, clean: Mixtures, world_share: float) -> Floats:
    moved = move(clean, estimate)
    posteriors = moved.log_joint(estimate.terms)
    to_posteriors(posteriors)
    statistics = posteriors @ (estimate.terms * estimate.weights[:, None])
    unchanged = np.zeros((len(posteriors), len(SMOOTH_CHANNEL.precisions)), np.float32)
    coefficients = improve(moved, statistics, SMOOTH_CHANNEL, unchanged)
    joint = move(clean, SMOOTH_CHANNEL.shifted(estimate, coefficients)).log_joint(estimate.terms)
    cost = SMOOTH_CHANNEL.cost(coefficients) / max(float(estimate.weights.sum()), 1)
    return _bounded(estimate, joint, world_share) - cost[:, None]


def _bounded(estimate: NoiseEstimate, joint: Floats, world_share: float) -> Floats:
    """`ln((1 − ε)·p(x|speaker) / p(x|ubm) + ε)`: any frame may be someone else's, so none can veto."""
    joint -= estimate.ubm_scores
    ratios = np.exp(np.clip(joint, -30, 60, out=joint), out=joint).sum(axis=1)
    scores: Floats = np.log((1 - world_share) * ratios + world_share)
    return scores
