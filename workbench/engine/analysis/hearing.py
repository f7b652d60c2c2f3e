"""The things that there are to hear in an analysis."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.engine.analysis.grid import HOP_SAMPLES
from workbench.engine.analysis.pipeline import Analysis, AnalysisParameters
from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import Signal, dc_offset


@dataclass(frozen=True)
class Gated:
    """A `Signal` that is silent but for the usable, or the unusable, frames. The two add up to the whole."""

    analysis: Analysis[AnalysisParameters]
    usable: bool

    @cached_property
    def _offset(self) -> float:
        """Gated, a DC offset would click."""
        return dc_offset(self.analysis.signal)

    def __len__(self) -> int:
        return len(self.analysis.signal)

    def __getitem__(self, stretch: slice, /) -> Floats:
        start, stop, _ = stretch.indices(len(self))
        frames = self.analysis.frames[min(start, len(self) - 1) // HOP_SAMPLES : stop // HOP_SAMPLES + 2]
        passed = self.analysis.usable_knn(frames).usable == self.usable
        gate: Floats = np.interp(np.arange(start, stop) / HOP_SAMPLES, frames, passed)
        return np.asarray((self.analysis.signal[start:stop] - self._offset) * gate, np.float32)


SOURCES: dict[str, Callable[[Signal, Analysis[AnalysisParameters]], Signal]] = {
    "Clean": lambda clean, _: clean,
    "Mixture": lambda _, analysis: analysis.signal,
    "Harmonics": lambda _, analysis: analysis.resynthesis,
    "Usable": lambda _, analysis: Gated(analysis, True),
    "Unusable": lambda _, analysis: Gated(analysis, False),
}
"""Each takes the unmixed signal, and the analysis of the mixture."""
