import re
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from tests.conftest import SAMPLE
from tests.gui.conftest import picking
from tests.test_docs import examples
from tests.voices import harmonic_tone
from workbench.engine.analysis import pipeline
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.audio.mixing import mix
from workbench.engine.audio.noise import generated_noise
from workbench.gui.drawing.rasters import frequency_at, height_of
from workbench.gui.shell import layout
from workbench.gui.tracks import stack
from workbench.gui.tracks.reliability import ReliabilityTrack, UsableTrack
from workbench.gui.tracks.spectral import HarmonicsTrack, SpectrogramTrack
from workbench.gui.tracks.waveform import WaveformTrack

LEFT = Qt.MouseButton.LeftButton


def drawn(driver):
    tracks = driver.window.views.stack.tracks
    return [
        tracks[WaveformTrack].mixture.yData,
        tracks[SpectrogramTrack].image.image,
        tracks[SpectrogramTrack].f0.yData,
        tracks[HarmonicsTrack].image.image,
        tracks[ReliabilityTrack].cm.yData,
        tracks[UsableTrack].lanes.image,
    ]


def turn_wheel(plot, pixel, notches, modifier=Qt.KeyboardModifier.NoModifier):
    where, turn = QPointF(pixel), QPoint(0, 120 * notches)
    event = QWheelEvent(
        where, where, QPoint(), turn, Qt.MouseButton.NoButton, modifier, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(plot.viewport(), event)


def test_every_track_and_the_ranking_follow_the_slider_before_it_is_let_go(sample, qtbot):
    slider, before, scores = (
        sample.window.views.mix.slider,
        drawn(sample),
        sample.results.judge.verdict.identification.ranking,
    )
    handle = QPoint(slider.width() // 2, slider.height() // 2)
    qtbot.mousePress(slider, LEFT, pos=handle)
    for step in range(1, 9):
        qtbot.mouseMove(slider, handle - QPoint(slider.width() * step // 24, 0))
    sample.settle()
    assert slider.isSliderDown()
    snr_db = sample.document.contents.mix.snr_db
    assert snr_db < -5
    assert sample.window.views.mix.achieved.text() == f"SNR achieved −{-snr_db:.2f} dB"
    assert not any(np.array_equal(old, new) for old, new in zip(before, drawn(sample), strict=True))
    assert sample.results.judge.verdict.identification.ranking != scores
    qtbot.mouseRelease(slider, LEFT)


def test_the_window_shows_what_the_engine_computes_off_the_gui_thread(
    sample, spoken, default_setup, monkeypatch
):
    threads, track_pitch = set(), pipeline.track_pitch
    monkeypatch.setattr(
        pipeline, "track_pitch", lambda *given: threads.add(threading.current_thread()) or track_pitch(*given)
    )
    noise = sample.window.views.mix.noise
    noise.activated.emit(noise.findText("pink"))
    sample.window.views.mix.surroundings.seed.setValue(4)
    sample.settle()
    assert threads
    assert threading.main_thread() not in threads
    mixture = mix(spoken("Alto", new=True), generated_noise("pink"), snr_db=10, seed=4)
    assert np.array_equal(drawn(sample)[4], compute_tracks(default_setup.analyse(mixture)).cm)


@pytest.mark.parametrize("scale", ["Linear", "Logarithmic", "Mel"])
def test_a_known_tone_is_drawn_and_read_where_it_is(empty, wav, scale):
    empty.menu(scale)
    tone = np.pad(harmonic_tone(250, [0.2, 0.1, 0.1, 0.1], np.zeros(4)), (16_000, 0))
    empty.menu("Open Audio…", picking(wav("tone.wav", tone)))
    for kind in (SpectrogramTrack, HarmonicsTrack):
        image = empty.window.views.stack.tracks[kind].image
        row = image.image[:, 150].argmax()
        centre = image.mapToParent(QPointF(150.5, row + 0.5))
        assert centre.x() == pytest.approx(1.5)
        assert frequency_at(centre.y(), empty.document.contents.display) == pytest.approx(250, abs=25)
        assert not image.image[:, :90].any()
    plot = empty.window.views.stack.tracks[SpectrogramTrack].plot
    plot.hovered.emit(QPointF(1.5, float(height_of(np.array(500.0), empty.document.contents.display))))
    assert re.match(
        "t 1.500 s  ·  500 Hz at −2[01] dB  ·  level −14 dB  ·  F0 250.",
        empty.window.views.status.reading.text(),
    )


def test_all_tracks_share_one_axis_cursor_and_selection(sample, qtbot):
    stack = sample.window.views.stack
    plots = [track.plot for track in stack.tracks.values() if track.isVisible()] + [stack.ruler]
    plot, at_two_s = plots[1], sample.pixel(plots[1], 2.0)
    turn_wheel(plot, at_two_s, 3)
    start_s, stop_s = sample.document.view.visible_s
    assert stop_s - start_s == pytest.approx(sample.document.shown.duration_s * 0.8**3)
    for each in plots:
        assert abs(sample.pixel(each, 2.0).x() - at_two_s.x()) <= 2

    qtbot.mouseClick(plot.viewport(), LEFT, pos=at_two_s)
    assert [each.cursor_line.value() for each in plots] == pytest.approx([2.0] * len(plots), abs=0.01)
    assert sample.document.contents.view.selection_s is None

    qtbot.mousePress(plot.viewport(), LEFT, pos=sample.pixel(plot, 2.6))
    qtbot.mouseMove(plot.viewport(), sample.pixel(plot, 1.2))
    qtbot.mouseRelease(plot.viewport(), LEFT, pos=sample.pixel(plot, 1.2))
    sample.settle()
    for each in plots:
        assert each.band.getRegion() == pytest.approx((1.2, 2.6), abs=0.01)
    frames = sample.results.judge.verdict.identification.evidence.frames
    assert (frames.start, frames.stop) == pytest.approx((120, 260), abs=1)

    turn_wheel(plot, at_two_s, -40, Qt.KeyboardModifier.ShiftModifier)
    assert sample.document.view.visible_s[1] == pytest.approx(sample.document.shown.duration_s)
    sample.menu("Zoom to Selection")
    assert sample.document.view.visible_s == pytest.approx((1.2, 2.6), abs=0.01)
    sample.menu("Zoom to All")
    assert sample.document.view.visible_s == (0, sample.document.shown.duration_s)


def test_the_deepest_zoom_shows_the_samples_themselves(sample, spoken):
    sample.document.view.zoom(1e-9, 1.0)
    sample.settle()
    curve = sample.window.views.stack.tracks[WaveformTrack].clean
    assert np.array_equal(curve.yData, spoken("Alto", new=True)[np.rint(curve.xData * 16_000).astype(int)])


@pytest.mark.parametrize(("theme", "dark"), [("Light", False), ("Dark", True)])
def test_both_themes_fit_a_small_screen(sample, theme, dark):
    sample.menu(theme)
    smallest = sample.window.minimumSizeHint()
    assert smallest.width() <= 1280
    assert smallest.height() <= 680
    assert (sample.window.views.stack.grab().toImage().pixelColor(2, 40).lightness() < 128) == dark


@pytest.mark.parametrize("page", ["docs/extending.md", "tests/promises/release-0.2.0/manual.txt"])
def test_the_manuals_example_of_a_track_is_drawn(page, start, monkeypatch):
    example = {}
    exec(next(each for each in examples(page, "python") if "class LevelTrack" in each), example)
    level_track = example["LevelTrack"]
    monkeypatch.setattr(stack, "TRACKS", (*stack.TRACKS, level_track))
    for module in (stack, layout):
        monkeypatch.setattr(module, "FIRST_LAYOUT", [*module.FIRST_LAYOUT, ("Level", True, 60)])
    driver = start(SAMPLE)
    track = driver.window.views.stack.tracks[level_track]
    assert track.isVisible()
    assert np.array_equal(track.curve.yData, driver.results.analysed.tracks.level_db)
