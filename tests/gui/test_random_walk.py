"""Menus, mouse, slider, background work and the clock, all in an order that a seed decides.

A failure replays exactly from its seed, and pytest shows the steps that led to it.
"""

import random
import shutil
import time

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QMessageBox

from tests.gui.conftest import leaves
from tests.gui.lockstep import Lockstep
from workbench.devices.inputs import as_if_live
from workbench.engine.audio.writing import audio_digest
from workbench.engine.files import SAMPLE_SESSIONS
from workbench.engine.speakers.registry import all_methods
from workbench.engine.storage import links
from workbench.engine.storage.session import Session
from workbench.gui.sound import capture

CONDITIONS = {
    "noise": [None, "bursts", 1],
    "talker": [None, "speakers:1", "recordings:2"],
    "room_s": [None, 0.3],
    "codec": [None, "telephone"],
}
LEFT_OUT = ("Quit", "Experiment", "Train", "Presentation", "Encoder")


class Walk:
    """Each action gives a few words on what it did. `trace` has those, and the state after each step."""

    def __init__(self, driver, seed, linked_file):
        self.window, self.document, self.results = driver.window, driver.document, driver.results
        self.views, self.qtbot, self.linked_file = driver.window.views, driver.qtbot, linked_file
        driver.make_every_view()
        self.choices, self.lockstep, self.trace = random.Random(seed), Lockstep(self.window), []
        self.window.services.preferences.choose_device("output", "no such device")

    def take(self, action_count, dawdle):
        actions = [self.use_menu] * 6
        actions += [self.drag, self.pick_row, self.open_or_cancel, self.slide, self.choose, self.press]
        answering = QTimer(interval=10)
        answering.timeout.connect(self.answer)
        answering.start()
        with self.lockstep.in_control():
            for _ in range(action_count):
                background = [self.work] * self.choices.choice([0, 1, 4, 16])
                for step in (self.choices.choice(actions), *background):
                    did = step()
                    dawdle()
                    self.lockstep.flush()
                    print(len(self.trace), did)
                    self.trace.append((did, self.state()))
        while not self.window.close():  # it may ask about unsaved sound, and be told to stay
            self.qtbot.wait(10)
        answering.stop()

    def state(self):
        document, shown, picture = self.document, self.document.shown, self.results.picture
        contents, verdict, truth = document.contents, self.results.judge.verdict, self.results.truth.usable
        return {
            "settings": (contents.view, contents.mix, contents.tuning, contents.display),
            "sounds": (contents.speakers, [each.digest for each in contents.recordings], contents.noises),
            "logged": [(each.digest, each.decision, each.speaker) for each in contents.attempts],
            "shown": (shown.live, shown.recording and shown.recording.digest, shown.notes.edits),
            "unkept": [each.sound.digest for each in shown.unkept],
            "picture": picture and (picture.viewport, audio_digest(picture.tracks.cm)),
            "verdict": verdict and verdict.identification.ranking,
            "truth": truth and truth.usable.tobytes(),
            "said": (self.window.windowTitle(), self.views.messages.message.text()),
            "jobs": [(job.title, job.cancelled, job.outdated) for job in self.lockstep.jobs],
        }

    def work(self):
        if self.lockstep.jobs and self.choices.random() < 0.8:
            job = self.choices.choice(self.lockstep.jobs)
            self.lockstep.step(job)
            return f"a step of '{job.title}'"
        self.lockstep.tick(seconds := self.choices.choice([0.02, 0.1, 0.5]))
        return f"{seconds} s pass"

    def answer(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox) and dialog.buttons():
            self.choices.choice(dialog.buttons()).click()
        elif isinstance(dialog, QInputDialog):
            if dialog.inputMode() == QInputDialog.InputMode.TextInput:
                dialog.setTextValue(self.choices.choice(["", "Alto", "<b>new", "=1+1"]))
            dialog.accept()
        elif dialog:
            dialog.reject() if isinstance(dialog, QFileDialog) else dialog.accept()

    def use_menu(self):
        entries = [each for menu in self.window.menuBar().actions() for each in leaves(menu)]
        entries = [(each.text().replace("&", ""), each) for each in entries if each.isEnabled()]
        text, action = self.choices.choice(
            [(text, action) for text, action in entries if not any(word in text for word in LEFT_OUT)]
        )
        action.trigger()
        return f"menu '{text}'"

    def drag(self):
        track = self.choices.choice(self.views.stack.ordered)
        plot, at = track.plot.viewport(), self.choices.uniform
        start, end = (QPoint(round(at(-0.05, 1.05) * plot.width()), round(at(-5, 60))) for _ in range(2))
        self.qtbot.mousePress(plot, Qt.MouseButton.LeftButton, pos=start)
        self.qtbot.mouseMove(plot, end)
        self.qtbot.mouseRelease(plot, Qt.MouseButton.LeftButton, pos=end)
        return f"drag in '{track.title}' from {start.toTuple()} to {end.toTuple()}"

    def pick_row(self):
        table = self.choices.choice([self.views.speakers, self.views.recordings, self.views.log]).table
        table.setCurrentItem(table.topLevelItem(row := self.choices.randrange(7)))
        return f"row {row} of '{table.accessibleName()}'"

    def open_or_cancel(self):
        if self.choices.random() < 0.3:
            self.document.add_recordings([self.linked_file])
            return "open a linked file"
        self.results.cancel()
        return "cancel"

    def slide(self):
        self.views.mix.slider.setValue(value := self.choices.randrange(-40, 80))
        return f"slider to {value}"

    def choose(self):
        if self.choices.random() < 0.6:
            field = self.choices.choice(list(CONDITIONS))
            self.document.settings.set_mix(**{field: (value := self.choices.choice(CONDITIONS[field]))})
            return f"{field} {value}"
        self.document.settings.set_method(method := self.choices.choice(list(all_methods())))
        return f"method {method}"

    def press(self):
        why, bar, transport = self.views.why, self.views.input_bar, self.views.transport
        buttons = [why.compare_button, why.sweep_button, self.views.status.cancel_button]
        buttons += [bar.incoming.stop_button, bar.unkept.keep_button, bar.unkept.discard_button]
        control = self.choices.choice([*buttons, transport.live, transport.record])
        control.click() if control in buttons else control.trigger()
        return f"press '{control.text()}'"


