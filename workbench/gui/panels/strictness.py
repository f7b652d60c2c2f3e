"""How sure the decision must be before it gives a name."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHBoxLayout, QSlider, QWidget

from workbench.engine.speakers.setup import all_declarations
from workbench.gui.formatting import number
from workbench.gui.model.settings import Settings
from workbench.gui.widgets.controls import label

STRICTNESS = "decision.strictness"


class Strictness(QWidget):
    """A slider for the one parameter that every user may want."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        declared = all_declarations()[STRICTNESS]
        self.setToolTip(f"<p>{declared.help}</p>")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Strictness")
        self.slider.setRange(round(10 * (declared.lowest or 0)), round(10 * (declared.highest or 0)))
        self.slider.valueChanged.connect(lambda tenths: settings.set_parameter(STRICTNESS, tenths / 10))
        self.value = label()
        self.value.setMinimumWidth(self.fontMetrics().horizontalAdvance("−0.0"))
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (label("Strictness"), self.slider, self.value):
            row.addWidget(widget)
        settings.tuning_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        strictness = self._settings.setup.parameters.decision.strictness
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(10 * strictness))
        self.value.setText(number(strictness, 1))
