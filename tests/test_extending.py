"""Methods from outside, as docs/extending.md shows them. tests/gui/test_outside_methods.py has the window."""

import csv
import importlib
import json
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import workbench as wb
from tests.outside_methods import BLOCKS, background_people, cepstrum_function, example, own_registry  # noqa: F401
from tests.small_corpus import SMALL_MODELS, utterance, write_grid
from workbench.engine.speakers import registry
from workbench.engine.study.experiments import running
from workbench.engine.study.training import backend
from workbench.engine.support.parallel import retire_workers

NEW = utterance("middle", 2), 16_000
BROKEN_ENTRIES = """
absent = "no_such_module:embed"
exits = "exits:embed"
scalar = "builtins:len"
gmm = "cepstrum:mean_cepstrum"
"""


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    return {role: folder for role, (folder,) in write_grid(tmp_path_factory.mktemp("grid")).items()}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder that pip has installed two packages into: the page's, and one with nothing that works."""
    folder, project = tmp_path_factory.mktemp("packages"), example("# pyproject.toml")
    broken = project.replace('cepstrum = "cepstrum:mean_cepstrum"', "BROKEN").replace("cepstrum", "exits")
    files = {
        "good/pyproject.toml": project,
        "good/cepstrum.py": example("def mean_cepstrum"),
        "bad/pyproject.toml": broken.replace("BROKEN", BROKEN_ENTRIES),
        "bad/exits.py": "raise SystemExit('needs a GPU')",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    offline = ["--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", "site", "./good", "./bad"]
    subprocess.run(install, cwd=folder, check=True, capture_output=True)
    return folder / "site"


@pytest.fixture
def importable(monkeypatch):
    """Puts a folder on the path of this process, and of workers that start from now on."""

    def add(folder):
        monkeypatch.syspath_prepend(folder)
        retire_workers()

    yield add
    sys.modules.pop("cepstrum", None)


def stored_models(session):
    with closing(sqlite3.connect(session.path)) as database:
        return database.execute("SELECT rowid, key FROM models WHERE family = 'mine'").fetchall()


def test_the_pages_examples_rank_then_name_and_an_edit_drops_the_calibration(
    grid, importable, wav, tmp_path, monkeypatch, capsys
):
    (tmp_path / "cepstrum.py").write_text(example("def mean_cepstrum"), encoding="utf-8")
    (tmp_path / "people").symlink_to(grid["enrol"])
    wav("new.wav", *NEW)
    for name, (samples, rate) in background_people().items():
        wav(f"background/{name}/0.wav", samples, rate)
    importable(tmp_path)
    monkeypatch.chdir(tmp_path)
    # A third of the sittings will do for three voices that are so far apart.
    monkeypatch.setattr(backend, "_FOR_OUTSIDERS", [replace(backend._FOR_OUTSIDERS[0], most_sittings=4)])
    scripts = [text for language, text in BLOCKS if language == "python" and not text.startswith("# ")]
    exec("".join(scripts), {"__name__": "__main__"})
    assert capsys.readouterr().out.splitlines() == ["middle not_calibrated", "middle"]

    def verdict(method, audio=NEW):
        return wb.identify(audio, wb.enrol("people", method=method, changes=SMALL_MODELS, jobs=1))

    assert verdict("cepstrum", (utterance("top", 0), 16_000)).decision == "unknown"
    gaussian, voiced = verdict("gaussian"), verdict("vq-voiced")
    assert (gaussian.ranking[0].speaker, gaussian.reason, gaussian.evidence.by_frame) == (
        "middle",
        "not_calibrated",
        True,
    )
    assert (voiced.ranking[0].speaker, voiced.confidence > 0.5) == ("middle", True)
    assert np.array_equal(voiced.evidence.weights > 0, wb.analyse(NEW).voiced)
    result = wb.evaluate(**grid, methods=["cepstrum", "gaussian", "vq-voiced"], changes=SMALL_MODELS, jobs=2)
    assert [cell["errors"] for cell in result.cells] == [0, 0, 0]
    assert [cell["named_rightly_percent"] > 50 for cell in result.cells][:2] == [True, False]

    wb.register("cepstrum", cepstrum_function(("    frames =", "    # A comment.\n    frames =")))
    assert verdict("cepstrum").speaker == "middle"
    wb.register("cepstrum", cepstrum_function(("** 0.5", "** 0.6")))
    assert verdict("cepstrum").reason == "not_calibrated"


@pytest.mark.parametrize(
    ("edit", "versions", "dropped"),
    [
        (("    frames =", "    # A comment.\n    frames ="), (None, None), False),
        (("[::320]", "[::300]"), (None, None), True),
        (("view(samples,", "view(samples[:160_000],"), (None, None), True),
        (("", ""), (1, 2), True),
        (("", ""), (1, "1"), False),
    ],
)
def test_models_and_trials_are_dropped_by_an_edit_or_a_version_and_not_by_a_comment(
    edit, versions, dropped, grid, tmp_path, monkeypatch
):
    session, batches, run_trials = wb.Session(tmp_path / "s.workbench", create=True), [], running.run_trials
    monkeypatch.setattr(running, "run_trials", lambda *task: batches.append(1) or run_trials(*task))

    def work():
        wb.evaluate(**grid, methods="mine", out=tmp_path / "grid.experiment", jobs=1)
        return session.enrol(grid["enrol"], method="mine"), stored_models(session)

    wb.register("mine", cepstrum_function(), version=versions[0])
    old_roster, before = work()
    wb.register("mine", cepstrum_function(edit), version=versions[1])
    assert (len(before), work()[1] != before, len(batches) == 2) == (3, dropped, dropped)
    if dropped:
        with pytest.raises(wb.WorkbenchError, match="an earlier version of the method"):
            wb.identify(NEW, old_roster)
    else:
        assert wb.identify(NEW, old_roster).ranking[0].speaker == "middle"


def test_a_notebooks_changed_variable_is_noticed(grid, tmp_path):
    cell, session = (
        {"mean_cepstrum": cepstrum_function(), "length": 200},
        wb.Session(tmp_path / "s", create=True),
    )
    wb.register("mine", eval("lambda samples: mean_cepstrum(samples)[:length]", cell))
    old_roster, before = session.enrol(grid["enrol"], method="mine"), stored_models(session)
    cell["length"] = 100
    with pytest.raises(wb.WorkbenchError, match="an earlier version of the method"):
        wb.identify(NEW, old_roster)
    assert wb.identify(NEW, session.roster("mine")).ranking[0].speaker == "middle"
    assert stored_models(session) != before


def test_workers_take_lambdas_and_never_run_a_module_as_it_was_before_a_reload(grid, importable, tmp_path):
    def scores(jobs):
        return [trial["score"] for trial in wb.evaluate(**grid, methods=["mine", "lambda"], jobs=jobs).trials]

    (tmp_path / "cepstrum.py").write_text(example("def mean_cepstrum"), encoding="utf-8")
    importable(tmp_path)
    module, in_notebook = importlib.import_module("cepstrum"), cepstrum_function()
    wb.register("mine", module.mean_cepstrum)
    wb.register("lambda", lambda samples: in_notebook(samples)[40:])
    before = scores(jobs=2)
    (tmp_path / "cepstrum.py").write_text(
        example("def mean_cepstrum").replace("0.5", "0.25"), encoding="utf-8"
    )
    wb.register("mine", importlib.reload(module).mean_cepstrum)
    assert before != scores(jobs=2) == scores(jobs=1)


def test_a_function_that_cannot_be_pickled_works_in_one_job_and_says_so_in_more(grid):
    lock, function = threading.Lock(), cepstrum_function()
    wb.register("locked", lambda samples: lock and function(samples))
    assert wb.evaluate(**grid, methods="locked", jobs=1).cells[0]["errors"] == 0
    with pytest.raises(wb.WorkbenchError, match=r"cannot be sent to the worker.*lock.*Use one job"):
        wb.evaluate(**grid, methods="locked", jobs=2)


def test_an_installed_package_serves_the_commands_beside_a_broken_one_and_may_go_again(
    site, grid, importable, tmp_path, monkeypatch, capsys, caplog
):
    importable(site)
    session, clip, table = tmp_path / "s.workbench", tmp_path / "new.wav", tmp_path / "grid.csv"
    soundfile.write(clip, *NEW)
    assert wb.main(["methods"]) == 0
    listed = capsys.readouterr().out.splitlines()
    assert listed[-1].split(None, 1) == [
        "cepstrum",
        "The mean cepstrum, which holds the vocal tract and the pitch",
    ]
    assert sorted(record.message.split("'")[1] for record in caplog.records) == [
        "absent",
        "exits",
        "gmm",
        "scalar",
    ]

    assert wb.main(["enrol", session, grid["enrol"]]) == 0
    assert wb.main(["identify", session, clip, "--method=cepstrum", "--json"]) == 0
    found = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert (found["ranking"][0]["speaker"], found["speaker"], found["reason"]) == (
        "middle",
        None,
        "not_calibrated",
    )
    assert wb.main(["identify", session, clip, "--method=exits"]) == 1
    assert "needs a GPU" in capsys.readouterr().err
    corpora = [f"--{role}={folder}" for role, folder in grid.items()]
    assert wb.main(["evaluate", *corpora, "--method=cepstrum", "--jobs=2", "--out", table]) == 0
    (row,) = csv.DictReader(table.read_text(encoding="utf-8").splitlines())
    assert (row["trials"], row["errors"], row["stranger_trials"]) == ("6", "0", "2")
    printed, result = capsys.readouterr().out, table.with_suffix(".experiment")

    sys.path.remove(str(site))
    monkeypatch.setattr(registry, "_installed", None)
    assert wb.main(["report", result]) == 0
    assert capsys.readouterr().out == printed
    assert len(wb.Evaluation(result).trials) == 8
    assert wb.identify(clip, wb.Session(session).roster()).ranking[0].speaker == "middle"
    assert wb.main(["evaluate", "--rerun", result, "--out", tmp_path / "again.csv"]) == 1
    assert "There is no method 'cepstrum'" in capsys.readouterr().err


class Faulty(wb.Scorer):
    name = "faulty"

    def __init__(self, model=None, scores=None, **attributes):
        self.model, self.scores = {"level": 1} if model is None else model, scores
        vars(self).update(attributes)

    def enrol(self, takes):
        return self.model

    def score(self, segment, models):
        return self.scores() if self.scores else wb.Scores([3, 2, 1])


def weighted(weigh):
    return wb.Method("mine", [Faulty()], weigh)


@pytest.mark.parametrize(
    ("source", "told"),
    [
        (Faulty(model=np.ones(3)), "as a dict of finite arrays"),
        (Faulty(model={"mean": np.nan}), "as a dict of finite arrays"),
        (Faulty(model={"fitted": object()}), "as a dict of finite arrays"),
        (Faulty(scores=lambda: np.ones(3)), "must return Scores"),
        (Faulty(scores=lambda: wb.Scores(np.ones(2))), "a total for each person"),
        (Faulty(scores=lambda: wb.Scores(np.ones(3), np.ones((3, 250)))), r"here \(250, 3\), not \(3, 250\)"),
        (Faulty(scores=lambda: wb.Scores([np.nan, 1, 2])), "not a number"),
        (Faulty(scores=lambda: 1 / 0), "The scorer 'faulty' failed: ZeroDivisionError"),
        (Faulty(name=None), "A scorer needs a name"),
        (Faulty(name="gmm"), "a built-in scorer"),
        (Faulty(depends_on=("lpc",)), "depends on lpc, which is none of"),
        (Faulty(name="taken", order=2), "Two different scorers are called 'taken'"),
        (weighted(lambda analysis, frames: analysis.pitch(frames).f0_hz), "a number from 0 to 1"),
        (weighted(lambda analysis, frames: 1), "each frame a number"),
        (weighted(lambda analysis: 1), "The weighting of 'mine' failed: TypeError"),
        (replace(weighted(np.ones), calibrated_as="gmm"), "a built-in method with its scorers"),
    ],
)
def test_a_mistake_in_a_scorer_or_a_weighting_is_told(source, told, grid):
    wb.register("other", Faulty(name="taken", order=1))
    assert wb.identify(NEW, wb.enrol(grid["enrol"], method="other")).ranking[0] == ("high", 3)
    with pytest.raises(wb.WorkbenchError, match=told):
        wb.identify(NEW, wb.enrol(grid["enrol"], method=wb.register("mine", source)))


def test_calibration_refuses_too_few_people(grid):
    wb.register("mine", cepstrum_function())
    with pytest.raises(wb.WorkbenchError, match=r"at least 12 speakers.*has 3"):
        wb.calibrate("mine", grid["enrol"])
