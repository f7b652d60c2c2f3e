"""How far a frame stands above the noise, and whether what stands out is a voice. Neither paper has this.

Speech detection reads over a second ahead. These cues read `CUES_LOOK_AHEAD_FRAMES`, so that live input gets
the usable labels that its recording will.
"""

from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.grid import windows
from workbench.engine.analysis.harmonicity import harmonicity
from workbench.engine.analysis.spectrum import bin_frequencies_hz, mel_filters, power_spectra
from workbench.engine.analysis.temporal_network import DILATIONS, logistic, run_network
from workbench.engine.arrays import Floats, NamedArrays
from workbench.engine.audio.signal import Signal

VOICE_NETWORK = "usable_voice"
FRAMES_PER_STEP = 2
"""The network takes a step at each even frame."""
LAG_STEPS = 2
"""It answers for the step this far before its newest."""
CUES_LOOK_AHEAD_FRAMES = LAG_STEPS * FRAMES_PER_STEP + 3  # and half of the harmonicity's window

_SNR_BANDS = 8
_HIGHEST_SNR_DB = 20  # above it a band counts as clean
_WINDOW_SAMPLES, _FFT_SIZE, _MEL_BANDS = 400, 512, 32
_FILTERS = mel_filters(bin_frequencies_hz(_FFT_SIZE), _MEL_BANDS, 50, 7600)
_NOISE_MEMORY_FRAMES = 300
_NOISE_RENEWED_EVERY_FRAMES = 8
_QUIET_SHARE = 0.3
_LEAST_POWER = 1e-18  # of a band. Only digital silence comes near it.
_NETWORK_MEMORY_STEPS = sum(DILATIONS) + 8  # the harmonicity looks back too


@dataclass(frozen=True)
class NoiseCues:
    """What tells a frame of speech from the noise around it."""

    band_snrs_db: Floats
    """(frames, 8): each mel band's level over the noise, from 0 to 20 dB."""
    voice: Floats
    """(frames,): the probability that someone speaks, and is louder than the noise."""

    @property
    def snr_db(self) -> Floats:
        """(frames,): the mean of `band_snrs_db`."""
        mean: Floats = self.band_snrs_db.mean(axis=1)
        return mean


def find_noise_cues(signal: Signal, frames: range, network: NamedArrays) -> NoiseCues:
    """The cues of some consecutive `frames`. `network` is the trained `VOICE_NETWORK`."""
    first_step = max(frames.start // FRAMES_PER_STEP - _NETWORK_MEMORY_STEPS, 0)
    context = range(first_step * FRAMES_PER_STEP, frames.stop + LAG_STEPS * FRAMES_PER_STEP)
    powers, noise = _powers_and_noise(signal, context)
    log_odds = run_network(network, _network_inputs(signal, context, powers, noise)).log_odds
    rows = slice(frames.start - context.start, frames.stop - context.start)
    ratios = _in_bands(powers[rows], _SNR_BANDS) / _in_bands(noise[rows], _SNR_BANDS)
    return NoiseCues(
        band_snrs_db=(10 * np.log10(ratios)).clip(0, _HIGHEST_SNR_DB),
        voice=logistic(np.repeat(log_odds[LAG_STEPS:], FRAMES_PER_STEP)[rows]),
    )


def voice_inputs(signal: Signal, frames: range) -> Floats:
    """(steps, inputs): what the network reads at every second one of `frames`."""
    return _network_inputs(signal, frames, *_powers_and_noise(signal, frames))


def _network_inputs(signal: Signal, frames: range, powers: Floats, noise: Floats) -> Floats:
    """The spectrum against the noise, its shape, its level, and the harmonicity."""
    powers, noise = powers[::FRAMES_PER_STEP], noise[::FRAMES_PER_STEP]
    totals = powers.sum(axis=1, keepdims=True)
    return np.column_stack(
        [
            np.tanh(np.log(powers / noise) / 5),
            np.log(_in_bands(powers, _MEL_BANDS // 2) / totals + 1e-6),
            np.tanh(np.log(totals / noise.sum(axis=1, keepdims=True)) / 10),
            harmonicity(signal, np.array(frames[::FRAMES_PER_STEP])),
        ]
    )


def _powers_and_noise(signal: Signal, frames: range) -> tuple[Floats, Floats]:
    """Both (frames, mel bands). The noise is the mean of the quietest frames of the last three seconds."""
    first_renewal = frames.start - frames.start % _NOISE_RENEWED_EVERY_FRAMES
    context = range(max(first_renewal - _NOISE_MEMORY_FRAMES, 0), frames.stop)
    powers = power_spectra(windows(signal, context, _WINDOW_SAMPLES), _FFT_SIZE) @ _FILTERS
    sounding = powers.max(axis=1) > _LEAST_POWER
    powers += _LEAST_POWER
    # Digital silence is no noise floor: any hiss would stand above it.
    loudness = np.where(sounding, np.log(powers).sum(axis=1), np.inf)
    floors = []
    for newest in range(first_renewal - context.start, len(context), _NOISE_RENEWED_EVERY_FRAMES):
        heard = slice(max(newest - _NOISE_MEMORY_FRAMES, 0), newest + 1)
        count = round(_QUIET_SHARE * np.count_nonzero(sounding[heard]))
        quietest = loudness[heard].argpartition(count)[:count]
        floors.append(powers[heard][quietest].mean(axis=0) if count else np.ones(_MEL_BANDS, np.float32))
    noise: Floats = np.repeat(np.array(floors), _NOISE_RENEWED_EVERY_FRAMES, axis=0)[
        frames.start - first_renewal :
    ]
    return powers[frames.start - context.start :], noise[: len(frames)]


def _in_bands(powers: Floats, bands: int) -> Floats:
    summed: Floats = powers.reshape(len(powers), bands, -1).sum(axis=2)
    return summed
