"""Renaming, merging and deleting people and their takes."""

import sqlite3

from workbench.engine.errors import WorkbenchError
from workbench.engine.storage.database import drop_unused_audio, next_time_ns
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Speaker, Take
from workbench.engine.storage.stored_turns import forget_in_turns, link_turns
from workbench.engine.support.names import clean_name, refuse_lookalikes

_OWN_IDS = "SELECT id FROM people WHERE person = :person"


def rename_speaker(session: Session, speaker: Speaker, name: str) -> None:
    """It can be undone. A name that someone else has, in any letter case, is refused."""
    if clean_name(name) == speaker.name:
        return
    refuse_lookalikes([name], [each.name for each in session.contents().speakers if each.id != speaker.id])
    with session.changing() as database:
        _set_name(database, speaker.id, clean_name(name))
        _remember(database, speaker, "rename")


def merge_speakers(session: Session, speaker: Speaker, into: Speaker) -> None:
    """`speaker`'s takes and attempts count as `into`'s. The row stays, so that undo is exact."""
    with session.changing() as database:
        query = "SELECT count(*) FROM speakers WHERE id IN (?, ?) AND merged_into IS NULL"
        if database.execute(query, (speaker.id, into.id)).fetchone()[0] != 2:
            raise WorkbenchError("Merging needs two different people who are both still enrolled.")
        database.execute("UPDATE speakers SET merged_into = ? WHERE id = ?", (into.id, speaker.id))
        _remember(database, speaker, "merge")


def undo_people_change(session: Session) -> None:
    """Take back the latest rename or merge."""
    with session.changing() as database:
        for entry, speaker, name in database.execute(
            "SELECT id, speaker, name FROM undo ORDER BY id DESC LIMIT 1"
        ).fetchall():
            _set_name(database, speaker, name)
            database.execute("DELETE FROM undo WHERE id = ?", (entry,))


def delete_speaker(session: Session, speaker: Speaker) -> None:
    """Erase a person, anyone merged into them, and all their takes, models, attempts and undo entries.

    Their turns in any recording lose their name.
    """
    with session.changing() as database:
        _erase(database, speaker.id)


def delete_take(session: Session, take: Take) -> None:
    """Their last take takes the person with it."""
    with session.changing() as database:
        database.execute(
            "DELETE FROM models WHERE speaker IN (SELECT id FROM people WHERE person ="
            " (SELECT person FROM takes JOIN people ON people.id = speaker WHERE takes.id = ?))",
            (take.id,),
        )
        database.execute("DELETE FROM takes WHERE id = ?", (take.id,))
        # A merge is final once either side has no takes left: undoing it would leave someone with none.
        database.execute(
            "DELETE FROM undo WHERE speaker IN (SELECT id FROM people WHERE person IN"
            " (SELECT person FROM people WHERE id NOT IN (SELECT speaker FROM takes)))"
        )
        _erase_the_takeless(database)


def _erase_the_takeless(database: sqlite3.Connection) -> None:
    query = "SELECT person FROM people EXCEPT SELECT person FROM people JOIN takes ON people.id = speaker"
    for (person,) in database.execute(query).fetchall():
        _erase(database, person)
    drop_unused_audio(database)


def _remember(database: sqlite3.Connection, speaker: Speaker, kind: str) -> None:
    link_turns(database, speaker.id, speaker.name)
    row = speaker.id, kind, speaker.name, next_time_ns(database)
    database.execute("INSERT INTO undo VALUES (NULL, ?, ?, ?, ?)", row)


def _set_name(database: sqlite3.Connection, speaker: int, name: str) -> None:
    query = "SELECT 1 FROM speakers WHERE name = ? AND id != ? AND merged_into IS NULL"
    if database.execute(query, (name, speaker)).fetchone():
        raise WorkbenchError(f"Someone else is already enrolled as '{name}'.")
    database.execute("UPDATE speakers SET name = ?, merged_into = NULL WHERE id = ?", (name, speaker))


def _erase(database: sqlite3.Connection, person: int) -> None:
    # An attempt that named no one may still hold their voice, unless the operator said who it was.
    database.execute(
        f"""DELETE FROM attempts WHERE EXISTS (SELECT 1 FROM takes WHERE speaker IN ({_OWN_IDS})
            AND attempts.digest IN (takes.digest, takes.origin_digest))
        OR truth IS NULL AND NOT truth_is_stranger AND id IN
            (SELECT attempt FROM scores WHERE place = 1 AND speaker IN ({_OWN_IDS}))""",
        {"person": person},
    )
    forget_in_turns(database, person)
    database.execute("DELETE FROM speakers WHERE id = ?", (person,))  # the rest cascades
    drop_unused_audio(database)
