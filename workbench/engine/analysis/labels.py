"""Annotation tiers, and what the tracks say of each label."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ, frames_between
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.arrays import Flags, Floats, equal_runs


class Label(NamedTuple):
    """A point, if it starts where it stops."""

    start_s: float
    stop_s: float
    text: str


@dataclass(frozen=True)
class Tier:
    """A named row of labels on one recording."""

    name: str
    labels: tuple[Label, ...]
    """In order of their starts. They may overlap."""


@dataclass(frozen=True)
class LabelSummary:
    """The frames under all labels with one text. The usable figures are shares of those frames."""

    text: str
    count: int
    duration_s: float
    usable_knn: float
    usable_tree: float
    usable_truth: float | None
    mean_cm: float


def summarise_labels(tier: Tier, tracks: Tracks, truth: Flags | None = None) -> list[LabelSummary]:
    """One for each distinct text, over all its frames. A point counts as its nearest frame."""
    frames = range(len(tracks.time_s))
    spans: dict[str, list[range]] = {}
    for label in tier.labels:
        if label.start_s * FRAME_RATE_HZ <= len(frames) and label.stop_s >= 0:
            spans.setdefault(label.text, []).append(frames_between(label.start_s, label.stop_s, frames))
    if not spans:
        return []
    starts, stops = np.array([(span.start, span.stop) for own in spans.values() for span in own]).T
    counts = [len(own) for own in spans.values()]
    firsts = np.cumsum(counts) - counts
    lengths = np.add.reduceat(stops - starts, firsts)

    def means(track: Floats | Flags) -> list[float]:
        totals = np.append(0, np.cumsum(track, dtype=np.float64))
        return list((np.add.reduceat(totals[stops] - totals[starts], firsts) / lengths).tolist())

    true_shares = [None] * len(spans) if truth is None else means(truth)
    durations_s = (lengths / FRAME_RATE_HZ).tolist()
    columns = (
        counts,
        durations_s,
        means(tracks.usable_knn),
        means(tracks.usable_tree),
        true_shares,
        means(tracks.cm),
    )
    return list(map(LabelSummary, spans, *columns))


def runs_as_tier(name: str, flags: Flags, texts: tuple[str, str], duration_s: float) -> Tier:
    """Each run of equal frames as one label: `texts[0]` for false, `texts[1]` for true."""
    runs = equal_runs(flags)
    edges_s = [0.0, *((run.start - 0.5) / FRAME_RATE_HZ for run in runs[1:]), duration_s]
    labels = (
        Label(edges_s[at], edges_s[at + 1], texts[int(flags[run.start])]) for at, run in enumerate(runs)
    )
    return Tier(name, tuple(labels))
