"""How two methods' errors differ on the same trials."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workbench.engine.study.experiments.description import CellPlan, Experiment
from workbench.engine.study.experiments.intervals import resampled_interval
from workbench.engine.study.experiments.protocols import PROTOCOLS
from workbench.engine.study.experiments.result import Result

_BY_SPEAKER = """
    SELECT sum((own.leader IS NOT own.speaker) - (other.leader IS NOT other.speaker)), count(*)
    FROM trials AS own JOIN trials AS other USING (probe, rival)
    WHERE own.cell = :cell AND other.cell = :other AND NOT own.stranger GROUP BY own.speaker
"""


class Difference(NamedTuple):
    """One method's error less another's in percentage points, with its paired 95% interval."""

    difference_percent: float
    difference_low_percent: float
    difference_high_percent: float


def error_difference(result: Result, plan: CellPlan, other: CellPlan) -> Difference | None:
    """Over the trials that both have finished, if any. Below zero, `plan` makes fewer errors."""
    rows = result.select(_BY_SPEAKER, plan, other=result.experiment.cell_key(other))
    if not rows:
        return None
    more_errors, trials = np.array(rows).T
    low, high = resampled_interval(more_errors, trials)
    return Difference(100 * float(more_errors.sum() / trials.sum()), 100 * low, 100 * high)


def baseline_of(experiment: Experiment, plan: CellPlan) -> CellPlan | None:
    """The cell that this one is compared with: a protocol's baseline, or else the first method's."""
    protocol, alike = PROTOCOLS.get(experiment.protocol or ""), experiment.with_same_trials(plan)
    baseline = next((each for each in alike if protocol and each.method == protocol.baseline), alike[0])
    return None if baseline == plan else baseline


def all_differences(result: Result) -> Iterator[tuple[CellPlan, CellPlan, Difference]]:
    """Every two cells with the same trials: the later one, the earlier one, and how the later differs."""
    for earlier in result.experiment.conditions:
        alike = result.experiment.with_same_trials(earlier)
        for later in alike[alike.index(earlier) + 1 :]:
            if difference := error_difference(result, later, earlier):
                yield later, earlier, difference
