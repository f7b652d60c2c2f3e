import numpy as np
import pytest

from tests.voices import harmonic_tone
from workbench.engine.analysis.harmonics import HarmonicParameters, extract_harmonics
from workbench.engine.speakers.setup import load_setup

AMPLITUDES = 0.2 / np.arange(1, 21) * (1 + 0.4 * np.sin(np.arange(20)))
PHASES = np.random.default_rng(0).uniform(-np.pi, np.pi, 20)
MIDDLE = range(30, 70)


# In the shorter window, a low voice's strong harmonics leak into its weak ones.
@pytest.mark.parametrize(("preset", "tolerance"), [("default", 0.1), ("paper", 0.03)])
@pytest.mark.parametrize("f0_hz", [103.7, 187.3, 311.1])
def test_a_vowels_frequencies_amplitudes_and_phases_are_recovered(preset, tolerance, f0_hz):
    analysis = load_setup(preset).analyse(harmonic_tone(f0_hz, AMPLITUDES, PHASES))
    harmonics = analysis.harmonics(MIDDLE)
    true_hz = f0_hz * np.arange(1, 21)
    true_phases = PHASES + 2 * np.pi * np.outer(np.array(MIDDLE) / 100, true_hz)
    assert np.abs(harmonics.frequency_hz - true_hz).max() < 2.5
    assert np.abs(harmonics.amplitude / AMPLITUDES - 1).max() < tolerance
    assert np.abs(np.angle(np.exp(1j * (harmonics.phase_rad - true_phases)))).max() < tolerance


@pytest.mark.parametrize(("detune_cents", "found_cents"), [(15, 15), (-15, -15), (28, 20)])
def test_a_peak_is_followed_only_within_the_tolerance(detune_cents, found_cents):
    tone = harmonic_tone(2000 * 2 ** (detune_cents / 1200), [0.1], [0])
    harmonics = extract_harmonics(tone, MIDDLE, np.full(40, 200.0), HarmonicParameters())
    assert 1200 * np.log2(harmonics.frequency_hz[:, 9] / 2000) == pytest.approx(found_cents, abs=0.5)


def test_harmonics_past_nyquist_are_silent():
    hiss = np.random.default_rng(0).normal(size=16_000).astype(np.float32)
    amplitude = extract_harmonics(hiss, MIDDLE, np.full(40, 700.0), HarmonicParameters()).amplitude
    assert amplitude[:, :11].all()
    assert not amplitude[:, 11:].any()


def test_resynthesis_gives_back_the_waveform_and_drops_noise_between_harmonics(default_setup):
    tone = harmonic_tone(187.3, AMPLITUDES, PHASES)
    noisy = tone + np.random.default_rng(0).normal(0, tone.std() / 2, len(tone)).astype(np.float32)

    def snr_db(signal):
        return 10 * np.log10(tone.var() / (signal[3000:13_000] - tone[3000:13_000]).var())

    assert snr_db(default_setup.analyse(tone).resynthesis) > 35
    assert snr_db(default_setup.analyse(noisy).resynthesis) > snr_db(noisy) + 6
