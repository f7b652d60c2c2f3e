"""The changes that a user can make to turns. Each takes all the turns last, and gives them all back."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from workbench.engine.analysis.label_editing import with_boundary_moved
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.turns.timeline import without_doubling
from workbench.engine.speakers.turns.turn import Turn

TurnChange = Callable[[Sequence[Turn]], tuple[Turn, ...]]

SHORTEST_TURN_S = 0.02


def move_boundary(turn: Turn, from_s: float, to_s: float, turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Move the end of `turn` that is at `from_s`. A turn that meets it there goes along."""
    others = _without(turn, turns)
    spans = [(each.start_s, each.stop_s) for each in (turn, *others)]
    moved = zip((turn, *others), with_boundary_moved(spans, from_s, to_s, SHORTEST_TURN_S), strict=True)
    return without_doubling(
        replace(each, start_s=start_s, stop_s=stop_s) for each, (start_s, stop_s) in moved
    )


def reassign(turn: Turn, speaker: str, turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Give `turn` to another voice."""
    return add(Turn(turn.start_s, turn.stop_s, speaker), _without(turn, turns))


def split(turn: Turn, at_s: float, turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Make `turn` two of the same voice."""
    if not turn.start_s + SHORTEST_TURN_S <= at_s <= turn.stop_s - SHORTEST_TURN_S:
        raise WorkbenchError("Put the cursor inside the turn, where it should be split.")
    return without_doubling([*_without(turn, turns), replace(turn, stop_s=at_s), replace(turn, start_s=at_s)])


def merge_with_next(turn: Turn, turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """`turn` takes in the next one that ends after it, whoever's that is, and any pause between them."""
    others = _without(turn, turns)
    later = [each for each in others if each.start_s >= turn.start_s and each.stop_s > turn.stop_s]
    if not later:
        raise WorkbenchError("No turn follows this one.")
    return add(replace(turn, stop_s=min(later).stop_s), _without(min(later), others))


def add(turn: Turn, turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """With one more."""
    return without_doubling([*turns, turn])


def remove(turn: Turn, turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """With one fewer."""
    return tuple(_without(turn, turns))


def rename_voice(voice: str, name: str, turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Give all turns of `voice` this name. If another voice has it, the two become one."""
    return without_doubling(
        Turn(turn.start_s, turn.stop_s, name) if turn.speaker == voice else turn for turn in turns
    )


def _without(turn: Turn, turns: Sequence[Turn]) -> list[Turn]:
    if turn not in turns:
        raise WorkbenchError("That turn has changed meanwhile. Choose it again.")
    return [each for each in turns if each != turn]
