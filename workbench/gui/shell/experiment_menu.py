"""The Experiments workspace and menu. Their views are imported on first use, to keep start-up quick."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QVBoxLayout, QWidget

from workbench.gui.model.document import Document
from workbench.gui.shell.services import Services
from workbench.gui.shell.sessions import SessionCommands
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import add_action

if TYPE_CHECKING:
    from workbench.gui.experiment.training import TrainingDialog
    from workbench.gui.experiment.view import ExperimentView


class Experiments(QWidget):
    """The place of the workspace's view, and the training dialog, of one main window."""

    wanted = Signal()
    trial_opened = Signal()

    def __init__(self, window: QWidget, services: Services, sessions: SessionCommands) -> None:
        super().__init__()
        self._window, self._services, self._sessions = window, services, sessions
        self._view: ExperimentView | None = None

    @property
    def view(self) -> "ExperimentView":
        """The form and the results."""
        return self._view or self.build()

    def build(self) -> "ExperimentView":
        """Make the view, unless that has been done."""
        if self._view is None:
            from workbench.gui.experiment.view import ExperimentView

            services = self._services
            self._view = ExperimentView(services.document, services.preferences, services.theme)
            self._view.trial_ready.connect(self._open_trial)
            column = QVBoxLayout(self)
            column.setContentsMargins(0, 0, 0, 0)
            column.addWidget(self._view)
        return self._view

    @cached_property
    def training(self) -> "TrainingDialog":
        """The dialog that trains models for the open session."""
        from workbench.gui.experiment.training import TrainingDialog

        return TrainingDialog(self._window, self._services.document)

    def shut_down(self) -> None:
        """End any run, since the main window is closing."""
        if self._view:
            self._view.shut_down()

    def _open_trial(self, session: Path) -> None:
        self._sessions.open_session(session)
        self.trial_opened.emit()


def fill_experiment_menu(menu: QMenu, window: QWidget, document: Document, experiments: Experiments) -> None:
    """Its dialogs open over `window`."""

    def use_trained() -> None:
        if folder := dialogs.choose_folder(window, "Folder of Trained Models"):
            document.use_models(folder)

    def open_result() -> None:
        experiments.wanted.emit()
        experiments.view.choose_result()

    add_action(menu, "&Open Result…", open_result)
    menu.addSeparator()
    add_action(menu, "&Train Models…", lambda: experiments.training.show())
    add_action(menu, "&Use Trained Models…", use_trained)
    shipped = add_action(menu, "Use the &Shipped Models", lambda: document.use_models(None))
    menu.aboutToShow.connect(lambda: shipped.setEnabled(document.settings.tuning.own_models is not None))
