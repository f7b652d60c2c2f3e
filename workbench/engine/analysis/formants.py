"""Formants, as the poles of a linear predictor of the spectrum up to a ceiling.

The settings are Praat's: five formants under the ceiling, a Gaussian window that acts as one of 25 ms, and
pre-emphasis from 50 Hz. Praat resamples to twice the ceiling and uses Burg's method. Here the power spectrum
is cut at the ceiling instead, so that any frames can be analysed without their neighbours.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from workbench.engine.analysis.grid import windows
from workbench.engine.analysis.lpc import lag_basis, levinson
from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal, sample_count

FORMANT_COUNT = 5
DEFAULT_CEILING_HZ = 5500
"""It suits most women's voices, and 5000 Hz most men's."""

_WINDOW_SAMPLES = sample_count(50)
_FFT_SIZE = 1280  # its bins fall on every multiple of 100 Hz, and so on the ceiling
_EMPHASIS_FROM_HZ = 50
_EDGE_HZ = 50  # a pole this near either end of the band only tilts the spectrum
_FLOOR = 1e-9


def formants_hz(signal: Signal, frames: range, ceiling_hz: int = DEFAULT_CEILING_HZ) -> Floats:
    """(frames, FORMANT_COUNT), lowest first, and NaN where a frame has fewer. `frames` may have a step."""
    stretches = windows(signal, frames, _WINDOW_SAMPLES).astype(np.float64)
    stretches -= stretches.mean(axis=1, keepdims=True)
    bins = ceiling_hz * _FFT_SIZE // SAMPLE_RATE_HZ + 1
    spectra = np.fft.rfft(stretches * _gaussian_window(), _FFT_SIZE)[:, :bins]
    basis = lag_basis(bins, 2 * FORMANT_COUNT, math.exp(-math.pi * _EMPHASIS_FROM_HZ / ceiling_hz))
    autocorrelation = basis @ np.square(np.abs(spectra)).T  # (lags, frames)
    autocorrelation[0] = autocorrelation[0] * (1 + _FLOOR) + 1e-100
    poles = _roots(levinson(autocorrelation).T)
    found_hz = np.angle(poles) / np.pi * ceiling_hz
    found_hz[(found_hz < _EDGE_HZ) | (found_hz > ceiling_hz - _EDGE_HZ)] = np.nan
    return np.sort(found_hz, axis=1)[:, :FORMANT_COUNT]


@cache
def _gaussian_window() -> Floats:
    from_centre = (np.arange(_WINDOW_SAMPLES) - _WINDOW_SAMPLES // 2) / _WINDOW_SAMPLES
    window: Floats = np.exp(-48 * from_centre**2)
    return window


def _roots(coefficients: Floats) -> NDArray[np.complex128]:
    """(frames, order): those of each row's polynomial, as the eigenvalues of its companion matrix."""
    frame_count, order = len(coefficients), coefficients.shape[1] - 1
    companions = np.tile(np.eye(order, k=-1), (frame_count, 1, 1))
    companions[:, 0] = -coefficients[:, 1:]
    return np.asarray(np.linalg.eigvals(companions), np.complex128)
