"""A session: speakers, takes, recordings and settings in one file. Each change is committed at once."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple
from os import PathLike
from pathlib import Path
from typing import Literal, Self

from workbench.engine.arrays import Floats
from workbench.engine.audio.audio_file import checksum, fingerprint
from workbench.engine.audio.reading import read_audio
from workbench.engine.audio.writing import decode_exactly
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import is_database, make_folder_for, refuse_overwriting, replacing
from workbench.engine.speakers.limits import check_roster_size
from workbench.engine.storage.database import (
    PERSON_NAMED,
    drop_unused_audio,
    explained,
    overwrite,
    transaction,
)
from workbench.engine.storage.links import MissingFile, find_file, missing, store_place
from workbench.engine.storage.locations import UNTITLED, claim_session_path, is_sample
from workbench.engine.storage.queries import read_contents, read_sources
from workbench.engine.storage.state import Contents, NewSound, Setting, Sound
from workbench.engine.support.names import clean_name, printable
from workbench.engine.support.progress import Progress, ignore_progress

SoundTable = Literal["recordings", "noises", "talkers", "responses"]

_copying_sample = threading.Lock()  # two threads' first changes must go to the same copy


class Session:
    """Holds no connection, only `path`. The first change to a bundled sample moves `path` to a copy."""

    def __init__(self, path: str | PathLike[str], *, create: bool = False) -> None:
        self.path = Path(path)
        is_new = create and not self.path.exists()
        if is_new:
            make_folder_for(self.path)
        try:
            with transaction(self.path, create=create):
                pass
        except WorkbenchError:
            with suppress(OSError):
                if is_new and self.path.stat().st_size == 0:
                    self.path.unlink()
            raise

    @classmethod
    def untitled(cls) -> Self:
        """A new, empty session in the data folder."""
        return cls(claim_session_path(UNTITLED), create=True)

    def contents(self) -> Contents:
        """What the file holds now, but for its audio and its models."""
        with transaction(self.path) as database:
            try:
                return read_contents(database)
            except (LookupError, TypeError) as error:
                raise WorkbenchError(f"{self.path} is damaged: its tables disagree.") from error

    def samples(self, sound: Sound, progress: Progress = ignore_progress) -> Floats:
        """At the analysis rate."""
        return self.stored(sound, progress).signal

    def stored(self, sound: Sound, progress: Progress = ignore_progress) -> NewSound:
        """At the rate that it was stored at."""
        if sound.linked and sound.source:
            path = find_file(sound.source, self.path)
            samples = read_audio(
                path, channel=sound.source.channel, track=sound.source.track, progress=progress
            )
            if not self._is_unchanged(sound, path):
                raise missing(sound.source)
            return NewSound(sound.name, samples)
        with transaction(self.path) as database:
            row = database.execute("SELECT rowid FROM audio WHERE digest = ?", (sound.digest,)).fetchone()
            if row:
                with database.blobopen("audio", "encoded", row[0], readonly=True) as blob:
                    encoded = blob.read()  # a SELECT would hold a second copy
        if row is None:
            raise WorkbenchError(f"'{sound.name}' is no longer in {self.path}, or the file is damaged.")
        decoded = decode_exactly(encoded, sound.digest)
        if decoded is None:
            raise WorkbenchError(f"The audio of '{sound.name}' in {self.path} is damaged.")
        return NewSound(sound.name, decoded[0], rate_hz=decoded[1], dropouts=sound.dropouts)

    def source_checksum(self, recording: Sound) -> str | None:
        """Of its file as that was first read whole."""
        with transaction(self.path) as database:
            row = database.execute(
                "SELECT checksum FROM sources WHERE recording = ?", (recording.id,)
            ).fetchone()
        return row[0] if row else None

    def _is_unchanged(self, recording: Sound, path: Path) -> bool:
        known, found = self.source_checksum(recording), checksum(path)
        if known is None:
            # A read-only session still gives its audio.
            with suppress(WorkbenchError), transaction(self.path, write=True) as database:
                database.execute("UPDATE sources SET checksum = ? WHERE recording = ?", (found, recording.id))
        return known in (None, found)

    def source_files(self) -> dict[int, Path]:
        """The files behind the recordings, by their ids, as far as they can be found."""
        with transaction(self.path) as database:
            sources = read_sources(database)
        found = {}
        for recording, source in sources.items():
            with suppress(MissingFile):
                found[recording] = find_file(source, self.path)
        return found

    def refuse_overwriting(self, output: Path) -> None:
        """The session itself, or any file that was read into it."""
        refuse_overwriting(output, [self.path])
        if _can_be_input(output):
            query = "SELECT 1 FROM inputs WHERE fingerprint = ?"
            with transaction(self.path) as database:
                if database.execute(query, (fingerprint(output),)).fetchone():
                    refuse_overwriting(output, [output])

    def save(self, *settings: Setting) -> None:
        """Store each setting in place of the one of its class, all or none."""
        with self.changing() as database:
            for setting in settings:
                row = type(setting).__name__.lower(), setting.model_dump_json()
                database.execute("REPLACE INTO settings VALUES (?, ?)", row)

    def add_sound(self, table: SoundTable, sound: NewSound, *, inputs: Iterable[Path] = ()) -> int:
        """Its id. Adding the same samples under the same name again changes nothing.

        `inputs` are the files that it was read from, which no export may then overwrite.
        """
        with self.changing(sound, inputs=inputs) as database:
            store_audio(database, sound)
            return name_sound(database, table, sound.name, sound.digest)

    def add_takes(self, takes: Mapping[str, Sequence[NewSound]], *, inputs: Iterable[Path] = ()) -> int:
        """Add all or none, and count those that their speaker did not have yet.

        `inputs` are the files that they were read from, which no export may then overwrite.
        """
        rows = [(clean_name(name), take) for name, own in takes.items() for take in own]
        added = 0
        with self.changing(*(take for _, take in rows), inputs=inputs) as database:
            for name, take in rows:
                origin = take.whole_origin
                store_audio(database, take)
                row = printable(take.name), take.digest, person_id(database, name), *astuple(origin)
                added += database.execute(
                    "INSERT OR IGNORE INTO takes VALUES (NULL, ?, ?, ?, ?, ?, ?)", row
                ).rowcount
        return added

    def set_true_speaker(self, recording: int, name: str | None) -> None:
        """Say who speaks in the recording with this id, or with None that it is not known."""
        with self.changing() as database:
            database.execute(
                f"UPDATE recordings SET speaker = ({PERSON_NAMED}) WHERE id = ?", (name, recording)
            )

    def delete_sound(self, table: SoundTable, sound: Sound) -> None:
        """Remove a recording, a noise or the like, with its audio unless something else uses that."""
        with self.changing() as database:
            database.execute(f"DELETE FROM {table} WHERE id = ?", (sound.id,))
            drop_unused_audio(database)

    def copy_to(self, path: Path) -> "Session":
        """Save As: the copy takes the place of whatever is at `path`, whole or not at all."""
        self.refuse_overwriting(path)
        files = self.source_files()
        with replacing(path, put_in_place=overwrite) as scratch, transaction(self.path) as database:
            try:
                with closing(sqlite3.connect(scratch)) as copy:
                    database.backup(copy)
                    for recording, file in files.items():
                        store_place(copy, path, recording, file)
                    copy.commit()
            except sqlite3.Error as error:
                raise explained(error, path) from error
        return Session(path)

    @contextmanager
    def changing(self, *arriving: NewSound, inputs: Iterable[Path] = ()) -> Iterator[sqlite3.Connection]:
        """A write transaction, which also clears the recorder's chunks of the sounds that it stores.

        It notes the `inputs` of the change by their contents, so that they are known after a move,
        and no path is given away.
        """
        fingerprints = [(fingerprint(path),) for path in dict.fromkeys(inputs) if _can_be_input(path)]
        for sound in arriving:
            _ = sound.encoded, sound.signal  # slow, so done before the file is locked
        with _copying_sample:
            if is_sample(self.path):
                self.path = self.copy_to(claim_session_path(self.path.stem)).path
        with transaction(self.path, write=True, upgrade=True) as database:
            database.executemany(
                "DELETE FROM chunks WHERE capture = ?", [(each.capture,) for each in arriving]
            )
            database.executemany("INSERT OR IGNORE INTO inputs VALUES (?)", fingerprints)
            yield database


def _can_be_input(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0 and not is_database(path)


def store_audio(database: sqlite3.Connection, sound: NewSound) -> None:
    """Keep the sound's samples under their digest, unless they are there already."""
    row = sound.digest, len(sound.signal), json.dumps(sound.dropouts), len(sound.encoded)
    added = database.execute("INSERT OR IGNORE INTO audio VALUES (?, ?, ?, zeroblob(?))", row)
    if added.rowcount:  # bound to the statement, long audio would be copied twice more
        with database.blobopen("audio", "encoded", added.lastrowid or 0) as blob:
            blob.write(sound.encoded)


def name_sound(database: sqlite3.Connection, table: SoundTable, name: str, digest: str) -> int:
    """The id of the row that gives this audio this name."""
    row = printable(name), digest
    found = database.execute(f"SELECT id FROM {table} WHERE name = ? AND digest = ?", row).fetchone()
    insert = f"INSERT INTO {table} (name, digest) VALUES (?, ?)"
    return int(found[0] if found else database.execute(insert, row).lastrowid or 0)


def person_id(database: sqlite3.Connection, name: str) -> int:
    """Someone who is not known yet is added."""
    if found := database.execute(PERSON_NAMED, (name,)).fetchone():
        return int(found[0])
    check_roster_size(
        database.execute("SELECT count(*) + 1 FROM speakers WHERE merged_into IS NULL").fetchone()[0]
    )
    return database.execute("INSERT INTO speakers (name) VALUES (?)", (name,)).lastrowid or 0
