"""The field's measures of a verification system."""

import math
from typing import NamedTuple

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.study.experiments.metrics import det_curve


class DetectionMetrics(NamedTuple):
    """Each is 0 for a perfect system. The last two are 1 for one that says nothing."""

    equal_error_rate: float
    min_dcf: float
    """The least detection cost at any threshold, over that of rejecting every trial."""
    cllr: float
    """The mean cost of the ratios in bits. Unlike the others, it also counts their calibration."""


def detection_metrics(targets: Floats, nontargets: Floats) -> DetectionMetrics:
    """From the natural log likelihood ratios of same-speaker and of different-speaker trials."""
    curve = det_curve(targets, nontargets)
    nats = (np.logaddexp(0, -targets).mean() + np.logaddexp(0, nontargets).mean()) / 2
    return DetectionMetrics(curve.equal_error_rate, curve.min_dcf, float(nats) / math.log(2))
