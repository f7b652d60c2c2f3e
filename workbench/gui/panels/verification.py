"""Are these two the same person?"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QHBoxLayout, QProgressBar, QVBoxLayout, QWidget

from workbench.engine.arrays import Floats
from workbench.engine.audio.reading import read_audio
from workbench.engine.speakers.verification import Verification, verify
from workbench.engine.storage.state import Sound
from workbench.engine.support.names import printable
from workbench.engine.support.progress import Progress, part_of
from workbench.gui.compute.derived import Derived
from workbench.gui.formatting import number, times_text
from workbench.gui.model.document import Document
from workbench.gui.model.time_view import FIRST_VISIBLE_S, SHORTEST_VISIBLE_S
from workbench.gui.sound.listening import Listening
from workbench.gui.theme import Theme
from workbench.gui.tracks.sound_view import SoundView
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import bring_forward, button, label, name_box

Source = Sound | Path | None
"""A recording of the session, a file, or None for the sound on show as it is heard."""


class VerificationDialog(QDialog):
    """Shows two sounds one over the other. The answer goes as soon as anything that it rests on changes."""

    def __init__(self, parent: QWidget, document: Document, listening: Listening, theme: Theme) -> None:
        super().__init__(parent)
        self.setWindowTitle("Are These Two the Same Person?")
        self._document, self._listening = document, listening
        self._files: list[Path] = []
        self._sources: list[Source] = []
        self.answer: Derived[Verification] = Derived(self, "Comparing two voices")
        self.boxes = name_box("First voice"), name_box("Second voice")
        self.file_buttons = [button("File…", partial(self._choose_file, box)) for box in self.boxes]
        self.views = [SoundView(box.accessibleName(), document.settings, theme) for box in self.boxes]
        self.views[1].setXLink(self.views[0])
        self.play_buttons = [button("Play", partial(self._play, view)) for view in self.views]
        self.sentence = label(role="prompt", wrap=True)
        self.figures = label(role="muted", wrap=True)
        self.overlap_notice = label("Both are from one recording, so it is no fair test.", role="notice")
        self.failure = label(role="notice", wrap=True)
        self.progress = QProgressBar(maximum=0, textVisible=False)
        self.compare_button = button("Compare", self._compare)
        self._lay_out()
        for box in self.boxes:
            box.activated.connect(self._follow_choice)
            box.activated.connect(self.failure.hide)
        for signal in (
            document.contents_changed,
            document.shown.recording_changed,
            document.view.selection_changed,
            document.settings.mix_changed,
            document.settings.tuning_changed,
            document.settings.method_changed,
        ):
            signal.connect(self._list_sources)
        for view in self.views:
            view.loaded.connect(self._fit_views)
            view.sound.queue.failed.connect(self._show_failure)
            self.finished.connect(view.sound.forget)
        self.answer.changed.connect(self.failure.hide)
        for signal in (self.answer.changed, self.answer.queue.idle):
            signal.connect(self._show)
        self.answer.queue.failed.connect(self._show_failure)
        self.finished.connect(self.answer.forget)
        listening.changed.connect(self._follow_playing)

    def begin(self) -> None:
        """Show the dialog. At first it offers the sound on show, and another recording."""
        bring_forward(self)
        self._list_sources()

    def _lay_out(self) -> None:
        choices, buttons, column = QGridLayout(), QHBoxLayout(), QVBoxLayout(self)
        for row, title in enumerate(("First", "Second")):
            controls = label(title), self.boxes[row], self.file_buttons[row], self.play_buttons[row]
            for place, control in enumerate(controls):
                choices.addWidget(control, 2 * row, place)
            choices.addWidget(self.views[row], 2 * row + 1, 0, 1, len(controls))
        choices.setColumnStretch(1, 1)
        buttons.addWidget(self.progress, 1)
        buttons.addStretch()
        buttons.addWidget(self.compare_button)
        buttons.addWidget(button("Close", self.accept))
        column.addLayout(choices, 1)
        for each in (self.sentence, self.figures, self.overlap_notice, self.failure):
            column.addWidget(each)
        self.failure.hide()
        column.addLayout(buttons)
        self.compare_button.setDefault(True)
        self.resize(860, 580)

    @property
    def _chosen(self) -> list[Source]:
        """Fewer than two while a box is empty."""
        return [self._sources[box.currentIndex()] for box in self.boxes if box.currentIndex() >= 0]

    @property
    def _subject(self) -> object:
        settings, chosen = self._document.settings, self._chosen
        return chosen, self._heard if None in chosen else None, settings.setup, settings.blind_method

    @property
    def _heard(self) -> object:
        return self._document.view.chosen_stretch, self._document.settings.resolved_mix

    def _list_sources(self) -> None:
        if not self.isVisible():
            return
        shown, recordings = self._document.shown.recording, self._document.contents.recordings
        chosen = {box: self._sources[box.currentIndex()] for box in self.boxes if box.currentIndex() >= 0}
        self._sources = [*([None] if shown else []), *recordings, *self._files]
        another = next((row for row, each in enumerate(self._sources) if each not in (None, shown)), -1)
        for box, usual_row in zip(self.boxes, (0, another), strict=True):
            box.clear()
            box.addItems([self._title_of(each) for each in self._sources])
            still_there = box in chosen and chosen[box] in self._sources
            box.setCurrentIndex(self._sources.index(chosen[box]) if still_there else usual_row)
        self._follow_choice()

    def _title_of(self, source: Source) -> str:
        if source is not None:
            return printable(source.name)
        shown, settings = self._document.shown.recording, self._document.settings
        assert shown
        parts = [f"On show: {shown.name}"]
        if selection_s := self._document.view.selection_s:
            parts.append(times_text(*selection_s, decimals=2))
        if heard_in := settings.resolved_mix.described:
            parts.append(f"in {heard_in}")
        return ", ".join(parts)

    def _choose_file(self, box: QComboBox) -> None:
        if path := dialogs.choose_file(self, "Choose a Recording of One Voice"):
            if path not in self._files:
                self._files.append(path)
            self.failure.hide()
            self._list_sources()
            box.setCurrentIndex(self._sources.index(path))
            self._follow_choice()

    def _follow_choice(self) -> None:
        self.answer.expect(self._subject)
        for box, view in zip(self.boxes, self.views, strict=True):
            if box.currentIndex() < 0:
                view.sound.forget()
            else:
                source = self._sources[box.currentIndex()]
                view.load(self._reader(source), source or self._heard)
        self._show()

    def _fit_views(self) -> None:
        longest_s = max(view.duration_s for view in self.views) or 1.0
        for view, play in zip(self.views, self.play_buttons, strict=True):
            view.setLimits(xMin=0, xMax=longest_s, minXRange=SHORTEST_VISIBLE_S)
            view.setXRange(0, min(longest_s, FIRST_VISIBLE_S), padding=0)
            play.setEnabled(view.sound.value is not None)

    def _follow_playing(self) -> None:
        for each in self.play_buttons:
            each.setText("Stop" if self._listening.playing else "Play")

    def _play(self, view: SoundView) -> None:
        if self._listening.playing:
            self._listening.stop()
        elif view.sound.value:
            self._listening.play_samples(view.sound.value.audible)

    def _reader(self, source: Source) -> Callable[[Progress], Floats]:
        if source is None:
            return _heard_reader(self._document)
        if isinstance(source, Path):
            return lambda progress: read_audio(source, progress=progress)
        return self._document.store.reader(source)

    def _compare(self) -> None:
        read_first, read_second = map(self._reader, self._chosen)
        setup, method = self._document.settings.setup, self._document.settings.blind_method

        def work(progress: Progress) -> Iterator[Verification]:
            first, second = read_first(part_of(progress, 0, 0.1)), read_second(part_of(progress, 0.1, 0.2))
            yield verify(first, second, setup, method=method, progress=part_of(progress, 0.2, 1))

        self.answer.forget()
        self.answer.compute(work, subject=self._subject)
        self._show()

    def _show_failure(self, message: str) -> None:
        self.failure.setText(message)
        self.failure.show()

    def _show(self) -> None:
        answer, shown = self.answer.value, self._document.shown.recording
        sounds = [each or shown for each in self._chosen]
        origins = {each.digest if isinstance(each, Sound) else each for each in sounds}
        self.overlap_notice.setVisible(len(sounds) == 2 and len(origins) == 1)
        self.progress.setVisible(self.answer.busy)
        self.compare_button.setEnabled(len(sounds) == 2)
        self.sentence.setVisible(answer is not None)
        self.sentence.setText(answer.sentence if answer else "")
        self.figures.setText(
            f"By {answer.method} · log likelihood ratio {number(answer.log_likelihood_ratio, 1)} (natural)"
            if answer
            else "Choose two sounds with one voice in each. Neither needs to be enrolled."
        )


def _heard_reader(document: Document) -> Callable[[Progress], Floats]:
    """The selection, or else all, of the sound on show as it is heard. It takes the document's state now."""
    recording, stretch, settings = document.shown.recording, document.view.chosen_stretch, document.settings
    assert recording and stretch
    read, read_sounds = document.shown.reader(recording), settings.sounds_reader()
    condition, frozen = settings.condition, settings.frozen_stages

    def read_heard(progress: Progress) -> Floats:
        heard = condition.apply(read(progress), read_sounds()) if frozen is None else frozen.heard
        return heard[stretch.start : stretch.stop]

    return read_heard
