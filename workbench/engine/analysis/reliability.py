"""Frame reliability, CM (Fujihara et al., Eq. 11)."""

import math
from dataclasses import dataclass

from workbench.engine.analysis.gmm import log_likelihoods
from workbench.engine.analysis.temporal_network import logistic
from workbench.engine.arrays import Floats, NamedArrays
from workbench.engine.support.parameter import ParameterGroup, parameter


class ReliabilityParameters(ParameterGroup):
    """Reliable frame weighting"""

    speech_prior: float = parameter(
        0.1,
        paper=0.5,
        ge=0.001,
        le=0.999,
        help="Prior of the speech GMM against the noise GMM. Lower keeps CM down on crowds and music.",
    )
    sharpness: float = parameter(
        0.8, paper=1.0, ge=0.1, le=10, help="A frame's weight in the decision is its CM to this power."
    )


@dataclass(frozen=True)
class Reliability:
    """CM's two factors, each from 0 to 1 for each frame."""

    speech_posterior: Floats
    f0_weight: Floats

    @property
    def cm(self) -> Floats:
        """(frames,): the product of the two, which is Eq. 11."""
        return self.speech_posterior * self.f0_weight


def speech_posterior(features: Floats, speech: NamedArrays, noise: NamedArrays, prior: float = 0.5) -> Floats:
    """At an even prior, `p(x|λV) / (p(x|λV) + p(x|λN))`. In logarithms, because the densities underflow."""
    as_speech, as_noise = log_likelihoods(features, [speech, noise]).T
    return logistic(as_speech - as_noise + math.log(prior / (1 - prior)))
