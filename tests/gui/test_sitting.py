"""Through real PortAudio: what the room plays is what the window's microphone hears."""

import builtins
import os
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.room import DEVICE
from tests.conftest import SAMPLE
from tests.gui.conftest import names_in, naming, picking, pressing
from workbench.devices.inputs import Arrival, microphone
from workbench.engine.storage import recorder
from workbench.gui.model.preferences import Preferences
from workbench.gui.sound import capture
from workbench.gui.tracks.turns import TurnsTrack
from workbench.gui.tracks.waveform import WaveformTrack


@pytest.fixture(autouse=True)
def _virtual_devices(data_folder, room):
    preferences = Preferences()
    for direction in ("input", "output"):
        preferences.choose_device(direction, DEVICE)
    preferences.sync()


@pytest.fixture
def say(room, wav, qtbot):
    """Starts the input, plays samples into the room, and waits until they have been heard."""

    def speak(driver, begin, samples, *, wait=True):
        def has_been_heard():
            heard = stream.heard.clean
            has_ended = len(heard) > len(samples) + heard_before and np.abs(heard[-3200:]).max() < 1e-4
            return speakers[-1].poll() is not None and (has_ended or run.stopping)

        begin()
        qtbot.waitUntil(lambda: driver.document.shown.live)
        run = driver.window.services.capture.run
        stream, heard_before = run.stream, len(run.stream.heard.clean)
        speakers.append(room.speak(wav(f"said {len(speakers)}.wav", samples)))
        if wait:
            qtbot.waitUntil(has_been_heard)

    speakers = []
    yield speak
    for process in speakers:
        process.kill()
        process.wait()


def finish(driver):
    driver.qtbot.waitUntil(lambda: driver.window.services.capture.run is None)
    driver.settle()


def stop(driver):
    driver.window.views.input_bar.incoming.stop_button.click()
    finish(driver)


def press(driver, keys):
    """As the window system would deliver them: to the active window, and so through its shortcuts."""
    QTest.keySequence(QApplication.activeWindow().windowHandle(), QKeySequence(keys))
    driver.qtbot.wait(30)


def activate(driver, window):
    window.activateWindow()
    driver.qtbot.waitUntil(window.isActiveWindow)


def test_an_operator_enrols_identifies_and_scores_by_keyboard(empty, say, spoken, tmp_path):
    window, views = empty.window, empty.window.views
    guided, stage, log = views.guided, views.stage, views.log
    activate(empty, window)
    press(empty, "Alt+2")
    assert stage.voice_button.text() == "Enrol Someone…"
    press(empty, "Return")
    activate(empty, guided)
    assert not guided.record_button.isEnabled()
    guided.name.setText("Ἄλτο")
    say(empty, partial(press, empty, "Return"), np.concatenate(spoken("Alto")[:3]))
    empty.qtbot.waitUntil(lambda: 50 < guided.progress.value() < 100)
    assert guided.microphone.text() == "Monitor of Null Output"
    press(empty, "Return")
    finish(empty)
    assert names_in(views.speakers.table) == ["Ἄλτο"]
    assert guided.takes.topLevelItem(0).text(2) == "Good"
    assert "needs" in views.speakers.table.topLevelItem(0).text(2)
    assert empty.document.session.stored(empty.document.contents.speakers[0].takes[0]).rate_hz >= 44_100
    press(empty, "Esc")
    activate(empty, window)

    said = []
    window.services.attempting.changed.connect(lambda: said.append(stage.headline.text()))
    say(empty, partial(press, empty, "Space"), spoken("Alto", new=True))
    finish(empty)
    assert said.index("Speak now") < said.index("Keep speaking…")
    assert stage.headline.text() == "Ἄλτο"
    assert "Monitor of Null Output" in stage.microphone.name_button.text()
    assert not views.identification.log_action.isEnabled()
    press(empty, "Alt+R")
    press(empty, "End")
    say(empty, partial(press, empty, "Ctrl+Shift+I"), spoken("Bass", new=True))
    finish(empty)
    assert stage.headline.text() == "Unknown voice"
    empty.answering(log.enrol_button.click, naming("Bass"))
    assert names_in(views.speakers.table) == ["Ἄλτο", "Bass"]
    counts = {outcome: count.text() for outcome, count in log.counts.items()}
    assert counts == {"named": "1", "missed": "0", "wrongly named": "0", "turned away": "1"}
    empty.answering(log.export_button.click, picking(tmp_path / "log"))
    assert len((tmp_path / "log.csv").read_text(encoding="utf-8").splitlines()) == 3


