"""An audio file before it is read whole: what it holds, and how to know it again."""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import cast

from workbench.engine.audio.decoders import chosen_track, first_decoder, stated_duration_s
from workbench.engine.audio.formats.parts import split_into_parts
from workbench.engine.audio.opening import NotAudio, opened
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.errors import WorkbenchError
from workbench.engine.support.progress import Progress, ignore_progress

_PROBES, _PROBE_BYTES = 256, 8192
_SEARCHED_BYTES = 1 << 26  # for joined files, whose lengths add up


@dataclass(frozen=True)
class AudioFile:
    """One audio track of a file."""

    path: Path
    channels: int
    stated_samples: int
    """At the analysis rate. It may be an estimate, or 0."""
    modified_ns: int
    track: int
    """Counted from 1."""
    tracks: int

    @cached_property
    def fingerprint(self) -> str:
        """Most files are short, and are never asked for it."""
        return fingerprint(self.path)


def holds_audio(path: Path) -> bool:
    """Whether a file is audio, by its header and whatever its name. Only a regular file is opened.

    It is also true of audio that is past a limit, and of a file that we may not read, so that whoever
    searches a folder goes on to read it, and is told the cause.
    """
    try:
        if not path.is_file():
            return False
        with opened(path) as file:
            first_decoder(split_into_parts(file, path.suffix, searched_bytes=1), str(path))
        return True
    except NotAudio:
        return False
    except (WorkbenchError, OSError):
        return True


def describe_audio(path: Path, track: int | None = None, progress: Progress = ignore_progress) -> AudioFile:
    """Of the `track` that `read_audio` would read. Quick at any length, unless it passes a silent track."""
    with opened(path) as file:
        parts = split_into_parts(file, path.suffix, searched_bytes=_SEARCHED_BYTES)
        chosen = chosen_track(parts, str(path), track, progress)
        samples = round(stated_duration_s(parts, str(path), chosen.track) * SAMPLE_RATE_HZ)
        return AudioFile(path, chosen.channels, samples, path.stat().st_mtime_ns, chosen.track, chosen.tracks)


def fingerprint(path: Path) -> str:
    """Of the size, and of bytes from all over the file. It survives a move and a new name."""
    with opened(path) as file:
        size_bytes = file.seek(0, io.SEEK_END)
        probed = hashlib.sha256(str(size_bytes).encode())
        for start in range(0, size_bytes, max(size_bytes // _PROBES, _PROBE_BYTES)):
            file.seek(start)
            probed.update(file.read(_PROBE_BYTES))
    return probed.hexdigest()


def checksum(path: Path) -> str:
    """Of every byte, so it notices the small edit that a fingerprint misses."""
    with opened(path) as file:
        return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()
