"""One plot on the shared time axis, with the cursor, the selection and the mouse habits of Praat."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QWheelEvent

from workbench.gui.document import Document
from workbench.gui.theme import Colours

AXIS_WIDTH_PX = 52
_GRAB_PX = 5
_ZOOM_PER_NOTCH = 0.8
_SCROLL_PER_NOTCH = 0.15

pg.setConfigOptions(imageAxisOrder="row-major", exitCleanup=False)


class TimePlot(pg.PlotWidget):
    """Click sets the cursor, drag selects, the wheel zooms; Shift + wheel or a middle drag scrolls."""

    hovered = Signal(object)
    """The pointer's (seconds, height) as a QPointF, or None when it leaves."""

    def __init__(self, document: Document, name: str) -> None:
        super().__init__(enableMenu=False)
        self.document = document
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._ticks: dict[str, Sequence[tuple[float, str]]] = {}
        self.box = self.plotItem.vb
        self.box.disableAutoRange()
        self.plotItem.hideButtons()
        self.plotItem.hideAxis("bottom")
        self.plotItem.layout.setContentsMargins(0, 0, 0, 0)
        for side in ("left", "right"):
            self.plotItem.showAxis(side)
            self.plotItem.getAxis(side).setWidth(AXIS_WIDTH_PX)
            self.set_ticks(side, [])
        self.cursor_line, self.playhead = pg.InfiniteLine(), pg.InfiniteLine()
        self.playhead.hide()
        self.band = pg.LinearRegionItem(movable=False)
        for item in (self.band, self.cursor_line, self.playhead):
            item.setZValue(10)
            self.addItem(item, ignoreBounds=True)
        self._anchor_s: float | None = None
        self._pressed_x = 0.0
        self._dragged = False
        for signal in (
            document.recording_changed,
            document.visible_changed,
            document.selection_changed,
            document.cursor_changed,
        ):
            signal.connect(self.follow_view)

    def set_ticks(self, side: str, ticks: Sequence[tuple[float, str]]) -> None:
        if self._ticks.get(side) != ticks:  # redrawing an axis costs more than its plot
            self._ticks[side] = ticks
            self.plotItem.getAxis(side).setTicks([list(ticks), []])

    def restyle(self, colours: Colours) -> None:
        self.setBackground(colours.surface)
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * 0.88)
        for side in ("left", "right", "bottom"):
            axis = self.plotItem.getAxis(side)
            axis.setPen(colours.border)
            axis.setTickPen(colours.muted)
            axis.setTextPen(colours.muted)
            axis.setStyle(tickFont=font, tickLength=4, maxTickLevel=1)
        self.cursor_line.setPen(pg.mkPen(colours.text, style=Qt.PenStyle.DashLine))
        self.playhead.setPen(pg.mkPen(colours.green, width=2))
        tint = QColor(colours.blue)
        tint.setAlpha(40)
        self.band.setBrush(tint)
        for edge in self.band.lines:
            edge.setPen(colours.blue)

    def follow_view(self) -> None:
        view = self.document.contents.view
        self.box.setXRange(*self.document.visible_s, padding=0)
        self.cursor_line.setValue(view.cursor_s)
        self.cursor_line.setVisible(not self.document.live)
        self.band.setVisible(view.selection_s is not None and not self.document.live)
        self.band.setRegion(view.selection_s or (0, 0))

    def show_playhead(self, time_s: float | None) -> None:
        self.playhead.setVisible(time_s is not None)
        self.playhead.setValue(time_s or 0)

    def point_at(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        point: QPointF = self.box.mapSceneToView(self.mapToScene(event.position().toPoint()))
        return point

    def mousePressEvent(self, event: QMouseEvent) -> None:
        time_s, view = self.point_at(event).x(), self.document.contents.view
        self._anchor_s, self._pressed_x, self._dragged = time_s, event.position().x(), False
        if event.button() != Qt.MouseButton.LeftButton:
            return
        near_s, far_s = sorted(view.selection_s or (view.cursor_s,) * 2, key=lambda end: abs(end - time_s))
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._anchor_s, self._dragged = far_s, True
            self.document.select(far_s, time_s)
        elif view.selection_s and self._is_near(near_s, time_s):
            self._anchor_s = far_s

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.point_at(event)
        self.hovered.emit(point)
        if self._anchor_s is None:
            on_edge = any(
                self._is_near(end_s, point.x()) for end_s in self.document.contents.view.selection_s or ()
            )
            self.setCursor(Qt.CursorShape.SizeHorCursor if on_edge else Qt.CursorShape.ArrowCursor)
        elif event.buttons() & Qt.MouseButton.MiddleButton:
            self.document.set_visible(
                *(end_s + self._anchor_s - point.x() for end_s in self.document.visible_s)
            )
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self._dragged = self._dragged or abs(event.position().x() - self._pressed_x) > _GRAB_PX
            if self._dragged:
                self.document.select(self._anchor_s, point.x())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._anchor_s is not None:
            if not self._dragged:
                self.document.select(0, 0)
            self.document.set_cursor(self.point_at(event).x())
        self._anchor_s = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        across, up = event.angleDelta().x() / 120, event.angleDelta().y() / 120
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(across) > abs(up):
            self.document.scroll(-_SCROLL_PER_NOTCH * (across or up))
        else:
            self.document.zoom(_ZOOM_PER_NOTCH**up, self.point_at(event).x())

    def leaveEvent(self, event: Any) -> None:
        self.hovered.emit(None)

    def _is_near(self, one_s: float, other_s: float) -> bool:
        return bool(abs(one_s - other_s) <= _GRAB_PX * self.box.viewPixelSize()[0])
