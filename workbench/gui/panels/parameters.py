"""A form generated from the parameters' declarations."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from workbench.engine.analysis.pipeline import AnalysisParameters
from workbench.engine.speakers.setup import PRESETS, all_declarations
from workbench.engine.support.parameter import Declaration
from workbench.gui.model.document import Document
from workbench.gui.panels.strictness import STRICTNESS
from workbench.gui.widgets.controls import button, label

_ABBREVIATIONS = {"f0": "F0", "lpc": "LPC", "em": "EM", "snr": "SNR"}
_ANALYSIS_GROUPS = set(AnalysisParameters.model_fields)
_CAPTION_WIDTH_PX = 165


class _Group(NamedTuple):
    """The editors of one group of parameters, and their captions, by the parameters' names."""

    page: QWidget
    editors: dict[str, QWidget]
    captions: dict[str, QLabel]


class ParametersPanel(QWidget):
    """The groups that the method and `groups_of_tracks()` use, and any with a change, which a dot marks.

    A group's editors are made when it is first shown, since most starts need none of them.
    """

    def __init__(self, document: Document, groups_of_tracks: Callable[[], set[str]]) -> None:
        super().__init__()
        self._document, self._groups_of_tracks = document, groups_of_tracks
        self._groups: dict[str, _Group] = {}
        self.preset = QComboBox()
        self.preset.addItems(PRESETS)
        self.preset.setAccessibleName("Preset")
        self.preset.textActivated.connect(document.settings.set_preset)
        self.reset_button = button(
            "Reset", lambda: document.settings.set_preset(document.settings.tuning.preset)
        )
        self.show_all = QCheckBox("Also those that are not in use")
        self.show_all.setToolTip("Neither the chosen method nor a track on show reads them")
        top = QHBoxLayout()
        top.addWidget(label("Preset"))
        top.addWidget(self.preset, 1)
        top.addWidget(self.reset_button)
        self._pages = QGridLayout()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(top)
        column.addWidget(self.show_all)
        column.addLayout(self._pages)
        for signal in (
            document.settings.tuning_changed,
            document.settings.method_changed,
            self.show_all.toggled,
        ):
            signal.connect(lambda *_: self.refresh())

    @property
    def editors(self) -> dict[str, QWidget]:
        """Those on show, by the parameters' names."""
        shown = (group for group in self._groups.values() if group.page.isVisible())
        return {name: editor for group in shown for name, editor in group.editors.items()}

    def refresh(self) -> None:
        """Show the groups that are now in use, with their present values."""
        if not self.isVisible():
            return
        settings = self._document.settings
        self.preset.setCurrentText(settings.tuning.preset)
        self.reset_button.setEnabled(bool(settings.tuning.changes))
        changed = {name.partition(".")[0] for name in settings.tuning.changes}
        in_use = settings.methods[settings.method].parameter_groups | self._groups_of_tracks() | changed
        for row, (name, declarations) in enumerate(_declarations_by_group().items()):
            wanted = name in in_use or self.show_all.isChecked()
            if wanted and name not in self._groups:
                self._groups[name] = self._make_group(declarations)
                self._pages.addWidget(self._groups[name].page, row, 0)
            if group := self._groups.get(name):
                group.page.setVisible(wanted)
                self._show_values(group, declarations)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the form must not change whichever value passes under the pointer."""
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False

    def _make_group(self, declarations: Sequence[Declaration]) -> _Group:
        group, title = _Group(QWidget(self), {}, {}), declarations[0].group_title
        form = QFormLayout(group.page)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(3)
        form.addRow(label(title, role="heading"))
        for declared in declarations:
            editor = group.editors[declared.name] = self._editor(declared)
            caption = group.captions[declared.name] = label(_caption(declared))
            caption.setMinimumWidth(_CAPTION_WIDTH_PX)
            for widget in (editor, caption):
                widget.setToolTip(_tooltip(declared))
            editor.setAccessibleName(f"{title}: {caption.text()}")
            editor.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            editor.setMinimumWidth(80)
            editor.installEventFilter(self)
            form.addRow(caption, editor)
        return group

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

    def _show_values(self, group: _Group, declarations: Sequence[Declaration]) -> None:
        settings = self._document.settings
        for declared in declarations:
            value = getattr(getattr(settings.setup.parameters, declared.group), declared.field)
            editor = group.editors[declared.name]
            with QSignalBlocker(editor):
                editor.setProperty(editor.metaObject().userProperty().name(), value)  # type: ignore[arg-type]
            changed = value != (declared.paper if settings.tuning.preset == "paper" else declared.default)
            group.captions[declared.name].setText(_caption(declared) + " •" * changed)


class _NumberBox(QDoubleSpinBox):
    """Keeps six decimals, and shows only those in use."""

    def __init__(self) -> None:
        super().__init__(decimals=6)

    def textFromValue(self, value: float) -> str:
        return super().textFromValue(value).rstrip("0").removesuffix(self.locale().decimalPoint())


def _declarations_by_group() -> dict[str, list[Declaration]]:
    """The scorers' few come before the analysis's many. The strictness has a slider of its own."""
    groups: dict[str, list[Declaration]] = {}
    for declared in sorted(all_declarations().values(), key=lambda each: each.group in _ANALYSIS_GROUPS):
        if declared.name != STRICTNESS:
            groups.setdefault(declared.group, []).append(declared)
    return groups


def _caption(declared: Declaration) -> str:
    words = declared.field.removesuffix(f"_{declared.unit.lower()}").split("_")
    text = " ".join(_ABBREVIATIONS.get(word, word) for word in words)
    return text[0].upper() + text[1:]


def _tooltip(declared: Declaration) -> str:
    source = f"The paper has {declared.paper}." if declared.printed else "No paper states this value."
    return f"<p>{declared.help}</p><p>{source} On the command line: <code>{declared.name}</code></p>"
