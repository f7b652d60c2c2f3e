"""Error curves, bar charts and confusion matrices, and the list of all that a result can plot."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from workbench.engine.study.experiments.cells import Cell, confusions, summarise
from workbench.engine.study.experiments.classifiers import speech_classes
from workbench.engine.study.experiments.curves import curve_axis, panels_along
from workbench.engine.study.experiments.description import AXIS_HEADINGS, CellPlan
from workbench.engine.study.experiments.det_plots import det_curves, score_det_curves
from workbench.engine.study.experiments.plot_kinds import PlotKind, plot_kinds
from workbench.engine.study.experiments.plot_styles import (
    LETTER_INCHES,
    Look,
    Looks,
    add_legend,
    hearing_text,
    looks_of,
    shortened,
)
from workbench.engine.study.experiments.rendering import Ink, Mark, Plot
from workbench.engine.study.experiments.result import Result

_MOST_NAMES_ON_AN_AXIS = 50
_NO_ONE = "(no one)"
_ERROR_LABEL = "Error (%), with 95% interval"

Height = tuple[float, float, float]
"""A value, and how far its bar of uncertainty reaches down and up."""


def plot_of(kind: PlotKind, result: Result, cells: Sequence[Cell], plan: CellPlan) -> Plot:
    """`cells` are all of the result's, and `plan` is the chosen one's."""
    plots: dict[PlotKind, Plot] = {
        "error": partial(error_curves, cells),
        "confusion": partial(confusion_matrix, result, plan),
        "det": partial(det_curves, result, plan),
        "score-det": partial(score_det_curves, result, plan),
        "figure4": partial(figure_4, cells),
        "classes": partial(class_bars, result),
    }
    return plots[kind]


def all_plots(result: Result) -> dict[str, Plot]:
    """By a name that fits in a file's."""
    cells = summarise(result)
    plots: dict[str, Plot] = {}
    kinds = plot_kinds(result.experiment, cells)
    for number, plan in enumerate(result.experiment.conditions, 1):
        slug = re.sub(r"[^\w.-]+", "_", plan.title).strip("_")[:80]
        names: dict[PlotKind, str] = {"confusion": f"confusion-{number}-{slug}"}
        if plan == result.experiment.with_same_trials(plan)[0]:
            ending = f"{number}-{slug.removeprefix(f'{plan.method}_')}"
            names |= {"det": f"det-{ending}", "score-det": f"score-det-{ending}"}
        if number == 1:
            names |= {"error": "error", "figure4": "figure4", "classes": "classes"}
        plots |= {names[kind]: plot_of(kind, result, cells, plan) for kind in kinds if kind in names}
    return plots


def error_curves(cells: Sequence[Cell], figure: Figure, ink: Ink) -> list[Mark]:
    """Along the SNR or another numeric axis, with clean speech at the right. With no such axis, bars."""
    plans = [cell.condition for cell in cells]
    cells = [cell for cell in cells if cell.figures["trials"]]
    if (axis := curve_axis([cell.condition for cell in cells])) is None:
        return _error_bars(cells, looks_of(plans, ink), figure, ink)
    looks, contents = looks_of(plans, ink, axis), panels_along(axis, cells)
    places = sorted({float(cell.condition.axes[axis]) for cell in cells if axis in cell.condition.axes})
    shifts = dict(zip(looks, _side_by_side(len(looks), places), strict=True))
    step = (places[-1] - places[0]) / (len(places) - 1)
    # No noise and no talker lie past the highest ratio, and no room before the least.
    clean_x = places[-1] + step if axis.endswith("_db") else places[0] - step
    ticks = {place: f"{place:g}".replace("-", "−") for place in places}
    if any(None in curve for panel in contents for curve in panel.curves.values()):
        ticks[clean_x] = "clean" if axis == "snr_db" else "none"
    columns = len(contents) if len(contents) < 4 else math.ceil(math.sqrt(len(contents)))
    panels = figure.subplots(math.ceil(len(contents) / columns), columns, sharey=True, squeeze=False).ravel()
    marks = []
    for axes, panel in zip(panels, contents, strict=False):
        for system, own in panel.curves.items():
            curve = {place + shifts[system]: own[place] for place in places if place in own}
            apart = {clean_x + shifts[system]: own[None]} if None in own else {}  # no line leads to it
            for points in filter(None, (curve, apart)):
                marks += _error_curve(axes, points, system, looks[system])
        axes.set_xticks(list(ticks), list(ticks.values()))
        axes.set(title=panel.title.replace(", ", ",\n"), xlabel=AXIS_HEADINGS.get(axis, axis))
    for axes in panels[len(contents) :]:
        axes.remove()
    panels[0].set_ylim(bottom=-0.03 * panels[0].get_ylim()[1])
    figure.supylabel(_ERROR_LABEL, fontsize="medium")
    add_legend(figure)
    return marks


def _side_by_side(count: int, places: Sequence[float]) -> list[float]:
    """How far to move each of `count` curves, so that equal errors do not put markers on one spot."""
    narrowest_gap = min(right - left for left, right in pairwise(places))
    step = min(0.03 * (places[-1] - places[0]), 0.6 * narrowest_gap / count)
    return [(number - (count - 1) / 2) * step for number in range(count)]


def _error_curve(axes: Axes, points: dict[float, Cell], system: str, look: Look) -> list[Mark]:
    errors, *reaches = zip(*(_with_interval("error_percent", cell) for cell in points.values()), strict=True)
    axes.errorbar(list(points), errors, reaches, fmt="none", color=look.colour, linewidth=0.7, alpha=0.7)
    axes.plot(list(points), errors, label=system, **look.point)
    return [Mark(axes, x, cell.figures["error_percent"], cell.condition) for x, cell in points.items()]


