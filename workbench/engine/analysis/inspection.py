"""Everything that the analysis did in one frame."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.cepstra import LpmccParameters
from workbench.engine.analysis.gmm import log_likelihoods
from workbench.engine.analysis.grid import windows
from workbench.engine.analysis.harmonics import Harmonics, search_bands_hz
from workbench.engine.analysis.lpc import envelopes, lpc
from workbench.engine.analysis.pipeline import Analysis, AnalysisParameters
from workbench.engine.analysis.pitch import ToneFit, fit_in_frame, track_pitch
from workbench.engine.analysis.spectrum import (
    bin_frequencies_hz,
    decibels,
    fft_size,
    power_spectra,
)
from workbench.engine.analysis.usable import neighbours_of
from workbench.engine.arrays import Flags, Floats
from workbench.engine.audio.signal import Signal, sample_count


@dataclass(frozen=True)
class CleanFrame:
    """The same frame before any noise was added. Its spectrum is on the mixture's frequencies."""

    spectrum_db: Floats
    f0_hz: float | None
    """None where the clean frame is unvoiced."""
    snr_db: float
    """Of this frame alone."""


@dataclass(frozen=True)
class FrameDetail:
    """Every step from one frame's spectrum to its CM and its usable label, for the window's Frame tab."""

    frame: int
    frequencies_hz: Floats
    spectrum_db: Floats
    harmonics: Harmonics
    search_bands_hz: Floats
    """(harmonics, 2)"""
    envelope_db: Floats
    extracted_envelope_db: Floats
    tone_fit: ToneFit
    f0_hz: float
    f0_weight: float
    speech_log_likelihood: float
    noise_log_likelihood: float
    speech_prior: float
    speech_posterior: float
    neighbour_distances: Floats
    neighbour_labels: Flags
    usable_vote: float
    clean: CleanFrame | None

    @property
    def cm(self) -> float:
        """The frame's reliability, from 0 to 1."""
        return self.speech_posterior * self.f0_weight


def inspect_frame(analysis: Analysis[AnalysisParameters], frame: int) -> FrameDetail:
    """The detail of the frame with this number. It computes little more than that frame's block."""
    one, parameters, models = range(frame, frame + 1), analysis.parameters, analysis.models
    length = sample_count(parameters.harmonics.window_ms)
    size = fft_size(2 * length)
    frequencies_hz, settings = bin_frequencies_hz(size), parameters.lpmcc

    def power_of(signal: Signal) -> Floats:
        return power_spectra(windows(signal, one, length), size)

    def envelope_db(signal: Signal) -> Floats:
        """Scaled to hold the power of the signal's spectrum."""
        options = {"window_ms": settings.window_ms, "pre_emphasis": 0.0, "floor_db": settings.floor_db}
        shape = envelopes(lpc(signal, one, order=settings.lpc_order, **options), frequencies_hz)[0]
        return decibels(shape * power_of(signal).sum() / shape.sum())

    clean = None
    if analysis.clean is not None and analysis.clean is not analysis.signal:
        clean_pitch = track_pitch(analysis.clean, one, parameters.pitch)
        added = windows(analysis.signal, one, length)[0] - windows(analysis.clean, one, length)[0]
        powers = np.array([windows(analysis.clean, one, length).var(), added.var()])
        voiced_f0_hz = float(clean_pitch.f0_hz[0]) if clean_pitch.voiced[0] else None
        clean = CleanFrame(
            decibels(power_of(analysis.clean)[0]), voiced_f0_hz, float(np.subtract(*decibels(powers)))
        )

    features = analysis.harmonic_lpmcc(one, models.trained_with("speech", LpmccParameters))
    as_speech, as_noise = log_likelihoods(features, [models["speech"], models["noise"]])[0].tolist()
    templates = analysis.usable_classifier("usable_knn")
    distances, labels = neighbours_of(analysis.knn_features(one)[0], templates, parameters.usable)
    pitch = analysis.pitch(one)
    return FrameDetail(
        frame=frame,
        frequencies_hz=frequencies_hz,
        spectrum_db=decibels(power_of(analysis.signal)[0]),
        harmonics=analysis.harmonics(one),
        search_bands_hz=np.stack(search_bands_hz(pitch.f0_hz, parameters.harmonics), axis=2)[0],
        envelope_db=envelope_db(analysis.signal),
        extracted_envelope_db=envelope_db(analysis.resynthesis),
        tone_fit=fit_in_frame(analysis.signal, frame, parameters.pitch),
        f0_hz=float(pitch.f0_hz[0]),
        f0_weight=float(pitch.weight[0]),
        speech_log_likelihood=as_speech,
        noise_log_likelihood=as_noise,
        speech_prior=parameters.reliability.speech_prior,
        speech_posterior=float(analysis.reliability(one).speech_posterior[0]),
        neighbour_distances=distances,
        neighbour_labels=labels,
        usable_vote=float(analysis.usable_knn(one).share[0]),
        clean=clean,
    )
