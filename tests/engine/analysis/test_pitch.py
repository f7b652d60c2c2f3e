from itertools import pairwise

import numpy as np
import parselmouth
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy.signal import butter, lfilter, sosfilt

from tests.voices import RATE, VOWEL_FORMANTS_HZ, harmonic_tone, vocal_tract, voice
from workbench.engine.analysis.grid import HOP_SAMPLES, all_frames
from workbench.engine.analysis.pitch import PitchParameters, candidate_f0s_hz, f0_pdf, track_pitch
from workbench.engine.speakers.setup import all_declarations, preset_parameters

DEFAULT = PitchParameters()
PAPER = preset_parameters("paper", {}).pitch
INNER = slice(10, -10)  # frames whose windows lie inside the signal

both_presets = pytest.mark.parametrize("parameters", [DEFAULT, PAPER], ids=["default", "paper"])


def held(f0_hz, seconds=1.0):
    return np.full(round(seconds * RATE), f0_hz)


def vowel(contour_hz, formants_hz=VOWEL_FORMANTS_HZ[3]):
    """A vowel of unit power whose F0 at each sample is given."""
    orders = np.arange(1, int(5000 / contour_hz.max()))[:, None]
    source = (np.cos(2 * np.pi * orders * np.cumsum(contour_hz) / RATE) / orders).sum(axis=0)
    samples = lfilter([1], vocal_tract(formants_hz), source)
    return (samples / samples.std()).astype(np.float32)


def hiss(length, seed=0):
    return np.random.default_rng(seed).standard_normal(length, np.float32)


def in_hiss(samples, snr_db):
    return samples + hiss(len(samples)) * samples.std() * 10 ** (-snr_db / 20)


def pitch_of(samples, parameters=DEFAULT):
    return track_pitch(samples, all_frames(samples), parameters)


def cents_off(found_hz, true_hz):
    return np.abs(1200 * np.log2(found_hz / true_hz))


def gross_error_rate(noisy, clean, parameters):
    truth = pitch_of(clean)
    return np.mean(cents_off(pitch_of(noisy, parameters).f0_hz, truth.f0_hz)[truth.voiced] > 300)


def assert_well_formed(pitch, frame_count, parameters):
    assert pitch.f0_hz.shape == pitch.weight.shape == pitch.voiced.shape == (frame_count,)
    assert (pitch.f0_hz.dtype, pitch.weight.dtype, pitch.voiced.dtype) == (np.float32, np.float32, bool)
    assert np.all((pitch.f0_hz >= parameters.lowest_f0_hz) & (pitch.f0_hz <= parameters.highest_f0_hz))
    assert np.all((pitch.weight >= 0) & (pitch.weight <= 1))


@both_presets
@pytest.mark.parametrize("f0_hz", [66.0, 87.3, 123.4, 201.7, 311.1, 415.0])
def test_a_held_vowel_is_found_far_finer_than_the_grid(f0_hz, parameters):
    pitch = pitch_of(vowel(held(f0_hz)), parameters)
    assert cents_off(pitch.f0_hz[INNER], f0_hz).max() < 2
    assert pitch.weight[INNER].min() > 0.65
    assert pitch.voiced[INNER].all()


@pytest.mark.parametrize("formants_hz", VOWEL_FORMANTS_HZ)
@pytest.mark.parametrize(("start_hz", "end_hz"), [(90, 180), (360, 180)])
def test_a_glide_of_an_octave_a_second_is_followed_without_lag(start_hz, end_hz, formants_hz):
    contour_hz = np.geomspace(start_hz, end_hz, RATE)
    errors = cents_off(pitch_of(vowel(contour_hz, formants_hz)).f0_hz, contour_hz[::HOP_SAMPLES])[INNER]
    assert np.median(errors) < 6  # one frame's lag would be 12
    assert errors.max() < 20


@pytest.mark.parametrize("f0_hz", [100.0, 210.0])
def test_a_fundamental_that_the_telephone_removed_is_still_found(f0_hz):
    telephone = butter(8, [300, 3400], "bandpass", fs=RATE, output="sos")
    samples = sosfilt(telephone, vowel(held(f0_hz))).astype(np.float32)
    assert cents_off(pitch_of(in_hiss(samples, 30)).f0_hz[INNER], f0_hz).max() < 5


@both_presets
@pytest.mark.parametrize("f0_hz", [260.0, 523.3, 1046.5])
def test_a_raised_ceiling_reaches_sung_notes(f0_hz, parameters):
    pitch = pitch_of(in_hiss(vowel(held(f0_hz)), 30), parameters.model_copy(update={"highest_f0_hz": 1200}))
    assert cents_off(pitch.f0_hz[INNER], f0_hz).max() < 2
    assert pitch.voiced[INNER].all()


