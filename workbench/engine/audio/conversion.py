"""From blocks of samples as they are stored to mono at the analysis rate."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import soxr

from workbench.engine.arrays import Floats
from workbench.engine.audio.channels import Downmix
from workbench.engine.audio.formats.decoder import Decoder
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, dc_offset
from workbench.engine.errors import WorkbenchError

_LARGEST_SAMPLE = 1e10  # float files hold up to 32-bit integer scale; far beyond, squares overflow
_HELD_SAMPLES = 1 << 22  # of all channels, before the downmix is first chosen


class Mono(NamedTuple):
    """The outcome of `to_mono`."""

    samples: Floats
    better_gains: Floats | None = None
    """To read it again with, if the sound's start misled."""
    left_out: tuple[int, ...] = ()
    """The channels, counted from 1, that hold timecode or a tone."""

    @property
    def faults(self) -> list[str]:
        """What to tell the user. Each is a sentence that lacks only the file's name."""
        return [
            f"has timecode or a steady tone on channel {each}, which was left out." for each in self.left_out
        ]


def check_channel(name: str, channel: int | None, channels: int) -> None:
    """Refuse a `channel`, counted from 1, that the file `name` lacks."""
    if channel is not None and not 1 <= channel <= channels:
        raise WorkbenchError(f"{name} has no channel {channel}: it has {channels}, counted from 1.")


def chosen_channels(decoder: Decoder, start: int, name: str, channel: int | None) -> Iterator[Floats]:
    """(samples, channels) blocks from sample `start`, of one `channel` or of all."""
    check_channel(name, channel, decoder.channels)
    for block in decoder.blocks_from(start):
        chosen = block if channel is None else np.ascontiguousarray(block[:, channel - 1 : channel])
        if not np.abs(chosen).max() < _LARGEST_SAMPLE:
            raise WorkbenchError(f"{name} holds samples that are NaN or infinite, or far out of range.")
        yield chosen


def resampled(blocks: Iterable[Floats], rate_hz: int) -> Iterator[Floats]:
    """A DC offset goes round the filter, which would ring where it starts and stops."""
    if rate_hz == SAMPLE_RATE_HZ:
        yield from blocks
        return
    blocks = iter(blocks)
    if (first := next(blocks, None)) is None:
        return
    resampler = soxr.ResampleStream(rate_hz, SAMPLE_RATE_HZ, first.shape[1])
    offsets = np.array([dc_offset(channel) for channel in first.T], np.float32)
    for block in chain([first], blocks):
        if offsets.any():
            yield resampler.resample_chunk(block - offsets) + offsets
        else:
            yield resampler.resample_chunk(block)
    yield resampler.resample_chunk(first[:0], last=True) + offsets


def to_mono(
    blocks: Iterable[Floats], gains: Floats | None = None, report: Callable[[], None] = lambda: None
) -> Mono:
    """The downmix of (samples, channels) blocks. `report` is called for each.

    Without `gains` the start chooses them, so that a long file's channels never have to be held.
    """
    mono, downmix = bytearray(), None  # a bytearray grows without a second copy of itself
    held: list[Floats] = []
    for block in blocks:
        report()
        if block.shape[1] == 1:
            mono += block.tobytes()
            continue
        downmix = downmix or Downmix(block.shape[1])
        downmix.hear(block)
        held.append(block)
        if gains is None and sum(each.size for each in held) >= _HELD_SAMPLES:
            gains = downmix.gains
        while gains is not None and held:
            mono += (held.pop(0) @ gains).tobytes()
    if downmix is None:
        return Mono(np.frombuffer(mono, np.float32))
    right_gains = downmix.gains
    for block in held:
        mono += (block @ right_gains).tobytes()
    misled = gains is not None and not np.array_equal(gains, right_gains)
    left_out = tuple(int(index) + 1 for index in np.flatnonzero(downmix.signals))
    return Mono(np.frombuffer(mono, np.float32), right_gains if misled else None, left_out)
