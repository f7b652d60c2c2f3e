"""A recording's turns in a session: those that were found, the user's corrections, and a reference."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import sample_count
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.turns.corrections import Corrections
from workbench.engine.speakers.turns.editing import TurnChange
from workbench.engine.speakers.turns.timeline import between, overlaps, parts_within
from workbench.engine.speakers.turns.turn import Turn
from workbench.engine.storage.database import transaction
from workbench.engine.storage.history import changing_step
from workbench.engine.storage.locations import is_sample
from workbench.engine.storage.queries import VOICE_COUNT, corrections_in
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import NewSound, Sound, Stretch
from workbench.engine.storage.stored_turns import CORRECTIONS, REFERENCE, StoredTurns, names_by_id, turns_json
from workbench.engine.storage.turn_files import read_reference

HEARD_LIVE = "live"
"""The key of turns that live input found. They stand for whatever settings first ask for them."""

_SHORTEST_TAKE_S = 0.5
_MOST_ENROLLED_S = 120.0


def keep_found_turns(session: Session, recording: int, key: str, turns: Sequence[Turn]) -> None:
    """Keep the result of an analysis in place of the last. `key` stands for all that it depended on.

    It is no change of the user's, so a sample or a read-only session is left as it is.
    """
    if not is_sample(session.path):
        with suppress(WorkbenchError), transaction(session.path, write=True) as database:
            row = recording, key, turns_json(database, turns)
            database.execute("REPLACE INTO found_turns VALUES (?, ?, ?)", row)


def found_turns(session: Session, recording: int, key: str | None = None) -> tuple[Turn, ...] | None:
    """What `keep_found_turns` kept under this `key`, or without one under any. People have today's names."""
    with transaction(session.path) as database:
        row = database.execute(
            "SELECT key, json FROM found_turns WHERE recording = ?", (recording,)
        ).fetchone()
        if row is None or not (key is None or row[0] in (key, HEARD_LIVE)):
            return None
        turns = StoredTurns.model_validate_json(row[1]).named(names_by_id(database))
    if key and row[0] == HEARD_LIVE:
        keep_found_turns(session, recording, key, turns)
    return turns


def correct_turns(
    session: Session, recording: int, found: Sequence[Turn], action: str, change: TurnChange
) -> None:
    """Make a correction that can be undone, and that holds after a new analysis.

    Args:
        session: The session to change.
        recording: The recording's id.
        found: The turns of the present analysis, without any corrections.
        action: What follows "Undo" in the menu.
        change: From the turns with the corrections so far, to what they should be.
    """
    with changing_step(session, recording, action) as step:
        earlier = corrections_in(step.note(CORRECTIONS), names_by_id(step.database))
        before = earlier.applied_to(found)
        if (after := change(before)) != before:
            corrections = earlier.with_change(before, after)
            step.set_note(CORRECTIONS, turns_json(step.database, corrections.turns, corrections.held))


def adopt_reference(session: Session, recording: Sound) -> None:
    """Make the reference the recording's turns, as one correction of all of it."""
    reference = session.contents().notes[recording.id].reference
    whole = Corrections(reference, ((-1.0, recording.duration_s + 1),))
    with changing_step(session, recording.id, "use reference") as step:
        step.set_note(CORRECTIONS, turns_json(step.database, whole.turns, whole.held))


def forget_corrections(session: Session, recording: int) -> None:
    """Go back to the turns that the analysis finds. It can be undone."""
    with changing_step(session, recording, "forget corrections") as step:
        step.set_note(CORRECTIONS, None)


def set_voice_count(session: Session, recording: int, count: int | None) -> None:
    """Say how many voices the recording holds, or with None that their number is to be found."""
    with changing_step(session, recording, "number of voices") as step:
        step.set_note(VOICE_COUNT, None if count is None else str(count))


def import_reference(session: Session, recording: Sound, path: Path) -> None:
    """Read who really spoke from any file that `read_turns` takes, in place of an earlier reference."""
    enrolled = {speaker.name for speaker in session.contents().speakers}
    within = read_reference(path, recording.name, recording.duration_s, enrolled)
    with changing_step(session, recording.id, "import reference", [path]) as step:
        step.set_note(REFERENCE, turns_json(step.database, within))


def remove_reference(session: Session, recording: int) -> None:
    """It can be undone."""
    with changing_step(session, recording, "remove reference") as step:
        step.set_note(REFERENCE, None)


def takes_of_voice(voice: str, turns: Sequence[Turn], recording: Sound, samples: Floats) -> list[NewSound]:
    """A take for each of the longest stretches in which `voice` speaks alone, up to two minutes in all.

    `samples` are all of `recording`, at the analysis rate.
    """
    alone = between(overlaps(turns))
    parts = [part for turn in turns if turn.speaker == voice for part in parts_within(turn, alone)]
    chosen, left_s = [], _MOST_ENROLLED_S
    for part in sorted(parts, key=lambda part: part.start_s - part.stop_s):
        length_s = min(part.stop_s - part.start_s, left_s)
        if length_s >= _SHORTEST_TAKE_S:
            chosen.append(replace(part, stop_s=part.start_s + length_s))
            left_s -= length_s
    if not chosen:
        raise WorkbenchError(f"'{voice}' never speaks alone for {_SHORTEST_TAKE_S} s, so cannot be enrolled.")
    takes = []
    for part in sorted(chosen):
        start, stop = sample_count(1000 * part.start_s), min(sample_count(1000 * part.stop_s), len(samples))
        name = f"{recording.name} {part.start_s:.1f}–{part.stop_s:.1f} s"
        takes.append(NewSound(name, np.array(samples[start:stop]), Stretch(recording.digest, start, stop)))
    return takes
