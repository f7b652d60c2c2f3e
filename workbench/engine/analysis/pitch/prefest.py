"""PreFEst's core: observed PDF, tone models and EM (Fujihara et al. 2006, Eqs. 1–4, after Goto)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from workbench.engine.analysis.pitch.parameters import (
    CENTS_PER_OCTAVE,
    PitchParameters,
    band_corners_hz,
    candidate_f0s_hz,
)
from workbench.engine.analysis.pitch.peaks import Peaks
from workbench.engine.arrays import Floats

_CELL_WIDTH = 1.4  # in standard deviations of a harmonic
_NEGLIGIBLE = 1e-12  # keeps quotients finite, and products clear of slow subnormal numbers


@dataclass(frozen=True)
class _Mixture:
    """The models that explain an observed PDF: a tone model for each candidate, then the noise model."""

    cell_hz: Floats
    band_pass: Floats
    """Both (cells,)."""
    pdfs: Floats
    """p(x|F), (models, cells)."""
    starting_weights: Floats
    """(models,)"""


@dataclass(frozen=True)
class ToneFit:
    """One frame's F0 PDF, and over `frequencies_hz` its observed PDF and the weighted sum of tone models."""

    candidates_hz: Floats
    f0_pdf: Floats
    frequencies_hz: Floats
    observed: Floats
    fitted: Floats


def fit_f0_pdf(peaks: Peaks, frame_count: int, parameters: PitchParameters) -> Floats:
    """w(F) of Eq. 2 as a mass for each candidate: (frames, candidates) float32.

    A row sums to 1 less the noise model's weight, and to 0 if the frame has no peak in the band.
    """
    mixture = _mixture(parameters)
    observed = _observed_pdf(peaks, frame_count, mixture.band_pass, parameters)
    weights = mixture.starting_weights
    for _ in range(parameters.em_iterations):
        update = (observed / (weights @ mixture.pdfs + _NEGLIGIBLE)) @ mixture.pdfs.T
        if parameters.em_step_exponent != 1:
            np.clip(update, 1e-4, 1e4, out=update)
            update = np.exp(parameters.em_step_exponent * np.log(update))
        update *= weights
        weights = update / (update.sum(axis=1, keepdims=True) + _NEGLIGIBLE)
        weights *= weights > _NEGLIGIBLE
    return weights[:, :-1] * observed.any(axis=1, keepdims=True)


def explain_fit(peaks: Peaks, parameters: PitchParameters) -> ToneFit:
    """For the peaks of one frame."""
    mixture, pdf = _mixture(parameters), fit_f0_pdf(peaks, 1, parameters)[0]
    observed = _observed_pdf(peaks, 1, mixture.band_pass, parameters)[0]
    return ToneFit(candidate_f0s_hz(parameters), pdf, mixture.cell_hz, observed, pdf @ mixture.pdfs[:-1])


def harmonic_width_hz(frequency_hz: Floats, parameters: PitchParameters) -> Floats:
    """The standard deviation of a tone model's harmonic at each frequency."""
    return np.sqrt((_relative_width(parameters) * frequency_hz) ** 2 + parameters.harmonic_width_hz**2)


def _relative_width(parameters: PitchParameters) -> float:
    return float(2 ** (parameters.harmonic_width_cents / CENTS_PER_OCTAVE) - 1)


def _cell_position(frequency_hz: Floats, parameters: PitchParameters) -> Floats:
    """The frequency axis x, in cells: the integral of 1 / `harmonic_width_hz`.

    Every harmonic is equally wide on it. With widths in cents alone it is the paper's axis of cents.
    """
    relative = _relative_width(parameters)
    widths: Floats = np.arcsinh(frequency_hz * (relative / parameters.harmonic_width_hz)) / relative
    return widths / _CELL_WIDTH


def _observed_pdf(peaks: Peaks, frame_count: int, band_pass: Floats, parameters: PitchParameters) -> Floats:
    """Eq. 1, with each peak's mass shared between its two nearest cells: (frames, cells)."""
    position = _cell_position(peaks.frequency_hz, parameters)
    below = np.floor(position)
    upper_mass = peaks.mass * (position - below)
    places = peaks.row * len(band_pass) + below.astype(np.intp)
    observed = np.zeros((frame_count, len(band_pass)), np.float32)
    np.add.at(observed.ravel(), places, peaks.mass - upper_mass)
    np.add.at(observed.ravel(), places + 1, upper_mass)
    observed *= band_pass
    observed /= np.maximum(observed.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return observed


@lru_cache(maxsize=8)
def _mixture(parameters: PitchParameters) -> _Mixture:
    dense_hz = np.geomspace(0.01, band_corners_hz(parameters)[-1], 4096)
    dense_positions = _cell_position(dense_hz, parameters)
    cells = np.arange(int(dense_positions[-1]) + 2)
    cell_hz = np.interp(cells, dense_positions, dense_hz)
    band_pass = _band_pass(cell_hz, parameters)

    f0s_hz = candidate_f0s_hz(parameters)
    tones = np.zeros((len(f0s_hz), len(cells)))
    for number in range(1, parameters.harmonic_count + 1):
        log_height = -0.5 * ((number - 1) / parameters.harmonic_taper) ** 2
        log_height -= parameters.harmonic_fall_exponent * np.log(number)
        deviations = (cells - _cell_position(number * f0s_hz, parameters)[:, None]) * _CELL_WIDTH
        tones += np.exp(log_height - 0.5 * deviations**2)
    noise = band_pass * harmonic_width_hz(cell_hz, parameters)  # flat in Hz, seen through the band-pass

    pdfs = np.vstack([tones, noise])
    pdfs /= pdfs.sum(axis=1, keepdims=True) + _NEGLIGIBLE
    pdfs[pdfs < _NEGLIGIBLE] = 0
    tone_weights = np.full(len(f0s_hz), (1 - parameters.noise_share) / len(f0s_hz))
    weights = np.append(tone_weights, parameters.noise_share)
    return _Mixture(
        cell_hz, band_pass.astype(np.float32), pdfs.astype(np.float32), weights.astype(np.float32)
    )


def _band_pass(frequency_hz: Floats, parameters: PitchParameters) -> Floats:
    """BPF(x) of Eq. 1: a trapezoid whose upper slope may sag as a power of frequency."""
    corners_hz = band_corners_hz(parameters)
    sag = np.minimum(corners_hz[2] / frequency_hz, 1) ** parameters.band_fall_exponent
    response: Floats = np.interp(frequency_hz, corners_hz, [0, 1, 1, 0]) * sag
    return response
