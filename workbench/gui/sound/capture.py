"""Sound coming in: live from a microphone or a file, with or without a take being kept."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.devices.inputs import Arrival, Input, as_if_live, microphone
from workbench.engine.audio.signal import duration_s
from workbench.engine.audio.stream import Stream
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.take_quality import clipped_share
from workbench.engine.storage.recorder import LONGEST_TAKE_S, Recorder, discard_take, holds_sound
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Dropout, NewSound
from workbench.engine.support.progress import Progress
from workbench.gui.jobs import JobQueue
from workbench.gui.model.document import Document
from workbench.gui.model.preferences import Preferences
from workbench.gui.model.shown_sound import Transient


@dataclass(frozen=True)
class Purpose:
    """What becomes of a take."""

    title: str
    name: str
    store: Callable[[Session, NewSound], Any]
    """Runs in the background. If it refuses the take, the take is kept as a recording."""
    then: Callable[[Any], None]
    """Gets what `store` gave, once the document shows it."""
    mixed: bool = True
    judged_live: bool = True
    """Whether the window shows a running verdict meanwhile."""
    wanted_part: Callable[[NewSound], NewSound | None] | None = None
    """Gives what to store, where that is not all of it. A take of which no part is wanted is dropped."""


@dataclass(eq=False)
class Run:
    """One spell of input. Its thread writes these fields, and the views poll them."""

    purpose: Purpose | None
    from_microphone: bool
    stream: Stream | None = None
    microphone: str = ""
    """The name of the one in use, once it is open."""
    stopping: bool = False
    peak: float = 0.0
    """Falls back by 20 dB a second, like a meter's needle."""
    clipped: bool = False
    all_zeros: bool = True
    dropouts: list[Dropout] = field(default_factory=list)

    @property
    def elapsed_s(self) -> float:
        """How much sound has arrived."""
        return duration_s(self.stream.heard.clean) if self.stream else 0.0

    def hear(self, arrival: Arrival) -> None:
        """Take a block into the stream and the meter's readings."""
        assert self.stream
        if arrival.dropped_before:
            self.dropouts.append(Dropout(self.elapsed_s, arrival.dropped_before))
        peak = float(np.abs(arrival.samples).max())
        self.peak = max(peak, self.peak * 0.977)
        self.clipped = self.clipped or clipped_share(arrival.samples) > 0
        self.all_zeros = self.all_zeros and peak == 0
        self.stream.append(arrival.samples)


class Capture(QObject):
    """One input at a time. `run` is set from just before `opening` until `ended`."""

    opening = Signal()
    started = Signal()
    ended = Signal(object)
    """With the `Run`, once its take is stored."""

    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__(document)
        self.run: Run | None = None
        self._document, self._preferences = document, preferences
        self.queue = JobQueue(self, newest_only=False)
        self.failed = self.queue.failed
        self.queue.idle.connect(self._end)
        document.opened.connect(self.stop)

    def listen(self, purpose: Purpose | None = None) -> None:
        """Open the microphone. Without a `purpose`, nothing is kept unless the user freezes it."""
        self._start(Run(purpose, True), partial(microphone, self._preferences.device("input")))

    def replay_recording(self) -> None:
        """Send the shown recording down the microphone's path, in real time."""
        if recording := self._document.shown.recording:
            read = self._document.shown.reader(recording)
            self._start(Run(None, False), lambda: as_if_live(read()))

    def stop(self) -> None:
        """Returns at once. `ended` follows when any take has been stored."""
        if self.run:
            self.run.stopping = True

    def close(self) -> None:
        """Stop, and wait until any take has been stored."""
        self.stop()
        self.queue.close()
        self.run = None

    def _start(self, run: Run, open_input: Callable[[], AbstractContextManager[Input]]) -> None:
        session = self._document.session
        if self.run or session is None:
            return

        def work(_: Progress) -> Iterator[Callable[[], None]]:
            with open_input() as source:
                run.stream, run.microphone = Stream(source.rate_hz), source.microphone
                yield self.started.emit
                recorder = Recorder(session, run.purpose.name, source.rate_hz) if run.purpose else None
                try:
                    _pump(source, run, recorder)
                finally:  # whatever ended the input, what it gave is kept
                    if recorder and run.purpose:
                        yield self._store(session, run.purpose, recorder.finish())

        self.run, self._document.taking = run, run.purpose is not None
        self.opening.emit()
        self.queue.submit("Listening", work, lambda on_gui_thread: on_gui_thread())

    def _store(self, session: Session, purpose: Purpose, whole: NewSound) -> Callable[[], None]:
        """Runs in the background, and gives what the GUI thread should do next."""
        document = self._document

        def show(then: Callable[[], None], message: str = "") -> None:
            if session is document.session:
                document.change("Saving", lambda *_: None, lambda _: then())
            if message:
                self.failed.emit(message)

        def show_unsaved(unsaved: Transient, fault: str) -> None:
            document.shown.show_transient(unsaved)  # at once: the session may not even be readable
            self.failed.emit(f"{fault} The take is on show but not saved: Keep it once that is mended.")

        take = purpose.wanted_part(whole) if purpose.wanted_part else whole
        if take is None or not holds_sound(take):
            with suppress(WorkbenchError):  # the next opening of the session deals with it
                discard_take(session, whole)
            return partial(show, lambda: None, "Nothing was recorded: the input was silent." if take else "")
        try:
            try:
                return partial(show, partial(purpose.then, purpose.store(session, take)))
            except WorkbenchError as refusal:
                kept = partial(document.shown.show_recording, session.add_sound("recordings", take))
                return partial(show, kept, f"{refusal} The take is kept under Recordings.")
        except WorkbenchError as fault:
            unsaved = Transient(take)
            _ = unsaved.as_recording  # slow for a long take, so not left to the GUI thread
            return partial(show_unsaved, unsaved, str(fault))

    def _end(self) -> None:
        run, self.run, self._document.taking = self.run, None, False
        self.ended.emit(run)


def _pump(source: Input, run: Run, recorder: Recorder | None) -> None:
    for arrival in source.arrivals:
        run.hear(arrival)
        if recorder and run.purpose:
            recorder.append(arrival.samples, dropped_before=arrival.dropped_before)
            if recorder.duration_s >= LONGEST_TAKE_S:
                raise WorkbenchError(f"Recording stopped at its limit of {LONGEST_TAKE_S // 60} minutes.")
        if run.stopping:
            return
