"""From several channels to one."""

import numpy as np

from workbench.engine.arrays import Floats

_DEAD_POWER_RATIO = 1e-3
_OPPOSED_CORRELATION = -0.1


class Downmix:
    """The mean of the live channels, each turned to agree in sign with the loudest."""

    def __init__(self, channels: int) -> None:
        self._count, self._sums, self._products = 0, np.zeros(channels), np.zeros((channels, channels))

    def hear(self, block: Floats) -> None:
        """Take (samples, channels) into account."""
        by_channel = np.ascontiguousarray(block.T, np.float64)
        self._count += len(block)
        self._sums += by_channel.sum(axis=1)
        self._products += by_channel @ by_channel.T

    @property
    def gains(self) -> Floats:
        covariance = self._products - np.outer(self._sums, self._sums) / max(self._count, 1)
        power = covariance.diagonal().clip(min=0)
        loudest = power.argmax()
        opposed = covariance[loudest] < _OPPOSED_CORRELATION * np.sqrt(power * power[loudest])
        gains = np.where(opposed, -1, 1) * (power >= _DEAD_POWER_RATIO * power[loudest])
        return np.asarray(gains / np.count_nonzero(gains), np.float32)
