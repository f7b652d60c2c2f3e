"""Decoding through libsndfile, which is tried first because it is quick to import."""

import math
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import soundfile

from workbench.engine.arrays import Floats
from workbench.engine.audio.formats.decoder import DECODED_BLOCK_SAMPLES, Decoder, NoAudio, is_too_long
from workbench.engine.audio.formats.headers import bytes_at, is_wav, surplus_bytes
from workbench.engine.audio.formats.parts import Part

_COMPRESSED = ("FLAC", "OGG")
_ID3V1_BYTES = 128
_READ_AHEAD_BYTES = 1 << 14


@contextmanager
def libsndfile_decoder(part: Part) -> Iterator[Decoder]:
    """Raises `NoAudio`, even while it is read, for any file that it would stop short in."""

    def blocks_from(start: int) -> Iterator[Floats]:
        if start and not sound.seekable():
            raise NoAudio
        if start:
            sound.seek(min(start, sound.frames))
        count = start
        while len(block := sound.read(DECODED_BLOCK_SAMPLES, dtype="float32", always_2d=True)):
            count += len(block)
            yield block
        if not start and sound.format in _COMPRESSED and count < sound.frames:
            raise NoAudio
        if not start and sound.format == "FLAC" and _flac_goes_on(part, count):
            raise NoAudio

    # It stops at an MP3's estimated length, which at a variable bit rate can be half the file.
    if _is_bare_mpeg(part):
        raise NoAudio
    if (surplus := surplus_bytes(part)) and is_wav(part):
        raise NoAudio
    try:
        part.seek(0)
        with soundfile.SoundFile(part) as sound:
            # A recorder that died leaves a length of zero, or the largest possible.
            if sound.subtype.startswith("MPEG") or not 0 < sound.frames < 1 << 62:
                raise NoAudio
            stated_s = sound.frames / sound.samplerate
            if sound.format in _COMPRESSED and is_too_long(stated_s):  # only a count of its packets can tell
                raise NoAudio
            unread = f"holds {surplus:,} bytes past the end that its header states, which were not read."
            faults = [unread] if surplus else []
            yield Decoder(
                sound.samplerate, sound.channels, stated_s, lambda: stated_s, blocks_from, faults=faults
            )
    except soundfile.SoundFileError as error:
        raise NoAudio from error


def _flac_goes_on(part: Part, sample_count: int) -> bool:
    """After the `sample_count` that its header states. A false alarm costs only a second decode."""
    if part.size_bytes - part.tell() > _ID3V1_BYTES:
        return True
    frame_samples = max(int.from_bytes(bytes_at(part, 10, 2)), 1)
    next_frame = min(math.ceil(sample_count / frame_samples), sys.maxunicode)
    number = chr(next_frame).encode(errors="surrogatepass")  # frames are numbered as in UTF-8
    tail = bytes_at(part, max(part.size_bytes - _READ_AHEAD_BYTES, 0), _READ_AHEAD_BYTES)
    return re.search(b"\xff\xf8.." + re.escape(number), tail, re.DOTALL) is not None


def _is_bare_mpeg(part: Part) -> bool:
    """libsndfile's MP3 decoder would print complaints of its own."""
    head, at = bytes_at(part, 0, 10), 0
    if head.startswith(b"ID3"):
        for seven_bits in head[6:]:
            at = at << 7 | seven_bits
        return bytes_at(part, at + len(head), 4) not in (b"fLaC", b"RIFF", b"FORM", b"OggS")
    return head >= b"\xff\xe0"
