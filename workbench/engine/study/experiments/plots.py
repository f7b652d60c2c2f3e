"""Error curves, confusion matrices and DET curves."""

import math
import re
from collections.abc import Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from scipy.special import ndtr, ndtri

from workbench.engine.study.experiments.cells import Cell, confusions, det_curve_of, summarise
from workbench.engine.study.experiments.curves import curve_axis, panels_along
from workbench.engine.study.experiments.description import AXIS_HEADINGS, CellPlan
from workbench.engine.study.experiments.rendering import Ink, Mark, Plot
from workbench.engine.study.experiments.result import Result

_MARKERS = "osD^vP<X>*"
_DET_TICKS_PERCENT = (0.1, 0.5, 2, 5, 10, 20, 40, 60, 80, 95)
_MOST_NAMES_ON_AN_AXIS = 50
_LONGEST_NAME = 18
_LETTER_INCHES = 0.07
_NO_ONE = "(no one)"

Styles = dict[str, dict[str, Any]]
"""Each system's colour and marker."""


def all_plots(result: Result) -> dict[str, Plot]:
    """By a name that fits in a file's."""
    cells = summarise(result)
    plots: dict[str, Plot] = {"error": partial(error_curves, cells)}
    for number, cell in enumerate(cells, 1):
        condition = cell.condition
        slug = re.sub(r"[^\w.-]+", "_", condition.title).strip("_")[:80]
        plots[f"confusion-{number}-{slug}"] = partial(confusion_matrix, result, condition)
        first_of_its_noise = condition == _heard_alike(result, condition)[0]
        if result.experiment.strangers and first_of_its_noise:
            noise_slug = slug.removeprefix(f"{condition.method}_")
            plots[f"det-{number}-{noise_slug}"] = partial(det_curves, result, condition)
    return plots


def error_curves(cells: Sequence[Cell], figure: Figure, ink: Ink) -> list[Mark]:
    """Along the SNR or another numeric axis, with clean speech at the right. With no such axis, bars."""
    styles = _styles([cell.condition for cell in cells], ink)
    cells = [cell for cell in cells if cell.figures["trials"]]
    if (axis := curve_axis([cell.condition for cell in cells])) is None:
        return _error_bars(cells, styles, figure, ink)
    styles, contents = _styles([cell.condition for cell in cells], ink, axis), panels_along(axis, cells)
    places = sorted({float(cell.condition.axes[axis]) for cell in cells if axis in cell.condition.axes})
    step = (places[-1] - places[0]) / (len(places) - 1)
    # No noise and no talker lie past the highest ratio, and no room before the least.
    clean_x = places[-1] + step if axis.endswith("_db") else places[0] - step
    ticks = {place: _decibels(place) for place in places}
    if any(None in curve for panel in contents for curve in panel.curves.values()):
        ticks[clean_x] = "clean" if axis == "snr_db" else "none"
    columns = len(contents) if len(contents) < 4 else math.ceil(math.sqrt(len(contents)))
    panels = figure.subplots(math.ceil(len(contents) / columns), columns, sharey=True, squeeze=False).ravel()
    marks = []
    for axes, panel in zip(panels, contents, strict=False):
        for system, own in panel.curves.items():
            curve = {place: own[place] for place in places if place in own}
            for points in filter(None, (curve, {clean_x: own[None]} if None in own else {})):
                axes.errorbar(
                    list(points), *_errors(list(points.values())), label=system, capsize=2, **styles[system]
                )
                marks += [
                    Mark(axes, x, cell.figures["error_percent"], cell.condition) for x, cell in points.items()
                ]
        axes.set_xticks(list(ticks), list(ticks.values()))
        axes.set(title=panel.title.replace(", ", ",\n"), xlabel=AXIS_HEADINGS.get(axis, axis))
    for axes in panels[len(contents) :]:
        axes.remove()
    panels[0].set_ylim(bottom=-0.02 * panels[0].get_ylim()[1])
    figure.supylabel("Error (%), with 95% interval", fontsize="medium")
    _legend(figure)
    return marks


