"""The speech and noise GMMs of CM (Fujihara et al., section 2.3)."""

from collections.abc import Sequence

import numpy as np
import soxr

from workbench.engine.analysis.gmm import fit_gmm
from workbench.engine.arrays import Floats, NamedArrays
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.progress import Progress, part_of, steps
from workbench.engine.speakers.setup import Setup
from workbench.engine.study.background import Background

COMPONENTS = 64
_FITTED_FRAMES = 40_000
_VARIANCE_FLOOR = 1e-3
_VOICE_SAMPLES = 6 * SAMPLE_RATE_HZ
_NOISE_SAMPLES = 30 * SAMPLE_RATE_HZ
_VARIANT_SAMPLES = 3 * SAMPLE_RATE_HZ
_VARIANTS_PER_NOISE = 12
_CROWDS_PER_NOISE = 5


def train_reliability(background: Background, setup: Setup, progress: Progress) -> None:
    speech = [voice[:_VOICE_SAMPLES] for voice in background.voices]
    for (name, signals), step in steps([("speech", speech), ("noise", _varied_noises(background))], progress):
        setup.models.save(name, _fit_after_extraction(signals, setup, step), setup.parameters.lpmcc)


def _fit_after_extraction(signals: Sequence[Floats], setup: Setup, progress: Progress) -> NamedArrays:
    """Frames are drawn by their squared F0 weight. CM is small anyway where that weight is, so what the
    two models must tell apart is a voice from the noises that look harmonic.
    """
    features, weights = [], []
    for signal, _ in steps(signals, part_of(progress, 0, 0.8)):
        analysis = setup.analyse(signal)
        features.append(analysis.harmonic_lpmcc(analysis.frames))
        weights.append(analysis.pitch(analysis.frames).weight)
    odds = np.square(np.concatenate(weights), dtype=np.float64) + 1e-9
    drawn = np.random.default_rng(0).choice(len(odds), min(_FITTED_FRAMES, len(odds)), p=odds / odds.sum())
    return fit_gmm(np.concatenate(features)[drawn], components=COMPONENTS, variance_floor=_VARIANCE_FLOOR)


def _varied_noises(background: Background) -> list[Floats]:
    """A handful of recordings stands for all noise, so each is also sped up, slowed and recoloured."""
    random = np.random.default_rng(0)

    def excerpt(samples: Floats, length: int) -> Floats:
        return np.take(samples, random.integers(len(samples)) + np.arange(length), mode="wrap")

    variants = []
    for noise in background.noises:
        for _ in range(_VARIANTS_PER_NOISE):
            respeeded = soxr.resample(excerpt(noise, 2 * _VARIANT_SAMPLES), 1, 2 ** random.uniform(-0.5, 0.5))
            variants.append(respeeded[:_VARIANT_SAMPLES])
        for _ in range(_CROWDS_PER_NOISE):
            talkers = [
                background.voices[each]
                for each in random.choice(len(background.voices), random.integers(5, 16))
            ]
            variants.append(
                np.sum([excerpt(each, _VARIANT_SAMPLES) / each.std() for each in talkers], axis=0)
            )
    return [noise[:_NOISE_SAMPLES] for noise in background.noises] + [
        _recolour(each, random) for each in variants
    ]


def _recolour(samples: Floats, random: np.random.Generator) -> Floats:
    """Through an equaliser with a random gain, of 6 dB standard deviation, at about every octave."""
    spectrum = np.fft.rfft(samples)
    place = np.log1p(np.linspace(0, 80, len(spectrum)))
    gains_db = np.interp(place, np.linspace(0, place[-1], 8), random.normal(0, 6, 8))
    return np.fft.irfft(spectrum * 10 ** (gains_db / 20)).astype(np.float32)
