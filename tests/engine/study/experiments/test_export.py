import csv
import json
from collections import Counter
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.optimize import brentq
from sklearn.metrics import roc_curve

from tests.small_corpus import write_grid
from workbench.engine.errors import WorkbenchError
from workbench.engine.study.experiments import plots
from workbench.engine.study.experiments.cells import confusions, summarise
from workbench.engine.study.experiments.det_plots import det_curves
from workbench.engine.study.experiments.export import (
    export_all,
    export_differences,
    export_scores,
    export_table,
    export_trials,
)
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
        own = of_cell(trials, cell)
        outcomes = Counter((row["stranger"], row["decision"]) for row in own)
        for decision in ("ambiguous", "unknown", "too_little_speech"):
            assert int(cell[decision]) == outcomes["0", decision]
            assert int(cell[f"strangers_{decision}"]) == outcomes["1", decision]
        assert int(cell["named_rightly"]) + int(cell["named_wrongly"]) == outcomes["0", "identified"]
        wrong = [row["leader"] != row["speaker"] for row in own if row["stranger"] == "0"]
        named = [row["decision"] == "identified" for row in own if row["stranger"] == "1"]
        assert float(cell["error_percent"]) == pytest.approx(100 * np.mean(wrong), abs=1e-3)
        assert float(cell["strangers_named_percent"]) == pytest.approx(100 * np.mean(named))


def of_cell(rows, cell):
    return [row for row in rows if all(row[key] == cell[key] for key in ("method", "noise", "snr_db"))]


def test_the_fields_measures_follow_from_the_exported_scores(finished, tmp_path):
    export_table(finished, tmp_path / "table.csv")
    export_scores(finished, tmp_path / "scores.csv")
    names = np.array(list(finished.experiment.takes))
    for cell in rows_of(tmp_path / "table.csv"):
        own = of_cell(rows_of(tmp_path / "scores.csv"), cell)
        scores = np.array([[float(row[f"score_{name}"]) for name in names] for row in own]).clip(min=-1e9)
        spoke = np.array([names == row["speaker"] for row in own])
        false_alarms, hits, _ = roc_curve(spoke.ravel(), scores.ravel())
        eer = brentq(lambda x, *curve: 1 - x - np.interp(x, *curve), -1e-9, 1, args=(false_alarms, hits))
        assert float(cell["eer_percent"]) == pytest.approx(100 * eer, abs=1e-3)
        assert float(cell["min_dcf"]) == pytest.approx(min(1 - hits + 99 * false_alarms), abs=1e-3)
        # With two strangers, 5% of false alarms is none.
        best, enrolled = scores.max(axis=1), spoke.any(axis=1)
        identified = (scores[spoke] == best[enrolled]) & (best[enrolled] > best[~enrolled].max())
        assert float(cell["open_set_identified_percent"]) == pytest.approx(100 * identified.mean(), abs=1e-3)


def test_a_difference_is_over_the_same_trials(finished, tmp_path):
    export_trials(finished, tmp_path / "trials.csv")
    export_differences(finished, tmp_path / "differences.csv")
    trials = [row for row in rows_of(tmp_path / "trials.csv") if row["stranger"] == "0"]
    differences = rows_of(tmp_path / "differences.csv")
    assert len(differences) == 3 * 3
    for row in differences:
        own, other = (of_cell(trials, {**row, "method": row[key]}) for key in ("method", "baseline"))
        more_errors = [
            int(theirs["right"]) - int(ours["right"]) for ours, theirs in zip(own, other, strict=True)
        ]
        by_speaker = 100 * np.reshape(more_errors, (3, 2)).mean(axis=1)
        # Of three speakers, one is drawn three times over in 1 of 27 resamples, which is more than 2.5%.
        found = [float(row[f"difference{end}_percent"]) for end in ("_low", "", "_high")]
        assert found == pytest.approx([by_speaker.min(), by_speaker.mean(), by_speaker.max()], abs=1e-3)
    assert any(float(row["difference_percent"]) for row in differences)


def test_latex_has_methods_down_and_conditions_across(finished, tmp_path):
    export_table(finished, tmp_path / "table.tex")
    of_errors, *others = (tmp_path / "table.tex").read_text(encoding="utf-8").split(r"\end{table}")
    rows = [line.partition(r" \\")[0].split(" & ") for line in of_errors.splitlines() if " & " in line]
    assert rows[0] == ["Method", r"\multicolumn{1}{c}{clean}", r"\multicolumn{2}{c}{white}"]
    assert rows[1] == ["", "", "$-$20 dB", "20 dB"]
    errors = [f"{cell.figures['error_percent']:.1f}" for cell in summarise(finished)]
    assert rows[2::2] == [["adaptive", *errors[:3]], ["gmm", *errors[3:6]], ["vq", *errors[6:]]]
    assert any(r"\caption{EER \%" in each for each in others)


def test_methods_with_equal_figures_stay_apart_in_the_plots(finished):
    cells = summarise(finished)
    marks = render_plot(partial(plots.error_curves, cells), Ink(), (600, 400), 1).marks
    assert np.diff([x for x, _, cell in marks if not cell.noise]).min() > 7  # a marker's width
    drowned = [cell for cell in cells if cell.condition.snr_db == -20]
    assert {(each.figures["named_rightly"], each.figures["strangers_named"]) for each in drowned} == {(0, 0)}
    det_curves(finished, drowned[0].condition, figure := Figure(), Ink())
    points = [line for line in figure.axes[0].lines if len(line.get_xdata()) and line.get_marker() != "None"]
    assert [each.get_markerfacecolor() for each in points] == ["none"] * 3
    assert len({each.get_markersize() for each in points}) == 3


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
    assert [path.read_bytes()[:4] for path in out.glob("*.png")] == [b"\x89PNG"] * 4
    assert [path.read_bytes()[:4] for path in out.glob("*.pdf")] == [b"%PDF"] * 4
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
