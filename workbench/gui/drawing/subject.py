"""What a picture is drawn from: a recording's samples, and their analysis so far."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from workbench.engine.analysis.tracks import GrowingTracks, Tracks
from workbench.engine.audio.mixing import Stages
from workbench.engine.audio.signal import Signal
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.support.progress import Progress
from workbench.gui.drawing.waveforms import Waveform
from workbench.gui.picture import Trace

LONGEST_EXACT_S = 60
"""A room or a codec cannot be sampled here and there, so wider views are drawn from a sketch."""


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


class Mixed(NamedTuple):
    """A recording in a condition, and the waveform of what is heard."""

    stages: Stages
    waveform: Waveform

    @classmethod
    def of(cls, stages: Stages, *, quick_to_read: bool) -> Self:
        """`quick_to_read` is as for `Waveform`."""
        return cls(stages, Waveform(stages.heard, quick_to_read=quick_to_read))


@dataclass(frozen=True)
class Analysed:
    """A recording under one mix and one set of parameters. Its tracks fill in as `growing` grows."""

    loaded: Loaded
    analysis: VoiceAnalysis
    growing: GrowingTracks
    mixture: Mixed | None
    """None while the speech is clean."""
    sketch: Mixed | None
    """The same without its room and its codec, where it has any and is long."""
    clean_power: float
    mixture_power: float
    offsets: dict[str, float]
    """The DC offsets of the things to hear that can have one."""
    dropouts_s: tuple[float, ...]
    tracks: Tracks | None = None
    achieved_snr_db: float | None = None
    """Both are None until all of the recording has been analysed."""

    @property
    def clean(self) -> Signal:
        """The samples without any noise."""
        return self.loaded.waveform.signal

    def finished(self, progress: Progress) -> "Analysed":
        """With `tracks` and the measured SNR. It reads the whole mixture, so it is slow."""
        snr_db = self.mixture.stages.achieved_ratios_db(lambda _: progress(1))[0] if self.mixture else None
        return replace(self, tracks=self.growing.tracks, achieved_snr_db=snr_db)
