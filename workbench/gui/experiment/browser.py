"""A result: its cells, their plots and their trials."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QPlainTextEdit,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from workbench.engine.study.experiments.cells import Cell, summarise
from workbench.engine.study.experiments.description import CellPlan
from workbench.engine.study.experiments.plot_kinds import PlotKind, plot_kinds
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.tables import cell_table, outcome_table, record_text
from workbench.engine.support.progress import Progress
from workbench.gui.experiment.plot_view import PlotView
from workbench.gui.experiment.trial_list import TrialList
from workbench.gui.jobs import JobQueue
from workbench.gui.theme import Theme
from workbench.gui.widgets.controls import TableWidget, label

if TYPE_CHECKING:
    from workbench.engine.study.experiments.rendering import Plot

_PLOT_TABS: dict[PlotKind, str] = {
    "error": "Error",
    "confusion": "Confusions",
    "score-det": "DET",
    "det": "Open set",
    "figure4": "Figure 4",
    "classes": "Classes",
}
_RECORD_TAB = len(_PLOT_TABS)
_EMPTY_HINT = "Choose corpora on the left and press Run, or open a result."


class ResultBrowser(QSplitter):
    """The table of cells, and under it the chosen cell's plots and trials."""

    changed = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.result: Result | None = None
        self.cells: list[Cell] = []
        self.queue = JobQueue(self, newest_only=True)
        self.title, self.notes = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.table = TableWidget("Cells", columns=1, stretched=(), hint=_EMPTY_HINT)
        self.table.setStyleSheet("QTreeView::item { padding: 2px 5px; }")
        self.tabs = QTabBar(expanding=False)
        self.plot = PlotView(theme)
        self.trials = TrialList()
        self.record = QPlainTextEdit(readOnly=True)
        self.figures = QComboBox()
        self.figures.setAccessibleName("Figures in the table")
        self.figures.addItems(["Rates", "Counts of outcomes"])
        for text in (*_PLOT_TABS.values(), "Record"):
            self.tabs.addTab(text)
        self._offer_plots(["error", "confusion"])
        self._pages = QStackedWidget()
        self._pages.addWidget(self.plot)
        self._pages.addWidget(self.record)
        lower = QSplitter(childrenCollapsible=False)
        lower.addWidget(_column(self.tabs, self._pages, spacing=0))
        lower.addWidget(self.trials)
        lower.setSizes([540, 430])
        lower.setContentsMargins(0, 6, 0, 0)
        heading = QWidget()
        row = QHBoxLayout(heading)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.title, 1)
        row.addWidget(self.figures)
        self.addWidget(_column(heading, self.table, self.notes, spacing=4))
        self.addWidget(lower)
        self.setSizes([250, 450])
        self.table.currentItemChanged.connect(self._show_cell)
        self.figures.currentIndexChanged.connect(lambda: self._fill_table(keep_place=True))
        self.tabs.currentChanged.connect(self._show_tab)
        self.plot.picked.connect(self._pick)

    @property
    def plan(self) -> CellPlan | None:
        """What the chosen cell tests, if one is chosen."""
        row = self.table.currentIndex().row()
        return self.cells[row].condition if 0 <= row < len(self.cells) else None

    def load(self, path: Path, then: Callable[[Result], None] | None = None) -> None:
        """Read a result in the background. Reading the same file again keeps the user's place."""

        def show(read: tuple[Result, list[Cell], str]) -> None:
            self._show(*read)
            if then:
                then(read[0])

        def work(_: Progress) -> Iterator[tuple[Result, list[Cell], str]]:
            result = Result.open(path)
            yield result, summarise(result), record_text(result.experiment, path)

        self.queue.submit("Reading the result", work, show)

    def _show(self, result: Result, cells: list[Cell], record: str) -> None:
        same_file = self.result is not None and self.result.path == result.path
        if same_file and cells == self.cells:
            return
        self.result, self.cells = result, cells
        self._offer_plots(plot_kinds(result.experiment, cells))
        if record != self.record.toPlainText():
            self.record.setPlainText(record)
        skipped = len(result.experiment.skipped)
        self.tabs.setTabText(_RECORD_TAB, f"Record ({skipped} skipped)" if skipped else "Record")
        self._fill_table(keep_place=same_file)
        self.changed.emit()

    def _offer_plots(self, kinds: list[PlotKind]) -> None:
        for index, kind in enumerate(_PLOT_TABS):
            if kind not in kinds and index == self.tabs.currentIndex():
                self.tabs.setCurrentIndex(0)
            self.tabs.setTabVisible(index, kind in kinds)

    def _fill_table(self, *, keep_place: bool) -> None:
        if self.result is None:
            return
        row, scrolled = max(self.table.currentIndex().row(), 0), self.table.verticalScrollBar().value()
        self.table.clear()
        rates = cell_table(self.result.experiment, self.cells)
        table = outcome_table(self.result.experiment, self.cells) if self.figures.currentIndex() else rates
        self.title.setText(rates.title)
        self.notes.setText(" ".join(rates.notes if table is rates else [f"{table.title}."]))
        self.table.setColumnCount(len(table.header))
        self.table.setHeaderLabels(table.narrowed().header)
        self.table.setHeaderHidden(False)
        self.table.header().setSectionResizeMode(self.table.header().ResizeMode.ResizeToContents)
        items = [QTreeWidgetItem(self.table, texts) for texts in table.rows]
        for column in range(len(table.header)):
            side = Qt.AlignmentFlag.AlignLeft if column < table.text_columns else Qt.AlignmentFlag.AlignRight
            for item in (self.table.headerItem(), *items):
                item.setTextAlignment(column, side | Qt.AlignmentFlag.AlignVCenter)
        self.table.setCurrentItem(items[row if keep_place and row < len(items) else 0])
        self.table.verticalScrollBar().setValue(scrolled if keep_place else 0)

    def _show_cell(self) -> None:
        if self.result and (plan := self.plan):
            self.trials.show_cell(self.result, plan)
            self._show_tab()

    def _show_tab(self) -> None:
        tab, result, plan = self.tabs.currentIndex(), self.result, self.plan
        self._pages.setCurrentWidget(self.record if tab == _RECORD_TAB else self.plot)
        if result and plan and tab != _RECORD_TAB:
            self.plot.show_plot(partial(_plot, list(_PLOT_TABS)[tab], result, self.cells, plan))
        else:
            self.plot.show_plot(None)

    def _pick(self, meaning: CellPlan | tuple[str, str | None]) -> None:
        if isinstance(meaning, CellPlan):
            row = [cell.condition for cell in self.cells].index(meaning)
            self.table.setCurrentIndex(self.table.model().index(row, 0))
        else:
            self.trials.show_pair(*meaning)


def _plot(kind: PlotKind, result: Result, cells: list[Cell], plan: CellPlan) -> "Plot":
    from workbench.engine.study.experiments.plots import plot_of  # matplotlib is slow to import

    return plot_of(kind, result, cells, plan)


def _column(*widgets: QWidget, spacing: int) -> QWidget:
    """The second of them takes the spare room."""
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 0, 0, 4)
    column.setSpacing(spacing)
    for index, widget in enumerate(widgets):
        column.addWidget(widget, int(index == 1))
    return holder
