"""A user's corrections of turns, which hold whatever a later analysis finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.speakers.turns.error import best_pairs
from workbench.engine.speakers.turns.timeline import (
    Span,
    between,
    covered,
    edges_of,
    parts_within,
    speaking,
    united,
    without_doubling,
)
from workbench.engine.speakers.turns.turn import UNKNOWN, Turn, new_voice_names

_MARGIN_S = 0.3  # held on either side of a corrected turn, or a new analysis would lengthen it again
_ROUNDING_S = 1e-6


@dataclass(frozen=True)
class Corrections:
    """The stretches that the user has corrected, and what they saw when they last did."""

    turns: tuple[Turn, ...] = ()
    """All of them. Those outside `held` tell which voice of a new analysis is which."""
    held: tuple[Span, ...] = ()
    """Within these, `turns` stand. They are in order and apart."""

    def with_change(self, before: Sequence[Turn], after: Sequence[Turn]) -> "Corrections":
        """These corrections and one more, which made the corrected turns `before` into `after`."""
        changed = set(before) ^ set(after)
        spans = [(turn.start_s - _MARGIN_S, turn.stop_s + _MARGIN_S) for turn in changed]
        return Corrections(tuple(after), united([*self.held, *spans]))

    def applied_to(self, found: Sequence[Turn]) -> tuple[Turn, ...]:
        """The user's turns in the stretches that are held, and elsewhere `found` under the user's names."""
        if not self.held:
            return tuple(found)
        free = between(self.held)
        parts = [part for turn in self.turns for part in parts_within(turn, self.held)]
        parts += [part for turn in _renamed(found, self) for part in parts_within(turn, free)]
        return _stitched(without_doubling(parts), {end_s for span in self.held for end_s in span})


def _renamed(found: Sequence[Turn], corrections: Corrections) -> list[Turn]:
    """Each analysis numbers its voices afresh, so they are told by where they speak.

    A voice is the one that spoke at the same times outside the held stretches. Failing that, it is whoever
    the user gave most of its speech to, which is how naming and merging voices carry over.
    """
    edges_s = edges_of([*found, *corrections.turns], corrections.held)
    held_s = np.diff(edges_s) * covered(corrections.held, edges_s)  # (pieces,)
    free_s = np.diff(edges_s) - held_s
    voices, speaks = speaking(found, edges_s)
    known, spoke = speaking(corrections.turns, edges_s)
    shared_free_s, shared_held_s = ((speaks * each) @ spoke.T for each in (free_s, held_s))  # (voices, known)

    fixed = {UNKNOWN, *(turn.speaker for turn in (*found, *corrections.turns) if turn.enrolled)}
    may_pair = np.outer([name not in fixed for name in voices], [name not in fixed for name in known])
    pairs = best_pairs(shared_free_s * may_pair)
    pairs |= {row: known.index(name) for row, name in enumerate(voices) if name in fixed and name in known}

    unused = new_voice_names([*known, *fixed])
    names = {}
    for row, voice in enumerate(voices):
        is_settled = row in pairs and shared_free_s[row, pairs[row]] > speaks[row] @ free_s / 2
        was_given_away = shared_held_s[row].max(initial=0) > speaks[row] @ (free_s + held_s) / 2
        if was_given_away and not is_settled:
            names[voice] = known[shared_held_s[row].argmax()]
        elif row in pairs:
            names[voice] = known[pairs[row]]
        else:
            names[voice] = voice if voice in fixed else next(unused)
    enrolled = fixed - {UNKNOWN}
    return [
        replace(turn, speaker=names[turn.speaker], enrolled=names[turn.speaker] in enrolled) for turn in found
    ]


def _stitched(parts: Sequence[Turn], seams_s: set[float]) -> tuple[Turn, ...]:
    """Parts of one voice that meet at a seam become one turn. A scrap that is left beside one goes."""
    turns: list[Turn] = []
    for part in sorted(parts, key=lambda part: (part.speaker, part.start_s)):
        continues = bool(turns) and (turns[-1].speaker, turns[-1].stop_s) == (part.speaker, part.start_s)
        if continues and part.start_s in seams_s:
            turns[-1] = replace(turns[-1], stop_s=part.stop_s)
        else:
            turns.append(part)

    def is_scrap(turn: Turn) -> bool:
        is_short = turn.stop_s - turn.start_s <= _MARGIN_S + _ROUNDING_S
        return is_short and not seams_s.isdisjoint((turn.start_s, turn.stop_s))

    return tuple(sorted(turn for turn in turns if not is_scrap(turn)))
