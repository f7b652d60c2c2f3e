"""A minute stands in for an hour here: files are linked from half a minute."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.engine.audio.media import media
from tests.gui.conftest import names_in, naming, picking, pressing
from workbench.engine.analysis import pipeline
from workbench.engine.analysis.tracks import compute_tracks
from workbench.engine.audio.audio_file import describe_audio
from workbench.engine.storage import links, recordings, session
from workbench.engine.storage.annotations import read_tiers
from workbench.engine.storage.session import Session


@pytest.fixture(autouse=True)
def _link_early(monkeypatch):
    monkeypatch.setattr(links, "LINK_ABOVE_MINUTES", 0.5)


@pytest.fixture
def talk(spoken):
    return np.stack([np.resize(spoken(name, new=True), 70 * 16_000) for name in ("Alto", "Bass")], 1)


def test_a_linked_file_is_drawn_and_analysed_before_it_has_been_read(sample, wav, talk, qtbot, monkeypatch):
    go_on, read_audio, results = threading.Event(), session.read_audio, sample.results
    monkeypatch.setattr(
        session, "read_audio", lambda *given, **options: (go_on.wait(60), read_audio(*given, **options))[1]
    )
    sample.document.add_recordings([wav("long.wav", talk[:, 0])])
    try:
        qtbot.waitUntil(lambda: sample.document.shown.recording.name == "long")
        sample.document.view.set_visible(60, 64)
        qtbot.waitUntil(
            lambda: bool(
                results.picture and 6000 in results.picture.frames and results.picture.analysed.all()
            )
        )
        assert results.picture.tracks.voiced.mean() > 0.3
        assert results.judge.verdict is None  # a preview's SNR is only a guess
    finally:
        go_on.set()
    sample.settle()
    assert results.analysed.achieved_snr_db == pytest.approx(sample.document.contents.mix.snr_db, abs=0.01)
    assert sample.ranking[0] == "Alto"
    assert np.array_equal(results.analysed.tracks.cm, compute_tracks(results.analysed.analysis).cm)


def test_the_visible_range_is_analysed_first_and_the_rest_can_be_cancelled(
    empty, wav, talk, qtbot, monkeypatch
):
    empty.document.add_recordings([wav("long.wav", talk)])
    empty.settle()
    empty.document.view.set_visible(60, 62)
    go_on, track_pitch, results = threading.Event(), pipeline.track_pitch, empty.results

    def held_up_elsewhere(signal, frames, parameters):
        assert frames.start > 5000 or go_on.wait(60)
        return track_pitch(signal, frames, parameters)

    monkeypatch.setattr(pipeline, "track_pitch", held_up_elsewhere)
    empty.document.settings.set_mix(noise="hum")
    status = empty.window.views.status
    try:
        qtbot.waitUntil(lambda: status.progress.isVisible() and results.analysed.tracks is None)
        assert results.picture.mixture is not None
        qtbot.waitUntil(lambda: bool(results.picture.analysed.all()))
        qtbot.mouseClick(status.cancel_button, Qt.MouseButton.LeftButton)
    finally:
        go_on.set()
    empty.settle()
    empty.menu("Zoom to All")
    assert 0 < results.picture.analysed.mean() < 0.5
    empty.menu("Analyse Again")
    picture, cm = results.picture, results.analysed.tracks.cm
    assert picture.frames.step > 1
    assert picture.analysed.all()
    assert picture.lower.image.shape[1] == len(picture.means["cm"]) == len(picture.frames)
    assert picture.means["cm"].mean() == pytest.approx(cm.mean(), rel=0.01)
    assert picture.clean.peak == np.abs(results.analysed.clean).max()


def test_a_channel_opens_as_a_recording_of_its_own(sample, wav, talk):
    sample.document.add_recordings([wav("pair.wav", talk[:64_000])])
    sample.settle()
    for text, speaker in (("Channel 2 (Right)", "Bass"), ("Channel 1 (Left)", "Alto")):
        sample.menu(text)
        assert sample.ranking[0] == speaker
    sample.menu("Rename Recording…", naming("<b>left"))
    assert names_in(sample.window.views.recordings.table)[-3:] == ["pair", "pair, channel 2", "<b>left"]
    assert sample.ranking[0] == "Alto"


def test_an_audio_track_opens_as_a_linked_recording_of_its_own(sample, tmp_path, talk):
    sample.document.add_recordings([media(tmp_path / "call.mka", *talk[:500_000].T, codec="pcm_s16le")])
    sample.settle()
    assert "call.mka has 2 audio tracks, and only track 1" in sample.window.views.messages.message.text()
    assert sample.ranking[0] == "Alto"
    sample.menu("Track 2")
    assert sample.ranking[0] == "Bass"
    assert names_in(sample.window.views.recordings.table)[-1] == "call, track 2 (linked)"


def test_a_linked_file_that_is_cut_short_says_so_once_it_has_been_read(empty, wav, talk):
    path = wav("long.wav", talk[:, 0])
    path.write_bytes(path.read_bytes()[: 4 * 500_000])
    empty.document.add_recordings([path])
    empty.settle()
    assert "long.wav is cut short: what follows 31.2 s" in empty.window.views.messages.message.text()


def test_a_moved_file_is_named_and_can_be_located(empty, start, wav, talk, tmp_path):
    empty.document.add_recordings([path := wav("old/long.wav", talk[:500_000])])
    empty.settle()
    empty.window.close()
    path.rename(moved := tmp_path / "renamed.wav")
    again = start()
    assert "long.wav has moved or changed" in again.window.views.messages.message.text()
    assert again.results.picture is None
    again.menu("Locate File…", picking(moved))
    assert len(again.results.analysed.tracks.cm) == 3125


def test_save_as_offers_to_make_the_session_whole(empty, wav, talk, tmp_path):
    empty.document.add_recordings([path := wav("long.wav", talk[:500_000, 0])])
    empty.settle()
    empty.menu("Save Session As…", [picking(tmp_path / "whole.workbench"), pressing("Copy Them In")])
    path.unlink()
    saved = Session(tmp_path / "whole.workbench")
    assert np.array_equal(saved.samples(saved.contents().recordings[0]), talk[:500_000, 0])
    assert names_in(empty.window.views.recordings.table) == ["long"]


@pytest.mark.parametrize("stated_samples", [490_000, 900_000])
def test_a_header_that_misjudges_the_length_is_corrected(sample, wav, talk, monkeypatch, stated_samples):
    monkeypatch.setattr(
        recordings,
        "describe_audio",
        lambda *given: replace(describe_audio(*given), stated_samples=stated_samples),
    )
    sample.document.add_recordings(
        [wav("long.wav", talk[:640_000, 0])], lambda: sample.document.view.select(45, 50)
    )
    sample.settle()
    assert (
        sample.document.shown.duration_s == sample.document.session.contents().recordings[-1].duration_s == 40
    )
    assert len(sample.results.judge.verdict.identification.evidence.frames) == 4000


def test_a_located_copy_is_what_gets_analysed(empty, wav, talk):
    empty.document.add_recordings([wav("long.wav", talk[:500_000, 0])])
    empty.settle()
    quiet = talk[:500_000, 0] / 4
    empty.menu("Locate File…", [picking(wav("quiet.wav", quiet)), pressing("Use It")])
    assert np.array_equal(empty.results.analysed.clean, quiet)


def test_labels_can_be_exported_while_their_audio_is_lost_and_follow_a_trimmed_file(
    empty, start, wav, talk, tmp_path
):
    empty.document.add_recordings([wav("long.wav", talk[:500_000])])
    empty.settle()
    empty.menu("Add Label…", naming("kept"))
    empty.window.close()
    trimmed = wav("long.wav", talk[:400_000])
    again = start()
    again.menu("Labels as TextGrid…", picking(tmp_path / "out.TextGrid"))
    assert [label.text for tier in read_tiers(tmp_path / "out.TextGrid") for label in tier.labels] == ["kept"]
    again.menu("Locate File…", [picking(trimmed), pressing("Use It")])
    assert len(again.results.analysed.tracks.cm) == 2500
    assert again.document.shown.notes.tiers[0].labels[0].text == "kept"
    assert "has moved" not in again.window.views.messages.message.text()


def test_each_recording_keeps_its_place_and_a_channel_opens_at_the_same(empty, wav, talk):
    empty.document.add_recordings([wav("pair.wav", talk[:160_000])])
    empty.settle()
    empty.document.view.set_visible(6, 8)
    empty.menu("Channel 2 (Right)")
    assert empty.document.view.visible_s == (6, 8)
    empty.document.view.set_visible(0, 1)
    empty.document.shown.show_recording(1)
    assert empty.document.view.visible_s == (6, 8)
