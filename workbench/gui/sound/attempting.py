"""An identification attempt at the microphone, which begins and ends by itself."""

from collections.abc import Iterator
from typing import Literal

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.arrays import Floats
from workbench.engine.speakers.decision import Identification, identify
from workbench.engine.speakers.stopping import LONGEST_ATTEMPT_S, StoppingRule
from workbench.engine.storage.state import NewSound
from workbench.engine.support.progress import Progress
from workbench.gui.compute.results import Results
from workbench.gui.jobs import JobQueue
from workbench.gui.model.document import Document
from workbench.gui.sound import purposes
from workbench.gui.sound.capture import Capture, Run

State = Literal["idle", "opening", "waiting", "listening", "judging", "cancelled", "no_voice", "no_input"]

_UPDATE_MS = 200


class Attempting(QObject):
    """Only its `StoppingRule` ends an attempt with a result. Whatever else stops the input cancels it.

    The last three states, which say why there is no result, last until other sound is on show.
    """

    changed = Signal()

    def __init__(self, document: Document, results: Results, capture: Capture) -> None:
        super().__init__(document)
        self.state: State = "idle"
        self.queue = JobQueue(self, newest_only=True)
        self._document, self._results, self._capture = document, results, capture
        self._rule: StoppingRule | None = None
        self._spoken_s: tuple[float, float] | None = None
        """The rule's stretch, once it has reached the GUI thread with no cancel before it."""
        self._timer = QTimer(self, interval=_UPDATE_MS)
        self._timer.timeout.connect(self._update)
        self.queue.failed.connect(capture.failed)
        self.queue.failed.connect(capture.stop)
        capture.started.connect(self._start_waiting)
        capture.ended.connect(self._end)
        document.shown.recording_changed.connect(self._forget_ending)

    @property
    def under_way(self) -> bool:
        """From `begin` until the input has ended."""
        return self._rule is not None

    @property
    def share_of_time(self) -> float:
        """How much of the longest attempt has passed since the voice began, from 0 to 1."""
        if not (self._rule and self._rule.onset_s is not None and self._capture.run):
            return 0.0
        return min((self._capture.run.elapsed_s - self._rule.onset_s) / LONGEST_ATTEMPT_S, 1.0)

    def begin(self) -> None:
        """Open the microphone, unless it is open."""
        document = self._document
        if self._capture.run or document.session is None:
            return
        self._rule, self._spoken_s = StoppingRule(document.settings.setup), None
        self._capture.listen(
            purposes.for_attempt(document, self._results.rosters.reader(), self._spoken_part)
        )
        self._set("opening")

    def close(self) -> None:
        """Stop the timer, and wait for the thread."""
        self._timer.stop()
        self.queue.close()

    def _start_waiting(self) -> None:
        if self.under_way:
            self._timer.start()
            self._set("waiting")

    def _update(self) -> None:
        run, rule, settings = self._capture.run, self._rule, self._document.settings
        if run is None or rule is None or (stream := run.stream) is None or run.stopping:
            return
        setup, condition, read_sounds = settings.setup, settings.condition, settings.sounds_reader()
        method = settings.methods[settings.blind_method]
        roster = self._results.judge.roster

        def judge(speech: Floats) -> Identification:
            assert roster
            return identify(setup.analyse(condition.apply(speech, read_sounds())), roster, method=method)

        def work(_: Progress) -> Iterator[Run]:
            rule.update(stream.heard.clean, judge if roster and roster.serves(method) else None)
            yield run

        self.queue.submit("Listening", work, self._follow_rule)

    def _follow_rule(self, run: Run) -> None:
        if self._rule is None or run.stopping:
            return
        if self._rule.is_over:
            self._spoken_s = self._rule.stretch_s
            self._set("judging" if self._spoken_s else "no_voice")
            self._capture.stop()
        else:
            self._set("waiting" if self._rule.onset_s is None else "listening")

    def _end(self) -> None:
        if self.under_way:
            self._timer.stop()
            self.queue.cancel()
            self._rule = None
            endings: dict[State, State] = {
                "opening": "no_input",
                "waiting": "cancelled",
                "listening": "cancelled",
            }
            self._set(endings.get(self.state, self.state))

    def _spoken_part(self, take: NewSound) -> NewSound | None:
        return take.between(*self._spoken_s) if self._spoken_s else None

    def _forget_ending(self) -> None:
        # The logged attempt may be put on show just before the input ends, or just after.
        if not self.under_way or (self.state == "judging" and self._document.shown.live):
            self._set("idle")

    def _set(self, state: State) -> None:
        self.state = state
        self.changed.emit()
