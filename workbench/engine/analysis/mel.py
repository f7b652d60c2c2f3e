"""Power in mel bands, and a stretch of it made independent of level and of digital silence."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.engine.analysis.blocks import BLOCK_FRAMES
from workbench.engine.analysis.grid import windows
from workbench.engine.analysis.pipeline import Analysis
from workbench.engine.analysis.spectrum import bin_frequencies_hz, mel_filters, power_spectra
from workbench.engine.arrays import Floats, Ints

BANDS = 40
_WINDOW_SAMPLES = 400
_FFT_SIZE = 512
_LOW_HZ, _HIGH_HZ = 50, 7600
_FILTERS = mel_filters(bin_frequencies_hz(_FFT_SIZE), BANDS, _LOW_HZ, _HIGH_HZ)
BAND_CENTRES_HZ: Floats = (np.geomspace(700 + _LOW_HZ, 700 + _HIGH_HZ, BANDS + 2) - 700)[1:-1]

FLOOR = 3e-7
"""Added to every band, as a share of the mean frame's power. A frame below it in all counts as silent."""

CONTEXT_FRAMES = 128
_QUIET_SHARE = 0.3


@dataclass(frozen=True)
class Passage:
    """The sounding frames of one block and of its context."""

    frames: Ints
    """Their numbers on the frame grid, rising."""
    log_powers: Floats
    """(frames, bands), natural logarithms, scaled so that the mean frame's power is 1."""

    def rows(self, frames: range) -> slice:
        """Where the sounding ones among `frames` lie in `log_powers`."""
        first, stop = np.searchsorted(self.frames, (frames.start, frames.stop))
        return slice(int(first), int(stop))

    def on_grid(self, values: Floats, frames: range) -> Floats:
        """`values`, given for `rows(frames)`, with zeros put in for the silent frames."""
        spread = np.zeros((len(frames), *values.shape[1:]), np.float32)
        spread[self.frames[self.rows(frames)] - frames.start] = values
        return spread


def mel_powers(analysis: Analysis[Any], frames: range) -> Floats:
    """(frames, bands) powers in 25 ms windows."""

    def compute(block: range) -> Floats:
        return np.asarray(
            power_spectra(windows(analysis.signal, block, _WINDOW_SAMPLES), _FFT_SIZE) @ _FILTERS
        )

    return analysis.stage("mel", frames, compute)


def passage_around(analysis: Analysis[Any], frames: range) -> Passage:
    """For the block that holds `frames`. A short last block reaches further back instead."""

    def compute() -> Passage:
        stop = min(block.stop + CONTEXT_FRAMES, len(analysis.frames))
        start = min(block.start - CONTEXT_FRAMES, stop - BLOCK_FRAMES)
        context = range(max(start, analysis.first_frame), stop)
        powers = mel_powers(analysis, context)
        totals = powers.sum(axis=1, dtype=np.float64)
        sounding = analysis.audible(context) & (totals > FLOOR * totals.mean())
        level = np.float32(totals[sounding].mean() if sounding.any() else 1)
        return Passage(context.start + np.flatnonzero(sounding), np.log(powers[sounding] / level + FLOOR))

    block = analysis.block_around(frames)
    return analysis.cache.get((analysis.signal_key, "passage", block, analysis.first_frame), compute)


def quietest(log_powers: Floats) -> tuple[Ints, float]:
    """The rows taken to be noise alone, and the share of all power that their level accounts for."""
    totals = np.exp(log_powers).sum(axis=1)
    rows = np.argsort(totals)[: max(round(_QUIET_SHARE * len(totals)), 1)]
    return rows, float(totals[rows].mean() / totals.mean())
