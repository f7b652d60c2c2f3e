"""Audio files as a session's recordings and noises. A long recording is linked, not copied in."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.engine.arrays import Floats
from workbench.engine.audio.audio_file import AudioFile, checksum, describe_audio
from workbench.engine.audio.conversion import check_channel
from workbench.engine.audio.reading import choice_words, read_audio, tell_of_other_tracks
from workbench.engine.errors import WorkbenchError
from workbench.engine.storage.database import drop_unused_audio
from workbench.engine.storage.links import MissingFile, find_file, is_long, link_digest, store_place
from workbench.engine.storage.session import Session, SoundTable, name_sound, store_audio
from workbench.engine.storage.state import NewSound, Sound
from workbench.engine.support.names import printable
from workbench.engine.support.progress import Progress, ignore_progress, steps


def add_recording(
    session: Session,
    path: Path,
    *,
    channel: int | None = None,
    track: int | None = None,
    progress: Progress = ignore_progress,
) -> int:
    """Its id. `channel` and `track` are as in `read_audio`. A linked file is not read yet."""
    file = describe_audio(path, track, progress)
    check_channel(str(path), channel, file.channels)
    linked = link_digest(file, channel) if is_long(file) else None
    copied = []
    if not linked:
        samples = read_audio(path, channel=channel, track=file.track, progress=progress)
        copied.append(NewSound(path.stem, samples))
    digest = linked or copied[0].digest
    choice = choice_words(channel, file.track if file.tracks > 1 else None)
    name = _distinct_name(session, "recordings", path, digest, *choice)
    with session.changing(*copied, inputs=[path]) as database:
        if linked:
            _store_link(database, linked, file)
        else:
            store_audio(database, copied[0])
        recording = name_sound(database, "recordings", name, digest)
        if linked or file.channels > 1 or file.tracks > 1:
            _store_source(database, recording, file, channel)
            store_place(database, session.path, recording, path)
    if track is None:
        tell_of_other_tracks(str(path), file.track, file.tracks)
    return recording


def add_noise(session: Session, path: Path, *, progress: Progress = ignore_progress) -> int:
    """Copy a file in as a noise, and give its id."""
    return add_from_file(session, "noises", path, read_audio(path, progress=progress))


def add_from_file(session: Session, table: SoundTable, path: Path, samples: Floats) -> int:
    """Keep the `samples` that were read from `path` under a name of their own, and give their id."""
    sound = NewSound(path.stem, samples)
    name = _distinct_name(session, table, path, sound.digest)
    return session.add_sound(table, replace(sound, name=name), inputs=[path])


def rename_recording(session: Session, recording: Sound, name: str) -> None:
    """Give it another name, which must not be blank."""
    if not name.strip():
        raise WorkbenchError("A recording needs a name.")
    with session.changing() as database:
        database.execute(
            "UPDATE recordings SET name = ? WHERE id = ?", (printable(name.strip()), recording.id)
        )


def correct_length(session: Session, recording: Sound, sample_count: int) -> None:
    """A linked file's header may have given only an estimate."""
    with session.changing() as database:
        database.execute(
            "UPDATE audio SET sample_count = ? WHERE digest = ?", (sample_count, recording.digest)
        )


@dataclass(frozen=True)
class LocatedFile:
    """A file that the user offers in place of a linked recording's missing one."""

    file: AudioFile
    is_same: bool
    """If not, it could be a converted or edited copy."""


def candidate_for(session: Session, recording: Sound, path: Path) -> LocatedFile:
    """The file at `path`, as what might stand for the recording's own. A copy may hold just its track."""
    file, source = describe_audio(path), recording.source
    assert source
    if file.tracks > 1 and file.track != source.track:
        file = describe_audio(path, source.track)
    check_channel(str(path), source.channel, file.channels)
    if not file.stated_samples:
        raise WorkbenchError(f"{path} does not state its length, so it cannot be linked.")
    alike = file.fingerprint == source.fingerprint
    return LocatedFile(file, alike and session.source_checksum(recording) in (None, checksum(path)))


def relink(session: Session, recording: Sound, candidate: LocatedFile) -> None:
    """For every channel of its track, and every track of the same file.

    Other files that are lost are looked for beside it.
    """
    assert recording.source
    file, found = candidate.file, session.source_files()
    wanted = recording.source.path, recording.source.fingerprint
    sources = {each: each.source for each in session.contents().recordings if each.source}
    places = {}
    for each, source in sources.items():
        is_in_it = candidate.is_same or source.track == recording.source.track
        if (source.path, source.fingerprint) == wanted and is_in_it:
            places[each] = file.path
        elif each.id not in found:
            with suppress(MissingFile):
                places[each] = find_file(replace(source, relative_path=""), file.path)
    with session.changing(inputs=[file.path]) as database:
        for each, path in places.items():
            if path == file.path and not candidate.is_same:
                _store_source(database, each.id, file, sources[each].channel)
                if each.linked:
                    digest = link_digest(file, sources[each].channel)
                    _store_link(database, digest, file)
                    _replace_audio(database, each.digest, digest)
            store_place(database, session.path, each.id, path)


def embed_recordings(
    session: Session,
    *recordings: Sound,
    read: Callable[[Session, Sound, Progress], Floats] = Session.samples,
    progress: Progress = ignore_progress,
) -> None:
    """Copy linked audio in, so that the session needs no files. One that is lost costs only itself."""
    lost = []
    for recording, step in steps([each for each in recordings if each.linked], progress):
        try:
            sound = NewSound(recording.name, read(session, recording, step))
        except MissingFile:
            lost.append(f"'{recording.name}'")
            continue
        with session.changing(sound) as database:
            store_audio(database, sound)
            _replace_audio(database, recording.digest, sound.digest)
    if lost:
        raise MissingFile(f"Not copied in, because the file has moved or changed: {', '.join(lost)}.")


def _store_source(database: sqlite3.Connection, recording: int, file: AudioFile, channel: int | None) -> None:
    """All but its place."""
    row = recording, file.fingerprint, file.channels, channel
    database.execute("REPLACE INTO sources VALUES (?, '', '', ?, ?, ?, NULL)", row)
    database.execute("REPLACE INTO source_tracks VALUES (?, ?, ?)", (recording, file.tracks, file.track))


def _store_link(database: sqlite3.Connection, digest: str, file: AudioFile) -> None:
    database.execute("INSERT OR IGNORE INTO audio VALUES (?, ?, '[]', x'')", (digest, file.stated_samples))


def _replace_audio(database: sqlite3.Connection, old_digest: str, new_digest: str) -> None:
    """What was cut from the old counts as cut from the new."""
    for table, column in (
        ("recordings", "digest"),
        ("takes", "origin_digest"),
        ("attempts", "origin_digest"),
    ):
        database.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (new_digest, old_digest))
    drop_unused_audio(database)


def _distinct_name(session: Session, table: SoundTable, path: Path, digest: str, *choice: str) -> str:
    """A corpus has a 00.flac for every speaker."""
    name = ", ".join([path.stem, *choice])
    taken = {each.name for each in getattr(session.contents(), table) if each.digest != digest}
    return f"{path.absolute().parent.name}/{name}" if name in taken else name
