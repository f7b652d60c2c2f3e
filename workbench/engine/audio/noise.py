"""Generated noises. Each is one seamless loop, so that it mixes just as a noise file does."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.made_up_speech import made_up_speech
from workbench.engine.audio.reading import read_audio
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, sample_count
from workbench.engine.errors import WorkbenchError

LOOP_S = 64
_LOOP_SAMPLES = LOOP_S * SAMPLE_RATE_HZ
_MAINS_HZ = 50
_BABBLE_TALKERS = 12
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
    return np.asarray(envelope * _white(random))


def _babble(random: np.random.Generator) -> Floats:
    """Twelve made-up voices at once: one round of turns, heard from twelve places in it."""
    turns = made_up_speech(LOOP_S, random)
    places = (np.arange(_BABBLE_TALKERS) + random.uniform(0, 0.25, _BABBLE_TALKERS)) / _BABBLE_TALKERS
    crowd = np.zeros_like(turns)
    for place in places:
        crowd += np.roll(turns, round(place * _LOOP_SAMPLES))
    return crowd


GENERATED_NOISES: dict[str, Callable[[np.random.Generator], Floats]] = {
    "white": _white,
    "pink": _pink,
    "hum": _hum,
    "bursts": _bursts,
}
"""Those with no voice in them. The shipped models are trained on each, so a new one would change them."""

BUILT_IN_NOISES = {**GENERATED_NOISES, "babble": _babble}
"""All that can be asked for by name."""


@cache
def generated_noise(name: str) -> Floats:
    """The read-only loop of one of `BUILT_IN_NOISES`, at unit RMS."""
    samples = BUILT_IN_NOISES[name](np.random.default_rng(0))
    loop: Floats = (samples / samples.std()).astype(np.float32)
    loop.flags.writeable = False
    return loop


def names_built_in_noise(given: str) -> bool:
    """In any letter case. Collections of noise often have a file `babble`, which then comes first."""
    name = given.lower()
    return name in GENERATED_NOISES or (name in BUILT_IN_NOISES and not Path(given).is_file())


def names_noise_folder(given: str) -> bool:
    """For where a folder of noises will do. One that is called `babble` comes first, as a file does."""
    return given.lower() not in GENERATED_NOISES and Path(given).is_dir()


def load_noise(name_or_path: str) -> Floats:
    """(samples,) at 16 kHz, of a built-in noise or else of an audio file."""
    if names_built_in_noise(name_or_path):
        return generated_noise(name_or_path.lower())
    if name_or_path.isalpha() and not Path(name_or_path).exists():
        choices = ", ".join(BUILT_IN_NOISES)
        raise WorkbenchError(f"There is no noise '{name_or_path}'. Give an audio file, or one of {choices}.")
    return read_audio(name_or_path)
