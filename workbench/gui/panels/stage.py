"""The middle of the Identify workspace."""

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeySequence, QPalette, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from workbench.engine.speakers.wording import Answer
from workbench.gui.compute.judging import ShownVerdict
from workbench.gui.compute.results import Results
from workbench.gui.model.document import Document
from workbench.gui.panels.answer import AnswerView
from workbench.gui.panels.microphone import Microphone
from workbench.gui.panels.ranking import Ranking
from workbench.gui.sound.attempting import Attempting, State
from workbench.gui.sound.capture import Capture
from workbench.gui.theme import LARGE_STAGE, Theme
from workbench.gui.widgets.controls import button

_WIDTH_PX, _LARGE_WIDTH_PX = 560, 860
_LARGE_FROM = QSize(900, 800)
_PEOPLE_RANKED = 3
_POLL_MS = 50
_LONG_HEADLINE_LETTERS = 26
_BEGIN = "Identify a Voice"
_PROMPTS: dict[State, Answer] = {
    "opening": Answer("One moment…", "The microphone is opening."),
    "waiting": Answer("Speak now", "Say a sentence or two, in your usual voice."),
    "listening": Answer("Keep speaking…", "It stops by itself."),
    "judging": Answer("Working…", ""),
    "cancelled": Answer("Cancelled", "Nothing was logged."),
    "no_input": Answer("No microphone", "Choose one under the button, and try again."),
    "no_voice": Answer("No voice heard", "Nothing was logged.", "Check the microphone, and try again."),
}


class Stage(AnswerView):
    """One button, the microphone, and the verdict in large type."""

    began = Signal()
    enrolment_wanted = Signal()
    between_sentences = "\n"

    def __init__(
        self,
        document: Document,
        results: Results,
        capture: Capture,
        attempting: Attempting,
        microphone: Microphone,
        theme: Theme,
    ) -> None:
        super().__init__(document, results, Ranking(theme, most_people=_PEOPLE_RANKED))
        self._capture, self._attempting, self.microphone = capture, attempting, microphone
        self.voice_action = QAction("Identify a &Voice", self, shortcut=QKeySequence("Ctrl+Shift+I"))
        self.voice_action.triggered.connect(self._begin)
        self.voice_button = button(_BEGIN, self._press)
        self.voice_button.setProperty("role", "main")
        self.voice_button.setAutoDefault(True)  # so that Enter presses it, as Space does
        self.why_button = QPushButton("&Why?")
        self.why_button.setToolTip("Inspect this sound, and the evidence for the answer")
        self.time_bar = QProgressBar(maximum=1000, textVisible=False)
        self.time_bar.setAccessibleName("Time used")
        self.time_bar.setFixedHeight(8)
        self.reason.setProperty("role", "advice")
        self.ranking.set_brief(True)
        self._lay_out()
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(lambda: self.time_bar.setValue(round(1000 * attempting.share_of_time)))
        for signal in (
            document.contents_changed,
            document.shown.recording_changed,
            results.judge.changed,
            attempting.changed,
            capture.started,
            capture.ended,
        ):
            signal.connect(self._show)
        self._show()

    def grounds(self, verdict: ShownVerdict) -> str:
        """No track is on show here, so it names the sound, and whatever was added to it."""
        document, found = self._document, verdict.identification
        sound, attempt = document.shown.recording, document.shown.attempt
        parts = ["Live" if sound is None else f"Attempt {attempt.time[11:19]}" if attempt else sound.name]
        if sound and document.view.selection_s:
            parts.append(verdict.scope)
        if not document.settings.condition.is_clean:
            parts.append(f"with {document.settings.resolved_mix.described}")
        parts.append(f"by {found.method}")
        if sound and attempt and (attempt.speaker, attempt.decision) != (found.speaker, found.decision):
            logged = attempt.speaker or attempt.decision.replace("_", " ")
            parts.append(f"logged as {logged}, under other settings")
        return " · ".join(parts)

    def nothing_to_judge(self) -> Answer:
        """The button is all that is needed."""
        return Answer("Ready", f"Press {_BEGIN}, and ask them to speak.")

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a large screen, the verdict can be read from across the room."""
        is_large = self.size().expandedTo(_LARGE_FROM) == self.size()
        if is_large != bool(self.styleSheet()):
            self.setStyleSheet(LARGE_STAGE if is_large else "")
            self._middle.setMaximumWidth(_LARGE_WIDTH_PX if is_large else _WIDTH_PX)

    def _lay_out(self) -> None:
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        for text in (self.headline, self.reason, self.detail):
            text.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self._middle = QWidget(maximumWidth=_WIDTH_PX)
        # A long name must not widen the window, nor a verdict move the button.
        verdict = QWidget()
        verdict.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        said = QVBoxLayout(verdict)
        said.setContentsMargins(0, 0, 0, 0)
        said.setSpacing(10)
        for part in (self.headline, self.reason, self.time_bar, self.enrolled_notice, self.ranking):
            said.addWidget(part)
        said.addWidget(self.detail)
        said.addWidget(self.why_button, alignment=Qt.AlignmentFlag.AlignHCenter)
        said.addStretch()
        column = QVBoxLayout(self._middle)
        column.setSpacing(8)
        column.addStretch(1)
        column.addWidget(self.voice_button)
        column.addWidget(self.microphone)
        column.addStretch(1)
        column.addWidget(verdict, 10)
        QHBoxLayout(self).addWidget(self._middle)

    def _press(self) -> None:
        if self._capture.run:
            self._capture.stop()
        elif self._document.contents.speakers:
            self._begin()
        else:
            self.enrolment_wanted.emit()

    def _begin(self) -> None:
        self.began.emit()
        self._attempting.begin()

    def _fit_headline(self) -> None:
        role = "long_verdict" if len(self.headline.text()) > _LONG_HEADLINE_LETTERS else "verdict"
        if role != self.headline.property("role"):
            self.headline.setProperty("role", role)
            self.headline.style().polish(self.headline)

    def _show(self) -> None:
        run, state = self._capture.run, self._attempting.state
        has_speakers = bool(self._document.contents.speakers)
        self.voice_action.setEnabled(run is None and has_speakers)
        stop = "Cancel (Esc)" if self._attempting.under_way else "Stop (Esc)"
        self.voice_button.setText(stop if run else _BEGIN if has_speakers else "Enrol Someone…")
        self.time_bar.setVisible(state == "listening")
        self._poll.start() if state == "listening" else self._poll.stop()
        self.time_bar.setValue(round(1000 * self._attempting.share_of_time))
        verdict = None if state in _PROMPTS else self._results.judge.verdict
        self.say(_PROMPTS[state]) if state in _PROMPTS else self.show_verdict()
        self._fit_headline()
        self.ranking.setVisible(bool(verdict and verdict.identification.probabilities))
        self.why_button.setVisible(verdict is not None and run is None)
