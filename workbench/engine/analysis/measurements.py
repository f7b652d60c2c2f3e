"""What a phonetician measures in a stretch of speech."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.blocks import rows_of
from workbench.engine.analysis.formants import DEFAULT_CEILING_HZ, formants_hz
from workbench.engine.analysis.spectrum import decibels
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.audio.signal import Signal

MEASURED_FORMANTS = 3
_MOST_FORMANT_FRAMES = 2000  # a longer stretch is sampled evenly


@dataclass(frozen=True)
class Measurements:
    """F0 and the formants are those of the voiced frames, and None where there are none."""

    mean_f0_hz: float | None
    lowest_f0_hz: float | None
    highest_f0_hz: float | None
    formants_hz: tuple[float | None, ...]
    """The medians of F1, F2 and F3."""
    level_db: float
    """Of the mean power, in dB of full scale. Praat's intensity is 93.98 dB more."""
    mean_cm: float
    usable_share: float
    """Of the frames, by the k-NN."""


def measure(
    signal: Signal, tracks: Tracks, frames: range, formant_ceiling_hz: int = DEFAULT_CEILING_HZ
) -> Measurements:
    """Of these `frames`. `tracks` are those of all of `signal`."""
    own = rows_of(tracks, slice(frames.start, frames.stop))
    f0s_hz = own.f0_hz[own.voiced]
    mean_hz, lowest_hz, highest_hz = (
        float(statistic(f0s_hz)) if len(f0s_hz) else None for statistic in (np.mean, np.min, np.max)
    )
    step = math.ceil(len(frames) / _MOST_FORMANT_FRAMES)
    found_hz = formants_hz(signal, frames[::step], formant_ceiling_hz)[own.voiced[::step]]
    each_formant_hz = (column[~np.isnan(column)] for column in found_hz.T[:MEASURED_FORMANTS])
    mean_power = np.mean(10 ** (own.level_db / 10), dtype=np.float64)
    return Measurements(
        mean_f0_hz=mean_hz,
        lowest_f0_hz=lowest_hz,
        highest_f0_hz=highest_hz,
        formants_hz=tuple(float(np.median(values)) if len(values) else None for values in each_formant_hz),
        level_db=float(decibels(np.array(mean_power))),
        mean_cm=float(own.cm.mean()),
        usable_share=float(own.usable_knn.mean()),
    )
