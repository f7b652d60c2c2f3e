"""Takes on their way into a session."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from workbench.engine.audio.audio_file import describe_audio
from workbench.engine.audio.reading import read_audio
from workbench.engine.audio.signal import sample_count
from workbench.engine.audio.stretches import read_stretch
from workbench.engine.audio.utterances import Excerpt, Utterance, file_of, short_name
from workbench.engine.audio.writing import audio_digest
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.enrolment import require_enough_speech
from workbench.engine.speakers.limits import check_roster_size
from workbench.engine.speakers.setup import Setup
from workbench.engine.storage.links import is_long, link_digest
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import NewSound, Stretch
from workbench.engine.support.names import clean_name, refuse_lookalikes
from workbench.engine.support.parallel import in_threads
from workbench.engine.support.progress import Progress, ignore_progress, steps
from workbench.engine.support.skipping import Skipped, repeated, warn_of


def read_utterance(
    utterance: Utterance,
    channel: int | None = None,
    track: int | None = None,
    progress: Progress = ignore_progress,
    digest_of_file: Callable[[Path, int | None, int | None], str] | None = None,
) -> NewSound:
    """A whole file, or part of one, which then knows where in that file it is from."""
    if not isinstance(utterance, Excerpt):
        return _read_whole_file(utterance, channel, track, progress)
    samples = read_audio(utterance, channel=channel, track=track, progress=progress)
    start = sample_count(1000 * utterance.start_s)
    whole = (digest_of_file or _digest_of_file)(utterance.path, utterance.channel or channel, track)
    return NewSound(short_name(utterance), samples, Stretch(whole, start, start + len(samples)))


def read_takes(
    utterances: Mapping[str, Sequence[Utterance | NewSound]],
    *,
    channel: int | None = None,
    track: int | None = None,
    to_store: bool = True,
    jobs: int = 1,
    progress: Progress = ignore_progress,
    on_skip: Callable[[Sequence[Skipped]], None] = warn_of,
) -> dict[str, list[NewSound]]:
    """Each speaker's takes, all or none. The same audio under two speakers is refused.

    Args:
        utterances: By the speaker's name: what to read, or sounds that are in memory already.
        channel: Of each file, as in `read_audio`.
        track: Likewise.
        to_store: Encode each for a session too, while there are threads to share the work.
        jobs: The threads to use.
        progress: Hears the share that is done.
        on_skip: Hears of any audio that is listed twice under one speaker.
    """
    check_roster_size(len(utterances))
    entries = [(name, each) for name, own in utterances.items() for each in own]
    order = _file_by_file([each for _, each in entries])
    digest_of_file = cache(_digest_of_file)

    def read(step: tuple[int, Progress]) -> NewSound:
        place, own_progress = step
        _, take = entries[place]
        if not isinstance(take, NewSound):
            take = read_utterance(take, channel, track, own_progress, digest_of_file)
        _ = take.digest, take.encoded if to_store else None  # both are slow, and the take keeps them
        return take

    read_by_place = dict(zip(order, in_threads(read, steps(order, progress), jobs), strict=True))
    takes: dict[str, list[NewSound]] = {}
    seen: dict[str, tuple[str, object]] = {}
    repeats = []
    for place, (name, given) in enumerate(entries):
        take = read_by_place[place]
        called = take.name if isinstance(given, NewSound) else given
        if take.digest in seen:
            repeats.append(repeated(name, called, *seen[take.digest]))
        else:
            seen[take.digest] = name, called
            takes.setdefault(name, []).append(take)
    on_skip(repeats)
    return takes


def _read_whole_file(path: Path, channel: int | None, track: int | None, progress: Progress) -> NewSound:
    """A long file is given the origin that it has as a linked recording, so that each knows the other."""
    samples = read_audio(path, channel=channel, track=track, progress=progress)
    origin = None
    if path.is_file() and is_long(file := describe_audio(path, track)):  # a pipe cannot be read again
        origin = Stretch(link_digest(file, channel), 0, len(samples))
    return NewSound(path.stem, samples, origin)


def _file_by_file(utterances: Sequence[Utterance | NewSound]) -> list[int]:
    """Their places, in an order in which a file is decoded once, however many speakers have parts of it."""
    places: dict[Path | None, list[int]] = {}
    for place, each in enumerate(utterances):
        places.setdefault(None if isinstance(each, NewSound) else file_of(each), []).append(place)
    return list(chain(*places.values()))


def _digest_of_file(path: Path, channel: int | None, track: int | None) -> str:
    """The one that it has as a recording, so that a result on it is known to include enrolled audio."""
    if is_long(file := describe_audio(path, track)):
        return link_digest(file, channel)
    return audio_digest(read_stretch(path, channel=channel, track=track))


def check_takes(
    takes: Mapping[str, Sequence[NewSound]],
    setup: Setup,
    session: Session | None,
    *,
    progress: Progress = ignore_progress,
) -> None:
    """Refuse audio that `session` has under another name, and anyone who would have too little speech.

    The takes that `session` has of them count towards their speech.
    """
    enrolled = {speaker.name: speaker.takes for speaker in session.contents().speakers} if session else {}
    refuse_lookalikes(takes, enrolled)
    owners = {take.digest: (owner, take.name) for owner, own in enrolled.items() for take in own}
    for name, _ in steps(list(takes), progress):
        own_digests = {take.digest for take in enrolled.get(clean_name(name), ())}
        for take in takes[name]:
            if take.digest in owners and take.digest not in own_digests:
                owner, known_as = owners[take.digest]
                raise WorkbenchError(
                    f"The same audio cannot be under two speakers: '{take.name}' is already enrolled"
                    f" as {owner}'s take '{known_as}'."
                )
        kept = (session.samples(take) for take in enrolled.get(clean_name(name), ()) if session)
        distinct = {take.digest: take.signal for take in takes[name]}
        require_enough_speech(name, chain(distinct.values(), kept), setup)
