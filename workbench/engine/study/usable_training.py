"""The two usable-speech classifiers (Iyer et al., sections 3 and 4)."""

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from workbench.engine.analysis.usable import usable_truth
from workbench.engine.arrays import Flags, Floats
from workbench.engine.progress import Progress, part_of, steps
from workbench.engine.speakers.families import VQ
from workbench.engine.speakers.setup import Setup
from workbench.engine.study.background import Background
from workbench.engine.study.c45 import fit_tree

TEMPLATES = 2048
_ENROLLED_SHARE = 0.6
_SNRS_DB = (20, 10, 0)
_RIVALS = 4


def label_frames(background: Background, setup: Setup, progress: Progress) -> tuple[Floats, Flags, Flags]:
    """The arguments of `fit_usable`. A label is Eq. 1 against one random rival.

    A codebook comes from the first part of each voice, and labels from the rest, clean and in noise.
    """
    random = np.random.default_rng(0)
    halves = [np.split(voice, [int(len(voice) * _ENROLLED_SHARE)]) for voice in background.voices]
    models = [VQ.enrol([setup.analyse(head)]) for (head, _), _ in steps(halves, part_of(progress, 0, 0.5))]
    features, detections, labels = [], [], []
    for (own, (_, tail)), _ in steps(list(enumerate(halves)), part_of(progress, 0.5, 1)):
        mixtures = [background.in_noise(tail, snr_db, random)[:] for snr_db in _SNRS_DB]
        for signal in (tail, *mixtures):
            analysis = setup.analyse(signal)
            frames, audible = analysis.frames, analysis.audible(analysis.frames)
            rivals = random.choice(np.delete(np.arange(len(models)), own), _RIVALS, replace=False)
            distances = -VQ.score(analysis, frames, [models[index] for index in (own, *rivals)])[audible]
            features.append(analysis.lpcc(frames)[audible])
            detections.append(analysis.detectors(frames)[audible])
            labels.append(np.stack([usable_truth(distances[:, [0, 1 + k]], 0) for k in range(_RIVALS)], 1))
    return np.concatenate(features), np.concatenate(detections), np.concatenate(labels)


def train_usable_knn(background: Background, setup: Setup, progress: Progress) -> None:
    fit_usable(*label_frames(background, setup, progress), setup)


def fit_usable(features: Floats, detections: Flags, labels: Flags, setup: Setup) -> None:
    """Save both classifiers, from (frames, cepstra), (frames, detectors) and (frames, rivals) arrays.

    A template's own label is close to a coin toss, so it also gets a pooled one: whether the training
    frames nearest to it are usable more often than frames are in general.
    """
    setup.models.save("usable_tree", fit_tree(detections, labels.mean(axis=1)))
    chosen = np.random.default_rng(0).permutation(len(features))[:TEMPLATES]
    nearest = pairwise_distances_argmin(features, features[chosen])
    surplus = np.bincount(nearest, labels.mean(axis=1) - labels.mean(), minlength=len(chosen))
    arrays = {"points": features[chosen], "own_labels": labels[chosen, 0], "pooled_labels": surplus > 0}
    setup.models.save("usable_knn", arrays, setup.parameters.lpcc)
