"""What the tracks draw: the visible range at about screen resolution. Computed off the GUI thread."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.analysis.blocks import rows_of
from workbench.engine.analysis.grid import FRAME_RATE_HZ, frames_between
from workbench.engine.analysis.harmonics import extract_harmonics
from workbench.engine.analysis.hearing import SOURCES
from workbench.engine.analysis.live import LiveTracks
from workbench.engine.analysis.mel import BAND_CENTRES_HZ
from workbench.engine.analysis.spectrum import decibels
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal
from workbench.engine.audio.stream import Heard
from workbench.engine.progress import Progress
from workbench.engine.speakers.adaptive.scene import speech_mask
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns import Turn
from workbench.engine.storage.state import Display
from workbench.gui.rasters import (
    MOST_COLUMNS,
    Raster,
    band_shares,
    harmonic_marks,
    on_frames,
    sampled,
    spectrogram,
)

_LIVE_COLUMNS = 1100
_TOP_ABOVE_RMS_DB = 3
_LEAST_LIVE_POWER = 1e-5  # or an empty room would be drawn as strongly as a voice
_MARGIN = 0.25  # of the visible range, on either side, so that scrolling shows no blank edge


@dataclass(frozen=True)
class Analysed:
    """The shown recording under the chosen mix and parameters."""

    clean: Floats
    analysis: VoiceAnalysis
    achieved_snr_db: float | None
    """None without noise."""
    clean_power: float
    dropouts_s: tuple[float, ...]
    turns: tuple[Turn, ...] | None
    tracks: Tracks | None = None
    """None while a long recording is still being analysed."""

    @property
    def mixture_power(self) -> float:
        return self.clean_power * (
            1 if self.achieved_snr_db is None else 1 + 10 ** (-self.achieved_snr_db / 10)
        )


@dataclass(frozen=True)
class Trace:
    times_s: Floats
    values: Floats


@dataclass(frozen=True)
class Picture:
    visible_s: tuple[float, float]
    display: Display
    frames: range
    """Those of `tracks`. It has a step when zoomed out, and counts back from 0 when live."""
    clean: Trace
    mixture: Trace | None
    top_db: float
    """The level of the images' strongest colour. It follows the clean speech, so noise is seen to rise."""
    spectrogram: Raster
    lower: Raster | None
    """The harmonics, the F0 salience or the speech mask, as `display` says."""
    tracks: Tracks | None
    dropouts_s: tuple[float, ...] = ()
    turns: tuple[Turn, ...] | None = None

    @property
    def rows(self) -> slice:
        """Picks `frames` out of a whole track."""
        return slice(self.frames.start, self.frames.stop, self.frames.step)


def draw_picture(
    analysed: Analysed, visible_s: tuple[float, float], display: Display, progress: Progress
) -> Picture:
    analysis, margin_s = analysed.analysis, _MARGIN * (visible_s[1] - visible_s[0]) + 2 / FRAME_RATE_HZ
    start_s, stop_s = max(visible_s[0] - margin_s, 0), visible_s[1] + margin_s
    covered = frames_between(start_s, stop_s, analysis.frames)
    step = -(-len(covered) // MOST_COLUMNS)
    frames = range(covered.start // step * step, covered.stop, step)  # a fixed lattice does not shimmer
    tracks = analysed.tracks and rows_of(analysed.tracks, slice(frames.start, frames.stop, step))
    top_db, source = _top_db(analysed.clean_power), SOURCES[display.source](analysed.clean, analysis)
    return Picture(
        visible_s=visible_s,
        display=display,
        frames=frames,
        clean=_waveform(analysed.clean, start_s, stop_s, MOST_COLUMNS),
        mixture=None
        if analysis.signal is analysed.clean
        else _waveform(analysis.signal, start_s, stop_s, MOST_COLUMNS),
        top_db=top_db,
        spectrogram=spectrogram(source, frames, display, top_db, MOST_COLUMNS),
        lower=_lower_image(analysis, frames, tracks, display, top_db, progress) if tracks else None,
        tracks=tracks,
        dropouts_s=analysed.dropouts_s,
        turns=analysed.turns,
    )


def draw_live_picture(heard: Heard, live: LiveTracks, display: Display) -> Picture:
    """Times count back from the newest frame, so that the axes stand still while the sound scrolls.

    Only the clean sound, the mixture and the harmonics are kept while live, so other displays fall to those.
    """
    is_clean = display.source == "Clean"
    display = display.model_copy(update={"lower": "harmonics", "source": "Clean" if is_clean else "Mixture"})
    start_s, now_s = live.frames.start / FRAME_RATE_HZ, live.frames.stop / FRAME_RATE_HZ
    top_db, frames = _top_db(max(heard.speech_power, _LEAST_LIVE_POWER)), range(-len(live.frames), 0)
    clean, mixture = (_waveform(each, start_s, now_s, _LIVE_COLUMNS) for each in (heard.clean, heard.mixture))
    levels = spectrogram(
        heard.clean if is_clean else heard.mixture, live.frames, display, top_db, _LIVE_COLUMNS
    )
    return Picture(
        visible_s=(start_s - now_s, 0.0),
        display=display,
        frames=frames,
        clean=Trace(clean.times_s - now_s, clean.values),
        mixture=None
        if np.array_equal(clean.values, mixture.values)
        else Trace(mixture.times_s - now_s, mixture.values),
        top_db=top_db,
        spectrogram=replace(levels, left_s=levels.left_s - now_s),
        lower=harmonic_marks(live.harmonics, frames, display, top_db),
        tracks=replace(live.tracks, time_s=live.tracks.time_s - now_s),
    )


def _lower_image(
    analysis: VoiceAnalysis,
    frames: range,
    tracks: Tracks,
    display: Display,
    top_db: float,
    progress: Progress,
) -> Raster:
    if display.lower == "salience":
        return on_frames(np.sqrt(sampled(analysis.f0_pdf, frames, progress)), frames)
    if display.lower == "mask":
        mask = sampled(lambda block: speech_mask(analysis, block), frames, progress)
        return band_shares(mask, BAND_CENTRES_HZ, frames, display)
    if frames.step == 1:
        return harmonic_marks(analysis.harmonics(frames), frames, display, top_db)
    harmonics = extract_harmonics(analysis.signal, frames, tracks.f0_hz, analysis.parameters.harmonics)
    return harmonic_marks(harmonics, frames, display, top_db)


def _top_db(speech_power: float) -> float:
    return float(decibels(np.array(speech_power))) + _TOP_ABOVE_RMS_DB


def _waveform(signal: Signal, start_s: float, stop_s: float, columns: int) -> Trace:
    """The samples themselves when they are few, or else each column's lowest and highest in turn."""
    start, stop = int(start_s * SAMPLE_RATE_HZ), min(int(stop_s * SAMPLE_RATE_HZ), len(signal))
    width = round((stop - start) / columns)
    if width < 3:
        return Trace(np.arange(start, stop) / SAMPLE_RATE_HZ, signal[start:stop])
    start -= start % width
    piece_samples = width * max((1 << 20) // width, 1)
    extremes = []
    for first in range(start, stop, piece_samples):
        piece = signal[first : min(first + piece_samples, stop)]
        edges = np.arange(0, len(piece), width)
        extremes.append(np.stack([np.minimum.reduceat(piece, edges), np.maximum.reduceat(piece, edges)], 1))
    times_s = np.repeat(np.arange(start, stop, width) + width / 2, 2) / SAMPLE_RATE_HZ
    return Trace(times_s, np.concatenate(extremes).ravel())
