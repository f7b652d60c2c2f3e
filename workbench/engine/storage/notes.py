"""What users add to a recording and a session: edits, tiers, a reference F0 and scenes."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from itertools import chain, count
from pathlib import Path

from workbench.engine.analysis.edits import Edit
from workbench.engine.analysis.labels import Label, Tier
from workbench.engine.errors import WorkbenchError
from workbench.engine.storage.database import next_time_ns
from workbench.engine.storage.history import changing_step, forget_undone
from workbench.engine.storage.praat_files import read_pitch_tier
from workbench.engine.storage.queries import REFERENCE_F0, read_scenes
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Scene, Sound
from workbench.engine.support.names import printable


def add_edit(session: Session, recording: int, edit: Edit) -> None:
    """What was undone can then no longer be redone."""
    with session.changing() as database:
        forget_undone(database, recording)
        row = recording, json.dumps(asdict(edit)), next_time_ns(database)
        database.execute("INSERT INTO edits VALUES (NULL, ?, ?, ?, 0)", row)


def clear_edits(session: Session, recording: int) -> None:
    """They can be redone, one by one."""
    with session.changing() as database:
        update = "UPDATE edits SET undone = 1, time_ns = ? WHERE recording = ? AND NOT undone"
        database.execute(update, (next_time_ns(database), recording))


def add_tiers(session: Session, recording: int, *tiers: Tier, inputs: Iterable[Path] = ()) -> None:
    """A name that is taken gets a number, so that nothing is replaced. `inputs` are the tiers' files."""
    with changing_step(session, recording, "add labels", inputs) as step:
        names = step.database.execute("SELECT name FROM tiers WHERE recording = ?", (recording,))
        taken = {name for (name,) in names}
        for tier in tiers:
            stem = printable(tier.name) or "tier"
            numbered = (f"{stem} {number}" for number in count(2))
            name = next(each for each in chain([stem], numbered) if each not in taken)
            taken.add(name)
            step.set_labels(name, tier.labels)


def change_tier(
    session: Session,
    recording: int,
    name: str,
    change: Callable[[list[Label]], list[Label]],
    action: str = "change labels",
) -> None:
    """In one step, which undo calls `action`. A missing tier counts as empty, and one left empty goes."""
    with changing_step(session, recording, action) as step:
        step.set_labels(name, sorted(change(step.labels(name) or [])) or None)


def import_reference_f0(session: Session, recording: Sound, path: Path) -> None:
    """Read a PitchTier, in place of any earlier one. It changes nothing in the analysis."""
    points = read_pitch_tier(path)
    if not points or points[0][0] > recording.duration_s or points[-1][0] < 0:
        raise WorkbenchError(f"{path} has no points within this recording.")
    with changing_step(session, recording.id, "import F0", [path]) as step:
        step.set_note(REFERENCE_F0, json.dumps(points))


def remove_reference_f0(session: Session, recording: int) -> None:
    """It can be undone."""
    with changing_step(session, recording, "remove F0") as step:
        step.set_note(REFERENCE_F0, None)


def change_scenes(session: Session, change: Callable[[list[Scene]], object]) -> None:
    """`change` edits the list in place."""
    with session.changing() as database:
        scenes = read_scenes(database)
        change(scenes)
        database.execute("DELETE FROM scenes")
        database.executemany(
            "INSERT INTO scenes VALUES (NULL, ?)", [(scene.model_dump_json(),) for scene in scenes]
        )
