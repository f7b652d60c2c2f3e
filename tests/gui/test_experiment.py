import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from tests.gui.conftest import picking
from tests.small_corpus import SMALL_MODELS, SPEAKERS, write_grid, write_speakers
from workbench.engine.errors import WorkbenchError
from workbench.engine.storage.people import delete_speaker
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Tuning
from workbench.engine.study.experiments.planning import Request, describe
from workbench.engine.study.experiments.running import evaluate
from workbench.gui.experiment.form import parse_snrs
from workbench.gui.experiment.trial_session import trial_session
from workbench.gui.jobs import JobQueue


class Experimenter:
    def __init__(self, driver):
        self.driver, self.qtbot = driver, driver.qtbot
        driver.menu("Experiments")
        self.view = driver.window.experiments.view
        self.browser = self.view.browser

    def settle(self):
        queues = self.view.findChildren(JobQueue)
        self.qtbot.waitUntil(lambda: not (self.browser.plot.busy or any(queue.running for queue in queues)))
        self.driver.settle()

    def open(self, result):
        self.driver.answering(self.view.open_button.click, picking(result.path))
        self.settle()

    def click(self, table, row):
        item = table.topLevelItem(row)
        table.scrollToItem(item)
        place = QPoint(10, table.visualItemRect(item).center().y())
        self.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
        self.settle()

    def open_trial(self, cell, row):
        """The trial as it was recorded, and what the main window makes of it."""
        self.browser.trials.filter.setCurrentText("All")
        self.click(self.browser.table, cell)
        self.click(self.browser.trials.table, row)
        return self.browser.trials.trials[row], self.driver.results.judge.verdict.identification


@pytest.fixture
def experimenter(sample):
    return Experimenter(sample)


def test_a_grid_runs_from_the_form_survives_a_cancel_and_exports(experimenter, tmp_path, qtbot):
    view, browser = experimenter.view, experimenter.browser
    view.run_button.click()
    experimenter.settle()
    assert "needs a corpus" in view.messages.message.text()
    for name, paths in write_grid(tmp_path).items():
        view.form.sources[name.title()].add(*paths)
    view.form.sources["Noises"].add("white", "pink")
    view.form.snrs.setText(" ".join(map(str, range(-10, 20, 3))))
    view.run_button.click()
    qtbot.waitUntil(lambda: view.meter.text.text().startswith(("Enrolling", "Trials")))
    view.cancel_button.click()
    experimenter.settle()
    assert "Unfinished" in browser.notes.text()
    view.resume_button.click()
    experimenter.settle()
    assert [cell.figures["trials"] for cell in browser.cells] == [6] * 20
    assert browser.table.topLevelItemCount() == 20
    assert not (view.resume_button.isEnabled() or view.messages.isVisible())
    for text, name, start in (
        ("Table as LaTeX…", "t.tex", b"\\begin"),
        ("Plot as PDF…", "p.pdf", b"%PDF"),
        ("Plot as PNG…", "p.png", b"\x89PNG"),
    ):
        (action,) = (each for each in view.exports.actions() if each.text() == text)
        experimenter.driver.answering(action.trigger, picking(tmp_path / name))
        experimenter.settle()
        assert (tmp_path / name).read_bytes().startswith(start)


def test_a_clicked_trial_opens_in_the_tracks_with_the_same_scores(experimenter, tmp_path, wav, spoken):
    noises = [str(wav("talker.wav", spoken("Tenor", new=True))), "pink"]
    methods = ["adaptive", "harmonic-clean-f0"]
    request = Request(
        **write_grid(tmp_path), noises=noises, snrs_db=[3], methods=methods, changes=SMALL_MODELS
    )
    experimenter.open(evaluate(request, tmp_path / "grid.experiment", jobs=1))
    asked = experimenter.view.form.request(Tuning())
    assert describe(asked) == experimenter.browser.result.experiment
    sessions = set()
    for cell, row in ((0, 1), (3, 4), (1, 7)):
        trial, found = experimenter.open_trial(cell, row)
        assert (found.ranking, found.decision, found.confidence) == (
            trial.ranking,
            trial.decision,
            trial.confidence,
        )
        sessions.add(experimenter.driver.document.session.path)
    assert trial.stranger
    assert "A stranger's trial" in experimenter.driver.window.views.notice.text()
    assert experimenter.driver.document.shown.recording.name.startswith("Stranger top")
    assert len(sessions) == 1

    browser = experimenter.browser
    browser.figures.setCurrentText("Counts of outcomes")
    counts = [int(browser.table.currentItem().text(column)) for column in range(3, 14)]
    assert (counts[0], sum(counts[1:6]), counts[6], sum(counts[7:])) == (6, 6, 2, 2)
    browser.tabs.setCurrentIndex(1)
    experimenter.settle()
    x, y, pair = browser.plot.marks[-1]
    experimenter.qtbot.mouseClick(browser.plot, Qt.MouseButton.LeftButton, pos=QPoint(round(x), round(y)))
    experimenter.settle()
    assert {(trial.speaker, trial.leader) for trial in browser.trials.trials} == {pair}


