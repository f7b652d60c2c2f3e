"""The tracks of named stretches: who spoke when, and annotation tiers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from workbench.engine.analysis.labels import Label
from workbench.engine.arrays import Floats
from workbench.gui.picture import Picture
from workbench.gui.theme import LIGHT, Colours
from workbench.gui.tracks.plot import AXIS_WIDTH_PX
from workbench.gui.tracks.track import Track

_MOST_DRAWN = 400  # in a row; more would be thinner than their borders


class IntervalTrack(Track):
    """Rows of labelled stretches. A double click selects one."""

    height_share = 0

    def build(self) -> None:
        self.strip = _Strip()
        self.plot.addItem(self.strip, ignoreBounds=True)
        self.plot.double_clicked.connect(self._select)

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.strip.colours = colours

    def show_rows(self, names: Sequence[str], rows: Sequence[Sequence[Label]]) -> None:
        """A row of labels for each of `names`, from the top down."""
        metrics = self.fontMetrics()
        self.strip.show_rows(rows)
        self.plot.box.setYRange(-len(rows), 0, padding=0)
        self.plot.setMinimumHeight(min(len(rows), 4) * (metrics.height() + 4))
        short = (metrics.elidedText(name, Qt.TextElideMode.ElideRight, AXIS_WIDTH_PX - 6) for name in names)
        self.plot.set_ticks("left", [(-row - 0.5, name) for row, name in enumerate(short)])

    def _select(self, point: QPointF) -> None:
        for labels in self.strip.rows[int(-point.y()) :][:1]:
            for label in (each for each in labels if each.start_s <= point.x() <= each.stop_s):
                self.document.view.select(label.start_s, label.stop_s)


class TurnsTrack(IntervalTrack):
    """The speakers' turns, wherever the picture has them."""

    title = "Who spoke when"
    summary = "Who is heard at each moment."
    explanation = (
        "While live, the present turn's last 4 s are identified five times a second. When the newest sound"
        " favours someone else, the turn is cut at the frame <i>t</i> that maximises"
        " Σ<sub><i>i</i> ≥ <i>t</i></sub> <i>w<sub>i</sub></i> (new speaker's score − old speaker's)."
    )

    def has_content(self, picture: Picture | None) -> bool:
        return picture is not None and picture.turns is not None

    def draw(self, picture: Picture) -> None:
        labels = [
            Label(turn.start_s, turn.stop_s, turn.speaker if turn.enrolled else "")
            for turn in picture.turns or ()
        ]
        self.show_rows([""], [labels])


class TiersTrack(IntervalTrack):
    """A row for each tier of the shown recording."""

    title = "Labels"
    summary = "Imported tiers and your own labels, of which a double click selects one."
    explanation = (
        "The Labels panel gives each"
        " text's usable share and mean CM: Σ CM<sub><i>i</i></sub> / <i>n</i> over its <i>n</i> frames."
    )
    _shown: object = None

    def has_content(self, picture: Picture | None) -> bool:
        return bool(self.document.shown.notes.tiers)

    def draw(self, picture: Picture) -> None:
        if (tiers := self.document.shown.notes.tiers) != self._shown:
            self._shown = tiers
            self.show_rows([tier.name for tier in tiers], [tier.labels for tier in tiers])


class _Strip(pg.GraphicsObject):
    rows: Sequence[Sequence[Label]] = ()
    colours = LIGHT

    def show_rows(self, rows: Sequence[Sequence[Label]]) -> None:
        self.rows = rows
        self._ends_s = [np.array([label[:2] for label in labels]).reshape(-1, 2) for labels in rows]
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_pixels, view = painter.transform(), self.boundingRect()
        painter.resetTransform()  # so that the texts are not stretched with the time axis
        for row, labels in enumerate(self.rows):
            starts_s, stops_s = self._ends_s[row].T
            seen = np.flatnonzero((stops_s >= view.left()) & (starts_s <= view.right()))
            if len(seen) > _MOST_DRAWN:
                drawn = _merged(starts_s[seen], stops_s[seen], view.width())
            else:
                drawn = [labels[each] for each in seen.tolist()]
            for start_s, stop_s, text in drawn:
                start_s, stop_s = max(start_s, view.left()), min(stop_s, view.right())
                box = to_pixels.mapRect(QRectF(start_s, -row - 0.94, stop_s - start_s, 0.88))
                self._paint_label(painter, box, text)

    def _paint_label(self, painter: QPainter, box: QRectF, text: str) -> None:
        painter.setPen(QColor(self.colours.text if text else self.colours.muted))
        if box.width() == 0:
            painter.drawLine(box.topLeft(), box.bottomLeft())
            box.adjust(3, 0, painter.fontMetrics().horizontalAdvance(text) + 6, 0)
        else:
            box.setWidth(max(box.width() - 1.5, 0.5))
            painter.fillRect(box, QColor(self.colours.pale_blue if text else self.colours.window))
        if box.width() > 7:
            short = painter.fontMetrics().elidedText(
                " ".join(text.split()) or "no name", Qt.TextElideMode.ElideRight, int(box.width())
            )
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, short)


def _merged(starts_s: Floats, stops_s: Floats, visible_s: float) -> list[Label]:
    """Labels with no gap between them that could be seen, as one each."""
    reached_s = np.maximum.accumulate(stops_s)
    gaps_s = starts_s[1:] - reached_s[:-1]
    lasts = np.append(np.flatnonzero(gaps_s > visible_s / _MOST_DRAWN), len(starts_s) - 1)
    firsts = np.append(0, lasts[:-1] + 1)
    return [
        Label(starts_s[first], reached_s[last], f"{last - first + 1:,} labels" if last > first else "…")
        for first, last in zip(firsts, lasts, strict=True)
    ]
