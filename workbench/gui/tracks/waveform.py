"""The clean speech over the mixture."""

import math

import numpy as np
import pyqtgraph as pg

from workbench.gui.document import Document
from workbench.gui.picture import Picture
from workbench.gui.theme import Colours
from workbench.gui.tracks.track import Track


class WaveformTrack(Track):
    title = "Waveform"
    height_share = 8

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.mixture, self.clean, self.dropouts = self.add_curve(), self.add_curve(), self.add_curve()

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.mixture.setPen(colours.faint)
        self.clean.setPen(colours.blue)
        self.dropouts.setPen(pg.mkPen(colours.orange, width=2))
        self._colours = colours

    def draw(self, picture: Picture) -> None:
        peak = 1e-6
        for curve, trace in ((self.clean, picture.clean), (self.mixture, picture.mixture)):
            curve.setVisible(trace is not None)
            if trace is not None:
                curve.setData(trace.times_s, trace.values, skipFiniteCheck=True)
                peak = max(peak, float(np.abs(trace.values).max()))
        peak = 2 ** (math.ceil(3 * math.log2(peak)) / 3)  # in steps, so that the scale rests while scrolling
        self.plot.box.setYRange(-peak, peak, padding=0)
        tick = float(f"{0.52 * peak:.1g}")
        self.plot.set_ticks("left", [(value, f"{value:g}".replace("-", "−")) for value in (-tick, 0, tick)])
        marks_s = np.repeat(picture.dropouts_s, 2)
        self.dropouts.setData(marks_s, np.resize([-peak, peak], len(marks_s)), connect="pairs")
        legend = [("■", self._colours.blue, "recording")]
        legend += [("■", self._colours.faint, "with noise")] * (picture.mixture is not None)
        legend += [("┃", self._colours.orange, "samples dropped")] * bool(picture.dropouts_s)
        self.set_legend(self._colours, legend)
