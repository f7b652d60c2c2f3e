"""The trials of the chosen cell."""

from collections.abc import Callable, Iterator
from itertools import islice

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QTreeWidgetItem, QVBoxLayout, QWidget

from workbench.engine.audio.utterances import short_name
from workbench.engine.study.experiments.description import CellPlan, Clip
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.trials import Trial
from workbench.engine.support.progress import Progress
from workbench.gui.formatting import number
from workbench.gui.jobs import JobQueue
from workbench.gui.widgets.controls import TableWidget, label

_MOST_ROWS = 1000
_FILTERS: dict[str, Callable[[Trial], bool]] = {
    "Errors": lambda trial: not trial.right,
    "Right": lambda trial: trial.right,
    "Strangers": lambda trial: trial.stranger,
    "All": lambda _: True,
}
_COLUMNS = ("Speaker", "File", "Ranked first", "Score", "Decision")


class TrialList(QWidget):
    """The first thousand that pass its filter. A click on one sends `chosen`."""

    chosen = Signal(object, object, object)
    """The result, the cell's plan and the trial."""

    def __init__(self) -> None:
        super().__init__()
        self.queue = JobQueue(self, newest_only=True)
        self.trials: list[Trial] = []
        self._wanted: tuple[Result, CellPlan] | None = None
        self._shown: tuple[Result, CellPlan] | None = None
        self._pair: tuple[str, str | None] | None = None
        self.filter, self.caption = QComboBox(), label(role="muted", wrap=True)
        self.filter.setAccessibleName("Trials to list")
        self.filter.addItems(list(_FILTERS))
        self.table = TableWidget("Trials", columns=len(_COLUMNS), stretched=(1,), hint="No trials to list.")
        self.table.setHeaderLabels(_COLUMNS)
        self.table.setHeaderHidden(False)
        top = QHBoxLayout()
        top.addWidget(label("Trials", role="heading"), 1)
        top.addWidget(self.filter)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 0, 0, 0)
        column.addLayout(top)
        column.addWidget(self.table, 1)
        column.addWidget(self.caption)
        self.filter.currentIndexChanged.connect(self._load)
        self.table.itemClicked.connect(self._choose)
        self.table.itemActivated.connect(self._choose)

    def show_cell(self, result: Result, plan: CellPlan) -> None:
        """Another cell drops the filter of `show_pair`, and keeps any other."""
        if not self._wanted or self._wanted[1] != plan:
            self.filter.removeItem(len(_FILTERS))
            self.filter.setCurrentIndex(0 if self._pair else self.filter.currentIndex())
            self._pair = None
        self._wanted = result, plan
        self._load()

    def show_pair(self, speaker: str, leader: str | None) -> None:
        """Just one square of the confusion matrix."""
        self._pair = speaker, leader
        self.filter.removeItem(len(_FILTERS))
        self.filter.addItem(f"{speaker[:12]} as {(leader or 'no one')[:12]}")
        self.filter.setCurrentIndex(len(_FILTERS))

    def _load(self) -> None:
        if not self._wanted:
            return
        result, plan = self._wanted
        pair = self._pair
        keep = _FILTERS.get(self.filter.currentText(), lambda trial: (trial.speaker, trial.leader) == pair)

        def work(_: Progress) -> Iterator[list[Trial]]:
            yield list(islice(filter(keep, result.trials(plan)), _MOST_ROWS))

        self.queue.submit("Listing trials", work, lambda trials: self._show(result, plan, trials))

    def _show(self, result: Result, plan: CellPlan, trials: list[Trial]) -> None:
        count = f"The first {_MOST_ROWS}" if len(trials) == _MOST_ROWS else str(len(trials))
        hint = " Click one to open it in the tracks." if trials else ""
        self.caption.setText(f"{count} in {plan.title}.{hint}")
        self._shown = result, plan
        if trials == self.trials:
            return
        self.trials = trials
        self.table.clear()
        probes = result.experiment.probes
        self.table.addTopLevelItems([_row(trial, _clip_name(probes[trial.probe])) for trial in trials])

    def _choose(self, item: QTreeWidgetItem) -> None:
        if self._shown:
            self.chosen.emit(*self._shown, self.trials[self.table.indexOfTopLevelItem(item)])


def _clip_name(clip: Clip) -> str:
    return clip.path.name if clip.start_s is None else short_name(clip.utterance)


def _row(trial: Trial, file_name: str) -> QTreeWidgetItem:
    speaker = f"{trial.speaker} (stranger)" if trial.stranger else trial.speaker
    if trial.rival:
        speaker += f" v {trial.rival}"
    score = number(trial.ranking[0].score, 2) if trial.ranking else ""
    decision = trial.decision.replace("_", " ")
    return QTreeWidgetItem([speaker, file_name, trial.leader or "no one", score, decision])
