"""The Edit menu: undo, the selection, and what-if edits of the shown recording."""

from functools import partial

from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from workbench.engine.analysis.edits import Edit
from workbench.engine.analysis.grid import frames_between
from workbench.engine.storage import history, notes
from workbench.engine.storage.session import SoundTable
from workbench.engine.storage.state import Sound
from workbench.gui.compute.results import Results
from workbench.gui.model.document import Document
from workbench.gui.model.editing import F0_LIMITS_HZ, add_edit, annotate, redraw_f0
from workbench.gui.panels.commands import add_label
from workbench.gui.shell.views import Views
from workbench.gui.tracks.tiers import TiersTrack
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import add_action

_DELETABLE: dict[str, tuple[str, SoundTable, str]] = {
    "Delete this N&oise…": ("noise", "noises", "noise"),
    "Delete this Second Talker…": ("talker", "talkers", "second talker"),
    "Delete this Impulse Response…": ("impulse_response", "responses", "impulse response"),
}


def fill_edit_menu(menu: QMenu, parent: QWidget, document: Document, results: Results, views: Views) -> None:
    """Its edits apply to the selection, or else to the frame at the cursor."""

    def chosen_frames() -> range:
        """The selection's, or the one at the cursor."""
        return frames_between(*document.view.pointed_at_s, document.shown.frames)

    def scale_f0(factor: float) -> None:
        frames, analysed = chosen_frames(), results.analysed
        if analysed and not analysed.growing.lacks(frames):
            f0s_hz = analysed.growing.tracks.f0_hz[frames.start : frames.stop]
            redraw_f0(document, frames.start, (factor * f0s_hz).tolist())
        elif analysed:
            document.failed.emit("This stretch has not been analysed yet.")

    def set_f0() -> None:
        f0_hz, accepted = QInputDialog.getDouble(parent, "Set F0", "F0 in Hz:", 150, *F0_LIMITS_HZ, 1)
        if accepted:
            redraw_f0(document, chosen_frames().start, [f0_hz] * len(chosen_frames()))

    def force(usable: bool) -> None:
        add_edit(document, Edit(chosen_frames().start, chosen_frames().stop, usable=usable))

    def undo() -> None:
        recording = document.shown.kept_recording
        document.change("Undoing", lambda session, _: history.undo(session, recording))

    def own_sound(field: str, table: SoundTable) -> Sound | None:
        """The one in use, if it is in the session only to be mixed in."""
        used = document.settings.resolved_mix.sound_in(field)
        kept = getattr(document.contents, table)
        return used.parts[0] if used and any(each is used.parts[0] for each in kept if used.parts) else None

    def delete(field: str, table: SoundTable, kind: str) -> None:
        if (sound := own_sound(field, table)) and dialogs.confirm_deletion(
            parent, f"the {kind} '{sound.name}'"
        ):
            document.change("Deleting", lambda session, _: session.delete_sound(table, sound))

    def enable() -> None:
        for action, verb, change in (
            (undo_action, "&Undo", document.contents.undoable(document.shown.kept_recording)),
            (redo_action, "&Redo", document.shown.notes.redoable),
        ):
            action.setText(f"{verb} {_as_title(change or '')}".strip())
            action.setEnabled(change is not None)
        clear_action.setEnabled(bool(document.shown.notes.edits))
        for action, (field, table, _) in deleting.items():
            action.setEnabled(own_sound(field, table) is not None)

    undo_action = add_action(menu, "&Undo", undo, "Ctrl+Z")
    redo_action = add_action(
        menu, "&Redo", partial(annotate, document, history.redo), "Ctrl+Shift+Z", "Ctrl+Y"
    )
    menu.addSeparator()
    add_action(menu, "Select &All", lambda: document.view.select(0, document.shown.duration_s), "Ctrl+A")
    add_action(menu, "Select &None", partial(document.view.select, 0, 0), "Ctrl+Shift+A")
    add_action(menu, "&Copy Measurements", views.status.selection.copy, "Ctrl+Shift+C")
    add_action(menu, "Add &Label…", partial(add_label, parent, document), "Ctrl+B")
    menu.addMenu(views.stack.track_of(TiersTrack).menu)
    menu.addSeparator()
    add_action(menu, "&Halve F0", partial(scale_f0, 0.5), "Ctrl+Shift+Down")
    add_action(menu, "&Double F0", partial(scale_f0, 2), "Ctrl+Shift+Up")
    add_action(menu, "&Set F0…", set_f0)
    add_action(menu, "Force Usa&ble", partial(force, True), "Ctrl+U")
    add_action(menu, "&Force Unusable", partial(force, False), "Ctrl+Shift+U")
    clear_action = add_action(menu, "Undo All &Edits", partial(annotate, document, notes.clear_edits))
    menu.addSeparator()
    deleting = {add_action(menu, text, partial(delete, *what)): what for text, what in _DELETABLE.items()}
    for signal in (
        document.contents_changed,
        document.shown.recording_changed,
        document.settings.mix_changed,
    ):
        signal.connect(enable)


def _as_title(words: str) -> str:
    return " ".join(word if word == "of" else word[:1].upper() + word[1:] for word in words.split())
