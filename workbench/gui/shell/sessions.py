"""Opening, leaving and copying sessions, with the questions that go with them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMainWindow

from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.storage.annotations import ANNOTATION_SUFFIXES
from workbench.engine.storage.locations import is_named_by_app, is_sample, is_session
from workbench.gui.model import editing
from workbench.gui.model.document import Document
from workbench.gui.widgets import dialogs

_BYTES_PER_SAMPLE = 4
_ANNOUNCEMENT_MS = 5000


class SessionCommands:
    """Every way out of a session passes through here, so that none drops sound without asking."""

    def __init__(self, window: QMainWindow, document: Document, enrol_folder: Callable[[Path], None]) -> None:
        self._window, self._document, self._enrol_folder = window, document, enrol_folder

    def new_session(self) -> None:
        """Leave for an empty, untitled one."""
        if self.may_leave():
            self._document.new_session(discarding=self._document.shown.unkept)

    def open_session(self, path: Path, then: Callable[[], None] = lambda: None) -> None:
        """Leave for the one at `path`. `then` is called once it is open."""
        if self.may_leave():
            self._document.open_session(path, discarding=self._document.shown.unkept, then=then)

    def choose_session(self) -> None:
        """Ask which to open."""
        if path := dialogs.choose_session(self._window):
            self.open_session(path)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Labels go with the audio of the same name, or with the only audio, or else with what is on show."""
        labels = [path for path in paths if path.suffix.lower() in ANNOTATION_SUFFIXES]
        audio = [path for path in paths if not (path in labels or path.is_dir() or is_session(path))]
        for path in paths:
            if path.is_dir():
                self._enrol_folder(path)
            elif path in audio:
                own = [each for each in labels if len(audio) == 1 or each.stem == path.stem]
                self._document.add_recordings([path], partial(editing.import_labels, self._document, *own))
            elif path not in labels:
                self.open_session(path)
            elif not audio:
                editing.import_labels(self._document, path)
        for path in labels:
            if len(audio) > 1 and path.stem not in {each.stem for each in audio}:
                reason = "none of the audio files has its name"
                self._document.failed.emit(f"{path.name} was not imported: {reason}.")

    def save(self) -> None:
        """Changes are saved as they are made, so this only asks for a name where the user has given none."""
        if (session := self._document.session) is None:
            return
        if is_sample(session.path) or is_named_by_app(session.path):
            self.save_as()
        else:
            self._document.store.save_settings()
            self._document.change("Saving", lambda *_: None, lambda _: self._announce_saved(session.path))

    def save_as(self) -> None:
        """Ask where to put a copy, and whether it should hold the linked recordings."""
        document = self._document
        if not (
            document.session
            and (path := dialogs.choose_new_session(self._window, document.session.path.stem))
        ):
            return
        answer: str | None = "Keep Links"
        if linked_s := sum(each.duration_s for each in document.contents.recordings if each.linked):
            size_mb = linked_s * SAMPLE_RATE_HZ * _BYTES_PER_SAMPLE / 1e6
            question = (
                "Long recordings are linked to their files. Copy them in, so that the session opens whole"
                f" on another machine? That adds up to {size_mb:,.0f} MB."
            )
            answer = dialogs.ask(self._window, "Save Session As", question, "Copy Them In", "Keep Links")
        if answer:
            document.save_as(path, embed=answer == "Copy Them In")

    def may_leave(self) -> bool:
        """Whether no sound is unkept, or the user gives it up. If not, the latest is put on show."""
        if not (unkept := self._document.shown.unkept):
            return True
        names = ", ".join(f"'{each.sound.name}'" for each in unkept)
        if len(unkept) == 1:
            question, answer = (
                f"{names} is not in the session. To save it, cancel and press Keep.",
                "Discard It",
            )
        else:
            question = f"{names} are not in the session. To save them, cancel and press Keep on each."
            answer = "Discard Them"
        if dialogs.confirm(self._window, "Unsaved Sound", question, answer):
            return unkept == self._document.shown.unkept or self.may_leave()  # more may have come meanwhile
        self._document.shown.show_transient(unkept[-1])
        return False

    def _announce_saved(self, path: Path) -> None:
        message = f"Saved in {path}. Every change is saved as it is made."
        self._window.statusBar().showMessage(message, _ANNOUNCEMENT_MS)
