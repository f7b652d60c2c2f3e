"""Who spoke when in some audio."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.api.arguments import (
    FilePath,
    a_number,
    a_path,
    a_progress,
    a_whole_number,
    job_count,
    public,
    wrong,
)
from workbench.api.audio import AnyAudio, Audio, audio_of, refuse_idle_rate
from workbench.api.display import Columns, Shown, brief_table
from workbench.api.rosters import Roster
from workbench.api.settings import SetupChoice
from workbench.engine.files import refuse_overwriting
from workbench.engine.speakers.setup import Setup
from workbench.engine.speakers.turns import diarisation
from workbench.engine.speakers.turns.error import FORGIVEN_S, DiarisationError, diarisation_error
from workbench.engine.speakers.turns.timeline import overlaps
from workbench.engine.speakers.turns.turn import Turn, talking_times_s
from workbench.engine.storage.turn_files import TURN_COLUMNS, read_reference, turn_rows, write_turns
from workbench.engine.support.progress import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from workbench.engine.study.experiments.tables import Table


@dataclass(frozen=True, repr=False, kw_only=True)
class Diarisation(Shown):
    """What `diarise` gives. It prints each voice's talking time, and its data frame has a row for a turn."""

    turns: tuple[Turn, ...]
    """In order of time. Each has a `speaker`, a `start_s`, a `stop_s`, and whether the speaker is `enrolled`.
    Where two speak at once, their turns overlap."""
    method: str
    """The name of the method that told the voices apart."""
    name: str
    """The name of the audio."""
    duration_s: float
    """The length of the audio, in seconds."""
    enrolled: tuple[str, ...] = ()  # everyone on the roster, heard or not
    files: tuple[Path, ...] = ()  # those that the audio came from

    @property
    def talking_times_s(self) -> dict[str, float]:
        """The seconds for which each voice speaks, longest first."""
        return talking_times_s(self.turns)

    @public
    def save(self, path: FilePath) -> None:
        """Write the turns as .rttm, .TextGrid, .csv, or .txt for Audacity, as the name's ending says."""
        target = a_path("path", path)
        refuse_overwriting(target, self.files)
        write_turns(target, self.turns, self.name, self.duration_s, self.enrolled)

    @public
    def error(self, reference: FilePath, *, forgiven_s: float = FORGIVEN_S) -> DiarisationError:
        """The diarisation error against a file of true turns, in any format that `save` writes.

        Overlap counts, and `forgiven_s` on either side of each true boundary does not. The result has the
        `rate`, its parts `missed_s`, `false_alarm_s` and `confusion_s`, and their `places`.
        """
        if a_number("forgiven_s", forgiven_s) < 0:
            raise wrong("forgiven_s", "0 or more", forgiven_s)
        true_turns = read_reference(a_path("reference", reference), self.name, self.duration_s, self.enrolled)
        return diarisation_error(self.turns, true_turns, forgiven_s)

    @public
    def plot(self, path: FilePath | None = None) -> "Figure":
        """A row of turns for each voice. A `path` of .pdf, .svg or .png saves the figure."""
        from workbench.api import plots

        return plots.figure_of(plots.turns_plot(self._title(), self.turns, self.duration_s), path)

    def _title(self) -> str:
        voice_count = len(self.talking_times_s)
        if not voice_count:
            return f"{self.name}: no speech was heard"
        return f"{self.name}: {_counted(voice_count, 'voice')} in {_counted(len(self.turns), 'turn')}"

    def _columns(self) -> Columns:
        rows = turn_rows(self.turns)
        return {name: [row[column] for row in rows] for column, name in enumerate(TURN_COLUMNS)}

    def _table(self) -> "Table":
        times_s, speakers = self.talking_times_s, [turn.speaker for turn in self.turns]
        columns: Columns = {
            "speaker": list(times_s),
            "talking_s": list(times_s.values()),
            "share": [f"{time_s / sum(times_s.values()):.0%}" for time_s in times_s.values()],
            "turns": list(map(speakers.count, times_s)),
        }
        notes = [f"By '{self.method}', in {self.duration_s:.1f} s of audio."]
        if at_once_s := sum(stop_s - start_s for start_s, stop_s in overlaps(self.turns)):
            notes.append(f"Two or more speak at once for {at_once_s:.1f} s.")
        return brief_table(self._title(), columns, notes)


@public
def diarise(
    audio: AnyAudio,
    roster: Roster | None = None,
    *,
    rate: float | None = None,
    speakers: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Diarisation:
    """Say who spoke when. Enrolled people get their names, and other voices are "Voice 1", "Voice 2"…

    Without the encoder a roster is needed, and all who are not on it are "unknown".

    Args:
        audio: Any audio that `load` takes.
        roster: From `enrol` or `Session.roster`. Its method and its parameters are used.
        rate: The sample rate in Hz, if `audio` is an array without one.
        speakers: How many people speak, enrolled or not. Without it, their number is found.
        jobs: The cores to use, or -1 for all. The result does not depend on it.
        progress: Called with the share that is done. It may raise `Cancelled`.
    """
    refuse_idle_rate(rate, audio)
    if not (roster is None or isinstance(roster, Roster)):
        advice = "The audio comes first." if isinstance(audio, Roster) else ""
        raise wrong("roster", "None, or the result of `enrol` or `Session.roster`", roster, advice)
    count = None if speakers is None else a_whole_number("speakers", speakers, 1)
    cores, report = job_count(jobs), a_progress(progress)
    setup = SetupChoice().setup() if roster is None else roster.setup
    return diarised(audio_of("audio", audio, rate, lent=True), roster, setup, count, cores, report)


def diarised(
    heard: Audio, roster: Roster | None, setup: Setup, speakers: int | None, jobs: int, progress: Progress
) -> Diarisation:
    """`diarise`, once its arguments are checked."""
    analysis = setup.analyse(heard.signal)
    found = diarisation.diarise(analysis, roster, speakers=speakers, jobs=jobs, progress=progress)
    return Diarisation(
        turns=found.turns,
        method=found.method,
        name=heard.name,
        duration_s=heard.duration_s,
        enrolled=roster.names if roster else (),
        files=heard.files,
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
