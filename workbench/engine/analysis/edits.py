"""A user's what-if changes to the tracks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.engine.arrays import Flags, Floats

UNVOICED = 0.0
"""Among the F0s of an edit, this makes a frame unvoiced."""


@dataclass(frozen=True)
class Edit:
    """Frames `start` to `stop` get these F0s, one each, or else are forced usable or unusable."""

    start: int
    stop: int
    f0_hz: tuple[float, ...] = field(default=(), hash=False)  # an hour of them would slow every cache key
    usable: bool | None = None


def redrawn_f0(edits: Sequence[Edit], frames: range) -> Floats:
    """NaN where no edit lies. A later edit covers an earlier one."""
    f0_hz = np.full(len(frames), np.nan, np.float32)
    for edit, rows in _touching(edits, frames):
        if edit.f0_hz:
            f0_hz[rows] = edit.f0_hz[frames[rows].start - edit.start : frames[rows].stop - edit.start]
    return f0_hz


def with_forced_labels(edits: Sequence[Edit], frames: range, values: Floats) -> Floats:
    """`values`, with 1 where a frame is forced usable and 0 where it is forced unusable."""
    for edit, rows in _touching(edits, frames):
        if edit.usable is not None:
            values = values.copy()
            values[rows] = edit.usable
    return values


def is_edited(edits: Sequence[Edit], frames: range) -> Flags:
    """(frames,): where any of `edits` lies."""
    edited = np.zeros(len(frames), bool)
    for _, rows in _touching(edits, frames):
        edited[rows] = True
    return edited


def _touching(edits: Sequence[Edit], frames: range) -> Iterator[tuple[Edit, slice]]:
    for edit in edits:
        start, stop = max(edit.start, frames.start), min(edit.stop, frames.stop)
        if start < stop:
            yield edit, slice(start - frames.start, stop - frames.start)
