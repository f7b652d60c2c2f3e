"""Generated noises. Each is one seamless loop, so that it mixes just as a noise file does."""

from collections.abc import Callable
from functools import cache

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.reading import read_audio
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, sample_count

LOOP_S = 64
_LOOP_SAMPLES = LOOP_S * SAMPLE_RATE_HZ
_MAINS_HZ = 50
_LOWEST_PINK_HZ = 20  # below it, 1/f would spend the power where nobody hears it


def _white(random: np.random.Generator) -> Floats:
    return random.standard_normal(_LOOP_SAMPLES, np.float32)


def _pink(random: np.random.Generator) -> Floats:
    hz = np.fft.rfftfreq(_LOOP_SAMPLES, 1 / SAMPLE_RATE_HZ)
    gains = (hz >= _LOWEST_PINK_HZ) / np.sqrt(np.maximum(hz, _LOWEST_PINK_HZ))
    return np.fft.irfft(np.fft.rfft(_white(random)) * gains)


def _hum(random: np.random.Generator) -> Floats:
    """Mains hum: 20 harmonics that fall by 6 dB an octave."""
    period_samples = SAMPLE_RATE_HZ // _MAINS_HZ
    orders = np.arange(1, 21)[:, None]
    phases = 2 * np.pi * (orders * np.arange(period_samples) / period_samples + random.random(orders.shape))
    return np.tile((np.cos(phases) / orders).sum(axis=0), LOOP_S * _MAINS_HZ)


def _bursts(random: np.random.Generator) -> Floats:
    """White noise in decaying bursts of 80 to 300 ms, 200 to 900 ms apart."""
    envelope = np.zeros(_LOOP_SAMPLES, np.float32)
    start = 0
    while start + (length := sample_count(random.uniform(80, 300))) < _LOOP_SAMPLES:
        envelope[start : start + length] = random.uniform(0.4, 1) * np.sqrt(np.linspace(1, 0, length))
        start += length + sample_count(random.uniform(200, 900))
    return envelope * _white(random)


GENERATED_NOISES: dict[str, Callable[[np.random.Generator], Floats]] = {
    "white": _white,
    "pink": _pink,
    "hum": _hum,
    "bursts": _bursts,
}


@cache
def generated_noise(name: str) -> Floats:
    """The read-only loop of one of `GENERATED_NOISES`, at unit RMS."""
    samples = GENERATED_NOISES[name](np.random.default_rng(0))
    loop: Floats = (samples / samples.std()).astype(np.float32)
    loop.flags.writeable = False
    return loop


def load_noise(name_or_path: str) -> Floats:
    """A generated noise by its name in any letter case, or else an audio file."""
    name = name_or_path.lower()
    return generated_noise(name) if name in GENERATED_NOISES else read_audio(name_or_path)
