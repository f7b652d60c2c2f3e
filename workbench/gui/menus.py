"""The menu bar and its shortcuts."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QMessageBox

from workbench import __version__
from workbench.engine.files import RESOURCES
from workbench.engine.storage.locations import sample_sessions
from workbench.engine.storage.people import undo
from workbench.gui import dialogs, theme
from workbench.gui.tracks.spectral import TOP_CHOICES_HZ, FrequencyTrack
from workbench.gui.widgets import add_action, add_choice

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
    bar = window.menuBar()
    _file(bar.addMenu("&File"), window)
    _edit(bar.addMenu("&Edit"), window)
    _view(bar.addMenu("&View"), window)
    bar.addMenu(window.transport.menu)
    _speakers(bar.addMenu("&Speakers"), window)
    _help(bar.addMenu("&Help"), window)


def _file(menu: QMenu, window: "MainWindow") -> None:
    document = window.document

    def open_session() -> None:
        if path := dialogs.choose_session(window):
            document.open_session(path)

    def save_as() -> None:
        if document.session and (path := dialogs.choose_new_session(window, document.session.path.stem)):
            document.save_as(path)

    def list_recent() -> None:
        recent.clear()
        for path in window.preferences.recent_sessions():
            add_action(recent, path.stem.replace("&", "&&"), partial(document.open_session, path))

    add_action(menu, "&Open Audio…", partial(dialogs.open_audio, window, document), "Ctrl+O")
    menu.addSeparator()
    add_action(menu, "&New Session", document.new_session, "Ctrl+N")
    add_action(menu, "Open &Session…", open_session, "Ctrl+Shift+O")
    recent = menu.addMenu("&Recent Sessions")
    recent.aboutToShow.connect(list_recent)
    samples = menu.addMenu("Sa&mple Sessions")
    for sample in sample_sessions():
        add_action(samples, sample.stem, partial(document.open_session, sample))
    add_action(menu, "Save Session &As…", save_as, "Ctrl+Shift+S")
    menu.addSeparator()
    add_action(menu, "&Quit", window.close, "Ctrl+Q")


def _edit(menu: QMenu, window: "MainWindow") -> None:
    document = window.document

    def delete_noise() -> None:
        noise = document.noise
        if (
            noise
            and not isinstance(noise, str)
            and dialogs.confirm_deletion(window, f"the noise '{noise.name}'")
        ):
            document.change("Deleting", lambda session, _: session.delete_sound("noises", noise))

    def name_undo() -> None:
        undo_action.setText(f"&Undo {(document.contents.undoable or '').title()}".strip())
        undo_action.setEnabled(document.contents.undoable is not None)

    undo_action = add_action(
        menu, "&Undo", lambda: document.change("Undoing", lambda s, _: undo(s)), "Ctrl+Z"
    )
    document.contents_changed.connect(name_undo)
    menu.addSeparator()
    add_action(menu, "Select &All", lambda: document.select(0, document.duration_s), "Ctrl+A")
    add_action(menu, "Select &None", partial(document.select, 0, 0), "Ctrl+Shift+A")
    menu.addSeparator()
    delete = add_action(menu, "&Delete this Noise…", delete_noise)
    menu.aboutToShow.connect(lambda: delete.setEnabled(isinstance(document.contents.mix.noise, int)))


def _view(menu: QMenu, window: "MainWindow") -> None:
    document = window.document

    def zoom(factor: float) -> None:
        document.zoom(factor, document.contents.view.cursor_s)

    def zoom_to_selection() -> None:
        document.set_visible(*(document.contents.view.selection_s or document.visible_s))

    add_action(menu, "Zoom &In", partial(zoom, 0.5), "Ctrl+1", "Ctrl++", "Ctrl+=")
    add_action(menu, "Zoom &Out", partial(zoom, 2), "Ctrl+3", "Ctrl+-")
    add_action(menu, "Zoom to &Selection", zoom_to_selection, "Ctrl+E")
    add_action(menu, "Zoom to &All", lambda: document.set_visible(0, document.duration_s), "Ctrl+F")
    add_action(menu, "Scroll &Back", partial(document.scroll, -0.5), "Ctrl+Left")
    add_action(menu, "Scroll For&ward", partial(document.scroll, 0.5), "Ctrl+Right")
    menu.addSeparator()
    tops = {f"0–{hz / 1000:g} kHz": hz for hz in TOP_CHOICES_HZ}
    add_choice(menu.addMenu("&Frequency Range"), tops, FrequencyTrack.top_hz, window.stack.set_top_frequency)
    themes = {choice: choice for choice in theme.CHOICES}
    add_choice(menu.addMenu("&Theme"), themes, window.theme.choice, window.theme.choose)
    menu.addMenu("&Panels").addActions([dock.toggleViewAction() for dock in window.docks.values()])
    menu.addSeparator()
    add_action(menu, "Analyse A&gain", window.results.refresh, "F5")


def _speakers(menu: QMenu, window: "MainWindow") -> None:
    menu.addActions(window.speakers.enrol_actions)
    menu.addSeparator()
    menu.addActions(window.speakers.edit_actions)
    menu.addSeparator()
    menu.addActions(window.identification.attempt_actions)
    check = add_action(menu, "&Check the Roster…", window.roster_check.begin)
    window.document.contents_changed.connect(
        lambda: check.setEnabled(bool(window.document.contents.speakers))
    )


def _help(menu: QMenu, window: "MainWindow") -> None:
    def tell(title: str, text: str) -> None:
        dialogs.message_box(window, QMessageBox.Icon.NoIcon, title, text).exec()

    def about() -> None:
        credits = (RESOURCES / "credits.txt").read_text(encoding="utf-8")
        tell("About Speaker Workbench", f"Speaker Workbench {__version__}\n\n{credits}")

    add_action(menu, "&Mouse Controls", partial(tell, "Mouse Controls", _CONTROLS), "F1")
    add_action(menu, "&About", about)
