import csv
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import workbench as wb
from tests.small_corpus import utterance
from workbench.engine.errors import WorkbenchError
from workbench.engine.study.experiments import enrolling
from workbench.engine.study.experiments.cells import summarise
from workbench.engine.study.experiments.comparison import compare
from workbench.engine.study.experiments.curves import curve_axis, panels_along
from workbench.engine.study.experiments.export import export_table
from workbench.engine.study.experiments.material import talker_in
from workbench.engine.study.experiments.planning import describe
from workbench.engine.study.experiments.running import evaluate


@pytest.fixture(scope="module")
def plain(grid):
    return replace(grid, methods=["vq"], noises=(), snrs_db=(), strangers=(), changes={})


@pytest.fixture(scope="module")
def swept(plain, tmp_path_factory):
    sweep = {"room": ["none", "0.3", 0.9], "talker": plain.test, "tir": [5], "codec": ["GSM"]}
    request = replace(plain, sweep={**sweep, "vq.codewords": ["4", "16", 16]})
    return evaluate(request, tmp_path_factory.mktemp("swept") / "r.experiment", jobs=1)


def test_a_swept_cell_scores_as_mixing_and_identifying_by_hand_does(swept):
    experiment = swept.experiment
    clip = experiment.tests[0]
    people = {name: [utterance(name, 0), utterance(name, 1)] for name in experiment.takes}
    for cell in experiment.conditions[-2:]:
        talker = talker_in(experiment, cell.surroundings.talker, clip, 40_000)
        seed = experiment.noise_seed(clip, None)
        heard = wb.mix(
            clip.path, room=0.9, talker=talker.samples, tir_db=5, codec="gsm", seed=seed, rate=16_000
        )
        roster = wb.enrol(people, method="vq", changes=cell.changes, rate=16_000, jobs=1)
        assert next(swept.trials(cell)).ranking == tuple(wb.identify(heard, roster).ranking)


def test_nobody_talks_over_themselves(swept):
    experiment = swept.experiment
    source = experiment.conditions[0].surroundings.talker
    assert all(talker_in(experiment, source, clip, 1).name != clip.speaker for clip in experiment.tests)


def test_each_axis_is_a_column_and_the_first_numeric_one_is_plotted(swept, tmp_path):
    export_table(swept, tmp_path / "t.csv")
    names = ("room", "distance_m", "talker", "tir_db", "codec", "vq.codewords", "trials")
    rows = [
        [row[name] for name in names] for row in csv.DictReader((tmp_path / "t.csv").read_text().splitlines())
    ]
    rooms = (["", ""], ["0.3", "1"], ["0.9", "1"])
    assert rows == [[*room, "test", "5", "gsm", size, "6"] for room in rooms for size in ("4", "16")]
    assert curve_axis(swept.experiment.conditions) == "room"
    (panel,) = panels_along("room", summarise(swept))
    assert panel.title == "room at 1 m, test talking at 5 dB, gsm"
    assert {name: list(curve) for name, curve in panel.curves.items()} == {
        f"vq, vq.codewords={size}": [0.3, 0.9, None] for size in (4, 16)
    }


def test_a_swept_experiment_reruns_the_same(swept, tmp_path):
    assert compare(swept, evaluate(swept.experiment, tmp_path / "again", jobs=1))[0]


def test_a_parameter_that_no_model_rests_on_enrols_everyone_once(plain, tmp_path, monkeypatch):
    trained, train = [], enrolling.train_person
    monkeypatch.setattr(enrolling, "train_person", lambda *given: trained.append(1) or train(*given))
    request = replace(plain, changes={"vq.codewords": 4}, sweep={"harmonics.count": [5, 10]})
    assert [cell.trials_left for cell in summarise(evaluate(request, tmp_path / "r", jobs=1))] == [0, 0]
    assert len(trained) == 3


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"sweep": {"codewords": [4]}}, "Did you mean vq.codewords"),
        ({"sweep": {"weather": ["wet"]}}, "no 'weather' to sweep. Choose from method, noise"),
        ({"sweep": {"vq.codewords": [4, "many"]}}, "Cannot set vq.codewords"),
        ({"sweep": {"vq.codewords": [4]}, "changes": {"vq.codewords": 8}}, "both set and swept"),
        ({"sweep": {"snr": [0]}, "snrs_db": [5]}, "snr are given twice"),
        ({"sweep": {"snr": ["loud"]}}, "must be numbers"),
        ({"sweep": {"room": ["0,4"]}}, "There is no room '0,4'"),
        ({"sweep": {"room": ["silent.wav"]}}, "silent.wav is silent"),
        ({"sweep": {"talker": ["silent.wav"]}}, "silent.wav is silent"),
        ({"sweep": {"talker": ["low.wav"]}}, "holds only that speaker's voice"),
        ({"sweep": {"tir": [0]}}, "needs a second talker"),
        ({"sweep": {"distance": [1, 2]}}, "needs a room"),
        ({"sweep": {"codec": ["amr"]}}, "no codec 'amr'"),
    ],
)
def test_an_impossible_axis_is_refused_with_its_cause(plain, fields, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    soundfile.write("silent.wav", np.zeros(8000), 16_000)
    soundfile.write("low.wav", utterance("low", 5), 16_000)
    with pytest.raises(WorkbenchError, match=cause):
        describe(replace(plain, **fields))
