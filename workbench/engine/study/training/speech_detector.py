"""Trains the detectors of speech and of overlap: on voices in noise, and on noise, tones and music alone."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.mel import passage_around
from workbench.engine.analysis.speech_detection import (
    DETECTOR,
    FRAMES_PER_STEP,
    OVERLAP_DETECTOR,
    detector_inputs,
)
from workbench.engine.arrays import Floats, Ints
from workbench.engine.audio.signal import duration_s
from workbench.engine.speakers.setup import Setup
from workbench.engine.study.training.background import Background
from workbench.engine.study.training.labelled_sounds import LabelledSound, labelled_voice, random_sounds
from workbench.engine.study.training.network_fitting import Example, fit_network
from workbench.engine.support.progress import Progress, part_of, steps

_NOISES_PER_SECOND_OF_SPEECH = 4
_MOST_NOISES = 14_000  # bounds time and memory
_LENGTH_STEPS = 10
_SPEECHLESS_WEIGHT = 3.0  # a few false frames are enough to have a noise identified


@dataclass(frozen=True)
class HeardSound:
    """The detectors' (steps, inputs) for a sound, and how many people speak in each step."""

    inputs: Floats
    talkers: Ints


def train_speech_detector(background: Background, setup: Setup, progress: Progress) -> None:
    """Save both detectors into `setup.models`. No parameter of `setup` has any effect on them."""
    random = np.random.default_rng(0)
    sounds = simulated_sounds(background, setup, random, part_of(progress, 0, 0.45))
    of_speech = [
        Example(each.inputs, each.talkers > 0, 1 if each.talkers.any() else _SPEECHLESS_WEIGHT)
        for each in sounds
    ]
    setup.models.save(DETECTOR, fit_network(of_speech, random, part_of(progress, 0.45, 0.8)))
    of_overlap = [Example(each.inputs, each.talkers > 1, 1) for each in sounds if each.talkers.any()]
    setup.models.save(OVERLAP_DETECTOR, fit_network(of_overlap, random, part_of(progress, 0.8, 1)))


def simulated_sounds(
    background: Background, setup: Setup, random: np.random.Generator, progress: Progress
) -> list[HeardSound]:
    """Random sounds, in proportion to the amount of speech."""
    voices = [labelled_voice(each) for each in background.voices]
    count = min(round(_NOISES_PER_SECOND_OF_SPEECH * sum(map(duration_s, background.voices))), _MOST_NOISES)
    sounds = (
        sound
        for _ in steps(range(count), progress)
        for sound in random_sounds(voices, background.noises, random)
    )
    return [heard for sound in sounds if (heard := _heard(sound, setup))]


def _heard(sound: LabelledSound, setup: Setup) -> HeardSound | None:
    """None where next to nothing sounds. Lengths are rounded down, so that examples can share batches."""
    analysis = setup.analyse(sound.samples)
    passage = passage_around(analysis, analysis.frames)
    talkers = sound.talkers[passage.frames[::FRAMES_PER_STEP]]
    length = len(talkers) // _LENGTH_STEPS * _LENGTH_STEPS
    if not length:
        return None
    inputs = detector_inputs(sound.samples, passage)[:length].astype(np.float16)
    return HeardSound(inputs, talkers[:length])
