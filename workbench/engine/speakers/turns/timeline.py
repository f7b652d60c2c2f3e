"""Turns laid along the time axis: who speaks in each piece of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.engine.arrays import Flags, Floats, equal_runs
from workbench.engine.speakers.turns.turn import Turn

Span = tuple[float, float]
"""A start and a stop, in seconds."""


def edges_of(turns: Iterable[Turn], spans: Iterable[Span] = ()) -> Floats:
    """(pieces + 1,): every start and stop in seconds, in order. Between two of them nothing changes."""
    ends_s = [*((turn.start_s, turn.stop_s) for turn in turns), *spans]
    return np.unique(np.array(ends_s, np.float64))


def speaking(turns: Sequence[Turn], edges_s: Floats) -> tuple[list[str], Flags]:
    """The voices, and (voices, pieces) whether each speaks. `edges_s` must hold the ends of the turns."""
    rows = {name: row for row, name in enumerate(dict.fromkeys(turn.speaker for turn in turns))}
    speaks = np.zeros((len(rows), max(len(edges_s) - 1, 0)), bool)
    ends = np.searchsorted(edges_s, [(turn.start_s, turn.stop_s) for turn in turns])
    for turn, (first, end) in zip(turns, ends.tolist(), strict=True):
        speaks[rows[turn.speaker], first:end] = True
    return list(rows), speaks


def covered(spans: Iterable[Span], edges_s: Floats) -> Flags:
    """(pieces,): whether each lies in any of `spans`, whose ends `edges_s` must hold."""
    _, speaks = speaking([Turn(*span, "") for span in spans], edges_s)
    inside: Flags = np.any(speaks, axis=0)
    return inside


def runs_of(flags: Flags) -> list[slice]:
    """The unbroken stretches of True."""
    return [run for run in equal_runs(flags) if flags[run.start]]


def spans_of(flags: Flags, edges_s: Floats) -> tuple[Span, ...]:
    """The runs of the pieces that are flagged."""
    return tuple((float(edges_s[run.start]), float(edges_s[run.stop])) for run in runs_of(flags))


def united(spans: Sequence[Span]) -> tuple[Span, ...]:
    """The same time, in order, with any that touch or overlap as one."""
    edges_s = edges_of((), spans)
    return spans_of(covered(spans, edges_s), edges_s)


def overlaps(turns: Sequence[Turn]) -> tuple[Span, ...]:
    """Where two or more voices speak at once."""
    edges_s = edges_of(turns)
    return spans_of(speaking(turns, edges_s)[1].sum(axis=0) > 1, edges_s)


def between(spans: Sequence[Span]) -> tuple[Span, ...]:
    """All other time, from −∞ to ∞. `spans` are in order and apart."""
    ends_s = [-np.inf, *(end_s for span in spans for end_s in span), np.inf]
    return tuple(zip(ends_s[::2], ends_s[1::2], strict=True))


def parts_within(turn: Turn, spans: Sequence[Span]) -> Iterator[Turn]:
    """What lies of `turn` in each of `spans`, which are in order and apart."""
    first = bisect_right(spans, turn.start_s, key=lambda span: span[1])
    end = bisect_left(spans, turn.stop_s, key=lambda span: span[0])
    for start_s, stop_s in spans[first:end]:
        yield replace(turn, start_s=max(turn.start_s, start_s), stop_s=min(turn.stop_s, stop_s))


def without_doubling(turns: Iterable[Turn]) -> tuple[Turn, ...]:
    """In order of time, with the turns of one voice that overlap as one."""
    kept: list[Turn] = []
    for turn in sorted(turns, key=lambda turn: (turn.speaker, turn.start_s)):
        if kept and kept[-1].speaker == turn.speaker and turn.start_s < kept[-1].stop_s:
            kept[-1] = replace(kept[-1], stop_s=max(kept[-1].stop_s, turn.stop_s))
        else:
            kept.append(turn)
    return tuple(sorted(kept))
