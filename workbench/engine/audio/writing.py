"""Samples to files, without changing any of them."""

import hashlib
import io
from os import PathLike
from pathlib import Path

import numpy as np
import soundfile

from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal
from workbench.engine.files import replacing


def write_wav(path: str | PathLike[str], signal: Signal) -> None:
    """Write 32-bit float WAV, in which nothing clips."""
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(_encode(signal[:], SAMPLE_RATE_HZ, "WAV", "FLOAT"))


def encode_losslessly(samples: Floats, rate_hz: int = SAMPLE_RATE_HZ) -> bytes:
    """FLAC where 16 bits hold every sample exactly, and float WAV otherwise."""
    samples = np.asarray(samples, np.float32)
    scaled = samples * 32768
    if np.array_equal(scaled, np.rint(scaled).clip(-32768, 32767)):
        return _encode(scaled.astype(np.int16), rate_hz, "FLAC", "PCM_16")
    return _encode(samples, rate_hz, "WAV", "FLOAT")


def decode_exactly(encoded: bytes) -> tuple[Floats, int] | None:
    """The samples and rate that `encode_losslessly` was given, or None for damaged bytes."""
    try:
        samples, rate_hz = soundfile.read(io.BytesIO(encoded), dtype="float32")
    except (soundfile.SoundFileError, TypeError, ValueError, MemoryError):
        return None
    return samples, rate_hz


def audio_digest(samples: Floats) -> str:
    """Equal for equal samples, whatever file they came from."""
    return hashlib.sha256((np.asarray(samples, "<f4") + np.float32(0)).data).hexdigest()  # −0 counts as 0


def _encode(samples: object, rate_hz: int, container: str, subtype: str) -> bytes:
    encoded = io.BytesIO()
    soundfile.write(encoded, samples, rate_hz, subtype, format=container)
    return encoded.getvalue()
