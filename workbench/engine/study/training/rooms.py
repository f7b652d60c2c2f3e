"""Random rooms and microphones."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.spectrum import bin_frequencies_hz
from workbench.engine.arrays import Floats
from workbench.engine.audio.rooms import convolved, reverberant_tail, with_direct_sound

_MICROPHONE_TAPS = 256
_COLOUR_TERMS = 8
_COLOUR_DB = 4.0


@dataclass(frozen=True)
class Room:
    """A room or a microphone, as its impulse response at 16 kHz."""

    response: Floats
    """From the talker's mouth to the recording."""

    def record(self, speech: Floats) -> Floats:
        """(samples,) convolved with the response, and cut to their own length."""
        return convolved(speech, self.response)


def random_room(random: np.random.Generator) -> Room:
    """A coloured microphone, in a room of 0.2 to 0.7 s whose direct sound is −4 to 12 dB of the rest."""
    microphone = random_microphone(random)
    tail = reverberant_tail(random.uniform(0.2, 0.7), random)
    return Room(microphone.record(with_direct_sound(tail, random.uniform(-4, 12))))


def random_microphone(random: np.random.Generator) -> Room:
    """Colour alone, with no reverberation."""
    hz = bin_frequencies_hz(_MICROPHONE_TAPS)
    position = np.log1p(hz / 700) / np.log1p(hz[-1] / 700)
    orders = np.arange(1, _COLOUR_TERMS + 1)
    colour_db = random.normal(0, _COLOUR_DB / orders) @ np.cos(np.pi * np.outer(orders, position))
    high_pass = hz**2 / np.hypot(hz**2, random.uniform(30, 250) ** 2)
    low_pass = 1 / np.hypot(1, (hz / random.uniform(4500, 10_000)) ** 3)
    taps = np.fft.fftshift(np.fft.irfft(10 ** (colour_db / 20) * high_pass * low_pass))
    return Room((taps * np.hanning(_MICROPHONE_TAPS)).astype(np.float32))
