"""Usable-speech classifiers that an experiment trains for itself (Iyer et al., section 5)."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.engine.analysis.detectors import DETECTORS
from workbench.engine.analysis.trained import TrainedModels, pack_arrays, unpack_arrays
from workbench.engine.arrays import Floats, NamedArrays
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.scorers.vq import VQ
from workbench.engine.speakers.setup import Setup
from workbench.engine.study.experiments.description import CellPlan, Clip
from workbench.engine.study.experiments.material import hearer
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.splits import shuffled
from workbench.engine.study.experiments.status import Status, Watcher
from workbench.engine.study.training.usable_labels import SINGLE_RIVALS, LabelledFrames, label_frames
from workbench.engine.support.parallel import in_processes

_KIND = "classifiers"
_CLASS_COUNTS = "class_counts"  # kept beside the classifiers


class SpeechClass(NamedTuple):
    """The training frames on which one detector fires (Iyer et al., section 4.2)."""

    name: str
    frames: int
    usable_percent: float | None


def train_classifiers(
    result: Result, plan: CellPlan, roster: Roster, setup: Setup, jobs: int, progress: Watcher
) -> None:
    """Label the training clips, heard in the cell's condition, and keep the fit in the result."""
    from workbench.engine.study.training.usable import fit_usable  # it imports sklearn

    experiment, whole_roster = result.experiment, plan.labelling == "whole-roster"
    if _stored(result, plan):
        return
    clips, hear = experiment.classifier_training, hearer(experiment, plan)
    trainers = {clip.speaker for clip in clips}
    codebooks = dict(zip(roster.names, roster.models_for(VQ), strict=True))

    def rival_sets(clip: Clip) -> list[Sequence[NamedArrays]]:
        if whole_roster:
            return [roster.models_for(VQ)]
        drawn = shuffled(trainers - {clip.speaker}, experiment.seed, clip.digest)[:SINGLE_RIVALS]
        return [[codebooks[name]] for name in drawn]

    tasks = ((*hear(clip), codebooks[clip.speaker], rival_sets(clip), setup) for clip in clips)
    labelled = []
    for frames in in_processes(_label_clip, tasks, jobs):
        labelled.append(frames)
        progress(Status(f"Labelling frames, {plan.labelling}", len(labelled), len(clips)))
    frames = LabelledFrames.joined(labelled)
    if frames.labels.all() or not frames.labels.any():
        cause = f"Every frame has the same {plan.labelling} label"
        raise WorkbenchError(f"{cause}, so no classifier can be trained.")
    with tempfile.TemporaryDirectory() as scratch:
        fit_usable(frames, replace(setup, models=TrainedModels(Path(scratch))), whole_roster=whole_roster)
        fitted = TrainedModels(Path(scratch)).packed() | {_CLASS_COUNTS: pack_arrays(_class_counts(frames))}
    stored = {(_KIND, name): packed for name, packed in fitted.items()}
    result.add_models(experiment.classifiers_key(plan), stored)


def packed_models(result: Result, plan: CellPlan, setup: Setup) -> dict[str, bytes]:
    """`setup`'s `.npz` files by name, with any classifiers of the cell's own in place of its."""
    own = _stored(result, plan)
    own.pop(_CLASS_COUNTS, None)
    return setup.models.packed() | own


def speech_classes(result: Result) -> list[tuple[CellPlan, list[SpeechClass]]]:
    """For each set of classifiers that is trained: a cell that uses it, and all frames and their classes."""
    experiment, found = result.experiment, []
    for plan in {experiment.classifiers_key(each): each for each in experiment.conditions}.values():
        if packed := _stored(result, plan).get(_CLASS_COUNTS):
            counts = unpack_arrays(packed)
            rows = zip(
                ("all frames", *DETECTORS), counts["frames"].tolist(), counts["usable"].tolist(), strict=True
            )
            classes = [
                SpeechClass(name, total, 100 * usable / total if total else None)
                for name, total, usable in rows
            ]
            found.append((plan, classes))
    return found


def _stored(result: Result, plan: CellPlan) -> dict[str, bytes]:
    return result.models(result.experiment.classifiers_key(plan), _KIND) if plan.labelling else {}


def _class_counts(frames: LabelledFrames) -> NamedArrays:
    members = np.column_stack([np.ones(len(frames.detections), bool), frames.detections])
    return {"frames": members.sum(axis=0), "usable": frames.labels.mean(axis=1) @ members}


def _label_clip(
    clean: Floats,
    mixture: Floats,
    own: NamedArrays,
    rival_sets: Sequence[Sequence[NamedArrays]],
    setup: Setup,
) -> LabelledFrames:
    return label_frames(replace(setup.analyse(mixture), clean=clean), own, rival_sets)
