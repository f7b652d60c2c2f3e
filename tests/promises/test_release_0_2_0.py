"""What release 0.2.0's manual shows keeps working, with no aliases, and what it saved opens whole."""

import ast
import csv
import importlib.util
import json
import re
import shlex
import shutil
from pathlib import Path

import joblib
import pytest
import typer

from tests.small_corpus import SPEAKERS, write_grid, write_speakers
from workbench.cli import main
from workbench.cli.commands import app
from workbench.engine.study.experiments.cells import summarise
from workbench.engine.study.experiments.planning import Request, request_of
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.running import evaluate

RELEASE = Path(__file__).with_name("release-0.2.0")
MANUAL = (RELEASE / "manual.txt").read_text(encoding="utf-8")
TUNING = "--preset --set --models"
OPTIONS = {
    "mix": "--noise --snr --out --seed --channel",
    "analyse": f"--out-dir --channel {TUNING}",
    "enrol": f"--channel {TUNING}",
    "identify": f"--method --json --channel {TUNING}",
    "export": "--out-dir",
    "evaluate": "--out --enrol --test --strangers --protocol --corpus --noise --snr --method --seed --jobs"
    f" --rerun --fresh --export-dir {TUNING}",
    "report": "--export-dir",
    "train": "--noise --out-dir --preset --set",
    "methods": "",
    "parameters": "",
}
METHODS = "adaptive harmonic-weighted harmonic gmm-weighted gmm vq-knn vq-tree vq harmonic-clean-f0 vq-oracle"
JSON_KEYS = "file method decision speaker ranking margin confidence speech_s enrolled_audio"


def blocks(page):
    section = MANUAL.split(f"\n## {page}\n")[1].split("\n## ")[0]
    return re.findall(r"^```(\w*)\n(.*?)^```", section, re.S | re.M)


def commands(page):
    text = "".join(text for language, text in blocks(page) if language != "python").replace("\\\n", "")
    return [shlex.split(line, comments=True)[1:] for line in text.splitlines()]


def python(page):
    return "".join(text for language, text in blocks(page) if language == "python")


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture
def manifests(tmp_path, wav, spoken, monkeypatch):
    for name, (folder,) in zip(("enrol", "test", "others"), write_grid(tmp_path).values(), strict=True):
        lines = [f"{path.relative_to(tmp_path).as_posix()},{path.parent.name}" for path in folder.glob("*/*")]
        (tmp_path / f"{name}.csv").write_text("\n".join(["path,speaker", *sorted(lines)]), encoding="utf-8")
    wav("street.wav", spoken("Tenor", new=True))
    monkeypatch.chdir(tmp_path)


def test_every_command_option_and_method_stays(capsys):
    present = typer.main.get_command(app).commands
    for name, options in OPTIONS.items():
        assert set(options.split()) <= {option for each in present[name].params for option in each.opts}
    assert main(["methods"]) == 0
    assert set(METHODS.split()) <= {line.split()[0] for line in capsys.readouterr().out.splitlines()}


def test_every_import_is_still_the_real_home_of_its_name():
    imports = re.findall(r"^from (workbench\S+) import (.*)", MANUAL, re.M)
    assert len(imports) > 20
    for module, names in [*imports, ("workbench.engine.errors", "WorkbenchError, Cancelled")]:
        source = Path(importlib.util.find_spec(module).origin)
        files = source.parent.glob("*.py") if source.stem == "__init__" else [source]
        nodes = [node for file in files for node in ast.parse(file.read_text(encoding="utf-8")).body]
        defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        assigned = {ast.unparse(node.targets[0]) for node in nodes if isinstance(node, ast.Assign)}
        assert set(names.split(", ")) <= defined | set(filter(str.isupper, assigned)), module


def test_the_readme_and_the_page_on_scripting(people, wav, spoken, tmp_path, monkeypatch, capsys):
    wav("new.wav", spoken("Bass", new=True))
    monkeypatch.chdir(tmp_path)
    assert [main(each) for each in commands("README.md") + commands("docs/scripting.md")] == [0] * 8
    printed = capsys.readouterr().out.splitlines()
    assert sum(line.startswith("new.wav: identified as Bass") for line in printed) == 2
    (found,) = (json.loads(line) for line in printed if line.startswith("{"))
    assert set(JSON_KEYS.split()) <= set(found)
    assert (found["speaker"], set(found["ranking"][0])) == ("Bass", {"speaker", "score"})
    assert rows_of(tmp_path / "frames/noisy.csv")
    exec(python("docs/scripting.md"), {})
    assert [line.split()[:2] for line in capsys.readouterr().out.splitlines()] == [["identified", "Bass"]] * 2


