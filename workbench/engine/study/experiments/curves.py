"""An experiment's cells as curves along one numeric axis, in a panel for each value of the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from workbench.engine.study.experiments.cells import Cell
from workbench.engine.study.experiments.description import CellPlan, axis_names
from workbench.engine.study.experiments.surroundings import Value

_ABSENT_TOGETHER = {"snr_db": "noise", "tir_db": "talker", "room": "distance_m", "distance_m": "room"}


@dataclass
class Panel:
    """Cells that differ only in their method, their parameters and their place on the axis."""

    title: str
    curves: dict[str, dict[float | None, Cell]] = field(default_factory=dict)
    """By the name in the legend, and then by place. None is the cell without it, such as clean speech."""


def curve_axis(plans: Sequence[CellPlan]) -> str | None:
    """The first axis that has two or more values, all of them numbers. The SNR comes before the rest."""
    for name in axis_names(plans):
        values = {each.axes[name] for each in plans if name in each.axes}
        if len(values) > 1 and not any(isinstance(each, str | bool) for each in values):
            return name
    return None


def panels_along(axis: str, cells: Sequence[Cell]) -> list[Panel]:
    """A cell to which `axis` does not apply is in each panel that it can be compared with."""
    panels: dict[str, tuple[CellPlan, Panel]] = {}
    for cell in cells:
        plan = cell.condition
        if axis in plan.axes:
            title = plan.heard_text(leaving_out=axis)
            _, panel = panels.setdefault(title, (plan, Panel(title)))
            panel.curves.setdefault(plan.system_text(leaving_out=axis), {})[float(plan.axes[axis])] = cell
    for cell in cells:
        for first, panel in panels.values():
            if axis not in cell.condition.axes and _rest(cell.condition, axis) == _rest(first, axis):
                panel.curves.setdefault(cell.condition.system, {})[None] = cell
    return [panel for _, panel in panels.values()]


def _rest(plan: CellPlan, axis: str) -> dict[str, Value]:
    left_out = (axis, _ABSENT_TOGETHER.get(axis), *plan.changes)
    return {name: value for name, value in plan.axes.items() if name not in left_out}
