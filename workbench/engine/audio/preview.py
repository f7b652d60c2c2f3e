"""Any stretch of an audio file, before it has been read whole."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.conversion import chosen_channels, resampled, to_mono
from workbench.engine.audio.decoders import with_decoder
from workbench.engine.audio.formats.decoder import Decoder
from workbench.engine.audio.formats.parts import split_into_parts
from workbench.engine.audio.opening import opened
from workbench.engine.audio.signal import SAMPLE_RATE_HZ

_CHUNK_S = 10
_CHUNK_SAMPLES = _CHUNK_S * SAMPLE_RATE_HZ


class Preview:
    """A `Signal` that decodes only what is read. Good only to look at.

    Each chunk has its own downmix, and of files that were joined it may show just the first.
    """

    def __init__(self, path: Path, channel: int | None, sample_count: int, track: int | None = None) -> None:
        self._sample_count = sample_count
        self._chunk = lru_cache(32)(partial(_read_chunk, path, channel, track))

    def __len__(self) -> int:
        return self._sample_count

    def __getitem__(self, stretch: slice, /) -> Floats:
        start, stop, _ = stretch.indices(len(self))
        parts = []
        for first in range(start - start % _CHUNK_SAMPLES, max(stop, start + 1), _CHUNK_SAMPLES):
            chunk = self._chunk(first // _CHUNK_SAMPLES)
            parts.append(chunk[max(start - first, 0) : max(stop - first, 0)])
        return np.concatenate(parts)


def _read_chunk(path: Path, channel: int | None, track: int | None, number: int) -> Floats:
    """A second on either side takes up the resampler's edges. Past the file's end lies silence."""
    start_s = max(number * _CHUNK_S - 1, 0)

    def decode(decoder: Decoder) -> Floats:
        blocks = chosen_channels(decoder, start_s * decoder.rate_hz, str(path), channel)
        return to_mono(resampled(_first(blocks, (_CHUNK_S + 2) * decoder.rate_hz), decoder.rate_hz)).samples

    with opened(path) as file:
        samples = with_decoder(
            split_into_parts(file, path.suffix, searched_bytes=1)[0], str(path), decode, track
        )
    samples = samples[(number * _CHUNK_S - start_s) * SAMPLE_RATE_HZ :][:_CHUNK_SAMPLES]
    return np.pad(samples, (0, _CHUNK_SAMPLES - len(samples)))


def _first(blocks: Iterable[Floats], count: int) -> Iterator[Floats]:
    for block in blocks:
        yield block
        if (count := count - len(block)) <= 0:
            return
