"""Mono sound at the analysis rate, read a stretch at a time."""

import itertools
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.support.progress import Progress, ignore_progress, steps

SAMPLE_RATE_HZ = 16_000
_PIECE_SAMPLES = 16 * SAMPLE_RATE_HZ
_END_SAMPLES = 1600  # live sound has this much before its first frame is final
_LEAST_OFFSET = 5e-4


class Signal(Protocol):
    """A float32 array, or anything that computes slices of one on demand, such as a mixture."""

    def __len__(self) -> int: ...

    def __getitem__(self, stretch: slice, /) -> Floats: ...


def read_only(samples: Floats) -> Floats:
    """The same array, which can no longer be changed. An analysis need not copy such a one."""
    samples.flags.writeable = False
    return samples


def read_padded(signal: Signal, start: int, stop: int) -> Floats:
    """Samples `start` to `stop` as a new float32 array.

    Outside the signal stands the mean of its nearest end, since zeros would turn a DC offset into a click.
    """
    samples = np.zeros(stop - start, np.float32)
    first, last = max(start, 0), min(stop, len(signal))
    if first < last:
        samples[first - start : last - start] = signal[first:last]
    if len(signal) and start < 0:
        samples[:-start] = signal[:_END_SAMPLES].mean(dtype=np.float64)
    if 0 < len(signal) < stop:
        samples[max(len(signal) - start, 0) :] = signal[-_END_SAMPLES:].mean(dtype=np.float64)
    return samples


def blocks_of(signal: Signal, progress: Progress = ignore_progress) -> Iterator[Floats]:
    """All of it, in pieces that cost little memory and hold whole frames."""
    for start, _ in steps(range(0, len(signal), _PIECE_SAMPLES), progress):
        yield signal[start : start + _PIECE_SAMPLES]


def as_array(signal: Signal) -> Floats:
    """All of it, as (samples,). An array is not copied, and anything else takes only its own size to make."""
    if isinstance(signal, np.ndarray):
        return signal
    samples = np.empty(len(signal), np.float32)
    for number, block in enumerate(blocks_of(signal)):
        samples[number * _PIECE_SAMPLES :][: len(block)] = block
    return samples


def dc_offset(signal: Signal) -> float:
    """The mean of the signal's start, or 0 where that is no more than any recording has by chance."""
    mean = float(signal[:_PIECE_SAMPLES].mean()) if len(signal) else 0.0
    return mean if abs(mean) > _LEAST_OFFSET else 0.0


def duration_s(signal: Signal) -> float:
    """The length of a signal at the analysis rate, in seconds."""
    return len(signal) / SAMPLE_RATE_HZ


def sample_count(milliseconds: float) -> int:
    """The nearest whole number of samples at the analysis rate."""
    return round(milliseconds * SAMPLE_RATE_HZ / 1000)


def fast_fft_length(at_least: int) -> int:
    """The next with no prime factor above 5. scipy.fft has this too, but takes a quarter second to import."""
    return next(length for length in itertools.count(at_least) if 30**32 % length == 0)
