import numpy as np
import pytest

import workbench as wb
from tests.conftest import SAMPLE
from tests.gui.conftest import picking, pressing
from workbench.engine.analysis.blocks import BlockCache
from workbench.engine.audio import codecs
from workbench.engine.speakers.sweeps import AXES, Axis
from workbench.engine.storage.people import delete_speaker
from workbench.engine.storage.state import Mix
from workbench.gui.compute.preparing import preparer
from workbench.gui.drawing import pictures
from workbench.gui.formatting import number
from workbench.gui.tracks.interference import InterferenceTrack


def choose(driver, box, text, *answers):
    def act():
        box.setCurrentIndex(box.findText(text))
        box.activated.emit(box.currentIndex())

    driver.answering(act, *answers)


@pytest.fixture
def bar(sample):
    mix = sample.window.views.mix
    assert not mix.surroundings.isVisible()
    mix.more_button.click()
    assert mix.surroundings.isVisible()
    return mix.surroundings


def test_the_tracks_the_verdict_and_the_sound_follow_the_whole_chain(sample, bar):
    views, session = sample.window.views, wb.Session(SAMPLE)
    track = views.stack.tracks[InterferenceTrack]
    assert track.isHidden()
    choose(sample, views.mix.noise, "pink")
    choose(sample, bar.room, "simulated")
    choose(sample, bar.talker, "Bass")
    choose(sample, bar.codec, "GSM full rate")
    bar.distance.setValue(2)
    bar.tir.slider.setValue(12)
    sample.settle()
    clean = session.recording(sample.document.shown.recording.name)
    talker = (np.concatenate(session.takes("Bass")), 16_000)
    heard = wb.mix(clean, "pink", 10, room=0.5, distance_m=2, talker=talker, tir_db=6, codec="gsm")
    analysed, found = sample.results.analysed, sample.results.judge.verdict.identification
    assert np.allclose(analysed.analysis.signal[:], heard.samples, atol=1e-6)
    assert np.array_equal(sample.window.services.listening._source(analysed).signal[:], heard.samples)
    assert np.allclose(analysed.tracks.cm, wb.analyse(heard).cm)
    assert found.ranking == tuple(wb.identify(heard, session.roster()).ranking)
    assert not track.isHidden()
    assert np.allclose(track.above.yData + track.below.yData, heard.tir_db.clip(-30, 30), atol=1e-3)
    assert f"TIR {number(heard.tir_db[100], 1)} dB" in views.status.reading.text()
    assert views.mix.achieved.text() == "SNR achieved 10.00 dB"
    views.mix.more_button.click()
    assert "With room, talker, line" in views.mix.more_button.text()
    bass = next(each for each in sample.document.contents.speakers if each.name == "Bass")
    sample.document.change("Deleting", lambda session, _: delete_speaker(session, bass))
    sample.settle()
    assert (bar.talker.currentText(), track.isHidden()) == ("none", True)


def test_the_log_and_a_scene_keep_the_condition(sample):
    document, views = sample.document, sample.window.views
    bass = next(each for each in document.contents.speakers if each.name == "Bass")
    document.settings.set_mix(room_s=0.3, talker=f"speakers:{bass.id}", tir_db=15, codec="opus", seed=4)
    document.settings.set_parameter("decision.strictness", 0.5)
    sample.settle()
    mix, ranking = document.settings.mix, sample.results.judge.verdict.identification.ranking
    sample.menu("Log this Result")
    sample.menu("Add Scene…", lambda dialog: dialog.accept())
    names = ("strictness", "room", "distance_m", "talker", "tir_db", "noise", "snr_db", "codec", "seed")
    (row,) = wb.Session(document.session.path).attempts()
    assert [row[name] for name in names] == [0.5, 0.3, 1, "Bass", 15, "babble", 10, "opus", 4]

    def show_as_logged():
        document.shown.show_attempt(document.contents.attempts[0].id)
        document.settings.set_parameter("decision.strictness", 2)
        views.input_bar.attempt.as_logged_button.click()

    for bring_back in (lambda: views.scenes.go_to(0), show_as_logged):
        document.settings.set_mix(**dict(Mix()))
        sample.answering(bring_back)
        assert (document.settings.mix, document.settings.for_the_log.strictness) == (mix, 0.5)
        assert sample.results.judge.verdict.identification.ranking == ranking
    document.change("Deleting", lambda session, _: delete_speaker(session, bass))
    sample.settle()
    assert "a deleted person talking at 15 dB" in document.contents.attempts[0].settings.described
    views.input_bar.attempt.as_logged_button.click()
    assert "has been deleted" in views.messages.message.text()


