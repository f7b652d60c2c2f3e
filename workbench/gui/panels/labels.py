"""Which labels carry the speaker: the usable share and mean CM of each text in a tier."""

from collections.abc import Callable, Iterator
from functools import partial
from heapq import nlargest
from operator import attrgetter

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QTreeWidgetItem, QWidget

from workbench.engine.analysis.label_editing import remove_labels
from workbench.engine.analysis.labels import Label, LabelSummary, Tier, summarise_labels
from workbench.engine.support.progress import Progress
from workbench.gui.compute.derived import Derived
from workbench.gui.compute.results import Results
from workbench.gui.model import editing
from workbench.gui.model.document import Document
from workbench.gui.panels import commands
from workbench.gui.panels.interval_identities import IntervalIdentities
from workbench.gui.widgets.controls import TableWidget, button, name_box

_COLUMNS = ("Label", "n", "s", "k-NN %", "tree %", "truth %", "CM")
_COLUMNS_EXPLAINED = "Each text's count and seconds, the share that each classifier calls usable, and mean CM"


_MOST_ROWS = 500
_IMPORT_HINT = "Import labels from Praat, ELAN, Audacity or TIMIT, or select a stretch and add a label."


class LabelsPanel(QWidget):
    """A row for each text of the chosen tier, over buttons that add and delete labels."""

    def __init__(self, document: Document, results: Results) -> None:
        super().__init__()
        self._document, self._results = document, results
        self._summaries: Derived[list[LabelSummary]] = Derived(self, "Summarising labels")
        self._summaries.changed.connect(self._show)
        self.tier = name_box("Tier")
        self.table = TableWidget("Labels", columns=len(_COLUMNS), stretched=(), hint=_IMPORT_HINT)
        self.table.setHeaderLabels(_COLUMNS)
        self.table.setHeaderHidden(False)
        self.table.header().setToolTip(_COLUMNS_EXPLAINED)
        self.table.setSortingEnabled(True)
        self.table.header().setSortIndicatorShown(False)  # it would widen every column
        self.table.sortByColumn(len(_COLUMNS) - 1, Qt.SortOrder.DescendingOrder)
        self.remove_button = button("Delete Selected", self._remove)
        self.delete_button = button("Delete Tier", self._delete)
        self.identities = IntervalIdentities(self, document, results)
        self.identify_button = button(
            "Identify Each…", lambda: self.identities.begin(self.tier.currentText())
        )
        self.identify_button.setToolTip("Identify the speaker of every interval of this tier")
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 8, 10, 8)
        grid.addWidget(self.tier, 0, 0)
        grid.addWidget(self.identify_button, 0, 1)
        grid.addWidget(self.table, 1, 0, 1, 2)
        grid.addWidget(button("Import…", lambda: commands.choose_labels(self, document)), 2, 0)
        grid.addWidget(button("Add Label…", lambda: commands.add_label(self, document)), 2, 1)
        grid.addWidget(self.remove_button, 3, 0)
        grid.addWidget(self.delete_button, 3, 1)
        for signal in (document.contents_changed, document.shown.recording_changed):
            signal.connect(self._list_tiers)
        for signal in (results.analysis_changed, results.truth.changed, self.tier.activated):
            signal.connect(lambda *_: self._summarise())

    def showEvent(self, event: QShowEvent) -> None:
        self._list_tiers()

    @property
    def _chosen(self) -> Tier | None:
        return next(
            (tier for tier in self._document.shown.notes.tiers if tier.name == self.tier.currentText()), None
        )

    def _list_tiers(self) -> None:
        chosen = self.tier.currentText()
        self.tier.clear()
        self.tier.addItems([tier.name for tier in self._document.shown.notes.tiers])
        self.tier.setCurrentText(chosen)
        for control in (self.tier, self.identify_button, self.remove_button, self.delete_button):
            control.setEnabled(self._chosen is not None)
        self._summarise()

    def _summarise(self) -> None:
        tier, analysed, truth = self._chosen, self._results.analysed, self._results.truth.usable
        if not (self.isVisible() and tier and analysed and (tracks := analysed.tracks)):
            self.table.hint = "The figures come once the analysis has finished." if tier else _IMPORT_HINT
            self._summaries.forget()
            return

        def work(_: Progress) -> Iterator[list[LabelSummary]]:
            yield summarise_labels(tier, tracks, truth.usable if truth else None)

        self._summaries.compute(work, subject=(self._results.loader.subject, tier.name))

    def _show(self) -> None:
        summaries = self._summaries.value or []
        is_cut = len(summaries) > _MOST_ROWS
        self.table.clear()
        self.table.setHeaderLabels([f"The {_MOST_ROWS} longest labels" if is_cut else _COLUMNS[0]])
        longest = nlargest(_MOST_ROWS, summaries, key=attrgetter("duration_s"))
        self.table.addTopLevelItems([_row(summary) for summary in longest])

    def _remove(self) -> None:
        start_s, stop_s = self._document.view.pointed_at_s

        def is_chosen(label: Label) -> bool:
            overlaps = label.start_s < stop_s and start_s < label.stop_s
            return overlaps or start_s <= label.start_s == label.stop_s <= stop_s

        self._delete_where(is_chosen)

    def _delete(self) -> None:
        self._delete_where(lambda _: True)

    def _delete_where(self, doomed: Callable[[Label], bool]) -> None:
        if (tier := self._chosen) is None:
            return
        if tier.labels and not any(map(doomed, tier.labels)):
            self._document.failed.emit(f"No label of '{tier.name}' lies in the selection, or at the cursor.")
        else:
            editing.change_labels(self._document, tier.name, "delete labels", partial(remove_labels, doomed))


def _row(summary: LabelSummary) -> QTreeWidgetItem:
    shares = summary.usable_knn, summary.usable_tree, summary.usable_truth
    percentages = [None if share is None else round(100 * share) for share in shares]
    values = summary.text, summary.count, summary.duration_s, *percentages, round(summary.mean_cm, 2)
    item = QTreeWidgetItem()
    for column, value in enumerate(values):
        item.setData(column, Qt.ItemDataRole.DisplayRole, value)  # numbers sort as numbers
    return item
