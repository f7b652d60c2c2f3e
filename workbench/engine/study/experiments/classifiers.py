"""Usable-speech classifiers that an experiment trains for itself (Iyer et al., section 5)."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.analysis.usable import usable_truth
from workbench.engine.arrays import Flags, Floats
from workbench.engine.errors import WorkbenchError
from workbench.engine.processes import in_processes
from workbench.engine.speakers.enrolment import Roster
from workbench.engine.speakers.setup import Setup
from workbench.engine.study.experiments.description import Labelling
from workbench.engine.study.experiments.material import clip_samples
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.splits import shuffled
from workbench.engine.study.experiments.status import Status, Watcher

_RIVALS = 4


def train_classifiers(
    result: Result, labelling: Labelling, roster: Roster, setup: Setup, jobs: int, progress: Watcher
) -> None:
    """Label the training speakers' frames against `roster`'s codebooks, and keep the fit in the result."""
    from workbench.engine.study.usable_training import fit_usable  # it imports sklearn

    experiment = result.experiment
    if result.models(experiment.material_key, labelling):
        return
    clips = experiment.classifier_training
    trainers = {clip.speaker for clip in clips}

    def rivals_of(speaker: str, digest: str) -> list[list[int]]:
        if labelling == "whole-roster":
            return [list(range(len(roster.names)))]
        drawn = shuffled(trainers - {speaker}, experiment.seed, digest)[:_RIVALS]
        return [[roster.names.index(name)] for name in drawn]

    tasks = (
        (
            clip_samples(clip),
            roster.names.index(clip.speaker),
            rivals_of(clip.speaker, clip.digest),
            roster,
            setup,
        )
        for clip in clips
    )
    labelled = []
    for frames in in_processes(_label_frames, tasks, jobs):
        labelled.append(frames)
        progress(Status(f"Labelling frames, {labelling}", len(labelled), len(clips)))
    features, detections, labels = map(np.concatenate, zip(*labelled, strict=True))
    if labels.all() or not labels.any():
        raise WorkbenchError(f"Every frame has the same {labelling} label, so no classifier can be trained.")
    with tempfile.TemporaryDirectory() as scratch:
        fit_usable(features, detections, labels, replace(setup, models=TrainedModels(Path(scratch))))
        fitted = {(str(labelling), name): packed for name, packed in _read_folder(Path(scratch)).items()}
    result.add_models(experiment.material_key, fitted)


def packed_models(result: Result, labelling: Labelling | None, setup: Setup) -> dict[str, bytes]:
    """`setup`'s `.npz` files by name, with the experiment's own classifiers in place of its."""
    own = result.models(result.experiment.material_key, labelling) if labelling else {}
    return {**_read_folder(setup.models.folder), **own}


def _read_folder(folder: Path) -> dict[str, bytes]:
    return {path.stem: path.read_bytes() for path in folder.glob("*.npz")}


def _label_frames(
    samples: Floats, own: int, rivals: Sequence[Sequence[int]], roster: Roster, setup: Setup
) -> tuple[Floats, Flags, Flags]:
    """Cepstra, detections, and a column of Eq. 1's labels for each set of rivals."""
    analysis = setup.analyse(samples)
    frames, audible = analysis.frames, analysis.audible(analysis.frames)
    labels = [
        usable_truth(-roster.family.score(analysis, frames, [roster.models[row] for row in (own, *rows)]), 0)
        for rows in rivals
    ]
    return analysis.lpcc(frames)[audible], analysis.detectors(frames)[audible], np.stack(labels, 1)[audible]
