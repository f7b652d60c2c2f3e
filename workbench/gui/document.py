"""The open session and every change to it. Views watch its signals and never call each other."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.arrays import Floats
from workbench.engine.audio.noise import generated_noise
from workbench.engine.audio.reading import read_audio
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.errors import WorkbenchError
from workbench.engine.progress import Progress, part_of
from workbench.engine.speakers.methods import DEFAULT_METHOD, METHODS
from workbench.engine.speakers.setup import load_setup
from workbench.engine.speakers.turns import Turn
from workbench.engine.storage.recorder import recover_takes
from workbench.engine.storage.rosters import check_takes, read_takes
from workbench.engine.storage.session import Session, SoundTable
from workbench.engine.storage.state import (
    Contents,
    Mix,
    NewSound,
    Setting,
    Sound,
    Stretch,
    Tuning,
    View,
)
from workbench.gui.jobs import Lane

FIRST_VISIBLE_S = 30.0
SHORTEST_VISIBLE_S = 0.01
LIVE_VISIBLE_S = 6.0
_SAVE_DELAY_MS = 250
_NO_ID = 0


@dataclass(frozen=True, eq=False)
class Transient:
    """Sound on show that is not in the session, such as the frozen last minute of live input."""

    sound: NewSound
    mixture: Floats | None = None
    """As it was heard, which stands for as long as the mix is `mix`."""
    mix: Mix | None = None
    turns: tuple[Turn, ...] | None = None

    @cached_property
    def as_recording(self) -> Sound:
        sound = self.sound
        return Sound(_NO_ID, sound.name, sound.digest, len(sound.signal), sound.dropouts)


class Document(QObject):
    opened = Signal()
    contents_changed = Signal()
    recording_changed = Signal()
    mix_changed = Signal()
    tuning_changed = Signal()
    method_changed = Signal()
    visible_changed = Signal()
    selection_changed = Signal()
    cursor_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.session: Session | None = None
        self.contents = Contents()
        self.setup = load_setup()
        self.live = False
        self.transient: Transient | None = None
        self._attempt_id: int | None = None
        self._samples = lru_cache(maxsize=4)(Session.samples)
        self._shown_path: Path | None = None
        self.changes = Lane(self, newest_only=False)
        self.failed = self.changes.failed
        self._unsaved: dict[str, Setting] = {}
        self._save_timer = QTimer(self, singleShot=True, interval=_SAVE_DELAY_MS)
        self._save_timer.timeout.connect(self._save_settings)

    # What views read

    @property
    def recording(self) -> Sound | None:
        """What the tracks show. Nothing, while they show live sound."""
        if self.live:
            return None
        if self.transient:
            return self.transient.as_recording
        if attempt := next((each for each in self.contents.attempts if each.id == self._attempt_id), None):
            # Naming the true speaker changes the attempt, but not what is on show.
            return Sound(_NO_ID, attempt.name, attempt.digest, attempt.sample_count, attempt.dropouts)
        recordings = self.contents.recordings
        chosen = (each for each in recordings if each.id == self.contents.view.recording)
        return next(chosen, recordings[0] if recordings else None)

    @property
    def noise(self) -> Sound | str | None:
        chosen = self.contents.mix.noise
        if isinstance(chosen, int):
            return next((each for each in self.contents.noises if each.id == chosen), None)
        return chosen

    @property
    def noise_name(self) -> str:
        return self.noise.name if isinstance(self.noise, Sound) else self.noise or ""

    @property
    def frozen_mixture(self) -> Floats | None:
        frozen = self.transient
        return frozen.mixture if frozen and self.noise and frozen.mix == self.contents.mix else None

    @property
    def method(self) -> str:
        saved = self.contents.view.method
        return saved if saved is not None and saved in METHODS else DEFAULT_METHOD

    @property
    def duration_s(self) -> float:
        return self.recording.duration_s if self.recording else 1.0

    @property
    def visible_s(self) -> tuple[float, float]:
        if self.live:
            return -LIVE_VISIBLE_S, 0.0
        return self.contents.view.visible_s or (0.0, min(self.duration_s, FIRST_VISIBLE_S))

    @property
    def chosen_stretch(self) -> Stretch | None:
        """The selection, or else the whole recording."""
        if self.recording is None:
            return None
        start_s, stop_s = self.contents.view.selection_s or (0, self.duration_s)
        return Stretch(self.recording.digest, round(start_s * SAMPLE_RATE_HZ), round(stop_s * SAMPLE_RATE_HZ))

    # Readers take what they need now, and are called in the background

    def reader(self, sound: Sound) -> Callable[[], Floats]:
        session, transient = self.session, self.transient
        if transient and sound is transient.as_recording:
            return lambda: transient.sound.signal
        return lambda: self._samples(session, sound)

    def noise_reader(self) -> Callable[[], Floats] | None:
        noise = self.noise
        return (
            partial(generated_noise, noise)
            if isinstance(noise, str)
            else self.reader(noise)
            if noise
            else None
        )

    def cutter(self) -> Callable[[], NewSound] | None:
        """Gives the selection, or else the whole recording, without the noise."""
        recording, stretch = self.recording, self.chosen_stretch
        if recording is None or stretch is None:
            return None
        name, read = recording.name, self.reader(recording)
        if selection_s := self.contents.view.selection_s:
            name += " {:.1f}–{:.1f} s".format(*selection_s)
        return lambda: NewSound(name, read()[stretch.start : stretch.stop], stretch)

    # Sessions

    def open_session(self, path: Path) -> None:
        self._open(lambda: Session(path))

    def new_session(self, recordings: Sequence[Path] = ()) -> None:
        self._open(Session.untitled, recordings)

    def save_as(self, path: Path) -> None:
        if session := self.session:
            self._open(lambda: session.copy_to(path), keep_transient=True)

    def close(self) -> None:
        self._save_settings()
        self.changes.close()

    def _open(
        self, connect: Callable[[], Session], recordings: Sequence[Path] = (), *, keep_transient: bool = False
    ) -> None:
        def work(_: Progress) -> Iterator[tuple[Session, Contents]]:
            session = connect()
            with suppress(WorkbenchError):  # a read-only session still opens
                recover_takes(session)
            contents = session.contents()
            load_setup(contents.tuning.preset, contents.tuning.changes)
            yield session, contents

        def show(opened: tuple[Session, Contents]) -> None:
            self._save_settings()
            self.session, self.contents = opened
            self._shown_path, self._attempt_id = self.session.path, None
            self.transient = self.transient if keep_transient else None
            self.setup = load_setup(self.contents.tuning.preset, self.contents.tuning.changes)
            self.opened.emit()
            for signal in (self.contents_changed, self.recording_changed, self.mix_changed):
                signal.emit()
            self.tuning_changed.emit()
            self.method_changed.emit()
            self.add_recordings(recordings)

        self._save_settings()
        self.changes.submit("Opening", work, show)

    # Audio and speakers

    def add_recordings(self, paths: Sequence[Path]) -> None:
        for path in paths:
            self._add_sound("recordings", path, self.show_recording)

    def add_noise(self, path: Path) -> None:
        self._add_sound("noises", path, lambda added: self.set_mix(noise=added))

    def enrol_files(self, find: Callable[[], Mapping[str, Sequence[Path]]]) -> None:
        """`find` gives each speaker's files. It runs in the background, as it may search a folder."""
        self._enrol(lambda progress: read_takes(find(), progress=progress))

    def enrol_selection(self, name: str) -> None:
        if cut := self.cutter():
            self._enrol(lambda _: {name: [cut()]})

    def keep_transient(self, *, as_heard: bool) -> None:
        """With `as_heard` the noise becomes part of the recording, so no more is added."""
        if self.transient is None:
            return
        sound, mixture = self.transient.sound, self.frozen_mixture
        if as_heard and mixture is not None:
            sound = replace(sound, name=f"{sound.name} with {self.noise_name}", samples=mixture)

        def show(added: int) -> None:
            self.show_recording(added)
            if as_heard:
                self.set_mix(noise=None)

        self.change("Saving", lambda session, _: session.add_sound("recordings", sound), show)

    def _add_sound(self, table: SoundTable, path: Path, then: Callable[[int], None]) -> None:
        def add(session: Session, progress: Progress) -> int:
            return session.add_sound(table, NewSound(path.stem, read_audio(path, progress=progress)))

        self.change("Reading audio", add, then)

    def _enrol(self, read: Callable[[Progress], Mapping[str, Sequence[NewSound]]]) -> None:
        setup = self.setup

        def enrol(session: Session, progress: Progress) -> None:
            takes = read(part_of(progress, 0, 0.6))
            check_takes(takes, setup, session, progress=part_of(progress, 0.6, 0.9))
            session.add_takes(takes)

        self.change("Enrolling", enrol)

    def change(
        self,
        title: str,
        change: Callable[[Session, Progress], Any],
        then: Callable[[Any], None] | None = None,
    ) -> None:
        """Run `change` in the background, in its turn. `then` gets its result, once the views show it."""
        if (session := self.session) is None:
            return

        def work(progress: Progress) -> Iterator[tuple[Any, Contents]]:
            yield change(session, progress), session.contents()

        def show(changed: tuple[Any, Contents]) -> None:
            outcome, stored = changed
            if session is not self.session:
                return
            before, shown, noise = self.contents, self.recording, self.noise
            # The settings in memory may be newer than those just read.
            self.contents = replace(stored, mix=before.mix, tuning=before.tuning, view=before.view)
            if self.recording != shown:
                self.show_recording(self.recording.id if self.recording else None)
            if self.noise != noise:
                self.set_mix(noise=None)
            if self.contents != before or session.path != self._shown_path:
                self._shown_path = session.path
                self.contents_changed.emit()
            if then:
                then(outcome)

        self.changes.submit(title, work, show)

    # Settings

    def show_recording(self, id: int | None) -> None:
        self._show(id)

    def show_transient(self, transient: Transient) -> None:
        self._show(self.contents.view.recording, transient=transient)

    def show_attempt(self, id: int) -> None:
        self._show(self.contents.view.recording, attempt_id=id)

    def set_live(self, live: bool) -> None:
        if live != self.live:
            self.live = live
            self.recording_changed.emit()

    def _show(
        self, id: int | None, *, transient: Transient | None = None, attempt_id: int | None = None
    ) -> None:
        self.transient, self._attempt_id = transient, attempt_id
        self._set("view", View(recording=id, method=self.contents.view.method))
        self.recording_changed.emit()

    def set_mix(self, **fields: Any) -> None:
        if self._set("mix", self.contents.mix.model_copy(update=fields)):
            self.mix_changed.emit()

    def set_preset(self, preset: str) -> None:
        self._tune(Tuning(preset=preset))

    def set_parameter(self, name: str, value: bool | float | str) -> None:
        tuning = self.contents.tuning
        self._tune(Tuning(preset=tuning.preset, changes={**tuning.changes, name: value}))

    def set_method(self, name: str) -> None:
        if self._set("view", self.contents.view.model_copy(update={"method": name})):
            self.method_changed.emit()

    def set_visible(self, start_s: float, stop_s: float) -> None:
        """Show this stretch, or the nearest one of its length that lies inside the recording."""
        length_s = min(max(stop_s - start_s, SHORTEST_VISIBLE_S), self.duration_s)
        start_s = min(max((start_s + stop_s - length_s) / 2, 0.0), self.duration_s - length_s)
        if self._set_view(visible_s=(start_s, start_s + length_s)):
            self.visible_changed.emit()

    def zoom(self, factor: float, about_s: float) -> None:
        start_s, stop_s = self.visible_s
        factor = max(factor, SHORTEST_VISIBLE_S / (stop_s - start_s))
        about_s = about_s if start_s <= about_s <= stop_s else (start_s + stop_s) / 2
        self.set_visible(about_s + (start_s - about_s) * factor, about_s + (stop_s - about_s) * factor)

    def scroll(self, share_of_width: float) -> None:
        start_s, stop_s = self.visible_s
        shift_s = share_of_width * (stop_s - start_s)
        self.set_visible(start_s + shift_s, stop_s + shift_s)

    def select(self, one_end_s: float, other_end_s: float) -> None:
        """Equal ends clear the selection."""
        start_s, stop_s = sorted(self._inside(end_s) for end_s in (one_end_s, other_end_s))
        if self._set_view(selection_s=(start_s, stop_s) if stop_s - start_s >= 0.001 else None):
            self.selection_changed.emit()

    def set_cursor(self, time_s: float) -> None:
        if self._set_view(cursor_s=self._inside(time_s)):
            self.cursor_changed.emit()

    def _inside(self, time_s: float) -> float:
        return min(max(float(time_s), 0.0), self.duration_s)

    def _tune(self, tuning: Tuning) -> None:
        try:
            self.setup = load_setup(tuning.preset, tuning.changes)
        except WorkbenchError as error:
            self.failed.emit(str(error))
        else:
            self._set("tuning", tuning)
        self.tuning_changed.emit()  # after a refusal too, so that the form shows the kept value

    def _set_view(self, **fields: Any) -> bool:
        return not self.live and self._set("view", self.contents.view.model_copy(update=fields))

    def _set(self, name: str, setting: Any) -> bool:
        if getattr(self.contents, name) == setting:
            return False
        self.contents = replace(self.contents, **{name: setting})
        # The zoom and selection of a transient or an attempt would not fit the recording that reopens.
        passing = name == "view" and (self.transient or self._attempt_id)
        self._unsaved[name] = View(recording=setting.recording, method=setting.method) if passing else setting
        if not self._save_timer.isActive():
            self._save_timer.start()
        return True

    def _save_settings(self) -> None:
        unsaved, self._unsaved = self._unsaved, {}

        def save(session: Session, _: Progress) -> None:
            # Looking around a read-only session is no failure.
            with suppress(*[WorkbenchError] * (set(unsaved) == {"view"})):
                session.save(*unsaved.values())

        if unsaved:
            self.change("Saving", save)
