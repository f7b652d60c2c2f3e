"""How the plots tell systems apart: by colour, and for print in grey, by marker, dashes and hatching too."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from matplotlib.figure import Figure

from workbench.engine.study.experiments.description import CellPlan
from workbench.engine.study.experiments.rendering import Ink

LETTER_INCHES = 0.07

# Their lengths differ, so that no two of hundreds of systems get the same look.
_MARKERS = "osD^vP<X>*p"
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2, 2), (8, 2), (4, 1.2, 1, 1.2, 1, 1.2))
_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "----", "||||")
_LONGEST_NAME = 18


@dataclass(frozen=True)
class Look:
    """One system's."""

    colour: str
    marker: str
    dashes: tuple[float, ...]
    hatch: str

    @property
    def line(self) -> dict[str, Any]:
        """Options for matplotlib's `plot`."""
        return {"color": self.colour, "linestyle": (0, self.dashes) if self.dashes else "-"}

    @property
    def point(self) -> dict[str, Any]:
        """As `line`, with markers that are hollow so that none hides another."""
        return {**self.line, "marker": self.marker, "markerfacecolor": "none", "markeredgewidth": 1.1}

    def bar(self, ink: Ink) -> dict[str, Any]:
        """Options for matplotlib's `bar`."""
        return {"color": self.colour, "hatch": self.hatch, "edgecolor": ink.paper, "linewidth": 0}


Looks = dict[str, Look]
"""By `CellPlan.system`."""


def looks_of(plans: Sequence[CellPlan], ink: Ink, axis: str = "") -> Looks:
    """A system keeps its look in every plot of its experiment. `axis` names any that is plotted along."""
    colours = (*ink.series, ink.text, "#b8a900", "#8c6239")
    looks = map(Look, cycle(colours), cycle(_MARKERS), cycle(_DASHES), cycle(_HATCHES))
    systems = dict.fromkeys(each.system_text(leaving_out=axis) for each in plans)
    return dict(zip(systems, looks, strict=False))


def add_legend(figure: Figure) -> None:
    """One for all the figure's axes, above them."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        column_inches = 0.8 + LETTER_INCHES * max(map(len, entries))
        columns = max(int(figure.get_figwidth() / column_inches), 1)
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns, handlelength=3.5)


def hearing_text(plan: CellPlan, joint: str) -> str:
    """The cell's condition, short enough for an axis or a title."""
    if plan.surroundings.columns:
        return plan.heard_text().replace(", ", ",\n" if joint == "\n" else ", ")
    level = [] if plan.snr_db is None else [f"{plan.snr_db:g} dB".replace("-", "−")]
    return joint.join([shortened(plan.noise_name), *level])


def shortened(name: str) -> str:
    """Its end, which is where similar paths differ."""
    return name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}"
