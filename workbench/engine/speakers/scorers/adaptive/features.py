"""Log-mel frames with their slopes in time, the basis that decorrelates them, and the band in use."""

from enum import IntFlag

import numpy as np

from workbench.engine.analysis.mel import BAND_CENTRES_HZ, BANDS, FLOOR
from workbench.engine.analysis.spectrum import dct_matrix
from workbench.engine.arrays import Flags, Floats

_SLOPE_REACH = 3

# (first band, end band, cepstra). Noise that buries one region leaves the others' cepstra as they were,
# which a diagonal Gaussian can express. Cepstra of the whole spectrum would all be disturbed together.
_LEVEL_REGIONS = ((0, 16, 12), (10, 30, 10), (22, 40, 9))
_SLOPE_REGIONS = ((0, 14, 8), (14, 28, 5), (28, 40, 3))


def _regional_cepstra(regions: tuple[tuple[int, int, int], ...]) -> Floats:
    parts = [
        np.pad(dct_matrix(end - first, count), ((first, BANDS - end), (0, 0)))
        for first, end, count in regions
    ]
    return np.concatenate(parts, axis=1)


LEVEL_BASIS = _regional_cepstra(_LEVEL_REGIONS)
SLOPE_BASIS = _regional_cepstra(_SLOPE_REGIONS)
BASIS: Floats = np.block([[LEVEL_BASIS, 0 * SLOPE_BASIS], [0 * LEVEL_BASIS, SLOPE_BASIS]])
"""(2·bands, features)."""


def with_slopes(log_powers: Floats) -> Floats:
    """(frames, 2·bands): each band's level, then half its rise from the 30 ms before to the 30 ms after."""
    count, reach = len(log_powers), _SLOPE_REACH
    padded = log_powers[np.clip(np.arange(-reach, count + reach), 0, count - 1)]
    runs = np.sum([padded[step:][: count + reach + 1] for step in range(reach)], axis=0)
    return np.concatenate([log_powers, (runs[reach + 1 :] - runs[:count]) / (2 * reach)], axis=1)


class BandLimits(IntFlag):
    """The ends of the spectrum that a recording lacks. Telephone speech lacks both."""

    NONE = 0
    LOWS = 1
    HIGHS = 2
    TOP = 4
    """Only the top of the highs, as at a sample rate of 11 or 12 kHz."""

    @property
    def missing_bands(self) -> Flags:
        """(bands,): those that the line or the sample rate has cut off."""
        lowest_hz = 300 if BandLimits.LOWS in self else 0
        highest_hz = 3400 if BandLimits.HIGHS in self else 5000 if BandLimits.TOP in self else np.inf
        return (lowest_hz > BAND_CENTRES_HZ) | (highest_hz < BAND_CENTRES_HZ)


def find_band_limits(log_powers: Floats) -> BandLimits:
    """An end is cut if its mean power lies further below its neighbours' than any voice's does."""
    spectrum = np.exp(log_powers).mean(axis=0)

    def level_db(low_hz: float, high_hz: float) -> float:
        return 10 * float(np.log10(spectrum[(low_hz < BAND_CENTRES_HZ) & (high_hz > BAND_CENTRES_HZ)].mean()))

    highs_db = level_db(4600, 8000)
    if highs_db > level_db(2000, 3400) - 25 and highs_db > level_db(300, 3400) - 42:
        lacks_top = level_db(6400, 8000) < level_db(300, 3400) - 36
        return BandLimits.TOP if lacks_top else BandLimits.NONE
    return BandLimits.HIGHS | (
        BandLimits.LOWS if level_db(0, 220) < level_db(300, 800) - 12 else BandLimits.NONE
    )


def treble(log_powers: Floats) -> float:
    """The log of the mean power above 6 kHz in (frames, bands). It tells a lower sample rate or a codec."""
    return float(np.log(np.exp(log_powers[:, BAND_CENTRES_HZ > 6000]).mean()))


def without(limits: BandLimits, log_powers: Floats) -> Floats:
    """The missing bands at the floor, and the rest brought back to unit power."""
    if not limits:
        return log_powers
    kept_power = np.exp(log_powers[:, ~limits.missing_bands]).sum(axis=1).mean()
    return np.where(limits.missing_bands, np.float32(np.log(FLOOR)), log_powers - np.log(kept_power))
