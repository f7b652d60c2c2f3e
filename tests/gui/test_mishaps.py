import sys
import threading

import pytest

from tests.gui.conftest import names_in, pressing
from workbench.cli import main
from workbench.engine.storage.state import NewSound
from workbench.gui.compute import results
from workbench.gui.model.shown_sound import Transient


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_reaches_the_log_and_one_dialog_and_the_app_goes_on(
    sample, data_folder, qtbot, monkeypatch
):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    errors = sample.window.errors
    errors.install()
    with monkeypatch.context() as patch:
        patch.setattr(results, "draw_picture", lambda *_: 1 / 0)
        sample.document.settings.set_mix(snr_db=1)
        qtbot.waitUntil(lambda: errors.box is not None)
        assert errors.box.isVisible()
        assert "ZeroDivisionError" in errors.box.text()
        assert "1 / 0" in (data_folder / "errors.log").read_text()
        errors.box.accept()
        sample.document.settings.set_mix(snr_db=2)
        qtbot.waitUntil(lambda: "again" in sample.window.views.messages.message.text())
        assert not errors.box.isVisible()
    sample.document.settings.set_mix(snr_db=20)
    sample.settle()
    assert sample.results.analysed.achieved_snr_db == pytest.approx(20, abs=0.01)


@pytest.mark.parametrize("entry", ["Quit", "New Session", "Lesson"])
def test_leaving_asks_before_unsaved_sound_is_lost(sample, spoken, entry):
    document, session = sample.document, sample.document.session
    document.shown.show_transient(Transient(NewSound("Live", spoken("Bass", new=True))))
    document.shown.show_recording(1)
    sample.menu(entry, pressing("Cancel"))
    assert sample.window.isVisible()
    assert (document.session, document.shown.recording.name) == (session, "Live (not kept)")
    sample.menu(entry, pressing("Discard"))
    assert (document.session is not session and not document.shown.unkept) or not sample.window.isVisible()


def test_sound_that_is_frozen_while_another_session_opens_was_not_asked_about_and_stays(sample, spoken):
    first, second = (Transient(NewSound(name, spoken(name, new=True))) for name in ("Bass", "Alto"))
    sample.document.shown.show_transient(first)
    sample.document.new_session(discarding=[first])
    sample.document.shown.show_transient(second)
    sample.settle()
    assert names_in(sample.window.views.recordings.table) == ["Alto (not kept)"]


def test_the_window_takes_in_what_a_command_has_changed(empty, people):
    assert main(["enrol", str(empty.document.session.path), str(people)]) == 0
    empty.menu("Analyse Again")
    assert len(empty.document.contents.speakers) == 3


def test_the_truth_never_pairs_a_new_analysis_with_old_codebooks(sample, qtbot):
    go_on, truth = threading.Event(), sample.results.truth
    assert truth.usable is not None
    sample.results.judge.rosters.queue.submit("Busy", lambda _: iter([go_on.wait(60)]), lambda _: None)
    try:
        sample.document.settings.set_parameter("lpcc.order", 12)
        qtbot.waitUntil(lambda: sample.results.analysed.analysis.parameters.lpcc.order == 12)
        assert (truth.usable, truth.busy) == (None, False)
    finally:
        go_on.set()
    sample.settle()
    assert truth.usable is not None
