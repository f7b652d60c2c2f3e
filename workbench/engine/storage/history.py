"""One undo history for a recording's labels, turns and edits, in the order in which they were made.

A step holds the other state of whatever it changed, so that undoing and redoing are the same swap. An edit
is its own step, in the table `edits`. The two tables are put in order by their times.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from workbench.engine.analysis.labels import Label
from workbench.engine.storage.database import next_time_ns
from workbench.engine.storage.people import undo_people_change
from workbench.engine.storage.queries import next_step, validator_of
from workbench.engine.storage.session import Session

MOST_STEPS = 200
"""Of each recording. Edits do not count, and can always be undone."""


class UndoStep:
    """Changes to one recording that are undone together. `changing_step` makes one."""

    def __init__(self, database: sqlite3.Connection, recording: int, id: int) -> None:
        self.database, self.recording, self.id = database, recording, id
        self.is_empty = True

    def note(self, name: str) -> str | None:
        """The JSON of the recording's note of this name, if it has one."""
        query = "SELECT json FROM notes WHERE recording = ? AND name = ?"
        found = self.database.execute(query, (self.recording, name)).fetchone()
        return found[0] if found else None

    def set_note(self, name: str, text: str | None) -> None:
        """Store this JSON as the note, or with None remove it. Once for each name in a step."""
        if (old := self.note(name)) == text:
            return
        self.is_empty = False
        self.database.execute("REPLACE INTO undo_notes VALUES (?, ?, ?)", (self.id, name, old))
        self.database.execute("DELETE FROM notes WHERE recording = ? AND name = ?", (self.recording, name))
        if text is not None:
            self.database.execute("INSERT INTO notes VALUES (?, ?, ?)", (self.recording, name, text))

    def labels(self, tier: str) -> list[Label] | None:
        """Those of the recording's tier of this name, if it has one."""
        query = "SELECT labels FROM tiers WHERE recording = ? AND name = ?"
        found = self.database.execute(query, (self.recording, tier)).fetchone()
        return validator_of(list[Label]).validate_json(found[0]) if found else None

    def set_labels(self, tier: str, labels: Sequence[Label] | None, tier_id: int | None = None) -> None:
        """Store them as the tier, or with None remove it. Once for each tier in a step.

        The step keeps only the labels that differ. A new tier takes the place `tier_id`, if that is free.
        """
        old, new, key = self.labels(tier), list(labels or ()), (self.recording, tier)
        if old == (None if labels is None else new):
            return
        self.is_empty = False
        same_first = _count_alike(old or [], new)
        same_last = _count_alike((old or [])[same_first:][::-1], new[same_first:][::-1])
        replaced = None if old is None else json.dumps(old[same_first : len(old) - same_last])
        self.database.execute(
            "REPLACE INTO undo_labels VALUES"
            " (?, ?, (SELECT id FROM tiers WHERE recording = ? AND name = ?), ?, ?, ?)",
            (self.id, tier, *key, same_first, len(new) - same_last, replaced),
        )
        if labels is None:
            self.database.execute("DELETE FROM tiers WHERE recording = ? AND name = ?", key)
        else:
            self.database.execute(
                "INSERT INTO tiers VALUES ((SELECT ? EXCEPT SELECT id FROM tiers), ?, ?, ?)"
                " ON CONFLICT DO UPDATE SET labels = excluded.labels",
                (tier_id, *key, json.dumps(new)),
            )

    def swap(self) -> None:
        """Put the step's other state in place, and keep the present one in the step."""
        notes = self.database.execute("SELECT name, json FROM undo_notes WHERE step = ?", (self.id,))
        for name, text in notes.fetchall():
            self.set_note(name, text)
        query = "SELECT name, tier, start, stop, labels FROM undo_labels WHERE step = ? ORDER BY rowid"
        for name, tier_id, start, stop, text in self.database.execute(query, (self.id,)).fetchall():
            labels = self.labels(name) or []
            labels[start:stop] = validator_of(list[Label]).validate_json(text or "[]")
            self.set_labels(name, None if text is None else labels, tier_id)


@contextmanager
def changing_step(
    session: Session, recording: int, action: str, inputs: Iterable[Path] = ()
) -> Iterator[UndoStep]:
    """A transaction that undo takes back as one. If it changes nothing, it is not remembered.

    Args:
        session: The session to change.
        recording: The recording's id.
        action: What follows "Undo" in the menu, such as "split turn".
        inputs: The files that the change was read from, which no export may then overwrite.
    """
    with session.changing(inputs=inputs) as database:
        row = recording, action, next_time_ns(database)
        added = database.execute("INSERT INTO steps VALUES (NULL, ?, ?, ?, 0)", row)
        step = UndoStep(database, recording, added.lastrowid or 0)
        yield step
        if step.is_empty:
            database.execute("DELETE FROM steps WHERE id = ?", (step.id,))
            return
        forget_undone(database, recording)
        kept = "SELECT id FROM steps WHERE recording = :own ORDER BY id DESC LIMIT :most"
        database.execute(
            f"DELETE FROM steps WHERE recording = :own AND id NOT IN ({kept})",
            {"own": recording, "most": MOST_STEPS},
        )


def forget_undone(database: sqlite3.Connection, recording: int) -> None:
    """After a new change to the recording, what was undone can no longer be redone."""
    for table in ("edits", "steps"):
        database.execute(f"DELETE FROM {table} WHERE recording = ? AND undone", (recording,))


def undo(session: Session, recording: int | None = None) -> None:
    """Take back the latest change to this recording, or the latest rename or merge if that came after it."""
    if recording is None or session.contents().undoable(recording) in ("rename", "merge", None):
        undo_people_change(session)
    else:
        _swap_next(session, recording, undone=False)


def redo(session: Session, recording: int) -> None:
    """Bring back the change to this recording that was undone last."""
    _swap_next(session, recording, undone=True)


def _swap_next(session: Session, recording: int, *, undone: bool) -> None:
    with session.changing() as database:
        if (step := next_step(database, recording, undone=undone)) is None:
            return
        if step.table == "steps":
            UndoStep(database, recording, step.id).swap()
        row = not undone, next_time_ns(database), step.id
        database.execute(f"UPDATE {step.table} SET undone = ?, time_ns = ? WHERE id = ?", row)


def _count_alike(one: Sequence[Label], other: Sequence[Label]) -> int:
    """How many the two have in common at their start."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (own, others) in pairs if own != others), min(len(one), len(other)))
