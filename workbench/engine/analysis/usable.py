"""Usable speech: its definition and the weighted k-NN that predicts it (Iyer et al., sections 3, 4.1)."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.detectors import DETECTORS
from workbench.engine.analysis.noise_cues import NoiseCues
from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.arrays import Flags, Floats, NamedArrays
from workbench.engine.support.parameter import ParameterGroup, parameter

HEARS_NOISE = "hears_noise."
"""In a classifier's model, the arrays of its variant that reads `NoiseCues` have names that begin so."""

WHOLE_ROSTER = "whole_roster"
"""The tree's model has an array of this name if its labels were set against everyone, not one rival."""

_SNR_STEPS_DB = (2, 3, 4, 5, 6, 8, 10, 14)
_VOICE_STEPS = (0.5, 0.7, 0.8, 0.9, 0.95)
TREE_QUESTIONS = (
    *DETECTORS,
    *(f"a voice, {step:.0%} sure" for step in _VOICE_STEPS),
    *(f"{step} dB over the noise" for step in _SNR_STEPS_DB),
)
"""The columns of `tree_answers`."""

_SNR_WEIGHT, _VOICE_WEIGHT = 0.05, 3.0  # against the cepstra, in the k-NN's distance


class UsableParameters(ParameterGroup):
    """Usable speech"""

    hears_noise: bool = parameter(
        True,
        paper=False,
        help="Also tell both classifiers how far a frame stands above the noise, and whether it is a voice.",
    )
    neighbours: int = parameter(9, paper=9, ge=1, le=99, help="Templates that vote on each frame.")
    pooled_labels: bool = parameter(
        True,
        paper=False,
        help="Label each template by all the training frames near it, not by its own alone.",
    )
    weigh_by_prior: bool = parameter(
        False, paper=True, help="Multiply each class's vote by its share of the templates, as Eq. 3 does."
    )
    threshold: float = parameter(
        0.5, paper=0.5, printed=False, ge=0, le=0.99, help="Share of the vote above which a frame is usable."
    )


@dataclass(frozen=True)
class UsableVotes:
    """For each frame, the usable class's share of the vote, and the label that follows."""

    share: Floats
    usable: Flags


def usable_truth(distances: Floats, true_speaker: int) -> Flags:
    """Eq. 1 on (frames, speakers) distances: no other codebook is nearer than the true speaker's."""
    usable: Flags = distances[:, true_speaker] <= distances.min(axis=1)
    return usable


def knn_features(cepstra: Floats, cues: NoiseCues | None) -> Floats:
    """(frames, features): the paper's (frames, order) `cepstra`, followed by any `cues`."""
    if cues is None:
        return cepstra
    return np.column_stack([cepstra, _SNR_WEIGHT * cues.band_snrs_db, _VOICE_WEIGHT * cues.voice])


def tree_answers(detections: Flags, cues: NoiseCues | None) -> Flags:
    """(frames, questions): the paper's (frames, detectors) `detections`, followed by those on any `cues`."""
    if cues is None:
        return detections
    return np.column_stack(
        [detections, cues.voice[:, None] > _VOICE_STEPS, cues.snr_db[:, None] > _SNR_STEPS_DB]
    )


def noise_variant(model: NamedArrays) -> NamedArrays:
    """The arrays of a classifier's variant that hears noise. An earlier release's model has none."""
    return {name.removeprefix(HEARS_NOISE): model[name] for name in model if name.startswith(HEARS_NOISE)}


def classifiers_labelling(models: TrainedModels) -> str:
    """Whom a frame was set against when the k-NN and the tree learnt their labels, in words."""
    return "against everyone" if WHOLE_ROSTER in models["usable_tree"] else "against one rival"


def nearest_distances(features: Floats, points: Floats, count: int) -> Floats:
    """(frames, count) Euclidean distances to the nearest of `points`, in no particular order."""
    partial = features @ (-2 * points.T)
    partial += np.square(points).sum(axis=1)
    if count == 1:
        partial = partial.min(axis=1, keepdims=True)
    elif count < len(points):
        partial.partition(count - 1, axis=1)
    squared = partial[:, :count] + np.square(features).sum(axis=1, keepdims=True)
    distances: Floats = np.sqrt(np.maximum(squared, 0))
    return distances


def vote_usable(features: Floats, templates: NamedArrays, parameters: UsableParameters) -> Floats:
    """The usable class's share of Eq. 3, against `points` with their `own_labels` or `pooled_labels`.

    A class's vote is its count of neighbours over their mean distance, and 0 without any.
    """
    labels = _template_labels(templates, parameters)
    classes = templates["points"][labels], templates["points"][~labels]
    nearest = [nearest_distances(features, points, parameters.neighbours) for points in classes]
    of_either_class = np.sort(np.concatenate(nearest, axis=1), axis=1)[:, : parameters.neighbours]
    reach = of_either_class[:, -1:]  # (frames, 1): the distance of the furthest that votes
    votes = []
    for points, distances in zip(classes, nearest, strict=True):
        voting = distances <= reach
        count, summed_distance = voting.sum(axis=1), (distances * voting).sum(axis=1)
        vote = count**2 / (summed_distance + 1e-9)
        votes.append(vote * len(points) if parameters.weigh_by_prior else vote)
    share: Floats = votes[0] / (votes[0] + votes[1])
    return share.astype(np.float32)


def neighbours_of(
    features: Floats, templates: NamedArrays, parameters: UsableParameters
) -> tuple[Floats, Flags]:
    """The distances and labels of the templates that vote on one frame, nearest first."""
    distances = np.linalg.norm(templates["points"] - features, axis=1)
    nearest = distances.argsort()[: parameters.neighbours]
    return distances[nearest], _template_labels(templates, parameters)[nearest]


def _template_labels(templates: NamedArrays, parameters: UsableParameters) -> Flags:
    return templates["pooled_labels" if parameters.pooled_labels else "own_labels"]
