"""Sound as it arrives, from a microphone or from a file played as if it were one."""

import queue
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.devices import sound_server
from workbench.devices.catalogue import Device
from workbench.devices.portaudio import open_stream, vanished
from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, sample_count

SILENT_MICROPHONE = (
    "The microphone gives exact zeros. It is muted, or this app may not use it: allow it under"
    " Privacy & Security ▸ Microphone in the system's settings, on macOS for the terminal that started it."
)

_BUFFER_S = 0.08  # how late the callback may be before samples are lost; sound comes a quarter of it at once
_PATIENCE_S = 2.5
_FILE_BLOCK_SAMPLES = sample_count(10)


@dataclass(frozen=True)
class Arrival:
    """About 10 ms of mono float32 samples, and how many were lost just before them."""

    samples: Floats
    dropped_before: int = 0


@dataclass(frozen=True)
class Input:
    """An open source of sound."""

    rate_hz: int
    arrivals: Iterator[Arrival]
    """Waits for each block. Raises `WorkbenchError` if the device goes away."""
    microphone: str = ""
    """The name of the one that is in use, if the sound comes from one."""


@contextmanager
def microphone(name: str | None) -> Iterator[Input]:
    """Open the microphone of this `name`, or with None the system's default."""
    blocks: queue.SimpleQueue[tuple[Any, bool, float]] = queue.SimpleQueue()

    def copy_block(buffer: Any, count: int, times: Any, status: Any) -> None:
        block = np.frombuffer(buffer, np.int16).reshape(count, -1)  # (samples, channels)
        blocks.put((block.copy(), status.input_overflow, time.monotonic()))

    with open_stream("input", name, dtype="int16", latency=_BUFFER_S, callback=copy_block) as opened:
        rate_hz = round(opened.stream.samplerate)
        yield Input(rate_hz, _arrivals(blocks, rate_hz), _name_in_use(opened.device))


def _name_in_use(device: Device) -> str:
    behind_route = sound_server.microphone_in_use() if device.is_route else None
    return behind_route or device.name


def _arrivals(blocks: queue.SimpleQueue[tuple[Any, bool, float]], rate_hz: int) -> Iterator[Arrival]:
    energies, previous_s = np.zeros(1), time.monotonic()
    while True:
        try:
            block, overflowed, came_s = blocks.get(timeout=_PATIENCE_S)
        except queue.Empty:
            raise vanished("input") from None
        samples = block / np.float32(32768)
        # An interface has the microphone on either channel, so the one with more sound so far is taken.
        energies = energies + samples.var(axis=0)
        # PortAudio says that samples were lost but not how many; the clock does.
        dropped = max(round((came_s - previous_s) * rate_hz) - len(block), 1) if overflowed else 0
        previous_s = came_s
        yield Arrival(np.ascontiguousarray(samples[:, energies.argmax()]), dropped)


@contextmanager
def as_if_live(samples: Floats) -> Iterator[Input]:
    """Give `samples`, which are at the analysis rate, at the pace at which they were spoken."""

    def arrivals() -> Iterator[Arrival]:
        began_s = time.monotonic()
        for start in range(0, len(samples), _FILE_BLOCK_SAMPLES):
            stop = start + _FILE_BLOCK_SAMPLES
            time.sleep(max(began_s + stop / SAMPLE_RATE_HZ - time.monotonic(), 0))
            yield Arrival(samples[start:stop])

    yield Input(SAMPLE_RATE_HZ, arrivals())
