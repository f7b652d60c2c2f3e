"""Drawing a `Picture`, of a recording or of live sound."""

import math
from dataclasses import replace

import numpy as np

from workbench.engine.analysis.blocks import rows_of
from workbench.engine.analysis.formants import formants_hz
from workbench.engine.analysis.grid import FRAME_RATE_HZ, frames_between
from workbench.engine.analysis.harmonics import extract_harmonics
from workbench.engine.analysis.hearing import SOURCES
from workbench.engine.analysis.interference import frame_tir_db
from workbench.engine.analysis.live import LiveTracks
from workbench.engine.analysis.mel import BAND_CENTRES_HZ
from workbench.engine.analysis.spectrum import decibels
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.arrays import Flags, Floats
from workbench.engine.audio.mixing import Stages
from workbench.engine.audio.stream import Heard
from workbench.engine.speakers.scorers.adaptive.noise_estimate import speech_mask
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.storage.state import Display
from workbench.engine.support.progress import Progress
from workbench.gui.drawing.rasters import band_shares, harmonic_marks, on_frames, sampled, spectrogram
from workbench.gui.drawing.subject import LONGEST_EXACT_S, Analysed
from workbench.gui.drawing.waveforms import Waveform
from workbench.gui.picture import Picture, Raster, Viewport

_AVERAGED = ("f0_weight", "speech_posterior", "cm", "usable_knn", "usable_tree", "detectors")
_MOST_AVERAGED_FRAMES = 48
_TOP_ABOVE_RMS_DB = 3
_LEAST_LIVE_POWER = 1e-5  # or an empty room would be drawn as strongly as a voice


def draw_picture(analysed: Analysed, viewport: Viewport, progress: Progress) -> Picture | None:
    """None for a wide view of a recording that has not been read yet."""
    analysis, display, (start_s, stop_s) = analysed.analysis, viewport.display, viewport.covered_s
    if not analysed.loaded.waveform.can_draw(*viewport.visible_s):
        return None
    columns = round(viewport.width_px * (stop_s - start_s) / viewport.length_s)
    covered = frames_between(start_s, stop_s, analysis.frames)
    step = max(round((stop_s - start_s) * FRAME_RATE_HZ / columns), 1)
    frames = range(covered.start // step * step, covered.stop, step)  # a fixed lattice does not shimmer
    done = analysed.growing.done_at(frames)  # first, since the tracks grow meanwhile
    whole, top_db = analysed.growing.tracks, top_db_for(analysed.clean_power)
    tracks = rows_of(whole, slice(frames.start, frames.stop, step))
    if display.source == "Harmonics" and not viewport.detailed:
        display = display.model_copy(update={"source": "Mixture"})
    sketch = analysed.sketch if viewport.length_s > LONGEST_EXACT_S else None
    mixture, drawn = sketch or analysed.mixture, analysis
    if sketch and display.source != "Harmonics":
        drawn = replace(analysis, signal=sketch.stages.heard)
    source, lower, formants = SOURCES[display.source](analysed.clean, drawn), None, None
    if display.formants and viewport.detailed:
        formants = formants_hz(source, frames, display.formant_ceiling_hz)
    if display.lower == "harmonics":
        lower = _harmonics_image(drawn, frames, tracks, done, display, top_db)
    elif viewport.detailed:
        lower = _detailed_image(analysis, frames, display, progress)
    return Picture(
        viewport=viewport,
        display=display,
        frames=frames,
        clean=analysed.loaded.waveform.trace(start_s, stop_s, columns),
        mixture=mixture.waveform.trace(start_s, stop_s, columns) if mixture else None,
        top_db=top_db,
        spectrogram=spectrogram(source, frames, display, top_db, 2 * columns),
        lower=lower,
        tracks=tracks,
        means={name: column_means(getattr(whole, name), frames) for name in _AVERAGED},
        analysed=done,
        tir_db=_tir_db(mixture.stages, frames) if mixture else None,
        sketched=sketch is not None,
        dropouts_s=analysed.dropouts_s,
        formants_hz=formants,
    )


def draw_live_picture(heard: Heard, live: LiveTracks, viewport: Viewport) -> Picture:
    """Times count back from the newest frame, so that the axes stand still while the sound scrolls.

    Only the clean sound, the mixture and the harmonics are kept while live, so other displays fall to those.
    """
    is_clean, columns = viewport.display.source == "Clean", viewport.width_px
    display = viewport.display.model_copy(
        update={"lower": "harmonics", "source": "Clean" if is_clean else "Mixture"}
    )
    start_s, now_s = live.frames.start / FRAME_RATE_HZ, live.frames.stop / FRAME_RATE_HZ
    top_db, frames = top_db_for(max(heard.speech_power, _LEAST_LIVE_POWER)), range(-len(live.frames), 0)
    traces = (
        Waveform(each, quick_to_read=False).trace(start_s, now_s, columns)
        for each in (heard.clean, heard.mixture)
    )
    clean, mixture = (replace(trace, start_s=trace.start_s - now_s) for trace in traces)
    levels = spectrogram(
        heard.clean if is_clean else heard.mixture, live.frames, display, top_db, 2 * columns
    )
    return Picture(
        viewport=viewport,
        display=display,
        frames=frames,
        clean=clean,
        mixture=None if np.array_equal(clean.highs, mixture.highs) else mixture,
        top_db=top_db,
        spectrogram=replace(levels, left_s=levels.left_s - now_s),
        lower=harmonic_marks(live.harmonics, frames, display, top_db),
        tracks=replace(live.tracks, time_s=live.tracks.time_s - now_s),
        means={name: getattr(live.tracks, name) for name in _AVERAGED},
        analysed=np.ones(len(frames), bool),
        tir_db=_tir_db(heard.stages, live.frames),
    )


def column_means(values: Floats | Flags, frames: range) -> Floats:
    """Of some frames spread over each step, so that the cost does not grow with the zoom."""
    stride = math.ceil(frames.step / _MOST_AVERAGED_FRAMES)
    offsets = np.arange(-(frames.step // 2), (frames.step + 1) // 2, stride)  # around a column's own frame
    rows = offsets[:, None] + np.arange(frames.start, frames.stop, frames.step)  # (offsets, columns)
    means: Floats = values.take(rows, axis=0, mode="clip").mean(axis=0, dtype=np.float32)
    return means


def _harmonics_image(
    analysis: VoiceAnalysis, frames: range, tracks: Tracks, done: Flags, display: Display, top_db: float
) -> Raster:
    if frames.step == 1 and done.all():
        return harmonic_marks(analysis.harmonics(frames), frames, display, top_db)
    harmonics = extract_harmonics(analysis.signal, frames, tracks.f0_hz, analysis.parameters.harmonics)
    return harmonic_marks(
        replace(harmonics, amplitude=harmonics.amplitude * done[:, None]), frames, display, top_db
    )


def _detailed_image(analysis: VoiceAnalysis, frames: range, display: Display, progress: Progress) -> Raster:
    if display.lower == "salience":
        return on_frames(np.sqrt(sampled(analysis.f0_pdf, frames, progress)), frames)
    mask = sampled(lambda block: speech_mask(analysis, block), frames, progress)
    return band_shares(mask, BAND_CENTRES_HZ, frames, display)


def _tir_db(stages: Stages, frames: range) -> Floats | None:
    return None if stages.interferer is None else frame_tir_db(stages.target, stages.interferer, frames)


def top_db_for(speech_power: float) -> float:
    """The level of an image's strongest colour, for speech of this mean power."""
    return float(decibels(np.array(speech_power))) + _TOP_ABOVE_RMS_DB
