"""The usable-speech classifiers: Iyer et al.'s (sections 3 and 4), and ours that knows the roster."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin

from workbench.engine.analysis.noise_cues import NoiseCues
from workbench.engine.analysis.roster_usable import ROSTER_CLASSIFIER, roster_features
from workbench.engine.analysis.usable import (
    HEARS_NOISE,
    WHOLE_ROSTER,
    knn_features,
    tree_answers,
    usable_truth,
)
from workbench.engine.arrays import Flags, Floats, NamedArrays
from workbench.engine.speakers.scorers.vq import VQ
from workbench.engine.speakers.setup import Setup, VoiceAnalysis
from workbench.engine.study.training.background import Background
from workbench.engine.study.training.c45 import fit_tree
from workbench.engine.study.training.made_up_sounds import log_uniform
from workbench.engine.study.training.usable_labels import SINGLE_RIVALS, LabelledFrames, label_frames
from workbench.engine.support.progress import Progress, part_of, steps

TEMPLATES = 2048
_ENROLLED_SHARE = 0.6
_SNRS_DB = (20, 10, 0)
_LARGEST_ROSTER = 30


def train_usable(background: Background, setup: Setup, progress: Progress) -> None:
    """A codebook comes from the first part of each voice, and labels from the rest, clean and in noise."""
    random, for_rosters = np.random.default_rng(0), np.random.default_rng(1)
    halves = [np.split(voice, [int(len(voice) * _ENROLLED_SHARE)]) for voice in background.voices]
    models = [_codebook_of(head, setup) for (head, _), _ in steps(halves, part_of(progress, 0, 0.3))]
    labelled, on_rosters = [], []
    for (own, (_, tail)), _ in steps(list(enumerate(halves)), part_of(progress, 0.3, 1)):
        others = np.delete(np.arange(len(models)), own)
        mixtures = [background.in_noise(tail, snr_db, random)[:] for snr_db in _SNRS_DB]
        analyses = [replace(setup.analyse(signal), clean=tail) for signal in (tail, *mixtures)]
        for analysis in analyses:
            rival_sets = [[models[rival]] for rival in random.choice(others, SINGLE_RIVALS, replace=False)]
            labelled.append(label_frames(analysis, models[own], rival_sets))
        noise_alone = setup.analyse(background.varied_noise(len(tail), for_rosters) * tail.std())
        for analysis in (*analyses, noise_alone):
            size = round(log_uniform(2, _LARGEST_ROSTER, for_rosters))
            roster = [models[each] for each in (own, *for_rosters.permutation(others)[: size - 1])]
            on_rosters.append(_label_on_roster(analysis, roster, spoken=analysis is not noise_alone))
    fit_usable(LabelledFrames.joined(labelled), setup)
    setup.models.save(
        ROSTER_CLASSIFIER, _fit_roster_classifier(*map(np.concatenate, zip(*on_rosters, strict=True)))
    )


def _codebook_of(voice: Floats, setup: Setup) -> NamedArrays:
    analysis = setup.analyse(voice)
    return VQ.fit(analysis.lpcc(analysis.frames)[analysis.audible(analysis.frames)], analysis)


def fit_usable(frames: LabelledFrames, setup: Setup, *, whole_roster: bool = False) -> None:
    """Save the k-NN and the tree, each as the paper has it and in the variant that hears noise."""

    def fitted(cues: NoiseCues | None, labels: Flags) -> tuple[NamedArrays, NamedArrays]:
        tree = fit_tree(tree_answers(frames.detections, cues), labels.mean(axis=1))
        return _fit_templates(knn_features(frames.cepstra, cues), labels), tree

    def both(as_printed: NamedArrays, hearing_noise: NamedArrays) -> NamedArrays:
        return {**as_printed, **{HEARS_NOISE + name: each for name, each in hearing_noise.items()}}

    printed_knn, printed_tree = fitted(None, frames.labels)
    knn, tree = fitted(NoiseCues(frames.band_snrs_db, frames.voice), frames.labels & frames.clear[:, None])
    setup.models.save("usable_knn", both(printed_knn, knn), setup.parameters.lpcc)
    labelling = {WHOLE_ROSTER: np.array(True)} if whole_roster else {}
    setup.models.save("usable_tree", {**both(printed_tree, tree), **labelling})


def _fit_templates(features: Floats, labels: Flags) -> NamedArrays:
    """The k-NN's templates, from (frames, features) and (frames, sets of rivals).

    A template's own label is close to a coin toss, so it also gets a pooled one: whether the training
    frames nearest to it are usable more often than frames are in general.
    """
    chosen = np.random.default_rng(0).permutation(len(features))[:TEMPLATES]
    nearest = pairwise_distances_argmin(features, features[chosen])
    surplus = np.bincount(nearest, labels.mean(axis=1) - labels.mean(), minlength=len(chosen))
    return {"points": features[chosen], "own_labels": labels[chosen, 0], "pooled_labels": surplus > 0}


def _label_on_roster(
    analysis: VoiceAnalysis, codebooks: Sequence[NamedArrays], *, spoken: bool
) -> tuple[Floats, Flags]:
    """The audible frames' `roster_features` and labels. If the sound is `spoken`, it is by the first."""
    frames = analysis.frames
    distances, audible = -VQ.score_block(analysis, frames, codebooks), analysis.audible(frames)
    features = roster_features(distances, analysis.noise_cues(frames))
    return features[audible], (usable_truth(distances, 0) & spoken)[audible]


def _fit_roster_classifier(features: Floats, labels: Flags) -> NamedArrays:
    """With both classes weighted equally, as in the tree."""
    fit = LogisticRegression(class_weight="balanced", solver="newton-cholesky").fit(features, labels)
    return {"weights": fit.coef_[0].astype(np.float32), "bias": fit.intercept_.astype(np.float32)}
