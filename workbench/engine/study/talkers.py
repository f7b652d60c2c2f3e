"""A second talker, drawn from a recording or a corpus."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from workbench.engine.arrays import Floats
from workbench.engine.audio.conditions import LONGEST_TALK_SAMPLES
from workbench.engine.audio.reading import read_audio
from workbench.engine.audio.utterances import file_of
from workbench.engine.errors import WorkbenchError
from workbench.engine.study.corpus import is_one_speakers_folder, list_corpus, list_one_speaker
from workbench.engine.study.layouts.kaldi import kaldi_table
from workbench.engine.study.layouts.listing import Listing

Said = TypeVar("Said")


class Talker(NamedTuple):
    """Someone's speech at 16 kHz, to be looped."""

    name: str
    samples: Floats


def is_corpus(source: Path) -> bool:
    """Whether it is a folder or a list of files, and not one recording."""
    return source.is_dir() or bool(kaldi_table(source)) or source.suffix.lower() in (".csv", ".tsv")


def list_talkers(source: Path) -> Listing:
    """A corpus, one person's folder, or a recording, whose speaker is called after it."""
    if not is_corpus(source):
        return Listing.of_speaker(source.stem, [source])
    if source.is_dir() and is_one_speakers_folder(source):
        return list_one_speaker(source.absolute().name, source)
    return list_corpus(source)


def draw_talker(
    people: Mapping[str, Sequence[Said]], read: Callable[[Said], Floats], length: int, seed: int
) -> Talker:
    """One of `people`, with their utterances end to end until there are `length` samples or no more.

    `seed` picks the person and their first utterance.
    """
    random = np.random.default_rng(seed)
    name = sorted(people)[random.integers(len(people))]
    first = int(random.integers(len(people[name])))
    parts, gathered = [], 0
    for said in (*people[name][first:], *people[name][:first]):
        parts.append(read(said))
        gathered += len(parts[-1])
        if gathered >= min(length, LONGEST_TALK_SAMPLES):
            break
    return Talker(name, parts[0] if len(parts) == 1 else np.concatenate(parts))


def talker_over(
    listing: Listing, length: int, seed: int, *, files: Sequence[Path] = (), speaker: str | None = None
) -> Talker:
    """As `draw_talker`, but never `speaker`, nor whoever the corpus says is speaking in `files`."""
    people = listing.by_speaker()
    targets = {path.resolve() for path in files}
    others = {
        name: said
        for name, said in people.items()
        if name != speaker and not any(file_of(each).resolve() in targets for each in said)
    }
    if not others:
        raise WorkbenchError(f"The second talker, {min(people)}, is the speaker. Choose someone else.")
    return draw_talker(others, read_audio, length, seed)
