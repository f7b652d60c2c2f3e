"""What the tracks draw: the visible range at about screen resolution. Computed off the GUI thread."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from workbench.engine.analysis.blocks import rows_of
from workbench.engine.analysis.grid import FRAME_RATE_HZ, frames_between, windows
from workbench.engine.analysis.harmonics import Harmonics, extract_harmonics
from workbench.engine.analysis.live import LiveTracks
from workbench.engine.analysis.spectrum import decibels, power_spectra
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal
from workbench.engine.audio.stream import Heard
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns import Turn

Image = NDArray[np.uint8]
"""(bins, columns), row-major, as pyqtgraph draws fastest."""

DYNAMIC_RANGE_DB = 60
_FFT_SIZE = 512
BIN_HZ = SAMPLE_RATE_HZ / _FFT_SIZE
_MOST_COLUMNS = 2400
_LIVE_WAVEFORM_COLUMNS = 1200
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
    mixture_power: float
    dropouts_s: tuple[float, ...]
    turns: tuple[Turn, ...] | None
    tracks: Tracks | None = None
    """None while a long recording is still being analysed."""


@dataclass(frozen=True)
class Trace:
    times_s: Floats
    values: Floats


@dataclass(frozen=True)
class Picture:
    visible_s: tuple[float, float]
    frames: range
    """The frame of each column; it has a step when zoomed out."""
    clean: Trace
    mixture: Trace | None
    top_db: float
    """The level of the images' strongest colour. It follows the clean speech, so noise is seen to rise."""
    spectrogram: Image
    harmonics: Image | None
    tracks: Tracks | None
    dropouts_s: tuple[float, ...] = ()
    turns: tuple[Turn, ...] | None = None

    @property
    def extent_s(self) -> tuple[float, float]:
        """Left edge and width of the columns, each of which is centred on its frame."""
        step = self.frames.step
        return (self.frames.start - step / 2) / FRAME_RATE_HZ, len(self.frames) * step / FRAME_RATE_HZ


def draw_picture(analysed: Analysed, visible_s: tuple[float, float]) -> Picture:
    analysis, margin_s = analysed.analysis, _MARGIN * (visible_s[1] - visible_s[0]) + 1 / FRAME_RATE_HZ
    start_s, stop_s = max(visible_s[0] - margin_s, 0), visible_s[1] + margin_s
    covered = frames_between(start_s, stop_s, analysis.frames)
    step = -(-len(covered) // _MOST_COLUMNS)
    frames = range(covered.start // step * step, covered.stop, step)  # a fixed lattice does not shimmer
    tracks = analysed.tracks and rows_of(analysed.tracks, slice(frames.start, frames.stop, step))
    harmonics = None
    if tracks and step == 1:
        harmonics = analysis.harmonics(frames)
    elif tracks:
        harmonics = extract_harmonics(analysis.signal, frames, tracks.f0_hz, analysis.parameters.harmonics)
    top_db = _top_db(analysed.clean_power)
    return Picture(
        visible_s=visible_s,
        frames=frames,
        clean=_waveform(analysed.clean, start_s, stop_s),
        mixture=None if analysis.signal is analysed.clean else _waveform(analysis.signal, start_s, stop_s),
        top_db=top_db,
        spectrogram=_spectrogram(analysis.signal, frames, top_db),
        harmonics=_harmonic_image(harmonics, top_db) if harmonics else None,
        tracks=tracks,
        dropouts_s=analysed.dropouts_s,
        turns=analysed.turns,
    )


def draw_live_picture(heard: Heard, live: LiveTracks) -> Picture:
    """Times count back from the newest frame, so that the axes stand still while the sound scrolls."""
    start_s, now_s = live.frames.start / FRAME_RATE_HZ, live.frames.stop / FRAME_RATE_HZ
    top_db = _top_db(max(heard.speech_power, _LEAST_LIVE_POWER))
    clean, mixture = (
        _waveform(each, start_s, now_s, _LIVE_WAVEFORM_COLUMNS) for each in (heard.clean, heard.mixture)
    )
    return Picture(
        visible_s=(start_s - now_s, 0.0),
        frames=range(-len(live.frames), 0),
        clean=Trace(clean.times_s - now_s, clean.values),
        mixture=None
        if np.array_equal(clean.values, mixture.values)
        else Trace(mixture.times_s - now_s, mixture.values),
        top_db=top_db,
        spectrogram=_spectrogram(heard.mixture, live.frames, top_db),
        harmonics=_harmonic_image(live.harmonics, top_db),
        tracks=replace(live.tracks, time_s=live.tracks.time_s - now_s),
    )


def _top_db(speech_power: float) -> float:
    return float(decibels(np.array(speech_power))) + _TOP_ABOVE_RMS_DB


def _waveform(signal: Signal, start_s: float, stop_s: float, columns: int = _MOST_COLUMNS) -> Trace:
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


def _shades(levels_db: Floats, top_db: float) -> Image:
    share: Floats = (levels_db - top_db) / DYNAMIC_RANGE_DB + 1
    return np.array(share.clip(0, 1) * 255 + 0.5, np.uint8)


def _spectrogram(signal: Signal, frames: range, top_db: float) -> Image:
    levels_db = decibels(power_spectra(windows(signal, frames, _FFT_SIZE), _FFT_SIZE))
    return np.ascontiguousarray(_shades(levels_db, top_db).T)


def _harmonic_image(harmonics: Harmonics, top_db: float) -> Image:
    """Each harmonic as a mark shared between the two bins that it lies between."""
    shades = _shades(decibels(np.square(harmonics.amplitude)), top_db)
    above_bin, bins = np.modf(harmonics.frequency_hz.clip(0, SAMPLE_RATE_HZ / 2 - 1) / BIN_HZ)
    image = np.zeros((_FFT_SIZE // 2 + 1, len(shades)), np.uint8)
    columns = np.arange(len(shades))[:, None]
    for offset, nearness in enumerate((1 - above_bin, above_bin)):
        image[bins.astype(np.intp) + offset, columns] = shades * np.minimum(2 * nearness, 1)
    return image
