"""The conditions that identification is measured in. None of them is used in training."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.identification.trials import NOISES, clips, in_shared_room, noises, unchanged
from workbench.engine.audio.codecs import through_codec
from workbench.engine.audio.mixing import mix
from workbench.engine.audio.rooms import convolved, reverberant_tail, with_direct_sound
from workbench.engine.audio.signal import SAMPLE_RATE_HZ


def noisy(samples, number, snr_db, name=None):
    """The six evaluation noises take turns, unless one is named."""
    noise = noises("eval")[name or NOISES[number % len(NOISES)]]
    return mix(samples, noise, snr_db=snr_db, seed=number)[:]


def from_afar(samples, number):
    """A room of 0.6 s, with the direct sound 4 dB under the reverberation."""
    tail = reverberant_tail(0.6, np.random.default_rng(number))
    return convolved(samples, with_direct_sound(tail, -4))


def loudest(samples, duration_s=1.2):
    length = round(duration_s * SAMPLE_RATE_HZ)
    energy = np.cumsum(np.square(samples, dtype=np.float64))
    start = int((energy[length:] - energy[:-length]).argmax()) if len(samples) > length else 0
    return samples[start : start + length]


@dataclass(frozen=True)
class Hearing:
    test: Callable
    """From a clip's samples and its number."""
    enrolment: Callable = unchanged


CONDITIONS = {
    "clean": Hearing(lambda samples, number: samples),
    "0 dB": Hearing(lambda samples, number: noisy(samples, number, 0)),
    "party": Hearing(lambda samples, number: noisy(samples, number, 0, "party")),
    "telephone": Hearing(lambda samples, number: through_codec(noisy(samples, number, 15), "telephone")),
    "far": Hearing(lambda samples, number: noisy(from_afar(samples, number), number, 10)),
    "short": Hearing(lambda samples, number: loudest(noisy(samples, number, 20))),
    "one room": Hearing(lambda samples, number: noisy(in_shared_room(samples), number, 15), in_shared_room),
}


def heard(manifest, condition, every=1):
    """(speaker, samples) for a manifest's clips in one of `CONDITIONS`."""
    for number, (speaker, samples) in list(enumerate(clips(manifest)))[::every]:
        yield speaker, CONDITIONS[condition].test(samples, number)
