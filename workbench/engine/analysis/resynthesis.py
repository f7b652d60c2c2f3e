"""Sinusoidal resynthesis (Fujihara et al., Eq. 9)."""

import numpy as np

from workbench.engine.analysis.grid import HOP_SAMPLES
from workbench.engine.analysis.harmonics import Harmonics
from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ

_STRIDE = 16
_COARSE_SAMPLES = np.arange(-HOP_SAMPLES, HOP_SAMPLES, _STRIDE, dtype=np.float32)
_FINE_SAMPLES = np.arange(_STRIDE, dtype=np.float32)
_CROSSFADE = (0.5 - 0.5 * np.cos(np.pi * np.arange(2 * HOP_SAMPLES) / HOP_SAMPLES)).astype(np.float32)


def resynthesise(harmonics: Harmonics) -> Floats:
    """(frames, hop) samples: row `i` runs from frame `i`'s centre, fading into frame `i + 1`.

    The last row fades into silence.
    """
    rad_per_sample = harmonics.frequency_hz * np.float32(2 * np.pi / SAMPLE_RATE_HZ)
    # cos(a + b) = cos a cos b − sin a sin b turns the sum into a matrix product with far fewer cosines.
    coarse = _COARSE_SAMPLES[:, None] * rad_per_sample[:, None, :] + harmonics.phase_rad[:, None, :]
    fine = rad_per_sample[:, :, None] * _FINE_SAMPLES
    amplitude = harmonics.amplitude[:, None, :]
    grains = (amplitude * np.cos(coarse)) @ np.cos(fine) - (amplitude * np.sin(coarse)) @ np.sin(fine)
    grains = grains.reshape(-1, 2 * HOP_SAMPLES) * _CROSSFADE
    hops: Floats = grains[:, HOP_SAMPLES:].copy()
    hops[:-1] += grains[1:, :HOP_SAMPLES]
    return hops
