"""Display choices, layout, scenes, presentation and the keyboard."""

from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QSlider,
    QTreeWidget,
    QWidget,
)

from tests.conftest import SAMPLE
from tests.gui.conftest import names_in, picking, pressing
from tests.voices import harmonic_tone
from workbench.engine.storage.locations import LESSON
from workbench.engine.storage.session import Session
from workbench.gui.shell.presenting import type_scale
from workbench.gui.tracks.reliability import ReliabilityTrack
from workbench.gui.tracks.spectral import HarmonicsTrack, SpectrogramTrack
from workbench.gui.tracks.waveform import WaveformTrack


def on_show(driver):
    return [track.title for track in driver.window.views.stack.ordered if track.isVisible()]


@pytest.fixture
def buzz(empty, wav):
    """Pulses at 100 Hz, in white noise."""
    empty.menu(
        "Open Audio…",
        picking(wav("buzz.wav", np.pad(harmonic_tone(100, np.full(40, 0.02), np.zeros(40)), (0, 16_000)))),
    )
    empty.document.settings.set_mix(noise="white", snr_db=20)
    empty.settle()
    return empty


def test_narrow_band_shows_harmonics_and_wide_band_shows_pulses(buzz):
    def ripples():
        raster = buzz.results.picture.spectrogram
        middle = raster.image[20:180, raster.image.shape[1] // 8 : raster.image.shape[1] * 3 // 8].astype(
            float
        )
        return middle.mean(axis=1).std(), middle.mean(axis=0).std()

    across_frequency, across_time = ripples()
    assert across_frequency > 10 * across_time
    buzz.menu("Wide-band (5 ms)")
    across_frequency, across_time = ripples()
    assert across_time > 10 * across_frequency


def test_source_range_and_colour_map_reach_the_image_and_its_bar(buzz):
    track = buzz.window.views.stack.tracks[SpectrogramTrack]
    assert track.image.image[:, -50:].mean() > 20
    buzz.menu("Clean")
    assert not track.image.image[:, -50:].any()
    buzz.menu("Resynthesis")
    assert track.image.image[:100, 50].mean() > 50 > track.image.image[120:, 50].mean()
    buzz.menu("40 dB")
    low, high = (int(end.text().replace("−", "-").removesuffix(" dB")) for end in track.bar_ends)
    assert high - low == 40
    buzz.menu("Viridis")
    assert track.colour_bar.pixmap().toImage().pixelColor(47, 0).getRgb()[:3] == pytest.approx(
        track.image.lut[255].tolist(), abs=8
    )
    assert track.image.lut[255].tolist() == pytest.approx((253, 231, 36), abs=2)


def test_the_salience_map_peaks_at_f0(buzz):
    buzz.menu("F0 salience")
    track, picture = buzz.window.views.stack.tracks[HarmonicsTrack], buzz.results.picture
    height = (track.image.image[:, 50].argmax() + 0.5) / len(track.image.image)
    assert float(track.reading(picture, 0.5, height).split()[0]) == pytest.approx(100, abs=3)


def test_the_speech_mask_shrinks_with_the_snr(sample):
    sample.menu("Speech mask")
    track, shares = sample.window.views.stack.tracks[HarmonicsTrack], []
    for snr_db in (30, 10, -10):
        sample.document.settings.set_mix(noise="pink", snr_db=snr_db)
        sample.settle()
        shares.append(track.image.image.mean() / 255)
    assert track.heading.text() == "Speech mask"
    assert shares[0] > shares[1] + 0.1 > shares[2] + 0.2


def test_tracks_are_hidden_moved_and_resized_and_that_is_remembered_until_reset(sample, start):
    first, tracks = on_show(sample), sample.window.views.stack.tracks
    sample.menu("Waveform")
    height = tracks[ReliabilityTrack].height()
    for text in ("Move Up", "Taller", "Taller"):
        next(action for action in tracks[ReliabilityTrack].actions() if action.text() == text).trigger()
    sample.menu("Why Panel")
    sample.menu("Lists of Speakers and Recordings")
    changed, taller = on_show(sample), tracks[ReliabilityTrack].height()
    assert changed[:3] == ["Spectrogram", "CM reliability", "Extracted harmonics"]
    assert sample.window.views.stack.track_layout()[2][2] > 1.3 * height
    sample.window.close()
    again = start()
    assert on_show(again) == changed
    assert again.window.views.stack.tracks[ReliabilityTrack].height() == pytest.approx(taller, abs=12)
    assert again.window.views.why.isVisible()
    assert not again.window.views.recordings.isVisible()
    again.menu("Reset Layout")
    assert on_show(again) == first
    assert again.window.views.recordings.isVisible()


