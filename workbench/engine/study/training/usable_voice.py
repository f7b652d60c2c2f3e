"""Trains the network that tells the usable-speech classifiers where a voice is louder than the noise."""

import numpy as np

from workbench.engine.analysis.grid import all_frames
from workbench.engine.analysis.noise_cues import FRAMES_PER_STEP, LAG_STEPS, VOICE_NETWORK, voice_inputs
from workbench.engine.audio.signal import duration_s
from workbench.engine.speakers.setup import Setup
from workbench.engine.study.training.background import Background
from workbench.engine.study.training.labelled_sounds import LabelledSound, labelled_voice, random_sounds
from workbench.engine.study.training.network_fitting import Example, fit_network
from workbench.engine.support.progress import Progress, part_of, steps

_NOISES_PER_SECOND_OF_SPEECH = 1.2
_MOST_NOISES = 4000  # bounds time and memory


def train_usable_voice(background: Background, setup: Setup, progress: Progress) -> None:
    """Save `VOICE_NETWORK` into `setup.models`. No parameter of `setup` has any effect on it."""
    random = np.random.default_rng(0)
    voices = [labelled_voice(each) for each in background.voices]
    count = min(round(_NOISES_PER_SECOND_OF_SPEECH * sum(map(duration_s, background.voices))), _MOST_NOISES)
    examples = [
        _example(sound)
        for _ in steps(range(count), part_of(progress, 0, 0.5))
        for sound in random_sounds(voices, background.noises, random, only_over_noise=True)
    ]
    setup.models.save(VOICE_NETWORK, fit_network(examples, random, part_of(progress, 0.5, 1), causal=True))


def _example(sound: LabelledSound) -> Example:
    inputs = voice_inputs(sound.samples, all_frames(sound.samples)).astype(np.float16)
    lagged = np.pad(sound.spoken[::FRAMES_PER_STEP], (LAG_STEPS, 0), "edge")
    return Example(inputs, lagged[: len(inputs)], 1)
