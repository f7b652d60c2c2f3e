"""The corrections that a user can make to who spoke when. Each asks what it needs to know."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QInputDialog, QWidget

from workbench.engine.speakers.turns import editing
from workbench.engine.speakers.turns.turn import UNKNOWN, Turn, new_voice_names
from workbench.engine.storage import turns
from workbench.engine.storage.session import Session
from workbench.engine.storage.takes import check_takes
from workbench.engine.support.names import clean_name
from workbench.engine.support.progress import Progress
from workbench.gui.compute.who_spoke import WhoSpoke
from workbench.gui.model.document import Document
from workbench.gui.model.editing import annotate, require_recording
from workbench.gui.widgets import dialogs

_REFERENCE_KINDS = "Turns (*.rttm *.TextGrid *.txt *.csv *.tsv);;All files (*)"


class TurnCommands:
    """For the track and the panel alike."""

    def __init__(self, parent: QWidget, document: Document, who_spoke: WhoSpoke) -> None:
        self._parent, self._document, self._who_spoke = parent, document, who_spoke

    def correct(self, action: str, change: editing.TurnChange) -> None:
        """In one step, which undo calls `action`."""
        found = self._who_spoke.value.found.turns if self._who_spoke.value else ()
        annotate(self._document, lambda session, id: turns.correct_turns(session, id, found, action, change))

    def reassign(self, turn: Turn) -> None:
        """Ask whose it really is."""
        if voice := self._ask_voice("Give Turn to", "This turn is spoken by:", turn.speaker):
            self.correct("reassign turn", partial(editing.reassign, turn, voice))

    def add_selection(self) -> None:
        """Make the selection a turn, as where a voice was missed."""
        stretch_s = self._document.view.selection_s
        if stretch_s and (voice := self._ask_voice("Add Turn", "The selection is spoken by:")):
            self.correct("add turn", partial(editing.add, Turn(*stretch_s, voice)))

    def merge_voice(self, voice: str) -> None:
        """Ask which other voice or enrolled person it is. No one is enrolled from it."""
        if other := self._ask_voice("Merge Voice", "All turns of this voice are spoken by:", voice):
            self.correct("merge voices", partial(editing.rename_voice, voice, other))

    def name_voice(self, voice: str) -> None:
        """Ask for a name, enrol that person from the voice's turns, and give those the name."""
        document, shown = self._document, self._who_spoke.value
        recording, setup = document.shown.recording, document.settings.setup
        if not (require_recording(document) and recording and shown):
            return
        if voice == UNKNOWN and not self._confirm_one_person():
            return
        enrolled = [each.name for each in document.contents.speakers]
        typed = dialogs.ask_name(self._parent, "Name and Enrol", voice if voice in enrolled else "", enrolled)
        if not (typed and typed.strip()) or document.shown.recording != recording:
            return
        name, read = clean_name(typed), document.shown.reader(recording)
        if name not in enrolled and name in (UNKNOWN, *_numbered(list(shown.talking_times_s))):
            document.failed.emit(f"'{name}' is no one's name. To make two voices one, use Merge Voice.")
            return

        def enrol(session: Session, progress: Progress) -> None:
            takes = {name: turns.takes_of_voice(voice, shown.turns, recording, read(progress))}
            check_takes(takes, setup, session)
            session.add_takes(takes)
            rename = partial(editing.rename_voice, voice, name)
            turns.correct_turns(session, recording.id, shown.found.turns, "name voice", rename)

        document.change("Enrolling", enrol, lambda _: document.enrolled.emit([name]))

    def import_reference(self) -> None:
        """Ask for a file of who really spoke."""
        if not require_recording(self._document):
            return
        path = dialogs.choose_file(self._parent, "Import Reference Turns", _REFERENCE_KINDS)
        if path and (recording := self._document.shown.recording):
            annotate(self._document, lambda session, _: turns.import_reference(session, recording, path))

    def adopt_reference(self) -> None:
        """Make the reference the recording's turns, so that people can be enrolled from it."""
        if recording := self._document.shown.recording:
            annotate(self._document, lambda session, _: turns.adopt_reference(session, recording))

    def _confirm_one_person(self) -> bool:
        question = f"'{UNKNOWN}' stands for everyone who is not enrolled. Are all its turns one person's?"
        return dialogs.confirm(self._parent, "Name and Enrol", question, "They Are")

    def _ask_voice(self, title: str, prompt: str, present: str | None = None) -> str | None:
        """One of the voices, the enrolled people and a new voice, or any name that is typed."""
        if not require_recording(self._document):
            return None
        heard = list(self._who_spoke.value.talking_times_s) if self._who_spoke.value else []
        known = dict.fromkeys([*heard, *(each.name for each in self._document.contents.speakers)])
        choices = [*(name for name in known if name != present), next(new_voice_names(known))]
        typed, accepted = QInputDialog.getItem(self._parent, title, prompt, choices)
        return clean_name(typed) if accepted and typed.strip() else None


def _numbered(voices: Sequence[str]) -> list[str]:
    return [voice for voice in voices if voice.removeprefix("Voice ").isdigit()]
