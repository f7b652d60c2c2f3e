"""Mono sound at the analysis rate, read a stretch at a time."""

from typing import Protocol

import numpy as np

from workbench.engine.arrays import Floats

SAMPLE_RATE_HZ = 16_000


class Signal(Protocol):
    """A float32 array, or anything that computes slices of one on demand, such as a mixture."""

    def __len__(self) -> int: ...

    def __getitem__(self, stretch: slice, /) -> Floats: ...


def read_padded(signal: Signal, start: int, stop: int) -> Floats:
    """Samples `start` to `stop` as a new float32 array, with zeros outside the signal."""
    samples = np.zeros(stop - start, np.float32)
    first, last = max(start, 0), min(stop, len(signal))
    if first < last:
        samples[first - start : last - start] = signal[first:last]
    return samples


def duration_s(signal: Signal) -> float:
    return len(signal) / SAMPLE_RATE_HZ


def sample_count(milliseconds: float) -> int:
    return round(milliseconds * SAMPLE_RATE_HZ / 1000)
