"""Rooms, as impulse responses: simulated ones and measured ones."""

import math
from functools import partial

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.blockwise import BLOCK_SAMPLES, Blockwise
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal, dc_offset, duration_s, fast_fft_length
from workbench.engine.errors import WorkbenchError

REVERBERATION_RANGE_S = (0.1, 3.0)
DISTANCE_RANGE_M = (0.1, 10.0)
LONGEST_RESPONSE_S = 10
_VOLUME_M3 = 100  # a meeting room
_DIRECTIVITY = 2  # of someone who faces the microphone
_ONSET_SHARE = 0.1  # of the peak
_LEVEL_BLOCKS = 8


def reverberant_tail(reverberation_s: float, random: np.random.Generator) -> Floats:
    """(samples,) of Gaussian noise that falls by 60 dB over its length, `reverberation_s`."""
    length = round(reverberation_s * SAMPLE_RATE_HZ)
    return random.standard_normal(length) * np.geomspace(1, 1e-3, length)


def with_direct_sound(tail: Floats, direct_to_reverberant_db: float) -> Floats:
    """A response whose first sample, the direct sound, is 1 and has this much more energy than `tail`."""
    response: Floats = tail * (10 ** (-direct_to_reverberant_db / 20) / np.linalg.norm(tail))
    response[0] = 1
    return response


def direct_to_reverberant_db(reverberation_s: float, distance_m: float) -> float:
    """By Sabine's theory. The two are equal at the critical distance, and the direct sound falls as 1/r."""
    critical_distance_m = 0.057 * math.sqrt(_DIRECTIVITY * _VOLUME_M3 / reverberation_s)
    return 20 * math.log10(critical_distance_m / distance_m)


def simulated_response(reverberation_s: float, distance_m: float, seed: int) -> Floats:
    """(samples,) at 16 kHz and of unit energy. Each `seed` gives another room of the same kind."""
    tail = reverberant_tail(reverberation_s, np.random.default_rng(seed))
    return _of_unit_energy(with_direct_sound(tail, direct_to_reverberant_db(reverberation_s, distance_m)))


def measured_response(samples: Floats, name: str = "The impulse response") -> Floats:
    """(samples,) of unit energy, from the direct sound on, so that the speech is not delayed.

    One that is silent or too long raises a `WorkbenchError` that calls it `name`.
    """
    if duration_s(samples) > LONGEST_RESPONSE_S:
        limit = f"An impulse response may last {LONGEST_RESPONSE_S} s at most."
        raise WorkbenchError(f"{name} lasts {duration_s(samples):,.1f} s. {limit}")
    sizes = np.abs(samples)
    if not 0 < sizes.max(initial=0) < math.inf:
        raise WorkbenchError(f"{name} is silent or not finite.")
    onset = int((sizes >= _ONSET_SHARE * sizes.max()).argmax())
    return _of_unit_energy(samples[onset:])


def convolved(speech: Floats, response: Floats) -> Floats:
    """(samples,) convolved with `response`, and cut to their own length."""
    size = fast_fft_length(len(speech) + len(response))
    heard = np.fft.irfft(np.fft.rfft(speech, size) * np.fft.rfft(response, size), size)
    return heard[: len(speech)].astype(np.float32)


def in_room(speech: Signal, response: Floats) -> Signal:
    """`speech` convolved with `response` as it is read, at its own length and power.

    The power is matched over the whole of 41 s or less, and else over that much, spread evenly.
    """
    wet = Blockwise(len(speech), partial(_convolved_block, speech, dc_offset(speech), response))
    block_count = math.ceil(len(speech) / BLOCK_SAMPLES)
    starts = BLOCK_SAMPLES * np.unique(np.linspace(0, block_count - 1, _LEVEL_BLOCKS).round().astype(int))
    dry_power, wet_power = (
        float(np.concatenate([each[start : start + BLOCK_SAMPLES] for start in starts.tolist()]).var())
        for each in (speech, wet)
    )
    gain = math.sqrt(dry_power / wet_power) if dry_power > 0 and wet_power > 0 else 1.0
    return _Amplified(wet, gain)


class _Amplified:
    def __init__(self, signal: Signal, gain: float) -> None:
        self._signal, self._gain = signal, np.float32(gain)

    def __len__(self) -> int:
        return len(self._signal)

    def __getitem__(self, stretch: slice, /) -> Floats:
        return self._signal[stretch] * self._gain


def _convolved_block(speech: Signal, offset: float, response: Floats, number: int) -> Floats:
    """A DC offset is no sound. Left in, it would ring through the room as a step does."""
    start = number * BLOCK_SAMPLES
    first = max(start - len(response) + 1, 0)
    return convolved(speech[first : start + BLOCK_SAMPLES] - offset, response)[start - first :].copy()


def _of_unit_energy(response: Floats) -> Floats:
    return np.asarray(response / np.linalg.norm(response.astype(np.float64)), np.float32)
