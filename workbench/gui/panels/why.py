"""Why this speaker: the rival, the misleading frames, the other methods, and other conditions."""

from collections.abc import Iterator
from html import escape
from itertools import cycle

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QStackedWidget, QTreeWidgetItem, QWidget

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.speakers.decision import Identification
from workbench.engine.speakers.explanation import compare_methods
from workbench.engine.speakers.sweeps import AXES
from workbench.engine.speakers.wording import explain
from workbench.gui.compute.results import Results
from workbench.gui.formatting import number
from workbench.gui.jobs import JobQueue
from workbench.gui.model.document import Document
from workbench.gui.model.editing import annotate
from workbench.gui.panels.sweep import SweepChart
from workbench.gui.theme import Theme
from workbench.gui.widgets.controls import TableWidget, button, name_box

_WAITING = "waiting…"


class WhyPanel(QWidget):
    """Where the user names the true speaker and the rival, and starts comparisons and sweeps."""

    jumped = Signal()

    def __init__(self, document: Document, results: Results, theme: Theme) -> None:
        super().__init__()
        self._document, self._results = document, results
        self._misleading: Iterator[int] = iter(())
        self.sweep = SweepChart(document, results, theme)
        self._comparing = JobQueue(self, newest_only=True)
        self.queues = [self._comparing, self.sweep.queue]
        self.true_speaker, self.rival = name_box("Who it really is"), name_box("Rival")
        self.misleading_button = button("Next Misleading Frame", self.jump_to_misleading)
        self.compare_button = button("Compare Methods", self._compare)
        self.compare_button.setCheckable(True)
        self.sweep_button = button("Sweep", self.sweep.begin)
        self.sweep_axis = name_box("What to sweep")
        self.sweep_axis.setMinimumContentsLength(5)
        for name, axis in AXES.items():
            self.sweep_axis.addItem(axis.title, name)
        self.sweep_axis.view().setMinimumWidth(self.sweep_axis.view().sizeHintForColumn(0) + 24)
        self.methods = TableWidget(
            "Methods", columns=4, stretched=(1, 2), hint="Compare Methods runs them all on this mixture."
        )
        self.methods.setHeaderLabels(["Method", "Outcome", "First", "Margin"])
        self.methods.setHeaderHidden(False)
        self._outcomes = QStackedWidget()
        self._outcomes.setMinimumHeight(11 * self.fontMetrics().height())
        trials = QHBoxLayout()
        for starter, outcome in ((self.compare_button, self.methods), (self.sweep_button, self.sweep)):
            trials.addWidget(starter)
            self._outcomes.addWidget(outcome)
            starter.clicked.connect(lambda _, outcome=outcome: self._outcomes.setCurrentWidget(outcome))
        trials.addWidget(self.sweep_axis, 1)
        self.sweep_axis.currentIndexChanged.connect(
            lambda: self.sweep.choose_axis(self.sweep_axis.currentData())
        )
        self.sweep_axis.activated.connect(self.sweep_button.click)
        self.sweep_button.clicked.connect(lambda: self.compare_button.setChecked(False))
        form = QFormLayout(self)
        form.setContentsMargins(10, 8, 10, 8)
        form.addRow("Really", self.true_speaker)
        form.addRow("Rival", self.rival)
        form.addRow(self.misleading_button)
        form.addRow(trials)
        form.addRow(self._outcomes)
        self.true_speaker.activated.connect(self._set_true_speaker)
        self.rival.activated.connect(lambda: document.settings.set_rival(self.rival.currentData()))
        self.methods.itemDoubleClicked.connect(lambda item: document.settings.set_method(item.text(0)))
        for signal in (
            document.contents_changed,
            document.shown.recording_changed,
            document.settings.rival_changed,
        ):
            signal.connect(self._show_names)
        for signal in (
            results.analysis_changed,
            document.view.selection_changed,
            document.contents_changed,
            document.settings.methods_changed,
        ):
            signal.connect(self._compare)
        for queue in self.queues:
            queue.failed.connect(results.failed)
        self._comparing.idle.connect(self._drop_waiting_rows)
        results.judge.pairwise_changed.connect(self._follow_pairwise)

    def jump_to_misleading(self) -> None:
        """Move the cursor to the next of the frames that mislead most, round and round."""
        if (frame := next(self._misleading, None)) is not None:
            self._document.view.go_to(frame / FRAME_RATE_HZ)
            self.jumped.emit()

    def _show_names(self) -> None:
        document = self._document
        for box, nobody, chosen in (
            (self.true_speaker, "not known", document.shown.true_speaker),
            (self.rival, "the nearest", document.settings.rival),
        ):
            box.clear()
            box.addItem(nobody, None)
            for speaker in document.contents.speakers:
                box.addItem(speaker.name, speaker.id)
                if speaker.name == chosen:
                    box.setCurrentIndex(box.count() - 1)
        self.true_speaker.setEnabled(document.shown.kept_recording is not None)

    def _set_true_speaker(self, index: int) -> None:
        name = self.true_speaker.itemText(index) if index else None
        annotate(self._document, lambda session, recording: session.set_true_speaker(recording, name))

    def _follow_pairwise(self) -> None:
        pairwise = self._results.judge.pairwise
        frames = pairwise.misleading_frames(self._document.shown.true_speaker) if pairwise else []
        self._misleading = cycle(frames)
        self.misleading_button.setEnabled(bool(frames))
        verdict = self._results.judge.verdict
        has_rivals = verdict is not None and verdict.identification.margin is not None
        self.sweep_button.setEnabled(has_rivals and not self._document.shown.live)

    def _compare(self) -> None:
        analysed = self._results.analysed
        frames = self._document.view.chosen_frames
        methods = self._document.settings.offered_methods
        self._comparing.cancel()
        self.methods.clear()
        if (
            self.compare_button.isChecked()
            and analysed
            and analysed.tracks
            and self._document.contents.speakers
        ):
            roster_for = self._results.rosters.reader()
            self.methods.addTopLevelItems([QTreeWidgetItem([method, _WAITING]) for method in methods])
            self._comparing.submit(
                "Comparing methods",
                lambda progress: compare_methods(analysed.analysis, frames, methods, roster_for, progress),
                self._add_method,
            )

    def _drop_waiting_rows(self) -> None:
        for item in self.methods.findItems(_WAITING, Qt.MatchFlag.MatchExactly, 1):
            item.setText(1, "stopped")

    def _add_method(self, found: Identification) -> None:
        first, truth = found.ranking[0].speaker if found.ranking else "", self._document.shown.true_speaker
        mark = ""
        if truth is not None:
            mark = " ✓" if first == truth else " ✗"
        margin = "" if found.margin is None else number(found.margin, 2)
        for item in self.methods.findItems(found.method, Qt.MatchFlag.MatchExactly):
            for column, text in enumerate((found.decision.replace("_", " "), first + mark, margin), 1):
                item.setText(column, text)
            item.setToolTip(1, f"<p>{escape(explain(found))}</p>")
