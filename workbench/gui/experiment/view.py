"""The Experiments workspace: settings on the left, the result on the right."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from workbench.engine.errors import WorkbenchError
from workbench.engine.files import data_folder
from workbench.engine.study.experiments.comparison import compare
from workbench.engine.study.experiments.description import CellPlan
from workbench.engine.study.experiments.result import RESULT_SUFFIX, Result
from workbench.engine.study.experiments.running import evaluate
from workbench.engine.study.experiments.status import Status
from workbench.engine.study.experiments.trials import Trial
from workbench.engine.support.names import numbered
from workbench.engine.support.progress import Progress
from workbench.gui.experiment.background import SpawnedWork
from workbench.gui.experiment.browser import ResultBrowser
from workbench.gui.experiment.exports import ExportMenu
from workbench.gui.experiment.form import ExperimentForm
from workbench.gui.experiment.meter import Meter
from workbench.gui.experiment.trial_session import trial_session
from workbench.gui.jobs import JobQueue
from workbench.gui.model.document import Document
from workbench.gui.model.preferences import Preferences
from workbench.gui.theme import Theme
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import button, label, scrolling
from workbench.gui.widgets.messages import MessageBar

_REFRESH_MS = 2500
_FORM_WIDTH_PX = 300


class ExperimentView(QWidget):
    """A run goes on in any workspace, until it ends, is cancelled, or the window closes."""

    trial_ready = Signal(object)
    """With the path of a session that shows the trial that was clicked."""

    def __init__(self, document: Document, preferences: Preferences, theme: Theme) -> None:
        super().__init__()
        self._document = document
        self._running_path: Path | None = None
        self.work = SpawnedWork(self)
        self.queue = JobQueue(self, newest_only=True)
        self.form = ExperimentForm(preferences)
        self.browser = ResultBrowser(theme)
        self.messages = MessageBar()
        self.meter = Meter()
        self.status = label(wrap=True)
        self.exports = ExportMenu(self, self.browser)
        self.run_button, self.cancel_button = button("Run", self._run), button("Cancel", self._cancel)
        self.resume_button, self.rerun_button = button("Resume", self._resume), button("Rerun", self._rerun)
        self.resume_button.setToolTip("Finish the result on show, without redoing any trial")
        self.rerun_button.setToolTip("Run the result on show afresh, and compare the numbers")
        self.open_button = button("Open Result…", self.choose_result)
        self.export_button = QPushButton("Export")
        self.export_button.setMenu(self.exports)
        self._lay_out()
        self._refresh = QTimer(self, interval=_REFRESH_MS)
        self._refresh.timeout.connect(self._show_partial_result)
        for queue in self.findChildren(JobQueue):
            queue.failed.connect(self._fail)
        document.settings.methods_changed.connect(self.form.list_methods)
        self.work.reported.connect(self._show_status)
        self.work.queue.idle.connect(self._end_run)
        self.exports.reported.connect(self.status.setText)
        self.browser.changed.connect(self._enable_buttons)
        self.browser.trials.chosen.connect(self._open_trial)
        self._enable_buttons()

    def shut_down(self) -> None:
        """Cancel any run, finish any export, and wait for both."""
        self.hide()
        self._refresh.stop()
        for queue in self.findChildren(JobQueue):
            queue.close()

    def choose_result(self) -> None:
        """Ask for a result file and show it, unless an experiment is running."""
        if self._running_path:
            return
        kinds = f"Experiment results (*{RESULT_SUFFIX});;All files (*)"
        if path := dialogs.choose_file(self, "Open Result", kinds, str(_results_folder())):
            self._clear_messages()
            self.browser.load(path, lambda result: self.form.fill(result.experiment))

    def _lay_out(self) -> None:
        runs, files = QHBoxLayout(), QHBoxLayout()
        for each in (self.run_button, self.cancel_button, self.resume_button, self.rerun_button):
            runs.addWidget(each, 1 + (each is self.run_button))
        for each in (self.open_button, self.export_button):
            files.addWidget(each)
        self.run_button.setProperty("role", "primary")
        side = QWidget()
        side.setFixedWidth(_FORM_WIDTH_PX)
        left, right, row = QVBoxLayout(side), QVBoxLayout(), QHBoxLayout(self)
        left.setContentsMargins(0, 0, 4, 0)
        left.addWidget(scrolling(self.form), 1)
        left.addWidget(self.status)
        left.addWidget(self.meter)
        left.addLayout(runs)
        left.addLayout(files)
        right.addWidget(self.messages)
        right.addWidget(self.browser, 1)
        row.addWidget(side)
        row.addLayout(right, 1)

    def _run(self) -> None:
        try:
            request = self.form.request(self._document.settings.tuning)
        except WorkbenchError as error:
            self._fail(str(error))
            return
        shown = self.browser.result
        path = _new_result_path(request.protocol or "grid")
        earlier = shown if shown and shown.path.exists() else None
        self._start(path, partial(evaluate, request, path, building_on=earlier))

    def _resume(self) -> None:
        if result := self.browser.result:
            self._start(result.path, partial(evaluate, result.experiment, result.path))

    def _rerun(self) -> None:
        if (recorded := self.browser.result) is None:
            return

        def judge(rerun: Result) -> None:
            self.queue.submit("Comparing", lambda _: iter([compare(recorded, rerun)[1]]), self.status.setText)

        path = _new_result_path(recorded.experiment.protocol or "grid")
        self._start(path, partial(evaluate, recorded.experiment, path), judge)

    def _start(
        self, path: Path, work: Callable[..., Result], then: Callable[[Result], None] | None = None
    ) -> None:
        def announce(_: Result) -> None:
            self.status.setText(f"Finished: {path.stem}.")

        self._running_path = path
        self._clear_messages()
        self.meter.show_progress("Starting", 0)
        self.work.start("Experiment", work, then or announce)
        self._refresh.start()
        self._enable_buttons()

    def _cancel(self) -> None:
        self.work.queue.cancel()
        self.status.setText("Cancelled. Finished trials are kept.")

    def _show_status(self, status: Status) -> None:
        detail = f": {status.done} of {status.total}" if status.total else ""
        self.meter.show_progress(status.stage, status.done / max(status.total, 1), detail)

    def _show_partial_result(self) -> None:
        if self._running_path and self._running_path.exists() and not self.browser.queue.running:
            self.browser.load(self._running_path)

    def _end_run(self) -> None:
        path, self._running_path = self._running_path, None
        self._refresh.stop()
        self.meter.hide()
        if path and path.exists():
            self.browser.load(path)
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        running, shown = self._running_path is not None, self.browser.result is not None
        for each in (self.run_button, self.open_button):
            each.setEnabled(not running)
        self.cancel_button.setEnabled(running)
        self.resume_button.setEnabled(not running and any(cell.trials_left for cell in self.browser.cells))
        self.rerun_button.setEnabled(not running and shown)
        self.export_button.setEnabled(shown)
        for each in (self.run_button, self.cancel_button, self.resume_button, self.rerun_button):
            each.setVisible(each.isEnabled())

    def _open_trial(self, result: Result, plan: CellPlan, trial: Trial) -> None:
        def work(progress: Progress) -> Iterator[Path]:
            yield trial_session(result, plan, trial, progress)

        def show(path: Path) -> None:
            self.status.setText("The trial is open in Inspect.")
            self.trial_ready.emit(path)

        self.status.setText("Opening the trial…")
        self.queue.submit("Opening a trial", work, show)

    def _fail(self, message: str) -> None:
        self.status.clear()
        self.messages.report(message)

    def _clear_messages(self) -> None:
        self.status.clear()
        self.messages.dismiss()


def _results_folder() -> Path:
    return data_folder() / "experiments"


def _new_result_path(design: str) -> Path:
    stem = f"{design} {time.strftime('%Y-%m-%d %H.%M')}"
    paths = (_results_folder() / f"{name}{RESULT_SUFFIX}" for name in numbered(stem))
    return next(path for path in paths if not path.exists())
