"""One plot on the shared time axis, with the cursor, the selection and the mouse habits of Praat."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.gui.model.document import Document
from workbench.gui.theme import Colours
from workbench.gui.tracks.praat_keys import PraatKeys

AXIS_WIDTH_PX = 52
GRAB_PX = 5
_ZOOM_PER_NOTCH = 0.8
_SCROLL_PER_NOTCH = 0.15

pg.setConfigOptions(imageAxisOrder="row-major", exitCleanup=False)


def style_axes(plot: pg.PlotWidget, colours: Colours) -> None:
    """Give a plot the theme's background, and quiet axes with small type."""
    plot.ensurePolished()
    style = colours.surface, colours.border, colours.muted, plot.font().key()
    if plot.property("axis_style") == repr(style):  # it is slow, and a figure often keeps the theme
        return
    plot.setProperty("axis_style", repr(style))
    plot.setBackground(colours.surface)
    font = QFont(plot.font())
    font.setPointSizeF(font.pointSizeF() * 0.88)
    for side in ("left", "right", "bottom"):
        axis = plot.plotItem.getAxis(side)
        axis.setPen(colours.border)
        axis.setTickPen(colours.muted)
        axis.setTextPen(colours.muted)
        axis.setStyle(tickFont=font, tickLength=4, maxTickLevel=1)


def spare_needless_work(plot: pg.PlotWidget) -> None:
    """Turn off what pyqtgraph would repeat at every move of the view."""
    # pyqtgraph leaves a new range to the next paint, which then asks for a second.
    plot.plotItem.vb.sigRangeChanged.connect(plot.plotItem.vb.prepareForPaint)
    for side in ("left", "right", "top", "bottom"):
        plot.plotItem.getAxis(side).autoSIPrefix = False  # it lays out a hidden label at every move


