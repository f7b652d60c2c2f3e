"""The tracks with a frequency axis: the spectrogram with F0 over it, and the extracted harmonics."""

import numpy as np
import pyqtgraph as pg

from workbench.engine.analysis.pitch import candidate_f0s_hz
from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.gui.document import Document
from workbench.gui.picture import BIN_HZ, DYNAMIC_RANGE_DB, Image, Picture
from workbench.gui.theme import Colours
from workbench.gui.tracks.track import Track
from workbench.gui.widgets import number

TOP_CHOICES_HZ = (2500, 5000, 8000)
_F0_TICKS_HZ = (50, 100, 200, 300, 400, 600, 800, 1200)
_F0_PADDING = 1.12


class FrequencyTrack(Track):
    """An image of levels by frequency."""

    least_height_px = 60
    top_hz = 5000

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.image = self.add_image()
        self.set_top(self.top_hz)

    def set_top(self, top_hz: int) -> None:
        self.top_hz = top_hz
        self.plot.box.setYRange(0, top_hz, padding=0)
        step_hz = 2000 if top_hz > 5000 else 1000
        self.plot.set_ticks("left", [(hz, f"{hz // 1000} kHz") for hz in range(step_hz, top_hz, step_hz)])

    def show_levels(self, picture: Picture, image: Image | None) -> None:
        self.image.show_columns(picture, image, -BIN_HZ / 2, (SAMPLE_RATE_HZ + BIN_HZ) / 2)

    def reading(self, picture: Picture, time_s: float, height: float) -> str:
        left_s, width_s = picture.extent_s
        row, column = round(height / BIN_HZ), int((time_s - left_s) / width_s * len(picture.frames))
        if not (0 <= row < len(picture.spectrogram) and 0 <= column < len(picture.frames)):
            return ""
        shade = int(picture.spectrogram[row, column])
        bound = {0: "≤ ", 255: "≥ "}.get(shade, "")
        return (
            f"{height:.0f} Hz at {bound}{number(picture.top_db + (shade / 255 - 1) * DYNAMIC_RANGE_DB, 0)} dB"
        )


class SpectrogramTrack(FrequencyTrack):
    """As in Praat, F0 has an axis of its own on the right."""

    title = "Spectrogram"
    height_share = 22

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.unvoiced_f0, self._halo, self.f0 = self.add_curve(), self.add_curve(), self.add_curve()

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.image.shade(colours.surface, colours.faint, colours.text)
        self.unvoiced_f0.setPen(pg.mkPen(colours.orange, dash=[1, 3]))
        self._halo.setPen(pg.mkPen(colours.surface, width=4))
        self.f0.setPen(pg.mkPen(colours.orange, width=2))
        self.plot.plotItem.getAxis("right").setTextPen(colours.orange)
        self.set_legend(
            colours, [("━", colours.orange, "PreFEst F0, voiced"), ("┈", colours.orange, "unvoiced")]
        )

    def draw(self, picture: Picture) -> None:
        self.show_levels(picture, picture.spectrogram)
        ticks = zip(self._height_of(np.array(_F0_TICKS_HZ, float)), _F0_TICKS_HZ, strict=True)
        self.plot.set_ticks(
            "right", [(height, f"{hz} Hz") for height, hz in ticks if 0 < height < self.top_hz]
        )
        for curve in (self.unvoiced_f0, self._halo, self.f0):
            curve.setVisible(picture.tracks is not None)
        if tracks := picture.tracks:
            heights = self._height_of(tracks.f0_hz)
            # A line across a jump would show pitches that were never found.
            glides = np.abs(np.diff(np.log2(tracks.f0_hz), append=0)) < 0.25
            voiced = glides & tracks.voiced & np.roll(tracks.voiced, -1)
            for curve, joined in (
                (self.unvoiced_f0, glides & ~voiced),
                (self._halo, voiced),
                (self.f0, voiced),
            ):
                curve.setData(tracks.time_s, heights, connect=joined, antialias=curve is self.f0)

    def _height_of(self, f0_hz: Floats) -> Floats:
        candidates_hz = candidate_f0s_hz(self.document.setup.parameters.pitch)
        low_hz, high_hz = candidates_hz[0] / _F0_PADDING, candidates_hz[-1] * _F0_PADDING
        heights: Floats = self.top_hz * np.log(f0_hz / low_hz) / np.log(high_hz / low_hz)
        return heights


class HarmonicsTrack(FrequencyTrack):
    title = "Extracted harmonics"
    height_share = 17

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.image.shade(colours.surface, colours.pale_blue, colours.blue, colours.text)
        self.set_legend(colours, [("■", colours.pale_blue, "weak"), ("■", colours.blue, "strong")])

    def draw(self, picture: Picture) -> None:
        self.show_levels(picture, picture.harmonics)
