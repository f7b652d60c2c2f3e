"""Many noises out of few: excerpts, other speeds and colours, crowds, and made-up music and cries."""

from collections.abc import Sequence

import numpy as np
import soxr

from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ

_PERIOD_SAMPLES = 2048


def excerpt(samples: Floats, length: int, random: np.random.Generator) -> Floats:
    """(length,) samples from a random start, going round to the beginning if need be."""
    return np.take(samples, random.integers(len(samples)) + np.arange(length), mode="wrap")


def at_another_speed(noise: Floats, length: int, random: np.random.Generator) -> Floats:
    """An excerpt, up to half an octave higher or lower."""
    changed: Floats = soxr.resample(excerpt(noise, 2 * length, random), 1, 2 ** random.uniform(-0.5, 0.5))
    return changed[:length]


def crowd(voices: Sequence[Floats], length: int, random: np.random.Generator) -> Floats:
    """5 to 15 talkers at one level."""
    talkers = [voices[each] for each in random.choice(len(voices), random.integers(5, 16))]
    babble: Floats = np.sum([excerpt(each, length, random) / each.std() for each in talkers], axis=0)
    return babble


def recolour(samples: Floats, random: np.random.Generator) -> Floats:
    """Through an equaliser with a random gain, of 6 dB standard deviation, at about every octave."""
    spectrum = np.fft.rfft(samples)
    place = np.log1p(np.linspace(0, 80, len(spectrum)))
    gains_db = np.interp(place, np.linspace(0, place[-1], 8), random.normal(0, 6, 8))
    return np.fft.irfft(spectrum * 10 ** (gains_db / 20), len(samples)).astype(np.float32)


def made_up_music(length: int, random: np.random.Generator) -> Floats:
    """One to four instruments, plucked or held, and sometimes a drum, on one beat."""
    music = np.zeros(length)
    beat = round(random.uniform(0.11, 0.35) * SAMPLE_RATE_HZ)
    for _ in range(random.integers(1, 5)):
        lowest_hz, decay, gain = 2 ** random.uniform(5.5, 9.3), random.uniform(0, 7), random.uniform(0.3, 1)
        period, start = random_period(3 * lowest_hz, random), 0
        while start < length:
            count = beat * int(random.integers(1, 4))
            note = played(period, np.full(count, lowest_hz * 2 ** (random.integers(19) / 12)))
            music[start : start + count] += (gain * note * note_envelope(count, decay))[: length - start]
            start += count + beat * int(random.random() < 0.25)
    if random.random() < 0.5:
        hit = recolour(random.standard_normal(2 * beat), random) * note_envelope(
            2 * beat, random.uniform(4, 30)
        )
        music += np.resize(hit, length) * random.uniform(0.2, 1.5)
    return music.astype(np.float32)


def made_up_cries(length: int, random: np.random.Generator) -> Floats:
    """Short loud calls, above the pitch of speech and partly rough, such as animals and alarms make."""
    cries, start = np.zeros(length), 0
    while start < length:
        count = 2 * round(2 ** random.uniform(-4.3, -0.7) * SAMPLE_RATE_HZ)
        centre_octaves = random.uniform(8.5, 10.2)
        bend_octaves = np.interp(np.arange(count), (0, count / 3, count), random.normal(0, 0.2, 3))
        f0_hz = 2 ** (centre_octaves + bend_octaves)
        tone = played(random_period(f0_hz.max(), random), f0_hz)
        roughness = random.normal(0, 2 ** random.uniform(-5, 1), count)
        call = recolour(tone + roughness, random) * note_envelope(count, random.uniform(0, 4))
        cries[start : start + count] = call[: length - start]
        start += count + round(random.uniform(0.05, 1.2) * SAMPLE_RATE_HZ)
    return cries.astype(np.float32)


def random_period(highest_f0_hz: float, random: np.random.Generator) -> Floats:
    """One cycle of a random timbre at unit RMS, which does not alias up to `highest_f0_hz`."""
    orders = np.arange(1, SAMPLE_RATE_HZ / 2 // highest_f0_hz + 1)
    amplitudes = random.lognormal(0, 0.7, len(orders)) * orders ** -random.uniform(0.3, 2.5)
    period = np.fft.irfft(np.append(0, amplitudes), _PERIOD_SAMPLES)
    return period / float(period.std())


def played(period: Floats, f0_hz: Floats) -> Floats:
    """(samples,) of the cycle `period`, repeated at each sample's `f0_hz`."""
    positions = (np.cumsum(f0_hz) * len(period) / SAMPLE_RATE_HZ).astype(int)
    wave: Floats = period[positions % len(period)]
    return wave


def note_envelope(count: int, decay: float) -> Floats:
    """(count,) gains that rise quickly, fall by `decay` nepers, and end at 0."""
    share = np.linspace(0, 1, count)
    envelope: Floats = np.exp(-decay * share) * np.interp(share, (0, 0.03, 0.9, 1), (0, 1, 1, 0))
    return envelope


def at_speed(samples: Floats, octaves: float) -> Floats:
    """Played faster, and so higher, by `octaves`."""
    changed: Floats = soxr.resample(samples, 2**octaves, 1) if octaves else samples
    return changed
