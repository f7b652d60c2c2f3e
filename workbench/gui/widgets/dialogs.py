"""Questions for the user. Each returns nothing where they cancel, and none acts on the answer."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from PySide6.QtCore import QFileInfo, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QComboBox, QFileDialog, QFileIconProvider, QInputDialog, QMessageBox, QWidget

from workbench.engine.audio.reading import AUDIO_SUFFIXES
from workbench.engine.storage.locations import SESSION_SUFFIX, sessions_folder
from workbench.engine.storage.state import Speaker

_AUDIO_PATTERNS = " ".join(f"*{suffix}" for suffix in AUDIO_SUFFIXES)
_AUDIO_FILTER = f"Audio ({_AUDIO_PATTERNS});;All files (*)"
AUDIO_OR_MANIFEST = f"Audio and manifests ({_AUDIO_PATTERNS} *.csv *.tsv *.scp);;All files (*)"
_SESSION_FILTER = f"Sessions (*{SESSION_SUFFIX});;All files (*)"


_last_folder = Path.home()


class _ByName(QFileIconProvider):
    """Qt's own opens each file to tell its kind, and closing a session's would drop SQLite's locks on it."""

    def type(self, file: QFileInfo) -> str:
        return "Folder" if file.isDir() else f"{file.suffix().upper()} File".strip()

    def icon(self, file: QFileInfo | QFileIconProvider.IconType) -> QIcon:
        if isinstance(file, QFileInfo):
            return super().icon(self.IconType.Folder if file.isDir() else self.IconType.File)
        return super().icon(file)


_by_name = cache(_ByName)  # a dialog does not keep it alive


def _run(
    parent: QWidget, title: str, kinds: str, mode: QFileDialog.FileMode, start: Path | None = None
) -> list[Path]:
    """Each dialog starts where the last one ended. `start` is a folder, or a new file's name."""
    global _last_folder
    dialog = QFileDialog(parent, title, str(_last_folder / (start or "")), kinds)
    dialog.setIconProvider(_by_name())
    dialog.setFileMode(mode)
    if mode == QFileDialog.FileMode.AnyFile and start:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(start.suffix)  # here, so that the overwrite question sees the final name
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths and paths[0].parent != sessions_folder():
        _last_folder = paths[0].parent
    return paths


def choose_audio(parent: QWidget, title: str) -> list[Path]:
    """Any number of existing audio files."""
    return _run(parent, title, _AUDIO_FILTER, QFileDialog.FileMode.ExistingFiles)


def choose_file(parent: QWidget, title: str, kinds: str = _AUDIO_FILTER, folder: str = "") -> Path | None:
    """One existing file. `kinds` is a Qt filter, and without `folder` it starts where the last one ended."""
    return next(iter(_run(parent, title, kinds, QFileDialog.FileMode.ExistingFile, Path(folder))), None)


def choose_folder(parent: QWidget, title: str) -> Path | None:
    """One folder, which the user may also make there."""
    return next(iter(_run(parent, title, "", QFileDialog.FileMode.Directory)), None)


def choose_session(parent: QWidget) -> Path | None:
    """An existing session, starting in the app's own folder of them."""
    return choose_file(parent, "Open Session", _SESSION_FILTER, str(sessions_folder()))


def choose_new_session(parent: QWidget, suggested: str) -> Path | None:
    """Where to save one. `suggested` is a name without its suffix."""
    return choose_new_file(parent, "Save Session As", suggested + SESSION_SUFFIX, _SESSION_FILTER)


def choose_new_file(parent: QWidget, title: str, suggested: str, kinds: str) -> Path | None:
    """Where to save. The suffix of the `suggested` name is added if the user types none."""
    return next(iter(_run(parent, title, kinds, QFileDialog.FileMode.AnyFile, Path(suggested))), None)


def ask_name(parent: QWidget, title: str, suggested: str, known: Sequence[str] = ()) -> str | None:
    """Choosing one of `known` means that person."""
    prompt = "Name (choose an enrolled one to add to their takes):" if known else "Name:"
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(prompt)
    if known:
        dialog.setComboBoxEditable(True)
        dialog.setComboBoxItems(known)
        # Inline completion would turn a new "Ann" into the enrolled "Anna".
        for box in dialog.findChildren(QComboBox):
            box.setCompleter(None)  # type: ignore[arg-type]
    dialog.setTextValue(suggested)
    return dialog.textValue() if dialog.exec() else None


def choose_speaker(parent: QWidget, title: str, prompt: str, speakers: Sequence[Speaker]) -> Speaker | None:
    """One of `speakers`, from a list of their names."""
    names = [speaker.name for speaker in speakers]
    name, accepted = QInputDialog.getItem(parent, title, prompt, names, editable=False)
    return speakers[names.index(name)] if accepted else None


def confirm_deletion(parent: QWidget, what: str, more: str = "") -> bool:
    """`what` completes "Delete …?", and `more` follows the warning that it is final."""
    return confirm(parent, "Delete", f"Delete {what}? This cannot be undone.{more}", "Delete")


def confirm(parent: QWidget, title: str, question: str, answer: str) -> bool:
    """Whether the user pressed the button that says `answer`."""
    return ask(parent, title, question, answer) is not None


def ask(parent: QWidget, title: str, question: str, *answers: str) -> str | None:
    """Enter cancels, so that nothing is lost to a reflex."""
    box = message_box(parent, QMessageBox.Icon.Warning, title, question)
    buttons = {answer: box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers}
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    return next((answer for answer, each in buttons.items() if each is box.clickedButton()), None)


def message_box(parent: QWidget, icon: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
    """Not shown yet. Its text is plain, so that a name such as `<b>Ada` is not taken for markup."""
    box = QMessageBox(icon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box
