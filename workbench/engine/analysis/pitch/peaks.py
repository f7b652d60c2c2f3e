"""Spectral peaks, and the mass that each brings to PreFEst's observed PDF."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.pitch.history import is_landmark, latest_landmark, recent_sum
from workbench.engine.analysis.pitch.parameters import PitchParameters
from workbench.engine.analysis.pitch.spectrum import bin_width_hz, difference_gain
from workbench.engine.arrays import Floats, Ints

_NEIGHBOURHOOD_HZ = 100  # either side of a peak
_GROWTH_LANDMARKS = 2  # 80 to 110 ms back, so that the two windows do not overlap
_LARGE_RATIO = 3.0  # in nepers: 26 dB
_FAINTEST_PEAK = -7.0  # in nepers: 61 dB below the frame's highest lie mostly side lobes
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

    A parabola through three log magnitudes places each peak. Its mass is a product of powers of cues
    that tell a voice's harmonic from noise; the paper's power spectrum is the magnitude alone, squared.
    """
    # Each frame is scaled to a top of 1: its level then drops out, and no power of it can overflow.
    scaled = magnitudes / magnitudes.max(axis=1, keepdims=True)
    np.maximum(scaled, 1e-7, out=scaled)  # below this lies the FFT's rounding
    logs = np.log(scaled)
    logs_at_landmarks = logs[is_landmark(heard)]
    average = _recent_average(logs_at_landmarks, parameters)
    earlier = logs_at_landmarks[-len(average) - _GROWTH_LANDMARKS : -_GROWTH_LANDMARKS]
    scaled, logs = scaled[-len(wanted) :], logs[-len(wanted) :]

    width_hz = bin_width_hz(parameters)
    bin_count = logs.shape[1]
    flat_logs = logs.ravel()
    rising = flat_logs[1:] > flat_logs[:-1]
    is_peak = np.zeros(logs.shape, bool)
    is_peak.ravel()[1:-1] = rising[:-1] & ~rising[1:] & (flat_logs[1:-1] > _FAINTEST_PEAK)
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

    past_places = latest_landmark(wanted)[rows] * bin_count + bins
    growth = np.clip(height - earlier.ravel()[past_places], -_LARGE_RATIO, _LARGE_RATIO)
    around = _neighbourhood_means(scaled, rows, bins, round(_NEIGHBOURHOOD_HZ / width_hz))
    log_mass = (
        parameters.magnitude_exponent * (height - np.log(difference_gain(frequency_hz)))
        + parameters.novelty_exponent * (height - average.ravel()[past_places])
        + parameters.growth_exponent * growth
        + parameters.faintness_exponent * np.minimum(height + _LARGE_RATIO, 0)
        + parameters.contrast_exponent * (height - np.log(around))
        - parameters.breadth_exponent * np.log(np.maximum(curvature, _FLATTEST_CURVATURE))
    )
    return Peaks(rows, frequency_hz, np.exp(height), np.exp(log_mass))


def _recent_average(logs_at_landmarks: Floats, parameters: PitchParameters) -> Floats:
    """The mean log spectrum of the recent past. Digital silence, all zeros here, has no say in it."""
    audible = np.asarray(logs_at_landmarks.any(axis=1, keepdims=True), np.float32)
    counts = recent_sum(audible, parameters.background_memory_s)
    return recent_sum(logs_at_landmarks, parameters.background_memory_s) / np.maximum(counts, 1)


def _neighbourhood_means(values: Floats, rows: Ints, bins: Ints, reach: int) -> Floats:
    """The mean of `values` over `reach` bins either side of each place, as far as its row goes."""
    bin_count = values.shape[1]
    padded = np.zeros((len(values), bin_count + 2 * reach), np.float32)
    padded[:, reach:-reach] = values
    # The sums for each row that start at its first `bin_count` places stay inside the row.
    sums = _moving_sums(padded.ravel(), 2 * reach + 1)[rows * padded.shape[1] + bins]
    sizes = np.minimum(np.arange(bin_count), reach) + np.minimum(np.arange(bin_count)[::-1], reach) + 1
    means: Floats = sums / sizes.astype(np.float32)[bins]
    return means


def _moving_sums(values: Floats, length: int) -> Floats:
    """Sums of every `length` neighbours, by doubling: a running total would drown the faint ones."""
    if length == 1:
        return values
    half = length // 2
    halves = _moving_sums(values, half)
    sums = halves[:-half] + halves[half:]
    return sums[:-1] + values[length - 1 :] if length % 2 else sums
