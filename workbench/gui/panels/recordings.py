"""The session's recordings."""

from workbench.engine.storage.state import Sound
from workbench.gui import dialogs
from workbench.gui.document import Document
from workbench.gui.document_state import FROZEN_ID
from workbench.gui.panels.listing import ListPanel
from workbench.gui.widgets import button


class RecordingsPanel(ListPanel[Sound]):
    def __init__(self, document: Document) -> None:
        super().__init__("Recordings", "Audio that you open is kept here.")
        self._document = document
        self.delete_button = button("Delete…", self._delete)
        self.lay_out(button("Open…", lambda: dialogs.open_audio(self, document)), self.delete_button)
        self.table.currentItemChanged.connect(self._choose)
        document.contents_changed.connect(self._show)
        document.recording_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        shown = self._document.recording
        frozen = [self._document.frozen.as_recording] if self._document.frozen else []
        self.show_entries((*self._document.contents.recordings, *frozen), shown.id if shown else None)
        self.delete_button.setEnabled(self._document.kept_recording is not None)

    def _choose(self) -> None:
        if self.current and self.current.id == FROZEN_ID and self._document.frozen:
            self._document.show_transient(self._document.frozen)
        elif self.current:
            self._document.show_recording(self.current.id)

    def _delete(self) -> None:
        if (shown := self.current) and dialogs.confirm_deletion(self, f"the recording '{shown.name}'"):
            self._document.change("Deleting", lambda session, _: session.delete_sound("recordings", shown))
