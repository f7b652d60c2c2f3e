"""Why this speaker: the rival, the misleading frames, the other methods, and other SNRs."""

from collections.abc import Iterator
from html import escape
from itertools import cycle

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QTreeWidgetItem, QWidget

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.audio.noise import generated_noise
from workbench.engine.progress import Progress, steps
from workbench.engine.speakers.decision import Identification
from workbench.engine.speakers.explanation import SWEEP_SNRS_DB, compare_methods, margin_of, sweep_snr
from workbench.engine.speakers.methods import METHODS
from workbench.gui.document import Document
from workbench.gui.editing import annotate
from workbench.gui.jobs import Lane
from workbench.gui.results import Results
from workbench.gui.rosters import SharedRosters
from workbench.gui.theme import Theme
from workbench.gui.tracks.chart import Chart
from workbench.gui.widgets import Table, button, name_box, number

_SWEEP_NOISE = "pink"
_SYMBOLS = {"o": "●", "s": "■", "t1": "▲", "t": "▼", "d": "◆", "+": "✚", "x": "✖", "star": "★"}


class WhyPanel(QWidget):
    jumped = Signal()

    def __init__(self, document: Document, results: Results, theme: Theme) -> None:
        super().__init__()
        self._document, self._results, self._theme = document, results, theme
        self._misleading: Iterator[int] = iter(())
        self.sweep_margins: dict[str, dict[int, float]] = {}
        self._sweep_title = ""
        self._swept: object = None
        self._rosters = SharedRosters(document)
        self.lanes = [Lane(self, newest_only=True) for _ in range(2)]
        self._comparing, self._sweeping = self.lanes
        self.true_speaker, self.rival = name_box("Who it really is"), name_box("Rival")
        self.misleading_button = button("Next Misleading Frame", self.jump_to_misleading)
        self.compare_button = button("Compare Methods", self._compare)
        self.compare_button.setCheckable(True)
        self.sweep_button = button("Sweep +30 to −10 dB", self._sweep)
        self.methods = Table(
            "Methods", columns=4, stretched=(1, 2), hint="Compare Methods runs them all on this mixture."
        )
        self.methods.setHeaderLabels(["Method", "Outcome", "First", "Margin"])
        self.methods.setHeaderHidden(False)
        self.chart = Chart("Margin by SNR", " dB")
        self.chart.plot.setRange(
            xRange=(min(SWEEP_SNRS_DB), max(SWEEP_SNRS_DB)), yRange=(-1, 1), padding=0.06
        )
        self.chart.plot.invertX()
        form = QFormLayout()
        form.addRow("Really", self.true_speaker)
        form.addRow("Rival", self.rival)
        for each in (self.misleading_button, self.compare_button, self.sweep_button):
            form.addRow(each)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 4, 8, 4)
        row.addLayout(form)
        row.addWidget(self.methods, 4)
        row.addWidget(self.chart, 5)
        self.true_speaker.activated.connect(self._set_true_speaker)
        self.rival.activated.connect(lambda: document.set_rival(self.rival.currentData()))
        self.methods.itemDoubleClicked.connect(lambda item: document.set_method(item.text(0)))
        for signal in (document.contents_changed, document.recording_changed, document.rival_changed):
            signal.connect(self._show_names)
        for signal in (
            document.recording_changed,
            document.tuning_changed,
            document.notes_changed,
            results.judge.rosters.changed,
        ):
            signal.connect(self._forget_sweep)
        for signal in (results.analysis_changed, document.selection_changed, document.contents_changed):
            signal.connect(self._compare)
        for lane in self.lanes:
            lane.failed.connect(results.failed)
        for signal in (document.mix_changed, document.selection_changed):
            signal.connect(lambda: None if self._sweep_inputs == self._swept else self._forget_sweep())
        results.judge.duelled.connect(self._follow_duel)
        theme.changed.connect(self._draw_sweep)
        self._draw_sweep()

    def jump_to_misleading(self) -> None:
        if (frame := next(self._misleading, None)) is not None:
            self._document.go_to(frame / FRAME_RATE_HZ)
            self.jumped.emit()

    def _show_names(self) -> None:
        document = self._document
        for box, nobody, chosen in (
            (self.true_speaker, "not known", document.true_speaker),
            (self.rival, "the nearest", document.rival),
        ):
            box.clear()
            box.addItem(nobody, None)
            for speaker in document.contents.speakers:
                box.addItem(speaker.name, speaker.id)
                if speaker.name == chosen:
                    box.setCurrentIndex(box.count() - 1)
        self.true_speaker.setEnabled(document.kept_recording is not None)

    def _set_true_speaker(self, index: int) -> None:
        name = self.true_speaker.itemText(index) if index else None
        annotate(self._document, lambda session, recording: session.set_true_speaker(recording, name))

    def _follow_duel(self) -> None:
        duel = self._results.judge.duel
        frames = duel.misleading_frames(self._document.true_speaker) if duel else []
        self._misleading = cycle(frames)
        self.misleading_button.setEnabled(bool(frames))
        self.sweep_button.setEnabled(duel is not None and not self._document.live)

    def _compare(self) -> None:
        analysed, frames, methods = (
            self._results.analysed,
            self._document.chosen_frames,
            self._document.offered_methods,
        )
        self._comparing.cancel()
        self.methods.clear()
        if (
            self.compare_button.isChecked()
            and analysed
            and analysed.tracks
            and self._document.contents.speakers
        ):
            roster_for = self._rosters.reader()
            self.methods.addTopLevelItems([QTreeWidgetItem([method, "waiting…"]) for method in methods])
            self._comparing.submit(
                "Comparing methods",
                lambda progress: compare_methods(analysed.analysis, frames, methods, roster_for, progress),
                self._add_method,
            )

    def _add_method(self, found: Identification) -> None:
        first, truth = found.ranking[0].speaker if found.ranking else "", self._document.true_speaker
        mark = "" if truth is None else " ✓" if first == truth else " ✗"
        margin = "" if found.margin is None else number(found.margin, 2)
        for item in self.methods.findItems(found.method, Qt.MatchFlag.MatchExactly):
            for column, text in enumerate((found.decision.replace("_", " "), first + mark, margin), 1):
                item.setText(column, text)

    @property
    def _sweep_inputs(self) -> object:
        """The SNR is not among them."""
        return self._document.noise, self._document.contents.mix.seed, self._document.chosen_frames

    def _forget_sweep(self) -> None:
        self._swept = self._sweep_inputs
        self._sweeping.cancel()
        if self._sweep_title:
            self.sweep_margins, self._sweep_title = {}, ""
            self._draw_sweep()

    def _sweep(self) -> None:
        document, analysed, duel = self._document, self._results.analysed, self._results.judge.duel
        if analysed is None or duel is None:
            return
        speaker, frames, seed = (
            document.true_speaker or duel.winner,
            document.chosen_frames,
            document.contents.mix.seed,
        )
        read_noise, roster_for = document.noise_reader(), self._rosters.reader()
        methods = [name for name, method in METHODS.items() if method.needs is None]

        def work(progress: Progress) -> Iterator[tuple[int, Identification]]:
            noise = read_noise() if read_noise else generated_noise(_SWEEP_NOISE)
            for (snr_db, analysis), step in steps(sweep_snr(analysed.analysis, noise, seed), progress):
                yield from (
                    (snr_db, found) for found in compare_methods(analysis, frames, methods, roster_for, step)
                )

        def add(swept: tuple[int, Identification]) -> None:
            snr_db, found = swept
            self.sweep_margins.setdefault(found.method, {})[snr_db] = margin_of(found, speaker)
            if found.method == methods[-1] or snr_db == SWEEP_SNRS_DB[0]:
                self._draw_sweep()

        self._forget_sweep()
        self._sweep_title = f"{speaker} in {document.noise_name or _SWEEP_NOISE}, each scaled to its largest"
        self._sweeping.submit("Sweeping the SNR", work, add)

    def _draw_sweep(self) -> None:
        """The methods' scores have different units, so only where each crosses zero can be compared."""
        colours, legend = self._theme.colours, []
        inks = (colours.blue, colours.orange, colours.green, colours.muted)
        self.chart.plot.clear()
        self.chart.plot.addItem(pg.InfiniteLine(0, angle=0, pen=colours.pen(colours.text)))
        for (method, margins), symbol, ink in zip(self.sweep_margins.items(), cycle(_SYMBOLS), cycle(inks)):
            values = np.array(list(margins.values()))
            scaled = values / max(float(np.abs(np.nan_to_num(values)).max()), 1e-12)
            self.chart.plot.plot(
                list(margins),
                scaled,
                pen=colours.pen(ink),
                symbol=symbol,
                symbolSize=7,
                symbolBrush=ink,
                symbolPen=ink,
                connect="finite",
                antialias=True,
            )
            legend.append((_SYMBOLS[symbol], ink, method.replace("-", "&#8209;")))
        self.chart.restyle(colours, [("", colours.muted, escape(self._sweep_title)), *legend])
