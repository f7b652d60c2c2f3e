"""Enrolling people."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

from workbench.api.arguments import (
    FilePath,
    a_progress,
    a_speaker,
    counted_from_one,
    job_count,
    public,
    several,
    telling_of_skips,
)
from workbench.api.display import Columns, Shown, brief_table, skipped_notes
from workbench.api.people import AnyCorpus, people_of
from workbench.api.settings import Changes, SetupChoice, a_method
from workbench.engine.audio.signal import read_only
from workbench.engine.speakers import enrolment, roster
from workbench.engine.speakers.enrolment_doubts import Doubt, EnrolmentWarning, NamedTakes, find_doubts
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.setup import Setup
from workbench.engine.storage.state import NewSound, Speaker, Take
from workbench.engine.storage.takes import read_takes
from workbench.engine.support.progress import Progress, part_of
from workbench.engine.support.skipping import Skipped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from workbench.engine.study.experiments.tables import Table

_MOST_DOUBTS = 3
_CALLER_STACK_LEVEL = 5  # past the two decorators of a public function


@dataclass(frozen=True, repr=False, eq=False)
class Roster(Shown, roster.Roster):
    """The enrolled people, from `enrol` or `Session.roster`. It knows their `names`, and its `method`."""

    setup: Setup
    speakers: tuple[Speaker, ...]  # what is known of their takes, without the audio
    skipped: tuple[Skipped, ...] = ()
    """What was left out of the corpus, as pairs of an item and the reason."""
    notes: tuple[str, ...] = ()
    """How the corpus was read, where it could have been read otherwise."""
    doubts: tuple[Doubt, ...] = ()
    """What looked like a mistake when they were enrolled. Each has a `speaker` and a `sentence`."""

    @public
    def only(self, names: Iterable[str]) -> "Roster":  # type: ignore[override]
        """Just these people, in the roster's order. No one is enrolled again."""
        kept = {a_speaker("names", name, self.names) for name in several(names)}
        speakers = tuple(each for each in self.speakers if each.name in kept)
        doubts = tuple(each for each in self.doubts if {each.speaker, each.same_as or each.speaker} <= kept)
        return replace(cast(Roster, super().only(kept)), speakers=speakers, doubts=doubts)

    @public
    def plot(self, path: FilePath | None = None) -> "Figure":
        """Each person's seconds of audio. A `path` of .pdf, .svg or .png saves the figure."""
        from workbench.api import plots

        return plots.figure_of(plots.speakers_plot(self._title(), self.speakers), path)

    def __len__(self) -> int:
        return len(self.names)

    def _title(self) -> str:
        return f"Roster: {len(self):,} enrolled for '{self.method.name}'"

    def _columns(self) -> Columns:
        return speaker_columns(self.speakers)

    def _table(self) -> "Table":
        doubts = [doubt.sentence for doubt in self.doubts[:_MOST_DOUBTS]]
        if len(self.doubts) > _MOST_DOUBTS:
            doubts.append(f"`.doubts` lists {len(self.doubts) - _MOST_DOUBTS:,} more.")
        notes = [*skipped_notes(self.skipped), *self.notes, *doubts]
        return brief_table(self._title(), self._columns(), notes)


@telling_of_skips
@public
def enrol(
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
    """Learn each person's voice from clean speech. Nothing is written; `Session.enrol` keeps them in a file.

    Whatever is left out is named in a `SkippedWarning`, and listed in the roster's `skipped`. A take of
    someone else, or one person under two names, gives an `EnrolmentWarning` and is listed in its `doubts`.

    Args:
        people: A corpus: a folder with a folder for each speaker, a manifest, or another layout. Or a dict
            from each name to audio, a list of audio, or a folder.
        method: One of `methods()`, by name. Without it, the default one.
        rate: The sample rate in Hz of any array that is given without one.
        channel: The one channel of each file to use, counted from 1.
        track: The audio track of each file, counted from 1.
        preset: "default" or "paper".
        changes: Parameters to change, such as `{"gmm.components": 16}`. `identify` then uses them too.
        models: The folder that `workbench train` wrote, in place of the shipped models.
        jobs: The cores to use, or -1 for all. The result does not depend on it.
        progress: Called with the share that is done. It may raise `Cancelled`.
    """
    chosen, setup = a_method(method), SetupChoice.checked(preset, changes, models).setup()
    cores, report = job_count(jobs), a_progress(progress)
    listed = people_of("people", people, rate)
    takes = read_takes(
        listed.audio,
        channel=counted_from_one("channel", channel),
        track=counted_from_one("track", track),
        to_store=False,
        jobs=cores,
        progress=part_of(report, 0, 0.3),
        on_skip=listed.skipped.extend,
    )
    samples = {name: [read_only(take.signal) for take in own] for name, own in takes.items()}
    trained = enrolment.enrol(samples, setup, method=chosen, jobs=cores, progress=part_of(report, 0.3, 0.85))

    def takes_of(name: str) -> NamedTakes:
        return [(take.name, take.signal) for take in takes[name]]

    doubts = find_doubts(trained, takes, takes_of, setup, jobs=cores, progress=part_of(report, 0.85, 1))
    enrolled = Roster(**vars(trained), setup=setup, speakers=_as_speakers(takes), doubts=tuple(doubts))
    return warning_of_doubts(replace(enrolled, skipped=tuple(listed.skipped), notes=tuple(listed.notes)))


def warning_of_doubts(enrolled: Roster) -> Roster:
    """The same roster. Little speech is no cause for a warning, since nothing is lost or confused by it."""
    for doubt in enrolled.doubts:
        if doubt.take is not None or doubt.same_as:
            warnings.warn(doubt.sentence, EnrolmentWarning, stacklevel=_CALLER_STACK_LEVEL)
    return enrolled


def speaker_columns(speakers: Sequence[Speaker]) -> Columns:
    """A row for each person: their name, and the number and length of their takes."""
    return {
        "speaker": [each.name for each in speakers],
        "takes": [len(each.takes) for each in speakers],
        "duration_s": [each.duration_s for each in speakers],
    }


def _as_speakers(takes: Mapping[str, Sequence[NewSound]]) -> tuple[Speaker, ...]:
    """As a session would list them, though they have no ids."""

    def listed(take: NewSound) -> Take:
        return Take(0, take.name, take.digest, len(take.signal), take.dropouts, take.whole_origin)

    return tuple(Speaker(0, name, tuple(map(listed, own))) for name, own in takes.items())
