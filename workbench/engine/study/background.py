"""The material that shipped models are trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.mixing import Mixture, mix
from workbench.engine.audio.reading import read_audio
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.errors import WorkbenchError
from workbench.engine.study.corpus import Corpus

FEWEST_VOICES = 12
SHORTEST_VOICE_S = 4
LONGEST_VOICE_S = 20  # many voices teach more than much of one, and memory stays bounded


@dataclass(frozen=True)
class Background:
    voices: Sequence[Floats]
    """One stretch of clean speech for each speaker."""
    noises: Sequence[Floats]

    def in_noise(self, speech: Floats, snr_db: float, random: np.random.Generator) -> Mixture:
        noise = self.noises[int(random.integers(len(self.noises)))]
        return mix(speech, noise, snr_db=snr_db, seed=int(random.integers(1 << 30)))


def load_background(corpus: Corpus, noises: Sequence[Floats]) -> Background:
    voices = []
    for paths in corpus.values():
        voice: Floats = np.zeros(0, np.float32)
        for path in paths:
            if len(voice) < LONGEST_VOICE_S * SAMPLE_RATE_HZ:
                voice = np.concatenate([voice, read_audio(path)])[: LONGEST_VOICE_S * SAMPLE_RATE_HZ]
        if len(voice) >= SHORTEST_VOICE_S * SAMPLE_RATE_HZ:
            voices.append(voice)
    if len(voices) < FEWEST_VOICES:
        needed = f"{FEWEST_VOICES} speakers with {SHORTEST_VOICE_S} s of speech each"
        raise WorkbenchError(f"Training needs at least {needed}; this corpus has {len(voices)}.")
    return Background(voices, noises)
