"""Signals that are costly to compute, and so are made a block at a time as they are read."""

import threading
from collections.abc import Callable

import numpy as np
from cachetools import LRUCache

from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import read_only

BLOCK_SAMPLES = 81_920  # 5.12 s: the analysis's own blocks, and a whole number of a speech codec's frames
_KEPT_BLOCKS = 32
_TURNSTILES = 8


class Blocks:
    """The latest results of `compute`, by the block's number. Any thread may ask."""

    def __init__(self, compute: Callable[[int], Floats]) -> None:
        self._compute = compute
        self._kept: LRUCache[int, Floats] = LRUCache(_KEPT_BLOCKS)
        self._lock = threading.Lock()
        # Threads that want the same block compute it once, and most others need not wait for them.
        self._turnstiles = [threading.Lock() for _ in range(_TURNSTILES)]

    def __getitem__(self, number: int) -> Floats:
        with self._turnstiles[number % _TURNSTILES]:
            with self._lock:
                block = self._kept.get(number)
            if block is None:
                block = read_only(self._compute(number))
                with self._lock:
                    self._kept[number] = block
            return block

    def __reduce__(self) -> tuple[type["Blocks"], tuple[Callable[[int], Floats]]]:
        return Blocks, (self._compute,)


class Blockwise:
    """A `Signal` of `length` samples. `compute` gives those of a block of `BLOCK_SAMPLES`, by its number.

    The blocks lie on a fixed grid, so a sample does not depend on the stretch that is asked for.
    """

    def __init__(self, length: int, compute: Callable[[int], Floats]) -> None:
        self._length, self._blocks = length, Blocks(compute)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, stretch: slice, /) -> Floats:
        start, stop, _ = stretch.indices(self._length)
        samples = np.empty(max(stop - start, 0), np.float32)
        position = start
        while position < stop:
            number, offset = divmod(position, BLOCK_SAMPLES)
            part = self._blocks[number][offset : offset + stop - position]
            samples[position - start :][: len(part)] = part
            position += len(part)
        return samples
