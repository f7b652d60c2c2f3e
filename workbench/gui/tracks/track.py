"""What every track has: a title line with a legend and its explanation, and a plot."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QToolButton, QVBoxLayout, QWhatsThis, QWidget

from workbench.gui.compute.results import Results
from workbench.gui.model.document import Document
from workbench.gui.picture import Picture, Raster
from workbench.gui.theme import LIGHT, Colours
from workbench.gui.tracks.plot import TimePlot
from workbench.gui.widgets.controls import flat_button, label, legend_text


class Track(QWidget):
    """A subclass names and explains itself, and gives `build`, `restyle` and `draw`."""

    title: str
    summary = ""
    """What it shows, in a plain sentence. The ? gives this first."""
    explanation: str
    """How that is computed, with the equation."""
    parameter_groups: tuple[str, ...] = ()
    """Those whose parameters change what it shows."""
    height_share: int
    least_height_px = 26
    shown_at_first = True
    plot_kind = TimePlot

    def __init__(self, document: Document, results: Results) -> None:
        super().__init__()
        self.document, self.results, self.colours = document, results, LIGHT
        self.plot = self.plot_kind(document, self.title)
        self.plot.setMinimumHeight(self.least_height_px)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.heading = label(self.title, role="heading")
        self._legend = QLabel(alignment=Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._legend.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.header = QHBoxLayout()
        self.header.addWidget(self.heading)
        self.header.addWidget(self._legend, 1)
        self.controls: list[QToolButton] = []
        self.help_button = self.add_control("?", f"What am I looking at? ({self.title})")
        self.help_button.clicked.connect(self._explain)
        self.fill_button = self.add_control("↕", f"Fill the view with this track, or show all ({self.title})")
        self.fill_button.setCheckable(True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 2)
        column.setSpacing(0)
        column.addLayout(self.header)
        column.addWidget(self.plot, 1)
        self.build()

    def build(self) -> None:
        """Make the plot's items, once."""
        raise NotImplementedError

    def draw(self, picture: Picture) -> None:
        """Give the items a new picture's data. It runs on the GUI thread, so it must be quick."""
        raise NotImplementedError

    def redraw(self) -> None:
        """For a track that also shows something that arrives after the picture."""
        if self.results.picture:
            self.draw(self.results.picture)

    def restyle(self, colours: Colours) -> None:
        """Set the items' pens. A subclass calls this one first."""
        self.colours = colours
        self.plot.restyle(colours)
        self.header.setContentsMargins(self.plot.axis_width_px, 1, self.plot.axis_width_px, 0)
        self.header.setSpacing(4)

    def set_brief(self, brief: bool) -> None:
        """Hide the controls, as presentation mode does."""
        for control in self.controls:
            control.setVisible(not brief)

    def has_content(self, picture: Picture | None) -> bool:
        """A track without any takes no room."""
        return True

    def reading(self, picture: Picture, time_s: float, height: float) -> str:
        """What lies under the pointer, beyond the values of its frame."""
        return ""

    def set_legend(self, entries: Sequence[tuple[str, str, str]]) -> None:
        """At the right of the title line; see `legend_text`."""
        self._legend.setText(legend_text(entries, self.colours.muted))

    def add_control(self, text: str, name: str) -> QToolButton:
        """A small button in the title line. `name` is its tooltip. Exported figures leave it out."""
        control = flat_button(text)
        control.setProperty("role", "small")
        control.setAccessibleName(name)
        control.setToolTip(name)
        self.header.insertWidget(1 + len(self.controls), control)
        self.controls.append(control)
        return control

    def add_curve(self) -> pg.PlotCurveItem:
        """An empty line, whose x values are seconds."""
        curve = pg.PlotCurveItem()
        curve.setSegmentedLineMode("on")
        self.plot.addItem(curve, ignoreBounds=True)
        return curve

    def add_image(self) -> "TrackImage":
        """An empty image, for a `Raster`."""
        image = TrackImage()
        self.plot.addItem(image, ignoreBounds=True)
        return image

    def _explain(self) -> None:
        below_button = self.help_button.mapToGlobal(self.help_button.rect().bottomRight())
        QWhatsThis.showText(below_button, f"<p><b>{self.summary}</b></p><p>{self.explanation}</p>", self)


class TrackImage(pg.ImageItem):
    """A `Raster` in a plot."""

    def shade(self, *colours: str) -> None:
        """The colours of the values 0 to 255, evenly spaced."""
        self.setLookupTable(pg.ColorMap(np.linspace(0, 1, len(colours)), colours).getLookupTable(nPts=256))

    def show_raster(self, raster: Raster | None, bottom: float = 0, top: float = 1) -> None:
        """Stretch it between these two heights. None hides the image."""
        self.setVisible(raster is not None)
        if raster is not None:
            self.setImage(raster.image, autoLevels=False)
            self.setRect(QRectF(raster.left_s, bottom, raster.width_s, top - bottom))
