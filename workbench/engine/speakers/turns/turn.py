"""Who spoke when: the turns of a recording."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

UNKNOWN = "unknown"
"""Stands for everyone who is not enrolled, where such voices cannot be told apart."""


@dataclass(frozen=True, order=True)
class Turn:
    """A stretch in which one voice speaks, in seconds from the signal's start.

    Where two speak at once, their turns overlap.
    """

    start_s: float
    stop_s: float
    speaker: str
    """An enrolled person's name, or else `Voice 1`, `Voice 2` and so on, or `UNKNOWN`."""
    enrolled: bool = False
    """Whether `speaker` is an enrolled person."""


def new_voice_names(taken: Iterable[str]) -> Iterator[str]:
    """`Voice 1`, `Voice 2` and so on, but for those that are `taken` in any letter case."""
    folded = {name.casefold() for name in taken}
    return (f"Voice {number}" for number in count(1) if f"voice {number}" not in folded)


def talking_times_s(turns: Iterable[Turn]) -> dict[str, float]:
    """How long each voice speaks, longest first."""
    times_s: dict[str, float] = {}
    for turn in turns:
        times_s[turn.speaker] = times_s.get(turn.speaker, 0.0) + turn.stop_s - turn.start_s
    return dict(sorted(times_s.items(), key=lambda each: -each[1]))
