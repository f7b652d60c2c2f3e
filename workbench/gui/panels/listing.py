"""A list of named things with their durations, and buttons under it."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QTreeWidgetItem, QVBoxLayout, QWidget

from workbench.engine.storage.state import Sound, Speaker
from workbench.gui.formatting import duration_text
from workbench.gui.widgets.controls import TableWidget

Entry = TypeVar("Entry", Sound, Speaker)


class ListPanel(QWidget, Generic[Entry]):
    """`name` is what a screen reader calls the list, and `hint` shows while it is empty."""

    def __init__(self, name: str, hint: str, columns: int = 2) -> None:
        super().__init__()
        self.table = TableWidget(name, columns=columns, hint=hint)
        self._entries: Sequence[Entry] = ()

    def lay_out(self, *buttons: QPushButton) -> None:
        """A subclass calls this once, with the buttons that go under the list."""
        row = QHBoxLayout()
        for each in buttons:
            row.addWidget(each)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 4, 8, 8)
        column.addWidget(self.table)
        column.addLayout(row)

    def title_of(self, entry: Entry) -> str:
        """The text of its row."""
        return entry.name

    @property
    def current(self) -> Entry | None:
        """The entry of the highlighted row."""
        row = self.table.currentIndex().row()
        return self._entries[row] if row >= 0 else None

    def show_entries(self, entries: Sequence[Entry], current_id: int | None) -> None:
        """List them and highlight the one with this id, without signalling a choice."""
        with QSignalBlocker(self.table):
            if entries != self._entries:
                self._entries = entries
                self.table.clear()
                for entry in entries:
                    item = QTreeWidgetItem(
                        self.table, [self.title_of(entry), duration_text(entry.duration_s)]
                    )
                    item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            row = next((row for row, entry in enumerate(entries) if entry.id == current_id), -1)
            self.table.setCurrentIndex(self.table.model().index(row, 0))
