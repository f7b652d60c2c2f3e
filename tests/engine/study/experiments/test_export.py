import csv
import json
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.small_corpus import write_grid
from workbench.engine.errors import WorkbenchError
from workbench.engine.study.experiments import plots
from workbench.engine.study.experiments.cells import confusions, summarise
from workbench.engine.study.experiments.export import export_all, export_table, export_trials
from workbench.engine.study.experiments.planning import Request
from workbench.engine.study.experiments.rendering import Ink, render_plot
from workbench.engine.study.experiments.running import evaluate


def rows_of(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_table_follows_from_the_exported_trials(finished, tmp_path):
    export_table(finished, tmp_path / "table.csv")
    export_trials(finished, tmp_path / "trials.csv")
    assert (tmp_path / "table.csv").read_bytes().startswith(b"method,noise,snr_db,trials,error_percent,")
    trials = rows_of(tmp_path / "trials.csv")
    assert len(trials) == 72
    for cell in rows_of(tmp_path / "table.csv"):
        own = [row for row in trials if all(row[key] == cell[key] for key in ("method", "noise", "snr_db"))]
        wrong = [row["leader"] != row["speaker"] for row in own if row["stranger"] == "0"]
        named = [row["decision"] == "identified" for row in own if row["stranger"] == "1"]
        assert float(cell["error_percent"]) == pytest.approx(100 * np.mean(wrong), abs=1e-3)
        assert float(cell["strangers_named_percent"]) == pytest.approx(100 * np.mean(named))


def test_names_stay_text_in_every_format(tmp_path, wav):
    corpora, name, noise = write_grid(tmp_path), "=$x^$ <b>語", "@a|b_c&50%"
    for role in ("enrol", "test"):
        (tmp_path / role / "low").rename(tmp_path / role / name)
    noise_path = wav(f"{noise}.wav", np.random.default_rng(0).normal(0, 0.1, 8000))
    export_all(
        evaluate(Request(**corpora, noises=[str(noise_path)]), tmp_path / "r.experiment", jobs=1),
        out := tmp_path / "out",
    )
    assert rows_of(out / "r.csv")[0]["noise"] == f"'{noise}"
    assert rows_of(out / "r-trials.csv")[0]["speaker"] == f"'{name}"
    assert r"@a\|b\_c\&50%" in (out / "r.md").read_text(encoding="utf-8")
    assert r"@a\textbar{}b\_c\&50\%" in (out / "r.tex").read_text(encoding="utf-8")
    assert name in ElementTree.parse(next(out.glob("r-confusion*.svg"))).getroot().itertext()
    assert [path.read_bytes()[:4] for path in out.glob("*.png")] == [b"\x89PNG"] * 3
    record = json.loads((out / "r.json").read_text())
    assert record["provenance"]["parameters"]["vq.codewords"] == 128
    assert len(record["tests"][0]["digest"]) == 64


def test_an_export_overwrites_no_input(finished):
    for path in (finished.path, finished.experiment.tests[0].path):
        with pytest.raises(WorkbenchError, match="also an input"):
            export_trials(finished, path)


def test_curves_put_more_errors_higher_and_a_better_snr_further_right(finished):
    cells = summarise(finished)
    picture = render_plot(partial(plots.error_curves, cells), Ink(), (600, 400), 2)
    assert picture.rgba.shape == (800, 1200, 4)
    places = {each.snr_db: (x, y) for x, y, each in picture.marks if each.method == "gmm"}
    assert places[-20][0] < places[20][0] < places[None][0]
    assert places[-20][1] < places[None][1]


def test_the_confusion_matrix_colours_errors_apart_from_right_answers(finished):
    drowned = next(
        each for each in finished.experiment.conditions if (each.method, each.snr_db) == ("gmm", -20)
    )
    ink = replace(Ink(), series=("#0000ff", "#ff0000"))
    picture = render_plot(partial(plots.confusion_matrix, finished, drowned), ink, (600, 400), 1)
    assert {pair for *_, pair in picture.marks} == set(confusions(finished, drowned))
    for x, y, (speaker, leader) in picture.marks:
        red, _, blue, _ = picture.rgba[round(y), round(x) + 20]
        assert (blue > red) == (speaker == leader)
