"""Who spoke when, in a whole recording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.decision import judge_for
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.registry import method_named
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.scorers.encoder.location import installed_encoder
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns.by_eigenvoices import EigenvoiceSearch
from workbench.engine.speakers.turns.by_encoder import EncoderSearch
from workbench.engine.speakers.turns.search import Search
from workbench.engine.speakers.turns.turn import Turn
from workbench.engine.support.parallel import one_blas_thread
from workbench.engine.support.progress import Progress, ignore_progress

MOST_SPEAKERS = 100


@dataclass(frozen=True)
class Diarisation:
    """The turns of a recording, in order of their starts."""

    turns: tuple[Turn, ...]
    method: str
    """The one that gave the names, or `neural` where nobody is enrolled."""


def why_no_turns(roster: Roster | None) -> str | None:
    """A sentence, if turns cannot be found with this roster and what is installed."""
    if installed_encoder():
        return None
    if not roster or not roster.names:
        return "Telling voices apart needs the encoder, or enrolled people."
    if not roster.serves(method_named("adaptive")):
        return "Without the encoder, only the method 'adaptive' can find turns."
    return None


@one_blas_thread()
def diarise(
    analysis: VoiceAnalysis,
    roster: Roster | None,
    *,
    method: str | Method | None = None,
    speakers: int | None = None,
    frames: range | None = None,
    jobs: int = 1,
    progress: Progress = ignore_progress,
    so_far: Callable[[Sequence[Turn]], None] | None = None,
) -> Diarisation:
    """Find the turns, and name the enrolled people among their voices.

    With the encoder, other voices are `Voice 1`, `Voice 2` and so on. Without it, they are all `UNKNOWN`.

    Args:
        analysis: The result of `setup.analyse(samples)`.
        roster: The enrolled people, if there are any.
        method: One that the roster serves, to give the names; by default the one that it was enrolled for.
        speakers: The number of voices, if it is known. Without the encoder, it is the most that are named.
        frames: A stretch of the 10 ms frame grid; by default the whole signal.
        jobs: The threads to use.
        progress: Hears the share that is done.
        so_far: Hears the turns of the part that is done, now and then. They may still change.
    """
    if speakers is not None and not 1 <= speakers <= MOST_SPEAKERS:
        raise WorkbenchError(f"The number of speakers must be from 1 to {MOST_SPEAKERS}, not {speakers}.")
    chosen = method_named(method or roster.method) if roster and roster.names else None
    judge = judge_for(analysis, roster, chosen) if roster and chosen else None
    if obstacle := why_no_turns(roster):
        raise WorkbenchError(f"{obstacle} `workbench encoder install` downloads the encoder.")
    search: Search = EncoderSearch(analysis, judge, speakers, roster.names if roster else ())
    if judge and not installed_encoder():
        search = EigenvoiceSearch(analysis, judge, speakers)
    turns = search.run(analysis.frames if frames is None else frames, jobs, progress, so_far)
    return Diarisation(turns, chosen.name if chosen else "neural")
