"""The clips, rosters and tables that the parts share."""

from functools import cache

import numpy as np
from scipy.signal import butter, sosfilt

from benchmarks import corpus
from workbench.engine.audio.mixing import mix
from workbench.engine.audio.rooms import convolved, reverberant_tail, with_direct_sound
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.registry import method_named

NOISES = ("party", "coffee-shop", "city", "construction", "music", "sudden")
PAPERS_METHODS = ("gmm", "gmm-weighted", "harmonic", "harmonic-weighted", "vq", "vq-knn", "vq-tree")

clips = cache(corpus.clips)
noises = cache(corpus.noises)


def unchanged(samples):
    return samples


def in_shared_room(samples):
    """0.4 s of reverberation, 3 dB below the direct sound, and a microphone of 150 to 6,000 Hz."""
    response = with_direct_sound(reverberant_tail(0.4, np.random.default_rng(0)), 3)
    microphone = butter(2, (150, 6000), "bandpass", fs=SAMPLE_RATE_HZ, output="sos")
    return sosfilt(microphone, convolved(samples, response)).astype(np.float32)


def trials(manifest, noise="clean", *, every=1, through=unchanged):
    """(speaker, samples). `noise` is "clean", one of `NOISES` at 0 dB, or "0 dB" for all of them in turn."""
    for number, (speaker, samples) in enumerate(clips(manifest)[::every]):
        heard = through(samples)
        if noise != "clean":
            name = NOISES[number % len(NOISES)] if noise == "0 dB" else noise
            heard = mix(heard, noises("eval")[name], snr_db=0, seed=number * every)[:]
        yield speaker, heard


def takes(through=unchanged):
    by_speaker = {}
    for speaker, samples in trials("enrol", through=through):
        by_speaker.setdefault(speaker, []).append(samples)
    return by_speaker


def rosters(setup, methods, through=unchanged):
    """All 30 speakers, for each method. Methods with the same scorers share one enrolment."""
    enrolled = {}
    for method in methods:
        served = (roster for roster in enrolled.values() if roster.serves(method_named(method)))
        enrolled[method] = next(served, None) or enrol(takes(through), setup, method=method)
    return enrolled


def subset(roster, rows):
    return roster.only({roster.names[row] for row in rows})


def header(*cells):
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def row(*cells):
    print(
        "|", " | ".join(cell if isinstance(cell, str) else f"{cell:.1f}" for cell in cells), "|", flush=True
    )


def percent(flags):
    return 100 * np.mean(flags, axis=0)
