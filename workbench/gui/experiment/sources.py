"""A field that holds files and folders."""

import html
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QToolButton, QWidget

from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import add_action

_LIST_FILTER = "Manifests and Kaldi lists (*.csv *.tsv *.scp);;All files (*)"


def lay_out_with_menu(holder: QWidget, field: QLineEdit, menu: QMenu, text: str, name: str) -> QToolButton:
    """Fill `holder` with `field` and a button that opens `menu`. Screen readers call the button `name`."""
    opener = QToolButton()
    opener.setText(f"{text} ")  # the space keeps the arrow off the word
    opener.setAccessibleName(name)
    opener.setMenu(menu)
    opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(3)
    row.addWidget(field)
    row.addWidget(opener)
    return opener


class Sources(QWidget):
    """Shows their names. They are added from its menu or dropped on it."""

    def __init__(self, name: str, hint: str, *, several: bool = True) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.values: list[str] = []
        self._name, self._several = name, several
        self._shown = QLineEdit(readOnly=True, placeholderText=hint)
        self._shown.setAcceptDrops(False)
        self._shown.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.menu = QMenu(self)
        self.setFocusProxy(
            lay_out_with_menu(self, self._shown, self.menu, "Add" if several else "Pick", name)
        )

    @classmethod
    def of_corpora(cls, name: str, hint: str) -> "Sources":
        """A field for manifests and folders.

        `name` titles its dialogs, and `hint` shows while it is empty.
        """
        return cls(name, hint)._with_manifests()._with_folders()

    @classmethod
    def of_noises(
        cls, name: str, hint: str, built_in: Sequence[str] = (), *, folders: bool = True
    ) -> "Sources":
        """A field for audio files, perhaps folders of them, and the names in `built_in`."""
        field = cls(name, hint)._with_names(built_in)._with_audio()
        return field._with_folders() if folders else field._with_clear()

    @classmethod
    def of_talkers(cls, name: str, hint: str, built_in: Sequence[str]) -> "Sources":
        """A field for recordings and corpora."""
        return cls(name, hint)._with_names(built_in)._with_audio()._with_manifests()._with_folders()

    @classmethod
    def of_names(cls, name: str, hint: str, names: Sequence[str]) -> "Sources":
        """A field for any of `names`, and no files."""
        field = cls(name, hint)._with_names(names)._with_clear()
        field.setAcceptDrops(False)
        return field

    @classmethod
    def of_one_folder(cls, name: str, hint: str) -> "Sources":
        """A field in which a new choice replaces the old."""
        return cls(name, hint, several=False)._with_folders()

    def _with_names(self, names: Sequence[str]) -> "Sources":
        for each in names:
            add_action(self.menu, each, partial(self.add, each))
        self.menu.addSeparator()
        return self

    def _with_audio(self) -> "Sources":
        add_action(self.menu, "Audio Files…", lambda: self.add(*dialogs.choose_audio(self, self._name)))
        return self

    def _with_manifests(self) -> "Sources":
        add_action(
            self.menu,
            "Manifest or wav.scp…",
            lambda: self.add(dialogs.choose_file(self, self._name, _LIST_FILTER)),
        )
        return self

    def _with_folders(self) -> "Sources":
        add_action(self.menu, "Folder…", lambda: self.add(dialogs.choose_folder(self, self._name)))
        return self._with_clear()

    def _with_clear(self) -> "Sources":
        self.menu.addSeparator()
        add_action(self.menu, "Clear", lambda: self.set_values([]))
        return self

    @property
    def paths(self) -> tuple[Path, ...]:
        """The values, in the order in which they were added."""
        return tuple(map(Path, self.values))

    def add(self, *chosen: Path | str | None) -> None:
        """Repeats are ignored, and so is None, which a cancelled dialog gives."""
        values = list(dict.fromkeys([*self.values, *(str(each) for each in chosen if each)]))
        self.set_values(values if self._several else values[-1:])

    def set_values(self, values: Sequence[str]) -> None:
        """Replace them all. The field shows their names, and its tooltip the whole paths."""
        self.values = list(values)
        self._shown.setText(", ".join(path.name for path in self.paths))
        self._shown.setCursorPosition(0)
        self._shown.setToolTip("".join(f"<p>{html.escape(each)}</p>" for each in values))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.add(*(url.toLocalFile() for url in event.mimeData().urls()))
