"""Which sound is on show: a recording, a logged attempt, sound that is not kept yet, or live input."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from PySide6.QtCore import QObject, Signal

from workbench.engine.analysis.grid import frames_of
from workbench.engine.arrays import Floats
from workbench.engine.audio.mixing import Stages
from workbench.engine.speakers.turns.turn import Turn
from workbench.engine.storage.state import (
    Attempt,
    Mix,
    NewSound,
    Notes,
    Sound,
    View,
)
from workbench.gui.model.open_session import OpenSession

_NO_ID = 0
_NO_NOTES = Notes()
_unkept_ids = count(-1, -1)  # the session's own are positive


@dataclass(frozen=True, eq=False)
class Transient:
    """Sound on show that is not in the session, such as the frozen last minute of live input."""

    sound: NewSound
    stages: Stages | None = None
    """As it was heard, which stands for as long as the mix is `mix`."""
    mix: Mix | None = None
    turns: tuple[Turn, ...] | None = None

    @cached_property
    def as_recording(self) -> Sound:
        """Its entry among the recordings, with a negative id of its own."""
        sound = self.sound
        return Sound(
            next(_unkept_ids), f"{sound.name} (not kept)", sound.digest, len(sound.signal), sound.dropouts
        )


class ShownSound(QObject):
    """The sound that the tracks show, and what is known of it."""

    recording_changed = Signal()
    unkept_shown = Signal()
    notes_changed = Signal()
    """The shown recording's edits, or its true speaker."""

    def __init__(self, store: OpenSession) -> None:
        super().__init__(store)
        self.live = False
        self.transient: Transient | None = None
        """The one of `unkept` that is on show, if any."""
        self.unkept: tuple[Transient, ...] = ()
        """Each stays until the user keeps or discards it."""
        self.true_lengths: dict[str, int] = {}
        """By digest, for linked files whose headers were wrong, even if the session cannot be changed."""
        self._store = store
        self._attempt_id: int | None = None
        self._places: dict[int, View] = {}
        """Where the user last was in each recording."""

    @property
    def recording(self) -> Sound | None:
        """What the tracks show. Nothing, while they show live sound."""
        if self.live:
            return None
        if self.transient:
            return self.transient.as_recording
        if attempt := self.attempt:
            # Naming the true speaker changes the attempt, but not what is on show.
            return Sound(_NO_ID, attempt.name, attempt.digest, attempt.sample_count, attempt.dropouts)
        contents = self._store.contents
        chosen = (each for each in contents.recordings if each.id == contents.view.recording)
        shown = next(chosen, contents.recordings[0] if contents.recordings else None)
        if shown and shown.digest in self.true_lengths:
            return replace(shown, sample_count=self.true_lengths[shown.digest])
        return shown

    @property
    def kept_recording(self) -> int | None:
        """The id of what is on show, if that is one of the session's recordings."""
        recording = self.recording
        return recording.id if recording and recording.id > _NO_ID else None

    @property
    def attempt(self) -> Attempt | None:
        """The logged attempt that was chosen, if one was."""
        return next((each for each in self._store.contents.attempts if each.id == self._attempt_id), None)

    @property
    def notes(self) -> Notes:
        """Its edits, labels and true speaker. Only a kept recording has any."""
        return self._store.contents.notes.get(self.kept_recording or _NO_ID, _NO_NOTES)

    @property
    def true_speaker(self) -> str | None:
        """Who the user says is speaking."""
        return self.attempt.truth if self.attempt and not self.live else self.notes.speaker

    @property
    def duration_s(self) -> float:
        """With nothing on show, 1 s, so that the axes still have a length."""
        return self.recording.duration_s if self.recording else 1.0

    @property
    def frames(self) -> range:
        """All of its frames. With nothing on show, one."""
        return frames_of(self.recording.sample_count) if self.recording else range(1)

    def reader(self, sound: Sound) -> Callable[..., Floats]:
        """As the open session's, but it also reads the transient on show."""
        transient = self.transient
        if transient and sound is transient.as_recording:
            return lambda *_: transient.sound.signal
        return self._store.reader(sound)

    def show_recording(self, id: int | None) -> None:
        """At the place where the user last was in it. None means the session's first."""
        self._show(id)

    def show_transient(self, transient: Transient) -> None:
        """From now on it is among the `unkept`."""
        if transient not in self.unkept:
            self.unkept += (transient,)
        self._show(self._view.recording, transient=transient)
        self.unkept_shown.emit()

    def show_attempt(self, id: int) -> None:
        """The audio of a logged attempt, under the present settings."""
        self._show(self._view.recording, attempt_id=id)

    def set_live(self, live: bool) -> None:
        """Live input takes the tracks over. What they showed comes back afterwards."""
        if live != self.live:
            self.live = live
            self.recording_changed.emit()

    def discard(self, *transients: Transient) -> None:
        """Take them off the list of `unkept` sounds for good."""
        self.unkept = tuple(each for each in self.unkept if each not in transients)
        if self.transient in transients:
            self.show_recording(self._view.recording)
        if transients:
            self._store.contents_changed.emit()

    def put_view(self, view: View) -> bool:
        """Set the session's view, and say whether that changed it. No signal is sent."""
        # The zoom and selection of a transient or an attempt would not fit the recording that reopens.
        is_passing = self.transient or self._attempt_id
        saved = View(recording=view.recording, method=view.method) if is_passing else view
        return self._store.put("view", view, saved=saved)

    def back_to_recordings(self, *, of_another_session: bool = False) -> None:
        """Leave any transient or attempt. No signal is sent."""
        self.transient = self._attempt_id = None
        if of_another_session:
            self._places.clear()

    @property
    def _view(self) -> View:
        return self._store.contents.view

    def _show(
        self, id: int | None, *, transient: Transient | None = None, attempt_id: int | None = None
    ) -> None:
        if (left := self.kept_recording) and self._view.recording == left:
            self._places[left] = self._view
        self.transient, self._attempt_id = transient, attempt_id
        place = View() if transient or attempt_id else self._places.get(id or _NO_ID, View())
        self.put_view(place.model_copy(update={"recording": id, "method": self._view.method}))
        self.recording_changed.emit()
