"""The likeliest sequence of voices, where each change of voice has a cost."""

import numpy as np

from workbench.engine.arrays import Floats, Ints

_COST_IN_A_PAUSE = 0.3


def best_path(scores: Floats, speech: Floats, change_cost: float) -> Ints:
    """(steps,) columns of (steps, voices) `scores`, by the Viterbi algorithm.

    `speech` is each step's share of speech. A score counts by that share, and a change costs less in a pause.
    """
    costs = (change_cost * (_COST_IN_A_PAUSE + (1 - _COST_IN_A_PAUSE) * speech)).tolist()
    stayed, leaders = np.empty(scores.shape, bool), np.empty(len(scores), np.intp)
    totals = np.zeros(scores.shape[1])
    for step, gains in enumerate(scores * speech[:, None]):
        leaders[step] = leader = totals.argmax()
        after_change = totals[leader] - costs[step]
        stayed[step] = totals >= after_change
        totals = np.maximum(totals, after_change) + gains
    path, voice = np.empty(len(scores), np.intp), totals.argmax()
    for step in reversed(range(len(scores))):
        path[step] = voice
        if not stayed[step, voice]:
            voice = leaders[step]
    return path
