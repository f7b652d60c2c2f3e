"""The kinds of control that the noise, the room and the second talker share."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QHBoxLayout, QSlider, QWidget

from workbench.engine.audio.mixing import SNR_LIMIT_DB

_SLIDER_RANGE_DB = (-20, 40)
_WIDEST_PX = 420
_STEPS_PER_DB = 2

Entry = tuple[str, str | int | None]
"""A text, and the value that it stands for."""


class Ratio(QWidget):
    """A ratio in decibels, as a slider and a box that takes any value."""

    changed = Signal(float)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(name)
        self.slider.setRange(*(_STEPS_PER_DB * end_db for end_db in _SLIDER_RANGE_DB))
        self.slider.setMinimumWidth(90)
        self.box = QDoubleSpinBox(suffix=" dB", decimals=1, minimum=-SNR_LIMIT_DB, maximum=SNR_LIMIT_DB)
        self.box.setAccessibleName(f"{name} in dB")
        self.box.setKeyboardTracking(False)
        self.setMaximumWidth(_WIDEST_PX)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.slider, 1)
        row.addWidget(self.box)
        self.slider.valueChanged.connect(lambda steps: self.changed.emit(steps / _STEPS_PER_DB))
        self.box.valueChanged.connect(self.changed)

    def show_value(self, ratio_db: float, *, enabled: bool) -> None:
        """No signal is sent."""
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            self.slider.setValue(round(ratio_db * _STEPS_PER_DB))
            self.box.setValue(ratio_db)
        self.setEnabled(enabled)


class SoundBox(QComboBox):
    """A choice of values, under which stand `commands` such as "From a file…"."""

    chosen = Signal(object)

    def __init__(self, name: str, commands: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(minimumContentsLength=10)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._commands = commands
        self._groups: list[Sequence[Entry]] = []
        self._shown_index = 0
        self.activated.connect(self._choose)

    def show_choice(self, groups: Sequence[Sequence[Entry]], value: str | int | None) -> None:
        """A line parts the `groups`. No signal is sent."""
        if (filled := [group for group in groups if group]) != self._groups:
            self._groups = filled
            self.clear()
            for group in filter(None, (*filled, [(text, None) for text in self._commands])):
                if self.count():
                    self.insertSeparator(self.count())
                for text, meaning in group:
                    self.addItem(text, meaning)
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 480))
        self._shown_index = 0 if value is None else max(self.findData(value), 0)
        self.setCurrentIndex(self._shown_index)

    def _choose(self, index: int) -> None:
        if index < self.count() - len(self._commands):
            self.chosen.emit(self.itemData(index))
            return
        self.setCurrentIndex(self._shown_index)
        self._commands[self.itemText(index)]()
