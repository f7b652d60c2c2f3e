"""Results computed a block of frames at a time, and kept in a cache of bounded size."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, cast

import numpy as np
from cachetools import LRUCache

from workbench.engine.support.parallel import in_threads, one_blas_thread
from workbench.engine.support.progress import Progress

BLOCK_FRAMES = 512
_SHORTEST_RUN_BLOCKS, _LONGEST_RUN_BLOCKS = 6, 32

# glibc returns each freed array to the system until it has seen a larger one freed. Without this one, which
# is never touched, fetching fresh pages for every block's arrays can take a third of the time.
np.empty(16 << 20, np.uint8)

Track = TypeVar("Track")
"""An array with a row for each frame, or a dataclass of such arrays."""


def split_into_blocks(frames: range) -> list[range]:
    """`frames`, cut at the block edges, which are counted from the recording's start."""
    first_edge = frames.start // BLOCK_FRAMES * BLOCK_FRAMES
    starts = range(first_edge, frames.stop, BLOCK_FRAMES)
    return [range(max(start, frames.start), min(start + BLOCK_FRAMES, frames.stop)) for start in starts]


@one_blas_thread()
def for_each_block(work: Callable[[range], None], frames: range, jobs: int, progress: Progress) -> None:
    """Threads take long runs of blocks, since neighbours share some stages through the cache."""
    blocks, run_length = split_into_blocks(frames), 1
    if jobs > 1:
        run_length = min(max(len(blocks) // jobs, _SHORTEST_RUN_BLOCKS), _LONGEST_RUN_BLOCKS)
    runs = [blocks[first : first + run_length] for first in range(0, len(blocks), run_length)]
    progress(0.0)
    for done, _ in enumerate(in_threads(lambda run: list(map(work, run)), runs, jobs), 1):
        progress(done / len(runs))


def join(parts: Sequence[Track]) -> Track:
    """Consecutive parts of a track as one."""
    return parts[0] if len(parts) == 1 else _map_arrays(lambda *arrays: np.concatenate(arrays), *parts)


def rows_of(track: Track, rows: slice) -> Track:
    """Some frames of a track, as views of its arrays."""
    return _map_arrays(lambda array: array[rows], track)


def _map_arrays(function: Callable[..., Any], *tracks: Track) -> Track:
    first = tracks[0]
    if not is_dataclass(first):
        return cast(Track, function(*tracks))
    columns = {field.name: [getattr(track, field.name) for track in tracks] for field in fields(first)}
    return cast(Any, type(first))(**{name: function(*arrays) for name, arrays in columns.items()})  # type: ignore[no-any-return]


def _arrays_of(track: Any) -> list[Any]:
    return [getattr(track, field.name) for field in fields(track)] if is_dataclass(track) else [track]


class BlockCache:
    """Safe to share between threads. The least recently used blocks go first."""

    def __init__(self, size_mb: int = 64) -> None:
        """By default it holds about six minutes of what identifying needs."""
        self._blocks: LRUCache[Hashable, Any] = LRUCache(
            size_mb << 20, getsizeof=lambda track: sum(array.nbytes for array in _arrays_of(track))
        )
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], Track]) -> Track:
        """The track that is kept under `key`, or else `compute()`, whose arrays then become read-only."""
        with self._lock:
            track = self._blocks.get(key)
        if track is None:
            track = compute()
            for array in _arrays_of(track):
                array.flags.writeable = False  # every reader sees these same arrays
            with self._lock:
                self._blocks[key] = track
        return cast(Track, track)
