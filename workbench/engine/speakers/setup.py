"""A preset, a user's changes to it, and the trained models that go with it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from workbench.engine.analysis.noise_cues import VOICE_NETWORK
from workbench.engine.analysis.pipeline import Analysis
from workbench.engine.analysis.roster_usable import ROSTER_CLASSIFIER
from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.audio.signal import Signal, read_only
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import RESOURCES
from workbench.engine.speakers.parameters import Parameters
from workbench.engine.support.names import did_you_mean
from workbench.engine.support.parameter import Declaration, declarations

PRESETS = ("default", "paper")
SHIPPED_MODELS = RESOURCES / "models"

VoiceAnalysis = Analysis[Parameters]


@dataclass(frozen=True)
class Setup:
    """All that a result depends on, besides the audio."""

    parameters: Parameters
    models: TrainedModels

    def enrolment_settings(self, groups: Iterable[str]) -> dict[str, Any]:
        """The parameters that a speaker model rests on, if its scorer `depends_on` these groups."""
        return self.parameters.model_dump(include={"enrolment", *groups})

    def analyse(self, signal: Signal) -> VoiceAnalysis:
        """`signal` is mono at 16 kHz. Nothing is computed until a track is asked for."""
        if isinstance(signal, str | PathLike | list | tuple) or not hasattr(signal, "__getitem__"):
            raise WorkbenchError(f"An analysis takes an array of samples, not a {type(signal).__name__}.")
        if not len(signal):
            raise WorkbenchError("The signal is empty.")
        if isinstance(signal, np.ndarray) and not (signal.ndim == 1 and np.isfinite(signal).all()):
            raise WorkbenchError("The signal must be one channel of finite samples.")
        if isinstance(signal, np.ndarray) and signal.flags.writeable:
            signal = read_only(signal.astype(np.float32))  # a later change would not reach the cached stages
        return Analysis(signal, self.parameters, self.models)


def load_setup(
    preset: str = "default",
    changes: Mapping[str, Any] | None = None,
    *,
    models_folder: str | PathLike[str] | None = None,
) -> Setup:
    """`changes` maps names such as "harmonics.count" to values, or to their text.

    `models_folder` is the output of `workbench train`; without it the shipped models serve.
    """
    parameters = preset_parameters(preset, changes or {})
    if models_folder is None:
        return Setup(parameters, _shipped_models(preset))
    if not (Path(models_folder) / preset).is_dir():
        raise WorkbenchError(f"{models_folder} holds no models for the preset '{preset}'.")
    return Setup(parameters, completed(TrainedModels(Path(models_folder) / preset), preset))


def completed(own: TrainedModels, preset: str) -> TrainedModels:
    """A user's models, with shipped ones where an earlier release or a run without the encoder made none.

    Models with no back ends at all borrow the UBMs too. Under another UBM, a back end names strangers.
    """
    shipped = _shipped_models(preset).packed()
    wanted = [name for name in shipped if is_borrowable(name) and name not in own]
    if "backend_adaptive" in wanted:
        wanted += [name for name in shipped if name.endswith("_world")]
    if not wanted:
        return own
    return TrainedModels(own.folder, own.packed() | {name: shipped[name] for name in wanted})


def is_borrowable(name: str) -> bool:
    """Whether a folder of trained models may lack this one."""
    added_later = (
        "speech_detector",
        "overlap_detector",
        "encoder",
        "eigenvoices",
        VOICE_NETWORK,
        ROSTER_CLASSIFIER,
    )
    return name in added_later or name.startswith("backend_")


@cache
def _shipped_models(preset: str) -> TrainedModels:
    return TrainedModels(SHIPPED_MODELS / preset)


@cache
def all_declarations() -> dict[str, Declaration]:
    """Every parameter's declaration, by a name such as "harmonics.count"."""
    return {declared.name: declared for declared in declarations(Parameters)}


def preset_parameters(preset: str, changes: Mapping[str, Any]) -> Parameters:
    """A preset with `changes` as in `load_setup`. A wrong name or value raises `WorkbenchError`."""
    if preset not in PRESETS:
        raise WorkbenchError(f"There is no preset '{preset}'. Choose {' or '.join(PRESETS)}.")
    declared = all_declarations()
    for name in changes:
        if name not in declared:
            advice = did_you_mean(name, declared) or "`workbench parameters` lists them."
            raise WorkbenchError(f"There is no parameter '{name}'. {advice}")
    groups: dict[str, dict[str, Any]] = {}
    for name, declaration in declared.items():
        value = changes.get(name, declaration.paper if preset == "paper" else declaration.default)
        groups.setdefault(declaration.group, {})[declaration.field] = value
    try:
        return Parameters.model_validate(groups)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
        raise WorkbenchError(f"Cannot set {'.'.join(map(str, fault['loc']))}: {reason}.") from None
