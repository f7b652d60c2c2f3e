"""Which microphone is used, and its level."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton, QVBoxLayout, QWidget

from workbench.gui.model.preferences import Preferences
from workbench.gui.panels.level_meter import LevelMeter
from workbench.gui.sound.capture import Capture
from workbench.gui.theme import Theme
from workbench.gui.widgets.controls import flat_button

_LONGEST_NAME_PX = 330


class Microphone(QWidget):
    """Its name opens `choices`. Which one the system's default is becomes known when it is opened."""

    def __init__(self, capture: Capture, preferences: Preferences, choices: QMenu, theme: Theme) -> None:
        super().__init__()
        self._capture, self._preferences = capture, preferences
        self.name_button = flat_button("")
        self.name_button.setProperty("role", "small")
        self.name_button.setMenu(choices)
        self.name_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.name_button.setToolTip("Choose the microphone")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(LevelMeter(capture, theme))
        column.addWidget(self.name_button, alignment=Qt.AlignmentFlag.AlignHCenter)
        capture.started.connect(self._name_the_open_one)
        choices.triggered.connect(self._name_the_chosen_one)
        self._name_the_chosen_one()

    def _name_the_open_one(self) -> None:
        if self._capture.run and self._capture.run.microphone:
            self._name(self._capture.run.microphone)

    def _name_the_chosen_one(self) -> None:
        self._name(self._preferences.device("input") or "the system's default")

    def _name(self, name: str) -> None:
        fitted = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _LONGEST_NAME_PX)
        self.name_button.setText(f"Microphone: {fitted.replace('&', '&&')} ▾")
