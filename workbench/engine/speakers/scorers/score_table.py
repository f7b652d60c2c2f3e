"""A score for each frame and speaker, kept small: as a plain array, an hour among 300 takes 432 MB."""

from typing import Any

import numpy as np

from workbench.engine.analysis.blocks import BLOCK_FRAMES, split_into_blocks
from workbench.engine.arrays import Floats, Ints

Speakers = slice | int | Ints
"""Columns of a table."""

_MOST_EXACT_SCORES = 20_000_000  # an hour among 55
_LARGEST_HALF = float(np.finfo(np.float16).max)


class ScoreTable:
    """Stands for a (frames, speakers) array. Read it as `table[rows, speakers]`, where `rows` is a slice.

    Neighbouring frames that score alike share one row. A very large table keeps three digits of each score.
    """

    def __init__(self, frames: range, speakers: int) -> None:
        self._frames = frames
        self._is_exact = len(frames) * speakers <= _MOST_EXACT_SCORES
        self._distinct_rows: dict[int, Floats] = {}  # by the block's number
        self._row_of_frame = np.zeros(len(frames), np.int16)

    def put(self, block: range, scores: Floats) -> None:
        """Keep the (frames, speakers) `scores` of one block. Several threads may put at once."""
        is_new = np.ones(len(block), bool)
        is_new[1:] = (scores[1:] != scores[:-1]).any(axis=1)
        distinct = scores[is_new].astype(np.float32, copy=False)
        if not self._is_exact:
            distinct = distinct.clip(-_LARGEST_HALF, _LARGEST_HALF).astype(np.float16)
        self._distinct_rows[block.start // BLOCK_FRAMES] = distinct
        self._rows_for(block)[:] = is_new.cumsum() - 1

    def __getitem__(self, place: tuple[slice, Speakers]) -> Floats:
        rows, speakers = place
        by_block = [
            self._distinct_rows[part.start // BLOCK_FRAMES][:, speakers][self._rows_for(part)]
            for part in split_into_blocks(self._frames[rows])
        ]
        return np.concatenate(by_block, dtype=np.float32)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(self[:, :], dtype)

    def _rows_for(self, part: range) -> Ints:
        return self._row_of_frame[part.start - self._frames.start :][: len(part)]