def test_escape_cancels_an_attempt_and_leaves_nothing_behind(sample, say, spoken):
    stage = sample.window.views.stage
    activate(sample, sample.window)
    press(sample, "Alt+2")
    say(sample, partial(press, sample, "Return"), spoken("Stranger", new=True), wait=False)
    sample.qtbot.waitUntil(stage.time_bar.isVisible)
    press(sample, "Esc")
    finish(sample)
    assert (stage.headline.text(), stage.ranking.isVisible()) == ("Cancelled", False)
    assert not sample.window.views.messages.isVisible()
    assert recorder.recover_takes(sample.document.session) == []
    assert sample.document.session.contents().attempts == ()


def test_a_bad_take_is_explained_and_redone_and_one_too_short_is_kept(sample, say, spoken):
    guided, table = sample.window.views.guided, sample.window.views.speakers.table
    guided.begin("Double")
    say(sample, guided.record_button.click, (spoken("Bass", new=True)[:40_000] * 5).clip(-1, 1))
    assert sample.window.services.capture.run.clipped
    stop(sample)
    assert "Clipped" in guided.advice.text()
    first = guided.speaker.takes
    say(sample, guided.take_buttons[1].click, spoken("Bass", new=True))
    stop(sample)
    assert len(guided.speaker.takes) == 1
    assert guided.speaker.takes != first
    assert "Clipped" not in guided.advice.text()
    assert "Sounds like Bass" in guided.takes.topLevelItem(0).text(2)
    assert "Double and Bass" in guided.advice.text()
    assert guided.advice.text().count("Bass") == 1
    say(sample, guided.record_button.click, spoken("Alto", new=True)[:8000])
    stop(sample)
    assert "kept under Recordings" in sample.window.views.messages.message.text()
    assert sample.document.shown.recording.name.startswith("Take")
    sample.answering(guided.take_buttons[2].click, pressing("Delete"))
    assert "Double" not in names_in(table)


def test_a_take_is_kept_when_the_server_stops(empty, say, room, spoken, qtbot):
    say(empty, empty.window.views.transport.record.trigger, spoken("Alto", new=True))
    room.close()
    finish(empty)
    assert "microphone stopped answering" in empty.window.views.messages.message.text()
    assert empty.document.shown.recording.duration_s > 3.7
    assert empty.results.picture.tracks.voiced.sum() > 200
    empty.menu("Record")
    finish(empty)
    assert len(empty.document.contents.recordings) == 1


def test_closing_the_window_keeps_the_take(empty, say, spoken):
    say(empty, empty.window.views.transport.record.trigger, spoken("Alto", new=True)[:16_000])
    empty.menu("New Session")
    assert "Stop the recording first" in empty.window.views.messages.message.text()
    empty.window.close()
    empty.qtbot.waitUntil(empty.window.isHidden)
    assert empty.document.session.contents().recordings[0].duration_s > 1


def test_closing_asks_about_a_take_whose_session_has_gone(empty, say, spoken, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "_CHUNK_S", 600)  # so that the fault shows only when the take is stored
    window, path = empty.window, empty.document.session.path
    say(empty, window.views.transport.record.trigger, spoken("Alto", new=True)[:16_000])
    path.rename(tmp_path / "away")
    empty.answering(window.close, pressing("Cancel"))
    assert window.isVisible()
    (tmp_path / "away").rename(path)
    window.views.input_bar.unkept.keep_button.click()
    empty.settle()
    assert empty.document.session.contents().recordings[0].duration_s > 1


