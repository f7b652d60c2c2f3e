"""Where the window's parts go in each workspace, and how that is remembered."""

import json
from contextlib import suppress
from functools import partial
from typing import Literal

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QMainWindow,
    QSplitter,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from workbench.gui.panels import commands
from workbench.gui.panels.welcome import WelcomeBar
from workbench.gui.shell.experiment_menu import Experiments
from workbench.gui.shell.presenting import Presentation
from workbench.gui.shell.services import Services
from workbench.gui.shell.views import Views
from workbench.gui.tracks.stack import FIRST_LAYOUT
from workbench.gui.widgets.controls import button, column_of, label, scrolling

Workspace = Literal["Inspect", "Identify", "Experiments"]

_FIRST_WIDTHS_PX: dict[Workspace, list[int]] = {
    "Inspect": [190, 350],
    "Identify": [270, 380],
    "Experiments": [0, 0],
}
"""Of the columns to the left and the right."""
_PRESENTED_VERDICT_SHARE = 0.29  # of the screen's width
_ANSWER_HEIGHT_PX = 256
_FRAME_SIZE = QSize(8, 36)  # not known before the window is shown
_LARGEST_FIRST_SIZE = QSize(1760, 1000)


class Layout:
    """Three columns hold every view. A workspace is a choice of the views that are visible."""

    def __init__(
        self,
        window: QMainWindow,
        services: Services,
        views: Views,
        experiments: Experiments,
        welcome: WelcomeBar,
    ) -> None:
        self._window, self._services, self._views, self._experiments = window, services, views, experiments
        self.welcome = welcome
        self.workspace: Workspace = "Inspect"
        self.workspace_actions = self._make_workspace_actions()
        self.lists_action = QAction("&Lists of Speakers and Recordings", window, checkable=True)
        self.lists_action.triggered.connect(self._arrange)
        self._widths_px = dict(_FIRST_WIDTHS_PX)
        self.presentation = Presentation(window, services, views)
        window.setStatusBar(views.status)
        self._lay_out_columns()
        self._lay_out_toolbar()
        window.resize((window.screen().availableSize() - _FRAME_SIZE).boundedTo(_LARGEST_FIRST_SIZE))
        for each in window.findChildren(QAbstractButton):
            if each.window() is window:  # so that Space still plays after a click
                each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for signal in (services.document.audio_opened, views.scenes.moved, views.details.chosen):
            signal.connect(lambda *_: self.show_workspace("Inspect"))
        services.document.shown.unkept_shown.connect(partial(self.show_workspace, "Inspect"))  # for Keep
        views.stage.began.connect(partial(self.show_workspace, "Identify"))
        views.stage.why_button.clicked.connect(lambda: views.details.choose("Why"))
        experiments.trial_opened.connect(partial(self.show_workspace, "Inspect"))
        experiments.wanted.connect(partial(self.show_workspace, "Experiments"))
        services.capture.opening.connect(self._make_input_visible)
        self.presentation.changed.connect(self._follow_presentation)
        welcome.dismissed.connect(self._show_parts)
        self.reset()
        self._restore()

    def show_workspace(self, workspace: Workspace) -> None:
        """Switch to it, and give the keyboard to its main view."""
        self.workspace_actions[workspace].setChecked(True)
        if workspace == self.workspace:
            return
        self.workspace = workspace
        if workspace == "Experiments":
            self._experiments.build()
        self._arrange()
        self._focus_main_view()

    def follow_document(self) -> None:
        """Show the session's notice, and the tracks or else how to begin."""
        notice, text = self._views.notice, self._services.document.contents.about.notice
        notice.setText(text)
        notice.setVisible(bool(text))
        self._window.menuBar().setCornerWidget(notice)  # or the bar keeps the old text's width
        self._show_parts()

    def reset(self) -> None:
        """Back to the columns and tracks of a first start."""
        self._widths_px = dict(_FIRST_WIDTHS_PX)
        self.lists_action.setChecked(True)
        self._views.details.show_panel(None)
        self._views.stack.set_track_layout(FIRST_LAYOUT)
        self._answer_and_details.setSizes([_ANSWER_HEIGHT_PX, 1])
        self._arrange()

    def remember(self) -> None:
        """Save it for the next start. While presenting, the window's place from before is saved."""
        preferences = self._services.preferences
        preferences.setValue("geometry", self.presentation.place_before or self._window.saveGeometry())
        saved = {
            "workspace": self.workspace,
            "widths_px": self._widths_px,
            "heights_px": self._answer_and_details.sizes(),
            "lists": self.lists_action.isChecked(),
            "details": self._views.details.current,
        }
        preferences.setValue("layout", json.dumps(saved))
        preferences.setValue("tracks", json.dumps(self._views.stack.track_layout()))

    def fit_toolbars(self) -> None:
        """In a narrow window the noise gets a row of its own, or Qt would fold it away."""
        window, second = self._window, self._toolbars[1]
        too_narrow = sum(each.sizeHint().width() for each in self._toolbars) > window.width()
        if too_narrow != window.toolBarBreak(second):
            window.insertToolBarBreak(second) if too_narrow else window.removeToolBarBreak(second)

    def _follow_presentation(self) -> None:
        self.show_workspace("Inspect")
        self._arrange()
        self._focus_main_view()

    def _arrange(self) -> None:
        self._show_parts(with_tracks=not self._tracks.isHidden())  # or they would be laid out at each width
        self._views.speakers.rate(self.workspace == "Identify")
        left_px, right_px = self._widths_px[self.workspace]
        if self.presentation.is_on:
            left_px, right_px = 0, round(_PRESENTED_VERDICT_SHARE * self._window.screen().size().width())
        self._columns.setSizes([left_px, max(self._columns.width() - left_px - right_px, 1), right_px])
        self._show_parts()

    def _show_parts(self, *, with_tracks: bool = True) -> None:
        views, document = self._views, self._services.document
        inspect, identify = self.workspace == "Inspect", self.workspace == "Identify"
        presenting = self.presentation.is_on
        editing = inspect and not presenting
        has_sound = document.session is None or document.shown.live or document.shown.recording is not None
        visible: dict[QWidget, bool] = {
            self.welcome: editing and self.welcome.wanted and not document.contents.scenes,
            self._left: identify or (editing and self.lists_action.isChecked()),
            self._recordings: inspect,
            views.operators_settings: identify,
            self._session_bars: editing or identify,
            self._inspect_bars: inspect,
            self._beginning: inspect and not has_sound,
            self._tracks: inspect and has_sound and with_tracks,
            views.stage: identify,
            self._experiments: self.workspace == "Experiments",
            self._right: inspect or identify,
            self._answer_and_details: inspect,
            views.details: editing,
            self._log: identify,
            self._switch: not presenting,
            self.presentation.leave_button: presenting,
            self._open_button: editing,
            views.transport: inspect,
            views.mix: inspect or identify,
            self._surroundings: inspect or identify,
            views.status.reading: inspect,
            views.mix.achieved: editing,
        }
        # Those that go are hidden first, or the window would grow to hold both.
        for part, shown in sorted(visible.items(), key=lambda item: item[1]):
            part.setVisible(shown)

    def _focus_main_view(self) -> None:
        if self.workspace == "Inspect":
            self._views.stack.focus_plot()
        elif self.workspace == "Identify":
            self._views.stage.voice_button.setFocus()
        else:
            self._experiments.view.form.design.setFocus()

    def _make_input_visible(self) -> None:
        if self.workspace == "Experiments":  # the microphone is never open out of sight
            self.show_workspace("Inspect")

    def _note_widths(self) -> None:
        if self.presentation.is_on:
            return
        left_px, _, right_px = self._columns.sizes()
        self._widths_px[self.workspace] = [left_px or self._widths_px[self.workspace][0], right_px]

    def _restore(self) -> None:
        preferences = self._services.preferences
        if isinstance(geometry := preferences.value("geometry"), QByteArray):
            self._window.restoreGeometry(geometry)
        with suppress(ValueError, TypeError):  # a damaged preference costs only itself
            self._views.stack.set_track_layout(json.loads(str(preferences.value("tracks"))))
        with suppress(ValueError, TypeError, KeyError):
            saved = json.loads(str(preferences.value("layout")))
            for name in self._widths_px:
                left_px, right_px = map(int, saved["widths_px"][name])
                self._widths_px[name] = [left_px, right_px]
            if any(saved["heights_px"]):  # none, if that column was never on show
                self._answer_and_details.setSizes(saved["heights_px"])
            self.lists_action.setChecked(saved["lists"])
            self._views.details.show_panel(saved["details"])
            if saved["workspace"] == "Identify":  # Experiments is slow to load, and so never first
                self.show_workspace("Identify")
        self._arrange()

    def _make_workspace_actions(self) -> dict[Workspace, QAction]:
        group, actions = QActionGroup(self._window), {}
        for number, workspace in enumerate(_FIRST_WIDTHS_PX, 1):
            action = actions[workspace] = group.addAction(workspace)
            action.setCheckable(True)
            action.setChecked(workspace == self.workspace)
            action.setShortcut(QKeySequence(f"Alt+{number}"))
            action.setToolTip(f"{workspace} (Alt+{number})")
            action.triggered.connect(lambda _, workspace=workspace: self.show_workspace(workspace))
        return actions

    def _lay_out_columns(self) -> None:
        views = self._views
        self._recordings = _titled("Recordings", views.recordings)
        views.operators_settings.setContentsMargins(8, 2, 8, 8)
        self._left = column_of(
            _titled("Speakers", views.speakers), self._recordings, views.operators_settings
        )
        self._session_bars = column_of(views.doubts)
        self._inspect_bars = column_of(views.scenes, views.input_bar)
        self._beginning = self._how_to_begin()
        self._tracks = scrolling(views.stack)  # more tracks than fit must not push the window off the screen
        pages = self._beginning, self._tracks, views.stage, self._experiments
        centre = column_of(views.messages, self._inspect_bars, self._session_bars, stretched=pages)
        self._answer_and_details = _splitter(Qt.Orientation.Vertical, views.identification, views.details)
        self._answer_and_details.setStretchFactor(1, 1)
        self._log = _titled("Log", views.log)
        self._right = column_of(self._answer_and_details, self._log)
        self._columns = _splitter(Qt.Orientation.Horizontal, self._left, centre, self._right)
        self._columns.setStretchFactor(1, 1)
        self._columns.splitterMoved.connect(self._note_widths)
        self._surroundings = column_of(views.mix.surroundings)
        self._window.setCentralWidget(column_of(self._surroundings, self.welcome, stretched=[self._columns]))

    def _how_to_begin(self) -> QWidget:
        page = QWidget(autoFillBackground=True)
        page.setBackgroundRole(QPalette.ColorRole.Base)
        advice = QVBoxLayout(page)
        advice.addStretch()
        for widget in (
            label("Open some speech", role="headline"),
            label("Drop an audio file here, press Record, or try File ▸ Sample Sessions.", role="muted"),
            button("Open Audio…", self._open_audio),
        ):
            advice.addWidget(widget, alignment=Qt.AlignmentFlag.AlignHCenter)
        advice.addStretch()
        return page

    def _lay_out_toolbar(self) -> None:
        self._switch = column_of(*map(_workspace_button, self.workspace_actions.values()), sideways=True)
        self._switch.setContentsMargins(0, 0, 14, 0)
        self._open_button = QToolButton()
        self._open_button.setText("Open…")
        self._open_button.clicked.connect(self._open_audio)
        self._toolbars = QToolBar(movable=False), QToolBar(movable=False)
        tools = column_of(
            self.presentation.leave_button,
            self._switch,
            self._open_button,
            self._views.transport,
            sideways=True,
        )
        # Wrapped, because a toolbar disables what it hides, and with it the menus of that.
        for toolbar, part in zip(self._toolbars, (tools, column_of(self._views.mix)), strict=True):
            toolbar.toggleViewAction().setVisible(False)
            toolbar.setMinimumWidth(1)  # `fit_toolbars` makes room; the window must not grow for them
            toolbar.addWidget(part)
            self._window.addToolBar(toolbar)

    def _open_audio(self) -> None:
        commands.open_audio(self._window, self._services.document)


def _titled(title: str, panel: QWidget) -> QWidget:
    return column_of(label(title, role="title"), stretched=[panel])


def _splitter(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for part in parts:
        splitter.addWidget(part)
    return splitter


def _workspace_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setProperty("role", "workspace")
    return made
