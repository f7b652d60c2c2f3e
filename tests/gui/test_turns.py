import csv

import numpy as np
import pytest

import workbench as wb
from tests.gui.conftest import PATIENCE_MS, names_in, naming, picking, pressing
from tests.gui.test_sessions import drop
from tests.meeting import meeting_of, reference_lines
from workbench.gui.compute import finding_turns
from workbench.gui.tracks.turns import TurnsTrack


class Meeting:
    """The sample's window, on Alto, Bass and Alto again."""

    def __init__(self, driver, path, true_turns):
        self.driver, self.true_turns = driver, true_turns
        driver.document.settings.set_mix(noise=None)
        drop(driver, path)
        self.track = driver.window.views.stack.tracks[TurnsTrack]

    @property
    def turns(self):
        return self.driver.results.who_spoke.value.turns

    def speaking(self, time_s):
        return [turn.speaker for turn in self.turns if turn.start_s < time_s < turn.stop_s]

    def height_of(self, voice):
        return -0.5 - [row.name for row in self.track.plot.strip.rows].index(voice)

    def click(self, time_s):
        self.driver.click(self.track.plot, time_s, self.height_of(self.speaking(time_s)[0]))


@pytest.fixture
def meeting(sample, wav, spoken):
    assert not sample.window.views.stack.tracks[TurnsTrack].isVisible()
    sample.window.services.preferences.choose_device("output", "no such device")
    samples, true_turns = meeting_of(spoken)
    return Meeting(sample, wav("meeting.wav", samples), true_turns)


def test_turns_appear_are_heard_scored_and_exported_and_follow_the_slider(sample, meeting, tmp_path):
    panel, played = sample.window.views.turns, []
    assert meeting.track.isVisible()
    assert names_in(panel.table)[:2] == ["Alto", "Bass"]
    listening = sample.window.services.listening
    listening.changed.connect(lambda: listening.playing and played.append(sample.document.view.selection_s))
    meeting.click(6)
    (bass,) = (turn for turn in meeting.turns if turn.start_s < 6 < turn.stop_s)
    assert played == [(bass.start_s, bass.stop_s)]
    assert sample.results.judge.pairwise.winner == "Bass"

    wrong_ending = [*meeting.true_turns[:2], (*meeting.true_turns[2][:2], "Tenor")]
    (tmp_path / "meeting.rttm").write_text(reference_lines(wrong_ending))
    drop(sample, tmp_path / "meeting.rttm")
    error = sample.results.who_spoke.value.error
    assert error.confusion_s == pytest.approx(wrong_ending[2][1] - wrong_ending[2][0] - 0.5, abs=1)
    assert f"error {error.rate:.1%}" in panel.summary.text()
    sample.click(meeting.track.plot, 11, meeting.height_of("errors"))
    assert meeting.track.plot.chosen.label.text == "confusion"

    sample.menu("Turns as CSV…", picking(tmp_path / "out"))
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [row["speaker"] for row in csv.DictReader(file)] == [turn.speaker for turn in meeting.turns]

    sample.menu("Use the Reference as the Turns")
    assert sample.results.who_spoke.value.error.rate == 0
    sample.answering(panel.merge_button.click, naming("Tenor"))
    assert len(names_in(panel.table)) == 2
    sample.menu("Forget All Corrections")
    panel.voice_count.setValue(1)
    sample.settle()
    assert len({turn.speaker for turn in meeting.turns if turn.enrolled}) == 1
    sample.menu("Undo Number of Voices")
    assert panel.voice_count.value() == 0

    clean_turns = meeting.turns
    sample.document.settings.set_mix(noise="white", snr_db=-20)
    sample.settle()
    assert meeting.turns != clean_turns
    assert meeting.track.isVisible()


