"""The line that tells a new user what to try."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy

from workbench.gui.model.document import Document
from workbench.gui.model.preferences import Preferences
from workbench.gui.widgets.controls import flat_button, label

_WITH_NOISE = "New here? Drag the SNR slider above, and watch the tracks and the answer change."
_WITHOUT_NOISE = "New here? Open some speech, choose a noise above, and drag the SNR slider."


class WelcomeBar(QFrame):
    """`offers` gives each button's text and what it does. Taking one, or dismissing it, ends it for good."""

    dismissed = Signal()

    def __init__(
        self, document: Document, preferences: Preferences, offers: Mapping[str, Callable[[], object]]
    ) -> None:
        super().__init__()
        self._document, self._preferences = document, preferences
        self.setProperty("role", "welcome")
        self.advice = label()
        self.advice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 1, 4, 1)
        row.addWidget(self.advice, 1)
        self.buttons = {text: flat_button(text) for text in (*offers, "Dismiss")}
        for text, each in self.buttons.items():
            each.clicked.connect(self._dismiss)
            if text in offers:
                each.setProperty("role", "link")
                each.clicked.connect(lambda _, offer=offers[text]: offer())
            row.addWidget(each)
        for signal in (document.settings.mix_changed, document.shown.recording_changed):
            signal.connect(self._advise)

    @property
    def wanted(self) -> bool:
        """Whether it has never been dismissed."""
        return not self._preferences.value("welcomed", False, bool)

    def _advise(self) -> None:
        is_ready = self._document.shown.recording and self._document.settings.condition.noise is not None
        self.advice.setText(_WITH_NOISE if is_ready else _WITHOUT_NOISE)

    def _dismiss(self) -> None:
        self._preferences.setValue("welcomed", True)
        self.dismissed.emit()
