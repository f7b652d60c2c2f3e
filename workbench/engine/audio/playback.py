"""Sound made fit to listen to: an even level, no clicks and no clipping."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import Signal, read_padded, sample_count

PLAYED_BLOCK_SAMPLES = sample_count(20)
LISTENING_RMS = 0.05
PEAK_LIMIT = 0.8  # leaves room for the overshoot of resampling
_EDGE_SAMPLES = sample_count(5)
_RISE = np.arange(1, PLAYED_BLOCK_SAMPLES + 1, dtype=np.float32) / PLAYED_BLOCK_SAMPLES


@dataclass(frozen=True, eq=False)
class Audible:
    """A signal at 16 kHz, with what is needed to play it at an even level."""

    signal: Signal
    power: float
    """The power that is played at `LISTENING_RMS`. Parts of a mixture take the mixture's."""
    offset: float = 0.0
    """Its DC offset, which would thump at each fade and set off the limiter."""


class Playback:
    """Samples `start` to `stop`, a block at a time. Other threads may set `source`, `loop` and `ending`."""

    def __init__(self, source: Audible, start: int, stop: int, *, loop: bool = False) -> None:
        self.source, self.loop, self.ending = source, loop, False
        self.start, self.stop = start, stop
        self._played = source
        self._position = start
        self._over = False
        self._upcoming = self._render()
        self._limiter_gain = _allowed_gain(self._upcoming)

    def next_block(self) -> tuple[int, Floats] | None:
        """The position of the block's first sample, and the block. None after the last."""
        current, self._upcoming = self._upcoming, self._render()
        if current is None:
            return None
        # The limiter sees one block ahead, so that its gain has already fallen when a peak comes.
        before = self._limiter_gain
        self._limiter_gain = min(_allowed_gain(current), _allowed_gain(self._upcoming), before * 1.15)
        position, samples = current
        return position, samples * np.linspace(before, self._limiter_gain, len(samples), dtype=np.float32)

    def _render(self) -> tuple[int, Floats] | None:
        if self._position >= self.stop and self.loop:
            self._position = self.start
        if self._over or self._position >= self.stop:
            return None
        source, start = self.source, self._position
        samples = _levelled(source, start)
        if source is not self._played:
            samples = samples * _RISE + _levelled(self._played, start) * (1 - _RISE)
        positions = start + np.arange(PLAYED_BLOCK_SAMPLES)
        samples *= (np.minimum(positions - self.start, self.stop - positions) / _EDGE_SAMPLES).clip(0, 1)
        self._played, self._position, self._over = source, start + PLAYED_BLOCK_SAMPLES, self.ending
        return start, (samples * (1 - _RISE) if self._over else samples)[: self.stop - start]


def _levelled(source: Audible, start: int) -> Floats:
    gain = LISTENING_RMS / math.sqrt(max(source.power, 1e-12))
    return (read_padded(source.signal, start, start + PLAYED_BLOCK_SAMPLES) - source.offset) * np.float32(
        gain
    )


def _allowed_gain(block: tuple[int, Floats] | None) -> float:
    return 1.0 if block is None else PEAK_LIMIT / max(float(np.abs(block[1]).max()), PEAK_LIMIT)
