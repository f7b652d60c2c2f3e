"""What a picture is drawn from: a recording's samples, and their analysis so far."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from workbench.engine.analysis.tracks import GrowingTracks, Tracks
from workbench.engine.audio.mixing import measure_snr_db
from workbench.engine.audio.signal import Signal
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns.turn import Turn
from workbench.gui.drawing.waveforms import Waveform
from workbench.gui.picture import Trace


@dataclass(frozen=True, eq=False)
class Loaded:
    """A recording's clean samples, with their mean power and an outline once the whole has been read."""

    key: Hashable
    """Names these samples in the cache of analyses."""
    waveform: Waveform
    power: float | None
    overview: Trace | None

    @property
    def is_preview(self) -> bool:
        """Only stretches can be read yet, so nothing is known of the whole."""
        return self.power is None


@dataclass(frozen=True)
class Analysed:
    """A recording under one mix and one set of parameters. Its tracks fill in as `growing` grows."""

    loaded: Loaded
    analysis: VoiceAnalysis
    growing: GrowingTracks
    mixture: Waveform | None
    """None without noise."""
    clean_power: float
    mixture_power: float
    offsets: dict[str, float]
    """The DC offsets of the things to hear that can have one."""
    dropouts_s: tuple[float, ...]
    turns: tuple[Turn, ...] | None
    tracks: Tracks | None = None
    achieved_snr_db: float | None = None
    """Both are None until all of the recording has been analysed."""

    @property
    def clean(self) -> Signal:
        """The samples without any noise."""
        return self.loaded.waveform.signal

    def finished(self) -> "Analysed":
        """With `tracks` and the measured SNR. It reads the whole mixture, so it is slow."""
        snr_db = measure_snr_db(self.clean, self.mixture.signal) if self.mixture else None
        return replace(self, tracks=self.growing.tracks, achieved_snr_db=snr_db)
