"""Spectral peaks, and the mass that each brings to PreFEst's observed PDF."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.pitch.history import is_landmark, latest_landmark, recent_sum
from workbench.engine.analysis.pitch.parameters import PitchParameters
from workbench.engine.analysis.pitch.spectrum import bin_width_hz, difference_gain
from workbench.engine.arrays import Floats, Ints

_NEIGHBOURHOOD_HZ = 100  # either side of a peak
_FLATTEST_CURVATURE = 0.02  # in nepers per bin²: keeps a ripple on a plateau from passing as very broad


@dataclass(frozen=True)
class Peaks:
    """The peaks of many frames in one list, by frame and then by frequency: (peaks,) each."""

    row: Ints
    frequency_hz: Floats
    magnitude: Floats
    """Against the frame's highest bin, in the differenced signal."""
    mass: Floats
    """Before the band-pass, and up to a factor for each frame."""

    def of_rows(self, rows: range) -> "Peaks":
        """The peaks of some frames, with those frames numbered from 0."""
        kept = slice(*np.searchsorted(self.row, [rows.start, rows.stop]))
        return Peaks(
            self.row[kept] - rows.start, self.frequency_hz[kept], self.magnitude[kept], self.mass[kept]
        )


def find_peaks(magnitudes: Floats, heard: Ints, wanted: Ints, parameters: PitchParameters) -> Peaks:
    """The peaks of the `wanted` frames, from spectra of those frames with their history, `heard`.

    A parabola through three log magnitudes places each peak. Its mass is a product of powers of its
    magnitude, its height over the recent average spectrum, its height over its neighbourhood and its
    breadth; the paper's power spectrum is the first alone, squared.
    """
    # Each frame is scaled to a top of 1: its level then drops out, and no power of it can overflow.
    scaled = magnitudes / magnitudes.max(axis=1, keepdims=True)
    np.maximum(scaled, 1e-7, out=scaled)  # below this lies the FFT's rounding
    logs = np.log(scaled)
    average = _recent_average(logs[is_landmark(heard)], parameters)
    scaled, logs = scaled[-len(wanted) :], logs[-len(wanted) :]

    width_hz = bin_width_hz(parameters)
    bin_count = logs.shape[1]
    flat_logs = logs.ravel()
    rising = flat_logs[1:] > flat_logs[:-1]
    is_peak = np.zeros(logs.shape, bool)
    is_peak.ravel()[1:-1] = rising[:-1] & ~rising[1:]
    is_peak[:, : max(1, int(parameters.band_start_hz / width_hz))] = is_peak[:, -1] = False
    places = np.flatnonzero(is_peak)
    rows = places // bin_count
    bins = places - rows * bin_count

    top = flat_logs[places]
    rise, fall = top - flat_logs[places - 1], top - flat_logs[places + 1]
    curvature = rise + fall
    offset = 0.5 * (rise - fall) / curvature
    frequency_hz = (bins.astype(np.float32) + offset) * width_hz
    height = top + 0.25 * (rise - fall) * offset

    usual = average.ravel()[latest_landmark(wanted)[rows] * bin_count + bins]
    around = _neighbourhood_means(scaled, round(_NEIGHBOURHOOD_HZ / width_hz)).ravel()[places]
    log_mass = (
        parameters.magnitude_exponent * (height - np.log(difference_gain(frequency_hz)))
        + parameters.novelty_exponent * (height - usual)
        + parameters.contrast_exponent * (height - np.log(around))
        - parameters.breadth_exponent * np.log(np.maximum(curvature, _FLATTEST_CURVATURE))
    )
    return Peaks(rows, frequency_hz, np.exp(height), np.exp(log_mass))


def _recent_average(logs_at_landmarks: Floats, parameters: PitchParameters) -> Floats:
    """The mean log spectrum of the recent past. Digital silence, all zeros here, has no say in it."""
    audible = np.asarray(logs_at_landmarks.any(axis=1, keepdims=True), np.float32)
    counts = recent_sum(audible, parameters.background_memory_s)
    return recent_sum(logs_at_landmarks, parameters.background_memory_s) / np.maximum(counts, 1)


def _neighbourhood_means(values: Floats, reach: int) -> Floats:
    """Moving averages along each row, over `reach` columns either side."""
    columns = np.arange(values.shape[1])
    near = (np.abs(columns[:, None] - columns) <= reach).astype(np.float32)
    means: Floats = values @ (near / near.sum(axis=0))
    return means
