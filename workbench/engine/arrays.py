"""Names for the array types that the engine passes around, and vectors at unit length."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
NamedArrays = Mapping[str, NDArray[Any]]
"""A trained model. Plain arrays can be stored and shared without running anyone's code."""


def unit(vectors: Floats) -> Floats:
    """Each row at length 1. Zeros stay zeros."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20)
    return scaled


def equal_runs(values: Ints | Flags) -> list[slice]:
    """The unbroken stretches of one value, in order."""
    changes = np.flatnonzero(np.diff(values)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *changes.tolist(), len(values)]) if stop]
