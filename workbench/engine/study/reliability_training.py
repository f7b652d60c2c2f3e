"""The speech and noise GMMs of CM (Fujihara et al., section 2.3)."""

import numpy as np

from workbench.engine.analysis.gmm import fit_gmm
from workbench.engine.progress import Progress, part_of, steps
from workbench.engine.speakers.setup import Setup
from workbench.engine.study.background import Background

COMPONENTS = 64
_MOST_FRAMES = 60_000
_VARIANCE_FLOOR = 1e-3


def train_reliability(background: Background, setup: Setup, progress: Progress) -> None:
    """Both are fitted after harmonic extraction. Speech is its voiced frames: pauses are no speech."""
    sources = [("speech", background.voices), ("noise", background.noises)]
    for (name, signals), step in steps(sources, progress):
        parts = []
        for signal, _ in steps(signals, part_of(step, 0, 0.7)):
            analysis = setup.analyse(signal)
            frames = analysis.frames
            kept = analysis.pitch(frames).voiced if name == "speech" else analysis.audible(frames)
            parts.append(analysis.harmonic_lpmcc(frames)[kept])
        features = np.random.default_rng(0).permutation(np.concatenate(parts))[:_MOST_FRAMES]
        mixture = fit_gmm(features, components=COMPONENTS, variance_floor=_VARIANCE_FLOOR)
        setup.models.save(name, mixture, setup.parameters.lpmcc)