def _error_bars(cells: Sequence[Cell], looks: Looks, figure: Figure, ink: Ink) -> list[Mark]:
    axes = figure.subplots()
    height = partial(_with_interval, "error_percent")
    marks = _bars(axes, cells, height, lambda plan: plan.published_error_percent, looks, ink)
    axes.set_ylabel(_ERROR_LABEL)
    add_legend(figure)
    return marks


def figure_4(cells: Sequence[Cell], figure: Figure, ink: Ink) -> list[Mark]:
    """Iyer et al.'s Figure 4: the accuracy and P1, on all frames and on the truly usable ones."""

    def margin(cell: Cell) -> Height:
        deviation = cell.figures.get("p1_sd", 0)
        return cell.figures.get("p1", 0), deviation, deviation

    looks = looks_of([cell.condition for cell in cells], ink)
    cells = [cell for cell in cells if cell.figures["trials"]]
    left, right = figure.subplots(1, 2)
    correct = partial(_with_interval, "correct_percent")
    marks = _bars(left, cells, correct, lambda plan: plan.published.get("correct_percent"), looks, ink)
    marks += _bars(right, cells, margin, lambda _: None, looks, ink)
    left.set(title="a) Accuracy", ylabel="Correct (%), with 95% interval", ylim=(0, 104))
    right.set(title="b) Margin of the best two", ylabel="P1, with its standard deviation")
    add_legend(figure)
    return marks


def class_bars(result: Result, figure: Figure, ink: Ink) -> list[Mark]:
    """Iyer et al.'s section 4.2: the usable share of each detector's frames, in each set of labels."""
    found, axes = speech_classes(result), figure.subplots()
    plans = [each.model_copy(update={"method": f"({hearing_text(each, ' at ')})"}) for each, _ in found]
    width = 0.8 / max(len(found), 1)
    looks = looks_of(plans, ink)
    for number, (plan, (_, classes)) in enumerate(zip(plans, found, strict=True)):
        places = np.arange(len(classes)) + (number - (len(found) - 1) / 2) * width
        shares = [math.nan if each.usable_percent is None else each.usable_percent for each in classes]
        axes.bar(places, shares, width, label=plan.system, **looks[plan.system].bar(ink))
        axes.set_xticks(range(len(classes)), [each.name for each in classes], rotation=30, ha="right")
    axes.set(ylabel="Truly usable (% of the frames)", ylim=(0, 100))
    axes.grid(False, axis="x")
    add_legend(figure)
    return []


def _bars(
    axes: Axes,
    cells: Sequence[Cell],
    height_of: Callable[[Cell], Height],
    published_of: Callable[[CellPlan], float | None],
    looks: Looks,
    ink: Ink,
) -> list[Mark]:
    """A group for each condition, with a bar for each system and a diamond for any published value."""
    diamond: dict[str, Any] = {"color": ink.text, "markerfacecolor": ink.paper, "clip_on": False}
    marks = []
    groups: dict[object, list[Cell]] = {}
    for cell in cells:
        groups.setdefault(cell.condition.hearing, []).append(cell)
    width = 0.8 / max([3, *map(len, groups.values())])
    for place, group in enumerate(groups.values()):
        for number, cell in enumerate(group):
            x, system = place + (number - (len(group) - 1) / 2) * width, cell.condition.system
            value, down, up = height_of(cell)
            axes.bar(x, value, 0.9 * width, label=system, **looks[system].bar(ink))
            axes.errorbar(x, value, [[down], [up]], color=ink.text, capsize=2, linewidth=1)
            marks += [Mark(axes, x, height, cell.condition) for height in np.linspace(0, value, 12)]
            if (published := published_of(cell.condition)) is not None:
                axes.plot(x + width / 4, published, "D", label="published, from other data", **diamond)
    names = [hearing_text(group[0].condition, "\n") for group in groups.values()]
    longest = max((len(line) for name in names for line in name.splitlines()), default=0)
    crowded = LETTER_INCHES * longest * len(names) > axes.bbox.width / axes.figure.dpi
    rotation, alignment = (30, "right") if crowded else (0, "center")
    axes.set_xticks(range(len(names)), names, rotation=rotation, ha=alignment)
    axes.set(ylim=(0, None), xlim=(-0.5, max(len(names), 1) - 0.5))
    axes.grid(False, axis="x")
    return marks


def _with_interval(name: str, cell: Cell) -> Height:
    value = cell.figures[name]
    low, high = cell.interval(name) or (value, value)
    return value, abs(value - low), abs(high - value)


def confusion_matrix(result: Result, plan: CellPlan, figure: Figure, ink: Ink) -> list[Mark]:
    """Right answers in the first colour and errors in the second, deeper for more of a speaker's trials."""
    counts = confusions(result, plan)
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
    axes.set(title=plan.title, xlabel="Ranked first", ylabel="Speaker", xticks=[], yticks=[])
    squares = np.argwhere(matrix).tolist()
    if len(leaders) <= _MOST_NAMES_ON_AN_AXIS:
        size_pt = min(9, 48 * figure.get_figheight() / len(speakers))
        axes.set_xticks(range(len(leaders)), [shortened(each or _NO_ONE) for each in leaders], rotation=90)
        axes.set_yticks(range(len(speakers)), list(map(shortened, speakers)))
        axes.tick_params(labelsize=size_pt, length=0)
        for row, column in squares:
            count = matrix[row, column]
            colour = ink.paper if depth[row, column] > 0.7 else ink.text
            axes.text(column, row, str(count), ha="center", va="center_baseline", size=size_pt, color=colour)
    return [Mark(axes, column, row, (speakers[row], leaders[column])) for row, column in squares]
