"""Commands that a panel and a menu both offer. Each asks the user, and then changes the document."""

from PySide6.QtWidgets import QInputDialog, QWidget

from workbench.engine.analysis.labels import Label
from workbench.engine.storage.people import delete_speaker
from workbench.engine.storage.state import Speaker
from workbench.gui.model.document import Document
from workbench.gui.model.editing import OWN_TIER, change_labels, import_labels
from workbench.gui.widgets import dialogs


def open_audio(parent: QWidget, document: Document) -> None:
    """Ask for files, and make each a recording."""
    document.add_recordings(dialogs.choose_audio(parent, "Open Audio"))


def delete_person(parent: QWidget, document: Document, speaker: Speaker) -> None:
    """The question lists the recordings that their takes came from, since those stay."""
    sources = "".join(f"\n  • {sound.name}" for sound in document.contents.sounds_holding(speaker))
    remaining = sources and f"\n\nTheir takes came from these, which stay until you delete them too:{sources}"
    if dialogs.confirm_deletion(parent, f"'{speaker.name}', with their takes and logged attempts", remaining):
        document.change("Deleting", lambda session, _: delete_speaker(session, speaker))


def choose_labels(parent: QWidget, document: Document) -> None:
    """Ask for a file of labels or F0, and import it into the shown recording."""
    kinds = (
        "Labels and F0 (*.TextGrid *.txt *.csv *.tsv *.Table *.phn *.wrd *.PitchTier *.rttm);;All files (*)"
    )
    if path := dialogs.choose_file(parent, "Import Labels", kinds):
        import_labels(document, path)


def add_label(parent: QWidget, document: Document) -> None:
    """On the selection, or as a point at the cursor."""
    stretch_s = document.view.pointed_at_s
    text, accepted = QInputDialog.getText(parent, "Add Label", "Text:")
    label = Label(*stretch_s, text.strip())
    if accepted and label.text:
        change_labels(document, OWN_TIER, "add label", lambda kept: [*kept, label])
