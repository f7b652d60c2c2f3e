"""The true target-to-interferer ratio of each frame, which is known only because we mixed the two."""

import numpy as np

from workbench.engine.analysis.grid import windows
from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import Signal, sample_count

TIR_LIMIT_DB = 60
_WINDOW_SAMPLES = sample_count(30)


def frame_tir_db(target: Signal, interferer: Signal, frames: range) -> Floats:
    """(frames,): the ratio of their powers over 30 ms, within ±`TIR_LIMIT_DB`. NaN where both are silent."""
    target_power, interferer_power = (
        windows(each, frames, _WINDOW_SAMPLES).var(axis=1) for each in (target, interferer)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio_db: Floats = 10 * (np.log10(target_power) - np.log10(interferer_power))
    return ratio_db.clip(-TIR_LIMIT_DB, TIR_LIMIT_DB)
