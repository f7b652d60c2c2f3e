"""What each frame adds for the winner against a rival."""

from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.gui.formatting import number
from workbench.gui.picture import Picture
from workbench.gui.theme import Colours
from workbench.gui.tracks.track import Track

_MOST_NAME_PX = 90


class EvidenceTrack(Track):
    """Each frame's share of the winner's lead as a bar, and their running total as a line."""

    title = "Evidence"
    summary = "Which moments speak for the winner, and which for the rival."
    explanation = (
        "Frame <i>i</i> adds <i>w<sub>i</sub></i> (<i>s<sub>i</sub></i>(winner) −"
        " <i>s<sub>i</sub></i>(rival)) / Σ<i>w</i> to the winner's lead: upwards for the winner, downwards"
        " for the rival. The line is the running total. It ends at the difference of their scores, which"
        " against the runner-up is the margin. Choose the rival in the Why panel."
    )
    height_share = 8

    def build(self) -> None:
        self.for_winner, self.for_rival, self.running = (self.add_curve() for _ in range(3))
        self.end_label = pg.TextItem()
        self.plot.addItem(self.end_label, ignoreBounds=True)
        self.plot.box.setYRange(-1.15, 1.15, padding=0)
        self.plot.set_ticks("left", [(0, "0")])
        self.results.judge.pairwise_changed.connect(self.redraw)

    def has_content(self, picture: Picture | None) -> bool:
        return len(self.document.contents.speakers) > 1 and not self.document.shown.live

    def restyle(self, colours: Colours) -> None:
        super().restyle(colours)
        for curve, colour in ((self.for_winner, colours.blue), (self.for_rival, colours.orange)):
            curve.setPen(colour)
            curve.setBrush(colour)
            curve.setFillLevel(0)
        self.running.setPen(colours.pen(colours.text))
        self.end_label.setColor(colours.text)
        self.end_label.fill = pg.mkBrush(colours.surface)
        self.end_label.textItem.document().setDocumentMargin(0)
        self.end_label.setFont(self.font())

    def draw(self, picture: Picture) -> None:
        pairwise = self.results.judge.pairwise
        judged = pairwise.frames if pairwise else range(0)
        seen = range(max(picture.frames.start, judged.start), min(picture.frames.stop, judged.stop))
        for curve in (self.for_winner, self.for_rival, self.running, self.end_label):
            curve.setVisible(bool(seen))
        if not (pairwise and seen):
            self.set_legend([])
            return
        starts = np.arange(seen.start, seen.stop, picture.frames.step) - pairwise.frames.start
        gains, running = pairwise.gains[: seen.stop - pairwise.frames.start], pairwise.running_lead
        tallest, widest = (max(each, 1e-12) for each in pairwise.extents)
        times_s = (starts + pairwise.frames.start) / FRAME_RATE_HZ
        self.for_winner.setData(times_s, np.maximum.reduceat(gains, starts).clip(min=0) / tallest)
        self.for_rival.setData(times_s, np.minimum.reduceat(gains, starts).clip(max=0) / tallest)
        self.running.setData(times_s, running[starts] / widest)
        self._label_end(
            pairwise.frames[-1] / FRAME_RATE_HZ, float(running[-1]) / widest, number(running[-1], 2)
        )
        most_name_px = round(_MOST_NAME_PX * self.colours.type_scale)
        winner, rival = (
            escape(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, most_name_px))
            for name in (pairwise.winner, pairwise.rival)
        )
        colours = self.colours
        self.set_legend(
            [("▲", colours.blue, winner), ("▼", colours.orange, rival), ("─", colours.text, "running lead")]
        )

    def _label_end(self, time_s: float, height: float, text: str) -> None:
        """It hangs towards the axis, and lies left of the end where the view has no room on the right."""
        start_s, stop_s = self.document.view.visible_s
        room_px = (stop_s - time_s) / (stop_s - start_s) * self.plot.box.width()
        has_room = room_px > self.fontMetrics().horizontalAdvance(text) + 8
        self.end_label.setText(text)
        self.end_label.setAnchor((-0.1 if has_room else 1.05, -0.08 if height > 0 else 1.08))
        self.end_label.setPos(time_s, height)

    def reading(self, picture: Picture, time_s: float, height: float) -> str:
        pairwise, frame = self.results.judge.pairwise, round(time_s * FRAME_RATE_HZ)
        if pairwise is None or frame not in pairwise.frames:
            return ""
        row = pairwise.frames.index(frame)
        return f"adds {number(pairwise.gains[row], 4)}, lead so far {number(pairwise.running_lead[row], 2)}"
