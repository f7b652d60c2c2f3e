"""Annotation tiers, and what the tracks say of each label."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ, frames_between
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.arrays import Flags


class Label(NamedTuple):
    """A point, if it starts where it stops."""

    start_s: float
    stop_s: float
    text: str


@dataclass(frozen=True)
class Tier:
    name: str
    labels: tuple[Label, ...]
    """In order of their starts. They may overlap."""


@dataclass(frozen=True)
class LabelSummary:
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
    summaries = []
    for text, own in spans.items():
        rows = np.concatenate([np.arange(span.start, span.stop) for span in own])
        knn, tree, cm = (
            float(track[rows].mean()) for track in (tracks.usable_knn, tracks.usable_tree, tracks.cm)
        )
        true_share = None if truth is None else float(truth[rows].mean())
        summaries.append(LabelSummary(text, len(own), len(rows) / FRAME_RATE_HZ, knn, tree, true_share, cm))
    return summaries


def runs_as_tier(name: str, flags: Flags, texts: tuple[str, str], duration_s: float) -> Tier:
    """Each run of equal frames as one label: `texts[0]` for false, `texts[1]` for true."""
    changes = np.flatnonzero(np.diff(flags)) + 1
    edges_s = [0.0, *((changes - 0.5) / FRAME_RATE_HZ).tolist(), duration_s]
    values = flags[np.append(0, changes)]
    return Tier(
        name,
        tuple(Label(edges_s[run], edges_s[run + 1], texts[int(value)]) for run, value in enumerate(values)),
    )
