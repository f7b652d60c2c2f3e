"""The frame under the cursor, and every number that went into its results."""

import math
from collections.abc import Iterator

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QTreeWidgetItem, QVBoxLayout, QWidget

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.analysis.inspection import FrameDetail, inspect_frame
from workbench.engine.analysis.spectrum import decibels
from workbench.engine.audio.conditions import Condition
from workbench.engine.support.progress import Progress
from workbench.gui.compute.derived import Derived
from workbench.gui.compute.results import Results
from workbench.gui.formatting import number, times_text
from workbench.gui.model.document import Document
from workbench.gui.theme import Theme
from workbench.gui.tracks.chart import Chart
from workbench.gui.widgets.controls import TableWidget, label

_MOST_SCORES = 30
_RANGE_DB = 85


class Inspector(QWidget):
    """Three charts, the working of CM and the usable vote, and the scores. It rests while hidden."""

    def __init__(self, document: Document, results: Results, theme: Theme) -> None:
        super().__init__()
        self._document, self._results, self._theme = document, results, theme
        self._detail: Derived[FrameDetail] = Derived(self, "Inspecting")
        self._detail.changed.connect(self._show)
        self.spectrum = Chart("Spectrum, dB", " Hz")
        self.pdf = Chart("F0 PDF, Hz", "")
        self.tones = Chart("Fit, Hz", "")
        self.bands = pg.BarGraphItem(x0=[], x1=[], y0=-200, height=400)
        self.spectrum.plot.addItem(self.bands, ignoreBounds=True)
        self.clean, self.mixture, self.envelope, self.extracted = (
            self.spectrum.add_curve() for _ in range(4)
        )
        self.picked = pg.ScatterPlotItem(size=6, pen=None)
        self.spectrum.plot.addItem(self.picked, ignoreBounds=True)
        self.clean_f0, self.f0, self.f0_pdf = (self.pdf.add_curve() for _ in range(3))
        self.observed, self.fitted = self.tones.add_curve(), self.tones.add_curve()
        self.tones.plot.hideAxis("left")
        self.heading, self.working = label(role="heading"), label(wrap=True)
        self.working.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.scores = TableWidget(
            "Each speaker's score in this frame", columns=2, hint="No score in this frame."
        )
        self.scores.setHeaderHidden(False)
        self.scores.setMinimumHeight(8 * self.fontMetrics().height())
        self.spectrum.plot.setMinimumHeight(7 * self.fontMetrics().height())
        fit = QHBoxLayout()
        fit.addWidget(self.pdf)
        fit.addWidget(self.tones)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 6, 10, 8)
        column.addWidget(self.heading)
        column.addWidget(self.spectrum, 3)
        column.addWidget(self.working)
        column.addLayout(fit, 2)
        column.addWidget(self.scores, 1)
        for signal in (document.view.cursor_changed, results.analysis_changed):
            signal.connect(self._inspect)
        results.judge.changed.connect(self._show_scores)
        theme.changed.connect(self._restyle)
        self._restyle()

    @property
    def detail(self) -> FrameDetail | None:
        """Of the frame on show."""
        return self._detail.value

    def showEvent(self, event: QShowEvent) -> None:
        self._inspect()

    def _restyle(self) -> None:
        colours, dashed = self._theme.colours, Qt.PenStyle.DashLine
        self.bands.setOpts(brush=colours.pale_blue, pen=colours.pale_blue)
        self.picked.setBrush(colours.blue)
        for curves, pen in (
            ((self.mixture, self.observed), colours.pen(colours.muted)),
            ((self.clean,), colours.pen(colours.green)),
            ((self.envelope,), colours.pen(colours.text, style=dashed)),
            ((self.extracted,), colours.pen(colours.orange, 2)),
            ((self.f0,), colours.pen(colours.orange, 4)),
            ((self.clean_f0,), colours.pen(colours.green, 4)),
            ((self.f0_pdf, self.fitted), colours.pen(colours.blue, 2)),
        ):
            for curve in curves:
                curve.setPen(pen)
        marks = [
            ("●", colours.blue, "harmonics"),
            ("▮", colours.pale_blue, "searched"),
            ("─", colours.green, "clean"),
        ]
        envelopes = [("╌", colours.text, "LPC"), ("━", colours.orange, "LPC&nbsp;extracted")]
        self.spectrum.restyle(colours, marks + envelopes)
        self.pdf.restyle(colours, [("┃", colours.orange, "F0"), ("┃", colours.green, "clean")])
        self.tones.restyle(colours, [("─", colours.muted, "peaks"), ("━", colours.blue, "tone&nbsp;models")])

    def _inspect(self) -> None:
        analysed, frame = self._results.analysed, self._document.view.cursor_frame
        if analysed is None or frame not in analysed.analysis.frames:
            self._detail.forget()
        elif self.isVisible():

            def work(_: Progress) -> Iterator[FrameDetail]:
                yield inspect_frame(analysed.analysis, frame)

            self._detail.compute(work, subject=self._results.loader.subject)

    def _show(self) -> None:
        detail = self.detail
        for chart in (self.spectrum, self.pdf, self.tones):
            chart.plot.plotItem.vb.childGroup.setVisible(detail is not None)
        self._show_scores()
        self.heading.setText(
            f"Frame {detail.frame}, at {times_text(detail.frame / FRAME_RATE_HZ, decimals=2)}"
            if detail
            else "No frame"
        )
        self.working.setText(
            _working(detail, self._document.settings.condition)
            if detail
            else "Click in a track; ← and → step by frame."
        )
        if detail:
            self._show_spectrum(detail)
            self._show_fit(detail)

    def _show_spectrum(self, detail: FrameDetail) -> None:
        hz, picture = detail.frequencies_hz, self._results.picture
        loudest_db = max(picture.top_db if picture else -math.inf, float(detail.spectrum_db.max()))
        top_db = 10 * math.ceil(loudest_db / 10) + 3  # in steps, so that the scale rests from frame to frame
        self.spectrum.plot.setRange(
            xRange=(0, self._document.settings.display.top_hz), yRange=(top_db - _RANGE_DB, top_db), padding=0
        )
        self.bands.setOpts(x0=detail.search_bands_hz[:, 0], x1=detail.search_bands_hz[:, 1])
        self.picked.setData(
            detail.harmonics.frequency_hz[0], decibels(np.square(detail.harmonics.amplitude[0]))
        )
        self.clean.setVisible(detail.clean is not None)
        clean_db = detail.clean.spectrum_db if detail.clean else detail.spectrum_db
        for curve, levels_db in (
            (self.mixture, detail.spectrum_db),
            (self.clean, clean_db),
            (self.envelope, detail.envelope_db),
            (self.extracted, detail.extracted_envelope_db),
        ):
            curve.setData(hz, levels_db)

    def _show_fit(self, detail: FrameDetail) -> None:
        fit, clean_f0_hz = detail.tone_fit, detail.clean.f0_hz if detail.clean else None
        self.pdf.plot.setRange(xRange=fit.candidates_hz[[0, -1]].tolist(), yRange=(-0.12, 1.12), padding=0.02)
        self.f0_pdf.setData(fit.candidates_hz, fit.f0_pdf)
        self.f0.setData([detail.f0_hz] * 2, [-0.12, 0])
        self.clean_f0.setVisible(clean_f0_hz is not None)
        self.clean_f0.setData([clean_f0_hz or 0] * 2, [1, 1.12])
        tallest = max(float(fit.observed.max()), float(fit.fitted.max()), 1e-9)
        self.tones.plot.setRange(xRange=(0, float(fit.frequencies_hz[-1])), yRange=(0, 1), padding=0.02)
        self.observed.setData(fit.frequencies_hz, fit.observed / tallest)
        self.fitted.setData(fit.frequencies_hz, fit.fitted / tallest)

    def _show_scores(self) -> None:
        self.scores.clear()
        self.scores.setHeaderLabels(["In this frame", "score"])
        verdict = self._results.judge.verdict
        evidence = verdict.identification.evidence if verdict else None
        if not (evidence and self.detail and self.detail.frame in evidence.frames):
            return
        row = evidence.frames.index(self.detail.frame)
        self.scores.setHeaderLabels([f"Weight {evidence.weights[row]:.2f}", "score"])
        (scores,) = evidence.scores_in(slice(row, row + 1))
        for speaker in np.argsort(-scores)[:_MOST_SCORES]:
            QTreeWidgetItem(self.scores, [evidence.names[speaker], number(scores[speaker], 2)])


