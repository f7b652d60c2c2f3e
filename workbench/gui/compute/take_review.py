"""What guided enrolment has to say of a person's takes. Computed off the GUI thread."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from workbench.engine.speakers.enrolment_doubts import Doubt
from workbench.engine.speakers.roster_check import check_person, confused_pairs
from workbench.engine.speakers.setup import Setup
from workbench.engine.speakers.take_quality import TakeQuality, judge_take
from workbench.engine.storage.rosters import session_doubts
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Speaker, Take
from workbench.engine.support.parallel import DEFAULT_JOBS
from workbench.engine.support.progress import Progress
from workbench.gui.compute.rosters import RosterReader

_NO_ONE_NAMED = "someone else"


@dataclass(frozen=True)
class Review:
    """What is known so far of one person's takes, and whom else they sound like."""

    qualities: dict[int, TakeQuality] = field(default_factory=dict)
    sounds_like: dict[int, str] = field(default_factory=dict)
    doubted: dict[int, str] = field(default_factory=dict)
    """Why the take, or a part of it, is not enrolled. All three are by the take's id."""
    about_others: dict[str, str] = field(default_factory=dict)
    """One sentence for each other person who is too alike, by their name."""
    complete: bool = False
    """Until it is, a take without faults may still get one."""

    def faults_of(self, take: Take) -> list[str]:
        """Each starts with a few words that sum it up, before a colon or a comma."""
        faults = list(self.qualities[take.id].faults) if take.id in self.qualities else []
        doubt, other = self.doubted.get(take.id, ""), self.sounds_like.get(take.id)
        if other and _NO_ONE_NAMED in doubt:
            doubt = doubt.replace(_NO_ONE_NAMED, other)
        elif other:
            faults.append(_sounds_like(other))
        if doubt:
            faults.append(doubt)
        if dropped := sum(each.samples for each in take.dropouts):
            faults.append(f"Has gaps: about {dropped:,} samples were dropped.")
        return faults

    def advice_on(self, takes: Sequence[Take]) -> list[str]:
        """Each take's faults, and then whom the person is too like. No likeness is mentioned twice."""
        said_below = set(map(_sounds_like, self.about_others))
        faults = [
            (take.name, each) for take in takes for each in self.faults_of(take) if each not in said_below
        ]
        return [*(f"{name} – {fault}" for name, fault in faults), *self.about_others.values()]


def _sounds_like(other: str) -> str:
    return f"Sounds like {other}: check who spoke."


def review_takes(
    session: Session,
    speaker: Speaker,
    roster_for: RosterReader,
    setup: Setup,
    method: str,
    earlier: Review,
    progress: Progress,
) -> Iterator[Review]:
    """First each take's sound, which is quick, then the doubts, and then its likeness to other people."""
    sounds = {take.id: session.stored(take) for take in speaker.takes}
    qualities = {
        id: earlier.qualities.get(id) or judge_take(sound.samples, setup.analyse(sound.signal))
        for id, sound in sounds.items()
    }
    yield Review(qualities)
    roster = roster_for(method, progress)
    doubts = session_doubts(session, roster, [speaker.name], setup, progress=progress)
    if speaker not in session.contents().speakers:  # changed meanwhile, so another review follows
        return
    # The doubt that there is too little speech is left to the dialog's progress bar.
    review = Review(
        qualities,
        doubted=dict(_fault_of(speaker, doubt) for doubt in doubts if doubt.take is not None),
        about_others={doubt.same_as: doubt.sentence for doubt in doubts if doubt.same_as},
    )
    if len(roster.names) > 1:
        yield review
        signals = [sound.signal for sound in sounds.values()]
        checks = check_person(
            speaker.name, signals, roster, setup, method, jobs=DEFAULT_JOBS, progress=progress
        )
        like = {speaker.takes[check.take].id: check.sounds_like for check in checks if check.sounds_like}
        confused = {
            other: f"{speaker.name} and {other} are easily confused. More takes of both will help."
            for pair in confused_pairs(checks)
            for other in pair
            if other != speaker.name
        }
        review = replace(review, sounds_like=like, about_others=confused | review.about_others)
    yield replace(review, complete=True)


def _fault_of(speaker: Speaker, doubt: Doubt) -> tuple[int, str]:
    """The take's id, and the doubt without its subject, which the dialog shows already."""
    assert doubt.take is not None
    take = speaker.takes[doubt.take]
    fault = doubt.sentence.removeprefix(f"{speaker.name}'s take '{take.name}' ")
    return take.id, fault[0].upper() + fault[1:]
