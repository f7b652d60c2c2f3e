"""An audio file before it is read whole: what it holds, how to know it again, and any stretch of it."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.decoders import Decoder, opened, with_decoder
from workbench.engine.audio.reading import chosen_channels, resampled, to_mono
from workbench.engine.audio.signal import SAMPLE_RATE_HZ

_PROBES, _PROBE_BYTES = 256, 8192
_CHUNK_S = 10
_CHUNK_SAMPLES = _CHUNK_S * SAMPLE_RATE_HZ


@dataclass(frozen=True)
class AudioFile:
    path: Path
    channels: int
    stated_samples: int
    """At the analysis rate. It may be an estimate, or 0."""
    fingerprint: str


def describe_audio(path: Path) -> AudioFile:
    """Quick at any length."""

    def describe(decoder: Decoder) -> AudioFile:
        return AudioFile(path, decoder.channels, round(decoder.stated_s * SAMPLE_RATE_HZ), fingerprint(path))

    with opened(path) as file:
        return with_decoder(file, str(path), describe)


def fingerprint(path: Path) -> str:
    """Of the size, and of bytes from all over the file. It survives a move and a new name."""
    with opened(path) as file:
        size_bytes = file.seek(0, io.SEEK_END)
        probed = hashlib.sha256(str(size_bytes).encode())
        for start in range(0, size_bytes, max(size_bytes // _PROBES, _PROBE_BYTES)):
            file.seek(start)
            probed.update(file.read(_PROBE_BYTES))
    return probed.hexdigest()


class Preview:
    """A `Signal` that decodes only what is read. Good to look at, but each chunk has its own downmix."""

    def __init__(self, path: Path, channel: int | None, sample_count: int) -> None:
        self._sample_count = sample_count
        self._chunk = lru_cache(32)(partial(_read_chunk, path, channel))

    def __len__(self) -> int:
        return self._sample_count

    def __getitem__(self, stretch: slice, /) -> Floats:
        start, stop, _ = stretch.indices(len(self))
        firsts = range(start - start % _CHUNK_SAMPLES, max(stop, start + 1), _CHUNK_SAMPLES)
        parts = (
            self._chunk(first // _CHUNK_SAMPLES)[max(start - first, 0) : max(stop - first, 0)]
            for first in firsts
        )
        return np.concatenate(list(parts))


def _read_chunk(path: Path, channel: int | None, number: int) -> Floats:
    """A second on either side takes up the resampler's edges. Past the file's end lies silence."""
    start_s = max(number * _CHUNK_S - 1, 0)

    def decode(decoder: Decoder) -> Floats:
        blocks = chosen_channels(decoder, start_s * decoder.rate_hz, str(path), channel)
        return to_mono(resampled(_first(blocks, (_CHUNK_S + 2) * decoder.rate_hz), decoder.rate_hz))[0]

    with opened(path) as file:
        samples = with_decoder(file, str(path), decode)
    samples = samples[(number * _CHUNK_S - start_s) * SAMPLE_RATE_HZ :][:_CHUNK_SAMPLES]
    return np.pad(samples, (0, _CHUNK_SAMPLES - len(samples)))


def _first(blocks: Iterable[Floats], count: int) -> Iterator[Floats]:
    for block in blocks:
        yield block
        if (count := count - len(block)) <= 0:
            return
