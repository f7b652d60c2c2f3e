"""The end of a speaker encoder, computed here so that frames can have weights and shares."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.arrays import Floats


@dataclass(frozen=True)
class Head:
    """The layers after the pooling, which are affine in the mean and the deviation."""

    of_mean: Floats
    of_deviation: Floats
    """Both (channels, dimensions)."""
    offset: Floats

    def pool(self, hidden: Floats, weights: Floats) -> Floats:
        """The (dimensions,) embedding of (rows, channels), under (rows,) weights that sum to 1."""
        mean, _, deviation = _moments(hidden, weights)
        embedding: Floats = mean @ self.of_mean + deviation @ self.of_deviation + self.offset
        return embedding

    def split(self, hidden: Floats, weights: Floats) -> Floats:
        """(rows, dimensions) whose mean under `weights` is `pool`: a deviation is variance / deviation."""
        _, squares, deviation = _moments(hidden, weights)
        deviations = np.divide(squares, deviation, out=np.zeros_like(squares), where=deviation > 0)
        shares: Floats = hidden @ self.of_mean + deviations @ self.of_deviation + self.offset
        return shares


def _moments(hidden: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, each row's square about it, and the deviation."""
    mean = weights @ hidden
    bessel = 1 / max(1 - float(weights @ weights), 0.5)  # n / (n − 1) for equal weights
    squares = np.square(hidden - mean) * bessel
    return mean, squares, np.sqrt(weights @ squares)