@pytest.mark.parametrize(("first_hz", "second_hz"), [(100, 200), (240, 120), (85, 330)])
def test_the_recent_range_gives_way_to_a_new_voice_within_120_ms(first_hz, second_hz):
    samples = in_hiss(np.concatenate([vowel(held(first_hz, 2)), vowel(held(second_hz))]), 25)
    f0_hz = pitch_of(samples).f0_hz
    assert cents_off(f0_hz[10:195], first_hz).max() < 20
    assert cents_off(f0_hz[212:-10], second_hz).max() < 20


@pytest.mark.parametrize("name", ["low", "middle", "high"])
def test_clean_speech_agrees_with_praat(name):
    samples = voice(name, 3)
    praat = parselmouth.Sound(samples.astype(float), RATE).to_pitch_ac(0.01, 65, pitch_ceiling=420)
    praat_hz = np.array([praat.get_value_at_time(frame / 100) for frame in all_frames(samples)])
    voiced = ~np.isnan(praat_hz)
    pitch = pitch_of(samples)
    assert np.percentile(cents_off(pitch.f0_hz[voiced], praat_hz[voiced]), 95) < 20
    assert np.mean(pitch.voiced == voiced) > 0.85


def test_tracking_mends_most_errors_in_heavy_noise():
    clean = voice("middle", 6)
    noisy = in_hiss(clean, -5)
    untracked = gross_error_rate(noisy, clean, PitchParameters(tracking=False))
    assert gross_error_rate(noisy, clean, DEFAULT) < min(0.1, untracked / 2)


def test_a_voice_is_followed_through_mains_hum_that_captures_the_printed_method():
    clean = voice("middle", 4)
    hum = harmonic_tone(50, 1 / np.arange(1, 9), np.zeros(8), seconds=4)
    noisy = clean + hum * (1.5 * clean.std() / hum.std())
    assert gross_error_rate(noisy, clean, PAPER) > 0.5
    assert gross_error_rate(noisy, clean, DEFAULT) < 0.05


@both_presets
def test_the_weight_falls_with_the_snr(parameters):
    clean = voice("middle", 3)
    voiced = pitch_of(clean).voiced
    weights = [pitch_of(in_hiss(clean, snr), parameters).weight[voiced].mean() for snr in (30, 0, -10, -30)]
    assert all(higher > lower for higher, lower in pairwise(weights))
    assert weights[0] > 0.7
    assert weights[-1] < 0.25


@both_presets
def test_noise_is_seldom_voiced(parameters):
    assert pitch_of(hiss(4 * RATE), parameters).voiced.mean() < 0.1


