"""The clean speech over the mixture."""

import numpy as np

from workbench.gui.document import Document
from workbench.gui.picture import Picture
from workbench.gui.theme import Colours
from workbench.gui.tracks.track import Track


class WaveformTrack(Track):
    title = "Waveform"
    height_share = 8

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.mixture, self.clean = self.add_curve(), self.add_curve()

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.mixture.setPen(colours.faint)
        self.clean.setPen(colours.blue)
        self.set_legend(colours, [("■", colours.blue, "recording"), ("■", colours.faint, "with noise")])

    def draw(self, picture: Picture) -> None:
        peak = 1e-6
        for curve, trace in ((self.clean, picture.clean), (self.mixture, picture.mixture)):
            curve.setVisible(trace is not None)
            if trace is not None:
                curve.setData(trace.times_s, trace.values, skipFiniteCheck=True)
                peak = max(peak, float(np.abs(trace.values).max()))
        self.plot.box.setYRange(-peak, peak, padding=0.02)
        tick = float(f"{0.52 * peak:.1g}")
        self.plot.set_ticks("left", [(value, f"{value:g}".replace("-", "−")) for value in (-tick, 0, tick)])
