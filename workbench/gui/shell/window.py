"""The main window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QMainWindow

from workbench.engine.storage.locations import FIRST_SAMPLE, is_sample, is_session
from workbench.gui.jobs import JobQueue
from workbench.gui.panels import commands
from workbench.gui.panels.welcome import WelcomeBar
from workbench.gui.shell.experiment_menu import Experiments
from workbench.gui.shell.help import take_lesson
from workbench.gui.shell.layout import Layout
from workbench.gui.shell.menus import add_menus
from workbench.gui.shell.services import Services
from workbench.gui.shell.sessions import SessionCommands
from workbench.gui.shell.unexpected import ErrorReporter
from workbench.gui.shell.views import Views


class MainWindow(QMainWindow):
    """Puts together the services, the views, their layout and the menus, and closes them in order."""

    def __init__(self) -> None:
        super().__init__()
        self.services = services = Services(self)
        self.document = document = services.document
        self.views = views = Views(self, services)
        self.sessions = SessionCommands(self, document, views.speakers.enrol_folder)
        self.experiments = Experiments(self, services, self.sessions)
        self.arrangement = Layout(self, services, views, self.experiments, self._welcome_bar())
        add_menus(self, services, views, self.arrangement, self.sessions, self.experiments)
        self.errors = ErrorReporter(self)
        self._remembered: Path | None = None
        self.setAcceptDrops(True)
        self.errors.refused.connect(views.messages.report)
        document.audio_opened.connect(partial(services.preferences.remember, "audio"))
        document.failed.connect(self._ensure_a_session)
        document.opened.connect(self._clear_old_messages)
        for signal in (services.theme.changed, document.contents_changed, document.shown.recording_changed):
            signal.connect(self._show_session)
        services.theme.apply()

    def start(self, file: Path | None) -> None:
        """Open `file`, or else the last session, or else a sample."""
        path = file or next(iter(self.services.preferences.recent("sessions")), FIRST_SAMPLE)
        if is_session(path):
            self.document.open_session(path)
        else:
            self.document.new_session([file] if file else [])

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.document.reread()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest) and self.isVisible():
            self.arrangement.fit_toolbars()
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would let the source delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.sessions.open_paths(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        run = self.services.capture.run
        if self.isVisible() and run and (run.purpose or run.stopping):
            # Only once its sound has been stored is it known whether there is anything to ask.
            self.services.capture.stop()
            self.services.capture.ended.connect(self.close, Qt.ConnectionType.SingleShotConnection)
            event.ignore()
            return
        if self.isVisible() and not self.sessions.may_leave():
            event.ignore()
            return
        self.hide()
        self.experiments.shut_down()
        for dialog in self.findChildren(QDialog):
            dialog.hide()
        self.services.close()
        for queue in self.findChildren(JobQueue):
            queue.close()
        self._remember_session()
        self.arrangement.remember()
        self.services.preferences.sync()
        event.accept()

    def _welcome_bar(self) -> WelcomeBar:
        offers: dict[str, Callable[[], object]] = {
            "Take the Lesson": partial(take_lesson, self.sessions, self.views),
            "Open a File…": partial(commands.open_audio, self, self.document),
            "Try the Microphone": self.views.transport.live.trigger,
        }
        return WelcomeBar(self.document, self.services.preferences, offers)

    def _show_session(self) -> None:
        name = ""
        if session := self.document.session:
            name = f"{session.path.stem}{' (sample)' if is_sample(session.path) else ''} – "
        self.setWindowTitle(f"{name}Speaker Workbench".replace("[*]", "[*][*]"))  # Qt's own placeholder
        self.arrangement.follow_document()
        self._remember_session()

    def _remember_session(self) -> None:
        if self.document.session and self.document.session.path != self._remembered:
            self._remembered = self.document.session.path
            self.services.preferences.remember("sessions", self._remembered)

    def _ensure_a_session(self) -> None:
        """If the session to start with cannot be opened, the window is still usable. One try is enough."""
        self.document.failed.disconnect(self._ensure_a_session)
        if self.document.session is None:
            self.document.new_session()

    def _clear_old_messages(self) -> None:
        if self._remembered is not None:
            self.views.messages.dismiss()
