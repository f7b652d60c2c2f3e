"""A result as a paper prints it: a table for each figure, with methods down and conditions across."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from tabulate import LATEX_ESCAPE_RULES

from workbench.engine.study.experiments.cells import Cell
from workbench.engine.study.experiments.curves import curve_axis
from workbench.engine.study.experiments.description import Experiment, value_text
from workbench.engine.study.experiments.protocols import PROTOCOLS
from workbench.engine.study.experiments.tables import (
    HEADINGS,
    explanations,
    figure_text,
    interval_text,
    settings_text,
    shown_figures,
)

_PAGE_LETTERS, _GAP_LETTERS = 66, 2.5  # of the article class
_UNITS = {"snr_db": "dB", "tir_db": "dB", "room": "s", "distance_m": "m"}
_ESCAPES = str.maketrans(
    {**LATEX_ESCAPE_RULES, "|": r"\textbar{}", "[": "{[}", "*": "{*}", "†": r"\dag{}", "–": "--", "−": "$-$"}
)


_Entries = dict[str, tuple[str, str]]
"""By system: a value, and the interval that goes under it."""


class _Column(NamedTuple):
    """Its two lines of heading, and its entries."""

    group: str
    heading: str
    entries: _Entries

    @property
    def letters(self) -> float:
        """Its width. Intervals are in smaller type."""
        widths = (max(len(value), 0.8 * len(interval)) for value, interval in self.entries.values())
        return max(len(self.heading), *widths) + _GAP_LETTERS


def as_latex(experiment: Experiment, cells: Sequence[Cell]) -> str:
    """`table` environments that need no package."""
    tables = []
    for name in shown_figures(experiment):
        if columns := _columns(name, cells):
            systems = list(dict.fromkeys(cell.condition.system for cell in cells if name in cell.figures))
            caption = _escaped(_caption(experiment, cells, name))
            blocks = [_tabular(systems, block) for block in _blocks(systems, columns)]
            lines = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", *blocks, r"\end{table}"]
            tables.append("\n".join(lines) + "\n")
    return "\n".join(tables) or "% No trial has finished yet.\n"


def _caption(experiment: Experiment, cells: Sequence[Cell], name: str) -> str:
    heading = HEADINGS[name].text
    if any(cell.interval(name) for cell in cells):
        heading += ", with its 95% interval"
    trials = [cell.figures["trials"] for cell in cells]
    counts = " to ".join(map(str, sorted({min(trials), max(trials)}))) + " trials a cell"
    if experiment.strangers:
        counts += f" and {len(experiment.strangers)} of strangers"
    protocol = PROTOCOLS.get(experiment.protocol or "")
    setting = f"{protocol.title + ': ' if protocol else ''}{settings_text(experiment)}; {counts}."
    return " ".join([f"{heading}.", setting, *explanations(experiment, cells, [name]), *experiment.notes])


def _columns(name: str, cells: Sequence[Cell]) -> list[_Column]:
    """One for each condition, and after it one for any values that a paper gave. Groups stay together."""
    axis = curve_axis([cell.condition for cell in cells])
    axis = axis if axis in _UNITS else "snr_db"
    groups: dict[str, dict[str, _Entries]] = {}
    for cell in filter(lambda each: name in each.figures, cells):
        plan = cell.condition
        group = groups.setdefault(plan.heard_text(leaving_out=axis), {})
        place = value_text(plan.axes.get(axis)).replace("-", "−")
        heading = place and f"{place} {_UNITS[axis]}"
        group.setdefault(heading, {})[plan.system] = figure_text(cell, name), interval_text(cell, name)
        if name in plan.published:
            group.setdefault(f"{heading} paper †".strip(), {})[plan.system] = f"{plan.published[name]:g}", ""
    return [_Column(title, *column) for title, group in groups.items() for column in group.items()]


def _blocks(systems: Sequence[str], columns: Sequence[_Column]) -> list[list[_Column]]:
    """Runs of columns that each fit the page. A group is divided only if it must be."""
    room = _PAGE_LETTERS - max(map(len, systems))
    blocks: list[list[_Column]] = [[]]
    for group in _grouped(columns):
        if blocks[-1] and _letters(blocks[-1] + group) > room:
            blocks.append([])
        for column in group:
            if blocks[-1] and _letters([*blocks[-1], column]) > room:
                blocks.append([])
            blocks[-1].append(column)
    return blocks


def _grouped(columns: Sequence[_Column]) -> list[list[_Column]]:
    return [list(group) for _, group in groupby(columns, lambda column: column.group)]


def _letters(columns: Sequence[_Column]) -> float:
    """About how wide they will be."""
    return sum(
        max(len(group[0].group) + _GAP_LETTERS, sum(column.letters for column in group))
        for group in _grouped(columns)
    )


def _tabular(systems: Sequence[str], columns: Sequence[_Column]) -> str:
    def row(first: str, texts: Iterable[str]) -> str:
        return " & ".join([_escaped(first), *texts]) + r" \\"

    spans = ((group[0].group, len(group)) for group in _grouped(columns))
    lines = [row("Method", (rf"\multicolumn{{{count}}}{{c}}{{{_escaped(name)}}}" for name, count in spans))]
    if any(column.heading for column in columns):
        lines.append(row("", (_escaped(column.heading) for column in columns)))
    lines.append(r"\hline")
    for system in systems:
        values, intervals = zip(*(column.entries.get(system, ("", "")) for column in columns), strict=True)
        lines.append(row(system, map(_escaped, values)) + ("[-3pt]" if any(intervals) else ""))
        if any(intervals):
            lines.append(row("", (each and rf"{{\scriptsize {_escaped(each)}}}" for each in intervals)))
    opening = rf"\begin{{tabular}}{{l{'c' * len(columns)}}}"
    return "\n".join([r"\par\medskip", opening, r"\hline", *lines, r"\hline", r"\end{tabular}"])


def _escaped(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)
