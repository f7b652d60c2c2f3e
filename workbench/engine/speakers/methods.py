"""What a method is, and those that are built in. `registry` lists them with any from outside."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.engine.analysis.pipeline import ANALYSIS_VERSION
from workbench.engine.arrays import Floats
from workbench.engine.speakers.scorers.adaptive.noise_estimate import frame_weights
from workbench.engine.speakers.scorers.adaptive.scorer import ADAPTIVE
from workbench.engine.speakers.scorers.encoder.scorer import ENCODER
from workbench.engine.speakers.scorers.gmm import GMM, HARMONIC_GMM
from workbench.engine.speakers.scorers.protocol import Scorer, Weighting, equally
from workbench.engine.speakers.scorers.vq import VQ
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.support.digests import digest_of

CM_GROUPS = ("pitch", "harmonics", "reliability")
"""The parameter groups that CM rests on."""


@dataclass(frozen=True, repr=False)
class Method:
    """Scorers, a weight for each frame, and the back end that was trained on them."""

    name: str
    scorers: tuple[Scorer, ...]
    """With several, the back end learns how far to trust each."""
    weigh: Weighting = equally
    description: str = ""
    version: str = "1"
    """Change it whenever `weigh` would give other weights. Each scorer has a version of its own."""
    needs: Literal["clean", "true_speaker"] | None = None
    """What an upper bound must be told: the field of `Analysis` that gives its F0, or its usable frames."""
    calibrated_as: str | None = None
    """A built-in method with the same scorers, whose back end serves."""
    relative_weights: bool = False
    """Its weights only compare frames. Otherwise a frame of weight 0.1 is a tenth of a frame of speech."""
    reads: tuple[str, ...] = ()
    """The parameter groups that it reads, besides its scorers' `depends_on`."""

    def __repr__(self) -> str:
        return f"Method({self.name!r}: {self.description})" if self.description else f"Method({self.name!r})"

    @property
    def key(self) -> str:
        """Methods with the same key give the same scores."""
        scorers = [scorer.key for scorer in self.scorers]
        return digest_of(ANALYSIS_VERSION, self.name, self.version, scorers)[:16]

    @property
    def parameter_groups(self) -> set[str]:
        """Those whose parameters can change its results."""
        of_scorers = (group for scorer in self.scorers for group in scorer.depends_on)
        return {"decision", "enrolment", *self.reads, *of_scorers}


def _by_reliability(analysis: VoiceAnalysis, frames: range) -> Floats:
    weights: Floats = analysis.reliability(frames).cm ** analysis.parameters.reliability.sharpness
    return weights


def _by_knn_label(analysis: VoiceAnalysis, frames: range) -> Floats:
    return analysis.usable_knn(frames).usable.astype(np.float32)


def _by_tree_label(analysis: VoiceAnalysis, frames: range) -> Floats:
    return analysis.usable_tree(frames).usable.astype(np.float32)


BUILT_IN = (
    Method(
        "fused",
        (ENCODER, ADAPTIVE),
        frame_weights,
        "The neural encoder and the adaptive method, each trusted where it is good",
        reads=("adaptive",),
        relative_weights=True,
    ),
    Method("neural", (ENCODER,), equally, "A neural speaker encoder, CAM++"),
    Method(
        "adaptive",
        (ADAPTIVE,),
        frame_weights,
        "Speaker models moved into the noise that is heard",
        reads=("adaptive",),
        relative_weights=True,
    ),
    Method(
        "harmonic-weighted",
        (HARMONIC_GMM,),
        _by_reliability,
        "Harmonics, frames weighted by CM",
        reads=CM_GROUPS,
    ),
    Method("harmonic", (HARMONIC_GMM,), equally, "Harmonics, all frames alike"),
    Method("gmm-weighted", (GMM,), _by_reliability, "Whole signal, frames weighted by CM", reads=CM_GROUPS),
    Method("gmm", (GMM,), equally, "Whole signal, all frames alike"),
    Method(
        "vq-knn", (VQ,), _by_knn_label, "Codebooks, on frames that the k-NN calls usable", reads=("usable",)
    ),
    Method(
        "vq-tree",
        (VQ,),
        _by_tree_label,
        "Codebooks, on frames that the decision tree calls usable",
        reads=("usable",),
    ),
    Method("vq", (VQ,), equally, "Codebooks, on all frames"),
    Method(
        "harmonic-clean-f0",
        (HARMONIC_GMM,),
        equally,
        "Upper bound: harmonics at the clean signal's F0",
        needs="clean",
        calibrated_as="harmonic",
    ),
    Method(
        "vq-oracle",
        (VQ,),
        equally,
        "Upper bound: codebooks, on the frames that truly are usable",
        needs="true_speaker",
        calibrated_as="vq",
    ),
)
