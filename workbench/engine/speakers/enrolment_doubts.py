"""What looks like a mistake in an enrolment, in sentences for the user."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.arrays import Floats
from workbench.engine.speakers.backend.store import find_backend
from workbench.engine.speakers.decision import identify
from workbench.engine.speakers.enrolment import spoken_part
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.scorers.protocol import Segment
from workbench.engine.speakers.screening import Piece, pieces_of, without
from workbench.engine.speakers.setup import Setup
from workbench.engine.support.parallel import in_threads, one_blas_thread
from workbench.engine.support.progress import Progress, ignore_progress, steps

_AMPLE_SPEECH_S = 4.0
_SAME_PERSON_PROBABILITY = 0.97


class EnrolmentWarning(UserWarning):
    """A take was left out of a person's model, or two names seem to be one person."""


class Doubt(NamedTuple):
    """One thing to check."""

    speaker: str
    take: int | None
    """Its place among their takes, if it is about one."""
    sentence: str
    same_as: str | None = None
    """Someone else in the roster who seems to be this person."""


NamedTakes = Sequence[tuple[str, Floats]]
"""Each take's name and samples, in the order in which they were enrolled."""


def find_doubts(
    roster: Roster,
    names: Iterable[str],
    takes_of: Callable[[str], NamedTakes],
    setup: Setup,
    *,
    jobs: int = 1,
    progress: Progress = ignore_progress,
) -> list[Doubt]:
    """About the people `names` of `roster`. Two who seem to be one person are mentioned once."""

    def of_person(step: tuple[str, Progress]) -> list[Doubt]:
        with one_blas_thread():
            return list(_doubts_about(step[0], takes_of(step[0]), roster, setup))

    doubts: dict[object, Doubt] = {}
    for own in in_threads(of_person, steps(list(names), progress), jobs):
        for doubt in own:
            doubts.setdefault(frozenset((doubt.speaker, doubt.same_as)) if doubt.same_as else doubt, doubt)
    return list(doubts.values())


def _doubts_about(name: str, takes: NamedTakes, roster: Roster, setup: Setup) -> Iterator[Doubt]:
    model = roster.people[roster.names.index(name)][roster.method.scorers[0].name]
    left_out = [Piece(take, range(start, stop)) for take, start, stop in model["left_out"].tolist()]
    kept = without([spoken_part(setup.analyse(samples)) for _, samples in takes], left_out)
    for number, (take_name, _) in enumerate(takes):
        others = [piece.frames for piece in left_out if piece.take == number]
        if fault := _fault_of_take(kept[number], others):
            yield Doubt(name, number, f"{name}'s take '{take_name}' {fault}.")
    if (enrolled_s := float(model["enrolled_s"])) < _AMPLE_SPEECH_S:
        advice = "Add takes: 20 s or more works far better"
        yield Doubt(name, None, f"{name} has only {enrolled_s:.1f} s of speech. {advice}.")
    if other := _same_person(name, kept, roster):
        advice = "If they are, merge them, or neither can be named"
        yield Doubt(name, None, f"{name} and {other} sound like one person. {advice}.", other)


def _fault_of_take(kept: Segment, others: Sequence[range]) -> str | None:
    if not others:
        return None if kept.weights.any() else "holds no speech, and adds nothing"
    if not kept.weights.any():
        return "sounds like someone else, and is left out"
    length_s, first_s = sum(map(len, others)) / FRAME_RATE_HZ, others[0].start / FRAME_RATE_HZ
    return f"seems to hold a second voice, first near {first_s:.0f} s, so {length_s:.0f} s of it are left out"


def _same_person(name: str, kept: Sequence[Segment], roster: Roster) -> str | None:
    """Their fullest piece is tried as a stranger's."""
    others = roster.only(set(roster.names) - {name})
    if not others.names or find_backend(roster.method, kept[0].analysis.models) is None:
        return None

    def counted(piece: Piece) -> float:
        take = kept[piece.take]
        return float(take.weights[take.rows(piece.frames)].sum())

    fullest = max(pieces_of(kept), key=counted)
    found = identify(kept[fullest.take].analysis, others, frames=fullest.frames, one_voice=True)
    enrolled_already = sum(found.probabilities[:2]) >= _SAME_PERSON_PROBABILITY
    return found.ranking[0].speaker if enrolled_already else None
