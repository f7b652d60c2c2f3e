"""Random recording conditions, from which the back ends, the speech detector and the encoder's
compensation learn what users will bring."""

from collections.abc import Sequence

import numpy as np
import soxr

from workbench.engine.arrays import Floats
from workbench.engine.audio.codecs import through_codec
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.study.training.background import Background
from workbench.engine.study.training.rooms import random_room
from workbench.engine.study.training.variation import excerpt, made_up_cries, made_up_music

_CODEC_SHARES = {"telephone": 0.55, "gsm": 0.2, "mp3": 0.17, "opus": 0.08}  # Opus is slow to encode
_NARROW_RATES_HZ = (8000, 11_025, 12_000, 14_000)


def random_babble(
    voices: Sequence[Floats], length: int, random: np.random.Generator, *, fewest: int = 3
) -> Floats:
    """`length` samples of `fewest` to 30 of `voices` at unequal levels, mostly in a room, at unit RMS."""
    count = round(np.exp(random.uniform(np.log(fewest), np.log(30))))
    talkers = [voices[each] for each in random.choice(len(voices), count).tolist()]
    gains = 10 ** (random.normal(0, 2, count) / 20)
    parts = [
        excerpt(each, length, random) * gain / each.std() for each, gain in zip(talkers, gains, strict=True)
    ]
    babble = np.sum(parts, axis=0)
    if random.random() < 0.8:
        babble = random_room(random).record(babble)
    return at_unit_rms(babble)


def random_noise(background: Background, length: int, random: np.random.Generator) -> Floats:
    """`length` samples at unit RMS: babble, a variant of a training noise, or made-up music or cries."""
    kind = random.random()
    if kind < 0.3:
        return random_babble(background.voices, length, random)
    noise = background.varied_noise(length, random)
    if kind < 0.8:
        return noise
    made_up = (made_up_music if kind < 0.9 else made_up_cries)(length, random)
    return at_unit_rms(at_unit_rms(made_up) + noise * 10 ** random.uniform(-3, -1))


def through_random_line(samples: Floats, random: np.random.Generator) -> Floats:
    """(samples,) through a real codec, or as a file of a lower sample rate would hold them."""
    if random.random() < 0.7:
        codec = random.choice(list(_CODEC_SHARES), p=list(_CODEC_SHARES.values()))
        return through_codec(samples, str(codec))
    return sampled_at(samples, int(random.choice(_NARROW_RATES_HZ)))


def sampled_at(samples: Floats, rate_hz: int) -> Floats:
    """(samples,) at 16 kHz, with only what `rate_hz` can hold."""
    narrow = soxr.resample(soxr.resample(samples, SAMPLE_RATE_HZ, rate_hz), rate_hz, SAMPLE_RATE_HZ)
    return np.resize(narrow, len(samples))


def at_unit_rms(samples: Floats) -> Floats:
    """(samples,) in single precision, with a standard deviation of 1 unless they are silent."""
    return np.asarray(samples / (samples.std() + 1e-12), np.float32)