def test_every_frozen_sound_stays_until_it_is_kept_or_discarded(empty, say, spoken, tmp_path):
    window, document = empty.window, empty.document
    for name in ("Alto", "Bass", "Mezzo"):
        say(empty, window.views.transport.live.trigger, spoken(name, new=True)[8000:12_000])
        stop(empty)
    first, second, third = document.shown.unkept
    empty.menu("Save Session As…", picking(tmp_path / "copy"))
    empty.answering(
        lambda: window.sessions.open_session(tmp_path / "missing.workbench"), pressing("Discard Them")
    )
    table = window.views.recordings.table
    table.setCurrentItem(table.topLevelItem(0))
    window.views.input_bar.unkept.keep_button.click()
    empty.settle()
    assert np.array_equal(document.session.samples(document.shown.recording), first.sound.samples)
    assert document.shown.unkept == (second, third)
    table.setCurrentItem(table.topLevelItem(1))
    empty.answering(window.views.input_bar.unkept.discard_button.click, pressing("Discard It"))
    assert names_in(table) == [first.sound.name, f"{third.sound.name} (not kept)"]


@pytest.mark.skipif(not (shutil.which("xdotool") and os.environ.get("DISPLAY")), reason="needs X and xdotool")
def test_after_kill_9_the_take_reopens_with_all_but_the_last_second(start, room, wav, tmp_path, qtbot):
    from workbench.engine.storage.database import transaction
    from workbench.engine.storage.session import Session

    path = Session(tmp_path / "killed.workbench", create=True).path
    ramp = np.linspace(0, 0.5, 20 * 16_000)  # each sample tells when it was played

    def recording():
        with transaction(path) as database:
            return database.execute("SELECT count(*) FROM chunks").fetchone()[0] > 0

    with subprocess.Popen([sys.executable, "-m", "workbench", path]) as app:
        try:
            search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "^killed"]
            subprocess.run([*search, "windowfocus", "--sync", "key", "ctrl+r"], timeout=60, check=True)
            qtbot.waitUntil(recording)
            with microphone(DEVICE) as witness, room.speak(wav("ramp.wav", ramp)) as speaker:
                while (at_kill := next(witness.arrivals).samples[-1]) < 0.08:
                    pass
                app.kill()
                speaker.kill()
        finally:
            app.kill()
    driver = start(path)
    assert driver.document.shown.recording.name.endswith("(recovered)")
    last_kept = driver.document.session.stored(driver.document.shown.recording).samples[:][-1]
    assert last_kept > at_kill - 0.5 / 20


def test_live_names_each_voice_in_turn_and_freezes_into_a_recording(sample, say, spoken, qtbot):
    window, named = sample.window, []
    window.views.mix.snr.setValue(25)
    sample.results.judge.changed.connect(lambda: named.append(sample.headline))
    say(
        sample,
        window.views.transport.live.trigger,
        np.concatenate([spoken("Alto", new=True), spoken("Bass", new=True)]),
    )
    assert not window.services.listening.playing
    assert sample.results.picture.tracks.cm.max() > 0.5
    assert sample.results.picture.mixture is not None
    assert named.index("Alto") < named.index("Bass")
    stop(sample)
    end_s = sample.document.shown.duration_s
    assert sample.document.view.visible_s == pytest.approx((end_s - 6, end_s))
    assert sample.headline == "Bass"
    strip = window.views.stack.tracks[TurnsTrack]
    assert strip.isVisible()
    live_turns = sample.results.who_spoke.value.turns
    long_turns = [turn for turn in live_turns if turn.enrolled and turn.stop_s - turn.start_s > 1]
    assert [turn.speaker for turn in long_turns] == ["Alto", "Bass"]
    assert sample.results.analysed.achieved_snr_db == pytest.approx(25, abs=3)
    heard = sample.results.analysed.analysis.signal
    window.views.input_bar.unkept.keep_mixed_button.click()
    sample.settle()
    assert np.array_equal(sample.document.session.samples(sample.document.contents.recordings[-1]), heard)
    assert np.array_equal(sample.results.analysed.analysis.signal[:], heard)
    assert sample.results.who_spoke.value.turns == live_turns
    assert not window.views.input_bar.isVisible()


