import shutil
from dataclasses import replace

import joblib
import numpy as np
import pytest
import soundfile

from tests.small_corpus import SMALL_MODELS, utterance, write_grid
from workbench.engine.analysis import pipeline
from workbench.engine.audio import conditions
from workbench.engine.audio.mixing import mix
from workbench.engine.audio.noise import generated_noise
from workbench.engine.errors import Cancelled, WorkbenchError
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import enrol
from workbench.engine.study.experiments import running, trials
from workbench.engine.study.experiments.cells import summarise
from workbench.engine.study.experiments.comparison import compare
from workbench.engine.study.experiments.planning import Request, describe
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.running import evaluate


def calls_to(module, name, monkeypatch):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args, **options: calls.append(args) or real(*args, **options))
    return calls


def test_each_cell_has_its_error_count_and_interval(finished):
    cells = {(cell.condition.method, cell.condition.snr_db): cell.figures for cell in summarise(finished)}
    assert list(cells) == [(method, snr) for method in ("adaptive", "gmm", "vq") for snr in (None, -20, 20)]
    assert {(each["trials"], each["stranger_trials"]) for each in cells.values()} == {(6, 2)}
    clean, drowned = cells["adaptive", None], cells["gmm", -20]
    assert (clean["error_percent"], round(clean["error_high_percent"], 1)) == (0, 39.0)
    assert (
        drowned["error_low_percent"] < drowned["error_percent"] == pytest.approx(100 * drowned["errors"] / 6)
    )
    assert drowned["errors"] >= 3


def test_a_trial_scores_as_mixing_and_identifying_by_hand_does(finished):
    experiment = finished.experiment
    condition, setup = experiment.conditions[-1], experiment.load_setup()
    trial = next(finished.trials(condition))
    roster = enrol(
        {name: [utterance(name, 0), utterance(name, 1)] for name in experiment.takes}, setup, method="vq"
    )
    seed = experiment.noise_seed(experiment.tests[0], condition.noise)
    mixture = mix(utterance("high", 2), generated_noise("white"), snr_db=20, seed=seed)
    assert trial.ranking == identify(setup.analyse(mixture), roster, method="vq").ranking
    assert trial.p1 == trial.ranking[0].score - trial.ranking[1].score