def test_each_workspace_shows_its_own_views_and_fits_a_small_screen(sample, start):
    window, views = sample.window, sample.window.views
    parts = views.stack, views.stage, views.log, views.speakers, views.mix.slider, window.experiments
    for workspace, shown in (
        ("Experiments", [window.experiments]),
        ("Inspect", [views.stack, views.speakers, views.mix.slider]),
        ("Identify", [views.stage, views.log, views.speakers, views.mix.slider]),
    ):
        sample.menu(workspace)
        assert [part for part in parts if part.isVisible()] == shown
        assert window.size().toTuple() == (1280, 720)
    window.close()
    assert start().window.views.stage.isVisible()


def test_details_take_no_height_from_the_tracks_and_any_track_fills_the_view(sample):
    stack = sample.window.views.stack
    sample.window.resize(1358, 732)  # what its frame leaves of 1366×768
    for panel in ("Frame Panel", "Why Panel"):
        sample.menu(panel)
        heights_px = {track.title: track.plot.height() for track in stack.ordered if track.isVisible()}
        assert heights_px["Spectrogram"] >= 180
        assert min(heights_px[title] for title in ("Extracted harmonics", "CM reliability")) >= 45
    for track in (each for each in stack.ordered if each.title in heights_px):
        track.fill_button.click()
        sample.qtbot.waitUntil(lambda track=track: track.plot.height() > 0.8 * stack.height())
        assert on_show(sample) == [track.title]
        track.fill_button.click()
    sample.qtbot.waitUntil(lambda: stack.tracks[SpectrogramTrack].plot.height() == heights_px["Spectrogram"])
    assert on_show(sample) == list(heights_px)


def test_scenes_are_saved_and_stepped_through(sample, start):
    def titled(name):
        return lambda dialog: (dialog.findChild(QLineEdit).setText(name), dialog.accept())

    sample.menu("Add Scene…", titled("<i>one"))
    first = sample.document.contents
    sample.document.shown.show_recording(3)
    sample.document.settings.set_mix(noise="hum", snr_db=-3)
    sample.document.view.set_visible(1, 2)
    sample.menu("Mel")
    sample.menu("Waveform")
    sample.menu("Add Scene…", titled("two"))
    sample.window.close()
    driver = start()
    for entry, title, recording, mix, scale, waveform in (
        ("Next Scene", "1 of 2: <i>one", 1, first.mix, "linear", True),
        ("Next Scene", "2 of 2: two", 3, sample.document.contents.mix, "mel", False),
        ("Previous Scene", "1 of 2: <i>one", 1, first.mix, "linear", True),
    ):
        driver.menu(entry)
        assert (driver.window.views.scenes.title.text(), driver.document.shown.recording.id) == (
            title,
            recording,
        )
        assert (driver.document.contents.mix, driver.results.picture.display.scale) == (mix, scale)
        assert driver.window.views.stack.tracks[WaveformTrack].isVisible() == waveform
    driver.menu("Delete Scene…", pressing("Delete"))
    assert [scene.name for scene in driver.document.contents.scenes] == ["two"]


def test_presenting_is_large_has_no_editing_and_ends_with_escape(start, qtbot):
    lesson = start(LESSON)
    window, views = lesson.window, lesson.window.views
    track = views.stack.tracks[SpectrogramTrack]
    editing = window.menuBar(), views.speakers, track.pen_button, views.identification.log_button

    def press(*key):
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        lesson.answering(lambda: qtbot.keyClick(QApplication.focusWidget(), *key))

    small = track.heading.font().pointSize(), track.f0.opts["pen"].widthF()
    lesson.menu("Presentation Mode")
    window.resize(2400, 700)
    press(Qt.Key.Key_PageDown)
    assert views.scenes.place == 0
    assert track.heading.font().pointSize() > 1.4 * small[0]
    assert track.f0.opts["pen"].widthF() == 2 * small[1]
    assert type_scale(QSize(1920, 1080)) == pytest.approx(1.5 * type_scale(QSize(1280, 720)))
    caption = views.scenes.caption
    assert 60 < caption.contentsRect().width() / caption.fontMetrics().horizontalAdvance("n") < 90
    assert window.screen().size().expandedTo(window.minimumSizeHint()) == window.screen().size()
    assert views.identification.isVisible()
    assert not any(each.isVisible() for each in editing)
    press(Qt.Key.Key_U, Qt.KeyboardModifier.ControlModifier)
    assert not lesson.document.shown.notes.edits
    press(Qt.Key.Key_Escape)
    assert (track.heading.font().pointSize(), track.f0.opts["pen"].widthF()) == small
    assert all(each.isVisible() for each in editing)
    press(Qt.Key.Key_U, Qt.KeyboardModifier.ControlModifier)
    assert lesson.document.shown.notes.edits


