"""From a candidate on the grid to the F0 that best fits the frame's peaks."""

import numpy as np

from workbench.engine.analysis.pitch.parameters import PitchParameters
from workbench.engine.analysis.pitch.peaks import Peaks
from workbench.engine.analysis.pitch.prefest import harmonic_width_hz
from workbench.engine.arrays import Floats

_REACHES = (3.0, 1.5)  # how far from a harmonic each pass looks, in that harmonic's standard deviations


def refine(f0_hz: Floats, peaks: Peaks, parameters: PitchParameters) -> Floats:
    """Fit `peak frequency = harmonic number × F0` by reweighted least squares: (frames,) in Hz.

    A peak counts by its strength and its nearness to a harmonic, and less where harmonics are wide,
    since a moving F0 smears those. With no peak near, F0 stays.
    """
    widths_hz = harmonic_width_hz(peaks.frequency_hz, parameters)
    precision = peaks.magnitude * peaks.mass / (np.square(widths_hz) * widths_hz)
    for reach in _REACHES:
        f0_of_peak_hz = f0_hz[peaks.row]
        numbers = np.maximum(np.rint(peaks.frequency_hz / f0_of_peak_hz), 1)
        misses_hz = peaks.frequency_hz - numbers * f0_of_peak_hz
        nearness = np.square(np.maximum(1 - np.square(misses_hz / (reach * widths_hz)), 0))
        pull = numbers * nearness * precision
        moment = np.bincount(peaks.row, pull * misses_hz, len(f0_hz))
        inertia = np.bincount(peaks.row, pull * numbers, len(f0_hz))
        shifted_hz = f0_hz + (moment / (inertia + np.finfo(np.float64).tiny)).astype(np.float32)
        f0_hz = np.clip(shifted_hz, parameters.lowest_f0_hz, parameters.highest_f0_hz)
    return f0_hz
