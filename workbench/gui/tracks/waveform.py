"""The clean speech over the mixture."""

import math

import numpy as np
import pyqtgraph as pg

from workbench.gui.picture import Picture, Trace
from workbench.gui.theme import Colours
from workbench.gui.tracks.track import Track


class WaveformTrack(Track):
    """Also marks where the sound system dropped samples."""

    title = "Waveform"
    summary = "How loud the recording is over time, and how loud as it is heard in the chosen condition."
    explanation = (
        "The mixture is <i>x</i> = <i>s</i> + <i>k</i>·<i>n</i>, with <i>k</i> ="
        " √(<i>P<sub>s</sub></i>/<i>P<sub>n</sub></i>) · 10<sup>−SNR/20</sup> and the powers taken over the"
        " whole recording."
    )
    height_share = 6

    def build(self) -> None:
        self.mixture, self.clean, self.dropouts = self.add_curve(), self.add_curve(), self.add_curve()

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.mixture.setPen(colours.faint)
        self.clean.setPen(colours.blue)
        self.dropouts.setPen(pg.mkPen(colours.orange, width=2))

    def draw(self, picture: Picture) -> None:
        peak = 1e-6
        for curve, trace in ((self.clean, picture.clean), (self.mixture, picture.mixture)):
            curve.setVisible(trace is not None)
            if trace is not None:
                show_trace(curve, trace)
                peak = max(peak, trace.peak)
        peak = 2 ** (math.ceil(3 * math.log2(peak)) / 3)  # in steps, so that the scale rests while scrolling
        self.plot.box.setYRange(-peak, peak, padding=0)
        tick = float(f"{0.52 * peak:.1g}")
        self.plot.set_ticks("left", [(value, f"{value:g}".replace("-", "−")) for value in (0, -tick, tick)])
        marks_s = np.repeat(picture.dropouts_s, 2)
        self.dropouts.setData(marks_s, np.resize([-peak, peak], len(marks_s)), connect="pairs")
        legend = [("■", self.colours.blue, "recording")]
        if picture.mixture is not None:
            legend.append(("■", self.colours.faint, "as heard"))
        if picture.dropouts_s:
            legend.append(("┃", self.colours.orange, "samples dropped"))
        self.set_legend(legend)


def show_trace(curve: pg.PlotCurveItem, trace: Trace) -> None:
    """As a line through the samples, or else as a zigzag between each column's lowest and highest."""
    if trace.lows is trace.highs:
        curve.setData(trace.times_s, trace.lows, skipFiniteCheck=True)
    else:
        zigzag = np.stack([trace.lows, trace.highs], 1).ravel()
        curve.setData(np.repeat(trace.times_s, 2), zigzag, skipFiniteCheck=True)
