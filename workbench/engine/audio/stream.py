"""Sound that is still arriving: its recent past, and a condition applied as it comes."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import soxr

from workbench.engine.arrays import Floats
from workbench.engine.audio.codecs import LOOK_AHEAD_SAMPLES, coded_piece, joined
from workbench.engine.audio.mixing import Stages, looped, noise_start, power
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal, sample_count

KEPT_S = 60
_CAPACITY = (KEPT_S + 30) * SAMPLE_RATE_HZ  # the spare half lets a slow reader finish
_STEP_SAMPLES = sample_count(10)
_LEVEL_MEMORY_STEPS = 300
_PAUSE_POWER_RATIO = 0.003  # 25 dB under the running level
_CODED_SAMPLES = sample_count(80)
CODEC_DELAY_SAMPLES = _CODED_SAMPLES + LOOK_AHEAD_SAMPLES


def steady_resampler(from_hz: float, to_hz: float) -> Callable[[Floats], Floats]:
    """For consecutive blocks. soxr's variable-rate engine lags by 15 ms; its others come in bursts."""
    if from_hz == to_hz:
        return np.asarray
    resample: Callable[[Floats], Floats] = soxr.ResampleStream(from_hz, to_hz, 1, vr=True).resample_chunk
    return resample


@dataclass(frozen=True, eq=False)
class Recent:
    """A `Signal` of all that had arrived at one moment, of which only the last `KEPT_S` can be read."""

    ring: Floats
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, stretch: slice, /) -> Floats:
        start, stop, _ = stretch.indices(self.length)
        return looped(self.ring, start, stop - start).copy()


@dataclass(frozen=True, eq=False)
class StreamNoise:
    """Noise for a `Stream`: `loop` is repeated without end, from its sample `start`."""

    loop: Floats
    start: int
    power_ratio: float
    """Turns a speech power into the squared gain of `loop`."""


def stream_noise(loop: Floats, *, snr_db: float, seed: int) -> StreamNoise:
    """Noise at `snr_db` under the running speech level. `seed` picks where in `loop` it starts."""
    return StreamNoise(loop, noise_start(loop, seed), 10 ** (-snr_db / 10) / power(loop))


@dataclass(frozen=True, eq=False)
class StreamCondition:
    """A `Condition` with its sounds at hand, for a `Stream`."""

    response: Floats | None = None
    talker: StreamNoise | None = None
    noise: StreamNoise | None = None
    codec: str | None = None
    power_gain: float = 1.0


@dataclass(frozen=True)
class Heard:
    """A `Stream` at one moment: as it arrived, in its condition, and its running speech level as a power."""

    clean: Recent
    stages: Stages
    speech_power: float

    @property
    def mixture(self) -> Signal:
        """What there is to analyse."""
        return self.stages.heard


class Stream:
    """One thread appends; any may read `heard`, or set `condition`.

    Ratios are against the running speech level: the mean power of about the last 3 s that were no pause.
    So the noise holds its level while nobody speaks. With a codec, `heard` is `CODEC_DELAY_SAMPLES` late.
    """

    def __init__(self, rate_hz: int) -> None:
        self.condition = StreamCondition()
        self._resample = steady_resampler(rate_hz, SAMPLE_RATE_HZ)
        rings = np.zeros((6, _CAPACITY), np.float32)
        self._clean, self._target, self._talker, self._noise, self._sum, self._received = rings
        self._pending: Floats = np.zeros(0, np.float32)
        self._overhang: Floats = np.zeros(0, np.float32)
        self._arrived_samples = self._received_samples = self._speech_steps = 0
        self._level = self._talker_gain = self._noise_gain = 0.0
        self.heard = self._heard_until(0, self.condition)

    def append(self, samples: Floats) -> None:
        """Add mono samples at the stream's own rate. They reach `heard` 10 ms at a time, at 16 kHz."""
        pending = np.concatenate([self._pending, self._resample(samples)])
        whole = len(pending) - len(pending) % _STEP_SAMPLES
        self._pending = pending[whole:]
        for step in pending[:whole].reshape(-1, _STEP_SAMPLES):
            condition = self.condition
            self._mix(step, condition)
            self._transmit(condition.codec)
            ready = self._arrived_samples - (CODEC_DELAY_SAMPLES if condition.codec else 0)
            self.heard = self._heard_until(max(ready, len(self.heard.clean)), condition)

    def _mix(self, clean: Floats, condition: StreamCondition) -> None:
        start = self._arrived_samples
        place = slice(start % _CAPACITY, start % _CAPACITY + _STEP_SAMPLES)
        self._clean[place] = target = clean
        if (response := condition.response) is not None:
            past = looped(self._clean, start - len(response) + 1, len(response) - 1 + _STEP_SAMPLES)
            target = np.convolve(past, response, "valid")
        if (step_power := float(target.var())) > _PAUSE_POWER_RATIO * self._level:
            self._speech_steps = min(self._speech_steps + 1, _LEVEL_MEMORY_STEPS)
            self._level += (step_power - self._level) / self._speech_steps
        self._target[place] = target
        self._talker[place], self._talker_gain = self._step_of(condition.talker, self._talker_gain)
        self._noise[place], self._noise_gain = self._step_of(condition.noise, self._noise_gain)
        self._sum[place] = target + self._talker[place] + self._noise[place]
        self._arrived_samples += _STEP_SAMPLES

    def _step_of(self, added: StreamNoise | None, earlier_gain: float) -> tuple[Floats, float]:
        """Its next 10 ms, and the gain that they end on."""
        if added is None:
            return np.zeros(_STEP_SAMPLES, np.float32), 0.0
        gain = math.sqrt(self._level * added.power_ratio)
        ramp = np.linspace(earlier_gain, gain, _STEP_SAMPLES, dtype=np.float32)
        return ramp * looped(added.loop, added.start + self._arrived_samples, _STEP_SAMPLES), gain

    def _transmit(self, codec: str | None) -> None:
        sent, start = Recent(self._sum, self._arrived_samples), self._received_samples
        if codec is None:
            received, self._overhang = sent[start:], self._overhang[:0]
        elif len(sent) - start >= CODEC_DELAY_SAMPLES:
            piece = coded_piece(sent, start, start + _CODED_SAMPLES, codec)
            received, self._overhang = joined(self._overhang, piece[:_CODED_SAMPLES]), piece[_CODED_SAMPLES:]
        else:
            return
        self._received.put((start + np.arange(len(received))) % _CAPACITY, received)
        self._received_samples += len(received)

    def _heard_until(self, length: int, condition: StreamCondition) -> Heard:
        stages = Stages(
            target=Recent(self._target, length),
            interferer=Recent(self._talker, length) if condition.talker else None,
            noise=Recent(self._noise, length) if condition.noise else None,
            heard=Recent(self._received, length),
        )
        return Heard(Recent(self._clean, length), stages, self._level)
