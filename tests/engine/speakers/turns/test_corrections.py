from functools import partial

import numpy as np
import pytest

from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.turns import editing
from workbench.engine.speakers.turns.corrections import Corrections
from workbench.engine.speakers.turns.turn import Turn


def turns(*rows):
    return tuple(
        Turn(start, stop, f"Voice {who}" if isinstance(who, int) else who) for start, stop, who in rows
    )


FOUND = turns((0, 4, 1), (4, 8, 2), (9, 12, 1), (13, 16, 3), (17, 20, 2))
AGAIN = turns((0, 4.1, 3), (4.1, 8.1, 1), (9.1, 12, 3), (13.1, 16.1, 2), (17, 19, 1))
"""A later analysis, with other numbers and boundaries."""


def corrected(*changes, found=FOUND):
    corrections = Corrections()
    for change in changes:
        before = corrections.applied_to(found)
        corrections = corrections.with_change(before, change(before))
    return corrections


def test_a_moved_boundary_takes_its_neighbour_along_and_holds_while_the_rest_follows_the_analysis():
    corrections = corrected(partial(editing.move_boundary, FOUND[0], 4, 5))
    assert corrections.applied_to(AGAIN) == turns(
        (0, 5, 1), (5, 8, 2), (9.1, 12, 1), (13.1, 16.1, 3), (17, 19, 2)
    )


def test_a_boundary_stops_short_of_emptying_a_turn():
    assert editing.move_boundary(FOUND[1], 4, 99, FOUND)[:2] == turns((0, 7.98, 1), (7.98, 8, 2))


def test_a_split_and_a_reassigned_half_hold():
    corrections = corrected(
        partial(editing.split, FOUND[2], 10), partial(editing.reassign, Turn(10, 12, "Voice 1"), "Voice 3")
    )
    assert corrections.applied_to(AGAIN)[2:5] == turns((9, 10, 1), (10, 12, 3), (13.1, 16.1, 3))


def test_merged_voices_stay_one_even_where_the_new_analysis_hears_more_of_them():
    corrections = corrected(partial(editing.rename_voice, "Voice 3", "Voice 1"))
    again = corrections.applied_to((*AGAIN, Turn(21, 22, "Voice 2"), Turn(23, 30, "Voice 4")))
    assert again[3:] == turns((13, 16, 1), (17, 19, 2), (21, 22, 1), (23, 30, 3))


def test_a_turn_that_has_gone_or_has_no_next_is_refused():
    with pytest.raises(WorkbenchError, match="changed meanwhile"):
        editing.remove(AGAIN[0], FOUND)
    with pytest.raises(WorkbenchError, match="No turn follows"):
        editing.merge_with_next(FOUND[-1], FOUND)
    assert editing.merge_with_next(FOUND[2], FOUND)[2:] == turns((9, 16, 1), (17, 20, 2))


@pytest.mark.parametrize("seed", range(10))
def test_a_correction_changes_just_what_was_asked_however_many_came_before(seed):
    random, corrections = np.random.default_rng(seed), Corrections()
    for _ in range(8):
        before = corrections.applied_to(AGAIN)
        turn, voice = before[random.integers(len(before))], f"Voice {random.integers(1, 5)}"
        change = random.choice(
            [
                partial(editing.move_boundary, turn, turn.stop_s, turn.stop_s + random.normal()),
                partial(editing.reassign, turn, voice),
                partial(editing.rename_voice, turn.speaker, voice),
                partial(editing.add, Turn(turn.stop_s - 0.5, turn.stop_s + 1, voice)),
            ]
        )
        corrections = corrections.with_change(before, after := change(before))
        assert corrections.applied_to(AGAIN) == after