class TimePlot(pg.PlotWidget):
    """Click sets the cursor, drag selects, the wheel zooms; Shift + wheel or a middle drag scrolls."""

    hovered = Signal(object)
    """The pointer's (seconds, height) as a QPointF, or None when it leaves."""
    double_clicked = Signal(object)
    stroked = Signal(list, bool)
    """While drawing is on: the points of a drag so far, and whether it has ended."""
    play_requested = Signal()
    neighbour_requested = Signal(int)

    def __init__(self, document: Document, name: str) -> None:
        super().__init__(enableMenu=False)
        self.document = document
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.installEventFilter(PraatKeys(self, document.view))
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._ticks: dict[str, Sequence[tuple[float, str]]] = {}
        self.box = self.plotItem.vb
        self.box.disableAutoRange()
        self.box.sigResized.connect(self._place_ticks)
        spare_needless_work(self)
        self.plotItem.hideButtons()
        self.plotItem.hideAxis("bottom")
        self.plotItem.layout.setContentsMargins(0, 0, 0, 0)
        for side in ("left", "right"):
            self.plotItem.showAxis(side)
            self.set_ticks(side, [])
        self.cursor_line, self.playhead = pg.InfiniteLine(), pg.InfiniteLine()
        self.playhead.hide()
        self.band = pg.LinearRegionItem(movable=False)
        for item in (self.band, self.cursor_line, self.playhead):
            item.setZValue(10)
            self.addItem(item, ignoreBounds=True)
        self._anchor_s: float | None = None
        self._pressed_x = 0.0
        self._dragged = self._drawing = False
        self.stroke: list[QPointF] = []
        for signal in (
            document.shown.recording_changed,
            document.view.visible_changed,
            document.view.selection_changed,
            document.view.cursor_changed,
        ):
            signal.connect(self.follow_view)

    def set_ticks(self, side: str, ticks: Sequence[tuple[float, str]]) -> None:
        """(height, text) pairs for the "left" or "right" axis. Where room is short, the earlier ones win."""
        if self._ticks.get(side) != ticks:  # redrawing an axis costs more than its plot
            self._ticks[side] = ticks
            self._place_ticks()

    def _place_ticks(self, *_: object) -> None:
        """In a short plot, only as many as have room."""
        low, high = self.box.viewRange()[1]
        least_step = 0.72 * self.fontMetrics().height() * (high - low) / max(self.box.height(), 1)
        for side, ticks in self._ticks.items():
            placed: list[tuple[float, str]] = []
            for tick in ticks:
                if all(abs(tick[0] - other[0]) >= least_step for other in placed):
                    placed.append(tick)
            self.plotItem.getAxis(side).setTicks([placed, []])

    def restyle(self, colours: Colours) -> None:
        """Take on the theme's colours. All plots get the same `axis_width_px`, so that they line up."""
        style_axes(self, colours)
        self.axis_width_px = round(AXIS_WIDTH_PX * colours.type_scale)
        for side in ("left", "right"):
            self.plotItem.getAxis(side).setWidth(self.axis_width_px)
        self.cursor_line.setPen(colours.pen(colours.text, style=Qt.PenStyle.DashLine))
        self.playhead.setPen(colours.pen(colours.green, 2))
        tint = QColor(colours.blue)
        tint.setAlpha(40)
        self.band.setBrush(tint)
        for edge in self.band.lines:
            edge.setPen(colours.blue)

    def follow_view(self) -> None:
        """Show the document's visible range, cursor and selection."""
        view = self.document.view
        self.box.setXRange(*self.document.view.visible_s, padding=0)
        self.cursor_line.setValue(view.cursor_s)
        self.cursor_line.setVisible(not self.document.shown.live)
        is_marked = view.selection_s is not None and not view.selection_fills_view
        self.band.setVisible(is_marked and not self.document.shown.live)
        self.band.setRegion(view.selection_s or (0, 0))

    def show_playhead(self, time_s: float | None) -> None:
        """None hides it."""
        self.playhead.setVisible(time_s is not None)
        self.playhead.setValue(time_s or 0)

    def set_drawing(self, drawing: bool) -> None:
        """While it is on, a drag sends `stroked` in place of selecting."""
        self._drawing = drawing
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor)

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() == Qt.Key.Key_Tab
        ):
            self.play_requested.emit()
            return True
        return bool(super().event(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        view, key, modifiers = self.document.view, Qt.Key(event.key()), event.modifiers()
        step = 10 if modifiers & Qt.KeyboardModifier.AltModifier else 1
        frames = {
            Qt.Key.Key_Left: view.cursor_frame - step,
            Qt.Key.Key_Right: view.cursor_frame + step,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: len(self.document.shown.frames) - 1,
        }
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.neighbour_requested.emit(1 if key == Qt.Key.Key_Down else -1)
        elif key in frames:
            far_end_s = max(view.pointed_at_s, key=lambda end_s: abs(end_s - view.cursor_s))
            view.go_to(frames[key] / FRAME_RATE_HZ)
            if modifiers & Qt.KeyboardModifier.ShiftModifier:
                view.select(far_end_s, view.cursor_s)
        else:
            event.ignore()

    def point_at(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        """The pointer's place as (seconds, height)."""
        point: QPointF = self.box.mapSceneToView(self.mapToScene(event.position().toPoint()))
        point.setX(
            round(point.x(), 9)
        )  # the view's transform leaves a last digit that depends on its history
        return point

    def begin_selecting(self, anchor_s: float) -> None:
        """Take over a drag that is under way, as a selection from `anchor_s`."""
        self._anchor_s, self._dragged = anchor_s, True

    def mousePressEvent(self, event: QMouseEvent) -> None:
        time_s, view = self.point_at(event).x(), self.document.view
        self._anchor_s, self._pressed_x, self._dragged = time_s, event.position().x(), False
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self._drawing:
            self._anchor_s, self.stroke = None, [self.point_at(event)]
            return
        near_s, far_s = sorted(view.pointed_at_s, key=lambda end: abs(end - time_s))
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._anchor_s, self._dragged = far_s, True
            self.document.view.select(far_s, time_s)
        elif view.selection_s and self._is_near(near_s, time_s):
            self._anchor_s = far_s

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.point_at(event)
        self.hovered.emit(point)
        if self.stroke:
            self.stroke.append(point)
            self.stroked.emit(self.stroke, False)
        elif self._anchor_s is None and not self._drawing:
            on_edge = any(self._is_near(end_s, point.x()) for end_s in self.document.view.selection_s or ())
            self.viewport().setCursor(Qt.CursorShape.SizeHorCursor if on_edge else Qt.CursorShape.ArrowCursor)
        elif self._anchor_s is None:
            return
        elif event.buttons() & Qt.MouseButton.MiddleButton:
            start_s, stop_s = self.document.view.visible_s
            shift_s = self._anchor_s - point.x()
            self.document.view.set_visible(start_s + shift_s, stop_s + shift_s)
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self._dragged = self._dragged or abs(event.position().x() - self._pressed_x) > GRAB_PX
            if self._dragged:
                self.document.view.select(self._anchor_s, point.x())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        stroke, self.stroke = self.stroke, []
        if stroke:
            self.stroked.emit(stroke, True)
        elif event.button() == Qt.MouseButton.LeftButton and self._anchor_s is not None:
            if not self._dragged:
                self.document.view.select(0, 0)
            self.document.view.set_cursor(self.point_at(event).x())
        self._anchor_s = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit(self.point_at(event))

    def wheelEvent(self, event: QWheelEvent) -> None:
        across, up = event.angleDelta().x() / 120, event.angleDelta().y() / 120
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(across) > abs(up):
            self.document.view.scroll(-_SCROLL_PER_NOTCH * (across or up))
        else:
            self.document.view.zoom(_ZOOM_PER_NOTCH**up, self.point_at(event).x())

    def leaveEvent(self, event: Any) -> None:
        self.hovered.emit(None)

    def _is_near(self, one_s: float, other_s: float) -> bool:
        return bool(abs(one_s - other_s) <= GRAB_PX * self.box.viewPixelSize()[0])
