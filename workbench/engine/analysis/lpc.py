"""Linear prediction by the autocorrelation method (Fujihara et al., Eq. 10)."""

from functools import cache

import numpy as np

from workbench.engine.analysis.grid import windows
from workbench.engine.analysis.spectrum import fft_size, power_spectra
from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal, sample_count


def lpc(
    signal: Signal, frames: range, *, window_ms: float, order: int, pre_emphasis: float, floor_db: float
) -> Floats:
    """(frames, order + 1) coefficients of `A(z) = 1 + a₁z⁻¹ + …`, the inverse of the vocal tract's filter.

    `floor_db` adds white noise that far from each frame's own power. Silence gives `A(z) = 1`.
    """
    length = sample_count(window_ms)
    size = fft_size(length + order + 1)
    power = power_spectra(windows(signal, frames, length), size)
    autocorrelation = lag_basis(size // 2 + 1, order, pre_emphasis) @ power.T.astype(np.float64)
    autocorrelation[0] = autocorrelation[0] * (1 + 10 ** (floor_db / 10)) + 1e-100
    return levinson(autocorrelation).T


def envelopes(coefficients: Floats, frequencies_hz: Floats) -> Floats:
    """(frames, frequencies) power responses `1 / |A|²`."""
    angles = np.outer(np.arange(coefficients.shape[1]), 2 * np.pi * frequencies_hz / SAMPLE_RATE_HZ)
    coefficients = coefficients.astype(np.float32)
    real = coefficients @ np.cos(angles).astype(np.float32)
    imaginary = coefficients @ np.sin(angles).astype(np.float32)
    response: Floats = 1 / (real * real + imaginary * imaginary + np.float32(1e-12))
    return response


@cache
def lag_basis(bins: int, order: int, pre_emphasis: float) -> Floats:
    """(order + 1, bins): takes powers from 0 to half the rate to their pre-emphasised autocorrelation."""
    angles = np.linspace(0, np.pi, bins)
    gains = 1 + pre_emphasis**2 - 2 * pre_emphasis * np.cos(angles)
    gains[[0, -1]] /= 2
    basis: Floats = np.cos(np.outer(np.arange(order + 1), angles)) * gains
    return basis


def levinson(autocorrelation: Floats) -> Floats:
    """Levinson–Durbin on (lags, frames), for all frames at once.

    The recursion and its signs are as in SPTK's reference for `LevinsonDurbinRecursion`.
    """
    coefficients = np.zeros_like(autocorrelation)
    coefficients[0] = 1
    error = autocorrelation[0].copy()
    for order in range(1, len(autocorrelation)):
        reflection = -np.einsum("ij,ij->j", coefficients[:order], autocorrelation[order:0:-1]) / error
        coefficients[1 : order + 1] += reflection * coefficients[order - 1 :: -1]
        error *= 1 - reflection**2
    return coefficients