@pytest.fixture
def walk(start, wav, spoken, data_folder, monkeypatch):
    monkeypatch.setattr(links, "LINK_ABOVE_MINUTES", 0.2)
    monkeypatch.setattr(capture, "microphone", lambda _: as_if_live(spoken("Alto", new=True)))
    linked = wav("long.wav", np.outer(np.resize(spoken("Bass", new=True), 25 * 16_000), (1, 0.5)))

    def take(seed, action_count, dawdle=lambda: None):
        shutil.rmtree(data_folder)  # each walk is a first start
        data_folder.mkdir()
        taken = Walk(start(SAMPLE_SESSIONS / "Lesson.workbench"), seed, linked)
        taken.take(action_count, dawdle)
        return taken

    return take


@pytest.mark.parametrize("seed", range(2))
def test_no_order_of_actions_raises_hangs_or_damages_the_session(walk, seed):
    session = Session(walk(seed, 300).document.session.path)
    contents = session.contents()
    for sound in (*contents.recordings, *(take for speaker in contents.speakers for take in speaker.takes)):
        assert len(session.samples(sound)) == sound.sample_count


def test_a_walk_replays_exactly_from_its_seed_whatever_the_timing(walk, qtbot):
    def dawdle():
        """Unseeded, and long enough for any timer or thread that was not held to get ahead."""
        if random.random() < 0.03:
            qtbot.wait(300)
        time.sleep(random.uniform(0, 0.003))

    hurried, dawdled = walk(2, 50).trace, walk(2, 50, dawdle).trace
    for number, (one, other) in enumerate(zip(hurried, dawdled, strict=True)):
        assert one == other, f"step {number}"
    assert len({state["picture"] for _, state in hurried}) > 5
    assert any(cancelled or outdated for _, state in hurried for _, cancelled, outdated in state["jobs"])
