import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call
from scipy.signal import lfilter

from tests.voices import RATE, VOICES, VOWEL_FORMANTS_HZ, harmonic_tone, vocal_tract
from workbench.engine.analysis.formants import formants_hz
from workbench.engine.analysis.measurements import measure
from workbench.engine.analysis.tracks import compute_tracks

PRAATS_FULL_SCALE_DB = 93.98


def vowel(f0_hz, formants):
    count = int(7000 / f0_hz)
    source = harmonic_tone(f0_hz, 1 / np.arange(1, count + 1), np.zeros(count), 0.4)
    sound = lfilter([1], vocal_tract(formants), source)
    sound = 0.1 * sound / sound.std() + np.random.default_rng(0).normal(0, 1e-5, len(sound))
    return np.pad(sound, RATE // 2).astype(np.float32)


@pytest.mark.parametrize("voice", VOICES)
@pytest.mark.parametrize("first_three_hz", VOWEL_FORMANTS_HZ[:3])
def test_a_vowel_measures_as_in_praat(default_setup, voice, first_three_hz):
    f0_hz, factor = VOICES[voice]
    samples = vowel(f0_hz, np.array([*first_three_hz, 3500, 4500]) * factor)
    ceiling_hz, sound = 5000 if factor < 1 else 5500, parselmouth.Sound(samples.astype(float), RATE)
    ours = measure(samples, compute_tracks(default_setup.analyse(samples)), range(60, 80), ceiling_hz)

    formant = sound.to_formant_burg(maximum_formant=ceiling_hz)
    praats_hz = [call(formant, "Get quantile", number, 0.6, 0.8, "hertz", 0.5) for number in (1, 2)]
    assert ours.formants_hz[:2] == pytest.approx(praats_hz, rel=0.05)
    assert (ours.lowest_f0_hz, ours.mean_f0_hz, ours.highest_f0_hz) == pytest.approx([f0_hz] * 3, rel=0.01)
    praats_db = call(sound.to_intensity(), "Get mean", 0.6, 0.8, "energy")
    assert ours.level_db + PRAATS_FULL_SCALE_DB == pytest.approx(praats_db, abs=0.3)


def test_formants_follow_praat_through_running_speech(default_setup, spoken):
    samples = spoken("Alto", new=True)
    tracks = compute_tracks(default_setup.analyse(samples))
    formant = parselmouth.Sound(samples.astype(float), RATE).to_formant_burg()
    times_s = tracks.time_s[tracks.voiced]
    praats_hz = np.array([[formant.get_value_at_time(number, at_s) for number in (1, 2)] for at_s in times_s])
    ours_hz = formants_hz(samples, range(len(tracks.time_s)))[tracks.voiced, :2]
    assert np.nanmedian(np.abs(ours_hz / praats_hz - 1), axis=0).max() < 0.05


def test_silence_has_neither_f0_nor_formants(default_setup):
    samples = vowel(100, [500, 1500])
    found = measure(samples, compute_tracks(default_setup.analyse(samples)), range(10, 20))
    assert (found.mean_f0_hz, found.formants_hz, found.mean_cm) == (None, (None, None, None), 0)
    assert np.isnan(formants_hz(samples, range(10, 20))).all()
