"""The short-time spectrum that PreFEst looks at."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbench.engine.analysis.grid import HOP_SAMPLES
from workbench.engine.analysis.pitch.parameters import PitchParameters, band_corners_hz
from workbench.engine.arrays import Floats, Ints
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal, fast_fft_length, read_padded, sample_count

SILENT_MAGNITUDE = 1e-30
"""Added to every bin, so that digital silence has a logarithm, and no peak."""

_ZERO_PADDING = 4 / 3
_BATCH_FRAMES = 64  # few enough to stay in the processor's cache
_WINDOW_PEDESTALS = {"hann": 0.5, "hamming": 0.54}


def difference_gain(frequency_hz: Floats) -> Floats:
    """What `magnitude_spectra` leaves of a tone's magnitude, but for a constant."""
    gain: Floats = np.sin(frequency_hz * (np.pi / SAMPLE_RATE_HZ))
    return gain


def bin_width_hz(parameters: PitchParameters) -> float:
    """The spacing of the spectrum that peaks are picked from."""
    return SAMPLE_RATE_HZ / _fft_length(parameters)


def magnitude_spectra(signal: Signal, frame_numbers: Ints, parameters: PitchParameters) -> Floats:
    """Magnitudes of the differenced signal, from 0 Hz to the band-pass's stop: (frames, bins) float32."""
    length = sample_count(parameters.window_ms)
    pedestal = _WINDOW_PEDESTALS[parameters.window_shape]
    taper = pedestal + (1 - pedestal) * np.cos(2 * np.pi * (np.arange(length) - length // 2) / length)
    taper = (taper / length).astype(np.float32)

    span = range(int(frame_numbers[0]), int(frame_numbers[-1]) + 1)
    stretches = _differenced_windows(signal, span, length)
    bin_count = int(band_corners_hz(parameters)[-1] / bin_width_hz(parameters)) + 1
    magnitudes = np.zeros((len(frame_numbers), bin_count), np.float32)
    padded = np.zeros((_BATCH_FRAMES, _fft_length(parameters)), np.float32)
    first_audible = int(np.searchsorted(frame_numbers, -length / HOP_SAMPLES))  # history before the start
    for start in range(first_audible, len(frame_numbers), _BATCH_FRAMES):
        rows = frame_numbers[start : start + _BATCH_FRAMES] - span.start
        batch = padded[: len(rows)]
        np.multiply(stretches[rows], taper, out=batch[:, :length])
        spectra = np.fft.rfft(batch, norm="forward")  # any other norm computes in double precision
        np.abs(spectra[:, :bin_count] * np.float32(batch.shape[1]), out=magnitudes[start : start + len(rows)])
    magnitudes += SILENT_MAGNITUDE
    return magnitudes


def _differenced_windows(signal: Signal, frames: range, length: int) -> Floats:
    """The first difference has no DC, and keeps rumble from leaking over the low harmonics."""
    start = frames.start * HOP_SAMPLES - length // 2
    stop = start + (len(frames) - 1) * HOP_SAMPLES + length
    steps = np.diff(0.5 * read_padded(signal, start - 1, stop))  # halves cannot overflow
    steps[[end - start for end in (0, len(signal)) if start <= end < stop]] = 0
    return sliding_window_view(steps, length)[::HOP_SAMPLES]


def _fft_length(parameters: PitchParameters) -> int:
    return fast_fft_length(round(_ZERO_PADDING * sample_count(parameters.window_ms)))