def test_a_file_plays_as_if_live_with_no_sound_card(sample, room, spoken):
    room.close()
    seen = []
    sample.document.settings.set_mix(noise=None)
    sample.results.drawn.connect(lambda: seen.append(sample.document.shown.live and sample.headline))
    sample.menu("Play Recording as if Live")
    finish(sample)
    assert "Alto" in seen
    table = sample.window.views.recordings.table
    for row in (2, table.topLevelItemCount() - 1):  # away, and back to the frozen sound
        table.setCurrentItem(table.topLevelItem(row))
    sample.settle()
    frozen = sample.results.analysed.clean
    assert np.allclose(frozen, spoken("Alto", new=True)[: len(frozen)], atol=1e-6)
    assert len(spoken("Alto", new=True)) - len(frozen) < 800


def test_live_sound_goes_through_the_whole_condition_and_freezes_in_it(sample, room):
    room.close()
    pictures, document = [], sample.document
    document.settings.set_mix(noise=None, room_s=0.3, talker="recordings:3", tir_db=10, codec="telephone")
    sample.results.drawn.connect(lambda: document.shown.live and pictures.append(sample.results.picture))
    sample.menu("Play Recording as if Live")
    finish(sample)
    live, stages = list(filter(None, pictures))[-1], sample.results.analysed.mixture.stages
    assert len(live.tir_db) == len(live.frames)
    assert np.nanmin(live.tir_db) < 0 < np.nanmax(live.tir_db)
    assert stages is document.shown.transient.stages
    assert stages.achieved_ratios_db()[1] == pytest.approx(10, abs=3)
    powers = np.abs(np.fft.rfft(stages.heard)) ** 2
    assert powers[len(powers) // 2 :].sum() < 1e-4 * powers.sum()


def test_a_loop_follows_the_source_and_the_slider(sample, qtbot):
    window, playhead = sample.window, sample.window.views.stack.tracks[WaveformTrack].plot.playhead
    sample.document.view.select(1.0, 1.5)
    places = []
    window.services.listening.playhead_moved.connect(places.append)

    def wait_to_hear(is_wanted):
        """Half a second is once round the loop. A change is heard as soon as the buffers let it through."""

        def is_heard():
            qtbot.wait(500)
            heard = np.concatenate([next(source.arrivals).samples for _ in range(50)])
            power = np.abs(np.fft.rfft(heard)) ** 2
            return bool(heard.std() > 0.02 and is_wanted(power[2500:3750].sum() / power.sum(), heard.std()))

        with microphone(DEVICE) as source:
            qtbot.waitUntil(is_heard)

    window.views.mix.noise.activated.emit(window.views.mix.noise.findText("white"))
    window.views.mix.snr.setValue(40)
    sample.menu("Loop")
    sample.menu("Play")
    qtbot.waitUntil(playhead.isVisible)
    wait_to_hear(lambda hiss_share, _: hiss_share < 0.05)
    window.views.mix.snr.setValue(-20)
    wait_to_hear(lambda hiss_share, level: hiss_share > 0.25 and level == pytest.approx(0.05, rel=0.15))
    window.views.transport.hear.textActivated.emit("Clean")
    wait_to_hear(lambda hiss_share, _: hiss_share < 0.05)
    qtbot.waitUntil(lambda: bool((np.diff(places) < 0).sum() > 3))
    assert 1.0 <= min(places) < max(places) <= 1.5
    sample.menu("Stop")
    qtbot.waitUntil(lambda: not playhead.isVisible())


def test_exact_zeros_are_explained_and_store_nothing(empty, qtbot):
    empty.menu("Record")
    qtbot.waitUntil(lambda: "Privacy & Security" in empty.window.views.messages.message.text())
    stop(empty)
    assert "Nothing was recorded" in empty.window.views.messages.message.text()
    assert empty.document.session.contents().recordings == ()


def test_dropped_samples_are_counted_and_marked(empty, say, spoken, monkeypatch):
    """A virtual card buffers without limit, so the overflow is put in by hand."""
    pump = capture._pump

    def lossy(source, *rest):
        arrivals = (Arrival(each.samples, 480 * (count == 50)) for count, each in enumerate(source.arrivals))
        pump(type(source)(source.rate_hz, arrivals), *rest)

    monkeypatch.setattr(capture, "_pump", lossy)
    say(empty, empty.window.views.transport.record.trigger, spoken("Alto", new=True)[:24_000])
    detail = empty.window.views.input_bar.incoming.detail
    empty.qtbot.waitUntil(lambda: detail.text() == "Monitor of Null Output – about 480 samples dropped")
    stop(empty)
    assert empty.document.shown.recording.dropouts == ((0.5, 480),)
    assert empty.window.views.stack.tracks[WaveformTrack].dropouts.xData.tolist() == [0.5, 0.5]


def test_without_portaudio_files_still_work(sample, monkeypatch):
    real_import = builtins.__import__

    def without_portaudio(name, *rest):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real_import(name, *rest)

    monkeypatch.setattr(builtins, "__import__", without_portaudio)
    for entry in ("Record", "Play", "Rescan Devices"):
        sample.window.views.messages.dismiss()
        sample.menu(entry)
        sample.qtbot.waitUntil(
            lambda: "need the PortAudio library" in sample.window.views.messages.message.text()
        )
    sample.document.shown.show_recording(3)
    sample.settle()
    assert sample.ranking[0] == "Bass"


def test_devices_are_listed_and_remembered_by_name(sample):
    sample.window.services.preferences.choose_device("input", "USB & co")
    sample.menu("Rescan Devices")
    entries = {
        action.text(): action for action in sample.window.views.transport.device_menus["input"].actions()
    }
    assert entries["USB && co (not connected)"].isChecked()
    sample.menu("Live")
    finish(sample)
    assert "'USB & co' is not connected" in sample.window.views.messages.message.text()
    entries[DEVICE].trigger()
    assert Preferences().device("input") == DEVICE


def test_merge_undo_and_a_deletion_that_lists_its_sources(sample):
    table, asked = sample.window.views.speakers.table, []
    sample.menu("Enrol this Recording…", naming("Again"))
    table.setCurrentItem(table.topLevelItem(6))
    sample.menu("Merge Into…", naming("Alto"))
    assert [len(each.takes) for each in sample.document.contents.speakers] == [6, 5, 5, 5, 5, 5]
    sample.menu("Undo Merge")
    table.setCurrentItem(table.topLevelItem(6))
    sample.menu("Delete…", lambda box: asked.append(box.text()) or pressing("Delete")(box))
    assert "'Again'" in asked[0]
    assert "Alto, new words" in asked[0]
    assert "Again" not in sample.ranking


def test_the_roster_check_suggests_a_strictness_and_a_result_can_be_logged(start):
    driver = start(SAMPLE)
    check = driver.window.views.roster_check
    driver.menu("Check the Roster…")
    assert check.table.topLevelItemCount() == 30
    assert "Suggested for this room" in check.summary.text()
    check.accept()
    log_button = driver.window.views.identification.log_button
    log_button.click()
    log_button.click()
    driver.settle()
    assert (log_button.text(), log_button.isEnabled()) == ("Logged", False)
    (attempt,) = driver.document.contents.attempts
    assert (attempt.speaker, attempt.settings.described) == ("Alto", "babble at 10 dB")
    driver.window.views.mix.snr.setValue(20)
    driver.settle()
    driver.menu("Log this Result")
    assert len(driver.document.contents.attempts) == 2
