"""A spectrogram with F0 of a sound that is not the one on show, such as either of two that are compared."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy

from workbench.engine.analysis.grid import frames_between, times_s
from workbench.engine.arrays import Floats
from workbench.engine.audio.mixing import power
from workbench.engine.audio.playback import Audible
from workbench.engine.audio.signal import dc_offset, duration_s, read_only
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.support.progress import Progress
from workbench.gui.compute.derived import Derived
from workbench.gui.drawing.pictures import top_db_for
from workbench.gui.drawing.rasters import spectrogram
from workbench.gui.model.settings import Settings
from workbench.gui.picture import Raster
from workbench.gui.theme import Theme
from workbench.gui.tracks.axes import F0Axis, frequency_ticks, glides
from workbench.gui.tracks.plot import AXIS_WIDTH_PX, spare_needless_work, style_axes
from workbench.gui.tracks.track import TrackImage

_COLUMNS = 1500
_LONGEST_WITH_F0_S = 60


class _Sound(NamedTuple):
    analysis: VoiceAnalysis
    audible: Audible


class _Drawn(NamedTuple):
    raster: Raster
    times_s: Floats
    f0_hz: Floats
    """NaN where a frame is unvoiced."""


class SoundView(pg.PlotWidget):
    """The wheel zooms and a drag scrolls. Its shades follow its own level, so that two sounds look alike."""

    loaded = Signal()

    def __init__(self, name: str, settings: Settings, theme: Theme) -> None:
        super().__init__(enableMenu=False)
        self._settings, self._theme = settings, theme
        self.sound: Derived[_Sound] = Derived(self, "Reading audio")
        self._drawn: Derived[_Drawn] = Derived(self, "Drawing")
        self.setAccessibleName(name)
        self.setMinimumHeight(110)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.setMouseEnabled(x=True, y=False)
        self.hideButtons()
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0)
        spare_needless_work(self)
        self.plotItem.showAxis("right")
        for side in ("left", "right"):
            self.getAxis(side).setWidth(AXIS_WIDTH_PX)
        self.getAxis("bottom").tickStrings = lambda values, *_: [f"{value:g} s" for value in values]
        self.image, self.f0 = TrackImage(), pg.PlotCurveItem()
        self.f0.setSegmentedLineMode("on")
        for item in (self.image, self.f0):
            self.addItem(item, ignoreBounds=True)
        self.sound.changed.connect(self.loaded)
        for signal in (self.sound.changed, self.plotItem.vb.sigXRangeChanged, settings.display_changed):
            signal.connect(lambda *_: self._draw())
        for signal in (self._drawn.changed, theme.changed):
            signal.connect(self._show)
        self._show()

    @property
    def duration_s(self) -> float:
        """0 until the sound has been read."""
        return duration_s(self.sound.value.analysis.signal) if self.sound.value else 0.0

    def load(self, read: Callable[[Progress], Floats], subject: object) -> None:
        """Show what `read` gives, unless the last sound had this `subject` too."""
        setup = self._settings.setup

        def work(progress: Progress) -> Iterator[_Sound]:
            samples = read_only(read(progress))
            yield _Sound(setup.analyse(samples), Audible(samples, power(samples), dc_offset(samples)))

        self.sound.ensure(work, subject=(subject, setup))

    def _draw(self) -> None:
        sound, display, (start_s, stop_s) = self.sound.value, self._settings.display, self.viewRange()[0]
        if sound is None:
            self._drawn.expect(None)
            return

        def work(_: Progress) -> Iterator[_Drawn]:
            analysis, top_db = sound.analysis, top_db_for(sound.audible.power)
            frames = frames_between(start_s, stop_s, analysis.frames)
            columns = frames[:: math.ceil(len(frames) / _COLUMNS)]
            raster = spectrogram(analysis.signal, columns, display, top_db, _COLUMNS)
            if stop_s - start_s > _LONGEST_WITH_F0_S:
                yield _Drawn(raster, np.zeros(0), np.zeros(0))
            else:
                pitch = analysis.pitch(frames)
                yield _Drawn(raster, times_s(frames), np.where(pitch.voiced, pitch.f0_hz, np.nan))

        self._drawn.compute(work, subject=sound.analysis)

    def _show(self) -> None:
        drawn, colours, axis = self._drawn.value, self._theme.colours, F0Axis.of(self._settings)
        style_axes(self, colours)
        self.getAxis("left").setTicks([frequency_ticks(self._settings.display), []])
        self.getAxis("right").setTicks([axis.ticks(), []])
        self.getAxis("right").setTextPen(colours.orange)
        self.image.shade(colours.surface, colours.faint, colours.text)
        self.image.show_raster(drawn.raster if drawn else None)
        self.f0.setVisible(drawn is not None)
        if drawn:
            self.f0.setPen(colours.pen(colours.orange, 2))
            self.f0.setData(
                drawn.times_s, axis.heights(drawn.f0_hz), connect=glides(drawn.f0_hz), antialias=True
            )
