from functools import partial

import numpy as np
import pytest
import soxr

from workbench.engine.analysis.mel import BAND_CENTRES_HZ, BANDS, mel_powers, passage_around
from workbench.engine.audio.codecs import telephone_band
from workbench.engine.audio.mixing import mix
from workbench.engine.audio.noise import generated_noise
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.scorers.adaptive.features import (
    BASIS,
    BandLimits,
    find_band_limits,
    with_slopes,
)
from workbench.engine.speakers.scorers.adaptive.mismatch import Environment, Mixtures, move
from workbench.engine.speakers.scorers.adaptive.noise_estimate import (
    frame_weights,
    noise_estimate_around,
    speech_mask,
)
from workbench.engine.speakers.scorers.adaptive.scorer import ADAPTIVE
from workbench.engine.speakers.setup import load_setup
from workbench.engine.study.training.rooms import random_microphone
from workbench.engine.study.training.simulation import sampled_at


@pytest.fixture
def clip(spoken):
    return spoken("Alto", new=True)[:56_000]


def noisy(samples, snr_db, noise="pink"):
    return mix(samples, generated_noise(noise), snr_db=snr_db)[:]


def at_8_khz(samples):
    return soxr.resample(soxr.resample(samples, 16_000, 8000), 8000, 16_000)


def test_the_slope_of_a_ramp_is_its_rise():
    ramp = np.outer(np.arange(20), np.ones(BANDS)).astype(np.float32)
    np.testing.assert_allclose(with_slopes(ramp)[3:-3, BANDS:], 2)


def test_a_moved_gaussian_matches_sampled_mixtures():
    random = np.random.default_rng(0)
    speech, noise, gain, deviation = np.linspace(-5, 5, BANDS), np.zeros(BANDS), 0.5, 0.1
    variances = np.full((1, BASIS.shape[1]), deviation**2)
    clean = Mixtures.of(
        [{"weights": np.ones(1), "means": np.append(speech, 0 * speech)[None], "variances": variances}]
    )
    moved = move(clean, Environment(np.full((1, BANDS), gain), noise[None], variances))
    sampled = np.logaddexp(
        *(random.normal(mean, deviation, (4000, BANDS)) for mean in (speech + gain, noise))
    )
    np.testing.assert_allclose(moved.means[0, 0], sampled.mean(axis=0) @ BASIS[:BANDS], atol=0.02)


@pytest.mark.parametrize(("noise_level", "variance"), [(-30, 2), (30, 5)])
def test_the_louder_of_speech_and_noise_sets_the_variance(noise_level, variance):
    ones = np.ones((1, BASIS.shape[1]))
    clean = Mixtures.of([{"weights": np.ones(1), "means": np.zeros((1, 2 * BANDS)), "variances": 2 * ones}])
    moved = move(clean, Environment(np.zeros((1, BANDS)), np.full((1, BANDS), noise_level), 5 * ones))
    np.testing.assert_allclose(moved.variances, variance, atol=1e-3)


def test_the_noise_and_the_mask_are_near_the_truth(default_setup, clip):
    mixed = noisy(clip, 0)
    speech, noise, both = (
        mel_powers(default_setup.analyse(each), range(350)) for each in (clip, mixed - clip, mixed)
    )
    analysis = default_setup.analyse(mixed)
    true_noise = np.log(noise / both.sum(axis=1).mean()).mean(axis=0)
    assert np.abs(noise_estimate_around(analysis, analysis.frames).noise - true_noise).mean() < 0.2
    mask = speech_mask(analysis, analysis.frames)
    assert mask.shape == (350, len(BAND_CENTRES_HZ))
    assert mask[speech > 10 * noise].mean() > 0.5
    assert mask[speech < noise / 10].mean() < 0.25


def test_frames_under_a_siren_lose_their_weight(default_setup, clip):
    times_s = np.arange(8000) / 16_000
    clip = clip.copy()
    clip[16_000:24_000] += 4 * clip.std() * np.sin(2 * np.pi * (900 + 500 * times_s) * times_s)
    weights = frame_weights(default_setup.analyse(clip), range(350))
    assert weights[105:145].mean() < 0.1
    assert weights[160:].mean() > 0.6


