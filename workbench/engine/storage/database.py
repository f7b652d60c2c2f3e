"""The session's SQLite file: its schema, version and transactions. See docs/sessions.md."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from json import JSONDecodeError
from pathlib import Path

from pydantic import ValidationError

from workbench.engine.errors import WorkbenchError
from workbench.engine.files import is_database, sqlite_address

FORMAT_VERSION = 4
_APPLICATION_ID = int.from_bytes(b"SpWb")
PERSON_NAMED = "SELECT id FROM speakers WHERE name = ? AND merged_into IS NULL"
_LOCK_WAIT_S = 30
_PRAGMAS = ("foreign_keys = ON", "secure_delete = ON", "trusted_schema = OFF", "temp_store = MEMORY")
_LATEST_TIME_NS = 2**63 - 2  # one more still fits SQLite

_FIRST_SCHEMA = (
    """CREATE TABLE audio (
        digest TEXT PRIMARY KEY, sample_count INTEGER NOT NULL, dropouts TEXT NOT NULL,
        encoded BLOB NOT NULL)""",
    """CREATE TABLE speakers (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL,
        merged_into INTEGER REFERENCES speakers ON DELETE CASCADE)""",
    "CREATE UNIQUE INDEX speaker_names ON speakers (name) WHERE merged_into IS NULL",
    """CREATE VIEW people AS WITH RECURSIVE merges (id, person) AS (
        SELECT id, id FROM speakers WHERE merged_into IS NULL
        UNION SELECT speakers.id, person FROM speakers JOIN merges ON merged_into = merges.id)
        SELECT id, person FROM merges""",
    """CREATE TABLE takes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, digest TEXT NOT NULL REFERENCES audio,
        speaker INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
        origin_digest TEXT NOT NULL, origin_start INTEGER NOT NULL, origin_stop INTEGER NOT NULL,
        UNIQUE (speaker, digest))""",
    """CREATE TABLE recordings (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, digest TEXT NOT NULL REFERENCES audio,
        speaker INTEGER REFERENCES speakers ON DELETE SET NULL)""",
    """CREATE TABLE edits (
        id INTEGER PRIMARY KEY, recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
        json TEXT NOT NULL, time_ns INTEGER NOT NULL, undone INTEGER NOT NULL)""",
    """CREATE TABLE tiers (
        id INTEGER PRIMARY KEY, recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
        name TEXT NOT NULL, labels TEXT NOT NULL, UNIQUE (recording, name))""",
    "CREATE TABLE scenes (id INTEGER PRIMARY KEY, json TEXT NOT NULL)",
    "CREATE TABLE trained (preset TEXT NOT NULL, name TEXT NOT NULL, arrays BLOB NOT NULL)",
    """CREATE TABLE noises (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, digest TEXT NOT NULL REFERENCES audio)""",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    """CREATE TABLE models (
        speaker INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE, family TEXT NOT NULL,
        key TEXT NOT NULL, arrays BLOB NOT NULL, PRIMARY KEY (speaker, family))""",
    """CREATE TABLE attempts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, digest TEXT NOT NULL REFERENCES audio,
        origin_digest TEXT NOT NULL, origin_start INTEGER NOT NULL, origin_stop INTEGER NOT NULL,
        time TEXT NOT NULL, noise TEXT NOT NULL, snr_db REAL NOT NULL, seed INTEGER NOT NULL,
        method TEXT NOT NULL, decision TEXT NOT NULL, speaker INTEGER REFERENCES speakers ON DELETE CASCADE,
        confidence REAL, speech_s REAL NOT NULL, truth INTEGER REFERENCES speakers ON DELETE CASCADE,
        truth_is_stranger INTEGER NOT NULL)""",
    """CREATE TABLE scores (
        attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
        speaker INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
        place INTEGER NOT NULL, score REAL NOT NULL, PRIMARY KEY (attempt, speaker))""",
    """CREATE TABLE undo (
        id INTEGER PRIMARY KEY, speaker INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
        kind TEXT NOT NULL, name TEXT NOT NULL, time_ns INTEGER NOT NULL)""",
    """CREATE TABLE chunks (
        id INTEGER PRIMARY KEY, capture TEXT NOT NULL, name TEXT NOT NULL, rate_hz INTEGER NOT NULL,
        dropouts TEXT NOT NULL, pcm BLOB NOT NULL)""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    "PRAGMA user_version = 1",
)
_ADDED_TABLES = {
    2: (
        """sources (
            recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE, path TEXT NOT NULL,
            relative_path TEXT NOT NULL, fingerprint TEXT NOT NULL, channels INTEGER NOT NULL,
            channel INTEGER, checksum TEXT)""",
        "inputs (fingerprint TEXT PRIMARY KEY)",
    ),
    3: (
        """source_tracks (
            recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
            tracks INTEGER NOT NULL, track INTEGER NOT NULL)""",
    ),
    4: (
        """found_turns (
            recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE, key TEXT NOT NULL,
            json TEXT NOT NULL)""",
        """notes (
            recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE, name TEXT NOT NULL,
            json TEXT NOT NULL, PRIMARY KEY (recording, name))""",
        """steps (
            id INTEGER PRIMARY KEY, recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
            action TEXT NOT NULL, time_ns INTEGER NOT NULL, undone INTEGER NOT NULL)""",
        """undo_notes (
            step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE, name TEXT NOT NULL, json TEXT,
            PRIMARY KEY (step, name))""",
        """undo_labels (
            step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE, name TEXT NOT NULL, tier INTEGER,
            start INTEGER NOT NULL, stop INTEGER NOT NULL, labels TEXT, PRIMARY KEY (step, name))""",
        """talkers (
            id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL,
            digest TEXT NOT NULL REFERENCES audio)""",
        """responses (
            id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL,
            digest TEXT NOT NULL REFERENCES audio)""",
        """attempt_settings (
            attempt INTEGER PRIMARY KEY REFERENCES attempts ON DELETE CASCADE, mix TEXT NOT NULL,
            room_name TEXT, talker_name TEXT, strictness REAL)""",
    ),
}
"""By the format version that brought them."""

