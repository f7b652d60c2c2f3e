"""Any audio file as mono float32 at the analysis rate."""

import io
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile
import soxr

from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.errors import WorkbenchError
from workbench.engine.progress import Progress, ignore_progress

AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".aif", ".aiff", ".aifc", ".ogg", ".oga", ".opus", ".mp3", ".m4a"),
    *(".aac", ".sph", ".nist", ".caf", ".au", ".w64", ".wma", ".webm", ".amr"),
)
"""What counts as audio when a folder is searched. A file that is named is recognised by its content."""

SHORTEST_MS = 25
LONGEST_HOURS = 4
LOWEST_RATE_HZ, HIGHEST_RATE_HZ = 4_000, 768_000
MOST_CHANNELS = 64

_BLOCK_SAMPLES = 1 << 16
_DEAD_CHANNEL_POWER_RATIO = 1e-3
_LARGEST_SAMPLE = 1e10  # float files hold up to 32-bit integer scale; far beyond, squares overflow
# Playlist formats are left out: they would make FFmpeg open whatever the file points to.
_FFMPEG_FORMATS = "wav,w64,aiff,flac,ogg,mp3,aac,mov,matroska,asf,amr,caf,nistsphere"


class _Unreadable(Exception):
    """This decoder finds no audio in the file."""


def read_audio(path: str | PathLike[str], *, progress: Progress = ignore_progress) -> Floats:
    """The file's samples. Raises `WorkbenchError`, naming the file, if there is nothing to analyse."""
    path = Path(path)
    try:
        if path.is_dir():
            raise WorkbenchError(f"{path} is a folder, not an audio file.")
        with path.open("rb") as file:
            return decode_audio(file, str(path), progress)
    except FileNotFoundError:
        raise WorkbenchError(f"{path} does not exist.") from None
    except OSError as error:
        raise WorkbenchError(f"Cannot read {path}: {error.strerror}.") from error


def decode_audio(file: BinaryIO, name: str, progress: Progress = ignore_progress) -> Floats:
    """As `read_audio`, from an open file that messages call `name`."""
    size_bytes = file.seek(0, io.SEEK_END)
    if size_bytes == 0:
        raise WorkbenchError(f"{name} is empty.")
    for decoder in (_libsndfile_blocks, _ffmpeg_blocks):
        file.seek(0)
        try:
            blocks = []
            for block in _resampled(decoder(file, name), name):
                blocks.append(block)
                progress(min(file.tell() / size_bytes, 1.0))
        except _Unreadable:
            continue
        if blocks:
            return _to_mono(blocks)
    raise WorkbenchError(f"{name} holds no audio: it is not a sound file, or it is damaged.")


def _libsndfile_blocks(file: BinaryIO, name: str) -> Iterator[tuple[int, Floats]]:
    try:
        with soundfile.SoundFile(_Nameless(file)) as sound:
            # A stream that was never finalised states the largest possible length.
            stated_s = sound.frames / sound.samplerate if sound.frames < 1 << 62 else 0
            _check_limits(name, sound.samplerate, sound.channels, stated_s)
            while len(block := sound.read(_BLOCK_SAMPLES, dtype="float32", always_2d=True)):
                yield sound.samplerate, block
    except soundfile.SoundFileError as error:
        raise _Unreadable from error


class _Nameless:
    """Hides the file's name, from which soundfile would guess the format."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.seek, self.tell = file.read, file.seek, file.tell


def _ffmpeg_blocks(file: BinaryIO, name: str) -> Iterator[tuple[int, Floats]]:
    import av  # slow to import, and most files never need it

    try:
        options = {"format_whitelist": _FFMPEG_FORMATS}
        with av.open(file, "r", options=options, metadata_errors="ignore") as container:
            if not container.streams.audio:
                raise _Unreadable
            stream = container.streams.audio[0]
            _check_limits(name, stream.rate, stream.channels, (container.duration or 0) / av.time_base)
            to_float = av.AudioResampler(format="flt", rate=stream.rate)
            for frame in container.decode(stream):
                for block in to_float.resample(frame):
                    yield block.rate, block.to_ndarray().astype(np.float32).reshape(block.samples, -1)
    except (av.FFmpegError, ValueError) as error:
        raise _Unreadable from error


def _check_limits(name: str, rate_hz: int, channels: int, duration_s: float) -> None:
    if rate_hz == 0:
        raise _Unreadable
    if not LOWEST_RATE_HZ <= rate_hz <= HIGHEST_RATE_HZ:
        limits = f"{LOWEST_RATE_HZ} to {HIGHEST_RATE_HZ} Hz"
        raise WorkbenchError(f"{name} is sampled at {rate_hz} Hz; the limits are {limits}.")
    if channels > MOST_CHANNELS:
        raise WorkbenchError(f"{name} has {channels} channels; the limit is {MOST_CHANNELS}.")
    if duration_s > LONGEST_HOURS * 3600:
        raise WorkbenchError(f"{name} is longer than the limit of {LONGEST_HOURS} hours.")


def _resampled(blocks: Iterable[tuple[int, Floats]], name: str) -> Iterator[Floats]:
    """Checks the samples as they were stored, since resampling would smear a fault or hide silence."""
    resampler, duration_s, varies = None, 0.0, False
    for rate_hz, block in blocks:
        if resampler is None:
            resampler, first_samples = soxr.ResampleStream(rate_hz, SAMPLE_RATE_HZ, block.shape[1]), block[0]
        if not np.abs(block).max() < _LARGEST_SAMPLE:
            raise WorkbenchError(f"{name} holds samples that are NaN or infinite, or far out of range.")
        varies = varies or bool((block != first_samples).any())
        duration_s += len(block) / rate_hz
        _check_limits(name, rate_hz, block.shape[1], duration_s)
        yield block if rate_hz == SAMPLE_RATE_HZ else resampler.resample_chunk(block)
    if resampler is None:
        return
    if duration_s * 1000 < SHORTEST_MS:
        raise WorkbenchError(
            f"{name} is too short: {duration_s * 1000:.1f} ms of the {SHORTEST_MS} ms needed."
        )
    if not varies:
        raise WorkbenchError(f"{name} is silent.")
    yield resampler.resample_chunk(block[:0], last=True)


def _to_mono(blocks: list[Floats]) -> Floats:
    """The mean of the live channels, each turned to agree in sign with the loudest."""
    if blocks[0].shape[1] == 1:
        return np.concatenate(blocks)[:, 0]
    count = sum(len(block) for block in blocks)
    mean = np.sum([block.sum(axis=0, dtype=np.float64) for block in blocks], axis=0) / count
    covariance = np.sum([(block - mean).T @ (block - mean) for block in blocks], axis=0)
    power = covariance.diagonal()
    loudest = power.argmax()
    opposed = covariance[loudest] < -0.1 * np.sqrt(power * power[loudest])
    gains = np.where(opposed, -1, 1) * (power >= _DEAD_CHANNEL_POWER_RATIO * power[loudest])
    gains = (gains / np.count_nonzero(gains)).astype(np.float32)
    return np.concatenate([block @ gains for block in blocks])


def at_analysis_rate(samples: Floats, rate_hz: int) -> Floats:
    resampled: Floats = (
        samples if rate_hz == SAMPLE_RATE_HZ else soxr.resample(samples, rate_hz, SAMPLE_RATE_HZ)
    )
    return resampled
