"""Who is louder in each frame, the speaker or the second talker."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from workbench.gui.formatting import number
from workbench.gui.picture import Picture
from workbench.gui.theme import Colours
from workbench.gui.tracks.track import Track

_SHOWN_DB = 30


class InterferenceTrack(Track):
    """It takes room only while there is a second talker."""

    title = "True TIR"
    summary = "Who is louder in each frame: the speaker above the line, and the second talker below it."
    explanation = (
        "The target-to-interferer ratio is TIR = 10 log<sub>10</sub>(<i>P</i><sub>speaker</sub> /"
        " <i>P</i><sub>talker</sub>) over 30 ms, before the noise and the codec. It is known only because the"
        " two were mixed here, so no method uses it."
    )
    height_share = 8
    least_height_px = 36

    def build(self) -> None:
        self.above, self.below = self.add_curve(), self.add_curve()
        self._even = pg.InfiniteLine(0, angle=0)
        self.plot.addItem(self._even, ignoreBounds=True)
        self.plot.box.setYRange(-_SHOWN_DB, _SHOWN_DB, padding=0.03)
        self.plot.set_ticks("left", [(0, "0 dB"), (20, "20"), (-20, "−20")])

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        for curve, ink, tint in (
            (self.above, colours.blue, colours.pale_blue),
            (self.below, colours.orange, colours.pale_orange),
        ):
            curve.setPen(colours.pen(ink))
            curve.setBrush(tint)
            curve.setFillLevel(0)
        self._even.setPen(colours.pen(colours.faint, style=Qt.PenStyle.SolidLine))
        self.set_legend(
            [("▲", colours.blue, "speaker louder"), ("▼", colours.orange, "second talker louder")]
        )

    def has_content(self, picture: Picture | None) -> bool:
        return picture is not None and picture.tir_db is not None

    def draw(self, picture: Picture) -> None:
        if picture.tir_db is not None:
            tir_db = np.nan_to_num(picture.tir_db)
            self.above.setData(picture.tracks.time_s, tir_db.clip(0, _SHOWN_DB))
            self.below.setData(picture.tracks.time_s, tir_db.clip(-_SHOWN_DB, 0))

    def reading(self, picture: Picture, time_s: float, height: float) -> str:
        if picture.tir_db is None or not picture.tracks.time_s[0] <= time_s <= picture.tracks.time_s[-1]:
            return ""
        tir_db = picture.tir_db[np.abs(picture.tracks.time_s - time_s).argmin()]
        return "" if np.isnan(tir_db) else f"TIR {number(tir_db, 1)} dB"