def _error_bars(cells: Sequence[Cell], styles: Styles, figure: Figure, ink: Ink) -> list[Mark]:
    axes = figure.subplots()
    diamond: dict[str, Any] = {"color": ink.text, "markerfacecolor": ink.paper, "clip_on": False}
    marks = []
    groups: dict[str, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(_hearing_text(cell.condition, "\n"), []).append(cell)
    width = 0.8 / max([3, *map(len, groups.values())])
    for place, group in enumerate(groups.values()):
        for number, cell in enumerate(group):
            x, system = place + (number - (len(group) - 1) / 2) * width, cell.condition.system
            (error,), reach = _errors([cell])
            axes.bar(x, error, 0.9 * width, color=styles[system]["color"], label=system)
            axes.errorbar(x, error, reach, color=ink.text, capsize=2, linewidth=1)
            marks += [Mark(axes, x, height, cell.condition) for height in np.linspace(0, error, 12)]
            if (published := cell.condition.published_error_percent) is not None:
                axes.plot(x + width / 4, published, "D", label="published, from other data", **diamond)
    longest = max((len(line) for name in groups for line in name.splitlines()), default=0)
    crowded = _LETTER_INCHES * longest * len(groups) > figure.get_figwidth() - 0.8
    rotation, alignment = (30, "right") if crowded else (0, "center")
    axes.set_xticks(range(len(groups)), list(groups), rotation=rotation, ha=alignment)
    axes.set(ylabel="Error (%), with 95% interval", ylim=(0, None), xlim=(-0.5, max(len(groups), 1) - 0.5))
    axes.grid(False, axis="x")
    _legend(figure)
    return marks


def confusion_matrix(result: Result, condition: CellPlan, figure: Figure, ink: Ink) -> list[Mark]:
    """Right answers in the first colour and errors in the second, deeper for more of a speaker's trials."""
    counts = confusions(result, condition)
    speakers = sorted({clip.speaker for clip in result.experiment.tests})
    others = {leader for _, leader in counts} - set(speakers)
    leaders = [*speakers, *sorted(others, key=lambda name: (name is None, name))]
    matrix = np.array([[counts.get((speaker, leader), 0) for leader in leaders] for speaker in speakers])
    depth = (matrix > 0) * (0.25 + 0.75 * matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1))
    right = np.eye(*matrix.shape, dtype=np.bool_)
    hues = np.where(right[..., None], to_rgb(ink.series[0]), to_rgb(ink.series[1]))
    axes = figure.subplots()
    axes.imshow(np.dstack([hues, depth]), aspect="auto", interpolation="nearest")
    axes.grid(False)
    axes.set(title=condition.title, xlabel="Ranked first", ylabel="Speaker", xticks=[], yticks=[])
    squares = np.argwhere(matrix).tolist()
    if len(leaders) <= _MOST_NAMES_ON_AN_AXIS:
        size_pt = min(9, 48 * figure.get_figheight() / len(speakers))
        axes.set_xticks(range(len(leaders)), [_short(each or _NO_ONE) for each in leaders], rotation=90)
        axes.set_yticks(range(len(speakers)), list(map(_short, speakers)))
        axes.tick_params(labelsize=size_pt, length=0)
        for row, column in squares:
            count = matrix[row, column]
            colour = ink.paper if depth[row, column] > 0.7 else ink.text
            axes.text(column, row, str(count), ha="center", va="center_baseline", size=size_pt, color=colour)
    return [Mark(axes, column, row, (speakers[row], leaders[column])) for row, column in squares]


def det_curves(result: Result, condition: CellPlan, figure: Figure, ink: Ink) -> list[Mark]:
    """Every method in `condition`'s noise, on normal-deviate axes, each with the strictness in use marked."""
    styles = _styles(result.experiment.conditions, ink)
    axes = figure.subplots()
    marks = []
    limits = _DET_TICKS_PERCENT[0], 98
    for cell in summarise(result, _heard_alike(result, condition)):
        if curve := det_curve_of(result, cell.condition):
            style = styles[cell.condition.system]
            axes.plot(*np.clip(100 * np.array(curve), *limits), color=style["color"], clip_on=False)
            in_use = cell.figures["strangers_named_percent"], 100 - cell.figures["named_rightly_percent"]
            x, y = np.clip(in_use, *limits)
            axes.plot(x, y, label=cell.condition.system, clip_on=False, **style)
            marks.append(Mark(axes, x, y, cell.condition))
    deviates = (
        lambda percent: ndtri(np.clip(percent / 100, 1e-6, 1 - 1e-6)),
        lambda deviate: 100 * ndtr(deviate),
    )
    axes.set_xscale("function", functions=deviates)
    axes.set_yscale("function", functions=deviates)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(_DET_TICKS_PERCENT, ["≤0.1", *(f"{tick:g}" for tick in _DET_TICKS_PERCENT[1:])])
        axis.set_minor_locator(NullLocator())
    axes.set(xlim=limits, ylim=limits, xlabel="Strangers named (%)", ylabel="Enrolled not named rightly (%)")
    axes.set_title(f"{_hearing_text(condition, ' at ')}; markers: the strictness in use")
    _legend(figure)
    return marks


def _heard_alike(result: Result, condition: CellPlan) -> list[CellPlan]:
    return [each for each in result.experiment.conditions if each.hearing == condition.hearing]


def _styles(conditions: Sequence[CellPlan], ink: Ink, axis: str = "") -> Styles:
    systems = dict.fromkeys(condition.system_text(leaving_out=axis) for condition in conditions)
    looks = zip(systems, cycle((*ink.series, ink.text, "#b8a900", "#8c6239")), cycle(_MARKERS), strict=False)
    return {system: {"color": colour, "marker": marker} for system, colour, marker in looks}


def _errors(cells: Sequence[Cell]) -> tuple[list[float], list[list[float]]]:
    """The errors, and how far their intervals reach down and up."""
    errors = [cell.figures["error_percent"] for cell in cells]
    ends = ("error_low_percent", "error_high_percent")
    reaches = [[abs(cell.figures[end] - cell.figures["error_percent"]) for cell in cells] for end in ends]
    return errors, reaches


def _legend(figure: Figure) -> None:
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        column_inches = 0.6 + _LETTER_INCHES * max(map(len, entries))
        columns = max(int(figure.get_figwidth() / column_inches), 1)
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns)


def _hearing_text(condition: CellPlan, joint: str) -> str:
    if condition.surroundings.columns:
        return condition.heard_text().replace(", ", ",\n" if joint == "\n" else ", ")
    level = [] if condition.snr_db is None else [f"{_decibels(condition.snr_db)} dB"]
    return joint.join([_short(condition.noise_name), *level])


def _decibels(snr_db: float) -> str:
    return f"{snr_db:g}".replace("-", "−")


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"
