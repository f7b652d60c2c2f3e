"""Rows of labelled stretches, painted as one item."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QTransform

from workbench.engine.analysis.labels import Label
from workbench.engine.arrays import Floats
from workbench.gui.theme import LIGHT

_MOST_DRAWN = 400  # in a row; more would be thinner than their borders
_LEAST_TEXT_PX = 7
_UNDERLINE_PX = 2.5
_TEXT_SCALE = 0.9


@dataclass(frozen=True, eq=False)
class Row:
    """A tier, or one voice's turns."""

    name: str
    labels: Sequence[Label]
    """In order of their starts."""
    fill: str = "pale_blue"
    """The name of one of the theme's colours."""
    editable: bool = True
    underlined: Sequence[Label] = ()
    hatched: Sequence[Label] = ()
    """Stretches that are marked under and over the labels."""

    @cached_property
    def ends_s(self) -> Floats:
        """(labels, 2): their starts and stops."""
        return _ends_of(self.labels)

    @cached_property
    def _marks(self) -> list[tuple[Sequence[Label], Floats]]:
        return [
            (self.labels, self.ends_s),
            *((each, _ends_of(each)) for each in (self.underlined, self.hatched)),
        ]

    def seen_in(self, view: QRectF) -> list[list[Label]]:
        """The labels, the underlined and the hatched, cut to the view and thinned where they crowd it."""
        return [_seen(labels, ends_s, view.left(), view.right()) for labels, ends_s in self._marks]


class Strip(pg.GraphicsObject):
    """Row `n` lies between the heights −n and −n − 1."""

    rows: Sequence[Row] = ()
    outlined: tuple[int, Label] | None = None
    """A row's number and the label that is chosen in it, or where it is being dragged to."""
    colours = LIGHT

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_pixels, view, colours = painter.transform(), self.boundingRect(), self.colours
        painter.resetTransform()  # so that the texts are not stretched with the time axis
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * _TEXT_SCALE)
        painter.setFont(font)
        for number, row in enumerate(self.rows):
            labels, underlined, hatched = row.seen_in(view)
            for label in labels:
                self._paint_label(
                    painter, _box(label, number, to_pixels), label.text, getattr(colours, row.fill)
                )
            for label in hatched:
                box = _box(label, number, to_pixels)
                painter.fillRect(box, QBrush(QColor(colours.text), Qt.BrushStyle.BDiagPattern))
            for label in underlined:
                box = _box(label, number, to_pixels)
                box.setTop(box.bottom() - _UNDERLINE_PX * colours.line_px)
                painter.fillRect(box.translated(0, 1), QColor(colours.purple))
        if self.outlined:
            number, label = self.outlined
            painter.setPen(colours.pen(colours.text, 2))
            for part in _seen([label], _ends_of([label]), view.left(), view.right()):
                painter.drawRect(_box(part, number, to_pixels))

    def _paint_label(self, painter: QPainter, box: QRectF, text: str, fill: str) -> None:
        painter.setPen(QColor(self.colours.text))
        if box.width() == 0:
            painter.drawLine(box.topLeft(), box.bottomLeft())
            box.adjust(3, 0, painter.fontMetrics().horizontalAdvance(text) + 6, 0)
        else:
            box.setWidth(max(box.width() - 1.5, 0.5))
            painter.fillRect(box, QColor(fill))
            if QColor(fill).value() > 128:  # a bright fill needs dark text in either theme
                painter.setPen(QColor(LIGHT.text))
        if text and box.width() > _LEAST_TEXT_PX:
            elide = Qt.TextElideMode.ElideRight
            short = painter.fontMetrics().elidedText(" ".join(text.split()), elide, int(box.width()))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, short)


def _box(label: Label, row_number: int, to_pixels: QTransform) -> QRectF:
    return to_pixels.mapRect(QRectF(label.start_s, -row_number - 0.94, label.stop_s - label.start_s, 0.88))


def _ends_of(labels: Sequence[Label]) -> Floats:
    return np.array([label[:2] for label in labels]).reshape(-1, 2)


def _seen(labels: Sequence[Label], ends_s: Floats, left_s: float, right_s: float) -> list[Label]:
    starts_s, stops_s = ends_s.T
    seen = np.flatnonzero((stops_s >= left_s) & (starts_s <= right_s))
    if len(seen) > _MOST_DRAWN:
        drawn = _merged(starts_s[seen], stops_s[seen], right_s - left_s)
    else:
        drawn = [labels[each] for each in seen.tolist()]
    return [Label(max(start_s, left_s), min(stop_s, right_s), text) for start_s, stop_s, text in drawn]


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
