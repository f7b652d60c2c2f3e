"""A session: speakers, takes, recordings and settings in one file. Each change is committed at once."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Literal, Self

from workbench.engine.arrays import Floats
from workbench.engine.audio.writing import audio_digest, decode_exactly, encode_losslessly
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import refuse_overwriting, replacing
from workbench.engine.names import clean_name, printable
from workbench.engine.storage.database import transaction
from workbench.engine.storage.locations import claim_session_path, is_sample
from workbench.engine.storage.state import (
    About,
    Contents,
    Mix,
    NewSound,
    Setting,
    Sound,
    Speaker,
    Stretch,
    Take,
    Tuning,
    View,
)

SoundTable = Literal["recordings", "noises"]


class Session:
    """Holds no connection, only `path`. The first change to a bundled sample moves `path` to a copy."""

    def __init__(self, path: str | PathLike[str], *, create: bool = False) -> None:
        self.path = Path(path)
        with transaction(self.path, create=create):
            pass

    @classmethod
    def untitled(cls) -> Self:
        return cls(claim_session_path("Untitled"), create=True)

    def contents(self) -> Contents:
        with transaction(self.path) as database:
            takes: dict[int, list[Take]] = {}
            for speaker, digest, start, stop, *sound in database.execute(
                "SELECT speaker, origin_digest, origin_start, origin_stop, id, name, digest, sample_count"
                " FROM takes JOIN audio USING (digest) ORDER BY id"
            ):
                takes.setdefault(speaker, []).append(Take(*sound, origin=Stretch(digest, start, stop)))  # type: ignore[misc]
            speakers = database.execute("SELECT id, name FROM speakers ORDER BY id")
            settings = dict(database.execute("SELECT name, json FROM settings"))
            return Contents(
                speakers=tuple(Speaker(id, name, tuple(takes[id])) for id, name in speakers if id in takes),
                recordings=_sounds(database, "recordings"),
                noises=_sounds(database, "noises"),
                mix=Mix.model_validate_json(settings.get("mix", "{}")),
                tuning=Tuning.model_validate_json(settings.get("tuning", "{}")),
                view=View.model_validate_json(settings.get("view", "{}")),
                about=About.model_validate_json(settings.get("about", "{}")),
            )

    def samples(self, sound: Sound) -> Floats:
        with transaction(self.path) as database:
            row = database.execute("SELECT encoded FROM audio WHERE digest = ?", (sound.digest,)).fetchone()
        if row is None:
            raise WorkbenchError(f"'{sound.name}' is no longer in {self.path}.")
        samples = decode_exactly(row[0])
        if samples is None or audio_digest(samples) != sound.digest:
            raise WorkbenchError(f"The audio of '{sound.name}' in {self.path} is damaged.")
        return samples

    def save(self, *settings: Setting) -> None:
        with self._changing() as database:
            for setting in settings:
                row = type(setting).__name__.lower(), setting.model_dump_json()
                database.execute("REPLACE INTO settings VALUES (?, ?)", row)

    def add_sound(self, table: SoundTable, sound: NewSound) -> int:
        """Its id. Adding the same samples under the same name again changes nothing."""
        audio, row = _audio_row(sound), (printable(sound.name), sound.digest)
        with self._changing() as database:
            database.execute("INSERT OR IGNORE INTO audio VALUES (?, ?, ?)", audio)
            found = database.execute(f"SELECT id FROM {table} WHERE name = ? AND digest = ?", row).fetchone()
            insert = f"INSERT INTO {table} (name, digest) VALUES (?, ?)"
            return int(found[0] if found else database.execute(insert, row).lastrowid or 0)

    def add_takes(self, takes: Mapping[str, Sequence[NewSound]]) -> int:
        """Add all or none, and count those that their speaker did not have yet."""
        rows = [(clean_name(name), take, _audio_row(take)) for name, own in takes.items() for take in own]
        added = 0
        with self._changing() as database:
            for name, take, audio in rows:
                origin = take.origin or Stretch(take.digest, 0, len(take.samples))
                database.execute("INSERT OR IGNORE INTO audio VALUES (?, ?, ?)", audio)
                database.execute("INSERT OR IGNORE INTO speakers (name) VALUES (?)", (name,))
                added += database.execute(
                    "INSERT OR IGNORE INTO takes SELECT NULL, ?, ?, id, ?, ?, ? FROM speakers WHERE name = ?",
                    (printable(take.name), take.digest, origin.digest, origin.start, origin.stop, name),
                ).rowcount
        return added

    def rename_speaker(self, speaker: Speaker, name: str) -> None:
        row = clean_name(name), speaker.id
        with self._changing() as database:
            if database.execute("SELECT 1 FROM speakers WHERE name = ? AND id != ?", row).fetchone():
                raise WorkbenchError(f"Someone else is already enrolled as '{row[0]}'.")
            database.execute("UPDATE speakers SET name = ? WHERE id = ?", row)

    def delete(self, table: SoundTable | Literal["speakers"], id: int) -> None:
        """Remove a row, with its takes and models and any audio that nothing else uses."""
        with self._changing() as database:
            database.execute(f"DELETE FROM {table} WHERE id = ?", (id,))
            database.execute(
                "DELETE FROM audio WHERE digest NOT IN (SELECT digest FROM takes"
                " UNION SELECT digest FROM recordings UNION SELECT digest FROM noises)"
            )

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
    def _changing(self) -> Iterator[sqlite3.Connection]:
        if is_sample(self.path):
            self.path = self.copy_to(claim_session_path(self.path.stem)).path
        with transaction(self.path, write=True) as database:
            yield database


def _sounds(database: sqlite3.Connection, table: SoundTable) -> tuple[Sound, ...]:
    query = f"SELECT id, name, digest, sample_count FROM {table} JOIN audio USING (digest) ORDER BY id"
    return tuple(Sound(*row) for row in database.execute(query))


def _audio_row(sound: NewSound) -> tuple[str, int, bytes]:
    return sound.digest, len(sound.samples), encode_losslessly(sound.samples)
