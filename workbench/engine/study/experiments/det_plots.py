"""Detection error trade-offs on normal-deviate axes, a curve for each method."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from workbench.engine.arrays import Floats
from workbench.engine.study.experiments.cells import det_curve_of, summarise
from workbench.engine.study.experiments.description import CellPlan
from workbench.engine.study.experiments.metrics import DetCurve
from workbench.engine.study.experiments.plot_styles import Looks, add_legend, hearing_text, looks_of
from workbench.engine.study.experiments.rendering import Ink, Mark
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.scores import read_scores

_TICKS_PERCENT = (0.1, 0.5, 2, 5, 10, 20, 40, 60, 80, 90, 98)
_LIMITS_PERCENT = _TICKS_PERCENT[0], _TICKS_PERCENT[-1]
_TOUCHING_DEVIATES = 0.1
_MARKER_PT, _AROUND_PT = 6, 5


class _Curve(NamedTuple):
    """One method's, and the point on it that is marked."""

    plan: CellPlan
    rates: DetCurve
    marked_percent: tuple[float, float]


def det_curves(result: Result, plan: CellPlan, figure: Figure, ink: Ink) -> list[Mark]:
    """The decisions of every method in this condition at each strictness, with the one in use marked."""
    curves = []
    for cell in summarise(result, result.experiment.with_same_trials(plan)):
        if rates := det_curve_of(result, cell.condition):
            in_use = cell.figures["strangers_named_percent"], 100 - cell.figures["named_rightly_percent"]
            curves.append(_Curve(cell.condition, rates, in_use))
    axes = figure.subplots()
    axes.set(xlabel="Strangers named (%)", ylabel="Enrolled not named rightly (%)")
    axes.set_title(f"{hearing_text(plan, ' at ')}; markers: the strictness in use")
    return _draw(curves, looks_of(result.experiment.conditions, ink), figure, axes)


def score_det_curves(result: Result, plan: CellPlan, figure: Figure, ink: Ink) -> list[Mark]:
    """Each clip against each person, for every method in this condition, with its EER marked."""
    curves = []
    for each in result.experiment.with_same_trials(plan):
        if (scores := read_scores(result, each)) and (rates := scores.verification_curve()):
            eer_percent = 100 * rates.equal_error_rate
            curves.append(_Curve(each, rates, (eer_percent, eer_percent)))
    axes = figure.subplots()
    axes.set(xlabel="False alarms (%)", ylabel="Misses (%)")
    axes.set_title(f"{hearing_text(plan, ' at ')}; markers: the equal error rate")
    return _draw(curves, looks_of(result.experiment.conditions, ink), figure, axes)


def _draw(curves: Sequence[_Curve], looks: Looks, figure: Figure, axes: Axes) -> list[Mark]:
    """Where curves or markers coincide, the later line is thinner and the later marker goes around."""
    marks: list[Mark] = []
    for curve, width_pt in zip(curves, np.linspace(2.4, 1.1, len(curves)), strict=True):
        look = looks[curve.plan.system]
        percents = np.clip(100 * np.array(curve.rates), *_LIMITS_PERCENT)
        axes.plot(*percents, linewidth=width_pt, clip_on=False, zorder=3, **look.line)
        axes.plot([], [], linewidth=width_pt, label=curve.plan.system, markersize=_MARKER_PT, **look.point)
        x, y = np.clip(curve.marked_percent, *_LIMITS_PERCENT)
        under = sum(math.dist(*_deviates([(x, y), (each.x, each.y)])) < _TOUCHING_DEVIATES for each in marks)
        axes.plot(x, y, markersize=_MARKER_PT + _AROUND_PT * under, clip_on=False, zorder=4, **look.point)
        marks.append(Mark(axes, x, y, curve.plan))
    scale = _deviates, lambda deviates: 100 * ndtr(deviates)
    axes.set_xscale("function", functions=scale)
    axes.set_yscale("function", functions=scale)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(_TICKS_PERCENT, ["≤0.1", *(f"{tick:g}" for tick in _TICKS_PERCENT[1:-1]), "≥98"])
        axis.set_minor_locator(NullLocator())
    axes.set(xlim=_LIMITS_PERCENT, ylim=_LIMITS_PERCENT)
    add_legend(figure)
    return marks


def _deviates(percents: ArrayLike) -> Floats:
    deviates: Floats = ndtri(np.clip(np.asarray(percents) / 100, 1e-6, 1 - 1e-6))
    return deviates
