"""What each decoding library is made to look like, and the limits that hold for all of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from workbench.engine.arrays import Floats

LONGEST_HOURS = 4
DECODED_BLOCK_SAMPLES = 1 << 16


class NoAudio(Exception):
    """This decoder cannot read the file. Its text, if any, is the cause, to follow "holds no audio:"."""


class RateRises(Exception):
    """A track starts below the analysis rate and then rises, so it must be decoded at a higher rate."""


@dataclass(frozen=True)
class Decoder:
    """One audio track of an open file."""

    rate_hz: int
    channels: int
    header_s: float
    """Its length by the header, which may be a wild guess, or 0."""
    stated_s: Callable[[], float]
    """Its length as well as can be told without decoding it. No blocks can be read afterwards."""
    blocks_from: Callable[[int], Iterator[Floats]]
    """(samples, channels) blocks, from a sample to the end."""
    track: int = 1
    """Counted from 1, among the file's audio tracks."""
    tracks: int = 1
    faults: list[str] = field(default_factory=list)
    """What was lost, known once all blocks are read. Each is a sentence that lacks only the file's name."""


def is_too_long(duration_s: float) -> bool:
    """Whether this is past the limit on a recording's length."""
    return duration_s > LONGEST_HOURS * 3600
