"""Who spoke when. It is on show only for live sound."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from workbench.engine.speakers.turns import Turn
from workbench.gui.document import Document
from workbench.gui.picture import Picture
from workbench.gui.theme import LIGHT, Colours
from workbench.gui.tracks.track import Track


class TurnsTrack(Track):
    title = "Who spoke when"
    height_share = 0
    least_height_px = 22

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.strip = _Strip()
        self.plot.addItem(self.strip, ignoreBounds=True)
        self.plot.box.setYRange(0, 1, padding=0)

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.strip.colours = colours

    def draw(self, picture: Picture) -> None:
        self.setVisible(picture.turns is not None)
        self.strip.turns = picture.turns or ()
        self.strip.update()


class _Strip(pg.GraphicsObject):
    turns: Sequence[Turn] = ()
    colours = LIGHT

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_pixels = painter.transform()
        painter.resetTransform()  # so that the names are not stretched with the time axis
        for turn in self.turns:
            span = QRectF(turn.start_s, 0.05, turn.stop_s - turn.start_s, 0.9) & self.boundingRect()
            if span.isEmpty():
                continue
            box = to_pixels.mapRect(span).adjusted(1, 0, -1, 0)
            painter.fillRect(box, QColor(self.colours.pale_blue if turn.speaker else self.colours.window))
            painter.setPen(QColor(self.colours.text if turn.speaker else self.colours.muted))
            text = painter.fontMetrics().elidedText(
                turn.speaker or "no name", Qt.TextElideMode.ElideRight, int(box.width())
            )
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
