"""The document. Views change it and watch its signals, and never call each other."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.audio.conditions import SOUND_FIELDS
from workbench.engine.errors import WorkbenchError
from workbench.engine.storage import recordings
from workbench.engine.storage.locations import is_named_by_app
from workbench.engine.storage.own_models import embed_models, session_models, tuned_setup
from workbench.engine.storage.recorder import recover_takes
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import (
    Contents,
    Display,
    Mix,
    Scene,
    Sound,
    Tuning,
    View,
)
from workbench.engine.storage.takes import check_takes, read_takes
from workbench.engine.storage.turns import HEARD_LIVE, keep_found_turns
from workbench.engine.study.layouts.listing import Listing
from workbench.engine.support.parallel import DEFAULT_JOBS
from workbench.engine.support.progress import Progress, part_of
from workbench.gui.model.open_session import OpenSession
from workbench.gui.model.settings import Settings
from workbench.gui.model.shown_sound import ShownSound, Transient
from workbench.gui.model.time_view import TimeView


class Document(QObject):
    """Four parts, each with its own state and signals, and the changes that concern several of them.

    `store` is the open session, `shown` the sound on show, `view` the place in that sound, and `settings`
    how it is mixed, analysed and drawn.
    """

    opened = Signal()
    audio_requested = Signal()
    """Files are about to be read as recordings."""
    audio_opened = Signal(object)
    """With the path of a file that became a recording."""
    enrolled = Signal(list)
    """With the names of those who have just got takes that no one has reviewed."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.store = OpenSession(self)
        self.shown = ShownSound(self.store)
        self.view = TimeView(self.store, self.shown)
        self.settings = Settings(self.store, self.shown)
        self.failed, self.contents_changed = self.store.failed, self.store.contents_changed
        self.taking = False
        """A take is being recorded into this session."""

    @property
    def session(self) -> Session | None:
        """None only until the first one has opened."""
        return self.store.session

    @property
    def contents(self) -> Contents:
        """All that the session holds, but for the audio itself."""
        return self.store.contents

    # Sessions

    def open_session(
        self, path: Path, *, discarding: Sequence[Transient] = (), then: Callable[[], None] = lambda: None
    ) -> None:
        """Unkept sounds come along, but for `discarding`. Once it has opened, they go and `then` runs."""

        def go_on() -> None:
            self.shown.discard(*discarding)
            then()

        self._open(lambda: Session(path), go_on)

    def new_session(self, recordings: Sequence[Path] = (), *, discarding: Sequence[Transient] = ()) -> None:
        """As `open_session`, for an untitled one into which the files `recordings` are then read."""

        def go_on() -> None:
            self.shown.discard(*discarding)
            self.add_recordings(recordings)

        self._open(Session.untitled, go_on)

    def save_as(self, path: Path, *, embed: bool = False) -> None:
        """A copy, which with `embed` holds the linked recordings too.

        An untitled session is then removed, or people deleted later would live on in it.
        """
        if (session := self.session) is None:
            return

        def remove_untitled(copy: Session, _: Progress) -> None:
            if is_named_by_app(session.path) and _substance(copy) == _substance(session):
                with suppress(OSError):
                    session.path.unlink()

        def go_on() -> None:
            self.change("Saving", remove_untitled)
            if embed:
                self.embed(*self.contents.recordings)
            self.contents_changed.emit()

        self._open(lambda: session.copy_to(path), go_on)

    def embed(self, *linked: Sound) -> None:
        """Copy these recordings into the session, so that it no longer needs their files."""

        def copy(session: Session, progress: Progress) -> None:
            recordings.embed_recordings(session, *linked, read=self.store.sounds.samples, progress=progress)

        self.change("Copying audio", copy)
        self.reread()  # some may have been copied, though others could not be

    def close(self) -> None:
        """Finish every change that was asked for."""
        self.store.close()

    def _open(self, connect: Callable[[], Session], then: Callable[[], None] = lambda: None) -> None:
        if self.taking:
            self.failed.emit("Stop the recording first: its take belongs to this session.")
            return

        def work(_: Progress) -> Iterator[tuple[Session, Contents, dict[str, TrainedModels]]]:
            session = connect()
            with suppress(WorkbenchError):  # a read-only session still opens
                recover_takes(session)
            contents, own_models = session.contents(), session_models(session)
            tuned_setup(contents.tuning, own_models)
            yield session, contents, own_models

        def show(opened: tuple[Session, Contents, dict[str, TrainedModels]]) -> None:
            session, contents, own_models = opened
            self.store.switch_to(session, contents)
            self.shown.back_to_recordings(of_another_session=True)
            self.settings.take_up(own_models)
            for signal in (self.opened, self.contents_changed, self.settings.tuning_changed):
                signal.emit()
            self._announce_view()
            then()

        self.store.save_settings()
        self.store.changes.submit("Opening", work, show)

    def show_scene(self, scene: Scene) -> None:
        """Take on its recording, place, method, mix and display all at once."""
        self.shown.back_to_recordings()
        if scene.view.recording in self.contents.notes:
            self.shown.put_view(scene.view)
        else:
            self.failed.emit(f"The recording of the scene '{scene.name}' has been deleted.")
        self.store.put("mix", scene.mix)
        self.store.put("display", scene.display)
        self._announce_view()

    def _announce_view(self) -> None:
        self.shown.recording_changed.emit()
        for signal in (
            self.settings.mix_changed,
            self.settings.method_changed,
            self.settings.display_changed,
        ):
            signal.emit()

    # Audio and speakers

    def add_recordings(
        self,
        paths: Sequence[Path],
        then: Callable[[], None] = lambda: None,
        channel: int | None = None,
        track: int | None = None,
    ) -> None:
        """Read files, or one `channel` of them. `then` is called for each, while it is on show."""

        def add(path: Path, session: Session, progress: Progress) -> int:
            return recordings.add_recording(session, path, channel=channel, track=track, progress=progress)

        def show(path: Path, id: int) -> None:
            self.shown.show_recording(id)
            self.audio_opened.emit(path)
            then()

        if paths:
            self.audio_requested.emit()
        for path in paths:
            self.change("Reading audio", partial(add, path), partial(show, path))

    def add_noise(self, path: Path) -> None:
        """Read a file into the session's noises, and choose it."""
        self.change(
            "Reading audio",
            lambda session, progress: recordings.add_noise(session, path, progress=progress),
            lambda added: self.settings.set_mix(noise=added),
        )

    def correct_length(self, sample_count: int) -> None:
        """The shown recording has been read, and is this long."""
        recording = self.shown.recording
        if recording is None or recording.sample_count == sample_count:
            return

        def save(session: Session, _: Progress) -> None:
            with suppress(WorkbenchError):  # a read-only session is corrected each time that it is read
                recordings.correct_length(session, recording, sample_count)

        self.shown.true_lengths[recording.digest] = sample_count
        self.view.fit_to_length()
        self.change("Saving", save)

    def enrol_files(self, find: Callable[[], Listing], then: Callable[[Listing], None]) -> None:
        """Enrol all that `find` lists, or no one. It runs in the background, as it may search a folder.

        `then` gets the listing, with whatever was skipped.
        """
        setup = self.settings.setup

        def enrol(session: Session, progress: Progress) -> tuple[Listing, list[str]]:
            listing, reading = find(), part_of(progress, 0, 0.6)
            takes = read_takes(
                listing.to_enrol(), jobs=DEFAULT_JOBS, progress=reading, on_skip=listing.skipped.extend
            )
            check_takes(takes, setup, session, progress=part_of(progress, 0.6, 0.9))
            session.add_takes(takes, inputs=listing.inputs())
            return listing, list(takes)

        def announce(enrolled: tuple[Listing, list[str]]) -> None:
            listing, names = enrolled
            self.enrolled.emit(names)
            then(listing)

        self.change("Enrolling", enrol, announce)

    def enrol_selection(self, name: str) -> None:
        """Make the selection, or else the whole recording, a take of this person."""
        setup, cut = self.settings.setup, self.view.cutter()

        def enrol(session: Session, progress: Progress) -> None:
            if cut:
                takes = {name: [cut(progress)]}
                check_takes(takes, setup, session)
                session.add_takes(takes)

        self.change("Enrolling", enrol, lambda _: self.enrolled.emit([name]))

    def keep_transient(self, *, as_heard: bool) -> None:
        """Make the shown one a recording. With `as_heard` the mix is part of it, and so is switched off."""
        if (transient := self.shown.transient) is None:
            return
        sound, frozen = transient.sound, self.settings.frozen_stages
        if as_heard and frozen is not None:
            name = f"{sound.name} with {self.settings.resolved_mix.described}"
            sound = replace(sound, name=name, samples=frozen.heard)

        def show(added: int) -> None:
            self.shown.show_recording(added)
            self.shown.discard(transient)
            if as_heard:
                self.settings.set_mix(**dict.fromkeys((*SOUND_FIELDS, "room_s", "codec")))

        def keep(session: Session, _: Progress) -> int:
            added = session.add_sound("recordings", sound)
            if transient.turns:
                keep_found_turns(session, added, HEARD_LIVE, transient.turns)
            return added

        self.change("Saving", keep, show)

    def use_models(self, folder: Path | None) -> None:
        """Keep the output of `workbench train` in the session, or with None go back to the shipped models."""
        tuning = self.contents.tuning

        def embed(session: Session, _: Progress) -> tuple[Tuning, dict[str, TrainedModels]]:
            return embed_models(session, folder, tuning), session_models(session)

        def show(embedded: tuple[Tuning, dict[str, TrainedModels]]) -> None:
            new_tuning, own_models = embedded
            self.settings.set_own_models(new_tuning.own_models, own_models)

        self.change("Reading models", embed, show)

    def reread(self) -> None:
        """Take in what another window or a command has changed."""
        self.settings.refresh_methods()
        self.change("Reading", lambda *_: None)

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
            if session is self.session:
                self._take_in(stored)
                if then:
                    then(outcome)

        self.store.changes.submit(title, work, show)

    def _take_in(self, stored: Contents) -> None:
        """Show contents that were just read, and tell each part what that changed for it."""
        shown = self.shown
        before, old_recording, old_mix = self.contents, shown.recording, self.settings.resolved_mix
        old_notes = shown.notes.edits, shown.true_speaker
        self.store.take_in(stored)
        recording = shown.recording
        if (recording and recording.id) != (old_recording and old_recording.id):
            shown.show_recording(recording.id if recording else None)
        elif recording and old_recording and recording != replace(old_recording, name=recording.name):
            shown.recording_changed.emit()  # such as a link to another file; a new name needs no new analysis
        if (mix := self.settings.resolved_mix) != old_mix:  # a sound has gone, or its person has new takes
            self.store.put("mix", mix.condition)
            self.settings.mix_changed.emit()
        self.store.announce_change(before)
        if (shown.notes.edits, shown.true_speaker) != old_notes:
            shown.notes_changed.emit()


def _substance(session: Session) -> Contents:
    """All but what merely looking around, or lying in another folder, changes."""
    contents = session.contents()
    placeless = tuple(replace(each, source=None) for each in contents.recordings)
    return replace(contents, recordings=placeless, view=View(), mix=Mix(), display=Display())
