"""Presentation mode: the tracks and the verdict on the whole screen, in large type."""

from PySide6.QtCore import QByteArray, QObject, QSize, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QToolButton

from workbench.gui.shell.services import Services
from workbench.gui.shell.views import Views

_SMALLEST_SCREEN = QSize(1280, 720)
_SCALE_THERE = 1.4  # of the usual type
_LEAST_SCALE = 1.1


def type_scale(screen: QSize) -> float:
    """How much larger than usual the type is. It takes the same share of every screen."""
    growth = min(screen.width() / _SMALLEST_SCREEN.width(), screen.height() / _SMALLEST_SCREEN.height())
    return max(_SCALE_THERE * growth, _LEAST_SCALE)


class Presentation(QObject):
    """Hiding the menus switches their shortcuts off, all but those of `kept_actions`."""

    changed = Signal()

    def __init__(self, window: QMainWindow, services: Services, views: Views) -> None:
        super().__init__(window)
        self._window, self._services, self._views = window, services, views
        self.place_before: QByteArray | None = None
        """The window's geometry, while it fills the screen."""
        self.action = QAction("Presentatio&n Mode", window, checkable=True)
        self.action.setShortcut(QKeySequence("F11"))
        self.action.toggled.connect(self._switch)
        self.leave_button = QToolButton(autoRaise=True)
        self.leave_button.setText("Leave (Esc)")
        self.leave_button.clicked.connect(self.leave)
        transport = views.transport
        self.kept_actions = [self.action, transport.stop, transport.loop, transport.live, *views.scenes.steps]
        transport.stopped_nothing.connect(self.leave)

    @property
    def is_on(self) -> bool:
        """Whether the window is in presentation mode."""
        return self.place_before is not None

    def leave(self) -> None:
        """Nothing happens if it is not on."""
        self.action.setChecked(False)

    def _switch(self, on: bool) -> None:
        window, views, place = self._window, self._views, self.place_before
        self.place_before = window.saveGeometry() if on else None
        for action in self.kept_actions:
            window.addAction(action) if on else window.removeAction(action)
        for bar in (window.menuBar(), views.status):
            bar.setVisible(not on)
        self._services.theme.present(type_scale(window.screen().size()) if on else None)
        for view in (views.mix, views.identification, views.transport, views.stack):
            view.set_brief(on)
        if place is None:
            window.showFullScreen()
        else:
            window.showNormal()
            window.restoreGeometry(place)
        self.changed.emit()