def test_what_a_scene_set_stays_out_of_the_next_session(start):
    lesson = start(LESSON)
    views, scenes = lesson.window.views, lesson.document.contents.scenes
    own_tracks = views.stack.track_layout()
    for name in ("A second talker", "Hear the harmonics"):
        lesson.answering(partial(views.scenes.go_to, [scene.name for scene in scenes].index(name)))
    lesson.answering(partial(lesson.document.open_session, SAMPLE))
    saved, settings = Session(SAMPLE).contents(), lesson.document.settings
    assert (settings.mix, settings.display, settings.chosen_method) == (saved.mix, saved.display, None)
    assert (views.transport.hear.currentText(), views.stack.track_layout()) == ("Mixture", own_tracks)
    assert {"Waveform", "CM reliability"} <= set(on_show(lesson))


def test_each_track_explains_itself(sample):
    for track in (each for each in sample.window.views.stack.ordered if each.isVisible()):
        track.help_button.click()
        popup = QApplication.activePopupWidget()
        assert popup is not None
        assert "=" in track.explanation or "Σ" in track.explanation or "argmax" in track.explanation
        popup.close()
    for track in sample.window.views.stack.ordered:
        assert track.summary.endswith(".")
        assert not set(track.summary) & set("=Σ<")


def test_space_and_tab_play_and_escape_stops(sample, qtbot, monkeypatch):
    window, calls = sample.window, []
    monkeypatch.setattr(
        window.services.listening, "_play", lambda playback: calls.append((playback.start, playback.stop))
    )
    monkeypatch.setattr(window.services.capture, "stop", lambda: calls.append("stop"))
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    sample.document.view.select(1, 2)
    for key in (Qt.Key.Key_Space, Qt.Key.Key_Tab, Qt.Key.Key_Escape):
        qtbot.keyClick(window.windowHandle(), key)
    assert calls == [(16_000, 32_000), (16_000, 32_000), "stop"]
    window.views.settings.fold_button.setFocus()
    qtbot.keyClick(window.windowHandle(), Qt.Key.Key_Space)
    assert window.views.parameters.isVisible()
    assert len(calls) == 3


def test_every_control_has_a_name_and_takes_the_keyboard_and_no_shortcut_is_used_twice(sample):
    sample.make_every_view()
    kinds = (QAbstractButton, QAbstractSpinBox, QComboBox, QSlider, QTreeWidget)
    for control in sample.window.findChildren(QWidget):
        is_qts_own = control.objectName().startswith(("qt_", "Scroll")) or isinstance(
            control.parent(), QAbstractItemView
        )
        if isinstance(control, kinds) and not is_qts_own:
            assert control.accessibleName() or (isinstance(control, QAbstractButton) and control.text()), (
                control
            )
            assert control.focusPolicy() & Qt.FocusPolicy.TabFocus, control
    listed = []

    def read(dialog):
        table = dialog.findChild(QTreeWidget)
        listed.extend(table.topLevelItem(row).text(1) for row in range(len(names_in(table))))
        dialog.accept()

    sample.menu("Shortcuts", read)
    keys = [key for entry in listed for key in entry.split(",  ")]
    assert {"Ctrl+E", "Ctrl+F", "PgDown", "Esc"} <= set(keys)
    assert len(keys) == len(set(keys))


def test_recent_files_reopen(empty, wav, spoken):
    empty.menu("Open Audio…", picking(wav("a & b.wav", spoken("Alto", new=True))))
    empty.menu("New Session")
    recent = next(
        each.menu()
        for each in empty.window.menuBar().actions()[0].menu().actions()
        if "Recent" in each.text()
    )
    recent.aboutToShow.emit()
    assert recent.actions()[0].text() == "Untitled 2.workbench"
    next(action for action in recent.actions() if action.text() == "a && b.wav").trigger()
    empty.settle()
    assert empty.document.shown.recording.name == "a & b"
