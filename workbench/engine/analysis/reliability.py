"""Frame reliability, CM (Fujihara et al., Eq. 11)."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.gmm import log_likelihoods
from workbench.engine.arrays import Floats, NamedArrays
from workbench.engine.parameter import ParameterGroup, parameter


class ReliabilityParameters(ParameterGroup):
    """Reliable frame weighting"""

    sharpness: float = parameter(
        1.0, paper=1.0, ge=0.1, le=10, help="A frame's weight in the decision is its CM to this power."
    )


@dataclass(frozen=True)
class Reliability:
    """CM's two factors, each from 0 to 1 for each frame."""

    speech_posterior: Floats
    f0_weight: Floats

    @property
    def cm(self) -> Floats:
        return self.speech_posterior * self.f0_weight


def speech_posterior(features: Floats, speech: NamedArrays, noise: NamedArrays) -> Floats:
    """`p(x|λV) / (p(x|λV) + p(x|λN))`, from the logarithms because the densities underflow."""
    as_speech, as_noise = log_likelihoods(features, [speech, noise]).T
    posterior: Floats = 0.5 + 0.5 * np.tanh((as_speech - as_noise) / 2)
    return posterior
