"""The tracks with a frequency axis: the spectrogram with F0 over it, and the track under it."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QMenu, QToolButton

from workbench.engine.analysis.edits import UNVOICED, redrawn_f0
from workbench.engine.analysis.grid import FRAME_RATE_HZ, frames_between
from workbench.engine.analysis.pitch import candidate_f0s_hz
from workbench.engine.arrays import Floats
from workbench.gui.drawing.rasters import frequency_at
from workbench.gui.formatting import number
from workbench.gui.model.editing import redraw_f0
from workbench.gui.picture import LONGEST_DETAILED_S, Picture
from workbench.gui.theme import Colours
from workbench.gui.tracks.axes import F0_TICKS_HZ, F0Axis, frequency_ticks, glides
from workbench.gui.tracks.overlays import Overlays
from workbench.gui.tracks.track import Track
from workbench.gui.widgets.controls import add_action, label

LOWER_TITLES = {"harmonics": "Extracted harmonics", "salience": "F0 salience", "mask": "Speech mask"}
_SOURCE_TITLES = {
    "Mixture": "Spectrogram",
    "Clean": "Spectrogram, clean",
    "Harmonics": "Spectrogram, resynthesis",
}
_SKETCH_TITLE = "Spectrogram (zoom in to see the room and the codec)"
_LOWER_GROUPS = {"harmonics": ("pitch", "harmonics"), "salience": ("pitch",), "mask": ("adaptive",)}
_LOWER_SUMMARIES = {
    "harmonics": "What is left of the sound when only the harmonics of the voice are kept.",
    "salience": "How strongly each possible pitch is present over time.",
    "mask": "Where in time and frequency the voice is louder than the noise.",
}
_LOWER_EXPLANATIONS = {
    "harmonics": (
        "The spectrum's peak near each multiple of F0: <i>F<sub>l</sub></i> = argmax |<i>S</i>(<i>F</i>)|"
        " within <i>l</i>·F0·2<sup>±<i>r</i>/1200</sup>. Resynthesis, <i>s</i>(<i>t</i>) = Σ"
        " <i>A<sub>l</sub></i> cos(<i>ω<sub>l</sub>t</i> + <i>θ<sub>l</sub></i>), keeps these and drops the"
        " noise between them."
    ),
    "salience": (
        "PreFEst's F0 PDF, <i>w</i>(<i>F</i>): the weight of each tone model in the mixture"
        " <i>p</i>(<i>x</i>) = ∫ <i>w</i>(<i>F</i>) <i>p</i>(<i>x</i>|<i>F</i>) d<i>F</i> that best explains"
        " the frame's peaks."
    ),
    "mask": (
        "The share of each mel band's power that the adaptive method takes for speech: sigmoid(speech level"
        " − noise level), averaged over its UBM's components."
    ),
}


class FrequencyTrack(Track):
    """An image whose heights run from 0 to 1, with a colour bar in the title line."""

    least_height_px = 40

    def build(self) -> None:
        self.image = self.add_image()
        self.plot.box.setYRange(0, 1, padding=0)
        self.bar_ends = (label(role="muted"), label(role="muted"))
        self.colour_bar = QLabel()
        self.header.addSpacing(8)
        for widget in (self.bar_ends[0], self.colour_bar, self.bar_ends[1]):
            self.header.addWidget(widget)
        self._shading: object = None

    def show_scale(self, colour_map: str, own_colours: tuple[str, ...], ends: tuple[str, str]) -> None:
        """Colour the image and its bar. The map "grey" means `own_colours`, and `ends` label the bar."""
        for end, text in zip(self.bar_ends, ends, strict=True):
            end.setText(text)
        if (colour_map, own_colours) == self._shading:
            return
        self._shading = colour_map, own_colours
        if colour_map == "grey":
            self.image.shade(*own_colours)
        else:
            self.image.setLookupTable(pg.colormap.get(colour_map).getLookupTable(nPts=256))
        pixels = self.image.lut[:, :3].tobytes()
        shades = QImage(pixels, 256, 1, 3 * 256, QImage.Format.Format_RGB888)
        self.colour_bar.setPixmap(QPixmap.fromImage(shades.scaled(48, 9)))

    def level_ends(self, picture: Picture) -> tuple[str, str]:
        """The texts for the ends of a colour bar of levels."""
        return number(picture.top_db - picture.display.range_db, 0), f"{number(picture.top_db, 0)} dB"

    def reading(self, picture: Picture, time_s: float, height: float) -> str:
        if (shade := picture.spectrogram.shade_at(time_s, height)) is None:
            return ""
        bound = {0.0: "≤ ", 1.0: "≥ "}.get(shade, "")
        level_db = picture.top_db + (shade - 1) * picture.display.range_db
        return f"{frequency_at(np.array(height), picture.display):.0f} Hz at {bound}{number(level_db, 0)} dB"


class SpectrogramTrack(FrequencyTrack):
    """As in Praat, F0 has an axis of its own on the right."""

    title = "Spectrogram"
    summary = "How strong each frequency is over time, with the voice's pitch (F0) as a line."
    parameter_groups = ("pitch",)
    explanation = (
        "The level is 20 log<sub>10</sub> |<i>S</i>(<i>F</i>)|. The line, on the right-hand"
        " axis, is PreFEst's F0: argmax <i>w</i>(<i>F</i>), tracked over time, where <i>w</i> is the weight"
        " of the harmonic series on <i>F</i> in the best explanation of the frame's peaks. It is dotted"
        " where the frame is unvoiced."
    )
    height_share = 34

    def build(self) -> None:
        super().build()
        self.overlays = Overlays(self)
        self.unvoiced_f0, self._halo, self.f0, self.edited_f0, self._stroke = (
            self.add_curve() for _ in range(5)
        )
        self.pen_button = self.add_control("Draw F0", "Draw F0: drag over the spectrogram to redraw it (D)")
        self.pen_button.setCheckable(True)
        self.pen_button.setShortcut("D")
        self.pen_button.toggled.connect(self.plot.set_drawing)
        self.plot.stroked.connect(self._follow_stroke)

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.overlays.restyle(colours)
        self.unvoiced_f0.setPen(colours.pen(colours.orange, style=Qt.PenStyle.DotLine))
        self._halo.setPen(colours.pen(colours.surface, 4))
        self.f0.setPen(colours.pen(colours.orange, 2))
        for curve in (self.edited_f0, self._stroke):
            curve.setPen(colours.pen(colours.green, 4))
        self.plot.plotItem.getAxis("right").setTextPen(colours.orange)

    def draw(self, picture: Picture) -> None:
        colours, tracks = self.colours, picture.tracks
        is_sketch = picture.sketched and picture.display.source == "Mixture"
        self.heading.setText(_SKETCH_TITLE if is_sketch else _SOURCE_TITLES[picture.display.source])
        self.show_scale(
            picture.display.colour_map,
            (colours.surface, colours.faint, colours.text),
            self.level_ends(picture),
        )
        self.image.show_raster(picture.spectrogram)
        self.plot.set_ticks("left", frequency_ticks(picture.display))
        axis = F0Axis.of(self.document.settings)
        self.plot.set_ticks("right", axis.ticks())
        edits = [edit for edit in self.document.shown.notes.edits if edit.f0_hz]
        overlaid = self.overlays.draw(picture)
        legend = [("━", colours.orange, "F0" if overlaid else "PreFEst F0"), *overlaid]
        if edits:
            legend.append(("▬", colours.green, "edited"))
        start_s, stop_s = picture.viewport.visible_s
        if not picture.analysed[(start_s <= tracks.time_s) & (tracks.time_s < stop_s)].all():
            legend = [("", "", "not all analysed: press F5" if self.results.stopped else "analysing…")]
        self.set_legend(legend)
        self._stroke.setVisible(bool(self.plot.stroke))
        self._halo.setVisible(not self.overlays.reference.isVisible())  # it would hide the reference
        self.edited_f0.setVisible(bool(edits))
        heights = axis.heights(tracks.f0_hz)
        joins = picture.analysed & np.roll(picture.analysed, -1) & glides(tracks.f0_hz)
        voiced = joins & tracks.voiced & np.roll(tracks.voiced, -1)
        for curve, joined in ((self.unvoiced_f0, joins & ~voiced), (self._halo, voiced), (self.f0, voiced)):
            curve.setData(tracks.time_s, heights, connect=joined, antialias=curve is self.f0)
        if edits:
            every_frame = range(picture.frames.start, picture.frames.stop)
            drawn_hz = redrawn_f0(edits, every_frame)[:: picture.frames.step]
            drawn_hz[drawn_hz == UNVOICED] = np.nan
            edges_s = (tracks.time_s[:, None] + np.array([-0.4, 0.4]) / FRAME_RATE_HZ).ravel()
            self.edited_f0.setData(edges_s, np.repeat(axis.heights(drawn_hz), 2), connect="finite")

    def reading(self, picture: Picture, time_s: float, height: float) -> str:
        parts = [super().reading(picture, time_s, height), *self.overlays.reading(picture, time_s)]
        return "  ·  ".join(filter(None, parts))

    def _follow_stroke(self, points: list[QPointF], finished: bool) -> None:
        times_s, heights = np.array(sorted((point.x(), point.y()) for point in points)).T
        self._stroke.setData(times_s, heights)
        self._stroke.setVisible(not finished)
        if finished:
            frames = frames_between(times_s[0], times_s[-1] + 1 / FRAME_RATE_HZ, self.document.shown.frames)
            drawn = np.interp(np.array(frames) / FRAME_RATE_HZ, times_s, heights.clip(0, 1))
            redraw_f0(self.document, frames.start, F0Axis.of(self.document.settings).f0s_hz(drawn).tolist())


class HarmonicsTrack(FrequencyTrack):
    """The extracted harmonics, the F0 salience or the speech mask, as the display says."""

    title = LOWER_TITLES["harmonics"]
    summary, explanation = _LOWER_SUMMARIES["harmonics"], _LOWER_EXPLANATIONS["harmonics"]
    parameter_groups = _LOWER_GROUPS["harmonics"]
    height_share = 12

    def build(self) -> None:
        super().build()
        menu = QMenu(self)
        for lower, title in LOWER_TITLES.items():
            add_action(menu, title, partial(self.document.settings.set_display, lower=lower))
        switch = self.add_control("Show ▾", "Show harmonics, F0 salience or the speech mask")
        switch.setMenu(menu)
        switch.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def draw(self, picture: Picture) -> None:
        colours, lower = self.colours, picture.display.lower
        self.heading.setText(LOWER_TITLES[lower])
        self.summary, self.explanation = _LOWER_SUMMARIES[lower], _LOWER_EXPLANATIONS[lower]
        self.parameter_groups = _LOWER_GROUPS[lower]
        ends = {"salience": ("0", "1"), "mask": ("noise", "speech")}.get(lower) or self.level_ends(picture)
        blues = [colours.surface, colours.pale_blue, colours.blue]
        if lower != "mask":
            blues.append(colours.text)
        self.show_scale(picture.display.colour_map, tuple(blues), ends)
        self.image.show_raster(picture.lower)
        self.set_legend([] if picture.lower else [("", "", f"zoom in to {LONGEST_DETAILED_S} s or less")])
        ticks = frequency_ticks(picture.display)
        if lower == "salience":
            log_hz = np.log(self._candidates_hz())
            row_middles = (np.arange(len(log_hz)) + 0.5) / len(log_hz)
            heights = np.interp(np.log(F0_TICKS_HZ), log_hz, row_middles, left=-1, right=-1)
            ticks = [
                (height, f"{hz} Hz")
                for height, hz in zip(heights, F0_TICKS_HZ, strict=True)
                if 0 < height < 0.92
            ]
        self.plot.set_ticks("left", ticks)

    def reading(self, picture: Picture, time_s: float, height: float) -> str:
        if picture.display.lower == "harmonics":
            return super().reading(picture, time_s, height)
        if picture.lower is None or (shade := picture.lower.shade_at(time_s, height)) is None:
            return ""
        if picture.display.lower == "mask":
            return f"{frequency_at(np.array(height), picture.display):.0f} Hz is {shade:.0%} speech"
        candidates_hz = self._candidates_hz()
        return f"{candidates_hz[int(height * len(candidates_hz))]:.0f} Hz has weight {shade**2:.2f}"

    def _candidates_hz(self) -> Floats:
        return candidate_f0s_hz(self.document.settings.setup.parameters.pitch)
