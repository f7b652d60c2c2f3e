"""The Help menu."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QTreeWidgetItem, QVBoxLayout

from workbench.engine.storage.locations import LESSON
from workbench.gui.shell.sessions import SessionCommands
from workbench.gui.shell.views import Views
from workbench.gui.tracks.track import Track
from workbench.gui.widgets.controls import TableWidget, add_action, bring_forward

_IN_A_TRACK = (
    ("Place the cursor", "Click"),
    ("Select; change the selection", "Drag; drag an edge, or Shift + click"),
    ("Zoom at the pointer", "Wheel"),
    ("Zoom out, to all and back, as in Praat", "Ctrl + O, A and B in a track"),
    ("Scroll", "Shift + wheel, middle drag, or drag in the overview"),
    ("Step by a frame; by ten", "← →; Alt + ← →"),
    ("Select while stepping", "Shift + ← →"),
    ("Go to the start or end", "Home, End"),
    ("Play or stop", "Space, or Tab in a track"),
    ("Leave the tracks", "Shift + Tab"),
    ("Go to the track above or below", "↑ ↓"),
    ("Move this track; resize it", "Alt + ↑ ↓; Alt + Shift + ↑ ↓"),
    ("Fill the view with this track, or show all", "F"),
    ("Select the next or the last label or turn", "Alt + → ← in its track"),
    ("Change a label or a turn", "Drag its edge, or right-click it"),
    ("Draw F0 on or off", "D"),
    ("Identify: begin an attempt; cancel it", "Space or Enter on the button; Esc"),
    ("Identify: say who it really was; ask why", "Alt + R, then type the name; Alt + W"),
    ("Open audio, labels or a session; enrol a folder", "Drop it on the window"),
)


def take_lesson(sessions: SessionCommands, views: Views) -> None:
    """Open the bundled lesson at its first scene."""
    sessions.open_session(LESSON, partial(views.scenes.step, 1))


def fill_help_menu(menu: QMenu, window: QMainWindow, open_lesson: Callable[[], None]) -> None:
    """The list of shortcuts is read from the window's menus when it is asked for."""

    def about() -> None:
        from workbench.gui.shell.about import (
            AboutBox,  # start-up need not load the readers of package metadata
        )

        AboutBox(window).exec()

    def manual() -> None:
        from workbench.gui.shell.manual import Manual

        bring_forward(window.findChild(Manual) or Manual(window))

    add_action(menu, "Take the &Lesson", open_lesson)
    add_action(menu, "&Manual", manual, "Shift+F1")
    add_action(menu, "&Shortcuts", lambda: _list_shortcuts(window), "F1")
    menu.addSeparator()
    add_action(menu, "&About", about)


def _list_shortcuts(window: QMainWindow) -> None:
    dialog, table = QDialog(window), TableWidget("Shortcuts", columns=2)
    dialog.setWindowTitle("Shortcuts")
    for row in (*_IN_A_TRACK, *_menu_shortcuts(window.menuBar().actions())):
        QTreeWidgetItem(table, list(row))
    QVBoxLayout(dialog).addWidget(table)
    dialog.resize(680, 560)
    dialog.exec()


def _menu_shortcuts(actions: Sequence[QAction]) -> Iterator[tuple[str, str]]:
    for action in actions:
        if isinstance(submenu := action.menu(), QMenu):
            yield from _menu_shortcuts(submenu.actions())
        elif keys := [key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()]:
            tracks = [each.title for each in action.associatedObjects() if isinstance(each, Track)]
            where = f" in the track {tracks[0]}" if tracks else ""
            yield action.text().replace("&", "").rstrip("…"), ",  ".join(key + where for key in keys)
