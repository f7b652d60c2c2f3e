"""What the tracks draw: the visible range at about screen resolution."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.arrays import Flags, Floats
from workbench.engine.speakers.turns.turn import Turn
from workbench.engine.storage.state import Display

LONGEST_DETAILED_S = 120
"""Salience, the mask and resynthesis cannot be sampled here and there, so wider views go without."""

_MARGIN = 0.25  # of the visible range, on either side, so that scrolling shows no blank edge


@dataclass(frozen=True)
class Viewport:
    """What a picture is asked for."""

    visible_s: tuple[float, float]
    width_px: int
    display: Display

    @property
    def length_s(self) -> float:
        """Of the visible range."""
        return self.visible_s[1] - self.visible_s[0]

    @property
    def covered_s(self) -> tuple[float, float]:
        """The visible range with its margins."""
        margin_s = _MARGIN * self.length_s + 2 / FRAME_RATE_HZ
        return max(self.visible_s[0] - margin_s, 0), self.visible_s[1] + margin_s

    @property
    def detailed(self) -> bool:
        """Whether it is short enough for salience, the mask and resynthesis."""
        return self.length_s <= LONGEST_DETAILED_S

    def serves(self, other: "Viewport") -> bool:
        """Whether its picture will do for `other`, with some margin left to scroll into."""
        moved_s = max(abs(own - others) for own, others in zip(self.visible_s, other.visible_s, strict=True))
        same_drawing = self.width_px == other.width_px and self.display == other.display
        return same_drawing and self.detailed == other.detailed and moved_s <= _MARGIN / 3 * self.length_s


@dataclass(frozen=True)
class Raster:
    """An image of shades from 0 to 255, placed on the time axis."""

    image: NDArray[np.uint8]
    """(rows, columns), row-major and from the bottom up, as pyqtgraph draws fastest."""
    left_s: float
    width_s: float

    def shade_at(self, time_s: float, height: float) -> float | None:
        """From 0 to 1, at a `height` from 0 to 1."""
        across = (time_s - self.left_s) / self.width_s
        if not (0 <= height < 1 and 0 <= across < 1):
            return None
        return int(self.image[int(height * len(self.image)), int(across * self.image.shape[1])]) / 255


@dataclass(frozen=True)
class Trace:
    """The samples themselves where they are few, or else each column's lowest and highest."""

    start_s: float
    step_s: float
    lows: Floats
    highs: Floats

    @property
    def times_s(self) -> Floats:
        """Of each sample, or of each column's middle."""
        return self.start_s + self.step_s * np.arange(len(self.lows))

    @property
    def peak(self) -> float:
        """The largest magnitude, where full scale is 1."""
        return max(float(self.highs.max(initial=0)), -float(self.lows.min(initial=0)))


@dataclass(frozen=True)
class Picture:
    """All that the tracks draw at one moment. Its arrays have a row for each of `frames`."""

    viewport: Viewport
    display: Display
    """What was drawn, where the viewport's own could not be."""
    frames: range
    """A frame for each column. It has a step when zoomed out, and counts back from 0 when live."""
    clean: Trace
    mixture: Trace | None
    top_db: float
    """The level of the images' strongest colour. It follows the clean speech, so noise is seen to rise."""
    spectrogram: Raster
    lower: Raster | None
    """The harmonics, the F0 salience or the speech mask, as `display` says."""
    tracks: Tracks
    """The values at `frames`."""
    means: dict[str, Floats]
    """Of the tracks that flicker too fast to be sampled, over each column."""
    analysed: Flags
    """The columns for which `tracks` has values yet."""
    tir_db: Floats | None = None
    """The true target-to-interferer ratio, where there is a second talker."""
    sketched: bool = False
    """The waveform and the images lack the room and the codec, because the view is too wide."""
    dropouts_s: tuple[float, ...] = ()
    formants_hz: Floats | None = None
    """(columns, formants), if the display asks for them and the view is short enough."""
    turns: tuple[Turn, ...] | None = None
    """Those of live input."""
