"""What-if edits and labels on the shown recording."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from workbench.engine.analysis.edits import Edit
from workbench.engine.analysis.label_editing import LabelChange
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.storage import notes, turns
from workbench.engine.storage.annotations import PITCH_TIER_SUFFIX, RTTM_SUFFIX, read_tiers
from workbench.engine.storage.session import Session
from workbench.gui.model.document import Document

OWN_TIER = "labels"
F0_LIMITS_HZ = (40.0, 1500.0)


def annotate(document: Document, change: Callable[[Session, int], Any]) -> None:
    """Run `change` on the shown recording's id."""
    if recording := require_recording(document):
        document.change("Saving", lambda session, _: change(session, recording))


def require_recording(document: Document) -> int | None:
    """The shown recording's id. If what is on show is not one, the user is told."""
    if (recording := document.shown.kept_recording) is None:
        document.failed.emit(
            "Edits, labels and turns belong to a recording: open one, or keep the sound on show."
        )
    return recording


def add_edit(document: Document, edit: Edit) -> None:
    """Store an edit of the shown recording, and clear the selection."""
    annotate(document, lambda session, recording: notes.add_edit(session, recording, edit))
    document.view.select(0, 0)  # the question is what the edit does to the whole


def redraw_f0(document: Document, first_frame: int, f0s_hz: Sequence[float]) -> None:
    """Replace F0 with one value for each frame from `first_frame` on, within `F0_LIMITS_HZ`."""
    drawn_hz = np.clip(f0s_hz, *F0_LIMITS_HZ).round(2)
    add_edit(document, Edit(first_frame, first_frame + len(drawn_hz), tuple(drawn_hz.tolist())))


def adopt_reference_f0(document: Document, tracks: Tracks) -> None:
    """Make the reference F0 an edit of the analysis whose `tracks` these are."""
    if reference := document.shown.notes.reference_f0:
        annotate(
            document, lambda session, id: notes.add_edit(session, id, reference.as_edit(tracks, F0_LIMITS_HZ))
        )


def change_labels(document: Document, tier: str, action: str, change: LabelChange) -> None:
    """In one step, which undo calls `action`."""
    annotate(document, lambda session, id: notes.change_tier(session, id, tier, change, action))


def import_labels(document: Document, *paths: Path) -> None:
    """A PitchTier becomes the reference F0, an RTTM the reference turns, and any other file tiers."""

    def add(path: Path, session: Session, id: int) -> None:
        assert recording
        if path.suffix.lower() == PITCH_TIER_SUFFIX:
            notes.import_reference_f0(session, recording, path)
        elif path.suffix.lower() == RTTM_SUFFIX:
            turns.import_reference(session, recording, path)
        else:
            notes.add_tiers(session, id, *read_tiers(path), inputs=[path])

    recording = document.shown.recording
    for path in paths:
        annotate(document, partial(add, path))
