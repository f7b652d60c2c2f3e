"""Small pieces that several views share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QMenu,
    QPushButton,
    QScrollArea,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)


def label(text: str = "", *, role: str = "", wrap: bool = False) -> QLabel:
    """Always plain text: Qt would otherwise render a name such as `<b>Ada` as markup."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def button(text: str, action: Callable[[], object]) -> QPushButton:
    """A push button that calls `action` with no arguments."""
    made = QPushButton(text)
    made.clicked.connect(lambda: action())
    return made


def add_action(menu: QMenu, text: str, run: Callable[[], object], *keys: str) -> QAction:
    """A menu entry that calls `run` with no arguments. `keys` are shortcuts such as "Ctrl+O"."""
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.triggered.connect(lambda: run())
    return action


def add_choice(menu: QMenu, choices: Mapping[str, Any], current: Any, choose: Callable[[Any], None]) -> None:
    """An entry for each text of `choices`, with `current` ticked. `choose` gets the picked value."""
    group = QActionGroup(menu)
    for text, value in choices.items():
        action = group.addAction(add_action(menu, text, partial(choose, value)))
        action.setCheckable(True)
        action.setChecked(value == current)


def flat_button(text: str, *, checkable: bool = False) -> QToolButton:
    """A button with no frame until the pointer is over it."""
    made = QToolButton(autoRaise=True)
    made.setText(text)
    made.setCheckable(checkable)
    return made


def name_box(name: str) -> QComboBox:
    """A choice among users' names, which must not set its width."""
    box = QComboBox(minimumContentsLength=10)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(name)
    return box


def column_of(
    *parts: QWidget, stretched: Sequence[QWidget] = (), sideways: bool = False, spacing_px: int = 0
) -> QWidget:
    """`parts` and then `stretched`, which take the spare room. `sideways` makes it a row."""
    made = QWidget()
    box = QHBoxLayout(made) if sideways else QVBoxLayout(made)
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(spacing_px)
    for part in (*parts, *stretched):
        box.addWidget(part, int(part in stretched))
    return made


def scrolling(content: QWidget | None) -> QScrollArea:
    """`content` at the full width, with a scroll bar if it is too tall."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if content:
        area.setWidget(content)
    return area


def bring_forward(window: QWidget) -> None:
    """Show it, above the other windows and with the keyboard."""
    window.show()
    window.raise_()
    window.activateWindow()


def legend_text(entries: Sequence[tuple[str, str, str]], text_colour: str) -> str:
    """Rich text. Each entry is a symbol, its colour, and its meaning as rich text."""
    parts = (
        f'<span style="color:{colour}">{symbol}</span>&nbsp;{meaning}' for symbol, colour, meaning in entries
    )
    return f'<span style="color:{text_colour}">{" &nbsp; ".join(parts)}</span>'


class TableWidget(QTreeWidget):
    """Rows without a header, which says what to do next while it is empty."""

    def __init__(self, name: str, *, columns: int, stretched: Sequence[int] = (0,), hint: str = "") -> None:
        super().__init__(columnCount=columns)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAccessibleName(name)
        self.hint = hint
        self.header().setStretchLastSection(False)
        self.header().setResizeContentsPrecision(0)  # measure only the rows on show
        modes = QHeaderView.ResizeMode
        for column in range(columns):
            self.header().setSectionResizeMode(
                column, modes.Stretch if column in stretched else modes.ResizeToContents
            )

    @contextmanager
    def changing_cells(self) -> Iterator[list[QTreeWidgetItem]]:
        """Gives the rows. Qt would measure a whole column again after every cell."""
        model, root = self.model(), self.invisibleRootItem()
        with QSignalBlocker(model):
            yield [item for row in range(root.childCount()) if (item := root.child(row))]
        if root.childCount():
            model.dataChanged.emit(
                model.index(0, 0), model.index(root.childCount() - 1, self.columnCount() - 1)
            )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.topLevelItemCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(self.palette().placeholderText().color())
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(10, 4, -10, -4), flags, self.hint)
