"""The voicing decision, which PreFEst itself does not make."""

from workbench.engine.analysis.pitch.levels import Levels
from workbench.engine.analysis.pitch.parameters import PitchParameters
from workbench.engine.arrays import Flags, Floats

_DOUBT = 0.01  # no share is taken to be quite 0 or 1, so no one cue decides alone


def is_voiced(weight: Floats, certainty: Floats, levels: Levels, parameters: PitchParameters) -> Flags:
    """Whether the weight's odds, scaled by powers of three more cues, pass the threshold: (frames,).

    `certainty` is the share of the tracker's belief that lies near the chosen F0.
    """
    odds = (
        _odds(weight)
        * _odds(certainty) ** parameters.voicing_certainty_exponent
        * levels.loudness**parameters.voicing_loudness_exponent
        * levels.clearance**parameters.voicing_clearance_exponent
    )
    voiced: Flags = (odds / (1 + odds) > parameters.voicing_threshold) & (weight > 0)
    return voiced


def _odds(share: Floats) -> Floats:
    return (share + _DOUBT) / (1 + _DOUBT - share)
