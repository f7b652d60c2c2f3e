"""The one frame grid: frame `i` is centred at `i × 10 ms`, whatever its window."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal, read_padded

FRAME_RATE_HZ = 100
HOP_SAMPLES = SAMPLE_RATE_HZ // FRAME_RATE_HZ


def all_frames(signal: Signal) -> range:
    """The frames whose centres lie inside the signal."""
    return range(-(-len(signal) // HOP_SAMPLES))


def times_s(frames: range) -> Floats:
    return np.arange(frames.start, frames.stop) / FRAME_RATE_HZ


def windows(signal: Signal, frames: range, length: int) -> Floats:
    """A read-only (frames, length) view whose column `length // 2` holds each frame's centre.

    Frames may lie outside the signal, which is silent there.
    """
    start = frames.start * HOP_SAMPLES - length // 2
    samples = read_padded(signal, start, start + len(frames) * HOP_SAMPLES + length)
    return sliding_window_view(samples, length)[::HOP_SAMPLES][: len(frames)]
