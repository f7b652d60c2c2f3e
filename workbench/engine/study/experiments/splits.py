"""Dividing any corpus as a paper divided its own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from workbench.engine.audio.utterances import Coverage
from workbench.engine.errors import WorkbenchError
from workbench.engine.study.experiments.description import Clip
from workbench.engine.study.experiments.material import Intake
from workbench.engine.study.layouts.listing import Entry, Sex
from workbench.engine.support.digests import digest_of
from workbench.engine.support.skipping import Skipped


@dataclass(frozen=True)
class Shape:
    """A paper's numbers. Takes and tests are utterances for each speaker."""

    speakers: int
    takes: int
    tests: int
    fewest_speakers: int = 2


@dataclass(frozen=True)
class Person:
    """One speaker of a protocol, with their clips to enrol and to test."""

    name: str
    sex: Sex
    takes: tuple[Clip, ...]
    tests: tuple[Clip, ...]


def split_corpus(entries: Sequence[Entry], shape: Shape, seed: int, intake: Intake) -> list[Person]:
    """Women and men in turn, where the corpus says which. Only the files that are used are read.

    A speaker's first files enrol, and the next ones test. A corpus that is too small gives all that it
    has, and `intake.notes` says how that departs from the paper.
    """
    files: dict[str, list[Entry]] = {}
    for entry in entries:
        files.setdefault(entry.speaker, []).append(entry)
    counts = sorted(map(len, files.values()), reverse=True)
    typical = counts[min(len(counts), shape.speakers) // 2]
    takes = shape.takes if typical > shape.takes else max(typical // 2, 1)
    wanted = {name: min(len(own), takes + shape.tests) for name, own in files.items() if len(own) > takes}
    candidates = sorted(shuffled(wanted, seed), key=lambda name: -wanted[name])
    intake.files_expected = sum(wanted[name] for name in candidates[: shape.speakers])
    seen: dict[str, Clip] = {}
    too_few = f"The protocol needs {takes + 1} readable utterances of each."
    intake.skipped += [Skipped(f"speaker {name}", too_few) for name in files if name not in wanted]

    def people_of(sex: Sex) -> Iterable[Person]:
        for name in candidates:
            if files[name][0].sex == sex:
                clips = tuple(islice(_apart(intake.clips(files[name], seen), intake), takes + shape.tests))
                if len(clips) > takes:
                    yield Person(name, sex, clips[:takes], clips[takes:])
                else:
                    intake.skipped.append(Skipped(f"speaker {name}", too_few))

    def in_turn() -> Iterable[Person]:
        for pair in zip_longest(people_of("F"), people_of("M")):
            yield from filter(None, pair)
        yield from people_of("")

    people = list(islice(in_turn(), shape.speakers))
    if len(people) < shape.fewest_speakers:
        needed = f"{shape.fewest_speakers} speakers with {takes + 1} readable files each"
        raise WorkbenchError(f"This protocol needs at least {needed}; the corpus has {len(people)}.")
    if (used := sum(len(each.takes + each.tests) for each in people)) < len(entries):
        intake.notes.append(
            f"The protocol uses {used} of the corpus's {len(entries)} utterances,"
            f" from {len(people)} of its {len(files)} speakers."
        )
    intake.notes += _departures(people, shape)
    return people


def shuffled(names: Iterable[str], *seed: object) -> list[str]:
    """In an order that depends on the names and the seed alone."""
    return sorted(names, key=lambda name: digest_of(*seed, name))


def _apart(clips: Iterable[Clip], intake: Intake) -> Iterator[Clip]:
    """Without segments that overlap an earlier one, which could put the same speech in enrolment and test."""
    taken = Coverage()
    for clip in clips:
        if earlier := taken.overlapping(clip.utterance):
            intake.skipped.append(Skipped(str(clip.utterance), f"It overlaps {earlier}."))
        else:
            taken.add(clip.utterance)
            yield clip


def _departures(people: Sequence[Person], shape: Shape) -> list[str]:
    tests = sorted({len(person.tests) for person in people})
    women, men = (sum(person.sex == sex for person in people) for sex in "FM")
    ours_and_papers = {
        "speakers": (str(len(people)), shape.speakers),
        "enrolment utterances a speaker": (str(len(people[0].takes)), shape.takes),
        "test utterances a speaker": (" to ".join(map(str, sorted({tests[0], tests[-1]}))), shape.tests),
    }
    found = [
        f"{ours} {what}, not {papers}"
        for what, (ours, papers) in ours_and_papers.items()
        if ours != str(papers)
    ]
    if women + men < len(people):
        found.append("sexes not known, so not balanced")
    elif women != men:
        found.append(f"{women} women and {men} men, not equal numbers")
    return [f"The corpus forces departures from the paper: {'; '.join(found)}."] if found else []
