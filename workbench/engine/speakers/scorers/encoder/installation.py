"""Puts the encoder into the data folder, whole or not at all, and takes it out again."""

import os
import shutil
from pathlib import Path

from workbench.engine.errors import WorkbenchError
from workbench.engine.files import is_database, replacing
from workbench.engine.speakers.scorers.encoder import location
from workbench.engine.speakers.scorers.encoder.compensation import shipped_fingerprint
from workbench.engine.speakers.scorers.encoder.download import PinnedFile, download
from workbench.engine.speakers.scorers.encoder.network import Network
from workbench.engine.support.progress import Progress, ignore_progress, part_of

_LARGEST_FILE_BYTES = 4 * location.ENCODER_SIZE_BYTES


def published_encoder() -> PinnedFile:
    """On Hugging Face, or on the mirror that its usual variable `HF_ENDPOINT` names."""
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    file = f"{location.ENCODER_REPOSITORY}/resolve/{location.ENCODER_REVISION}/{location.ENCODER_FILE_NAME}"
    return PinnedFile(f"{hub}/{file}", location.ENCODER_SIZE_BYTES, location.ENCODER_SHA256)


def install_encoder(file: Path | None = None, *, progress: Progress = ignore_progress) -> Path:
    """Downloads the encoder, or copies it from `file`, and returns where it now is.

    Either must embed a generated clip as the network did that the shipped models were fitted with.
    After a failure or a cancel, any installed encoder stays, and the next download resumes.
    """
    if not location.can_run_encoder():
        raise WorkbenchError(location.NO_RUNTIME)
    if file is None:
        contents = download(published_encoder(), _partial_path(), part_of(progress, 0, 0.95))
    else:
        contents = _read(file)
    progress(0.95)
    name = str(file or "The download")
    if not Network(contents, name).gives(shipped_fingerprint()):
        raise WorkbenchError(f"{name} is a speaker encoder, but not {location.ENCODER_FILE_NAME}.")
    progress(1.0)
    with replacing(location.encoder_path()) as scratch:
        scratch.write_bytes(contents)
    _delete(_partial_path())
    return location.encoder_path()


def remove_encoder() -> bool:
    """Deletes the encoder, its prepared copies and any unfinished download. False if none was installed."""
    installed = location.encoder_path().exists()
    _delete(location.encoder_path())
    _delete(_partial_path())
    shutil.rmtree(location.prepared_folder(), ignore_errors=True)
    return installed


def _partial_path() -> Path:
    return location.encoder_path().with_suffix(".part")


def _read(file: Path) -> bytes:
    if is_database(file):
        raise WorkbenchError(f"{file} is a session or another database, not a speaker encoder.")
    try:
        with file.open("rb") as opened:
            contents = opened.read(_LARGEST_FILE_BYTES + 1)
    except OSError as error:
        raise WorkbenchError(f"Cannot read {file}: {error.strerror}.") from error
    if len(contents) > _LARGEST_FILE_BYTES:
        raise WorkbenchError(f"{file} is far too large to be {location.ENCODER_FILE_NAME}.")
    return contents


def _delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise WorkbenchError(f"Cannot delete {path}: {error.strerror}.") from error
