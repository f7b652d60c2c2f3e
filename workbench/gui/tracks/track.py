"""What every track has: a title line with a legend, and a plot."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from workbench.gui.document import Document
from workbench.gui.picture import Image, Picture
from workbench.gui.theme import Colours
from workbench.gui.tracks.plot import AXIS_WIDTH_PX, TimePlot
from workbench.gui.widgets import label


class Track(QWidget):
    """A subclass names itself, and gives `restyle` and `draw`."""

    title: str
    height_share: int
    least_height_px = 36

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.plot = TimePlot(document, self.title)
        self.plot.setMinimumHeight(self.least_height_px)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.heading = label(self.title, role="heading")
        self._legend = QLabel()
        self.header = QHBoxLayout()
        self.header.setContentsMargins(AXIS_WIDTH_PX, 2, AXIS_WIDTH_PX, 1)
        self.header.addWidget(self.heading)
        self.header.addStretch()
        self.header.addWidget(self._legend)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 2)
        column.setSpacing(0)
        column.addLayout(self.header)
        column.addWidget(self.plot, 1)

    def restyle(self, colours: Colours) -> None:
        self.plot.restyle(colours)

    def draw(self, picture: Picture) -> None:
        raise NotImplementedError

    def reading(self, picture: Picture, time_s: float, height: float) -> str:
        """What lies under the pointer, beyond the values of its frame."""
        return ""

    def set_legend(self, colours: Colours, entries: Sequence[tuple[str, str, str]]) -> None:
        """Each entry is a symbol, its colour and its meaning."""
        parts = (
            f'<span style="color:{colour}">{symbol}</span> {meaning}' for symbol, colour, meaning in entries
        )
        self._legend.setText(f'<span style="color:{colours.muted}">{" &nbsp; ".join(parts)}</span>')

    def add_curve(self) -> pg.PlotCurveItem:
        curve = pg.PlotCurveItem()
        curve.setSegmentedLineMode("on")
        self.plot.addItem(curve, ignoreBounds=True)
        return curve

    def add_image(self) -> "TrackImage":
        image = TrackImage()
        self.plot.addItem(image, ignoreBounds=True)
        return image


class TrackImage(pg.ImageItem):
    def shade(self, *colours: str) -> None:
        """The colours of the values 0 to 255, evenly spaced."""
        self.setLookupTable(pg.ColorMap(np.linspace(0, 1, len(colours)), colours).getLookupTable(nPts=256))

    def show_columns(self, picture: Picture, image: Image | None, bottom: float, top: float) -> None:
        self.setVisible(image is not None)
        if image is not None:
            self.setImage(image, autoLevels=False)
            left_s, width_s = picture.extent_s
            self.setRect(QRectF(left_s, bottom, width_s, top - bottom))
