"""Names for the array types that the engine passes around."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
NamedArrays = Mapping[str, NDArray[Any]]
"""A trained model. Plain arrays can be stored and shared without running anyone's code."""
