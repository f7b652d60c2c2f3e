"""One of the engine's plots, drawn in the background at the widget's size."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.engine.support.progress import Progress
from workbench.gui.jobs import JobQueue
from workbench.gui.theme import Theme

if TYPE_CHECKING:
    from workbench.engine.study.experiments.rendering import Plot, RenderedPlot

_REACH_PX = 16
_SETTLE_MS = 60


class PlotView(QWidget):
    """Draws again when its size or the theme changes. Its marks can be clicked."""

    picked = Signal(object)
    """The meaning of the mark that was clicked."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.setMinimumSize(300, 200)
        self.setMouseTracking(True)
        self.setAccessibleName("Plot")
        self.queue = JobQueue(self, newest_only=True)
        self.make_plot: Callable[[], Plot] | None = None
        self.marks: list[tuple[float, float, object]] = []
        self._theme = theme
        self._image = QImage()
        self._draw_soon = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._draw_soon.timeout.connect(self._draw)
        theme.changed.connect(self._draw_soon.start)

    @property
    def busy(self) -> bool:
        """Whether a newer image is on its way."""
        return self._draw_soon.isActive() or self.queue.running is not None

    def show_plot(self, make_plot: "Callable[[], Plot] | None") -> None:
        """`make_plot` is called in the background, as is the slow import of matplotlib."""
        self.make_plot, self.marks = make_plot, []
        self.queue.cancel()
        if make_plot is None:
            self._image = QImage()
        self._draw_soon.start()
        self.update()

    def _draw(self) -> None:
        make_plot, colours = self.make_plot, self._theme.colours
        size_px, scale = (self.width(), self.height()), self.devicePixelRatio()
        if make_plot is None:
            return

        def work(_: Progress) -> Iterator["RenderedPlot"]:
            from workbench.engine.study.experiments.rendering import Ink, render_plot

            others = [each for each in Ink.series[3:] if each != colours.blue]
            series = (colours.blue, colours.orange, colours.green, *others)
            ink = Ink(colours.surface, colours.text, colours.border, series)
            yield render_plot(make_plot(), ink, size_px, scale)

        def show(rendered: "RenderedPlot") -> None:
            height, width, _ = rendered.rgba.shape
            self._image = QImage(rendered.rgba.data, width, height, QImage.Format.Format_RGBA8888).copy()
            self._image.setDevicePixelRatio(scale)
            self.marks = rendered.marks
            self.update()

        self.queue.submit("Plotting", work, show)

    def _meaning_at(self, point: QPointF) -> object:
        near = (((point - QPointF(x, y)).manhattanLength(), meaning) for x, y, meaning in self.marks)
        distance_px, meaning = min(near, key=lambda each: each[0], default=(0, None))
        return meaning if distance_px <= _REACH_PX else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over_mark = self._meaning_at(event.position()) is not None
        self.setCursor(Qt.CursorShape.PointingHandCursor if over_mark else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (meaning := self._meaning_at(event.position())) is not None:
            self.picked.emit(meaning)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._draw_soon.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.drawImage(0, 0, self._image)
            if self._image.isNull():
                painter.setPen(self.palette().placeholderText().color())
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), centred, "Plots appear here as cells finish.")
