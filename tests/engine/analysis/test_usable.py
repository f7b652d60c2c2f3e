import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from workbench.engine.analysis.noise_cues import CUES_LOOK_AHEAD_FRAMES, VOICE_NETWORK, find_noise_cues
from workbench.engine.analysis.usable import UsableParameters, usable_truth, vote_usable
from workbench.engine.audio.mixing import mix
from workbench.engine.audio.noise import GENERATED_NOISES, generated_noise
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.explanation import find_usable_truth
from workbench.engine.speakers.usable_frames import usable_on_roster


def test_a_frame_is_usable_where_its_own_codebook_is_nearest():
    distances = np.array([[1.0, 2, 3], [2, 1, 3], [2, 3, 1.9]])
    assert usable_truth(distances, 0).tolist() == [True, False, False]
    assert usable_truth(distances[:, :2], 0).tolist() == [True, False, True]


@pytest.mark.parametrize("weigh_by_prior", [False, True])
@pytest.mark.parametrize("unusable_count", [4, 100])
def test_votes_equal_equation_3_worked_frame_by_frame(weigh_by_prior, unusable_count):
    random = np.random.default_rng(0)
    is_usable = np.arange(300 + unusable_count) < 300
    points = random.normal(0, 1, (len(is_usable), 5)) + ~is_usable[:, None]
    templates = {"points": points, "pooled_labels": is_usable}
    features = random.normal(0.5, 1.5, (200, 5))
    expected = []
    for distances in cdist(features, points):
        nearest = distances.argsort()[:9]
        votes = []
        for label in (True, False):
            own = distances[nearest][is_usable[nearest] == label]
            prior = np.mean(is_usable == label) if weigh_by_prior else 1
            votes.append(len(own) / 9 / own.mean() * prior if len(own) else 0)
        expected.append(votes[0] / sum(votes))
    found = vote_usable(features, templates, UsableParameters(neighbours=9, weigh_by_prior=weigh_by_prior))
    assert found == pytest.approx(expected, abs=1e-5)


def shares_usable(analysis, frames=None):
    frames = frames or analysis.frames
    return np.array([each(frames).usable.mean() for each in (analysis.usable_knn, analysis.usable_tree)])


@pytest.mark.parametrize("name", GENERATED_NOISES)
def test_noise_alone_is_not_usable_even_after_digital_silence(name, default_setup):
    noise = np.concatenate([np.zeros(16_000, np.float32), generated_noise(name)[:96_000]])
    assert shares_usable(default_setup.analyse(noise), range(100, 700)).max() <= 0.1


def test_speech_is_usable_at_any_level_and_the_pause_after_it_is_not(spoken, default_setup):
    speech = spoken("Alto")[0][:64_000]
    heard = np.concatenate([speech, 0 * speech]) + generated_noise("pink")[:128_000] * speech.std() / 20
    loud, faint = (default_setup.analyse(heard * gain) for gain in (1, 0.01))
    assert shares_usable(loud, range(400)).min() > 0.4
    assert shares_usable(loud, range(405, 800)).max() <= 0.1
    assert shares_usable(faint) == pytest.approx(shares_usable(loud), abs=0.01)


def test_the_cues_of_a_frame_do_not_depend_on_the_range_or_on_later_sound(spoken, default_setup):
    speech, network = np.concatenate(spoken("Bass"))[:128_000], default_setup.models[VOICE_NETWORK]
    heard = mix(speech, generated_noise("pink"), snr_db=5, seed=0)[:]
    whole = find_noise_cues(heard, range(800), network)
    for frames in (range(3, 4), range(131, 140), range(601, 700)):
        so_far = heard[: (frames.stop + CUES_LOOK_AHEAD_FRAMES) * 160]
        part = find_noise_cues(so_far, frames, network)
        assert part.voice == pytest.approx(whole.voice[frames], abs=1e-4)
        assert part.band_snrs_db == pytest.approx(whole.band_snrs_db[frames], abs=1e-3)


def test_the_roster_tells_which_frames_point_to_their_speaker(spoken, default_setup):
    roster = enrol(
        {name: spoken(name)[:1] for name in ("Bass", "Baritone", "Tenor")}, default_setup, method="vq"
    )
    heard = mix(np.concatenate(spoken("Baritone")[1:3]), generated_noise("pink"), snr_db=20, seed=0)
    analysis = default_setup.analyse(heard)
    truth = find_usable_truth(analysis, roster, "Baritone", None).usable
    votes = usable_on_roster(analysis, roster, analysis.frames)
    assert roc_auc_score(truth, votes.share) > 0.75
    across_blocks = range(500, 520)
    assert usable_on_roster(analysis, roster, across_blocks).share == pytest.approx(
        votes.share[across_blocks], abs=1e-4
    )
