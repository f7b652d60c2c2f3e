"""The Export menu of the Experiments workspace."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from workbench.engine.study.experiments.export import (
    export_all,
    export_differences,
    export_scores,
    export_table,
    export_trials,
    protect_inputs,
)
from workbench.engine.study.experiments.result import RESULT_SUFFIX, Result
from workbench.engine.support.progress import Progress
from workbench.gui.experiment.browser import ResultBrowser
from workbench.gui.jobs import JobQueue
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import add_action


class ExportMenu(QMenu):
    """Writes the result on show in the background, and `reported` says how far that is."""

    reported = Signal(str)

    def __init__(self, parent: QWidget, browser: ResultBrowser) -> None:
        super().__init__(parent)
        self._dialog_parent, self._browser = parent, browser
        self.queue = JobQueue(self, newest_only=False)
        for kind, suffix in {"CSV": ".csv", "Markdown": ".md", "LaTeX": ".tex"}.items():
            add_action(self, f"Table as {kind}…", partial(self._to_file, suffix, export_table))
        add_action(self, "Trials as CSV…", partial(self._to_file, "-trials.csv", export_trials))
        add_action(self, "Scores as CSV…", partial(self._to_file, "-scores.csv", export_scores))
        differences = partial(self._to_file, "-differences.csv", export_differences)
        add_action(self, "Differences of Methods as CSV…", differences)
        for kind in ("pdf", "svg", "png"):
            action = add_action(self, f"Plot as {kind.upper()}…", partial(self._plot, kind))
            self.aboutToShow.connect(lambda each=action: each.setEnabled(browser.plot.make_plot is not None))
        self.addSeparator()
        add_action(self, "All of These to a Folder…", self._to_folder)
        add_action(self, "The Result File…", partial(self._to_file, RESULT_SUFFIX, _copy))

    def _plot(self, kind: str) -> None:
        if (make_plot := self._browser.plot.make_plot) is None:
            return

        def save(result: Result, path: Path) -> None:
            from workbench.engine.study.experiments.rendering import save_plot

            protect_inputs(path, result)
            save_plot(make_plot(), path)

        self._to_file(f".{kind}", save)

    def _to_file(self, ending: str, write: Callable[[Result, Path], None]) -> None:
        if result := self._browser.result:
            kinds = f"*.{ending.rpartition('.')[2]}"
            path = dialogs.choose_new_file(self._dialog_parent, "Export", result.path.stem + ending, kinds)
            if path:
                self._submit(path, lambda _: write(result, path))

    def _to_folder(self) -> None:
        result = self._browser.result
        if result and (folder := dialogs.choose_folder(self._dialog_parent, "Export To")):
            self._submit(folder, lambda progress: export_all(result, folder, progress=progress))

    def _submit(self, path: Path, write: Callable[[Progress], None]) -> None:
        def work(progress: Progress) -> Iterator[str]:
            yield f"Exporting to {path.name}…"
            write(progress)
            yield f"Exported to {path.name}."

        self.queue.submit("Exporting", work, self.reported.emit)


def _copy(result: Result, path: Path) -> None:
    protect_inputs(path, result)
    result.copy_to(path)
