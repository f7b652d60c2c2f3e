"""Guided enrolment: a name, something to read, and advice on each take."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from workbench.engine.audio.mixing import power
from workbench.engine.audio.playback import Audible
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.audio.stream import KEPT_S
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import RESOURCES
from workbench.engine.speakers.take_quality import WANTED_SPEECH_S, enrollable_s
from workbench.engine.storage.people import delete_take
from workbench.engine.storage.state import Speaker, Take
from workbench.engine.support.names import clean_name, refuse_lookalikes
from workbench.engine.support.progress import Progress
from workbench.gui.compute.results import Results
from workbench.gui.compute.take_review import Review, review_takes
from workbench.gui.jobs import JobQueue
from workbench.gui.model.document import Document
from workbench.gui.panels import commands
from workbench.gui.panels.level_meter import LevelMeter
from workbench.gui.sound import purposes
from workbench.gui.sound.capture import Capture
from workbench.gui.sound.listening import Listening
from workbench.gui.theme import Theme
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import TableWidget, button, label

_COUNT_MS = 700
_PASSAGES_A_TAKE = 3  # about 100 words, which hold `WANTED_SPEECH_S` even at a quick pace
_GO_ON = "If the bar is not full yet, go on in your own words: say what you did yesterday, for example."


class GuidedEnrolment(QDialog):
    """Each take is stored as soon as it stops, so closing the dialog loses nothing."""

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        results: Results,
        capture: Capture,
        listening: Listening,
        theme: Theme,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Enrol by Microphone")
        self._document, self._results, self._capture = document, results, capture
        self._listening = listening
        self._taken_s = 0.0
        """The speech so far in the take that is being recorded."""
        self._prompts = (RESOURCES / "prompts.txt").read_text(encoding="utf-8").splitlines()
        self._review = Review()
        self._redoing: Take | None = None
        self.queues = [JobQueue(self, newest_only=True) for _ in range(3)]
        self._reviewing, self._fetching, self._counting = self.queues
        self._build(LevelMeter(capture, theme))
        self._poll = QTimer(self, interval=_COUNT_MS)
        self._poll.timeout.connect(self._count_speech)
        for queue in self.queues:
            queue.failed.connect(results.failed)
        capture.failed.connect(self._report)
        self.name.textChanged.connect(self._refresh)
        document.contents_changed.connect(self._refresh)
        document.opened.connect(self.name.clear)
        for signal in (document.settings.method_changed, document.settings.tuning_changed):
            signal.connect(self._refresh)
        self.takes.currentItemChanged.connect(self._enable)
        capture.started.connect(self._name_microphone)
        capture.ended.connect(self._enable)
        self.finished.connect(self._finish)

    def begin(self, name: str = "") -> None:
        """Open the dialog, for someone new or for the enrolled person of this `name`."""
        self.show()
        self.name.setText(name)
        self.name.setFocus()
        self._poll.start()
        self._refresh()

    @property
    def speaker(self) -> Speaker | None:
        """The person whose name is typed in, once they have a take."""
        name = clean_name(self.name.text()) if self.name.text().strip() else ""
        return next((each for each in self._document.contents.speakers if each.name == name), None)

    def _build(self, meter: LevelMeter) -> None:
        self.name = QLineEdit(placeholderText="Who is speaking? Any script will do")
        self.name.setAccessibleName("Name")
        self.prompt = label(role="prompt", wrap=True)
        self.record_button = button("● Record", lambda: self._record(None))
        self.microphone = label(role="muted")
        self.microphone.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.progress, self.progress_text = QProgressBar(maximum=100, textVisible=False), label(role="muted")
        self.progress.setAccessibleName("Speech so far")
        self.takes = TableWidget(
            "Takes", columns=3, stretched=(0, 1, 2), hint="Takes appear here, and are saved at once."
        )
        self.advice = label(role="notice", wrap=True)
        self.take_buttons = [
            button("Replay", self._replay),
            button("Redo", self._redo),
            button("Delete…", self._delete),
        ]
        self.next_button = button("Next Person", self.begin)
        column = QVBoxLayout(self)
        rows: list[list[QWidget | None]] = [
            [label("Name"), self.name],
            [label("Press Record and read this aloud, in your usual voice:", role="muted")],
            [self.prompt],
            [label(_GO_ON, role="muted", wrap=True)],
            [self.record_button, meter, self.microphone],
            [self.progress, self.progress_text],
            [self.takes],
            [self.advice],
            [*self.take_buttons, None, self.next_button, button("Close", self.accept)],
        ]
        for widgets in rows:
            column.addLayout(row := QHBoxLayout())
            for widget in widgets:
                row.addWidget(widget, int(widget in (meter, self.microphone))) if widget else row.addStretch()
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
        self.record_button.setDefault(True)
        self.takes.setMinimumHeight(4 * self.fontMetrics().height())
        self.resize(760, 560)

    @property
    def _take(self) -> Take | None:
        row, speaker = self.takes.currentIndex().row(), self.speaker
        return speaker.takes[row] if speaker and 0 <= row < len(speaker.takes) else None

    @property
    def _recording(self) -> bool:
        run = self._capture.run
        return bool(run and run.purpose and not run.purpose.mixed)

    @property
    def _fault_of_name(self) -> str:
        """Why no take can be enrolled under the typed name, if it is so."""
        typed = [self.name.text()] if self.name.text().strip() else []
        try:
            refuse_lookalikes(typed, (each.name for each in self._document.contents.speakers))
        except WorkbenchError as error:
            return str(error)
        return ""

    def _record(self, redoing: Take | None) -> None:
        if self._recording:
            self._capture.stop()
            return
        self._redoing, self._taken_s = redoing, 0.0
        self.advice.hide()
        name = clean_name(self.name.text())
        self._capture.listen(
            purposes.for_enrolment(self._document, name, redoing, partial(self._take_stored, name))
        )
        self._enable()

    def _take_stored(self, name: str) -> None:
        if self.isVisible():
            self._refresh()
        else:  # it was closed during the take, so the window has to say what the review would
            self._document.enrolled.emit([name])

    def _redo(self) -> None:
        self._record(self._take)

    def _replay(self) -> None:
        if take := self._take:
            read = self._document.shown.reader(take)
            self._fetching.submit(
                "Reading", lambda _: iter([Audible(read(), power(read()))]), self._listening.play_samples
            )

    def _delete(self) -> None:
        take, speaker = self._take, self.speaker
        if take is None or speaker is None:
            return
        if len(speaker.takes) == 1:
            commands.delete_person(self, self._document, speaker)
        elif dialogs.confirm_deletion(self, f"'{take.name}'"):
            self._document.change("Deleting", lambda session, _: delete_take(session, take))

    def _finish(self) -> None:
        self._poll.stop()
        if self._recording:
            self._capture.stop()

    def _name_microphone(self) -> None:
        self.microphone.setText(self._capture.run.microphone if self._capture.run else "")

    def _report(self, message: str) -> None:
        self.advice.setText(message)
        self.advice.show()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        document, earlier = self._document, self._review
        self._reviewing.cancel()
        self._show(Review(earlier.qualities if self.speaker else {}))
        if self.speaker and document.session:
            given = (
                document.session,
                self.speaker,
                self._results.rosters.reader(),
                document.settings.setup,
                document.settings.blind_method,
            )
            self._reviewing.submit("Reviewing", partial(review_takes, *given, earlier), self._show)

    def _show(self, review: Review) -> None:
        self._review, speaker, row = review, self.speaker, self.takes.currentIndex().row()
        takes = speaker.takes if speaker else ()
        grew = len(takes) != self.takes.topLevelItemCount()
        no_fault = "Good" if review.complete else "Checking…"
        self.takes.clear()
        for take in takes:
            quality, faults = review.qualities.get(take.id), review.faults_of(take)
            summary = "; ".join(re.split("[:,]", fault)[0] for fault in faults)
            speech = f"{quality.speech_s:.1f} s of speech" if quality else ""
            QTreeWidgetItem(self.takes, [take.name, speech, summary or no_fault])
        self.takes.setCurrentIndex(self.takes.model().index(len(takes) - 1 if grew else row, 0))
        advice = review.advice_on(takes)
        if fault_of_name := self._fault_of_name:
            advice.append(fault_of_name)
        self.advice.setText("\n".join(advice[-3:]))
        self.advice.setVisible(bool(advice))
        if not self._recording:
            first = _PASSAGES_A_TAKE * len(takes)
            self.prompt.setText("\n\n".join(islice(cycle(self._prompts), first, first + _PASSAGES_A_TAKE)))
        self._show_progress()
        self._enable()

    def _count_speech(self) -> None:
        run, setup = self._capture.run, self._document.settings.setup
        if not (self._recording and run and run.stream and len(heard := run.stream.heard.clean)):
            return

        def work(_: Progress) -> Iterator[float]:
            yield enrollable_s(setup.analyse(heard[-KEPT_S * SAMPLE_RATE_HZ :]))

        def show(speech_s: float) -> None:
            if run is self._capture.run:
                self._taken_s = max(self._taken_s, speech_s)
                self._show_progress()

        self._counting.submit("Listening", work, show)

    def _show_progress(self) -> None:
        replaced, speaker = self._redoing if self._recording else None, self.speaker
        kept = (
            self._review.qualities.get(take.id)
            for take in (speaker.takes if speaker else ())
            if take != replaced
        )
        speech_s = sum(quality.speech_s for quality in kept if quality) + self._taken_s * self._recording
        self.progress.setValue(min(round(100 * speech_s / WANTED_SPEECH_S), 100))
        if speech_s < WANTED_SPEECH_S:
            self.progress_text.setText(f"{int(speech_s)} of {WANTED_SPEECH_S:g} s of speech")
        else:
            self.progress_text.setText("Enough speech" + ": press Stop" * self._recording)

    def _enable(self) -> None:
        idle = self._capture.run is None
        self.record_button.setText("■ Stop" if self._recording else "● Record")
        has_name = bool(self.name.text().strip()) and not self._fault_of_name
        self.record_button.setEnabled(self._recording or (idle and has_name))
        self.name.setReadOnly(self._recording)
        self.next_button.setEnabled(idle)
        for each in self.take_buttons:
            each.setEnabled(idle and self._take is not None)