def _working(detail: FrameDetail, condition: Condition) -> str:
    lines = [f"F0 {detail.f0_hz:.1f} Hz"]
    if clean := detail.clean:
        lines[0] += f", clean {clean.f0_hz:.1f} Hz" if clean.f0_hz else ", clean unvoiced"
        # The figure counts all that differs from the clean speech.
        is_noise_alone = condition.talker is None and not condition.has_room and condition.codec is None
        ratio = "True SNR" if is_noise_alone else "Signal-to-distortion ratio"
        lines.append(f"{ratio} of this frame {number(clean.snr_db, 1)} dB")
    votes = "".join("●" if usable else "○" for usable in detail.neighbour_labels[:15])
    nearest, furthest = detail.neighbour_distances[[0, -1]]
    lines += [
        f"ln p(x|speech) {number(detail.speech_log_likelihood, 1)},"
        f" ln p(x|noise) {number(detail.noise_log_likelihood, 1)}",
        f"P(speech|x) = {detail.speech_posterior:.3f} at a prior of {detail.speech_prior:g}",
        f"CM = {detail.speech_posterior:.3f} × w(F0) {detail.f0_weight:.3f} = {detail.cm:.3f}",
        f"Neighbours {votes} (● usable)",
        f"at {nearest:.2f} to {furthest:.2f}: {detail.usable_vote:.0%} for usable",
    ]
    return "\n".join(lines)