_CAUSES = {
    sqlite3.SQLITE_NOTADB: "is not a workbench session",
    sqlite3.SQLITE_CORRUPT: "is damaged",
    sqlite3.SQLITE_FULL: "cannot be changed, because the disk is full",
    sqlite3.SQLITE_IOERR_WRITE: "cannot be changed, because the disk is full, over its quota or failing",
    sqlite3.SQLITE_READONLY: "cannot be changed, because it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check that its folder exists and that you may use it",
    sqlite3.SQLITE_BUSY: "is locked by another program",
}


@contextmanager
def transaction(
    path: Path, *, write: bool = False, create: bool = False, upgrade: bool = False
) -> Iterator[sqlite3.Connection]:
    """All or nothing, on a connection of its own, so that threads and processes can share the file."""
    if not (create or path.exists()):
        raise WorkbenchError(f"{path} does not exist.")
    if path.is_dir():
        raise WorkbenchError(f"{path} is a folder, not a workbench session.")
    address = sqlite_address(path.absolute(), "rwc" if create else "rw")
    try:
        with closing(
            sqlite3.connect(address, timeout=_LOCK_WAIT_S, isolation_level=None, uri=True)
        ) as database:
            for pragma in _PRAGMAS:
                database.execute(f"PRAGMA {pragma}")
            database.execute("BEGIN IMMEDIATE" if write or create else "BEGIN")
            if is_new := create and path.stat().st_size == 0:
                for statement in _FIRST_SCHEMA:
                    database.execute(statement)
            version = _format_version(database, path)
            _check_structure(database, path, version)
            _upgrade(database, version, for_good=upgrade or is_new)
            yield database
            database.execute("COMMIT")
    except sqlite3.Error as error:
        raise explained(error, path) from error
    except (ValidationError, JSONDecodeError, UnicodeDecodeError) as error:
        raise WorkbenchError(f"{path} is damaged: a setting or a note in it cannot be read.") from error


