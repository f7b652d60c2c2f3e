"""A take that is on disk as it grows."""

import json
import uuid
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, Json

from workbench.engine.arrays import Floats
from workbench.engine.audio.decoders import HIGHEST_RATE_HZ, LOWEST_RATE_HZ
from workbench.engine.audio.reading import SHORTEST_MS
from workbench.engine.audio.writing import FULL_SCALE, as_16_bits
from workbench.engine.storage.database import transaction
from workbench.engine.storage.queries import validator_of
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Dropout, NewSound

LONGEST_TAKE_S = 3600
_CHUNK_S = 0.4


class _Chunk(NamedTuple):
    capture: str
    name: str
    rate_hz: Annotated[int, Field(ge=LOWEST_RATE_HZ, le=HIGHEST_RATE_HZ)]
    dropouts: Json[list[Dropout]]
    pcm: bytes


class Recorder:
    """Holds 16-bit samples at the device's rate, and commits them to the session as they come.

    Storing `finish()`'s result removes those chunks. If that never happens, `recover_takes` finds them.
    """

    def __init__(self, session: Session, name: str, rate_hz: int) -> None:
        self._session, self._name, self._rate_hz = session, name, rate_hz
        self._capture = uuid.uuid4().hex
        self._pcm = bytearray()
        self._written_bytes = 0
        self._dropouts: list[Dropout] = []
        self._disk = ThreadPoolExecutor(1, "recorder")  # a slow disk must not delay the live tracks
        self._writing: Future[None] | None = None

    @property
    def duration_s(self) -> float:
        return len(self._pcm) / 2 / self._rate_hz

    def append(self, samples: Floats, *, dropped_before: int = 0) -> None:
        """Raises `WorkbenchError` once the disk has failed. `finish` still gives the whole take."""
        if dropped_before:
            self._dropouts.append(Dropout(self.duration_s, dropped_before))
        self._pcm += as_16_bits(samples).astype("<i2").tobytes()
        if self._writing and not self._writing.done():
            return
        if self._writing:
            self._writing.result()
        if len(self._pcm) - self._written_bytes >= 2 * _CHUNK_S * self._rate_hz:
            chunk, self._written_bytes = bytes(self._pcm[self._written_bytes :]), len(self._pcm)
            self._writing = self._disk.submit(self._write, chunk, json.dumps(self._dropouts))

    def finish(self) -> NewSound:
        self._disk.shutdown()
        return _as_sound(self._capture, self._name, self._rate_hz, self._pcm, self._dropouts)

    def _write(self, pcm: bytes, dropouts: str) -> None:
        with self._session.changing() as database:
            row = self._capture, self._name, self._rate_hz, dropouts, pcm
            database.execute("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?)", row)


def holds_sound(sound: NewSound) -> bool:
    return len(sound.samples) * 1000 >= SHORTEST_MS * sound.rate_hz and bool(np.ptp(sound.samples))


def discard_take(session: Session, sound: NewSound) -> None:
    with session.changing(sound):
        pass


def recover_takes(session: Session) -> list[str]:
    """Turn what an interrupted recorder left into recordings, and name them."""
    with transaction(session.path) as database:  # it reports a row that fails validation as damage
        rows = database.execute("SELECT capture, name, rate_hz, dropouts, pcm FROM chunks ORDER BY id")
        chunks = validator_of(list[_Chunk]).validate_python(rows.fetchall())
    recovered = []
    for capture in dict.fromkeys(chunk.capture for chunk in chunks):
        own = [chunk for chunk in chunks if chunk.capture == capture]
        last, pcm = own[-1], b"".join(chunk.pcm for chunk in own)
        sound = _as_sound(capture, f"{last.name} (recovered)", last.rate_hz, pcm, last.dropouts)
        if holds_sound(sound):
            session.add_sound("recordings", sound)
            recovered.append(sound.name)
        else:
            discard_take(session, sound)
    return recovered


def _as_sound(
    capture: str, name: str, rate_hz: int, pcm: bytes | bytearray, dropouts: list[Dropout]
) -> NewSound:
    samples = np.frombuffer(pcm, "<i2", len(pcm) // 2) / np.float32(FULL_SCALE)
    return NewSound(name, samples, rate_hz=rate_hz, dropouts=tuple(dropouts), capture=capture)
