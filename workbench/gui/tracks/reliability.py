"""Which frames to trust: Fujihara's CM and Iyer's usable labels."""

import numpy as np
from PySide6.QtGui import QPainter

from workbench.gui.document import Document
from workbench.gui.picture import Picture
from workbench.gui.theme import Colours
from workbench.gui.tracks.track import Track


class ReliabilityTrack(Track):
    title = "CM reliability"
    height_share = 10

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.speech_posterior, self.f0_weight, self.cm = (self.add_curve() for _ in range(3))
        self.plot.box.setYRange(-0.14, 1.14, padding=0)
        self.plot.set_ticks("left", [(0, "0"), (0.5, "0.5"), (1, "1")])

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.speech_posterior.setPen(colours.faint)
        self.f0_weight.setPen(colours.orange)
        self.cm.setPen(colours.blue)
        self.cm.setBrush(colours.pale_blue)
        self.cm.setFillLevel(0)
        factors = [("─", colours.faint, "speech posterior &nbsp;×"), ("─", colours.orange, "F0 weight")]
        self.set_legend(colours, [("■", colours.blue, "CM &nbsp;="), *factors])

    def draw(self, picture: Picture) -> None:
        for name in ("speech_posterior", "f0_weight", "cm"):
            curve = getattr(self, name)
            curve.setVisible(picture.tracks is not None)
            if picture.tracks:
                curve.setData(picture.tracks.time_s, getattr(picture.tracks, name), skipFiniteCheck=True)


class UsableTrack(Track):
    title = "Usable speech"
    height_share = 0
    least_height_px = 18

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.knn = self.add_image()
        self.plot.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        self.plot.box.setYRange(0, 1, padding=0)
        self.plot.set_ticks("left", [(0.5, "k-NN")])

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.knn.shade(colours.border, colours.green)
        self.set_legend(colours, [("■", colours.green, "usable"), ("■", colours.border, "unusable")])

    def draw(self, picture: Picture) -> None:
        labels = picture.tracks.usable_knn[None] * np.uint8(255) if picture.tracks else None
        self.knn.show_columns(picture, labels, 0.08, 0.92)
