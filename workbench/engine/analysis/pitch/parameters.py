"""The constants of F0 estimation. docs/f0.md shows where each one enters."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from workbench.engine.arrays import Floats
from workbench.engine.support.parameter import ParameterGroup, parameter

CENTS_PER_OCTAVE = 1200
_FEWEST_HARMONICS = 4


class PitchParameters(ParameterGroup):
    """F0 (PreFEst)"""

    lowest_f0_hz: float = parameter(65.0, unit="Hz", ge=40, le=500, help="Lowest F0 considered.")
    highest_f0_hz: float = parameter(
        420.0, unit="Hz", ge=100, le=1500, help="Highest F0 considered. Raise it for children and singing."
    )
    candidate_step_cents: float = parameter(
        40.0, paper=10.0, printed=False, unit="cents", ge=5, le=50, help="Spacing of the F0 candidates."
    )

    window_ms: float = parameter(
        70.0, paper=160.0, unit="ms", ge=20, le=250, help="Length of the F0 analysis window."
    )
    window_shape: Literal["hann", "hamming"] = parameter(
        "hann", paper="hamming", help="Shape of the F0 analysis window."
    )

    band_start_hz: float = parameter(
        40.0, paper=50.0, printed=False, unit="Hz", ge=20, le=1000, help="The band-pass is zero below this."
    )
    band_flat_from_hz: float = parameter(
        200.0,
        paper=100.0,
        printed=False,
        unit="Hz",
        ge=30,
        le=2000,
        help="Where the band-pass has finished rising.",
    )
    band_flat_to_hz: float = parameter(
        420.0,
        paper=3000.0,
        printed=False,
        unit="Hz",
        ge=100,
        le=7000,
        help="Where the band-pass starts to fall, if that is above the highest F0.",
    )
    band_stop_hz: float = parameter(
        2000.0,
        paper=4200.0,
        printed=False,
        unit="Hz",
        ge=500,
        le=7500,
        help="The band-pass is zero above this, or above four times the highest F0 if that is more.",
    )
    band_fall_exponent: float = parameter(
        2.1,
        paper=0.0,
        printed=False,
        ge=0,
        le=4,
        help="Above its flat part the band-pass also falls as frequency to this power.",
    )

    magnitude_exponent: float = parameter(
        0.22, paper=2.0, ge=0, le=2, help="Power of a peak's magnitude in its mass: 2 is the power spectrum."
    )
    novelty_exponent: float = parameter(
        0.2,
        paper=0.0,
        ge=0,
        le=2,
        help="Power of a peak's height over the recent average spectrum. Discounts steady noise and hum.",
    )
    growth_exponent: float = parameter(
        0.22,
        paper=0.0,
        ge=0,
        le=2,
        help="Power of a peak's growth over the last tenth of a second. Discounts held notes and echoes.",
    )
    contrast_exponent: float = parameter(
        1.0, paper=0.0, ge=0, le=2, help="Power of a peak's height over the spectrum around it."
    )
    breadth_exponent: float = parameter(
        0.7,
        paper=0.0,
        ge=0,
        le=2,
        help="Power of a peak's breadth. Discounts side lobes and tones that are steadier than a voice.",
    )
    faintness_exponent: float = parameter(
        0.45,
        paper=0.0,
        ge=0,
        le=2,
        help="Further power of a peak's magnitude where it is more than 26 dB below the frame's highest.",
    )
    background_memory_s: float = parameter(
        1.28, unit="s", ge=0.2, le=5, help="How far back the average spectrum and the range of levels reach."
    )

    harmonic_count: int = parameter(16, ge=1, le=40, help="Harmonics in each tone model.")
    harmonic_taper: float = parameter(
        5.5,
        unit="harmonics",
        ge=1,
        le=100,
        help="Standard deviation of the Gaussian that tapers a tone model's harmonics.",
    )
    harmonic_fall_exponent: float = parameter(
        0.1, paper=0.0, printed=False, ge=0, le=2, help="Harmonics also fall as their number to this power."
    )
    harmonic_width_cents: float = parameter(
        30.0,
        paper=17.0,
        printed=False,
        unit="cents",
        ge=5,
        le=60,
        help="Standard deviation of a harmonic: the part that grows with it.",
    )
    harmonic_width_hz: float = parameter(
        3.0,
        paper=0.1,
        printed=False,
        unit="Hz",
        ge=0.1,
        le=20,
        help="Standard deviation of a harmonic: the part that is the same for all.",
    )
    noise_share: float = parameter(
        0.63, paper=0.0, ge=0, le=0.99, help="Starting weight of a flat noise model among the tone models."
    )
    em_iterations: int = parameter(2, paper=20, printed=False, ge=1, le=100, help="EM steps in each frame.")
    em_step_exponent: float = parameter(
        3.2,
        paper=1.0,
        ge=0.5,
        le=4,
        help="Power of each EM update. 1 is plain EM; more goes further in a few steps but may oscillate.",
    )
    weight_span_cents: float = parameter(
        100.0,
        unit="cents",
        ge=25,
        le=200,
        help="A frame's weight is the F0 PDF's mass within this distance of its F0.",
    )

    tracking: bool = parameter(
        True, paper=False, help="Follow F0 over time, rather than take each frame's most likely F0."
    )
    look_ahead_frames: int = parameter(
        4, unit="frames", ge=0, le=30, help="Later frames that tracking hears before it decides on a frame."
    )
    glide_cents: float = parameter(
        65.0, unit="cents", ge=10, le=600, help="Mean change of F0 from one frame to the next, in tracking."
    )
    jump_probability: float = parameter(
        0.01, ge=1e-6, le=1, help="Chance that the tracked F0 leaps anywhere in its range between two frames."
    )
    evidence_exponent: float = parameter(
        0.95, ge=0.05, le=4, help="How far tracking trusts one frame's F0 PDF against continuity."
    )
    pdf_floor: float = parameter(
        0.0014, ge=1e-6, le=1, help="Tracking takes F0 PDF masses below this, per 30 cents, as alike."
    )
    loudness_trust_exponent: float = parameter(
        0.4, ge=0, le=2, help="Trust follows a frame's level against the recent loudest, to this power."
    )
    clearance_trust_exponent: float = parameter(
        0.2, ge=0, le=2, help="Trust follows a frame's level over the recent quietest, to this power."
    )
    range_exponent: float = parameter(
        0.4, ge=0, le=2, help="How strongly tracking prefers the voice's recent range of F0. 0 turns it off."
    )
    range_width_cents: float = parameter(
        540.0, unit="cents", ge=50, le=2400, help="Standard deviation of that range around each recent F0."
    )
    range_memory_s: float = parameter(
        1.28, unit="s", ge=0.1, le=10, help="How far back the voice's range of F0 is remembered."
    )

    voicing_threshold: float = parameter(
        0.7,
        paper=0.5,
        printed=False,
        ge=0,
        le=1,
        help="A frame is voiced when its weight, adjusted by the three cues below, is above this.",
    )
    voicing_certainty_exponent: float = parameter(
        0.5,
        paper=0.0,
        printed=False,
        ge=0,
        le=2,
        help="How much the tracker's certainty of F0 counts in voicing.",
    )
    voicing_loudness_exponent: float = parameter(
        1.0,
        paper=0.0,
        printed=False,
        ge=0,
        le=2,
        help="How much the level against the recent loudest counts in voicing.",
    )
    voicing_clearance_exponent: float = parameter(
        0.6,
        paper=0.0,
        printed=False,
        ge=0,
        le=2,
        help="How much the level over the recent quietest counts in voicing.",
    )

    @model_validator(mode="after")
    def _ranges_are_in_order(self) -> Self:
        if self.highest_f0_hz < 1.25 * self.lowest_f0_hz:
            raise ValueError("highest_f0_hz must be at least 1.25 times lowest_f0_hz")
        if not self.band_start_hz < self.band_flat_from_hz <= self.band_flat_to_hz < self.band_stop_hz:
            raise ValueError(
                "the band-pass needs band_start_hz < band_flat_from_hz <= band_flat_to_hz < band_stop_hz"
            )
        if self.harmonic_count * self.lowest_f0_hz <= self.band_start_hz:
            raise ValueError("harmonic_count times lowest_f0_hz must reach above band_start_hz")
        return self


def band_corners_hz(parameters: PitchParameters) -> tuple[float, float, float, float]:
    """The band-pass's four corners. The upper two give way to a raised F0 ceiling."""
    return (
        parameters.band_start_hz,
        parameters.band_flat_from_hz,
        max(parameters.band_flat_to_hz, parameters.highest_f0_hz),
        max(parameters.band_stop_hz, _FEWEST_HARMONICS * parameters.highest_f0_hz),
    )


def candidate_f0s_hz(parameters: PitchParameters) -> Floats:
    """The F0s that have a tone model, in equal steps of cents from the lowest: (candidates,) float32."""
    steps_per_octave = CENTS_PER_OCTAVE / parameters.candidate_step_cents
    last = int(steps_per_octave * np.log2(parameters.highest_f0_hz / parameters.lowest_f0_hz))
    return (parameters.lowest_f0_hz * np.exp2(np.arange(last + 1) / steps_per_octave)).astype(np.float32)