def test_the_pages_on_f0_and_the_adaptive_method(capsys):
    """tests/gui/test_tracks.py draws the release's example of a track."""
    exec(python("docs/f0.md"), {})
    exec(python("docs/adaptive.md"), {})
    pitch, decision = (line.split() for line in capsys.readouterr().out.splitlines())
    assert (float(pitch[0]), pitch[2]) == (pytest.approx(123.4, abs=0.1), "True")
    assert decision[:2] == ["identified", "Alto"]


@pytest.fixture
def no_workers():
    """They take longer to start than these trials take to run. The test of the cluster has its own."""
    with joblib.parallel_config(backend="sequential"):
        yield


@pytest.mark.usefixtures("no_workers")
def test_the_commands_of_the_page_on_experiments(manifests, tmp_path, capsys):
    grid, _protocol_synopsis, train, *on_the_benchmark_corpus = commands("docs/experiments.md")
    assert main(grid) == 0
    assert [row["trials"] for row in rows_of(tmp_path / "grid.csv")] == ["6"] * 10
    assert main(["evaluate", "--rerun", "grid.experiment", "--out", "NEW.csv"]) == 0

    write_speakers(tmp_path / "CORPUS/noise/train", SPEAKERS, range(3))
    protocol = [
        "--protocol",
        "fujihara-table3",
        "--corpus",
        "CORPUS/noise/train",
        "--set",
        "gmm.components=2",
    ]
    assert main(["evaluate", *protocol, "--out", "FILE.csv"]) == 0
    # Training takes minutes, so here it gets only as far as counting the speakers.
    (tmp_path / "CORPUS/background.csv").write_text(
        "path,speaker\nnoise/train/low/00.wav,A\nnoise/train/low/01.wav,A", encoding="utf-8"
    )
    assert main(train) == 1
    assert "at least 12 speakers" in capsys.readouterr().err
    for command in on_the_benchmark_corpus:  # and these as far as looking for it
        assert main(command) == 1
        assert re.fullmatch(r"workbench: CORPUS\S+ does not exist.\n", capsys.readouterr().err)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")
def test_the_experiment_on_a_cluster(manifests, tmp_path, capsys):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        exec(python("docs/experiments.md"), {"SCHEDULER_ADDRESS": cluster.scheduler_address})
    printed = capsys.readouterr().out.splitlines()
    assert [line.split(", ")[1].split()[:3] for line in printed] == [
        ["pink", "at", "0"],
        ["pink", "at", "10"],
    ]


def test_a_saved_experiment_opens_with_all_its_trials_and_tables(tmp_path):
    """The files beside it are what 0.2.0 exported from it. Later releases may add columns."""
    saved = shutil.copy(RELEASE / "grid.experiment", tmp_path)
    assert main(["report", saved, "--export-dir", str(tmp_path)]) == 0
    # The changelog gives the upgrade steps: one column has a new name, and intervals may be wider.
    renamed = {"equal_error_percent": "decision_crossover_percent"}
    for name, count in (("grid.csv", 6), ("grid-trials.csv", 42), ("grid-skipped.csv", 1)):
        then, now = rows_of(RELEASE / name), rows_of(tmp_path / name)
        assert len(now) == count
        for old, new in zip(then, now, strict=True):
            if "error_low_percent" in old:
                assert float(new["error_low_percent"]) <= float(old.pop("error_low_percent"))
                assert float(new["error_high_percent"]) >= float(old.pop("error_high_percent"))
            assert {column: new[renamed.get(column, column)] for column in old} == old
    then, now = (
        [[text.strip() for text in line.split("|")[:6]] for line in path.read_text("utf-8").splitlines()[:10]]
        for path in (RELEASE / "grid.md", tmp_path / "grid.md")
    )
    assert now == then  # the title, the cells and their errors
    assert len(list(tmp_path.glob("*.svg"))) == 10
    assert Path(saved).read_bytes() == (RELEASE / "grid.experiment").read_bytes()


def test_a_saved_experiment_can_be_run_into_and_then_keeps_scores(tmp_path):
    saved = Path(shutil.copy(RELEASE / "grid.experiment", tmp_path))
    asked = request_of(Result.open(saved).experiment)
    assert (asked.methods, asked.snrs_db, asked.seed) == (("gmm", "vq-oracle"), (-5, 10), 1)
    (cell,) = summarise(evaluate(Request(**write_grid(tmp_path)), saved, jobs=1))
    assert "eer_percent" in cell.figures
