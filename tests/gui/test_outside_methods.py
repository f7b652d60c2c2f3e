"""A method from outside in the window. tests/test_extending.py has the rest."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import workbench as wb
from tests.conftest import SAMPLE
from tests.gui.conftest import names_in
from tests.gui.test_experiment import Experimenter
from tests.outside_methods import cepstrum_function, example, own_registry  # noqa: F401
from tests.small_corpus import write_grid
from workbench.engine.speakers import registry
from workbench.engine.study.experiments.result import Result

RUN_AN_EXPERIMENT = """
import threading
from pathlib import Path

import workbench as wb
from PySide6.QtWidgets import QApplication
from workbench.gui.jobs import JobQueue

def work_the_window(application):
    (window,) = (each for each in application.topLevelWidgets() if hasattr(each, "experiments"))
    view = window.experiments.view
    for role in ("enrol", "test"):
        view.form.sources[role.title()].add(Path(role).absolute())
    for name, box in view.form.method_boxes.items():
        box.setChecked(name == "cepstrum")
    view.run_button.click()
    while any(queue.running for queue in view.findChildren(JobQueue)):
        application.processEvents()
        threading.Event().wait(0.02)
    for cell in view.browser.cells:
        print(cell.condition.method, cell.figures["trials"], cell.figures["errors"])
    print(view.messages.message.text())
    window.close()
    return 0

print("started")
QApplication.exec = work_the_window
wb.register("unsendable", lambda samples, lock=threading.Lock(): samples[:9])
"""


@pytest.fixture
def chosen(start, tmp_path):
    """A window on a copy of the sample, with the method chosen from its list."""
    wb.register("mine", cepstrum_function())
    driver = start(Path(shutil.copy(SAMPLE, tmp_path / "sample.workbench")))
    box = driver.window.views.identification.method
    box.textActivated.emit(box.itemText(box.findText("mine")))
    driver.settle()
    return driver


def test_the_window_ranks_compares_sweeps_and_listens_with_it(chosen, monkeypatch):
    assert (chosen.headline, chosen.ranking[0]) == ("Not calibrated", "Alto")
    assert chosen.results.judge.verdict.identification.method == "mine"

    monkeypatch.setattr(registry, "_built_in", {"adaptive": registry.method_named("adaptive")})  # for speed
    chosen.document.settings.refresh_methods()
    why = chosen.window.views.why
    chosen.menu("Why Panel")
    why.compare_button.click()
    why.sweep_button.click()
    chosen.settle()
    row = why.methods.topLevelItem(names_in(why.methods).index("mine"))
    assert row.text(3) == f"{chosen.results.judge.verdict.identification.margin:.2f}"
    assert why.sweep.margins["mine"][30] > 0

    leaders = []
    chosen.results.drawn.connect(lambda: chosen.document.shown.live and leaders.extend(chosen.ranking[:1]))
    chosen.menu("Play Recording as if Live")
    chosen.qtbot.waitUntil(lambda: "Alto" in leaders)
    chosen.qtbot.waitUntil(lambda: not chosen.document.shown.live)


def test_a_session_and_an_experiment_open_without_their_method(chosen, start, tmp_path):
    wb.evaluate(**write_grid(tmp_path), methods="mine", out=tmp_path / "grid.experiment", jobs=1)
    chosen.window.views.identification.log_button.click()
    chosen.settle()
    chosen.window.close()
    del registry._registered["mine"]

    later = start(tmp_path / "sample.workbench")
    assert later.document.contents.view.method == later.document.contents.attempts[0].method == "mine"
    assert later.headline == "Alto"
    experimenter = Experimenter(later)
    experimenter.open(Result.open(tmp_path / "grid.experiment"))
    assert [(cell.condition.method, cell.figures["trials"]) for cell in experimenter.browser.cells] == [
        ("mine", 6)
    ]
    experimenter.open_trial(0, 0)
    assert "There is no method 'mine'" in experimenter.view.messages.message.text()


def test_the_pages_script_runs_once_and_its_window_runs_experiments_with_its_method(tmp_path):
    write_grid(tmp_path)
    script = example("# mine.py").replace("from cepstrum import mean_cepstrum", example("def mean_cepstrum"))
    (tmp_path / "mine.py").write_text(RUN_AN_EXPERIMENT + script, encoding="utf-8")
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
    ended = subprocess.run(
        [sys.executable, "mine.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert (ended.returncode, ended.stdout.strip()) == (0, "started\ncepstrum 6 0"), ended.stderr
    assert "Traceback" not in ended.stderr