def overwrite(copy: Path, path: Path) -> None:
    """Put the database `copy` at `path`.

    One that is there already is overwritten through SQLite, which waits for whoever is changing it.
    A rename would leave them writing to a file that is gone, with a journal that belongs to ours.
    """

    def give_up_if_locked(status: int, *_: int) -> None:
        if status == sqlite3.SQLITE_BUSY:  # `backup` would try for ever
            raise WorkbenchError(f"{path} {_CAUSES[status]}.")

    if is_database(path):
        try:
            with (
                closing(sqlite3.connect(copy)) as source,
                closing(sqlite3.connect(path.absolute(), timeout=_LOCK_WAIT_S)) as target,
            ):
                target.execute("PRAGMA secure_delete = ON")
                source.backup(target, progress=give_up_if_locked)
            return
        except sqlite3.Error as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise explained(error, path) from error
    Path(f"{path}-journal").unlink(missing_ok=True)  # left by a crash, it would be rolled back into the copy
    copy.replace(path)


def explained(error: sqlite3.Error, path: Path) -> WorkbenchError:
    """An error of SQLite's on the file `path`, in words for the user."""
    code = getattr(error, "sqlite_errorcode", 0)
    reason = str(error).partition(" with text")[0]  # the rest would be the damaged bytes
    cause = _CAUSES.get(code) or _CAUSES.get(code & 0xFF, f"cannot be used, and may be damaged: {reason}")
    return WorkbenchError(f"{path} {cause}.")


def drop_unused_audio(database: sqlite3.Connection) -> None:
    """Delete the audio that nothing in the session refers to."""
    tables = ("takes", "recordings", "noises", "talkers", "responses", "attempts")
    users = (f"SELECT digest FROM {table}" for table in tables)
    database.execute(f"DELETE FROM audio WHERE digest NOT IN ({' UNION '.join(users)})")


def next_time_ns(database: sqlite3.Connection) -> int:
    """Now, for a change that can be undone. It follows all others, even on a coarse or reset clock."""
    times = " UNION ALL ".join(f"SELECT time_ns FROM {table}" for table in ("undo", "edits", "steps"))
    (latest,) = database.execute(f"SELECT max(CAST(time_ns AS INTEGER)) FROM ({times})").fetchone()
    return max(time.time_ns(), min(latest or 0, _LATEST_TIME_NS) + 1)


def _upgrade(database: sqlite3.Connection, version: int, *, for_good: bool) -> None:
    """An older file becomes the present format with a user's first change. Reading leaves it as it is."""
    for newer in range(version + 1, FORMAT_VERSION + 1):
        for table in _ADDED_TABLES[newer]:
            database.execute(f"CREATE {'' if for_good else 'TEMP'} TABLE {table}")
        if for_good:
            database.execute(f"PRAGMA user_version = {newer}")


def _check_structure(database: sqlite3.Connection, path: Path, version: int) -> None:
    """A table that a user has added does no harm, but a trigger or a changed view could run for ever."""
    schema = _schema_in(database)
    if not schema >= _schema_of(version) or any(kind == "trigger" for kind, _ in schema):
        raise WorkbenchError(f"{path} is damaged: its tables are not those of a session.")
    if path.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]:
        raise WorkbenchError(f"{path} is damaged: it was cut short.")  # SQLite would read zeros


def _schema_in(database: sqlite3.Connection) -> set[tuple[str, str]]:
    rows = database.execute("SELECT type, CAST(sql AS TEXT) FROM sqlite_master WHERE sql IS NOT NULL")
    return {(kind, "".join(sql.split())) for kind, sql in rows}


@cache
def _schema_of(version: int) -> set[tuple[str, str]]:
    added = (f"CREATE TABLE {table}" for each in range(2, version + 1) for table in _ADDED_TABLES[each])
    with closing(sqlite3.connect(":memory:")) as database:
        for statement in (*_FIRST_SCHEMA, *added):
            database.execute(statement)
        return _schema_in(database)


def _format_version(database: sqlite3.Connection, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version < 1 or database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise WorkbenchError(f"{path} is not a workbench session.")
    if version > FORMAT_VERSION:
        formats = f"format {version}, where this one reads up to {FORMAT_VERSION}"
        raise WorkbenchError(f"{path} was saved by a newer Speaker Workbench ({formats}). Please upgrade.")
    return version
