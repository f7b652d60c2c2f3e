"""The table of methods. Each is a family of speaker models and a weight for each frame."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.families import GMM, HARMONIC_GMM, VQ, Family
from workbench.engine.speakers.setup import VoiceAnalysis


@dataclass(frozen=True)
class Method:
    name: str
    family: Family
    weigh: Callable[[VoiceAnalysis, range], Floats]
    description: str


def _equally(analysis: VoiceAnalysis, frames: range) -> Floats:
    return analysis.audible(frames).astype(np.float32)


def _by_reliability(analysis: VoiceAnalysis, frames: range) -> Floats:
    weights: Floats = analysis.reliability(frames).cm ** analysis.parameters.reliability.sharpness
    return weights


def _by_knn_label(analysis: VoiceAnalysis, frames: range) -> Floats:
    return analysis.usable_knn(frames).usable.astype(np.float32)


METHODS = {
    method.name: method
    for method in (
        Method("harmonic-weighted", HARMONIC_GMM, _by_reliability, "Harmonics, frames weighted by CM"),
        Method("harmonic", HARMONIC_GMM, _equally, "Harmonics, all frames alike"),
        Method("gmm-weighted", GMM, _by_reliability, "Whole signal, frames weighted by CM"),
        Method("gmm", GMM, _equally, "Whole signal, all frames alike"),
        Method("vq-knn", VQ, _by_knn_label, "Codebooks, on frames that the k-NN calls usable"),
        Method("vq", VQ, _equally, "Codebooks, on all frames"),
    )
}
DEFAULT_METHOD = "harmonic-weighted"


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise WorkbenchError(f"There is no method '{name}'. Choose from {', '.join(METHODS)}.")
    return METHODS[name]
