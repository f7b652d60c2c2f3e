"""The main window: it lays out the views and hands each the document."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPalette
from PySide6.QtWidgets import (
    QDockWidget,
    QMainWindow,
    QStackedWidget,
    QTabWidget,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from workbench.engine.storage.locations import is_sample, is_session, sample_sessions
from workbench.gui import dialogs
from workbench.gui.capture import Capture
from workbench.gui.document import Document
from workbench.gui.jobs import Lane
from workbench.gui.listening import Listening
from workbench.gui.live import Live
from workbench.gui.menus import add_menus
from workbench.gui.panels.guided import GuidedEnrolment
from workbench.gui.panels.identification import IdentificationPanel
from workbench.gui.panels.input_bar import InputBar
from workbench.gui.panels.log import LogPanel
from workbench.gui.panels.mix import MixBar
from workbench.gui.panels.parameters import ParametersPanel
from workbench.gui.panels.recordings import RecordingsPanel
from workbench.gui.panels.roster_check import RosterCheck
from workbench.gui.panels.speakers import SpeakersPanel
from workbench.gui.panels.status import MessageBar, StatusBar
from workbench.gui.panels.transport import Transport
from workbench.gui.preferences import Preferences
from workbench.gui.results import Results
from workbench.gui.theme import Theme
from workbench.gui.tracks.stack import TrackStack
from workbench.gui.widgets import button, label

_TABBED = ("Parameters", "Log")


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        self.theme = Theme(self, str(self.preferences.value("theme", "System")))
        self.document = document = Document(self)
        self.results = results = Results(document)
        self.capture = capture = Capture(document, self.preferences)
        self.live = Live(document, results, capture)
        self.listening = listening = Listening(document, results, capture, self.preferences)
        self.stack = TrackStack(document, results, self.theme)
        self.transport = Transport(document, capture, listening, self.preferences)
        self.mix, self.input_bar = MixBar(document, results), InputBar(document, capture, self.theme)
        self.guided = GuidedEnrolment(self, document, results, capture, self.live, listening, self.theme)
        self.roster_check = RosterCheck(self, document)
        self.speakers, self.recordings = SpeakersPanel(document, self.guided.begin), RecordingsPanel(document)
        self.identification = IdentificationPanel(document, results, capture, self.theme)
        self.parameters, self.log = ParametersPanel(document), LogPanel(document)
        self.messages, self.status = MessageBar(), StatusBar(document, results)
        self.notice = label(role="notice")
        self.docks: dict[str, QDockWidget] = {}
        self._remembered: Path | None = None
        self._attempts_seen = 0
        self._lay_out_centre()
        self._lay_out_toolbar()
        self._lay_out_docks()
        self.setStatusBar(self.status)
        add_menus(self)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 880)))
        if isinstance(geometry := self.preferences.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self.stack.reading_changed.connect(self.status.reading.setText)
        listening.playhead_moved.connect(self.stack.show_playhead)
        for source in (document, results, capture, listening):
            source.failed.connect(self.messages.report)
        self.input_bar.no_longer_true.connect(self.messages.withdraw)
        document.failed.connect(self._ensure_a_session)
        document.opened.connect(self._clear_old_messages)
        document.contents_changed.connect(self._show_session)
        document.recording_changed.connect(self._show_session)
        self._show_session()

    def start(self, file: Path | None) -> None:
        """Open `file`, or else the last session, or else a sample."""
        path = file or next(iter([*self.preferences.recent_sessions(), *sample_sessions()]), None)
        if path and is_session(path):
            self.document.open_session(path)
        else:
            self.document.new_session([file] if file else [])

    def open_paths(self, paths: Sequence[Path]) -> None:
        for path in paths:
            if path.is_dir():
                self.speakers.enrol_folder(path)
            elif is_session(path):
                self.document.open_session(path)
            else:
                self.document.add_recordings([path])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would let the source delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.open_paths([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.guided.hide()
        self.roster_check.hide()
        for worker in (self.listening, self.capture, self.live, self.results, self.document):
            worker.close()
        for lane in self.findChildren(Lane):
            lane.close()
        self._remember_session()
        self.preferences.setValue("geometry", self.saveGeometry())
        self.preferences.setValue("theme", self.theme.choice)
        self.preferences.sync()
        event.accept()

    def _lay_out_centre(self) -> None:
        empty = QWidget(autoFillBackground=True)
        empty.setBackgroundRole(QPalette.ColorRole.Base)
        advice = QVBoxLayout(empty)
        advice.addStretch()
        for widget in (
            label("Open some speech", role="headline"),
            label("Drop an audio file here, or try File ▸ Sample Sessions.", role="muted"),
            button("Open Audio…", lambda: dialogs.open_audio(self, self.document)),
        ):
            advice.addWidget(widget, alignment=Qt.AlignmentFlag.AlignHCenter)
        advice.addStretch()
        self.pages = QStackedWidget()
        self.pages.addWidget(empty)
        self.pages.addWidget(self.stack)
        centre = QWidget()
        self.setCentralWidget(centre)
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.messages)
        column.addWidget(self.input_bar)
        column.addWidget(self.pages, 1)

    def _lay_out_toolbar(self) -> None:
        toolbar = QToolBar("Mix", movable=False)
        toolbar.toggleViewAction().setVisible(False)
        toolbar.addWidget(button("Open…", lambda: dialogs.open_audio(self, self.document)))
        toolbar.addWidget(self.transport)
        toolbar.addSeparator()
        toolbar.addWidget(self.mix)
        self.menuBar().setCornerWidget(self.notice)
        self.addToolBar(toolbar)

    def _lay_out_docks(self) -> None:
        left, right = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
        for title, panel, side in (
            ("Speakers", self.speakers, left),
            ("Recordings", self.recordings, left),
            ("Identification", self.identification, right),
            ("Parameters", self.parameters, right),
            ("Log", self.log, right),
        ):
            dock = self.docks[title] = QDockWidget(title, self)
            dock.setTitleBarWidget(QWidget() if title in _TABBED else label(title, role="title"))
            dock.setWidget(panel)
            self.addDockWidget(side, dock)
        self.setTabPosition(right, QTabWidget.TabPosition.North)
        self.tabifyDockWidget(*(self.docks[title] for title in _TABBED))
        self.docks[_TABBED[0]].raise_()
        docks = list(self.docks.values())[:4]
        self.resizeDocks(docks, [205, 205, 290, 290], Qt.Orientation.Horizontal)
        self.resizeDocks(docks, [300, 300, 370, 230], Qt.Orientation.Vertical)

    def _show_session(self) -> None:
        session, contents = self.document.session, self.document.contents
        name = f"{session.path.stem}{' (sample)' * is_sample(session.path)} – " if session else ""
        self.setWindowTitle(f"{name}Speaker Workbench".replace("[*]", "[*][*]"))  # Qt's own placeholder
        self.notice.setText(contents.about.notice)
        self.notice.setVisible(bool(contents.about.notice))
        self.menuBar().setCornerWidget(self.notice)  # or the bar keeps the old text's width
        if len(contents.attempts) > self._attempts_seen:
            self.docks["Log"].raise_()
        self._attempts_seen = len(contents.attempts)
        self.pages.setCurrentIndex(
            int(session is None or self.document.live or self.document.recording is not None)
        )
        self._remember_session()

    def _remember_session(self) -> None:
        if self.document.session and self.document.session.path != self._remembered:
            self._remembered = self.document.session.path
            self.preferences.remember_session(self._remembered)

    def _ensure_a_session(self) -> None:
        """If the session to start with cannot be opened, the window is still usable. One try is enough."""
        self.document.failed.disconnect(self._ensure_a_session)
        if self.document.session is None:
            self.document.new_session()

    def _clear_old_messages(self) -> None:
        if self._remembered is not None:
            self.messages.dismiss()
