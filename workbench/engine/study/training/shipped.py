"""Rebuilds every shipped model from background speech, development speech and training noises."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.speakers.methods import BUILT_IN, Method
from workbench.engine.speakers.registry import can_run
from workbench.engine.speakers.setup import PRESETS, Setup, preset_parameters
from workbench.engine.study.training.backend import FOR_DEFAULTS, FOR_PAPERS, is_from_papers, train_backends
from workbench.engine.study.training.eigenvoices import train_eigenvoices
from workbench.engine.study.training.encoder import train_encoder
from workbench.engine.study.training.material import Material
from workbench.engine.study.training.reliability import train_reliability
from workbench.engine.study.training.speech_detector import train_speech_detector
from workbench.engine.study.training.ubm import train_ubms
from workbench.engine.study.training.usable import train_usable
from workbench.engine.study.training.usable_voice import train_usable_voice
from workbench.engine.support.progress import Progress, ignore_progress, part_of, steps

Trainer = Callable[[Setup, Progress], None]
"""Saves into `setup.models`, where later trainers find its work."""


def train_shipped_models(
    material: Material,
    folder: Path,
    *,
    presets: Sequence[str] = PRESETS,
    changes: Mapping[str, Any] | None = None,
    progress: Progress = ignore_progress,
) -> None:
    """Write `folder/<preset>/*.npz`. Without the encoder, its methods get no back end of their own."""
    first, *others = (
        Setup(preset_parameters(name, changes or {}), TrainedModels(folder / name)) for name in presets
    )
    for trainer, step in steps(_for_every_preset(material), part_of(progress, 0, 0.6)):
        trainer(first, step)
    for setup in others:
        first.models.copy_to(setup.models.folder)
    for setup, of_preset in steps([first, *others], part_of(progress, 0.6, 1)):
        for trainer, step in steps(_for_each_preset(material), of_preset):
            trainer(setup, step)


def _for_every_preset(material: Material) -> list[Trainer]:
    """The presets differ only in the papers' parameters, which these models do not use."""
    methods, everyone = _methods(from_papers=False), material.everyone
    return [
        partial(train_speech_detector, everyone),
        partial(train_usable_voice, everyone),
        partial(train_encoder, everyone),
        partial(train_ubms, methods, material.background),
        partial(train_eigenvoices, material),
        partial(train_backends, methods, FOR_DEFAULTS, material),
    ]


def _for_each_preset(material: Material) -> list[Trainer]:
    methods = _methods(from_papers=True)
    return [
        partial(train_ubms, methods, material.background),
        partial(train_reliability, material.background),
        partial(train_usable, material.background),
        partial(train_backends, methods, FOR_PAPERS, material),
    ]


def _methods(*, from_papers: bool) -> list[Method]:
    with_own_backend = (each for each in BUILT_IN if can_run(each) and not each.calibrated_as)
    return [each for each in with_own_backend if is_from_papers(each) == from_papers]
