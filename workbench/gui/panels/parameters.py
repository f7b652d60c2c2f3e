"""A form generated from the parameters' declarations."""

import math
from functools import partial
from itertools import groupby
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from workbench.engine.speakers.setup import PRESETS, all_declarations
from workbench.engine.support.parameter import Declaration
from workbench.gui.model.document import Document
from workbench.gui.widgets.controls import button, label

_ABBREVIATIONS = {"f0": "F0", "lpc": "LPC", "em": "EM", "snr": "SNR"}


class ParametersPanel(QWidget):
    """An editor for each parameter. A dot marks those that differ from the preset."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.editors: dict[str, QWidget] = {}
        self._labels: dict[str, QLabel] = {}
        self.preset = QComboBox()
        self.preset.addItems(PRESETS)
        self.preset.setAccessibleName("Preset")
        self.preset.textActivated.connect(document.settings.set_preset)
        self.reset_button = button(
            "Reset", lambda: document.settings.set_preset(document.settings.tuning.preset)
        )
        top = QHBoxLayout()
        top.addWidget(label("Preset"))
        top.addWidget(self.preset, 1)
        top.addWidget(self.reset_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(top)
        column.addWidget(self._form())
        document.settings.tuning_changed.connect(self._show)
        self._show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the form must not change whichever value passes under the pointer."""
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False

    def _form(self) -> QWidget:
        page = QWidget()
        form = QFormLayout(page)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(3)
        for title, group in groupby(all_declarations().values(), lambda declared: declared.group_title):
            heading = label(title, role="heading")
            heading.setContentsMargins(0, 6, 0, 0)
            form.addRow(heading)
            for declared in group:
                editor = self.editors[declared.name] = self._editor(declared)
                caption = self._labels[declared.name] = label(_caption(declared))
                for widget in (editor, caption):
                    widget.setToolTip(_tooltip(declared))
                editor.setAccessibleName(f"{title}: {caption.text()}")
                editor.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
                editor.setMinimumWidth(80)
                editor.installEventFilter(self)
                form.addRow(caption, editor)
        return page

    def _editor(self, declared: Declaration) -> QWidget:
        change = partial(self._document.settings.set_parameter, declared.name)
        if isinstance(declared.default, bool):
            tick = QCheckBox()
            tick.toggled.connect(change)
            return tick
        if declared.choices:
            choice = QComboBox()
            choice.addItems(declared.choices)
            choice.textActivated.connect(change)
            return choice
        box: Any = QSpinBox() if isinstance(declared.default, int) else _NumberBox()
        box.setRange(declared.lowest, declared.highest)
        box.setSuffix(f" {declared.unit}".rstrip())
        box.setKeyboardTracking(False)
        if isinstance(box, _NumberBox):
            scale = abs(declared.default or declared.paper or box.maximum())
            box.setSingleStep(10 ** math.floor(math.log10(scale / 3)))
        box.valueChanged.connect(change)
        editor: QWidget = box
        return editor

    def _show(self) -> None:
        tuning = self._document.settings.tuning
        self.preset.setCurrentText(tuning.preset)
        self.reset_button.setEnabled(bool(tuning.changes))
        for name, declared in all_declarations().items():
            value = getattr(getattr(self._document.settings.setup.parameters, declared.group), declared.field)
            editor = self.editors[name]
            with QSignalBlocker(editor):
                editor.setProperty(editor.metaObject().userProperty().name(), value)  # type: ignore[arg-type]
            changed = value != (declared.paper if tuning.preset == "paper" else declared.default)
            self._labels[name].setText(_caption(declared) + " •" * changed)


class _NumberBox(QDoubleSpinBox):
    """Keeps six decimals, and shows only those in use."""

    def __init__(self) -> None:
        super().__init__(decimals=6)

    def textFromValue(self, value: float) -> str:
        return super().textFromValue(value).rstrip("0").removesuffix(self.locale().decimalPoint())


def _caption(declared: Declaration) -> str:
    words = declared.field.removesuffix(f"_{declared.unit.lower()}").split("_")
    text = " ".join(_ABBREVIATIONS.get(word, word) for word in words)
    return text[0].upper() + text[1:]


def _tooltip(declared: Declaration) -> str:
    source = f"The paper has {declared.paper}." if declared.printed else "No paper states this value."
    return f"<p>{declared.help}</p><p>{source} On the command line: <code>{declared.name}</code></p>"
