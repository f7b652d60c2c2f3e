import pickle

import numpy as np
import pytest

from tests.encoders import tiny_encoder
from tests.voices import babbling
from workbench.engine.analysis.trained import TrainedModels, pack_arrays, unpack_arrays
from workbench.engine.audio.codecs import through_codec
from workbench.engine.audio.noise import generated_noise
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.scorers.encoder.installation import install_encoder
from workbench.engine.speakers.scorers.encoder.scorer import ENCODER, EncoderScorer
from workbench.engine.speakers.scorers.protocol import Segment, equally, weighted_mean
from workbench.engine.speakers.setup import SHIPPED_MODELS, Setup
from workbench.engine.study.training.background import Background
from workbench.engine.study.training.encoder import train_encoder
from workbench.engine.support.progress import ignore_progress

NAMES = ("Alto", "Bass", "Soprano")
EVERYONE = np.arange(len(NAMES))


def segment(setup, samples, weigh=equally, frames=None):
    analysis = setup.analyse(samples)
    return Segment(analysis, frames or analysis.frames, weigh)


def enrolled(scorer, setup, spoken, through=lambda samples: samples):
    models = [scorer.enrol([segment(setup, through(spoken(name)[0]))]) for name in NAMES]
    return [unpack_arrays(pack_arrays(model)) for model in models]


def by_phone(samples):
    return through_codec(samples, "gsm")


def unevenly(analysis, frames):
    """Some of these weights are 0, and some fall on digital silence."""
    return np.sin(np.array(frames) / 20).clip(0).astype(np.float32)


@pytest.fixture(scope="module")
def background():
    shapes = zip(np.geomspace(90, 260, 12), np.linspace(0.85, 1.2, 12), strict=True)
    voices = [babbling(f0_hz, factor, 4, seed=seed) for seed, (f0_hz, factor) in enumerate(shapes)]
    return Background(voices, [generated_noise("white")])


@pytest.fixture
def setup(tmp_path, monkeypatch, background, default_setup):
    """A tiny encoder is installed, and has its own trained compensation."""
    monkeypatch.setenv("WORKBENCH_ENCODER", str(tiny_encoder(tmp_path / "tiny.onnx")))
    packed = {path.stem: path.read_bytes() for path in default_setup.models.folder.glob("*.npz")}
    train_encoder(background, Setup(default_setup.parameters, TrainedModels(tmp_path)), ignore_progress)
    packed["encoder"] = (tmp_path / "encoder.npz").read_bytes()
    return Setup(default_setup.parameters, TrainedModels(tmp_path, packed))


@pytest.mark.parametrize("own", [False, True])
def test_the_frames_shares_add_up_to_the_score(own, setup, spoken, tmp_path):
    scorer = EncoderScorer(tmp_path / "tiny.onnx") if own else ENCODER
    samples = np.concatenate([*spoken("Bass")[:2], np.zeros(16_000, np.float32), *spoken("Alto")[:2]])
    heard = segment(setup, samples, unevenly, range(77, len(samples) // 160))
    scores = scorer.score(heard, enrolled(scorer, setup, spoken))
    assert len(heard.blocks) > 2
    assert np.std(scores.frame_scores, axis=0).min() > 0.01
    np.testing.assert_allclose(weighted_mean(heard.weights, scores.frame_scores), scores.totals, atol=1e-4)


def test_frames_without_weight_are_dropped(setup, spoken):
    def first_part(analysis, frames):
        return (np.array(frames) < 500).astype(np.float32)

    models, start = enrolled(ENCODER, setup, spoken), np.concatenate(spoken("Alto"))[:100_000]
    endings = [np.concatenate([start, *spoken(name)[:2]]) for name in ("Bass", "Soprano")]
    kept, dropped = (
        [ENCODER.score(segment(setup, each, weigh), models).totals for each in endings]
        for weigh in (equally, first_part)
    )
    np.testing.assert_array_equal(*dropped)
    assert np.abs(kept[0] - kept[1]).max() > 0.01


def test_a_persons_features_do_not_depend_on_the_roster(setup, spoken):
    models, heard = enrolled(ENCODER, setup, spoken), segment(setup, spoken("Bass", new=True))
    together = ENCODER.score(heard, models).features_of(np.array([1]))
    alone = ENCODER.score(heard, models[1:2]).features_of(np.array([0]))
    assert together.keys() == alone.keys()
    for name, value in alone.items():
        np.testing.assert_allclose(together[name], value, atol=1e-4, err_msg=name)
    assert ENCODER.score(heard, []).totals.shape == (0,)


def test_silence_scores_nothing_and_cannot_be_enrolled(setup, spoken):
    silence = segment(setup, np.zeros(16_000, np.float32))
    scores = ENCODER.score(silence, enrolled(ENCODER, setup, spoken))
    assert not scores.totals.any()
    assert not np.any(scores.frame_scores)
    assert all(np.isfinite(value).all() for value in scores.features_of(EVERYONE).values())
    with pytest.raises(WorkbenchError, match="no speech"):
        ENCODER.enrol([silence])


def test_an_own_encoder_that_cannot_be_cut_scores_by_plain_cosines(default_setup, spoken, tmp_path):
    scorer = pickle.loads(pickle.dumps(EncoderScorer(tiny_encoder(tmp_path / "own.onnx", pooling="maximum"))))
    scores = scorer.score(segment(default_setup, spoken("Bass")[0]), enrolled(scorer, default_setup, spoken))
    assert scores.frame_scores is None
    assert (scores.totals.argmax(), scores.totals.max()) == (1, pytest.approx(1, abs=1e-3))
    assert scorer.key != EncoderScorer(tiny_encoder(tmp_path / "next.onnx", seed=1)).key


def test_a_missing_or_a_different_encoder_is_refused(default_setup, spoken, tmp_path, monkeypatch):
    take = segment(default_setup, spoken("Bass")[0])
    with pytest.raises(WorkbenchError, match="`workbench encoder install`"):
        ENCODER.enrol([take])
    monkeypatch.setenv("WORKBENCH_ENCODER", str(tiny_encoder(tmp_path / "tiny.onnx")))
    with pytest.raises(WorkbenchError, match="not the encoder that these models were trained with"):
        ENCODER.enrol([take])


def test_both_presets_ship_one_model_which_training_keeps_without_an_encoder(
    background, default_setup, tmp_path
):
    train_encoder(background, Setup(default_setup.parameters, TrainedModels(tmp_path)), ignore_progress)
    for folder in (tmp_path, SHIPPED_MODELS / "paper"):
        np.testing.assert_equal(TrainedModels(folder)["encoder"], default_setup.models["encoder"])


def test_campplus_is_recognised_by_the_shipped_fingerprint(real_encoder):
    assert install_encoder(real_encoder).stat().st_size == real_encoder.stat().st_size


def test_campplus_knows_a_telephone_on_either_side_and_names_the_voice(real_encoder, default_setup, spoken):
    new = spoken("Bass", new=True)
    phoned = ENCODER.score(segment(default_setup, by_phone(new)), enrolled(ENCODER, default_setup, spoken))
    direct = ENCODER.score(segment(default_setup, new), enrolled(ENCODER, default_setup, spoken, by_phone))
    assert phoned.totals.argmax() == direct.totals.argmax() == 1
    first, second = phoned.features_of(EVERYONE), direct.features_of(EVERYONE)
    assert first["heard_telephone"] > 0.5 > second["heard_telephone"]
