"""An experiment's audio: vetted and hashed when it is described, and checked again whenever it is read."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from workbench.engine.arrays import Floats
from workbench.engine.audio.conditions import read_impulse_response
from workbench.engine.audio.noise import load_noise, names_built_in_noise, names_noise_folder
from workbench.engine.audio.reading import read_audio
from workbench.engine.audio.signal import sample_count
from workbench.engine.audio.utterances import Utterance
from workbench.engine.audio.writing import audio_digest
from workbench.engine.errors import WorkbenchError
from workbench.engine.study.corpus import audio_files, list_corpus
from workbench.engine.study.experiments.description import CLEAN, CellPlan, Clip, Experiment
from workbench.engine.study.experiments.status import Status, Watcher
from workbench.engine.study.experiments.surroundings import NamedSound
from workbench.engine.study.layouts.listing import Entry, Listing
from workbench.engine.study.layouts.trees import vctk_utterance
from workbench.engine.study.talkers import Talker, draw_talker, is_corpus, list_talkers
from workbench.engine.support.digests import digest_of
from workbench.engine.support.names import printable
from workbench.engine.support.skipping import Skipped, repeated, unreadable


class Intake:
    """Lists and reads corpora, and keeps account of what it leaves out."""

    def __init__(self, progress: Watcher) -> None:
        self.skipped: list[Skipped] = []
        self.notes: list[str] = []
        self.tables: list[Path] = []
        self.talker_clips: dict[str, tuple[Clip, ...]] = {}
        self.files_expected = 0
        self._files_read = 0
        self._sources_by_name: dict[str, str] = {}
        self._progress = progress

    def entries(self, sources: Iterable[Path]) -> list[Entry]:
        """Those of all these corpora. No audio is decoded."""
        self._progress(Status("Listing files", 0, 0))
        return [entry for listing in map(list_corpus, sources) for entry in self._entries_of(listing)]

    def clips(self, entries: Iterable[Entry], seen: dict[str, Clip]) -> Iterator[Clip]:
        """Those that can be read and are not in `seen`, which gains them. Each is read when asked for."""
        for speaker, utterance, _ in entries:
            self._files_read += 1
            total = max(self.files_expected, self._files_read)
            self._progress(Status("Reading audio", self._files_read, total))
            if (samples := self._read(utterance)) is None:
                continue
            clip = Clip.of(utterance, speaker, audio_digest(samples))
            if first := next((seen[key] for key in identities(clip) if key in seen), None):
                self.skipped.append(repeated(speaker, utterance, first.speaker, first.utterance))
            else:
                seen.update(dict.fromkeys(identities(clip), clip))
                yield clip

    def noises(self, given: Sequence[str]) -> list[NamedSound | None]:
        """Files, each file of a folder, and built-in noises. None stands for clean speech."""
        digests: dict[str, str] = {}  # by source
        for each in given:
            digests |= self._noise_digests(each)
        sources = {digest: source for source, digest in digests.items()}  # the last of any that are alike
        for source, digest in digests.items():
            if sources[digest] != source:
                self.skipped.append(Skipped(source, f"It is the same noise as {sources[digest]}."))
        stem_counts = Counter(Path(source).stem for source in {*digests, CLEAN})

        def named(source: str) -> NamedSound:
            stem = Path(source).stem
            name = stem if stem_counts[stem] == 1 else source
            return NamedSound(name=printable(name), source=source, digest=digests[source])

        return [None if source == CLEAN else named(source) for source in sources.values()]

    def _noise_digests(self, given: str) -> dict[str, str]:
        """Of each noise that `given` stands for, by its source."""
        if given.lower() in (CLEAN, "none"):
            return {CLEAN: ""}
        if not names_noise_folder(given):
            source = given.lower() if names_built_in_noise(given) else str(Path(given).absolute())
            return {source: audio_digest(load_noise(given))}
        files, skipped = audio_files(Path(given).absolute())
        self.skipped += skipped
        read = ((path, self._read(path)) for path in files)
        digests = {str(path): audio_digest(samples) for path, samples in read if samples is not None}
        if not digests:
            raise WorkbenchError(f"{given} holds no noise that can be read.")
        return digests

    def impulse_response(self, given: str) -> NamedSound:
        """A measured room. One that cannot serve is refused."""
        return self._named(Path(given), audio_digest(read_impulse_response(given)))

    def talkers(self, given: str) -> NamedSound:
        """A recording or a corpus to draw second talkers from. `talker_clips` gains its speech."""
        path = Path(given).absolute()
        if not is_corpus(path):
            read_audio(path)  # in a corpus, a file that cannot be read would only be skipped
        clips = tuple(self.clips(self._entries_of(list_talkers(path)), {}))
        if not clips:
            raise WorkbenchError(f"None of the second talkers' files can be used. {self.skipped[-1]}")
        self.talker_clips[str(path)] = clips
        return self._named(path, digest_of(sorted((clip.speaker, clip.digest) for clip in clips)))

    def _named(self, path: Path, digest: str) -> NamedSound:
        """By its stem, unless another file has taken that."""
        source = str(path.absolute())
        name = path.stem if self._sources_by_name.setdefault(path.stem, source) == source else source
        return NamedSound(name=printable(name), source=source, digest=digest)

    def _entries_of(self, listing: Listing) -> list[Entry]:
        self.skipped += listing.skipped
        self.notes += listing.notes
        self.tables += listing.tables
        return listing.entries

    def _read(self, utterance: Utterance) -> Floats | None:
        try:
            return read_audio(utterance)
        except WorkbenchError as error:
            self.skipped.append(unreadable(utterance, error))
            return None


def identities(clip: Clip) -> list[str]:
    """Clips that share one of these hold the same speech."""
    return list(filter(None, (clip.digest, vctk_utterance(clip.path) if clip.start_s is None else None)))


def clip_samples(clip: Clip) -> Floats:
    """As much of it as is heard. Audio that has changed since the experiment was set up is refused."""
    samples = _unchanged(read_audio(clip.utterance), clip.digest, str(clip.utterance))
    return samples if clip.first_s is None else samples[: sample_count(1000 * clip.first_s)]


def sound_samples(sound: NamedSound) -> Floats:
    """Of a noise or an impulse response. A file that has changed since the set-up is refused."""
    return _unchanged(load_noise(sound.source), sound.digest, sound.source)


def _fixed_sounds(plan: CellPlan) -> dict[str | int, Floats]:
    """The noise and the impulse response, which all of a cell's trials share, by their digests."""
    return {
        each.digest: sound_samples(each) for each in (plan.noise, plan.surroundings.impulse_response) if each
    }


