"""Embeddings of any length of sound. The network sees a bounded stretch at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.engine.analysis.blocks import BLOCK_FRAMES
from workbench.engine.analysis.pipeline import Analysis
from workbench.engine.arrays import Flags, Floats, Ints, unit
from workbench.engine.speakers.scorers.encoder.filter_banks import (
    cached_band_powers,
    network_input,
)
from workbench.engine.speakers.scorers.encoder.head import Head
from workbench.engine.speakers.scorers.encoder.network import Network
from workbench.engine.support.parallel import in_threads
from workbench.engine.support.progress import Progress, ignore_progress

BATCH_WINDOWS = 8

_SHORTEST_STRETCH_FRAMES = BLOCK_FRAMES // 2
_SMOOTHING = np.hanning(9)


@dataclass(frozen=True)
class Shares:
    """An embedding, split among the frames that sound. The network has a row for each frame or two."""

    vectors: Floats
    """(rows, dimensions). The mean of `vectors[rows]` under the frames' weights is the embedding."""
    frames: Ints
    """Their numbers on the frame grid."""
    rows: Ints
    """The row for each of `frames`."""


@dataclass(frozen=True)
class EmbeddedStretch:
    """A few seconds that the network saw at once."""

    frames: range
    weights: Floats
    """(frames,), and 0 in digital silence."""
    embedding: Floats
    shares: Shares | None = None

    @property
    def weight(self) -> float:
        """How much it counts beside others."""
        return float(self.weights.sum(dtype=np.float64))