def test_the_numbers_do_not_depend_on_the_workers(grid, finished, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_BATCH_SAMPLES", 100_000)
    assert compare(finished, evaluate(grid, tmp_path / "r", jobs=2)) == (
        True,
        "All 72 trials of grid.experiment came out the same.",
    )


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")
@pytest.mark.filterwarnings("ignore:Sending large graph")  # as an error, it would hang the cluster
def test_a_dask_cluster_gives_the_same_numbers(finished, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        result = evaluate(finished.experiment, tmp_path / "r", jobs=2)
        assert client.run(lambda dask_worker: dask_worker.state.executed_count > 0) == dict.fromkeys(
            client.nthreads(), True
        )
    assert compare(finished, result)[0]


def test_the_seed_moves_the_noise_and_other_cells_do_not(grid, finished, tmp_path):
    alone = replace(grid, methods=["vq"], noises=["pink", "white"], snrs_db=[20], strangers=[])
    before = [trial.ranking for trial in finished.trials(finished.experiment.conditions[-1])][:6]
    for seed, same in ((grid.seed, True), (4, False)):
        result = evaluate(replace(alone, seed=seed), tmp_path / "r", jobs=1)
        assert (
            [trial.ranking for trial in result.trials(result.experiment.conditions[-1])] == before
        ) == same


def test_a_cancelled_run_resumes_without_redoing_a_trial_or_a_model(grid, finished, tmp_path, monkeypatch):
    def cancel(status):
        if status.stage == "Trials" and status.done > 30:
            raise Cancelled

    monkeypatch.setattr(running, "_BATCH_SAMPLES", 100_000)
    with pytest.raises(Cancelled):
        evaluate(grid, tmp_path / "r", jobs=1, progress=cancel)
    left = sum(cell.trials_left for cell in summarise(Result.open(tmp_path / "r")))
    identified, statuses = calls_to(trials, "identify", monkeypatch), []
    resumed = evaluate(grid, tmp_path / "r", jobs=1, progress=statuses.append)
    assert 0 < len(identified) == left < 72 - 30
    assert [each.total for each in statuses if each.stage == "Enrolling"] == [0]
    assert compare(finished, resumed)[0]


def test_a_wider_grid_runs_only_its_new_cells_and_other_parameters_run_all(
    grid, finished, tmp_path, monkeypatch
):
    identified = calls_to(trials, "identify", monkeypatch)
    wider = replace(grid, methods=["vq"], snrs_db=[20, 5])
    evaluate(wider, tmp_path / "r", jobs=1, building_on=finished)
    assert len(identified) == 8
    evaluate(replace(wider, changes={"vq.codewords": 8}), tmp_path / "r", jobs=1)
    assert len(identified) == 8 + 24


def test_methods_that_share_an_analysis_compute_it_once(grid, tmp_path, monkeypatch):
    tracked = []

    def watch(status):
        if status.stage == "Trials" and not status.done:
            tracked.append(calls_to(pipeline, "track_pitch", monkeypatch))

    methods = ["harmonic-weighted", "harmonic", "gmm-weighted"]
    evaluate(replace(grid, methods=methods, noises=[]), tmp_path / "r", jobs=1, progress=watch)
    assert len(tracked[0]) == 8


def test_trials_stream_so_that_few_mixtures_are_held_at_once(grid, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_BATCH_SAMPLES", 1)
    mixed, ahead = calls_to(conditions, "mix", monkeypatch), []
    request = replace(grid, methods=["adaptive"], noises=["white"], snrs_db=range(6))

    def watch(status):
        if status.stage == "Trials":
            ahead.append(len(mixed) - status.done)

    evaluate(request, tmp_path / "r", jobs=1, progress=watch)
    assert len(mixed) == 48
    assert max(ahead) <= 2


def test_a_trial_in_which_no_frame_counts_is_an_error(grid, tmp_path):
    request = replace(
        grid, methods=["vq-tree"], noises=[], changes={**SMALL_MODELS, "usable.threshold": 0.99}
    )
    (cell,) = summarise(evaluate(request, tmp_path / "r", jobs=1))
    assert [cell.figures[name] for name in ("used_s", "trials", "error_percent")] == [0, 6, 100]


def test_the_oracle_is_always_right_and_tries_no_strangers(grid, tmp_path):
    (cell,) = summarise(evaluate(replace(grid, methods=["vq-oracle"], noises=[]), tmp_path / "r", jobs=1))
    assert cell.trials_left == cell.figures["errors"] == 0
    assert cell.figures["usable_hit_percent"] == cell.figures["unusable_hit_percent"] == 100
    assert "stranger_trials" not in cell.figures


def test_a_result_reruns_from_its_own_record_unless_the_audio_changed(tmp_path):
    first = evaluate(Request(**write_grid(tmp_path), noises=["pink"]), tmp_path / "first", jobs=1)
    recorded = Result.open(first.path)
    assert recorded.experiment.to_json() == first.experiment.to_json()
    assert compare(recorded, evaluate(recorded.experiment, tmp_path / "second", jobs=1))[0]
    soundfile.write(tmp_path / "test/low/02.wav", utterance("low", 9), 16_000)
    with pytest.raises(WorkbenchError, match=r"02\.wav has changed"):
        evaluate(recorded.experiment, tmp_path / "third", jobs=2)


def test_a_rerun_keeps_a_recorded_value_whose_default_has_moved(finished):
    experiment = finished.experiment
    parameters = {**experiment.provenance.parameters, "usable.neighbours": 3}
    older = experiment.model_copy(
        update={"provenance": experiment.provenance.model_copy(update={"parameters": parameters})}
    )
    assert older.as_run_here().load_setup().parameters.usable.neighbours == 3


def test_bad_files_are_skipped_with_their_reasons(tmp_path, wav):
    corpora = write_grid(tmp_path)
    (tmp_path / "test/low/text.wav").write_text("some words\n" * 99)
    wav("enrol/low/quiet.wav", np.zeros(9000))
    wav("test/deep/00.wav", utterance("deep", 0))
    wav("test/high/twice.wav", utterance("high", 2))
    experiment = describe(Request(**corpora))
    causes = {
        "quiet.wav": "is silent",
        "twice.wav": "same speech",
        "text.wav": "no audio",
        "00.wav": "not enrolled",
    }
    for (name, cause), (item, reason) in zip(causes.items(), experiment.skipped, strict=True):
        assert item.endswith(name)
        assert cause in reason
    assert len(experiment.enrolment) == len(experiment.tests) == 6


@pytest.mark.parametrize(
    ("copy", "cause"),
    [
        ("test/low/renamed.wav", r"renamed\.wav is in both enrolment and test \(enrolled as .*00\.wav\)"),
        ("strangers/top/renamed.wav", "in both enrolment and test"),
        ("enrol/high/renamed.wav", "under two speakers"),
    ],
)
def test_enrolled_audio_is_refused_anywhere_else(tmp_path, copy, cause):
    corpora = write_grid(tmp_path)
    shutil.copy(tmp_path / "enrol/low/00.wav", tmp_path / copy)
    with pytest.raises(WorkbenchError, match=cause):
        describe(Request(**corpora))


def test_strangers_count_even_if_the_test_corpus_holds_them_too(tmp_path):
    corpora = write_grid(tmp_path)
    experiment = describe(Request(**{**corpora, "test": corpora["test"] + corpora["strangers"]}))
    assert (len(experiment.tests), len(experiment.strangers)) == (6, 2)


def test_vctks_other_microphone_counts_as_the_same_speech(tmp_path, wav):
    wav("enrol/p225/p225_001_mic1.wav", utterance("low", 0))
    wav("test/p225/p225_001_mic2.wav", utterance("low", 0) / 3)
    with pytest.raises(WorkbenchError, match="in both enrolment and test"):
        describe(Request(enrol=[tmp_path / "enrol"], test=[tmp_path / "test"]))


def test_a_noise_folder_gives_each_file_and_namesakes_stay_apart(grid, tmp_path, wav):
    for number, name in enumerate(("a/street.wav", "b/street.wav", "hall.wav")):
        wav(f"noises/{name}", np.random.default_rng(number).normal(0, 0.1, 8000))
    experiment = describe(replace(grid, methods=[], noises=[str(tmp_path / "noises")], snrs_db=[]))
    assert [(each.method, each.snr_db) for each in experiment.conditions] == [("adaptive", 0)] * 3
    assert len({each.noise_name for each in experiment.conditions}) == 3


def test_a_folder_called_babble_comes_before_the_built_in_noise(grid, tmp_path, wav, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wav("babble/canteen.wav", np.random.default_rng(0).normal(0, 0.1, 8000))
    experiment = describe(replace(grid, noises=["babble"]))
    assert {each.noise_name for each in experiment.conditions} == {"canteen"}


def test_another_kind_of_file_is_neither_read_nor_overwritten(finished, tmp_path):
    (path := tmp_path / "notes.experiment").write_text("my notes\n" * 99)
    for attempt in (lambda: Result.open(path), lambda: evaluate(finished.experiment, path)):
        with pytest.raises(WorkbenchError, match="not an experiment's result"):
            attempt()
    assert path.read_text() == "my notes\n" * 99
