"""Measures of one trial, and of many."""

from typing import NamedTuple

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.arrays import Floats, Ints
from workbench.engine.speakers.evidence import Evidence

TARGET_PRIOR = 0.01
"""Of the detection cost, in which a miss and a false alarm cost the same."""


def seconds_until_right(evidence: Evidence, speaker: str) -> float | None:
    """Iyer et al.'s P2: how much audio it takes until `speaker` leads and stays in the lead. None if never.

    Their P1 is `Identification.margin`.
    """
    totals = np.cumsum(evidence.scores * evidence.weights[:, None], axis=0, dtype=np.float64)
    any_counted = np.cumsum(evidence.weights) > 0  # (frames,)
    leads = any_counted & (totals.argmax(axis=1) == evidence.names.index(speaker))
    if not leads[-1]:
        return None
    frames_behind = int(np.flatnonzero(~leads).max(initial=-1)) + 1
    return (frames_behind + 1) / FRAME_RATE_HZ


class DetCurve(NamedTuple):
    """The detection error trade-off: two shares at every threshold, from the most lenient.

    A trial whose score is minus infinity is refused at all of them.
    """

    false_alarms: Floats
    misses: Floats

    @property
    def equal_error_rate(self) -> float:
        """Where the two are equal, on the straight line between the nearest thresholds."""
        false_alarms, misses = np.append(1, self.false_alarms), np.append(0, self.misses)
        return float(np.interp(0, misses - false_alarms, misses))

    @property
    def min_dcf(self) -> float:
        """The least detection cost at `TARGET_PRIOR`, over that of refusing every trial."""
        return float((self.misses + self.false_alarms * (1 - TARGET_PRIOR) / TARGET_PRIOR).min())

    @property
    def crossover(self) -> float:
        """The least that the larger of the two gets at any one threshold."""
        return float(np.maximum(self.false_alarms, self.misses).min())

    def misses_at(self, false_alarms: float) -> float:
        """At the most lenient threshold that gives no more than this share of false alarms."""
        return float(self.misses[self.false_alarms <= false_alarms].min())


def det_curve(targets: Floats, nontargets: Floats) -> DetCurve:
    """From the scores of the trials that should be accepted, and of those that should not."""
    levels = np.unique(np.concatenate([[-np.inf], targets, nontargets]))

    def refused(scores: Floats) -> Ints:
        return np.searchsorted(np.sort(scores), levels, side="right")

    return DetCurve(
        (len(nontargets) - refused(nontargets)) / len(nontargets), refused(targets) / len(targets)
    )
