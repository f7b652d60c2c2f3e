"""What decides the verdict, apart from the method."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from workbench.gui.model.settings import Settings
from workbench.gui.panels.strictness import STRICTNESS, Strictness
from workbench.gui.widgets.controls import flat_button


class SettingsPanel(QWidget):
    """The strictness and the encoder's `offer`, over `parameters`, which are folded away until asked for."""

    def __init__(self, settings: Settings, offer: QWidget, parameters: QWidget) -> None:
        super().__init__()
        self._settings, self._parameters = settings, parameters
        self.strictness = Strictness(settings)
        self.fold_button = flat_button("", checkable=True)
        self.fold_button.setProperty("role", "fold")
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 10, 10, 8)
        column.setSpacing(8)
        for widget in (self.strictness, offer, self.fold_button, parameters):
            column.addWidget(widget)
        column.addStretch()
        for signal in (self.fold_button.toggled, settings.tuning_changed):
            signal.connect(lambda *_: self._show())
        self._show()

    def _show(self) -> None:
        """Folded, it still says whether they are the defaults."""
        unfolded, tuning = self.fold_button.isChecked(), self._settings.tuning
        changed = len(tuning.changes.keys() - {STRICTNESS})
        notes = [tuning.preset] * (tuning.preset != "default") + [f"{changed} changed"] * bool(changed)
        summary = f" ({', '.join(notes)})" if notes else ""
        self.fold_button.setText(f"{'▾' if unfolded else '▸'} Parameters{summary}")
        self._parameters.setVisible(unfolded)
