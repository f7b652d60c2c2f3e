"""The axes of a spectrogram: frequency on the left and F0 on the right. Heights run from 0 to 1."""

from typing import NamedTuple

import numpy as np

from workbench.engine.analysis.pitch import candidate_f0s_hz
from workbench.engine.arrays import Flags, Floats
from workbench.engine.storage.state import Display
from workbench.gui.drawing.rasters import height_of
from workbench.gui.model.settings import Settings

F0_TICKS_HZ = (50, 100, 200, 400, 800)
_F0_PADDING = 1.15
_LARGEST_GLIDE_OCTAVES = 0.25


class F0Axis(NamedTuple):
    """It is logarithmic, and a little wider than PreFEst's search."""

    low_hz: float
    high_hz: float

    @classmethod
    def of(cls, settings: Settings) -> "F0Axis":
        """For the present parameters."""
        candidates_hz = candidate_f0s_hz(settings.setup.parameters.pitch)
        return cls(candidates_hz[0] / _F0_PADDING, candidates_hz[-1] * _F0_PADDING)

    def heights(self, f0s_hz: Floats) -> Floats:
        """Where these F0s lie."""
        heights: Floats = np.log(f0s_hz / self.low_hz) / np.log(self.high_hz / self.low_hz)
        return heights

    def f0s_hz(self, heights: Floats) -> Floats:
        """The inverse of `heights`."""
        f0s_hz: Floats = self.low_hz * (self.high_hz / self.low_hz) ** heights
        return f0s_hz

    def ticks(self) -> list[tuple[float, str]]:
        """Heights and their texts."""
        ticks = zip(self.heights(np.array(F0_TICKS_HZ, float)).tolist(), F0_TICKS_HZ, strict=True)
        return [(height, f"{hz} Hz") for height, hz in ticks if 0 < height < 1]


def glides(f0s_hz: Floats) -> Flags:
    """Whether each value joins the next. A line across a jump would show pitches that were never found."""
    return np.abs(np.diff(np.log2(f0s_hz), append=0)) < _LARGEST_GLIDE_OCTAVES


def frequency_ticks(display: Display) -> list[tuple[float, str]]:
    """Heights and their texts."""
    choices_hz = {
        "linear": range(0, 8000, 2000 if display.top_hz > 5000 else 1000),
        "mel": (500, 1000, 2000, 4000),
    }
    ticks_hz = np.array(choices_hz.get(display.scale, (100, 300, 1000, 3000)), float)
    ticks = zip(height_of(ticks_hz, display).tolist(), ticks_hz, strict=True)
    return [
        (height, f"{hz:g} Hz" if hz < 1000 else f"{hz / 1000:g} kHz")
        for height, hz in ticks
        if 0 < height < 1
    ]
