"""The fields of the experiment form for rooms, second talkers, codecs and swept parameters."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from workbench.engine.audio.codecs import CODECS
from workbench.engine.speakers.setup import all_declarations
from workbench.engine.study.experiments.axes import NONE, Sweep, gathered, parse_sweep
from workbench.engine.study.experiments.description import CellPlan, added_axes, value_text
from workbench.gui.experiment.sources import Sources, lay_out_with_menu
from workbench.gui.widgets.controls import add_action

_ROOMS_S = ("0.3", "0.6", "1.2")
_EXAMPLES = {
    "Reverberation Time (s)": "room=0.2,0.4,0.8",
    "Distance (m)": "distance=0.5,1,2,4",
    "Target-to-Interferer Ratio (dB)": "tir=-5,0,5,10",
}


class AxisFields:
    """Every value in a field makes cells of its own."""

    def __init__(self) -> None:
        self.listed = {
            "room": Sources.of_noises("Impulse Responses", "none", [NONE, *_ROOMS_S], folders=False),
            "talker": Sources.of_talkers("Second Talkers", "none", [NONE]),
            "codec": Sources.of_names("Codecs", "none", [NONE, *CODECS]),
        }
        self.typed = QLineEdit(placeholderText="tir=0,5; …")
        self.typed.setAccessibleName("Sweep")
        self.typed.setToolTip("More axes, as NAME=V1,V2 with a semicolon between them")
        self.rows: dict[str, QWidget] = {
            "Rooms (s)": self.listed["room"],
            "Talkers": self.listed["talker"],
            "Codecs": self.listed["codec"],
            "Sweep": self._with_menu(),
        }

    def sweep(self) -> Sweep:
        """A mistake in what was typed raises `WorkbenchError`."""
        typed = (parse_sweep(each) for each in self.typed.text().split(";") if each.strip())
        return gathered([*((name, field.values) for name, field in self.listed.items()), *typed])

    def fill(self, plans: Sequence[CellPlan]) -> None:
        """Show the axes that would give these cells."""
        heard = [plan.surroundings for plan in plans]
        listed = {
            "room": [
                each.impulse_response.source if each.impulse_response else value_text(each.room_s)
                for each in heard
            ],
            "talker": [each.talker.source if each.talker else "" for each in heard],
            "codec": [each.codec or "" for each in heard],
        }
        for name, values in listed.items():
            distinct = [each or NONE for each in dict.fromkeys(values)]
            self.listed[name].set_values(distinct if any(values) else [])
        typed = {
            name: dict.fromkeys(value_text(plan.axes[name]) for plan in plans if name in plan.axes)
            for name in added_axes(plans)
            if name not in listed
        }
        self.typed.setText("; ".join(f"{name}={','.join(values)}" for name, values in typed.items()))

    def _with_menu(self) -> QWidget:
        holder = QWidget()
        menu = QMenu(holder)
        for title, example in _EXAMPLES.items():
            add_action(menu, title, partial(self._add, example))
        menu.addSeparator()
        groups: dict[str, QMenu] = {}
        for name, declared in all_declarations().items():
            if declared.group not in groups:
                groups[declared.group] = menu.addMenu(declared.group)
            axis = f"{name}={value_text(declared.default)},"
            add_action(groups[declared.group], declared.field, partial(self._add, axis))
        lay_out_with_menu(holder, self.typed, menu, "Add", "Add an axis")
        return holder

    def _add(self, axis: str) -> None:
        self.typed.setText("; ".join(filter(None, (self.typed.text().strip(" ;"), axis))))
        self.typed.setFocus()
