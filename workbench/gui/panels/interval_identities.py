"""Who speaks in each interval of a tier."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QDialog, QHBoxLayout, QTreeWidgetItem, QVBoxLayout, QWidget

from workbench.engine.analysis.grid import frames_between
from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.speakers.decision import Identification, Reason, identify
from workbench.engine.speakers.wording import REASONS, percent
from workbench.engine.storage.notes import add_tiers
from workbench.engine.storage.session import Session
from workbench.engine.support.progress import Progress, steps
from workbench.engine.support.spreadsheet import write_csv
from workbench.gui.compute.derived import Derived
from workbench.gui.compute.results import Results
from workbench.gui.formatting import times_text
from workbench.gui.model.document import Document
from workbench.gui.model.editing import annotate
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import TableWidget, bring_forward, button, label

_HEADINGS = ("Label", "Time", "Speaker", "Best guess", "Probability")
_BATCH = 20


class IntervalIdentity(NamedTuple):
    """A row of the table. The names are the columns of its CSV file."""

    label: str
    start_s: float
    end_s: float
    method: str
    decision: str
    speaker: str | None
    reason: Reason | None
    best_guess: str | None
    probability: float | None
    """That the best guess is right."""


class IntervalIdentities(QDialog):
    """Fills in as the intervals are judged, and starts afresh when anything that they rest on changes."""

    def __init__(self, parent: QWidget, document: Document, results: Results) -> None:
        super().__init__(parent)
        self.setWindowTitle("Identify Each Interval")
        self._document, self._results = document, results
        self._tier_name = ""
        self.rows: Derived[tuple[IntervalIdentity, ...]] = Derived(self, "Identifying intervals")
        self.summary = label(wrap=True)
        self.table = TableWidget("Intervals", columns=len(_HEADINGS), stretched=(0, 2))
        self.table.setHeaderLabels(_HEADINGS)
        self.table.setHeaderHidden(False)
        self.tier_button = button("Add as a Tier", self._add_tier)
        self.export_button = button("Export CSV…", self._export)
        buttons, column = QHBoxLayout(), QVBoxLayout(self)
        buttons.addWidget(self.tier_button)
        buttons.addWidget(self.export_button)
        buttons.addStretch()
        buttons.addWidget(button("Close", self.accept))
        column.addWidget(self.summary)
        column.addWidget(self.table, 1)
        column.addLayout(buttons)
        self.resize(680, 440)
        for signal in (
            results.analysis_changed,
            results.judge.rosters.changed,
            document.contents_changed,
            document.settings.method_changed,
        ):
            signal.connect(self._identify)
        for signal in (self.rows.changed, self.rows.queue.idle):
            signal.connect(self._show)
        self.rows.queue.failed.connect(results.failed)
        self.table.currentItemChanged.connect(self._select)
        self.finished.connect(self.rows.forget)

    def begin(self, tier_name: str) -> None:
        """Show the dialog, for this tier of the shown recording."""
        self._tier_name = tier_name
        bring_forward(self)
        self._identify()

    @property
    def _intervals(self) -> list[Label]:
        """Points have no sound, and neither has what lies outside the recording."""
        shown = self._document.shown
        labels = next((tier.labels for tier in shown.notes.tiers if tier.name == self._tier_name), ())
        return [each for each in labels if max(each.start_s, 0) < min(each.stop_s, shown.duration_s)]

    def _identify(self) -> None:
        if not self.isVisible():
            return
        analysed, roster, intervals = self._results.analysed, self._results.judge.roster, self._intervals
        method = self._document.settings.method
        is_ready = analysed and not analysed.loaded.is_preview and self._results.judge.rosters.is_current
        if not (analysed and roster and intervals and is_ready):
            self.rows.forget()
            return
        analysis = analysed.analysis

        def work(progress: Progress) -> Iterator[tuple[IntervalIdentity, ...]]:
            rows = []
            for interval, step in steps(intervals, progress):
                frames = frames_between(interval.start_s, interval.stop_s, analysis.frames)
                found = identify(analysis, roster, method=method, frames=frames, progress=step)
                rows.append(_identity(interval, found))
                if len(rows) % _BATCH == 0 or len(rows) == len(intervals):
                    yield tuple(rows)

        self.rows.ensure(work, subject=(analysis, roster, method, intervals))
        self._show()

    def _show(self) -> None:
        rows, wanted = self.rows.value or (), len(self._intervals)
        if not rows:
            self.table.clear()
        self.table.addTopLevelItems([_item(row) for row in rows[self.table.topLevelItemCount() :]])
        for each in (self.tier_button, self.export_button):
            each.setEnabled(0 < len(rows) == wanted)
        self.summary.setText(self._summary(rows, wanted))

    def _summary(self, rows: Sequence[IntervalIdentity], wanted: int) -> str:
        if not self._document.contents.speakers:
            return "No one is enrolled yet, so no one can be named."
        if not wanted:
            return f"The recording on show has no intervals in a tier '{self._tier_name}'."
        if len(rows) < wanted:
            return f"'{self._tier_name}': {len(rows):,} of {wanted:,} intervals have been judged so far."
        named = sum(row.speaker is not None for row in rows)
        return f"'{self._tier_name}': {named:,} of {wanted:,} intervals are named, by {rows[0].method}."

    def _select(self) -> None:
        rows, place = self.rows.value or (), self.table.currentIndex().row()
        if 0 <= place < len(rows):
            self._document.view.select(rows[place].start_s, rows[place].end_s)
            self._document.view.go_to(rows[place].start_s)

    def _add_tier(self) -> None:
        labels = (
            Label(row.start_s, row.end_s, row.speaker or f"({row.decision.replace('_', ' ')})")
            for row in self.rows.value or ()
        )
        tier = Tier(f"who in {self._tier_name}", tuple(labels))
        annotate(self._document, lambda session, recording: add_tiers(session, recording, tier))

    def _export(self) -> None:
        rows = self.rows.value or ()

        def write(session: Session, _: Progress) -> None:
            assert path
            session.refuse_overwriting(path)
            write_csv(path, [IntervalIdentity._fields, *rows])

        if path := dialogs.choose_new_file(self, "Export", "intervals.csv", "csv (*.csv)"):
            self._document.change("Exporting", write)


def _identity(interval: Label, found: Identification) -> IntervalIdentity:
    """Without the evidence, which thousands of intervals would fill the memory with."""
    return IntervalIdentity(
        label=interval.text,
        start_s=interval.start_s,
        end_s=interval.stop_s,
        method=found.method,
        decision=found.decision,
        speaker=found.speaker,
        reason=found.reason,
        best_guess=found.ranking[0].speaker
        if found.ranking and found.decision != "too_little_speech"
        else None,
        probability=found.confidence,
    )


def _item(row: IntervalIdentity) -> QTreeWidgetItem:
    return QTreeWidgetItem(
        [
            " ".join(row.label.split()),
            times_text(row.start_s, row.end_s, decimals=2),
            row.speaker or f"({REASONS[row.reason] if row.reason else row.decision})",
            row.best_guess or "",
            "" if row.probability is None else percent(row.probability),
        ]
    )
