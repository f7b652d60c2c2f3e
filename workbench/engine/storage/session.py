"""A session: speakers, takes, recordings and settings in one file. Each change is committed at once."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Literal, Self

from workbench.engine.arrays import Floats
from workbench.engine.audio.writing import audio_digest, decode_exactly
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import refuse_overwriting, replacing
from workbench.engine.names import clean_name, printable
from workbench.engine.storage.database import drop_unused_audio, transaction
from workbench.engine.storage.locations import UNTITLED, claim_session_path, is_sample
from workbench.engine.storage.queries import read_contents
from workbench.engine.storage.state import (
    Contents,
    NewSound,
    Setting,
    Sound,
)

SoundTable = Literal["recordings", "noises"]


class Session:
    """Holds no connection, only `path`. The first change to a bundled sample moves `path` to a copy."""

    def __init__(self, path: str | PathLike[str], *, create: bool = False) -> None:
        self.path = Path(path)
        self._forking = threading.Lock()
        with transaction(self.path, create=create):
            pass

    @classmethod
    def untitled(cls) -> Self:
        return cls(claim_session_path(UNTITLED), create=True)

    def contents(self) -> Contents:
        with transaction(self.path) as database:
            return read_contents(database)

    def samples(self, sound: Sound) -> Floats:
        """At the analysis rate."""
        return self.stored(sound).signal

    def stored(self, sound: Sound) -> NewSound:
        """At the rate that it was stored at."""
        with transaction(self.path) as database:
            row = database.execute("SELECT encoded FROM audio WHERE digest = ?", (sound.digest,)).fetchone()
        if row is None:
            raise WorkbenchError(f"'{sound.name}' is no longer in {self.path}.")
        decoded = decode_exactly(row[0])
        if decoded is None or audio_digest(decoded[0]) != sound.digest:
            raise WorkbenchError(f"The audio of '{sound.name}' in {self.path} is damaged.")
        return NewSound(sound.name, decoded[0], rate_hz=decoded[1], dropouts=sound.dropouts)

    def save(self, *settings: Setting) -> None:
        with self.changing() as database:
            for setting in settings:
                row = type(setting).__name__.lower(), setting.model_dump_json()
                database.execute("REPLACE INTO settings VALUES (?, ?)", row)

    def add_sound(self, table: SoundTable, sound: NewSound) -> int:
        """Its id. Adding the same samples under the same name again changes nothing."""
        row = printable(sound.name), sound.digest
        with self.changing(sound) as database:
            store_audio(database, sound)
            found = database.execute(f"SELECT id FROM {table} WHERE name = ? AND digest = ?", row).fetchone()
            insert = f"INSERT INTO {table} (name, digest) VALUES (?, ?)"
            return int(found[0] if found else database.execute(insert, row).lastrowid or 0)

    def add_takes(self, takes: Mapping[str, Sequence[NewSound]]) -> int:
        """Add all or none, and count those that their speaker did not have yet."""
        rows = [(clean_name(name), take) for name, own in takes.items() for take in own]
        added = 0
        with self.changing(*(take for _, take in rows)) as database:
            for name, take in rows:
                origin = take.whole_origin
                store_audio(database, take)
                database.execute("INSERT OR IGNORE INTO speakers (name) VALUES (?)", (name,))
                added += database.execute(
                    "INSERT OR IGNORE INTO takes SELECT NULL, ?, ?, id, ?, ?, ? FROM speakers"
                    " WHERE name = ? AND merged_into IS NULL",
                    (printable(take.name), take.digest, origin.digest, origin.start, origin.stop, name),
                ).rowcount
        return added

    def set_true_speaker(self, recording: int, name: str | None) -> None:
        with self.changing() as database:
            person = "SELECT id FROM speakers WHERE name = ? AND merged_into IS NULL"
            database.execute(f"UPDATE recordings SET speaker = ({person}) WHERE id = ?", (name, recording))

    def delete_sound(self, table: SoundTable, sound: Sound) -> None:
        with self.changing() as database:
            database.execute(f"DELETE FROM {table} WHERE id = ?", (sound.id,))
            drop_unused_audio(database)

    def copy_to(self, path: Path) -> "Session":
        refuse_overwriting(path, [self.path])
        with (
            replacing(path) as scratch,
            transaction(self.path) as database,
            closing(sqlite3.connect(scratch)) as copy,
        ):
            database.backup(copy)
        return Session(path)

    @contextmanager
    def changing(self, *arriving: NewSound) -> Iterator[sqlite3.Connection]:
        """A write transaction, which also clears the recorder's chunks of the sounds that it stores."""
        for sound in arriving:
            _ = sound.encoded, sound.signal  # slow, so done before the file is locked
        with self._forking:
            if is_sample(self.path):
                self.path = self.copy_to(claim_session_path(self.path.stem)).path
        with transaction(self.path, write=True) as database:
            database.executemany(
                "DELETE FROM chunks WHERE capture = ?", [(each.capture,) for each in arriving]
            )
            yield database


def store_audio(database: sqlite3.Connection, sound: NewSound) -> None:
    row = sound.digest, len(sound.signal), json.dumps(sound.dropouts), sound.encoded
    database.execute("INSERT OR IGNORE INTO audio VALUES (?, ?, ?, ?)", row)