def test_files_are_kept_in_the_session_and_silent_ones_are_refused(sample, bar, start, wav, people):
    views, silent = sample.window.views, wav("quiet.wav", np.zeros(4000))
    for box, command in ((bar.room, "From an impulse response…"), (bar.talker, "From a file or manifest…")):
        views.messages.dismiss()
        choose(sample, box, command, picking(silent))
        assert ("quiet.wav is silent" in views.messages.message.text(), box.currentText()) == (True, "none")
    hall = wav("hall.wav", np.r_[0.5, np.zeros(900), 0.2])
    choose(sample, bar.room, "From an impulse response…", picking(hall))
    choose(sample, bar.talker, "From a corpus folder…", picking(people))
    heard, talker = sample.results.analysed.analysis.signal[:], bar.talker.currentText()
    assert (people / talker).is_dir()
    sample.document.store.save_settings()
    sample.settle()
    hall.unlink()
    again = start(sample.document.session.path)
    reopened = again.window.views.mix.surroundings
    assert (reopened.isVisible(), reopened.room.currentText()) == (True, "hall")
    assert np.array_equal(again.results.analysed.analysis.signal[:], heard)
    again.menu("Delete this Impulse Response…", pressing("Delete"))
    assert (reopened.room.currentText(), again.document.contents.responses) == ("none", ())


@pytest.mark.parametrize(
    ("name", "step", "rest"),
    [("tir_db", -5, {}), ("distance_m", 4, {"room_s": 0.6}), ("codec", "opus", {})],
)
def test_a_sweep_gives_the_margin_that_the_same_condition_gives(sample, monkeypatch, name, step, rest):
    settings, why = sample.document.settings, sample.window.views.why
    monkeypatch.setitem(AXES, name, Axis(name, (step,), needs=AXES[name].needs))
    settings.methods = {settings.method: settings.methods[settings.method]}
    rival = sample.document.contents.speakers[2].id
    settings.set_rival(rival)
    speaker = sample.document.shown.true_speaker or sample.ranking[0]
    choose(sample, why.sweep_axis, why.sweep_axis.itemText(list(AXES).index(name)))
    swept = why.sweep.margins[settings.method][step]
    settings.set_mix(**rest, **{name: step}, talker=f"speakers:{rival}" if name == "tir_db" else None)
    sample.settle()
    scores = dict(sample.results.judge.verdict.identification.ranking)
    assert swept == pytest.approx(scores.pop(speaker) - max(scores.values()), abs=1e-4)
    assert why.sweep.margins


def test_a_wide_view_of_a_long_recording_encodes_nothing_to_draw_itself(empty, wav, spoken, monkeypatch):
    monkeypatch.setattr("workbench.gui.compute.preparing.LONGEST_EXACT_S", 5)
    monkeypatch.setattr(pictures, "LONGEST_EXACT_S", 5)
    empty.document.add_recordings([wav("long.wav", np.resize(spoken("Alto")[0], 160_000))])
    empty.document.settings.set_mix(codec="telephone", noise="white")
    empty.settle()
    assert empty.results.picture.sketched
    empty.document.view.set_visible(0, 2)
    empty.settle()
    assert not empty.results.picture.sketched
    empty.document.view.set_visible(0, 10)
    empty.settle()
    prepared = preparer(empty.document, empty.results.analysed.loaded, BlockCache(), None)()
    monkeypatch.setattr(codecs, "through_codec", lambda *_: pytest.fail("It encoded."))
    assert pictures.draw_picture(prepared, empty.results.viewport, lambda _: None).mixture.peak > 0
