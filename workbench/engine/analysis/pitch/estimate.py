"""The stages of F0 estimation, put together."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.pitch.history import with_history
from workbench.engine.analysis.pitch.levels import Levels, relative_levels
from workbench.engine.analysis.pitch.parameters import CENTS_PER_OCTAVE, PitchParameters, candidate_f0s_hz
from workbench.engine.analysis.pitch.peaks import Peaks, find_peaks
from workbench.engine.analysis.pitch.prefest import ToneFit, explain_fit, fit_f0_pdf
from workbench.engine.analysis.pitch.refinement import refine
from workbench.engine.analysis.pitch.spectrum import magnitude_spectra
from workbench.engine.analysis.pitch.tracking import frames_needed, track
from workbench.engine.analysis.pitch.voicing import is_voiced
from workbench.engine.arrays import Flags, Floats, Ints
from workbench.engine.audio.signal import Signal


@dataclass(frozen=True)
class Pitch:
    """The F0 track, (frames,) each."""

    f0_hz: Floats
    """The best estimate in every frame, voiced or not; always within the range of F0s."""
    weight: Floats
    """w(F) of Fujihara's Eq. 11: the F0 PDF's mass near `f0_hz`, from 0 to 1."""
    voiced: Flags


def track_pitch(signal: Signal, frames: range, parameters: PitchParameters) -> Pitch:
    """Estimate F0 in consecutive frames. A frame's result does not depend on the range that it is in.

    It reads a few seconds before the frames, and after them half a window plus tracking's look-ahead.
    """
    if not frames:
        return Pitch(np.zeros(0, np.float32), np.zeros(0, np.float32), np.zeros(0, bool))
    needed = frames_needed(frames, parameters) if parameters.tracking else np.array(frames)
    peaks, pdf, levels = _analyse(signal, needed, parameters)
    first_row = int(np.searchsorted(needed, frames.start))
    rows = range(first_row, first_row + len(frames))

    belief = track(pdf, levels, frames, parameters) if parameters.tracking else pdf
    best_hz = candidate_f0s_hz(parameters)[belief.argmax(axis=1)]  # Eq. 5
    f0_hz = refine(best_hz, peaks.of_rows(rows), parameters)
    span = _span_around(f0_hz, pdf.shape[1], parameters)
    weight = _mass_within(span, pdf[rows.start : rows.stop])
    certainty = np.vecdot(belief, span)
    return Pitch(f0_hz, weight, is_voiced(weight, certainty, levels.of_rows(rows), parameters))


def f0_pdf(signal: Signal, frames: range, parameters: PitchParameters) -> Floats:
    """w(F) of each frame before tracking, as masses on `candidate_f0s_hz`: (frames, candidates) float32.

    What a row lacks of 1 is the share of the spectrum that is put down to noise.
    """
    if not frames:
        return np.zeros((0, len(candidate_f0s_hz(parameters))), np.float32)
    _, pdf, _ = _analyse(signal, np.array(frames), parameters)
    return pdf


def fit_in_frame(signal: Signal, frame: int, parameters: PitchParameters) -> ToneFit:
    """How the tone models fit the peaks of the frame with this number."""
    peaks, _, _ = _analyse(signal, np.array([frame]), parameters)
    return explain_fit(peaks, parameters)


def redraw(pitch: Pitch, f0_hz: Floats, pdf: Floats, parameters: PitchParameters) -> Pitch:
    """`pitch`, voiced at `f0_hz` wherever that is positive, with the PDF's mass there as its weight.

    Where `f0_hz` is 0 it becomes unvoiced, and where that is NaN it stays as it is.
    """
    drawn, left_alone = f0_hz > 0, np.isnan(f0_hz)
    f0_hz = np.where(drawn, f0_hz, pitch.f0_hz)
    weight = np.where(drawn, _mass_within(_span_around(f0_hz, pdf.shape[1], parameters), pdf), pitch.weight)
    return Pitch(f0_hz, weight, drawn | (pitch.voiced & left_alone))


def _mass_within(span: Floats, pdf: Floats) -> Floats:
    mass: Floats = np.vecdot(pdf, span)
    return np.minimum(mass, 1)


def _analyse(signal: Signal, wanted: Ints, parameters: PitchParameters) -> tuple[Peaks, Floats, Levels]:
    heard = with_history(wanted, parameters.background_memory_s)
    magnitudes = magnitude_spectra(signal, heard, parameters)
    peaks = find_peaks(magnitudes, heard, wanted, parameters)
    levels = relative_levels(magnitudes, heard, wanted, parameters)
    return peaks, fit_f0_pdf(peaks, len(wanted), parameters), levels


def _span_around(f0_hz: Floats, candidate_count: int, parameters: PitchParameters) -> Floats:
    """How much of each candidate's step lies within `weight_span_cents` of F0: (frames, candidates)."""
    step_cents = parameters.candidate_step_cents
    position = np.log2(f0_hz / parameters.lowest_f0_hz) * (CENTS_PER_OCTAVE / step_cents)
    steps_away = np.abs(np.arange(candidate_count, dtype=np.float32) - position[:, None])
    share: Floats = np.clip(parameters.weight_span_cents / step_cents + 0.5 - steps_away, 0, 1)
    return share
