"""Which frames to trust: Fujihara's CM, and Iyer's usable labels and detectors."""

from collections.abc import Mapping
from html import escape

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QPainter, QShowEvent

from workbench.engine.analysis.detectors import DETECTORS
from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.analysis.usable import classifiers_labelling
from workbench.engine.arrays import Floats
from workbench.engine.speakers.methods import CM_GROUPS
from workbench.gui.drawing.pictures import column_means
from workbench.gui.drawing.rasters import on_frames
from workbench.gui.picture import Picture
from workbench.gui.theme import Colours
from workbench.gui.tracks.track import Track

_ROWS_PER_LANE = 8
_SHORT_DETECTORS = ("sonor.", "vowel", "nasal", "semiv.", "v. bar", "v. fric.", "v. stop", "u. stop", "flat")


class ReliabilityTrack(Track):
    """CM and its two factors, each from 0 to 1."""

    title = "CM reliability"
    summary = "How far each frame can be trusted: near 1 for a clear voice, and near 0 for noise."
    parameter_groups = CM_GROUPS
    explanation = (
        "CM = <i>P</i>(speech | <i>x</i>) · <i>w</i>(F0). The first factor"
        " compares a speech and a noise GMM on the extracted harmonics. The second is the share of the"
        " spectrum that the tone model at F0 explains. The weighted methods count each frame by its CM."
    )
    height_share = 9
    least_height_px = 45

    def build(self) -> None:
        self.speech_posterior, self.f0_weight, self.cm = (self.add_curve() for _ in range(3))
        self.plot.box.setYRange(-0.2, 1.2, padding=0)
        self.plot.set_ticks("left", [(0, "0"), (1, "1")])

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.speech_posterior.setPen(colours.pen(colours.faint))
        style = Qt.PenStyle.DotLine if colours.line_px > 1 else Qt.PenStyle.SolidLine
        self.f0_weight.setPen(colours.pen(colours.orange, style=style))
        self.cm.setPen(colours.pen(colours.blue))
        self.cm.setBrush(colours.pale_blue)
        self.cm.setFillLevel(0)
        factors = [
            ("─", colours.faint, "speech posterior &nbsp;×"),
            ("┈" if colours.line_px > 1 else "─", colours.orange, "F0 weight"),
        ]
        self.set_legend([("■", colours.blue, "CM &nbsp;="), *factors])

    def draw(self, picture: Picture) -> None:
        for name in ("speech_posterior", "f0_weight", "cm"):
            values = np.where(picture.analysed, picture.means[name], np.nan)
            getattr(self, name).setData(picture.tracks.time_s, values, connect="finite")


class LaneTrack(Track):
    """Yes-or-no lanes, the first at the top."""

    height_share = 0

    def build(self) -> None:
        self.lanes = self.add_image()
        self.plot.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        self.plot.box.setYRange(0, 1, padding=0)

    def show_lanes(self, picture: Picture, lanes: Mapping[str, Floats]) -> None:
        """Shades are 0 between the lanes and where nothing is known, ½ for no and 1 for yes."""
        answers = np.stack(list(lanes.values())[::-1], axis=1)  # (columns, lanes), from the bottom up
        shades = (answers * np.float32(0.5) + 0.5) * picture.analysed[:, None]
        shades = np.repeat(shades, _ROWS_PER_LANE, axis=1)
        shades[:, ::_ROWS_PER_LANE] = 0
        self.lanes.show_raster(on_frames(shades, picture.frames))
        self.plot.set_ticks("left", [(1 - (row + 0.45) / len(lanes), name) for row, name in enumerate(lanes)])
        self.plot.setMinimumHeight(len(lanes) * (self.fontMetrics().height() - 1))


class UsableTrack(LaneTrack):
    """A lane for each classifier, and one for the truth where that is known."""

    title = "Usable speech"
    summary = "Which frames would identify the speaker by themselves."
    parameter_groups = ("usable", "lpcc", "vq")
    explanation = (
        "A frame is truly usable when its own speaker's codebook is nearer than the others': <i>d</i>(own) ="
        " min <i>d</i>. The others are everyone enrolled, or one rival; the legend says which each lane"
        " means. Name the true speaker in the Why panel to see the <b>truth</b>.</p><p>The paper's"
        " <b>k-NN</b> and <b>tree</b> know no speakers, so they can only tell which kinds of frame tend to"
        " be usable. Under the default preset they also drop pauses and frames that noise covers.</p><p>"
        "<b>Ours</b> is not in the paper. It knows the enrolled codebooks, though not who speaks, and keeps"
        " the frames where one codebook is clearly the nearest."
    )

    def build(self) -> None:
        super().build()
        self.forced = self.add_curve()
        for labels in (self.results.truth, self.results.truth.prediction):
            labels.changed.connect(self.redraw)

    def showEvent(self, event: QShowEvent) -> None:
        self.results.truth.want_prediction(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.results.truth.want_prediction(False)

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.lanes.shade(colours.surface, colours.border, colours.green)
        self.forced.setPen(colours.pen(colours.orange, 3))

    def draw(self, picture: Picture) -> None:
        truth, colours = self.results.truth, self.colours
        lanes = {"k-NN": picture.means["usable_knn"], "tree": picture.means["usable_tree"]}
        labellings = {classifiers_labelling(self.document.settings.setup.models): list(lanes)}
        for name, flags, labelling in (
            ("ours", truth.prediction.value, "against everyone"),
            ("truth", truth.usable.usable if truth.usable else None, truth.labelling),
        ):
            if flags is not None and len(flags) >= picture.frames.stop > 0:
                lanes[name] = column_means(flags, picture.frames)
                labellings.setdefault(labelling, []).append(name)
        self.show_lanes(picture, lanes)
        forced = [edit for edit in self.document.shown.notes.edits if edit.usable is not None]
        outlines = [
            [(edit.start, 0), (edit.start, 1), (edit.stop, 1), (edit.stop, 0), (edit.start, 0), (np.nan, 0)]
            for edit in forced
        ]
        frames, heights = np.array(outlines).reshape(-1, 2).T
        self.forced.setData((frames - 0.5) / FRAME_RATE_HZ, heights, connect="finite")
        meanings = " · ".join(f"{', '.join(names)}: {each}" for each, names in labellings.items())
        legend = [("■", colours.green, f"usable &nbsp;({escape(meanings)})")]
        if forced:
            legend.append(("□", colours.orange, "edited"))
        self.set_legend(legend)


class DetectorTrack(LaneTrack):
    """A lane for each detector of speech features."""

    title = "Feature detectors"
    summary = "The yes-or-no questions that the decision tree may ask of each frame."
    explanation = (
        "The status bar names the one under the pointer. Each compares"
        " the volume of the LPC envelope, VF = √Σ|<i>H</i>|², in two bands, or looks for an onset after a"
        " closure. The paper gives no bands or thresholds, so these are a reconstruction."
    )
    shown_at_first = False

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        self.lanes.shade(colours.surface, colours.window, colours.blue)

    def draw(self, picture: Picture) -> None:
        self.show_lanes(picture, dict(zip(_SHORT_DETECTORS, picture.means["detectors"].T, strict=True)))

    def reading(self, picture: Picture, time_s: float, height: float) -> str:
        return DETECTORS[int((1 - height) * len(DETECTORS))] if 0 < height <= 1 else ""
