"""Session files, which the window and the commands share with scripts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from workbench.api.arguments import (
    FilePath,
    a_path,
    a_progress,
    a_speaker,
    counted_from_one,
    is_path,
    job_count,
    one_of,
    public,
    telling_of_skips,
    wrong,
)
from workbench.api.audio import AnyAudio, Audio, as_sound, audio_of, from_sound, refuse_idle_rate
from workbench.api.display import Columns, Rows, Shown, brief_table, rows_from
from workbench.api.people import AnyCorpus, People, people_of
from workbench.api.rosters import Roster, speaker_columns, warning_of_doubts
from workbench.api.settings import Changes, SetupChoice, a_method
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.setup import Setup
from workbench.engine.storage import session
from workbench.engine.storage.attempts import log_rows
from workbench.engine.storage.own_models import embed_models, session_setup
from workbench.engine.storage.people import delete_speaker, rename_speaker
from workbench.engine.storage.recordings import add_recording
from workbench.engine.storage.rosters import load_roster, session_doubts
from workbench.engine.storage.state import NewSound, Sound, Speaker, Stretch, Take
from workbench.engine.storage.take_export import export_takes
from workbench.engine.storage.takes import check_takes, read_takes
from workbench.engine.storage.turn_files import TURN_COLUMNS, turn_rows
from workbench.engine.storage.turns import found_turns
from workbench.engine.support.names import numbered
from workbench.engine.support.progress import Progress, part_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from workbench.engine.study.experiments.tables import Table


class Session(Shown):
    """A `.workbench` file. Each call reads it afresh and each change is saved at once.

    Args:
        path: The file. The first change to a bundled sample is made to a copy of it.
        create: Make the file if there is none.
    """

    @public
    def __init__(self, path: FilePath, *, create: bool = False) -> None:
        file = a_path("path", path, "the path of a session file").absolute()
        if not (create or file.exists()):
            raise WorkbenchError(f"{path} does not exist. `Session(path, create=True)` makes a new one.")
        self._file = session.Session(file, create=create)

    @property
    def path(self) -> Path:
        """Where the file is."""
        return self._file.path

    @property
    def speakers(self) -> list[str]:
        """The names of the enrolled people."""
        return [each.name for each in self._file.contents().speakers]

    @property
    def recordings(self) -> list[str]:
        """The names of the recordings."""
        return [each.name for each in self._file.contents().recordings]

    @property
    def noises(self) -> list[str]:
        """The names of the noises that were added to it."""
        return [each.name for each in self._file.contents().noises]

    @public
    def roster(
        self,
        method: str | Method | None = None,
        *,
        preset: str | None = None,
        changes: Changes | None = None,
        models: FilePath | None = None,
        jobs: int | None = None,
        progress: Progress | None = None,
    ) -> Roster:
        """Its people, for `identify`. The file keeps their models, so only the first call takes time.

        The arguments are as in `enrol`. Without them, the session's parameters and models are used.
        """
        setup = SetupChoice.checked(preset, changes, models).setup(self._file)
        return roster_in(self._file, setup, a_method(method), job_count(jobs), a_progress(progress))

    @telling_of_skips
    @public
    def enrol(
        self,
        people: AnyCorpus,
        *,
        method: str | Method | None = None,
        rate: float | None = None,
        channel: int | None = None,
        track: int | None = None,
        preset: str | None = None,
        changes: Changes | None = None,
        models: FilePath | None = None,
        jobs: int | None = None,
        progress: Progress | None = None,
    ) -> Roster:
        """Add people's takes, all or none, as `workbench enrol` does, and give the roster of everyone.

        The arguments are as in `enrol`. The session keeps any `preset`, `changes` and `models`.
        """
        enrolled = enrol_in(
            self._file,
            people_of("people", people, rate),
            SetupChoice.checked(preset, changes, models),
            a_method(method),
            channel=counted_from_one("channel", channel),
            track=counted_from_one("track", track),
            jobs=job_count(jobs),
            progress=a_progress(progress),
        )
        return warning_of_doubts(enrolled.roster)

    @public
    def takes(self, speaker: str) -> list[Audio]:
        """The audio that this person was enrolled from."""
        return [self._audio(take) for take in self._speaker(speaker).takes]

    @public
    def recording(self, name: str) -> Audio:
        """One of `recordings`, without the session's noise."""
        return self._audio(_named("name", name, self._file.contents().recordings))

    @public
    def noise(self, name: str) -> Audio:
        """One of `noises`."""
        return self._audio(_named("name", name, self._file.contents().noises))

    @public
    def labels(self, recording: str) -> Rows:
        """A row for each label of one of `recordings`: its tier, text, start_s and end_s."""
        contents = self._file.contents()
        tiers = contents.notes[_named("recording", recording, contents.recordings).id].tiers
        lines = [(tier.name, each.text, each.start_s, each.stop_s) for tier in tiers for each in tier.labels]
        return rows_from(f"Labels of {recording}", [("tier", "text", "start_s", "end_s"), *lines])

    @public
    def turns(self, recording: str) -> Rows:
        """Who spoke when in one of `recordings`, as the window last found it and with its corrections."""
        contents = self._file.contents()
        id = _named("recording", recording, contents.recordings).id
        turns = contents.notes[id].corrections.applied_to(found_turns(self._file, id) or ())
        return rows_from(f"Turns of {recording}", [TURN_COLUMNS, *turn_rows(turns)])

    @public
    def attempts(self) -> Rows:
        """The window's log: a row for each identification, and a column of scores for each person."""
        printed = "time", "method", "decision", "speaker", "truth"
        return rows_from(f"Attempts in {self.path.name}", log_rows(self._file), *printed)

    @public
    def add_recording(self, audio: AnyAudio, name: str | None = None, *, rate: float | None = None) -> str:
        """Add any audio for the window to show, under `name` or its own. Gives the name that it got."""
        refuse_idle_rate(rate, audio)
        if not (name is None or (isinstance(name, str) and name.strip())):
            raise wrong("name", "a name for the recording", name)
        if is_path(audio) and name is None:  # so that a long file is linked, and keeps its channels
            added = add_recording(self._file, a_path("audio", audio))
        else:
            heard = audio_of("audio", audio, rate, lent=True)
            sound = as_sound(heard)
            taken = {each.name for each in self._file.contents().recordings if each.digest != sound.digest}
            wanted = next(each for each in numbered(name or heard.name) if each not in taken)
            added = self._file.add_sound("recordings", replace(sound, name=wanted), inputs=heard.files)
        return next(each.name for each in self._file.contents().recordings if each.id == added)

    @public
    def rename(self, speaker: str, name: str) -> None:
        """Give an enrolled person another name."""
        if not isinstance(name, str):
            raise wrong("name", "the person's new name", name)
        rename_speaker(self._file, self._speaker(speaker), name)

    @public
    def delete(self, speaker: str) -> None:
        """Erase a person for good, with their takes, their models and their attempts."""
        delete_speaker(self._file, self._speaker(speaker))

    @public
    def export(self, folder: FilePath) -> int:
        """Write every take into a new or empty folder, as `workbench export` does. Gives their number."""
        return export_takes(self._file, a_path("folder", folder))

    @public
    def plot(self, path: FilePath | None = None) -> "Figure":
        """Each person's seconds of audio. A `path` of .pdf, .svg or .png saves the figure."""
        from workbench.api import plots

        return plots.figure_of(plots.speakers_plot(self.path.name, self._file.contents().speakers), path)

    def _speaker(self, name: object) -> Speaker:
        speakers = {each.name: each for each in self._file.contents().speakers}
        return speakers[a_speaker("speaker", name, speakers)]

    def _audio(self, sound: Sound) -> Audio:
        origin = sound.origin if isinstance(sound, Take) else Stretch(sound.digest, 0, sound.sample_count)
        linked = self._file.source_files().get(sound.id) if sound.source else None
        whole = NewSound(sound.name, self._file.samples(sound), origin)
        return from_sound(whole, *filter(None, (self.path, linked)))

    def _columns(self) -> Columns:
        return speaker_columns(self._file.contents().speakers)

    def _table(self) -> "Table":
        contents = self._file.contents()
        counts = {
            "speakers": contents.speakers,
            "recordings": contents.recordings,
            "attempts": contents.attempts,
        }
        held = ", ".join(f"{kind}: {len(items):,}" for kind, items in counts.items())
        return brief_table(f"Session {self.path.name} ({held})", speaker_columns(contents.speakers))