def test_a_trial_opens_in_its_room_with_its_talker_codec_and_parameters(experimenter, tmp_path, wav):
    corpora, hall = write_grid(tmp_path), wav("hall.wav", np.r_[0.5, np.zeros(900), 0.2])
    sweep = {"room": [0.4, str(hall)], "talker": corpora["test"], "tir": [8], "codec": ["mp3"]}
    request = Request(**corpora, methods=["vq"], sweep={**sweep, "vq.codewords": [4]})
    experimenter.open(evaluate(request, tmp_path / "grid.experiment", jobs=1))
    assert describe(experimenter.view.form.request(Tuning())) == experimenter.browser.result.experiment
    for cell in (0, 1):
        trial, found = experimenter.open_trial(cell, 1)
        assert found.ranking == trial.ranking


def test_a_two_speaker_trial_opens_with_the_experiments_own_classifiers(experimenter, tmp_path):
    corpora = [write_speakers(tmp_path / "people", SPEAKERS, range(5))]
    request = Request(protocol="iyer-table1", corpora=corpora, changes=SMALL_MODELS)
    experimenter.open(evaluate(request, tmp_path / "iyer.experiment", jobs=1))
    assert describe(experimenter.view.form.request(Tuning())) == experimenter.browser.result.experiment
    trial, found = experimenter.open_trial(0, 0)
    assert len(trial.ranking) == 2
    assert found.ranking == trial.ranking


def test_a_trial_session_that_the_user_changed_is_left_alone(tmp_path):
    result = evaluate(Request(**write_grid(tmp_path)), tmp_path / "r.experiment", jobs=1)
    (condition,) = result.experiment.conditions
    trial = result, condition, next(result.trials(condition)), lambda _: None
    changed = Session(trial_session(*trial))
    delete_speaker(changed, changed.contents().speakers[-1])
    assert len(Session(trial_session(*trial)).contents().speakers) == 3
    assert len(changed.contents().speakers) == 2
    shutil.rmtree(tmp_path / "test")
    with pytest.raises(WorkbenchError, match="does not exist"):
        trial_session(*trial)


def test_training_can_be_cancelled_and_then_leaves_no_models(sample, tmp_path, wav, spoken, qtbot):
    for number in range(12):
        wav(f"voices/{number}/0.wav", spoken("Alto")[number % 5][number:])
        wav(f"voices/{number}/1.wav", spoken("Alto")[0])
    sample.menu("Train Models…")
    dialog = sample.window.experiments.training
    dialog.corpus.add(tmp_path / "voices")
    dialog.folder.add(tmp_path / "models")
    with qtbot.waitSignal(dialog.work.reported, timeout=60_000):
        dialog.train_button.click()
    with qtbot.waitSignal(dialog.work.queue.idle, timeout=60_000):
        dialog.cancel_button.click()
    assert [path.name for path in tmp_path.iterdir()] == ["voices"]
    assert sample.document.contents.tuning.own_models is None


@pytest.mark.parametrize("text", ["-5 0 2.5", "−5, 0, 2.5 dB", "-5;0;+2.5"])
def test_snrs_are_read_as_people_type_them(text):
    assert parse_snrs(text) == [-5, 0, 2.5]


def test_a_comma_that_may_be_a_decimal_one_is_refused():
    with pytest.raises(WorkbenchError, match="spaces between"):
        parse_snrs("2,5")