@both_presets
@pytest.mark.parametrize("offset", [0.0, 0.3])
def test_digital_silence_has_no_weight(offset, parameters):
    silence = np.full(RATE // 2, offset, np.float32)
    pitch = pitch_of(silence, parameters)
    assert_well_formed(pitch, 50, parameters)
    assert not pitch.weight.any()
    assert not pitch.voiced.any()
    assert not f0_pdf(silence, range(50), parameters).any()


@both_presets
def test_the_pdf_peaks_at_the_f0_and_the_weight_is_its_mass_there(parameters):
    samples, frames = in_hiss(vowel(held(140)), 15), range(20, 60)
    pdf, candidates_hz = f0_pdf(samples, frames, parameters), candidate_f0s_hz(parameters)
    assert pdf.shape == (40, len(candidates_hz))
    assert pdf.dtype == np.float32
    assert pdf.min() >= 0
    assert pdf.sum(axis=1).max() < 1 + 1e-5
    assert cents_off(candidates_hz[pdf.argmax(axis=1)], 140).max() <= parameters.candidate_step_cents
    near = cents_off(candidates_hz, 140) <= parameters.weight_span_cents
    weight = track_pitch(samples, frames, parameters).weight
    np.testing.assert_allclose(weight, pdf[:, near].sum(axis=1), atol=0.01)


def test_em_recovers_the_power_shares_of_two_tones_that_fit_its_models():
    amplitudes = np.sqrt(np.exp(-0.5 * (np.arange(16) / PAPER.harmonic_taper) ** 2))
    samples = harmonic_tone(130, amplitudes * 0.7**0.5, np.zeros(16))
    samples += harmonic_tone(184, amplitudes * 0.3**0.5, np.ones(16))
    pdf = f0_pdf(samples, range(20, 80), PAPER).mean(axis=0)
    shares = [pdf[cents_off(candidate_f0s_hz(PAPER), f0_hz) < 50].sum() for f0_hz in (130, 184)]
    np.testing.assert_allclose(shares, [0.7, 0.3], atol=0.04)


def test_the_weight_does_not_depend_on_the_grid():
    samples = in_hiss(voice("middle", 2), 5)
    coarse, fine = (pitch_of(samples, PitchParameters(candidate_step_cents=step)) for step in (40, 10))
    assert np.median(np.abs(coarse.weight - fine.weight)) < 0.02


@both_presets
def test_chunks_equal_the_whole(parameters):
    samples = in_hiss(np.concatenate([voice("low", 3), voice("high", 2)]), -5)
    chunks = [range(*ends) for ends in pairwise([-7, 1, 2, 49, 144, 301, 302, 431, 510])]
    whole = track_pitch(samples, range(-7, 510), parameters)
    parts = [track_pitch(samples, chunk, parameters) for chunk in chunks]
    np.testing.assert_allclose(np.concatenate([part.f0_hz for part in parts]), whole.f0_hz, rtol=1e-4)
    np.testing.assert_allclose(np.concatenate([part.weight for part in parts]), whole.weight, atol=1e-4)
    np.testing.assert_array_equal(np.concatenate([part.voiced for part in parts]), whole.voiced)
    pdfs = [f0_pdf(samples, chunk, parameters) for chunk in chunks]
    np.testing.assert_allclose(np.concatenate(pdfs), f0_pdf(samples, range(-7, 510), parameters), atol=1e-4)


def test_a_frame_is_final_once_75_ms_more_have_been_heard():
    samples = in_hiss(voice("middle", 2), -8)
    whole = pitch_of(samples)
    for frame in range(100, 160):
        heard = samples[: frame * HOP_SAMPLES + round(0.075 * RATE)]
        live = track_pitch(heard, range(frame, frame + 1), DEFAULT)
        assert live.f0_hz[0] == pytest.approx(whole.f0_hz[frame], rel=1e-4)
        assert live.weight[0] == pytest.approx(whole.weight[frame], abs=1e-4)
        assert live.voiced[0] == whole.voiced[frame]


def test_only_three_seconds_of_the_past_are_read():
    samples = in_hiss(voice("middle", 5), 0)
    spoilt = np.concatenate([np.full(RATE, np.nan, np.float32), samples[RATE:]])
    before, after = (track_pitch(each, range(400, 500), DEFAULT) for each in (samples, spoilt))
    np.testing.assert_array_equal(after.f0_hz, before.f0_hz)


@both_presets
@pytest.mark.parametrize(("gain", "offset"), [(1e-12, 0), (1e12, 0), (1, 0.5)])
def test_level_and_dc_offset_do_not_matter(gain, offset, parameters):
    samples = np.concatenate([np.zeros(RATE // 2, np.float32), in_hiss(voice("middle", 1.5), 5)])
    plain, changed = pitch_of(samples, parameters), pitch_of(gain * samples + offset, parameters)
    np.testing.assert_allclose(changed.f0_hz, plain.f0_hz, rtol=1e-3)
    np.testing.assert_allclose(changed.weight, plain.weight, atol=1e-3)
    np.testing.assert_array_equal(changed.voiced, plain.voiced)


LARGEST = np.finfo(np.float32).max
AWKWARD_SIGNALS = {
    "empty": np.zeros(0),
    "one sample": np.ones(1),
    "click": np.eye(1, 4000, 2000)[0],
    "largest square wave": LARGEST * np.sign(np.sin(np.arange(4000) / 20)),
    "largest alternation": LARGEST * (-1.0) ** np.arange(4000),
    "subnormal": 1e-42 * hiss(4000),
    "huge, then tiny": hiss(6000) * np.repeat([1e30, 1e-30], 3000),
    "ramp": np.arange(4000),
}


@both_presets
@pytest.mark.parametrize("name", AWKWARD_SIGNALS)
def test_any_finite_signal_gives_a_finite_track(name, parameters):
    pitch = track_pitch(AWKWARD_SIGNALS[name].astype(np.float32), range(-3, 45), parameters)
    assert_well_formed(pitch, 48, parameters)


def test_no_frames_give_empty_results():
    assert_well_formed(track_pitch(hiss(RATE), range(5, 5), DEFAULT), 0, DEFAULT)
    assert f0_pdf(hiss(RATE), range(5, 5), DEFAULT).shape == (0, len(candidate_f0s_hz(DEFAULT)))


def allowed_values(declared):
    if declared.lowest is None:
        return st.sampled_from(declared.choices or (True, False))
    kind = type(declared.default)
    lowest, highest = kind(declared.lowest), kind(declared.highest)
    return st.sampled_from([lowest, highest]) | {int: st.integers, float: st.floats}[kind](lowest, highest)


ANY_CHANGES = st.fixed_dictionaries(
    {},
    optional={
        each.field: allowed_values(each) for each in all_declarations().values() if each.group == "pitch"
    },
)


@settings(max_examples=40)
@given(ANY_CHANGES)
def test_any_accepted_parameters_work(changes):
    try:
        parameters = PitchParameters(**changes)
    except ValidationError:
        reject()
    samples = np.concatenate([vowel(held(150, 0.1)), np.zeros(2000, np.float32), hiss(1000)])
    assert_well_formed(track_pitch(samples, range(30), parameters), 30, parameters)


@pytest.mark.parametrize(
    "changes",
    [
        {"lowest_f0_hz": 400},
        {"band_start_hz": 300},
        {"band_flat_to_hz": 3000},
        {"harmonic_count": 1, "band_start_hz": 100},
    ],
)
def test_ranges_out_of_order_are_refused_by_name(changes):
    with pytest.raises(ValidationError, match=f"Value error, .*{next(iter(changes))}"):
        PitchParameters(**changes)