@pytest.mark.parametrize("noise", ["white", "pink", "hum", "bursts"])
def test_everyone_ranks_first_at_0_db(default_setup, quartet, spoken, noise):
    for name in quartet().names:
        result = identify(default_setup.analyse(noisy(spoken(name, new=True), 0, noise)), quartet())
        assert result.ranking[0].speaker == name


@pytest.mark.parametrize("gain_db", [-30, 30])
def test_level_changes_nothing(default_setup, quartet, clip, gain_db):
    mixed = noisy(clip, 10)
    plain, scaled = (
        identify(default_setup.analyse(mixed * gain), quartet()) for gain in (1, 10 ** (gain_db / 20))
    )
    np.testing.assert_allclose(scaled.evidence.totals, plain.evidence.totals, atol=2e-3)
    assert scaled.speaker == plain.speaker == "Alto"


@pytest.mark.parametrize("silence_s", [0.5, 2, 12])
@pytest.mark.parametrize("dither", [0, 1e-6])
def test_leading_silence_is_not_taken_for_the_noise(default_setup, quartet, clip, silence_s, dither):
    mixed = noisy(clip, 10)
    silence = np.random.default_rng(0).normal(0, dither, round(16_000 * silence_s)).astype(np.float32)
    plain, late = (
        identify(default_setup.analyse(each), quartet()) for each in (mixed, np.append(silence, mixed))
    )
    assert late.speaker == "Alto"
    assert late.margin == pytest.approx(plain.margin, rel=0.25)
    assert late.evidence.weights[: round(100 * silence_s) - 2].max() <= (0.011 if dither else 0)


def test_speech_with_no_pause_is_named(default_setup, quartet, spoken):
    pieces = spoken("Bass", new=True)[:72_000].reshape(-1, 800)
    loud = pieces[pieces.std(axis=1) > pieces.std() / 3].ravel()
    assert identify(default_setup.analyse(loud), quartet()).speaker == "Bass"


@pytest.mark.parametrize(
    ("channel", "cuts"),
    [
        (np.copy, BandLimits.NONE),
        (partial(sampled_at, rate_hz=11_025), BandLimits.TOP),
        (at_8_khz, BandLimits.HIGHS),
        (telephone_band, BandLimits.HIGHS | BandLimits.LOWS),
    ],
)
def test_narrow_speech_is_scored_on_the_shared_band(default_setup, quartet, spoken, channel, cuts):
    analysis = default_setup.analyse(channel(spoken("Bass", new=True)))
    assert find_band_limits(passage_around(analysis, range(1)).log_powers) == cuts
    assert identify(analysis, quartet()).speaker == "Bass"


def test_someone_enrolled_by_telephone_is_found_in_wide_band_speech(default_setup, spoken):
    takes = {"Alto": [telephone_band(take) for take in spoken("Alto")], "Soprano": spoken("Soprano")}
    roster = enrol(takes, default_setup)
    for name in takes:
        assert identify(default_setup.analyse(spoken(name, new=True)), roster).ranking[0].speaker == name


def test_a_speakers_own_channel_makes_up_for_another_microphone(quartet, clip):
    coloured = random_microphone(np.random.default_rng(3)).record(clip)
    with_channel, without = (
        identify(load_setup(changes={"adaptive.shortlist": count}).analyse(coloured), quartet())
        for count in (4, 0)
    )
    assert with_channel.speaker == "Alto"
    assert with_channel.ranking[0].score > without.ranking[0].score + 0.3


def test_screening_keeps_the_best_and_their_scores(quartet, clip):
    screened, whole = (
        identify(load_setup(changes={"adaptive.shortlist": count}).analyse(clip), quartet())
        for count in (1, 4)
    )
    assert screened.ranking[0] == ("Alto", pytest.approx(whole.ranking[0].score, abs=1e-3))


def test_a_model_depends_on_no_one_else(default_setup, quartet, spoken):
    (alone,) = enrol({"Bass": spoken("Bass")}, default_setup).models_for(ADAPTIVE)
    np.testing.assert_equal(alone, quartet().models_for(ADAPTIVE)[quartet().names.index("Bass")])
