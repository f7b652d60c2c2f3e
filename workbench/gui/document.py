"""The open session and every change to it. Views watch its signals and never call each other."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.audio.reading import read_audio
from workbench.engine.errors import WorkbenchError
from workbench.engine.progress import Progress, part_of
from workbench.engine.storage.own_models import embed_models, session_models, tuned_setup
from workbench.engine.storage.recorder import recover_takes
from workbench.engine.storage.rosters import check_takes, read_takes
from workbench.engine.storage.session import Session, SoundTable
from workbench.engine.storage.state import (
    Contents,
    NewSound,
    Scene,
    Setting,
    Tuning,
    View,
)
from workbench.gui.document_state import DocumentState, Transient
from workbench.gui.jobs import Lane

SHORTEST_VISIBLE_S = 0.01
_SAVE_DELAY_MS = 250


class Document(DocumentState):
    audio_opened = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.files_read: set[Path] = set()
        """No export may overwrite these."""
        self._own_models: dict[str, TrainedModels] = {}
        self._shown_path: Path | None = None
        self.changes = Lane(self, newest_only=False)
        self.failed = self.changes.failed
        self._unsaved: dict[str, Setting] = {}
        self._save_timer = QTimer(self, singleShot=True, interval=_SAVE_DELAY_MS)
        self._save_timer.timeout.connect(self._save_settings)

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
        def work(_: Progress) -> Iterator[tuple[Session, Contents, dict[str, TrainedModels]]]:
            session = connect()
            with suppress(WorkbenchError):  # a read-only session still opens
                recover_takes(session)
            contents, own_models = session.contents(), session_models(session)
            tuned_setup(contents.tuning, own_models)
            yield session, contents, own_models

        def show(opened: tuple[Session, Contents, dict[str, TrainedModels]]) -> None:
            self._save_settings()
            self.session, self.contents, self._own_models = opened
            self._shown_path, self._attempt_id = self.session.path, None
            self.transient = self.transient if keep_transient else None
            self.setup = tuned_setup(self.contents.tuning, self._own_models)
            for signal in (self.opened, self.contents_changed, self.tuning_changed):
                signal.emit()
            self._announce_view()
            self.add_recordings(recordings)

        self._save_settings()
        self.changes.submit("Opening", work, show)

    # Audio and speakers

    def add_recordings(self, paths: Sequence[Path]) -> None:
        for path in paths:
            self._add_sound("recordings", path, partial(self._show_opened, path))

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

    def use_models(self, folder: Path | None) -> None:
        """Keep the output of `workbench train` in the session, or with None go back to the shipped models."""
        tuning = self.contents.tuning

        def embed(session: Session, _: Progress) -> tuple[Tuning, dict[str, TrainedModels]]:
            return embed_models(session, folder, tuning), session_models(session)

        def show(embedded: tuple[Tuning, dict[str, TrainedModels]]) -> None:
            self._own_models = embedded[1]
            self._tune(own_models=embedded[0].own_models)

        self.change("Reading models", embed, show)

    def _show_opened(self, path: Path, id: int) -> None:
        self.show_recording(id)
        self.audio_opened.emit(path)

    def _add_sound(self, table: SoundTable, path: Path, then: Callable[[int], None]) -> None:
        def add(session: Session, progress: Progress) -> int:
            return session.add_sound(table, NewSound(path.stem, read_audio(path, progress=progress)))

        self.files_read.add(path)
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
            said = self.notes.edits, self.true_speaker
            # The settings in memory may be newer than those just read.
            self.contents = replace(
                stored, mix=before.mix, tuning=before.tuning, view=before.view, display=before.display
            )
            if self.recording != shown:
                self.show_recording(self.recording.id if self.recording else None)
            if self.noise != noise:
                self.set_mix(noise=None)
            if self.contents != before or session.path != self._shown_path:
                self._shown_path = session.path
                self.contents_changed.emit()
            if said != (self.notes.edits, self.true_speaker):
                self.notes_changed.emit()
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
        self._tune(preset=preset, changes={})

    def set_parameter(self, name: str, value: bool | float | str) -> None:
        self._tune(changes={**self.contents.tuning.changes, name: value})

    def set_display(self, **fields: Any) -> None:
        if self._set("display", self.contents.display.model_copy(update=fields)):
            self.display_changed.emit()

    def set_rival(self, speaker: int | None) -> None:
        if self._set_view(rival=speaker):
            self.rival_changed.emit()

    def show_scene(self, scene: Scene) -> None:
        self.transient, self._attempt_id = None, None
        if scene.view.recording in self.contents.notes:
            self._set("view", scene.view)
        else:
            self.failed.emit(f"The recording of the scene '{scene.name}' has been deleted.")
        self._set("mix", scene.mix)
        self._set("display", scene.display)
        self._announce_view()

    def _announce_view(self) -> None:
        for signal in (self.recording_changed, self.mix_changed, self.method_changed, self.display_changed):
            signal.emit()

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

    def go_to(self, time_s: float) -> None:
        """Move the cursor, and scroll if it would be out of sight."""
        self.set_cursor(time_s)
        start_s, stop_s = self.visible_s
        if not start_s <= time_s <= stop_s:
            self.set_visible(time_s - (stop_s - start_s) / 2, time_s + (stop_s - start_s) / 2)

    def _inside(self, time_s: float) -> float:
        return min(max(float(time_s), 0.0), self.duration_s)

    def _tune(self, **fields: Any) -> None:
        tuning = self.contents.tuning.model_copy(update=fields)
        try:
            self.setup = tuned_setup(tuning, self._own_models)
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

        if not unsaved or (session := self.session) is None:
            return

        def save(_: Progress) -> Iterator[None]:
            try:
                session.save(*unsaved.values())
            except WorkbenchError:
                if unsaved.keys() & {"mix", "tuning"}:  # looking around a read-only session is no failure
                    raise
            yield

        def show(_: None) -> None:
            if session is self.session and session.path != self._shown_path:  # a sample became a copy
                self._shown_path = session.path
                self.contents_changed.emit()

        self.changes.submit("Saving", save, show)
