"""Iyer et al.'s speech feature detectors (section 4.2.1).

The paper gives Eq. 4 and the detectors' names, but no bands or thresholds: these are a reconstruction.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from workbench.engine.analysis.lpc import envelopes, lpc
from workbench.engine.analysis.spectrum import SILENCE_DB, bin_frequencies_hz, decibels, levels_db
from workbench.engine.arrays import Flags, Floats
from workbench.engine.audio.signal import Signal

DETECTORS = (
    "sonorant",
    "vowel",
    "nasal",
    "semivowel",
    "voice bar",
    "voiced fricative",
    "voiced stop",
    "unvoiced stop",
    "flat spectrum",
)
LOOK_AHEAD_FRAMES = 4

_HZ = bin_frequencies_hz(512)  # Eq. 4 steps by π/256
_WINDOW_MS, _ORDER = 20, 14  # shorter than the cepstra's window, or a stop's closure would be smeared away
_CLOSURE_FRAMES = 5
_LOUDNESS_MEMORY_FRAMES = 100
_PAUSE_DB = 35  # under the last second's loudest frame


def volumes_db(power_envelopes: Floats, low_hz: float, high_hz: float) -> Floats:
    """Eq. 4 in decibels, on (frames, 257) values of `|H|²`. Its 1/N is left out, as every use is a ratio."""
    first, last = np.searchsorted(_HZ, (low_hz, high_hz))
    return decibels(power_envelopes[:, first : last + 1].sum(axis=1))


def flatness_db(power_envelopes: Floats) -> Floats:
    """Geometric over arithmetic mean: 0 dB for white noise, far below for a voiced frame."""
    flatness: Floats = decibels(power_envelopes).mean(axis=1) - decibels(power_envelopes.mean(axis=1))
    return flatness


def detect(signal: Signal, frames: range) -> Flags:
    """(frames, detectors), in the order of `DETECTORS`. Nothing is detected in a pause."""
    before, after = _CLOSURE_FRAMES + 2, 2
    context = range(frames.start - before, frames.stop + after)
    remembered_db = levels_db(signal, range(context.start - _LOUDNESS_MEMORY_FRAMES, context.stop))
    level_db = remembered_db[_LOUDNESS_MEMORY_FRAMES:]
    loudest_db = sliding_window_view(remembered_db, _LOUDNESS_MEMORY_FRAMES + 1).max(axis=1)
    sounding = (level_db > loudest_db - _PAUSE_DB) & (level_db > SILENCE_DB)
    coefficients = lpc(signal, context, window_ms=_WINDOW_MS, order=_ORDER, pre_emphasis=0, floor_db=-60)
    shape = envelopes(coefficients, _HZ)

    def ratio_db(band_hz: tuple[float, float], over_hz: tuple[float, float]) -> Floats:
        return volumes_db(shape, *band_hz) - volumes_db(shape, *over_hz)

    below_loudest_db = loudest_db - level_db
    sonorant = (ratio_db((100, 900), (3700, 7000)) > 8) & (ratio_db((60, 500), (0, 8000)) > -15)
    voice_bar = sonorant & (below_loudest_db > 14) & (ratio_db((20, 400), (650, 5000)) > 18)
    nasal = sonorant & ~voice_bar & (ratio_db((150, 400), (500, 3000)) > 12)
    vowel = sonorant & ~(voice_bar | nasal) & (ratio_db((20, 1000), (1000, 5000)) < 17)
    semivowel = sonorant & ~(voice_bar | nasal | vowel)
    voiced_fricative = ~sonorant & (ratio_db((60, 400), (600, 1500)) > 8)

    # A stop is a sudden rise, above the voice bar's band, out of a quiet closure.
    upper_db = level_db + ratio_db((650, 8000), (0, 8000))
    closure_db = _earlier(upper_db, _CLOSURE_FRAMES).min(axis=0)
    onset = (upper_db - np.roll(upper_db, 2) > 14) & (closure_db < loudest_db - 38)
    burst = onset | np.roll(onset, 1)
    voiced_near = np.roll(sonorant & (below_loudest_db < 15), -2) | _earlier(voice_bar, 3).any(axis=0)
    stops = burst & voiced_near, burst & ~voiced_near
    columns = sonorant, vowel, nasal, semivowel, voice_bar, voiced_fricative, *stops, flatness_db(shape) > -8
    detected: Flags = np.stack(columns, axis=1) & sounding[:, None]
    return detected[before : before + len(frames)]


def _earlier(values: NDArray[Any], count: int) -> NDArray[Any]:
    """(count, frames): the values 1 to `count` frames before. The first columns wrap, and are context."""
    return np.stack([np.roll(values, back) for back in range(1, count + 1)])