def split_into_stretches(frames: range) -> list[range]:
    """`frames`, cut at the block edges that leave no short end.

    So two long selections share their inner stretches, and no sound outside a selection reaches the network.
    """
    earliest = frames.start + _SHORTEST_STRETCH_FRAMES
    first_edge = -(-earliest // BLOCK_FRAMES) * BLOCK_FRAMES
    edges = range(first_edge, frames.stop - _SHORTEST_STRETCH_FRAMES + 1, BLOCK_FRAMES)
    return [range(start, stop) for start, stop in pairwise([frames.start, *edges, frames.stop])]


def embed_stretches(
    network: Network,
    analysis: Analysis[Any],
    frames: range,
    weigh: Callable[[range], Floats],
    *,
    with_shares: bool = False,
    jobs: int = 1,
    progress: Progress = ignore_progress,
) -> list[EmbeddedStretch]:
    """The stretches of `frames` that have any weight. `weigh` gives a stretch's (frames,) weights."""

    def embed_one(part: range) -> EmbeddedStretch | None:
        weights = np.asarray(weigh(part) * analysis.audible(part), np.float32)
        if not weights.any():
            return None
        if network.head is None:
            return EmbeddedStretch(part, weights, _whole_graph(network, analysis, part, weights > 0))
        return _pooled(network.head, _hidden(network, analysis, part), analysis, part, weights, with_shares)

    parts, stretches = split_into_stretches(frames), []
    progress(0.0)
    for done, stretch in enumerate(in_threads(embed_one, parts, min(jobs, len(parts))), 1):
        progress(done / len(parts))
        if stretch is not None:
            stretches.append(stretch)
    return stretches


def mean_embedding(network: Network, stretches: Sequence[EmbeddedStretch]) -> Floats:
    """(dimensions,): the mean of `stretches` by their weights, or zeros if there are none."""
    if not stretches:
        return np.zeros_like(network.fingerprint)
    embeddings, weights = [each.embedding for each in stretches], [each.weight for each in stretches]
    return np.asarray(np.average(embeddings, axis=0, weights=weights), np.float32)


def embed(
    network: Network,
    analysis: Analysis[Any],
    frames: range,
    weights: Floats | None = None,
    *,
    jobs: int = 1,
    progress: Progress = ignore_progress,
) -> Floats:
    """The (dimensions,) embedding of `frames` under (frames,) `weights`: of length 1, or 0 for silence."""
    counted = np.ones(len(frames), np.float32) if weights is None else weights

    def weigh(part: range) -> Floats:
        return counted[part.start - frames.start : part.stop - frames.start]

    stretches = embed_stretches(network, analysis, frames, weigh, jobs=jobs, progress=progress)
    return unit(mean_embedding(network, stretches))


def embed_windows(
    network: Network,
    analysis: Analysis[Any],
    windows: Sequence[range],
    weights: Sequence[Floats] | None = None,
) -> Floats:
    """(windows, dimensions): `embed` for each range of frames, under its own (frames,) weights.

    Short windows of one length go through the network in batches, which saves a fifth of the time.
    """
    weights = weights or [np.ones(len(window), np.float32) for window in windows]
    embeddings = np.zeros((len(windows), len(network.fingerprint)), np.float32)
    rows_by_length: dict[int, list[int]] = {}
    for row, window in enumerate(windows):
        audible = analysis.audible(window)
        if network.head is None or len(window) >= BLOCK_FRAMES:
            embeddings[row] = embed(network, analysis, window, weights[row])
        elif (weights[row] * audible).any():
            rows_by_length.setdefault(int(audible.sum()), []).append(row)
    for rows in rows_by_length.values():
        assert network.head is not None
        for start in range(0, len(rows), BATCH_WINDOWS):
            batch = rows[start : start + BATCH_WINDOWS]
            trunks = network.trunks([_input(analysis, windows[row]) for row in batch])
            for row, hidden in zip(batch, trunks, strict=True):
                pooled = _pooled(
                    network.head, hidden, analysis, windows[row], weights[row], with_shares=False
                )
                embeddings[row] = unit(pooled.embedding)
    return embeddings


def _input(analysis: Analysis[Any], part: range) -> Floats:
    return network_input(cached_band_powers(analysis, part)[analysis.audible(part)])


def _hidden(network: Network, analysis: Analysis[Any], part: range) -> Floats:
    def compute() -> Floats:
        # It is the largest stage by far, and half precision is ample.
        return network.trunk(_input(analysis, part)).astype(np.float16, order="C")

    return analysis.cache.get((analysis.signal_key, "trunk", network.digest, part), compute).astype(
        np.float32
    )


def _whole_graph(network: Network, analysis: Analysis[Any], part: range, kept: Flags) -> Floats:
    key = analysis.signal_key, "embedding", network.digest, part, kept.tobytes()
    return analysis.cache.get(
        key, lambda: network.embed(network_input(cached_band_powers(analysis, part)[kept]))
    )


def _pooled(
    head: Head, hidden: Floats, analysis: Analysis[Any], part: range, weights: Floats, with_shares: bool
) -> EmbeddedStretch:
    sounding = np.flatnonzero(analysis.audible(part))
    rows = np.arange(len(sounding)) * len(hidden) // len(sounding)
    row_weights = np.bincount(rows, weights[sounding], len(hidden))
    row_weights /= row_weights.sum()
    ranks = _loudness_ranks(analysis.levels_db(part)[sounding], rows, len(hidden))
    emphasis = (ranks / (row_weights @ ranks)).astype(np.float32)  # its weighted mean is 1
    pooling_weights = (row_weights * emphasis).astype(np.float32)
    embedding = head.pool(hidden, pooling_weights)
    if not with_shares:
        return EmbeddedStretch(part, weights, embedding)
    vectors = embedding + emphasis[:, None] * (head.split(hidden, pooling_weights) - embedding)
    return EmbeddedStretch(part, weights, embedding, Shares(vectors, part.start + sounding, rows))


def _loudness_ranks(levels_db: Floats, rows: Ints, row_count: int) -> Ints:
    """From 1 for the quietest row. In noise the loud rows are the voice's; by rank, no slam takes over."""
    powers = np.pad(10 ** (levels_db.astype(np.float64) / 10), len(_SMOOTHING) // 2)
    row_powers = np.bincount(rows, np.convolve(powers, _SMOOTHING, "valid"), row_count)
    return row_powers.argsort(kind="stable").argsort() + 1
