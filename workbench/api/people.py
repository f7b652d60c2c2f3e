"""Whose audio is whose, from a corpus on disk or from a dict."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from workbench.api.arguments import FilePath, a_path, is_path, several, wrong
from workbench.api.audio import AnyAudio, Audio, as_sound, audio_of, is_pair
from workbench.engine.audio.audio_file import holds_audio
from workbench.engine.audio.utterances import Excerpt, Utterance, file_of
from workbench.engine.audio.writing import write_wav
from workbench.engine.errors import WorkbenchError
from workbench.engine.storage.state import NewSound
from workbench.engine.storage.takes import read_utterance
from workbench.engine.study.corpus import Corpus, list_corpus, list_one_speaker
from workbench.engine.study.layouts.listing import Listing
from workbench.engine.support.names import clean_name, portable_names
from workbench.engine.support.skipping import Skipped
from workbench.engine.support.spreadsheet import write_csv

AnyCorpus = FilePath | Mapping[Any, AnyAudio | Iterable[AnyAudio]]

_ANY_CORPUS = "a folder with a folder for each speaker, a manifest, or a dict of each name's audio"


@dataclass
class People:
    """Each person's audio, of which the files are yet to be read, and what was left out."""

    audio: Mapping[str, Sequence[Utterance | NewSound]]
    files: list[Path] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def take_account_of(self, listing: Listing) -> None:
        """Add the files, the skipped ones and the notes of a corpus that some of the audio is from."""
        self.files += listing.inputs()
        self.skipped += listing.skipped
        self.notes += listing.notes


def people_of(name: str, given: object, rate: object = None) -> People:
    """The argument `name` as people to enrol. `rate` is that of any bare array."""
    if isinstance(given, Mapping):
        return _from_mapping(name, given, rate)
    return people_in(corpus_path(name, given))


def people_in(corpus: Path) -> People:
    """Those of a corpus on disk, to enrol."""
    listing = list_corpus(corpus)
    people = People(listing.to_enrol())
    people.take_account_of(listing)
    return people


def corpus_path(name: str, given: object) -> Path:
    """The argument `name` as the path of a corpus."""
    path = a_path(name, given, _ANY_CORPUS)
    if holds_audio(path):
        advice = f"To say whose it is, pass {{'Ada': {path.name!r}}}."
        raise WorkbenchError(f"`{name}` must be {_ANY_CORPUS}, but {path} is one recording. {advice}")
    return path


def as_utterances(people: People, folder: Path) -> Corpus:
    """For work that reads its audio from files. What is only in memory is written under `folder`."""
    return {
        speaker: [write_sound(each, folder) if isinstance(each, NewSound) else each for each in own]
        for speaker, own in people.audio.items()
    }


def write_manifest(people: People, path: Path) -> None:
    """A manifest of `as_utterances`, with whatever had to be written beside it."""
    rows: list[tuple[object, object]] = [("path", "speaker")]
    for speaker, own in as_utterances(people, path.parent).items():
        for each in own:
            file = each if isinstance(each, Path) else write_sound(read_utterance(each), path.parent)
            rows.append((file.absolute(), speaker))
    write_csv(path, rows)


def write_sound(sound: NewSound, folder: Path) -> Path:
    """As a WAV file under `folder`, in a place that follows from its samples, so it replaces no other."""
    (stem,) = portable_names([sound.name])
    path = folder / sound.digest[:16] / f"{stem}.wav"
    write_wav(path, sound.signal)
    return path


def several_sounds(given: Any) -> list[Any]:
    """As `several`, where an array, or an array and its rate, is one sound and not a list of them."""
    is_samples = isinstance(given, list | tuple) and given and isinstance(given[0], Real)
    is_array = hasattr(given, "__array__") and not _holds_paths(given)
    return [given] if is_samples or is_array or is_pair(given) else several(given)


def _holds_paths(array: Any) -> bool:
    """As a column of a data frame may."""
    return getattr(getattr(array, "dtype", None), "kind", None) in ("O", "U")


def _from_mapping(name: str, given: Mapping[Any, Any], rate: object) -> People:
    if not given:
        raise WorkbenchError(f"`{name}` is empty. It must be {_ANY_CORPUS}.")
    audio: dict[str, list[Utterance | NewSound]] = {}
    people = People(audio)
    for key, sounds in given.items():
        if not isinstance(key, str | Integral):
            raise wrong(f"each key of {name}", "a speaker's name", key)
        speaker, where = clean_name(str(key)), f"{name}[{key!r}]"
        own = audio.setdefault(speaker, [])
        for each in several_sounds(sounds):
            if is_path(each) or isinstance(each, Excerpt):
                own += _utterances_in(each, speaker, where, people)
                continue
            loaded = audio_of(where, each, rate)
            people.files += loaded.files
            if isinstance(each, Audio):
                own.append(as_sound(loaded))
            else:  # an array has no name of its own
                own.append(NewSound(f"{speaker} {len(own) + 1}", loaded.signal))
        if not own:
            raise WorkbenchError(f"`{where}` holds no audio.")
    return people


def _utterances_in(given: object, speaker: str, where: str, people: People) -> list[Utterance]:
    """A folder stands for all the audio under it."""
    utterance = given if isinstance(given, Excerpt) else a_path(where, given)
    if isinstance(utterance, Path) and utterance.is_dir():
        listing = list_one_speaker(speaker, utterance)
        people.take_account_of(listing)
        return [entry.utterance for entry in listing.entries]
    people.files.append(file_of(utterance))
    return [utterance]
