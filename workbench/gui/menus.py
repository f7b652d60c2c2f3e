"""The menu bar and its shortcuts."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from workbench import __version__
from workbench.engine.files import RESOURCES
from workbench.engine.storage.locations import sample_sessions
from workbench.gui import dialogs, theme
from workbench.gui.tracks.spectral import TOP_CHOICES_HZ, FrequencyTrack

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow

_CONTROLS = """\
Click: place the cursor
Drag: select; drag an edge or Shift + click to change the selection
Wheel: zoom at the pointer
Shift + wheel, or middle drag: scroll
Drag in the overview: move the visible range
Drop audio files to open them, and a folder to enrol it"""


def add_menus(window: "MainWindow") -> None:
    for title, fill in (
        ("&File", _file),
        ("&Edit", _edit),
        ("&View", _view),
        ("&Speakers", _speakers),
        ("&Help", _help),
    ):
        fill(window.menuBar().addMenu(title), window)


def _add(menu: QMenu, text: str, run: Callable[[], object], *keys: str) -> QAction:
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.triggered.connect(lambda: run())
    return action


def _add_choice(menu: QMenu, choices: Mapping[str, Any], current: Any, choose: Callable[[Any], None]) -> None:
    group = QActionGroup(menu)
    for text, value in choices.items():
        action = group.addAction(_add(menu, text, partial(choose, value)))
        action.setCheckable(True)
        action.setChecked(value == current)


def _file(menu: QMenu, window: "MainWindow") -> None:
    document = window.document

    def open_session() -> None:
        if path := dialogs.choose_session(window):
            document.open_session(path)

    def save_as() -> None:
        if document.session and (path := dialogs.choose_new_session(window, document.session.path.name)):
            document.save_as(path)

    def list_recent() -> None:
        recent.clear()
        for path in window.preferences.recent_sessions():
            _add(recent, path.stem.replace("&", "&&"), partial(document.open_session, path))

    _add(menu, "&Open Audio…", partial(dialogs.open_audio, window, document), "Ctrl+O")
    menu.addSeparator()
    _add(menu, "&New Session", document.new_session, "Ctrl+N")
    _add(menu, "Open &Session…", open_session, "Ctrl+Shift+O")
    recent = menu.addMenu("&Recent Sessions")
    recent.aboutToShow.connect(list_recent)
    samples = menu.addMenu("Sa&mple Sessions")
    for sample in sample_sessions():
        _add(samples, sample.stem, partial(document.open_session, sample))
    _add(menu, "Save Session &As…", save_as, "Ctrl+Shift+S")
    menu.addSeparator()
    _add(menu, "&Quit", window.close, "Ctrl+Q")


def _edit(menu: QMenu, window: "MainWindow") -> None:
    document = window.document

    def delete_noise() -> None:
        noise = document.noise
        if (
            noise
            and not isinstance(noise, str)
            and dialogs.confirm_deletion(window, f"the noise '{noise.name}'")
        ):
            document.delete("noises", noise.id)

    _add(menu, "Select &All", lambda: document.select(0, document.duration_s), "Ctrl+A")
    _add(menu, "Select &None", partial(document.select, 0, 0), "Ctrl+Shift+A")
    menu.addSeparator()
    delete = _add(menu, "&Delete this Noise…", delete_noise)
    menu.aboutToShow.connect(lambda: delete.setEnabled(isinstance(document.contents.mix.noise, int)))


def _view(menu: QMenu, window: "MainWindow") -> None:
    document = window.document

    def zoom(factor: float) -> None:
        document.zoom(factor, document.contents.view.cursor_s)

    def zoom_to_selection() -> None:
        document.set_visible(*(document.contents.view.selection_s or document.visible_s))

    _add(menu, "Zoom &In", partial(zoom, 0.5), "Ctrl+1", "Ctrl++", "Ctrl+=")
    _add(menu, "Zoom &Out", partial(zoom, 2), "Ctrl+3", "Ctrl+-")
    _add(menu, "Zoom to &Selection", zoom_to_selection, "Ctrl+E")
    _add(menu, "Zoom to &All", lambda: document.set_visible(0, document.duration_s), "Ctrl+F")
    _add(menu, "Scroll &Back", partial(document.scroll, -0.5), "Ctrl+Left")
    _add(menu, "Scroll For&ward", partial(document.scroll, 0.5), "Ctrl+Right")
    menu.addSeparator()
    tops = {f"0–{hz / 1000:g} kHz": hz for hz in TOP_CHOICES_HZ}
    _add_choice(menu.addMenu("&Frequency Range"), tops, FrequencyTrack.top_hz, window.stack.set_top_frequency)
    themes = {choice: choice for choice in theme.CHOICES}
    _add_choice(menu.addMenu("&Theme"), themes, window.theme.choice, window.theme.choose)
    menu.addMenu("&Panels").addActions([dock.toggleViewAction() for dock in window.docks.values()])
    menu.addSeparator()
    _add(menu, "Analyse A&gain", window.results.refresh, "F5")


def _speakers(menu: QMenu, window: "MainWindow") -> None:
    menu.addActions(window.speakers.enrol_actions)
    menu.addSeparator()
    menu.addActions(window.speakers.edit_actions)


def _help(menu: QMenu, window: "MainWindow") -> None:
    def tell(title: str, text: str) -> None:
        dialogs.message_box(window, QMessageBox.Icon.NoIcon, title, text).exec()

    def about() -> None:
        credits = (RESOURCES / "credits.txt").read_text(encoding="utf-8")
        tell("About Speaker Workbench", f"Speaker Workbench {__version__}\n\n{credits}")

    _add(menu, "&Mouse Controls", partial(tell, "Mouse Controls", _CONTROLS), "F1")
    _add(menu, "&About", about)
