"""A caller's array as mono float32 at the analysis rate: just what a file of those samples would give."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.engine.arrays import Floats
from workbench.engine.audio.conversion import chosen_channels, resampled, to_mono
from workbench.engine.audio.decoders import MOST_CHANNELS, check_duration, check_limits
from workbench.engine.audio.formats.decoder import DECODED_BLOCK_SAMPLES, Decoder
from workbench.engine.audio.reading import require_sound
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.errors import WorkbenchError
from workbench.engine.support.notices import tell


def read_array(
    array: NDArray[Any], rate_hz: int, name: str, channel: int | None = None, *, copy: bool = True
) -> Floats:
    """The (samples,) of one channel or of the downmix, at 16 kHz.

    Args:
        array: Floats or integers, as (samples,), (samples, channels) or (channels, samples).
        rate_hz: Its sample rate.
        name: What messages call it.
        channel: Counted from 1.
        copy: If false, an array that needs no conversion comes back as a view of itself.
    """
    by_channel = _samples_by_channel(array, name)
    decoder = _decoder_of(by_channel, rate_hz)
    check_limits(name, decoder)
    check_duration(name, decoder.header_s)

    def blocks() -> Iterator[Floats]:
        return chosen_channels(decoder, 0, name, channel)

    first_samples = next(blocks())[0]
    varies = [(block != first_samples).any() for block in blocks()]  # all of them, so that each is checked
    require_sound(name, decoder.header_s, any(varies))
    if not copy and by_channel.dtype == np.float32 and (decoder.channels, rate_hz) == (1, SAMPLE_RATE_HZ):
        return by_channel[:, 0]
    mono = to_mono(resampled(blocks(), rate_hz))
    if (gains := mono.better_gains) is not None:
        del mono  # an hour takes 230 MB
        mono = to_mono(resampled(blocks(), rate_hz), gains)
    for fault in mono.faults:
        tell(f"{name} {fault}")
    return mono.samples


def _samples_by_channel(array: NDArray[Any], name: str) -> NDArray[Any]:
    """A (samples, channels) view. No recording has more channels than samples."""
    if array.dtype.kind not in "fiu":
        raise WorkbenchError(f"{name} must hold floats or integers, not {array.dtype}.")
    if not array.size:
        raise WorkbenchError(f"{name} is empty.")
    table = np.atleast_2d(array.squeeze())
    if table.ndim > 2 or min(table.shape) > MOST_CHANNELS:
        shapes = "(samples,), (samples, channels) or (channels, samples)"
        raise WorkbenchError(f"{name} must be a waveform of shape {shapes}, not {array.shape}.")
    return table.T if table.shape[0] < table.shape[1] else table


def _decoder_of(samples: NDArray[Any], rate_hz: int) -> Decoder:
    middle, full_scale = _range_of(samples)

    def blocks_from(start: int) -> Iterator[Floats]:
        for first in range(start, len(samples), DECODED_BLOCK_SAMPLES):
            with np.errstate(over="ignore"):  # what float32 cannot hold is refused as out of range
                block = samples[first : first + DECODED_BLOCK_SAMPLES].astype(np.float32, order="C")
            yield (block - middle) / full_scale

    duration_s = len(samples) / rate_hz
    return Decoder(rate_hz, samples.shape[1], duration_s, lambda: duration_s, blocks_from)


def _range_of(samples: NDArray[Any]) -> tuple[float, float]:
    """The value of silence, and full scale. Lists and `astype(int)` put 16-bit samples into wider types."""
    if samples.dtype.kind == "f":
        return 0.0, 1.0
    bits = min(8 * samples.dtype.itemsize, 32)
    if bits > 16 and int(samples.min()) >= -(2**15) and int(samples.max()) < 2**15:
        bits = 16
    full_scale = 2.0 ** (bits - 1)
    return (full_scale if samples.dtype.kind == "u" else 0.0), full_scale
