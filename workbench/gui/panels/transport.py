"""Record, Live and Play: their actions, their toolbar controls, and the choice of devices."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QHBoxLayout,
    QMenu,
    QToolButton,
    QWidget,
)

from workbench.devices.catalogue import Direction
from workbench.devices.portaudio import device_names
from workbench.engine.analysis.hearing import SOURCES
from workbench.engine.support.progress import Progress
from workbench.gui.jobs import JobQueue
from workbench.gui.model.document import Document
from workbench.gui.model.preferences import Preferences
from workbench.gui.sound import purposes
from workbench.gui.sound.capture import Capture
from workbench.gui.sound.listening import Listening
from workbench.gui.widgets.controls import add_action, add_choice

_DIRECTIONS: dict[Direction, str] = {"input": "&Input Device", "output": "&Output Device"}


class Transport(QWidget):
    """The toolbar's part. Its `menu` is the Audio menu."""

    stopped = Signal()
    stopped_nothing = Signal()
    """Stop was asked for while no sound was playing or coming in."""

    def __init__(
        self, document: Document, capture: Capture, listening: Listening, preferences: Preferences
    ) -> None:
        super().__init__()
        self._document = document
        self._capture = capture
        self._listening = listening
        self._preferences = preferences
        self.queue = JobQueue(self, newest_only=True)
        self.queue.failed.connect(listening.failed)
        self.menu = menu = QMenu("&Audio", self)
        self.play = add_action(menu, "&Play\tSpace", listening.toggle)
        QShortcut(QKeySequence("Space"), self, self._press_space)
        self.loop = add_action(menu, "Loo&p", lambda: listening.set_loop(not listening.loop), "Ctrl+Shift+L")
        self.stop = add_action(menu, "&Stop", self._stop, "Esc")
        menu.addSeparator()
        self.record = add_action(menu, "&Record", self._record, "Ctrl+R")
        self.live = add_action(menu, "&Live", self._go_live, "Ctrl+L")
        self.replay = add_action(menu, "Play Recording as if Li&ve", capture.replay_recording)
        menu.addSeparator()
        self.device_menus = {direction: menu.addMenu(title) for direction, title in _DIRECTIONS.items()}
        add_action(menu, "Rescan &Devices", partial(self._scan, rescan=True))
        self._scanned = False
        self._list_devices({"input": [], "output": []})
        for device_menu in self.device_menus.values():  # PortAudio is slow to start, so it waits until wanted
            device_menu.aboutToShow.connect(lambda: None if self._scanned else self._scan(rescan=False))
        self.hear = QComboBox()
        self.hear.addItems(list(SOURCES))
        self.hear.setAccessibleName("What to hear")
        self.hear.setToolTip("What to hear")
        self.loop.setCheckable(True)
        self.hear.textActivated.connect(listening.choose_source)
        row = QHBoxLayout(self)
        row.setContentsMargins(4, 0, 0, 0)
        row.setSpacing(4)
        self._record_button = _toggle_button(self.record, "● Record")
        row.addWidget(self._record_button)
        for action, caption in ((self.live, "Live"), (self.play, "▶ Play")):
            row.addWidget(_toggle_button(action, caption))
        row.addWidget(self.hear)
        for signal in (listening.changed, capture.started, capture.ended, document.shown.recording_changed):
            signal.connect(self._show)
        self._show()

    def set_brief(self, brief: bool) -> None:
        """Hide Record, as presentation mode does."""
        self._record_button.setVisible(not brief)

    def _press_space(self) -> None:
        """A button has the focus only if the keyboard took it there, and then Space is meant for it."""
        focused = QApplication.focusWidget()
        focused.click() if isinstance(focused, QAbstractButton) else self.play.trigger()

    def _record(self) -> None:
        self._toggle(lambda: self._capture.listen(purposes.for_recording(self._document)))

    def _go_live(self) -> None:
        self._toggle(self._capture.listen)

    def _toggle(self, start: Callable[[], None]) -> None:
        if self._capture.run:
            self._capture.stop()
        else:
            start()
        self._show()

    def _stop(self) -> None:
        if not (self._listening.playing or self._capture.run):
            self.stopped_nothing.emit()
        self._listening.stop()
        self._capture.stop()
        self.stopped.emit()

    def _show(self) -> None:
        run, listening = self._capture.run, self._listening
        for action, own in (
            (self.record, bool(run and run.purpose)),
            (self.live, bool(run and not run.purpose)),
        ):
            action.setChecked(own)
            action.setEnabled(own or run is None)
        self.replay.setEnabled(run is None and self._document.shown.recording is not None)
        self.play.setEnabled(run is not None or self._document.shown.recording is not None)
        self.play.setChecked(listening.playing)
        self.play.setToolTip(
            "Hear the live input (use headphones)" if run else "Play the selection, or all (Space)"
        )
        self.loop.setChecked(listening.loop)
        self.hear.setCurrentText(listening.source)

    def _scan(self, *, rescan: bool) -> None:
        def work(_: Progress) -> Iterator[dict[Direction, list[str]]]:
            yield device_names(rescan=rescan)

        self._scanned = True
        self.queue.submit("Looking for devices", work, self._list_devices)

    def _list_devices(self, names: dict[Direction, list[str]]) -> None:
        for direction, menu in self.device_menus.items():
            chosen = self._preferences.device(direction)
            choices = {"System Default": None, **{name.replace("&", "&&"): name for name in names[direction]}}
            if chosen and chosen not in names[direction]:
                title = f"{chosen} (not connected)" if self._scanned else chosen
                choices[title.replace("&", "&&")] = chosen
            menu.clear()
            add_choice(menu, choices, chosen, partial(self._preferences.choose_device, direction))


def _toggle_button(action: QAction, caption: str) -> QToolButton:
    action.setCheckable(True)
    action.setIconText(caption)
    action.setToolTip(f"{action.text().replace('&', '')} ({action.shortcut().toString()})")
    made = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextOnly)
    made.setDefaultAction(action)
    return made
