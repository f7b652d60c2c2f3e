"""Fits the eigenvoices, by which turns are found when there is no encoder."""

from collections.abc import Iterator, Sequence

import numpy as np

from workbench.engine.analysis.grid import HOP_SAMPLES
from workbench.engine.arrays import Floats, Ints, NamedArrays
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, duration_s
from workbench.engine.speakers.scorers.adaptive.noise_estimate import UBM
from workbench.engine.speakers.setup import Setup
from workbench.engine.speakers.turns.eigenvoices import EIGENVOICES, supervectors
from workbench.engine.speakers.turns.windows import HOP_FRAMES
from workbench.engine.study.training.labelled_sounds import labelled_voice
from workbench.engine.study.training.material import Material
from workbench.engine.study.training.rooms import random_microphone, random_room
from workbench.engine.study.training.simulation import at_unit_rms, random_noise
from workbench.engine.study.training.variation import at_speed, excerpt
from workbench.engine.support.progress import Progress, part_of, steps

_DIMENSIONS = 64
_SPEEDS_OCTAVES = (0, -0.06, 0.06, -0.12, 0.12, -0.18, 0.18)  # each makes another person of a voice
_DAY_SPREAD_OCTAVES = 0.01
_WINDOWS = [range(start, start + 2 * HOP_FRAMES) for start in range(0, 6 * HOP_FRAMES, 2 * HOP_FRAMES)]
_CLIP_SAMPLES = _WINDOWS[-1].stop * HOP_SAMPLES
_SPEECH_PER_CLIP_S, _MOST_CLIPS_EACH = 2, 8
_MOST_VOICES, _MOST_NOISES, _NOISE_SAMPLES = 300, 120, 20 * SAMPLE_RATE_HZ  # they bound the memory
_RIDGE = 0.1  # in mean eigenvalues


def train_eigenvoices(material: Material, setup: Setup, progress: Progress) -> None:
    """Save the model `eigenvoices`. The adaptive scorer's UBM must be in `setup.models`."""
    random, background = np.random.default_rng(0), material.background
    ubm = {name: setup.models[UBM][name] for name in ("weights", "means", "variances")}
    voices = list(material.long_voices.values())
    voices = [voices[each] for each in random.permutation(len(voices))[:_MOST_VOICES]]
    noises = [random_noise(background, _NOISE_SAMPLES, random) for _ in voices[:_MOST_NOISES]]
    heard, people = [], []
    for number, (voice, _) in enumerate(steps(voices, part_of(progress, 0, 0.9))):
        for speed, clip in _clips(labelled_voice(voice).samples, noises, random):
            heard.append(supervectors(setup.analyse(clip), _WINDOWS, ubm).astype(np.float16))
            people.append(number * len(_SPEEDS_OCTAVES) + speed)
    setup.models.save(EIGENVOICES, {**ubm, **fit_projection(heard, np.array(people))})


def _clips(
    voice: Floats, noises: Sequence[Floats], random: np.random.Generator
) -> Iterator[tuple[int, Floats]]:
    """At each of the speeds, by its number: clips that each have their own room or microphone, and noise."""
    count = min(round(duration_s(voice) / _SPEECH_PER_CLIP_S), _MOST_CLIPS_EACH)
    for speed, octaves in enumerate(_SPEEDS_OCTAVES):
        for _ in range(count):
            said = excerpt(voice, round(1.2 * _CLIP_SAMPLES), random)
            said = at_speed(said, random.normal(octaves, _DAY_SPREAD_OCTAVES))[:_CLIP_SAMPLES]
            if (kind := random.random()) < 0.8:
                said = (random_room if kind < 0.4 else random_microphone)(random).record(said)
            snr_db = random.uniform(2, 20) if random.random() < 0.55 else random.uniform(20, 50)
            noise = excerpt(noises[int(random.integers(len(noises)))], _CLIP_SAMPLES, random)
            yield speed, 0.05 * (at_unit_rms(said) + noise * 10 ** (-snr_db / 20))


def fit_projection(clips: Sequence[Floats], people: Ints) -> NamedArrays:
    """The clips' principal components, then the linear discriminants of the people among them.

    Args:
        clips: Each (windows, components · features) supervectors.
        people: (clips,) numbers from 0, with none left out.
    """
    from scipy.linalg import eigh  # slow to import
    from sklearn.decomposition import PCA

    principal = PCA(min(_DIMENSIONS, len(clips)), svd_solver="randomized", copy=False, random_state=0)
    axes = principal.fit(np.array([each.mean(axis=0, dtype=np.float32) for each in clips])).components_.T
    vectors = np.array([each.astype(np.float32) @ axes for each in clips])  # (clips, windows, axes)
    means = np.array([vectors[people == person].mean(axis=(0, 1)) for person in range(people.max() + 1)])
    within = np.cov((vectors - means[people, None]).reshape(-1, axes.shape[1]).T)
    between = np.cov(means.T) - within * len(means) / (vectors.shape[0] * vectors.shape[1])
    ratios, discriminants = eigh(_ridged(between), _ridged(within))
    # Under these weights, a dot product is the cross term of two windows' log likelihood ratio.
    ratios = ratios.clip(min=0)
    discriminants *= np.sqrt(ratios / (2 * ratios + 1))
    return {
        "projection": (axes @ discriminants).astype(np.float16),
        "centre": (means.mean(axis=0) @ discriminants).astype(np.float32),
    }


def _ridged(covariance: Floats) -> Floats:
    ridged: Floats = covariance + _RIDGE * covariance.diagonal().mean() * np.eye(len(covariance))
    return ridged