def test_corrections_are_undone_and_survive_a_new_analysis_and_a_reopening(sample, meeting, monkeypatch):
    plot, found = meeting.track.plot, meeting.turns
    meeting.click(6)
    sample.press(plot, "S")
    meeting.click(6.5)
    sample.press(plot, "G", naming("a guest"))
    sample.drag(plot, 6, 5.5, meeting.height_of("a guest"))
    assert [meeting.speaking(time_s) for time_s in (5.3, 5.7, 6.5)] == [["Bass"], ["a guest"], ["a guest"]]
    meeting.click(5.3)
    sample.press(plot, "M")
    assert meeting.speaking(6.5) == ["Bass"]
    for change in ("Merge Turns", "Move Boundary", "Reassign Turn", "Split Turn"):
        sample.menu(f"Undo {change}")
    assert meeting.turns == found
    for change in ("Split Turn", "Reassign Turn"):
        sample.menu(f"Redo {change}")

    sample.document.settings.set_mix(noise="pink", snr_db=15)
    sample.settle()
    assert sample.results.who_spoke.value.found.turns != found
    assert [meeting.speaking(time_s) for time_s in (2, 5.7, 6.5)] == [["Alto"], ["Bass"], ["a guest"]]

    corrected, path = meeting.turns, sample.document.session.path
    sample.menu("New Session")
    monkeypatch.delattr(finding_turns, "diarise")
    drop(sample, path)
    assert meeting.turns == corrected
    stored = wb.Session(path).turns("meeting")
    assert [row["speaker"] for row in stored] == [turn.speaker for turn in corrected]


def test_a_voice_is_enrolled_from_its_turns_and_loses_its_name_with_the_person(sample, meeting):
    def delete_bass():
        speakers = sample.window.views.speakers
        speakers.table.setCurrentItem(speakers.table.topLevelItem(names_in(speakers.table).index(name)))
        sample.answering(speakers.edit_actions[-1].trigger, pressing("Delete"))

    name = "Bass"
    delete_bass()
    assert meeting.speaking(6) == ["unknown"]
    meeting.click(6)
    sample.press(meeting.track.plot, "F2", pressing("They Are"), naming(name := "Bo Diddley"))
    (person,) = (each for each in sample.document.contents.speakers if each.name == name)
    start_s, stop_s, _ = meeting.true_turns[1]
    assert all(start_s - 0.5 < take.origin.start / 16_000 < stop_s for take in person.takes)
    assert [turn.enrolled for turn in meeting.turns if turn.start_s < 6 < turn.stop_s] == [True]
    sample.document.shown.show_recording(3)
    sample.settle()
    assert sample.ranking[0] == name

    delete_bass()
    assert name.encode() not in sample.document.session.path.read_bytes()


def test_turns_wait_until_the_slider_has_rested(sample, monkeypatch):
    results, finder, diarised = sample.results, sample.results.who_spoke.finder, []
    diarise = finding_turns.diarise
    monkeypatch.setattr(
        finding_turns, "diarise", lambda *given, **rest: diarised.append(given[0]) or diarise(*given, **rest)
    )
    finder._resting.setInterval(10 * PATIENCE_MS)
    for snr_db in (12, 14):
        earlier = results.judge.verdict
        sample.window.views.mix.snr.setValue(snr_db)
        sample.qtbot.waitUntil(
            lambda earlier=earlier: results.is_current and results.judge.verdict is not earlier
        )
    assert (diarised, results.who_spoke.settled) == ([], None)
    finder._resting.start(0)
    sample.settle()
    assert diarised == [results.analysed.analysis]


def test_a_long_recordings_track_fills_in_as_it_is_analysed(sample, wav, spoken):
    def note_reach():
        if shown := sample.results.who_spoke.value:
            seen.append((shown.found.complete, round(shown.turns[-1].stop_s), track.isVisible()))

    seen, track = [], sample.window.views.stack.tracks[TurnsTrack]
    sample.document.settings.set_mix(noise=None)
    sample.settle()
    sample.results.who_spoke.changed.connect(note_reach)
    drop(sample, wav("long.wav", np.resize(meeting_of(spoken)[0], 62 * 16_000)))
    (was_complete, first_reach_s, was_visible), *_, last = seen
    assert (was_complete, was_visible, last) == (False, True, (True, 62, True))
    assert first_reach_s < 60


def test_with_no_one_enrolled_and_no_encoder_the_panel_says_what_to_install(empty, wav, spoken):
    drop(empty, wav("meeting.wav", meeting_of(spoken)[0]))
    assert "encoder install" in empty.window.views.turns.summary.text()
    assert not empty.window.views.messages.isVisible()
