from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import welch

from tests.voices import voice
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.audio.mixing import Stages, mix
from workbench.engine.audio.noise import BUILT_IN_NOISES, generated_noise, load_noise
from workbench.engine.errors import WorkbenchError

SPEECH = voice("low", 2.0)
SHORT_NOISE = voice("high", 0.3)


def true_snr_db(speech, mixed):
    speech = speech.astype(float)
    return 10 * np.log10(speech.var() / (mixed - speech).var())


@given(st.sampled_from([*BUILT_IN_NOISES, "file"]), st.floats(-80, 80), st.integers(0, 2**40))
def test_the_snr_is_met_and_reported_within_a_hundredth_of_a_decibel(name, snr_db, seed):
    mixture = mix(SPEECH, SHORT_NOISE if name == "file" else generated_noise(name), snr_db=snr_db, seed=seed)
    assert true_snr_db(SPEECH, mixture[:]) == pytest.approx(snr_db, abs=0.01)
    reported_db, _ = Stages(SPEECH, None, mixture.added, mixture).achieved_ratios_db()
    assert reported_db == pytest.approx(snr_db, abs=0.01)
    assert true_snr_db(SPEECH, replace(mixture, snr_db=3)[:]) == pytest.approx(3, abs=0.01)


@given(st.integers(0, 33_000), st.integers(0, 33_000))
def test_any_stretch_equals_that_part_of_the_whole(start, stop):
    mixture = mix(SPEECH, SHORT_NOISE, snr_db=0, seed=5)
    assert np.array_equal(mixture[start:stop], mixture[:][start:stop])


def test_the_seed_alone_decides_the_noise():
    first, again, other = (
        mix(SPEECH, generated_noise("white"), snr_db=0, seed=seed)[:] for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert abs(np.corrcoef(first - SPEECH, other - SPEECH)[0, 1]) < 0.05


def test_a_dc_offset_does_not_count_as_speech():
    noise = generated_noise("pink")
    assert np.allclose(
        mix(SPEECH + 0.3, noise, snr_db=0)[:] - 0.3, mix(SPEECH, noise, snr_db=0)[:], atol=1e-5
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_mostly_silent_noise_still_reaches_the_snr(seed):
    noise = np.concatenate([np.zeros(500_000, np.float32), SHORT_NOISE])
    assert true_snr_db(SPEECH, mix(SPEECH, noise, snr_db=5, seed=seed)[:]) == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize(("name", "slope_db_per_octave"), [("white", 0), ("pink", -3.01)])
def test_noise_colours(name, slope_db_per_octave):
    hz, density = welch(generated_noise(name), 16_000, nperseg=1024)
    slope = np.polyfit(np.log2(hz[5:-5]), 10 * np.log10(density[5:-5]), 1)[0]
    assert slope == pytest.approx(slope_db_per_octave, abs=0.1)


def test_hum_is_at_the_mains_frequency_and_bursts_have_gaps():
    assert np.abs(np.fft.rfft(generated_noise("hum")[:16_000])).argmax() == 50
    assert 0.6 < np.mean(generated_noise("bursts") == 0) < 0.85


@pytest.mark.parametrize(
    ("speech", "noise", "options", "cause"),
    [
        (SPEECH, np.zeros(100), {}, "noise is silent"),
        (SPEECH * 0, SHORT_NOISE, {}, "speech is silent"),
        (SPEECH, SHORT_NOISE, {"snr_db": np.nan}, "SNR must lie"),
        (SPEECH, SHORT_NOISE, {"seed": -1}, "seed"),
    ],
)
def test_impossible_mixes_are_refused(speech, noise, options, cause):
    with pytest.raises(WorkbenchError, match=cause):
        mix(speech, noise, **{"snr_db": 0, **options})


def test_babble_has_the_spectrum_the_rhythm_and_the_pitch_of_a_crowd(default_setup):
    """Twelve real readers give a spread of 2.1 dB and 31% voiced frames; pink noise 0.9 dB and 6%."""
    babble = generated_noise("babble")
    hz, density = welch(babble, 16_000, nperseg=512)
    assert density[(hz > 100) & (hz < 1000)].sum() > 0.7 * density.sum()
    levels_db = 10 * np.log10(np.square(babble).reshape(-1, 400).mean(axis=1))
    assert 1.5 < levels_db.std() < 3
    assert 0.2 < compute_tracks(default_setup.analyse(babble[:80_000])).voiced.mean() < 0.6


def test_a_file_named_babble_comes_first_and_a_mistyped_noise_is_told(wav, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_noise("Babble") is generated_noise("babble")
    wav("babble", SHORT_NOISE, format="WAV")
    assert np.array_equal(load_noise("babble"), SHORT_NOISE)
    with pytest.raises(WorkbenchError, match=r"no noise 'pinc'.*white, pink"):
        load_noise("pinc")
