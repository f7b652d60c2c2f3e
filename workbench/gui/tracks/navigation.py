"""Above and below the tracks: the overview of the whole recording, and the time axis."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent

from workbench.gui.formatting import CLOCK_FROM_S, clock_text, number
from workbench.gui.model.document import Document
from workbench.gui.picture import Trace
from workbench.gui.theme import Colours
from workbench.gui.tracks.plot import TimePlot
from workbench.gui.tracks.waveform import show_trace

_LEAST_TICK_GAP_PX = 80
_CLOCK_STEPS_S = ((30, 10), (60, 30), (120, 60), (300, 60), (600, 300), (1800, 600), (3600, 1800))


class Overview(TimePlot):
    """The whole recording. The band is the visible range; click or drag to move it."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Overview of the whole recording")
        self.setFixedHeight(22)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.box.setYRange(-1, 1, padding=0.1)
        self.set_ticks("left", [(0, "all")])
        self._levels = pg.PlotCurveItem()
        self._levels.setSegmentedLineMode("on")
        self.addItem(self._levels, ignoreBounds=True)
        self._shown: Trace | None = None
        self._grip_s = 0.0

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self._levels.setPen(colours.faint)

    def draw(self, trace: Trace | None) -> None:
        """The outline of the whole recording, or none while it is being read."""
        self._levels.setVisible(trace is not None)
        if trace and trace is not self._shown:
            show_trace(self._levels, trace)
            self.box.setYRange(-max(trace.peak, 1e-6), max(trace.peak, 1e-6), padding=0.1)
        self._shown = trace

    def follow_view(self) -> None:
        self.box.setXRange(0, self.document.shown.duration_s, padding=0)
        self.cursor_line.setValue(self.document.view.cursor_s)
        self.band.setRegion(self.document.view.visible_s)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        start_s, stop_s = self.document.view.visible_s
        time_s = self.point_at(event).x()
        self._grip_s = time_s - start_s if start_s <= time_s <= stop_s else (stop_s - start_s) / 2
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            start_s, stop_s = self.document.view.visible_s
            new_start_s = self.point_at(event).x() - self._grip_s
            self.document.view.set_visible(new_start_s, new_start_s + stop_s - start_s)


class Ruler(TimePlot):
    """The time axis under the tracks, in seconds or, from two minutes on, as a clock."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Time axis")
        self.plotItem.setAxisItems({"bottom": _SecondsAxis("bottom")})
        self.plotItem.getAxis("bottom").autoSIPrefix = False

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.setFixedHeight(self.fontMetrics().height() + 10)
        self.plotItem.getAxis("bottom").setHeight(self.height() - 2)


class _SecondsAxis(pg.AxisItem):
    def tickSpacing(self, first_s: float, last_s: float, size_px: float) -> list[tuple[float, float]]:
        """A clock's steps, where decimal ones would give 8:20 and 16:40."""
        least_s = (last_s - first_s) * _LEAST_TICK_GAP_PX / max(size_px, 1)
        if last_s < CLOCK_FROM_S or least_s <= 10:
            return list(super().tickSpacing(first_s, last_s, size_px))
        major_s, minor_s = next((each for each in _CLOCK_STEPS_S if each[0] >= least_s), _CLOCK_STEPS_S[-1])
        return [(major_s, 0), (minor_s, 0)]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        decimals = max(0, int(np.ceil(-np.log10(spacing) - 1e-9)))
        if max(values, default=0) < CLOCK_FROM_S:
            return [f"{number(value, decimals)} s" for value in values]
        return [clock_text(value, decimals) for value in values]
