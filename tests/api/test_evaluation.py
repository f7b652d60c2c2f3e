import gc
import pickle
import tempfile

import pytest

import workbench as wb
from tests.small_corpus import utterance


def test_the_table_is_that_of_the_command(evaluation, corpora, tmp_path):
    given = [f"--{role}={folder}" for role, (folder,) in corpora.items()]
    wb.main(
        ["evaluate", *given, "--noise=babble", "--snr=0", "--snr=20", "--jobs=1", "--out", tmp_path / "a.csv"]
    )
    evaluation.save(tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_bytes() == (tmp_path / "a.csv").read_bytes()
    assert list(wb.Evaluation(tmp_path / "a.experiment").trials) == list(evaluation.trials)
    table = evaluation.to_pandas()
    assert (list(table.snr_db), list(table.trials), table.error_percent[1]) == ([0, 20], [6, 6], 0)


def test_audio_in_memory_gives_what_its_files_do_and_is_left_only_beside_a_kept_result(
    corpora, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    noise = wb.load(utterance("deep", 0), rate=16_000)
    in_memory = {
        role: {name: [utterance(name, each) for each in numbers] for name in ("high", "low", "middle")}
        for role, numbers in (("enrol", (0, 1)), ("test", (2, 3)))
    }
    result = wb.evaluate(
        **in_memory, noises=[noise, utterance("deep", 1), None], snrs_db=5, rate=16_000, jobs=1
    )
    assert [cell["noise"] for cell in result.cells] == ["array", "array (2)", "clean"]
    scores = [trial["score"] for trial in result.trials][:6]
    del result
    gc.collect()
    assert list(tmp_path.iterdir()) == []

    out = tmp_path / "kept.experiment"
    kept = wb.evaluate(enrol=corpora["enrol"], test=corpora["test"], noises=noise, snrs_db=5, out=out, jobs=1)
    assert [trial["score"] for trial in kept.trials] == scores
    assert wb.main(["evaluate", "--rerun", out, "--out", tmp_path / "again.csv", "--jobs=1"]) == 0


def test_a_result_stays_as_it_was_when_its_file_is_used_again(corpora, tmp_path):
    common = {"enrol": corpora["enrol"][0], "test": str(corpora["test"][0]), "out": tmp_path / "x.experiment"}
    first = wb.evaluate(**common, jobs=1)
    trials = list(first.trials)
    wb.evaluate(**common, noises="white", jobs=1)
    assert (list(first.trials), len(trials)) == (trials, 6)


def test_a_pickled_result_outlives_the_original(evaluation, tmp_path):
    evaluation.save(tmp_path / "x.experiment")
    pickled = pickle.dumps(wb.Evaluation(tmp_path / "x.experiment"))
    gc.collect()
    assert list(pickle.loads(pickled).trials) == list(evaluation.trials)


def test_a_table_gives_a_row_some_rows_or_a_column(evaluation):
    cells = evaluation.cells
    assert (cells[-1]["snr_db"], list(cells[:1]), cells["snr_db"]) == (20, [cells[0]], [0, 20])
    with pytest.raises(wb.WorkbenchError, match="one of 'method', 'noise'"):
        cells["snr"]


def test_a_room_may_be_in_the_home_folder(corpora, wav, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    wav("hall.wav", [0.5, *[0] * 900, 0.2])
    result = wb.evaluate(enrol=corpora["enrol"], test=corpora["test"], room="~/hall.wav", jobs=1)
    assert result.cells["room"] == ["hall"]


@pytest.mark.parametrize("kind", ["confusion", "det"])
def test_the_other_plots_are_of_the_chosen_cell(evaluation, kind, tmp_path):
    assert "20 dB" in evaluation.plot(tmp_path / "plot.png", kind=kind, cell=1).axes[0].get_title()
