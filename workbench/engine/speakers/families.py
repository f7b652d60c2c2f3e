"""The kinds of speaker model. Methods that differ only in their frame weights share one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from workbench.engine.analysis.gmm import fit_gmm, log_likelihoods
from workbench.engine.analysis.usable import nearest_distances
from workbench.engine.arrays import Floats, NamedArrays
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.verifiers import CepstralVerifier, Verifier, audible_features
from workbench.engine.speakers.vq import fit_codebook


class Family(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def depends_on(self) -> tuple[str, ...]:
        """The parameter groups whose change outdates an enrolled model."""

    @property
    def slow_to_enrol(self) -> bool:
        """Worth starting worker processes for."""

    @property
    def verifier(self) -> Verifier: ...

    def enrol(self, takes: Sequence[VoiceAnalysis]) -> NamedArrays:
        """One person's model, with the verifier's arrays. It depends on no one else's."""

    def score(self, analysis: VoiceAnalysis, frames: range, models: Sequence[NamedArrays]) -> Floats:
        """(frames, models); higher is more alike."""


@dataclass(frozen=True)
class GmmFamily:
    """Fujihara et al., section 2.4: a frame's score is its log likelihood."""

    name: str
    depends_on: tuple[str, ...]
    verifier: CepstralVerifier
    slow_to_enrol: bool = True

    def enrol(self, takes: Sequence[VoiceAnalysis]) -> NamedArrays:
        features = audible_features(self.verifier.features, takes)
        mixture = fit_gmm(features, **takes[0].parameters.gmm.model_dump())
        return {**mixture, **self.verifier.enrol(takes)}

    def score(self, analysis: VoiceAnalysis, frames: range, models: Sequence[NamedArrays]) -> Floats:
        return log_likelihoods(self.verifier.features(analysis, frames, None), models)


@dataclass(frozen=True)
class VqFamily:
    """Iyer et al., section 2.2: a frame's score is minus its distance to the nearest codeword."""

    verifier: CepstralVerifier
    name: str = "vq"
    depends_on: tuple[str, ...] = ("lpcc", "vq")
    slow_to_enrol: bool = True

    def enrol(self, takes: Sequence[VoiceAnalysis]) -> NamedArrays:
        features = audible_features(VoiceAnalysis.lpcc, takes)
        codebook = fit_codebook(features, takes[0].parameters.vq.codewords)
        return {"codebook": codebook, **self.verifier.enrol(takes)}

    def score(self, analysis: VoiceAnalysis, frames: range, models: Sequence[NamedArrays]) -> Floats:
        features = analysis.lpcc(frames)
        distances = [nearest_distances(features, model["codebook"], 1) for model in models]
        return -np.concatenate(distances, axis=1)


GMM = GmmFamily("gmm", ("lpmcc", "gmm"), CepstralVerifier("gmm_world", "lpmcc", VoiceAnalysis.lpmcc))
HARMONIC_GMM = GmmFamily(
    "harmonic",
    ("pitch", "harmonics", "lpmcc", "gmm"),
    CepstralVerifier("harmonic_world", "lpmcc", VoiceAnalysis.harmonic_lpmcc),
)
VQ = VqFamily(CepstralVerifier("vq_world", "lpcc", VoiceAnalysis.lpcc))
