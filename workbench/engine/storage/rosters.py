"""Enrolling into a session, and its speaker models. Audio is the truth; models are a cache of it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np

from workbench.engine.analysis.trained import pack_arrays, unpack_arrays
from workbench.engine.arrays import NamedArrays
from workbench.engine.audio.audio_file import describe_audio
from workbench.engine.audio.reading import read_audio
from workbench.engine.errors import WorkbenchError
from workbench.engine.fingerprint import code_digest, digest_of
from workbench.engine.names import clean_name
from workbench.engine.progress import Progress, ignore_progress, steps
from workbench.engine.speakers.enrolment import Roster, require_enough_speech, train_models
from workbench.engine.speakers.families import Family
from workbench.engine.speakers.limits import check_roster_size
from workbench.engine.speakers.methods import DEFAULT_METHOD, method_named
from workbench.engine.speakers.setup import Setup
from workbench.engine.storage.database import transaction
from workbench.engine.storage.links import link_digest
from workbench.engine.storage.locations import is_sample
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import NewSound, Speaker, Stretch
from workbench.engine.threads import in_threads


def read_take(path: Path, channel: int | None = None, progress: Progress = ignore_progress) -> NewSound:
    """A long file is given the origin that it has as a linked recording, so that each knows the other."""
    samples = read_audio(path, channel=channel, progress=progress)
    linked = link_digest(describe_audio(path), channel)
    return NewSound(path.stem, samples, Stretch(linked, 0, len(samples)) if linked else None)


def read_takes(
    paths: Mapping[str, Sequence[Path]],
    *,
    channel: int | None = None,
    jobs: int = 1,
    progress: Progress = ignore_progress,
) -> dict[str, list[NewSound]]:
    check_roster_size(len(paths))
    entries = [(name, path) for name, own_paths in paths.items() for path in own_paths]

    def read(step: tuple[tuple[str, Path], Progress]) -> tuple[str, NewSound]:
        (name, path), own_progress = step
        take = read_take(path, channel, own_progress)
        _ = take.encoded, take.digest  # while there are threads to share the work
        return name, take

    takes: dict[str, list[NewSound]] = {}
    for name, take in in_threads(read, steps(entries, progress), jobs):
        takes.setdefault(name, []).append(take)
    return takes


def check_takes(
    takes: Mapping[str, Sequence[NewSound]],
    setup: Setup,
    session: Session | None,
    *,
    progress: Progress = ignore_progress,
) -> None:
    """Refuse anyone who would have too little speech, counting the takes that `session` has of them."""
    enrolled = {speaker.name: speaker.takes for speaker in session.contents().speakers} if session else {}
    for name, _ in steps(list(takes), progress):
        kept = (session.samples(take) for take in enrolled.get(clean_name(name), ()) if session)
        distinct = {take.digest: take.signal for take in takes[name]}
        require_enough_speech(name, chain(distinct.values(), kept), setup)


def load_roster(
    session: Session,
    setup: Setup,
    *,
    method: str = DEFAULT_METHOD,
    jobs: int = 1,
    progress: Progress = ignore_progress,
) -> Roster:
    """The session's speakers for `method`. A model is retrained only if something it depends on changed."""
    family = method_named(method).family
    speakers = session.contents().speakers
    keys = {speaker.id: _model_key(speaker, family, setup) for speaker in speakers}
    models = _stored_models(session, family, keys)
    stale = [speaker for speaker in speakers if speaker.id not in models]
    if stale:
        progress(0.0)
        people = ([session.samples(take) for take in speaker.takes] for speaker in stale)
        for done, model in enumerate(train_models(people, family, setup, jobs=jobs)):
            models[stale[done].id] = model
            _store_model(session, stale[done], family, keys[stale[done].id], model)
            progress((done + 1) / len(stale))
    return Roster(family, tuple(each.name for each in speakers), tuple(models[each.id] for each in speakers))


def _model_key(speaker: Speaker, family: Family, setup: Setup) -> str:
    parameters = setup.parameters.model_dump(include=set(family.depends_on))
    takes = [take.digest for take in speaker.takes]
    return digest_of([code_digest("analysis", "speakers"), setup.models.digest, parameters, takes])


def _stored_models(session: Session, family: Family, keys: Mapping[int, str]) -> dict[int, NamedArrays]:
    with transaction(session.path) as database:
        rows = database.execute("SELECT speaker, key, arrays FROM models WHERE family = ?", (family.name,))
        current = {speaker: packed for speaker, key, packed in rows if keys.get(speaker) == key}
    models = {}
    for speaker, packed in current.items():
        with suppress(ValueError, TypeError):  # a damaged model is retrained like a stale one
            model = unpack_arrays(packed)
            if all(np.isfinite(array).all() for array in model.values()):
                models[speaker] = model
    return models


def _store_model(session: Session, speaker: Speaker, family: Family, key: str, model: NamedArrays) -> None:
    if is_sample(session.path):
        return
    # A session that cannot be written to still identifies, only without the cache.
    with suppress(WorkbenchError), transaction(session.path, write=True) as database:
        row = speaker.id, family.name, key, pack_arrays(model)
        database.execute("REPLACE INTO models VALUES (?, ?, ?, ?)", row)
