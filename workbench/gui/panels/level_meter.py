"""The level of the sound that is coming in."""

import math

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.gui.formatting import number
from workbench.gui.sound.capture import Capture
from workbench.gui.theme import Theme

_POLL_MS = 50
_METER_RANGE_DB = 60


class LevelMeter(QWidget):
    """The peak level from −60 dB to full scale, in orange from the moment that the input clips."""

    def __init__(self, capture: Capture, theme: Theme) -> None:
        super().__init__()
        self._capture, self._theme = capture, theme
        self.setAccessibleName("Input level")
        self.setMinimumWidth(200)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self.update)
        capture.started.connect(self._poll.start)
        capture.ended.connect(self._poll.stop)
        capture.ended.connect(lambda: self.update())

    def sizeHint(self) -> QSize:
        return QSize(self.minimumWidth(), self.fontMetrics().height() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        run, colours = self._capture.run, self._theme.colours
        peak_db = 20 * math.log10(max(run.peak if run else 0, 10 ** (-_METER_RANGE_DB / 20)))
        clipped = bool(run and run.clipped)
        reading = "clipped" if clipped else f"{number(peak_db, 0)} dB" if run else "mic off"
        reading_px = self.fontMetrics().horizontalAdvance("−60 dB") + 14
        bar = QRectF(0, 4, self.width() - reading_px, self.height() - 8)
        with QPainter(self) as painter:
            painter.fillRect(bar, QColor(colours.border))
            bar.setWidth(bar.width() * min(1 + peak_db / _METER_RANGE_DB, 1))
            painter.fillRect(bar, QColor(colours.orange if clipped else colours.green))
            painter.setPen(QColor(colours.orange if clipped else colours.muted))
            painter.drawText(
                self.rect(), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, reading
            )
