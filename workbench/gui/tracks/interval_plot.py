"""A plot whose labelled stretches can be chosen and dragged."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from workbench.engine.analysis.labels import Label
from workbench.gui.model.document import Document
from workbench.gui.theme import Colours
from workbench.gui.tracks.plot import AXIS_WIDTH_PX, GRAB_PX, TimePlot
from workbench.gui.tracks.strip import Row, Strip

_SAME_TIME_S = 1e-6
_MOST_ROWS_ROOM_IS_KEPT_FOR = 7


class Picked(NamedTuple):
    """A label, and the row that it is in."""

    row: Row
    label: Label


@dataclass
class _Drag:
    picked: Picked
    held_s: float | None
    """The end that is held, or None for the whole label."""
    pressed: QPointF
    """Seconds and height."""
    moved: Label | None = None


class IntervalPlot(TimePlot):
    """A click selects a label, which is then the `chosen` one. Its ends can be dragged, and so can it."""

    picked = Signal(object)
    """With what a click has just chosen."""
    chosen_changed = Signal()
    resized = Signal(object, float, float)
    """With what was picked, the time of the end that was held, and where that was let go."""
    moved = Signal(object, object)
    """With what was picked, and the label at its new place. Only where `labels_move`."""
    labels_move = False

    def __init__(self, document: Document, name: str) -> None:
        super().__init__(document, name)
        self.chosen: Picked | None = None
        self.locked = False
        self.strip = Strip()
        self.addItem(self.strip, ignoreBounds=True)
        self._drag: _Drag | None = None
        self._last_row_name = ""
        for signal in (document.view.selection_changed, document.view.cursor_changed):
            signal.connect(self._find_chosen)

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.strip.colours = colours

    def show_rows(self, rows: Sequence[Row], row_px: int) -> None:
        """From the top down. `row_px` is the height that a row needs."""
        self.strip.rows, self._drag = (
            rows,
            self._drag if self._drag and self._drag.picked.row in rows else None,
        )
        self.box.setYRange(-max(len(rows), 1), 0, padding=0)
        self.setMinimumHeight(min(max(len(rows), 1), _MOST_ROWS_ROOM_IS_KEPT_FOR) * row_px)
        elide, metrics = Qt.TextElideMode.ElideRight, self.fontMetrics()
        names = (
            metrics.elidedText(row.name, elide, round(AXIS_WIDTH_PX * self.strip.colours.type_scale) - 6)
            for row in rows
        )
        self.set_ticks("left", [(-number - 0.5, name) for number, name in enumerate(names)])
        self._find_chosen()

    def label_at(self, point: QPointF) -> Picked | None:
        """The shortest of those under this point of seconds and height, or else one within reach of it."""
        if (
            not (0 <= -point.y() < len(self.strip.rows))
            or not (row := self.strip.rows[int(-point.y())]).labels
        ):
            return None
        starts_s, stops_s = row.ends_s.T
        away_s = np.maximum(starts_s - point.x(), point.x() - stops_s).clip(min=0)
        away_s[(starts_s == stops_s) & (away_s <= self._reach_s)] = 0
        nearest = int(np.lexsort((stops_s - starts_s, away_s))[0])
        return Picked(row, row.labels[nearest]) if away_s[nearest] <= self._reach_s else None

    def choose(self, picked: Picked, cursor_s: float | None = None) -> None:
        """Select it, and put the cursor at its start or at `cursor_s`."""
        start_s, stop_s, _ = picked.label
        self._last_row_name = picked.row.name
        self.document.view.select(start_s, stop_s)
        self.document.view.go_to(start_s if cursor_s is None else min(max(cursor_s, start_s), stop_s))
        self._find_chosen()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self._choose_neighbour(step)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.point_at(event)
        picked = None if event.modifiers() or self.document.shown.live else self.label_at(point)
        # After a right click, the menu is about the chosen one.
        if picked and (self.locked or event.button() == Qt.MouseButton.RightButton):
            self.choose(picked, point.x())
        elif picked and event.button() == Qt.MouseButton.LeftButton:
            self._drag = _Drag(picked, self._end_near(picked, point.x()), point)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, drag = self.point_at(event), self._drag
        if drag is None:
            super().mouseMoveEvent(event)
            picked = None if event.buttons() else self.label_at(point)
            if picked and self._end_near(picked, point.x()) is not None:
                self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        elif drag.moved or abs(point.x() - drag.pressed.x()) > self._reach_s:
            self.hovered.emit(point)
            self._follow_drag(drag, point.x())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag is None:
            super().mouseReleaseEvent(event)
        elif drag.moved is None:
            self.choose(drag.picked, drag.pressed.x())
            self.picked.emit(drag.picked)
        else:
            self.document.view.select(*drag.moved[:2])
            if drag.held_s is None:
                self.moved.emit(drag.picked, drag.moved)
            else:
                self.resized.emit(drag.picked, drag.held_s, self._inside(self.point_at(event).x()))
            self._find_chosen()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.locked:
            super().mouseDoubleClickEvent(event)

    @property
    def _reach_s(self) -> float:
        return float(GRAB_PX * self.box.viewPixelSize()[0])

    def _inside(self, time_s: float) -> float:
        return min(max(time_s, 0.0), self.document.shown.duration_s)

    def _end_near(self, picked: Picked, time_s: float) -> float | None:
        """Not of a label so short on screen that it could then not be clicked."""
        start_s, stop_s, _ = picked.label
        end_s = min(start_s, stop_s, key=lambda each: abs(each - time_s))
        is_held = abs(end_s - time_s) <= self._reach_s < (stop_s - start_s) / 2
        return end_s if is_held and picked.row.editable and not self.locked else None

    def _follow_drag(self, drag: _Drag, time_s: float) -> None:
        row, (start_s, stop_s, text) = drag.picked
        if drag.held_s is not None:
            if drag.held_s == start_s:
                drag.moved = Label(min(self._inside(time_s), stop_s), stop_s, text)
            else:
                drag.moved = Label(start_s, max(self._inside(time_s), start_s), text)
        elif self.labels_move and (drag.picked == self.chosen or start_s == stop_s):
            shift_s = min(max(time_s - drag.pressed.x(), -start_s), self.document.shown.duration_s - stop_s)
            drag.moved = Label(start_s + shift_s, stop_s + shift_s, text)
        else:  # an ordinary selection, as in any other track
            self._drag = None
            self.begin_selecting(drag.pressed.x())
            self.document.view.select(drag.pressed.x(), time_s)
            return
        self.strip.outlined = list(self.strip.rows).index(row), drag.moved
        self.strip.update()

    def _find_chosen(self) -> None:
        """It is the label whose ends are the selection's, so it follows undo and is never out of date."""
        wanted_s, chosen = self.document.view.pointed_at_s, None
        for row in sorted(self.strip.rows, key=lambda row: row.name != self._last_row_name):
            away_s = np.abs(row.ends_s.clip(0, self.document.shown.duration_s) - wanted_s).max(
                axis=1, initial=0
            )
            if len(matches := np.flatnonzero(away_s < _SAME_TIME_S)) and not self.document.shown.live:
                chosen = Picked(row, row.labels[int(matches[0])])
                break
        self.chosen = chosen
        self.strip.outlined = chosen and (list(self.strip.rows).index(chosen.row), chosen.label)
        self.strip.update()
        self.chosen_changed.emit()

    def _choose_neighbour(self, step: int) -> None:
        """The next label or the last one in any row, in order of time."""
        rows = list(self.strip.rows)
        here = (*self.document.view.pointed_at_s, rows.index(self.chosen.row) if self.chosen else -1)
        if self.chosen:
            here = (*self.chosen.label[:2], here[2])
        places = ((*label[:2], number, label) for number, row in enumerate(rows) for label in row.labels)
        if step > 0:
            found = min((each for each in places if each[:3] > here), default=None)
        else:
            found = max((each for each in places if each[:3] < here), default=None)
        if found:
            self.choose(Picked(rows[found[2]], found[3]))
