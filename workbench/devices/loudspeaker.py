"""Playing sound."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from workbench.devices.portaudio import open_stream
from workbench.engine.arrays import Floats
from workbench.engine.audio.playback import PLAYED_BLOCK_SAMPLES, Playback
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.audio.stream import steady_resampler

_BUFFER_S = 0.08  # short enough that a change is heard at once


def play(playback: Playback, device_name: str | None) -> Iterator[int]:
    """Plays until `playback` ends, and every 20 ms yields the position of the sample being heard."""
    with open_stream("output", device_name, dtype="float32", latency=_BUFFER_S) as (stream, _):
        resample = steady_resampler(SAMPLE_RATE_HZ, stream.samplerate)
        buffered_blocks = 1 + round(stream.latency * SAMPLE_RATE_HZ / PLAYED_BLOCK_SAMPLES)
        in_buffer: deque[int] = deque(maxlen=buffered_blocks + 1)

        def write(samples: Floats) -> None:
            stream.write(np.repeat(resample(samples)[:, None], stream.channels, axis=1))

        while block := playback.next_block():
            in_buffer.append(block[0])
            write(block[1])
            yield in_buffer[0]
        write(
            np.zeros((buffered_blocks + 3) * PLAYED_BLOCK_SAMPLES, np.float32)
        )  # closing discards the buffer
