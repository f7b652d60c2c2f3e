from pathlib import Path

import numpy as np
import pytest

from tests.voices import babbling
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.speakers.setup import SHIPPED_MODELS, load_setup
from workbench.engine.study.corpus import read_corpus
from workbench.engine.study.training.material import load_material
from workbench.engine.study.training.retraining import retrain
from workbench.engine.study.training.shipped import train_shipped_models


def test_training_writes_every_shipped_model_and_they_identify(tmp_path, wav):
    for number, (f0_hz, formant_factor) in enumerate(
        zip(np.geomspace(90, 260, 12), np.linspace(0.85, 1.2, 12), strict=True)
    ):
        wav(f"background/{number}/take.wav", babbling(f0_hz, formant_factor, 4, seed=number))
    shares = []
    train_shipped_models(
        load_material(read_corpus(tmp_path / "background"), None, []),
        tmp_path / "models",
        presets=["default"],
        progress=shares.append,
    )
    written, shipped = (
        {path.name for path in (folder / "default").iterdir()}
        for folder in (tmp_path / "models", SHIPPED_MODELS)
    )
    assert written == shipped - {"backend_fused.npz", "backend_neural.npz"}  # those need the encoder
    assert np.diff(shares).min() > -1e-9

    setup = load_setup(models_folder=tmp_path / "models")
    roster = enrol({"low": [babbling(100, 0.9, 10, 20)], "high": [babbling(210, 1.15, 10, 21)]}, setup)
    assert identify(setup.analyse(babbling(210, 1.15, 4, 22)), roster).speaker == "high"


def test_too_few_speakers_are_refused(people):
    with pytest.raises(WorkbenchError, match="at least 12 speakers"):
        load_material(read_corpus(people), None, [])


def test_a_wrong_preset_is_refused_before_the_corpus_is_read(tmp_path):
    with pytest.raises(WorkbenchError, match="no preset 'papers'"):
        retrain([tmp_path / "missing"], [], tmp_path / "models", ["papers"], {})


def test_a_built_in_noise_may_be_named(people, tmp_path):
    with pytest.raises(WorkbenchError, match="at least 12 speakers"):
        retrain([people], [Path("pink")], tmp_path / "models", ["default"], {})
