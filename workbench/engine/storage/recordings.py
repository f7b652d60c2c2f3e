"""Audio files as a session's recordings and noises. A long recording is linked, not copied in."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from workbench.engine.audio.audio_file import AudioFile, describe_audio
from workbench.engine.audio.reading import check_channel, read_audio
from workbench.engine.errors import WorkbenchError
from workbench.engine.names import printable
from workbench.engine.progress import Progress, ignore_progress, steps
from workbench.engine.storage.database import drop_unused_audio
from workbench.engine.storage.links import MissingFile, file_name, find_file, link_digest, store_place
from workbench.engine.storage.session import Session, SoundTable, name_sound, store_audio
from workbench.engine.storage.state import NewSound, Sound, Source

_SAME_LENGTH_SHARE = 0.001


def add_recording(
    session: Session, path: Path, *, channel: int | None = None, progress: Progress = ignore_progress
) -> int:
    """Its id. A linked file is not read yet, so this is quick at any length."""
    file = describe_audio(path)
    check_channel(str(path), channel, file.channels)
    linked = link_digest(file, channel)
    copied = [] if linked else [NewSound("", read_audio(path, channel=channel, progress=progress))]
    digest = linked or copied[0].digest
    name = _distinct_name(session, "recordings", path, digest, channel)
    with session.changing(*copied) as database:
        if linked:
            database.execute(
                "INSERT OR IGNORE INTO audio VALUES (?, ?, '[]', x'')", (linked, file.stated_samples)
            )
        else:
            store_audio(database, copied[0])
        recording = name_sound(database, "recordings", name, digest)
        if linked or file.channels > 1:
            row = recording, file.fingerprint, file.channels, channel
            database.execute("REPLACE INTO sources VALUES (?, '', '', ?, ?, ?)", row)
            store_place(database, session.path, file.fingerprint, path)
    return recording


def add_noise(session: Session, path: Path, *, progress: Progress = ignore_progress) -> int:
    samples = read_audio(path, progress=progress)
    name = _distinct_name(session, "noises", path, NewSound("", samples).digest, None)
    return session.add_sound("noises", NewSound(name, samples))


def rename_recording(session: Session, recording: Sound, name: str) -> None:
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


def candidate_for(recording: Sound, path: Path) -> AudioFile:
    """The file, if it is the recording's own or could be a converted copy."""
    file, source = describe_audio(path), recording.source
    assert source
    length_differs = abs(file.stated_samples / recording.sample_count - 1) > _SAME_LENGTH_SHARE
    if file.fingerprint != source.fingerprint and (length_differs or file.channels != source.channels):
        raise WorkbenchError(f"{path} is not '{recording.name}': its length or its channels differ.")
    return file


def relink(session: Session, recording: Sound, file: AudioFile) -> None:
    """The recording's file is now `file`. Others that were lost are looked for beside it."""
    source = recording.source
    assert source
    places = {file.fingerprint: file.path}
    for other in _lost_sources(session):
        with suppress(MissingFile):
            beside = replace(other, relative_path="")
            places[other.fingerprint] = find_file(beside, file.path.with_name(file_name(other)))
    with session.changing() as database:
        row = file.fingerprint, source.fingerprint
        database.execute("UPDATE sources SET fingerprint = ? WHERE fingerprint = ?", row)
        for fingerprint, path in places.items():
            store_place(database, session.path, fingerprint, path)


def _lost_sources(session: Session) -> list[Source]:
    found = session.source_files()
    sources = (each.source for each in session.contents().recordings)
    return [source for source in sources if source and source.fingerprint not in found]


def embed_recordings(session: Session, *recordings: Sound, progress: Progress = ignore_progress) -> None:
    """Copy linked audio in, so that the session no longer needs the files."""
    for recording, step in steps([each for each in recordings if each.linked], progress):
        sound = session.stored(recording, step)
        with session.changing(sound) as database:
            store_audio(database, sound)
            for table, column in (
                ("recordings", "digest"),
                ("takes", "origin_digest"),
                ("attempts", "origin_digest"),
            ):
                update = f"UPDATE {table} SET {column} = ? WHERE {column} = ?"
                database.execute(update, (sound.digest, recording.digest))
            drop_unused_audio(database)


def _distinct_name(session: Session, table: SoundTable, path: Path, digest: str, channel: int | None) -> str:
    """A corpus has a 00.flac for every speaker."""
    name = path.stem if channel is None else f"{path.stem}, channel {channel}"
    taken = {each.name for each in getattr(session.contents(), table) if each.digest != digest}
    return f"{path.absolute().parent.name}/{name}" if name in taken else name
