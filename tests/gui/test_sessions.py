import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PySide6 import __version_info__
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from tests.conftest import SAMPLE
from tests.gui.conftest import names_in, naming, picking, pressing
from workbench.engine.speakers.registry import all_methods, method_named
from workbench.engine.speakers.setup import all_declarations
from workbench.engine.storage.locations import sample_sessions
from workbench.engine.storage.session import Session


def drop(driver, *paths):
    urls = QMimeData()
    urls.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = (Qt.DropAction.CopyAction, urls, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    # Through the native window, so that whichever widget lies there gets its chance to swallow the drop.
    centre = QPointF(driver.window.rect().center())
    entry = centre if __version_info__ >= (6, 12) else centre.toPoint()  # the one kind that each Qt takes
    QApplication.sendEvent(driver.window.windowHandle(), QDragEnterEvent(entry, *how))
    QApplication.sendEvent(driver.window.windowHandle(), QDropEvent(centre, *how))
    driver.settle()


def test_the_first_start_opens_a_sample_mixed_analysed_and_marked_synthetic(start):
    driver = start()
    assert driver.document.session.path == SAMPLE
    assert driver.window.views.mix.noise.currentText() == "babble"
    assert driver.results.picture.tracks.cm.max() > 0.3
    assert driver.headline == "Alto"
    assert len(driver.ranking) >= 6
    assert driver.window.views.notice.isVisible()
    assert "Synthetic" in driver.window.views.notice.text()


def test_the_samples_voices_rank_first_and_its_stranger_gets_no_name(start):
    driver = start()
    table = driver.window.views.recordings.table
    for row, name in enumerate(names_in(table)):
        table.setCurrentItem(table.topLevelItem(row))
        driver.settle()
        if name.startswith("Stranger"):
            assert driver.results.judge.verdict.identification.speaker is None
        else:
            assert name.startswith(driver.ranking[0])


def test_the_samples_are_small():
    assert 0 < sum(path.stat().st_size for path in sample_sessions()) <= 15e6


def test_a_new_session_is_empty_without_noise_in_the_data_folder(sample, data_folder):
    sample.menu("New Session")
    assert sample.document.session.path.is_relative_to(data_folder)
    assert sample.window.views.mix.noise.currentText() == "none"
    assert not sample.window.views.mix.slider.isEnabled()
    assert (
        names_in(sample.window.views.speakers.table)
        == names_in(sample.window.views.recordings.table)
        == sample.ranking
        == []
    )
    assert not (sample.window.views.stack.isVisible() or sample.window.views.notice.isVisible())


def test_the_next_start_resumes_where_the_last_one_stopped(start, data_folder):
    installed, first = SAMPLE.read_bytes(), start()
    first.document.shown.show_recording(3)
    first.window.views.mix.snr.setValue(17.5)
    first.parameter_editors()["harmonics.count"].setValue(12)
    first.document.view.set_visible(1, 3)
    first.document.view.select(1.5, 2.5)
    first.window.close()
    second = start()
    assert second.document.session.path.is_relative_to(data_folder)
    assert second.document.contents == first.document.contents
    assert second.window.views.mix.snr.value() == 17.5
    assert second.window.views.stack.ruler.box.viewRange()[0] == [1, 3]
    assert second.parameter_editors()["harmonics.count"].value() == 12
    assert SAMPLE.read_bytes() == installed


def test_enrol_from_a_folder_and_files_then_identify_a_dropped_file(empty, people, wav, spoken):
    empty.menu("Enrol from a Folder…", picking(people))
    files = [wav(f"tenor/{number}.wav", take) for number, take in enumerate(spoken("Tenor"))]
    empty.menu("Enrol from Files…", [picking(*files), naming("<b>Tenor & 话者")])
    assert names_in(empty.window.views.speakers.table) == ["Alto", "Bass", "Soprano", "<b>Tenor & 话者"]
    drop(empty, wav("new.wav", spoken("Tenor", new=True)))
    assert empty.headline == "<b>Tenor & 话者"
    assert empty.window.views.identification.headline.textFormat() == Qt.TextFormat.PlainText
    assert not empty.window.views.identification.enrolled_notice.isVisible()
    for method in (name for name in all_methods() if not method_named(name).needs):
        empty.window.views.identification.method.textActivated.emit(method)
        empty.settle()
        assert (empty.results.judge.verdict.identification.method, empty.ranking[0]) == (
            method,
            "<b>Tenor & 话者",
        )
    drop(empty, files[0])
    assert "<b>Tenor & 话者" in empty.window.views.identification.enrolled_notice.text()
    assert empty.window.views.identification.enrolled_notice.isVisible()


def test_enrolling_the_selection_takes_unmixed_audio_and_marks_results_on_it(sample, spoken):
    sample.document.view.select(0.25, 2.75)
    sample.menu("Enrol the Selection…", naming("Al"))
    speaker = sample.document.contents.speakers[-1]
    assert speaker.name == "Al"
    assert np.array_equal(
        sample.document.session.samples(speaker.takes[0]), spoken("Alto", new=True)[4000:44_000]
    )
    assert sample.window.views.identification.enrolled_notice.isVisible()
    sample.document.view.select(2.8, 3.7)
    sample.settle()
    assert not sample.window.views.identification.enrolled_notice.isVisible()


def test_renaming_and_deleting_reach_the_ranking(sample):
    table = sample.window.views.speakers.table
    table.setCurrentItem(table.topLevelItem(0))
    sample.menu("Rename…", naming("Contralto"))
    assert sample.headline == "Contralto"
    sample.menu("Delete…", pressing("Cancel"))
    assert "Contralto" in sample.ranking
    sample.menu("Delete…", pressing("Delete"))
    assert len(sample.ranking) == 5
    assert "Contralto" not in sample.ranking


def test_a_noise_file_joins_the_session_and_save_as_copies_it(sample, wav, spoken, tmp_path):
    noise, path = sample.window.views.mix.noise, wav("neighbour.wav", spoken("Bass")[0])
    sample.answering(lambda: noise.activated.emit(noise.count() - 1), picking(path))
    assert noise.currentText() == "neighbour"
    path.unlink()
    sample.menu("Save Session As…", picking(tmp_path / "mine"))
    sample.menu("New Session")
    sample.menu("Open Session…", picking(tmp_path / "mine.workbench"))
    assert noise.currentText() == "neighbour"
    assert sample.results.analysed.achieved_snr_db == pytest.approx(10, abs=0.01)


def test_the_form_has_the_parameters_in_use_and_drives_the_analysis(sample):
    form, stack = sample.window.views.parameters, sample.window.views.stack

    def groups():
        return {name.partition(".")[0] for name in form.editors}

    assert not form.editors
    sample.parameter_editors()
    assert {"adaptive", "pitch", "usable"} <= groups()
    stack.show_only(["Spectrogram"])
    sample.document.settings.set_method("gmm")
    assert groups() == {"enrolment", "gmm", "lpmcc", "pitch"}
    sample.document.settings.set_method("adaptive")
    stack.show_only(())
    form.show_all.click()
    assert form.editors.keys() == all_declarations().keys() - {"decision.strictness"}
    form.editors["harmonics.count"].setValue(3)
    sample.settle()
    assert not sample.results.picture.lower.image[60:].any()
    form.editors["pitch.lowest_f0_hz"].setValue(499)
    assert "highest_f0_hz" in sample.window.views.messages.message.text()
    assert form.editors["pitch.lowest_f0_hz"].value() == all_declarations()["pitch.lowest_f0_hz"].default
    form.preset.textActivated.emit("paper")
    sample.settle()
    assert (form.editors["harmonics.count"].value(), form.editors["lpmcc.window_ms"].value()) == (20, 160)
    assert sample.results.analysed.analysis.parameters.lpmcc.window_ms == 160


def test_bad_input_gets_a_message_and_changes_nothing(sample, wav, tmp_path):
    before, messages = sample.document.session.contents(), sample.window.views.messages
    for name in ("notes.doc", "broken.workbench"):
        (tmp_path / name).write_text("some words\n" * 99)
    for path, cause in (
        (tmp_path / "notes.doc", "holds no audio"),
        (tmp_path / "broken.workbench", "not a workbench session"),
        (wav("quiet.wav", np.zeros(9000)), "is silent"),
    ):
        drop(sample, path)
        assert messages.isVisible()
        assert cause in messages.message.text()
        messages.dismiss()
    sample.document.view.select(1, 1.3)
    sample.menu("Enrol the Selection…", naming("Brief"))
    assert "Too little speech to enrol Brief" in messages.message.text()
    assert sample.document.session.contents().speakers == before.speakers
    assert sample.document.session.contents().recordings == before.recordings


def test_a_broken_session_at_the_start_leaves_a_usable_window(start, tmp_path):
    (tmp_path / "broken.workbench").write_text("some words\n" * 99)
    driver = start(tmp_path / "broken.workbench")
    assert "not a workbench session" in driver.window.views.messages.message.text()
    assert driver.document.session.path.stem == "Untitled"


def test_closing_during_an_enrolment_keeps_it(empty, people):
    empty.window.views.speakers.enrol_folder(people)
    empty.window.close()
    assert len(Session(empty.document.session.path).contents().speakers) == 3


@pytest.mark.skipif(not (shutil.which("xdotool") and os.environ.get("DISPLAY")), reason="needs X and xdotool")
def test_the_command_opens_a_window_and_quits_cleanly(wav, spoken, data_folder, qtbot):
    command = [sys.executable, "-m", "workbench", wav("talk.wav", spoken("Alto", new=True))]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as app:
        try:
            search = [
                "xdotool",
                "search",
                "--sync",
                "--onlyvisible",
                "--all",
                "--pid",
                str(app.pid),
                "--name",
                "^Untitled",
            ]
            window = subprocess.run(search, capture_output=True, text=True, timeout=60).stdout.split()[0]
            session = Session(data_folder / "sessions/Untitled.workbench")
            qtbot.waitUntil(lambda: session.contents().view.recording is not None)
            subprocess.run(["xdotool", "windowfocus", "--sync", window, "key", "ctrl+q"], timeout=30)
            assert "Traceback" not in app.communicate(timeout=30)[1]
        finally:
            app.kill()
    assert app.returncode == 0
    assert not (data_folder / "errors.log").exists()


def test_save_as_leaves_no_hidden_copy_of_an_untitled_session_but_keeps_a_named_one(
    empty, people, tmp_path, data_folder
):
    empty.window.views.speakers.enrol_folder(people)
    empty.settle()
    for name in ("first", "second"):
        empty.menu("Save Session As…", picking(tmp_path / name))
    assert not list(data_folder.glob("sessions/*"))
    assert [len(Session(path).contents().speakers) for path in tmp_path.glob("*.workbench")] == [3, 3]


def test_looking_around_a_sample_makes_no_copy_of_it(start, data_folder):
    driver = start(SAMPLE.with_stem("Lesson"))
    for entry in ("Next Scene", "Next Scene", "Zoom In", "Mel"):
        driver.menu(entry)
    driver.window.close()
    assert not list(data_folder.glob("sessions/*"))


def test_the_log_takes_no_outdated_result_and_can_show_an_attempt_as_logged(sample):
    window = sample.window
    window.views.mix.snr.setValue(20)
    window.views.identification.log_button.click()
    sample.settle()
    assert sample.document.contents.attempts == ()
    assert "catching up" in window.views.messages.message.text()
    logged = sample.results.judge.verdict.identification.ranking
    window.views.identification.log_button.click()
    sample.document.settings.set_mix(noise="hum", snr_db=-5)
    sample.settle()
    window.views.log.table.itemClicked.emit(window.views.log.table.topLevelItem(0), 0)
    assert "babble at 20 dB" in window.views.input_bar.attempt.detail.text()
    window.views.input_bar.attempt.as_logged_button.click()
    sample.settle()
    assert sample.results.judge.verdict.identification.ranking == logged