class Enrolled(NamedTuple):
    """What `enrol_in` did."""

    path: Path
    takes_added: int
    roster: Roster


def enrol_in(
    target: session.Session | Path,
    people: People,
    settings: SetupChoice,
    method: Method,
    *,
    channel: int | None,
    track: int | None,
    jobs: int,
    progress: Progress,
) -> Enrolled:
    """For `Session.enrol` and the command. A file that is not there yet is made once the takes are sound."""
    path = target if isinstance(target, Path) else target.path
    file = None if isinstance(target, Path) else target
    if file is None and path.exists():
        file = session.Session(path, create=True)
    tuning, setup = settings.tuning(file), settings.setup(file)
    takes = read_takes(
        people.audio,
        channel=channel,
        track=track,
        jobs=jobs,
        progress=part_of(progress, 0, 0.3),
        on_skip=people.skipped.extend,
    )
    check_takes(takes, setup, file, progress=part_of(progress, 0.3, 0.4))
    file = file or session.Session(path, create=True)
    added = file.add_takes(takes, inputs=people.files)
    if settings.models:
        setup = session_setup(file, embed_models(file, settings.models, tuning))
    elif settings.preset or settings.changes:
        file.save(tuning)
    roster = roster_in(file, setup, method, jobs, part_of(progress, 0.4, 0.85))
    doubts = session_doubts(file, roster, takes, setup, jobs=jobs, progress=part_of(progress, 0.85, 1))
    roster = replace(roster, skipped=tuple(people.skipped), notes=tuple(people.notes), doubts=tuple(doubts))
    return Enrolled(file.path, added, roster)


def roster_in(file: session.Session, setup: Setup, method: Method, jobs: int, progress: Progress) -> Roster:
    """`Session.roster`, once its arguments are checked."""
    speakers = file.contents().speakers
    if not speakers:
        raise WorkbenchError(f"No one is enrolled in {file.path} yet.")
    trained = load_roster(file, setup, method=method, jobs=jobs, progress=progress)
    return Roster(**vars(trained), setup=setup, speakers=speakers)


def _named(argument: str, name: object, among: Sequence[Sound]) -> Sound:
    """The first that has this name."""
    by_name = {each.name: each for each in reversed(among)}
    return by_name[one_of(argument, name, [each.name for each in among])]
