"""Who speaks in some audio."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from math import isnan, nan
from typing import TYPE_CHECKING, Any

from workbench.api.arguments import FilePath, a_number, a_progress, job_count, public, wrong
from workbench.api.audio import AnyAudio, audio_of, refuse_idle_rate
from workbench.api.display import Columns, Shown, brief_table
from workbench.api.rosters import Roster
from workbench.api.settings import a_method
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers import decision
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.setup import Setup, preset_parameters
from workbench.engine.speakers.wording import REASONS, percent
from workbench.engine.storage.state import Contents, Stretch
from workbench.engine.support.progress import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from workbench.engine.study.experiments.tables import Table


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Identification(Shown, decision.Identification):
    """What `identify` gives: who spoke, or why no one is named, and what that rests on.

    `decision` is "identified", "ambiguous", "unknown" or "too_little_speech". `method` is the method's name,
    and `evidence` holds each frame's `scores` and `weights`. Each entry of `ranking` has a `speaker` and a
    `score`.
    """

    name: str
    """The name of the audio."""
    enrolled_audio: bool
    """Whether some of this audio was itself enrolled, which makes the result no fair test."""

    def to_dict(self) -> dict[str, Any]:
        """Plain values, under the keys of `workbench identify --json`."""
        return {
            "decision": self.decision,
            "speaker": self.speaker,
            "reason": self.reason,
            "ranking": [candidate._asdict() for candidate in self.ranking],
            "method": self.method,
            "margin": self.margin,
            "confidence": self.confidence,
            "nobody_probability": self.nobody_probability,
            "speech_s": self.speech_s,
            "enrolled_audio": self.enrolled_audio,
        }

    @public
    def plot(self, path: FilePath | None = None) -> "Figure":
        """The ranking, and how the lead built up. A `path` of .pdf, .svg or .png saves the figure."""
        from workbench.api import plots

        return plots.figure_of(plots.decision_plot(self._title(), self._notes(), self), path)

    def _title(self) -> str:
        if self.speaker:
            return f"{self.name}: identified as {self.speaker}"
        outcome = f"{self.name}: {self.decision.replace('_', ' ')}"
        return f"{outcome}; {REASONS[self.reason]}" if self.reason else outcome

    def _notes(self) -> list[str]:
        notes = [f"By '{self.method}', on {self.speech_s:.1f} s of speech."]
        if self.enrolled_audio:
            notes.append("This audio was itself enrolled, so it is no fair test.")
        return notes

    def _columns(self) -> Columns:
        return {
            "speaker": [candidate.speaker for candidate in self.ranking],
            "score": [candidate.score for candidate in self.ranking],
            "probability": [each for _, each in zip_longest(self.ranking, self.probabilities, fillvalue=nan)],
        }

    def _table(self) -> "Table":
        columns = dict(self._columns())
        percents = ["" if isnan(each) else percent(each) for each in columns.pop("probability")]
        if any(percents):
            columns["probability"] = percents
        return brief_table(self._title(), columns, self._notes())


@public
def identify(
    audio: AnyAudio,
    roster: Roster,
    *,
    rate: float | None = None,
    method: str | Method | None = None,
    strictness: float | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Identification:
    """Say which of the enrolled people speaks, or why none is named.

    Args:
        audio: Any audio that `load` takes. `Audio.between` picks a part of it.
        roster: From `enrol` or `Session.roster`.
        rate: The sample rate in Hz, if `audio` is an array without one.
        method: By default, the one that the roster was enrolled for. Another must use the same models,
            as "gmm-weighted" does with "gmm".
        strictness: From -2 to 2, in place of the parameter `decision.strictness`. A higher one names
            fewer strangers, and fewer of the enrolled.
        jobs: The cores to use, or -1 for all. The result does not depend on it.
        progress: Called with the share that is done. It may raise `Cancelled`.
    """
    refuse_idle_rate(rate, audio)
    if not isinstance(roster, Roster):
        advice = "The audio comes first." if isinstance(audio, Roster) else ""
        raise wrong("roster", "the result of `enrol(people)` or `Session(path).roster()`", roster, advice)
    chosen, setup = _served_method(roster, method), _at_strictness(roster.setup, strictness)
    cores, report = job_count(jobs), a_progress(progress)
    heard = audio_of("audio", audio, rate, lent=True)
    unmixed = heard.unmixed
    analysis = replace(setup.analyse(heard.signal), clean=unmixed.signal if heard.is_mixed else None)
    found = decision.identify(analysis, roster, method=chosen, jobs=cores, progress=report)
    whole = Stretch(unmixed.digest, 0, len(unmixed.signal))
    enrolled_from = Contents(speakers=roster.speakers).enrolled_from(whole, unmixed.whole_origin)
    return Identification(**vars(found), name=heard.name, enrolled_audio=bool(enrolled_from))


def _served_method(roster: Roster, given: object) -> Method:
    method = a_method(roster.method if given is None else given)
    if roster.serves(method):
        return method
    is_same = method.name == roster.method.name
    enrolled_for = "an earlier version of the method" if is_same else f"'{roster.method.name}'"
    raise WorkbenchError(f"This roster is for {enrolled_for}. Enrol again, with `method='{method.name}'`.")


def _at_strictness(setup: Setup, strictness: object) -> Setup:
    if strictness is None:
        return setup
    checked = preset_parameters("default", {"decision.strictness": a_number("strictness", strictness)})
    changed = setup.parameters.decision.model_copy(update={"strictness": checked.decision.strictness})
    return replace(setup, parameters=setup.parameters.model_copy(update={"decision": changed}))
