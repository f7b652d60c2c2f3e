"""The zoom keys of Praat's editor, for a track that has the keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent

from workbench.gui.model.time_view import TimeView


class PraatKeys(QObject):
    """An event filter. The menus have other uses for these keys, which hold where Praat's would do nothing.

    So Ctrl+O zooms out until all is in view and then opens a file, Ctrl+A shows all and then selects it, and
    Ctrl+B adds a label unless there is a zoom to go back from.
    """

    def __init__(self, parent: QObject, view: TimeView) -> None:
        super().__init__(parent)
        self._view = view

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.modifiers() == Qt.KeyboardModifier.ControlModifier):
            return False
        if (zoom := self._zoom_for(event)) is None:
            return False
        if event.type() == QEvent.Type.KeyPress:
            zoom()
        event.accept()  # which keeps a ShortcutOverride from the menus
        return True

    def _zoom_for(self, event: QKeyEvent) -> Callable[[], None] | None:
        view = self._view
        can_widen = not view.shows_all or event.isAutoRepeat()  # a key that is held must not run on
        zooms = {
            Qt.Key.Key_O: partial(view.zoom, 2, view.cursor_s) if can_widen else None,
            Qt.Key.Key_A: view.show_all if can_widen else None,
            Qt.Key.Key_B: view.zoom_back if view.can_zoom_back else None,
        }
        return zooms.get(Qt.Key(event.key()))