def possible_talkers(talkers: Sequence[Clip], target: Clip) -> dict[str, list[Clip]]:
    """The clips of everyone but `target`'s speaker, by name. Whoever has its very audio is that speaker."""
    same = {target.speaker, *(clip.speaker for clip in talkers if clip.digest == target.digest)}
    people: dict[str, list[Clip]] = {}
    for clip in sorted(talkers, key=lambda clip: clip.digest):
        if clip.speaker not in same:
            people.setdefault(clip.speaker, []).append(clip)
    return people


def talker_in(experiment: Experiment, source: NamedSound, target: Clip, length: int) -> Talker:
    """Who talks over `length` samples of `target`. It is the same speech in every cell."""
    people = possible_talkers(experiment.talkers[source.source], target)
    return draw_talker(people, clip_samples, length, experiment.noise_seed(target, None))


def hearer(experiment: Experiment, plan: CellPlan) -> Callable[[Clip], tuple[Floats, Floats]]:
    """A function from a clip to its clean samples, and its samples in the cell's condition."""
    sounds = _fixed_sounds(plan)

    def hear(clip: Clip) -> tuple[Floats, Floats]:
        clean = clip_samples(clip)
        if talkers := plan.surroundings.talker:
            sounds[talkers.digest] = talker_in(experiment, talkers, clip, len(clean)).samples
        return clean, experiment.heard_in(plan, clip).apply(clean, sounds)[:]

    return hear


def _unchanged(samples: Floats, digest: str, name: str) -> Floats:
    if audio_digest(samples) != digest:
        raise WorkbenchError(f"{name} has changed since the experiment was set up.")
    return samples
