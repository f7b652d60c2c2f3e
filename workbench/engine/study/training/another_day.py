"""Makes trials of one session look like trials of two.

The training speakers were each recorded once. A room or a microphone can be simulated, but the change in a
voice from one day to the next cannot, and a back end that never met it takes people for strangers.
"""

from dataclasses import replace

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.speakers.backend.features import TrialFeatures, is_of_enrolment
from workbench.engine.study.training.simulated_trials import ScoredTrials

_ANOTHER_DAY_SHARE = 0.7
_LARGEST_DRIFT = 0.25


def on_another_day(trials: ScoredTrials, random: np.random.Generator) -> ScoredTrials:
    """In most trials, the speaker's scores and features move part of the way to some other person's."""
    count = len(trials.own)
    is_another_day = random.random((count, 1)) < _ANOTHER_DAY_SHARE
    drifts = random.uniform(0, _LARGEST_DRIFT, (count, 1)) * is_another_day * trials.own  # (trials, people)
    others = np.where(trials.own, np.inf, random.random(trials.own.shape)).argmin(axis=1, keepdims=True)

    def drifted(values: Floats) -> Floats:
        moved: Floats = values + drifts * (np.take_along_axis(values, others, axis=1) - values)
        return moved

    totals = np.stack([drifted(of_scorer) for of_scorer in trials.totals.swapaxes(0, 1)], axis=1)
    people = {
        name: values if is_of_enrolment(name) else drifted(values)
        for name, values in trials.features.people.items()
    }
    return replace(trials, totals=totals, features=TrialFeatures(trials.features.clip, people))
