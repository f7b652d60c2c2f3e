"""A usable-speech classifier that knows the roster's codebooks, but not who speaks. It is not the paper's.

It is a logistic regression on the noise cues, and on how clearly one codebook is the nearest.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.engine.analysis.noise_cues import NoiseCues
from workbench.engine.analysis.temporal_network import logistic
from workbench.engine.arrays import Floats, Ints, NamedArrays

ROSTER_CLASSIFIER = "usable_roster"
REACH_FRAMES = 5
"""It reads so many frames to either side."""


def roster_features(distances: Floats, cues: NoiseCues) -> Floats:
    """(frames, features) of consecutive frames, from (frames, two or more people) codebook distances."""
    log_distances = np.log(distances + 1e-6)
    nearest = log_distances.argmin(axis=1)
    people = np.full(len(distances), np.log(distances.shape[1]))
    leads = [_lead(log_distances, nearest), _lead(_smoothed(log_distances), nearest)]
    snrs = [cues.snr_db, _smoothed(cues.snr_db)]
    return np.column_stack([*leads, *(lead * people for lead in leads), *snrs, cues.voice, people])


def usable_probability(model: NamedArrays, features: Floats) -> Floats:
    """(frames,): that the nearest codebook is the speaker's own, from `roster_features`."""
    return logistic(features @ model["weights"] + model["bias"])


def _lead(log_distances: Floats, leaders: Ints) -> Floats:
    """(frames,): how much nearer each frame's leader is than anyone else. Below zero, another is nearer."""
    is_leader = np.arange(log_distances.shape[1]) == leaders[:, None]
    lead: Floats = np.where(is_leader, np.inf, log_distances).min(axis=1) - log_distances[is_leader]
    return lead


def _smoothed(values: Floats) -> Floats:
    padded = np.pad(values, [(REACH_FRAMES, REACH_FRAMES)] + [(0, 0)] * (values.ndim - 1), "edge")
    means: Floats = sliding_window_view(padded, 2 * REACH_FRAMES + 1, axis=0).mean(axis=-1)
    return means
