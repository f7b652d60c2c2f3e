"""A session's speaker models. Audio is the truth; models are a cache of it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from workbench.engine.analysis.pipeline import ANALYSIS_VERSION
from workbench.engine.analysis.trained import pack_arrays, unpack_arrays
from workbench.engine.arrays import NamedArrays
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.enrolment import train_people
from workbench.engine.speakers.enrolment_doubts import Doubt, NamedTakes, find_doubts
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.registry import method_named
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.scorers.protocol import Scorer
from workbench.engine.speakers.setup import Setup
from workbench.engine.storage.database import transaction
from workbench.engine.storage.locations import is_sample
from workbench.engine.storage.sample_models import keep_sample_model, read_sample_model
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Speaker
from workbench.engine.support.digests import digest_of
from workbench.engine.support.names import clean_name
from workbench.engine.support.progress import Progress, ignore_progress, steps


def load_roster(
    session: Session,
    setup: Setup,
    *,
    method: str | Method | None = None,
    jobs: int = 1,
    progress: Progress = ignore_progress,
) -> Roster:
    """The session's speakers. A model is retrained only if something that it depends on has changed.

    Args:
        session: It keeps the models, if it can be written to.
        setup: The parameters and trained models.
        method: The name of the method to enrol for, or None for the default.
        jobs: The cores to train on.
        progress: Hears the share that is done.
    """
    chosen, speakers = method_named(method), session.contents().speakers
    models = {
        scorer.name: _models_for(session, speakers, scorer, setup, jobs, step)
        for scorer, step in steps(chosen.scorers, progress)
    }
    people = tuple({name: by_id[each.id] for name, by_id in models.items()} for each in speakers)
    return Roster(chosen, tuple(each.name for each in speakers), people)


def session_doubts(
    session: Session,
    roster: Roster,
    names: Iterable[str],
    setup: Setup,
    *,
    jobs: int = 1,
    progress: Progress = ignore_progress,
) -> list[Doubt]:
    """What looks like a mistake in the enrolment of `names`. `roster` is the session's, as it is now."""
    speakers = {speaker.name: speaker for speaker in session.contents().speakers}

    def takes_of(name: str) -> NamedTakes:
        return [(take.name, session.samples(take)) for take in speakers[name].takes]

    known = [name for name in map(clean_name, names) if name in speakers and name in roster.names]
    return find_doubts(roster, known, takes_of, setup, jobs=jobs, progress=progress)


def _models_for(
    session: Session, speakers: Sequence[Speaker], scorer: Scorer, setup: Setup, jobs: int, progress: Progress
) -> dict[int, NamedArrays]:
    keys = {speaker.id: _model_key(speaker, scorer, setup) for speaker in speakers}
    models = _stored_models(session, speakers, scorer, keys)
    stale = [speaker for speaker in speakers if speaker.id not in models]
    takes = ([session.samples(take) for take in speaker.takes] for speaker in stale)
    for done, trained in enumerate(train_people(takes, [scorer], setup, jobs=jobs)):
        speaker = stale[done]
        models[speaker.id] = trained[scorer.name]
        _store_model(session, speaker, scorer, keys[speaker.id], models[speaker.id])
        progress((done + 1) / len(stale))
    return models


def _model_key(speaker: Speaker, scorer: Scorer, setup: Setup) -> str:
    parameters = setup.enrolment_settings(scorer.depends_on)
    takes = [take.digest for take in speaker.takes]
    return digest_of(ANALYSIS_VERSION, scorer.version, setup.models.digest, parameters, takes)


def _stored_models(
    session: Session, speakers: Sequence[Speaker], scorer: Scorer, keys: Mapping[int, str]
) -> dict[int, NamedArrays]:
    with transaction(session.path) as database:
        rows = database.execute("SELECT speaker, key, arrays FROM models WHERE family = ?", (scorer.name,))
        current = {speaker: packed for speaker, key, packed in rows if keys.get(speaker) == key}
    lacking = [each for each in speakers if each.id not in current]
    for each in lacking:  # in any session, since a sample's copy has its voices too
        if packed := read_sample_model(each, scorer.name, keys[each.id]):
            current[each.id] = packed
    models = {}
    for speaker, packed in current.items():
        with suppress(ValueError, TypeError):  # a damaged model is retrained like a stale one
            model = unpack_arrays(packed)
            if all(np.isfinite(array).all() for array in model.values()):
                models[speaker] = model
    return models


def _store_model(session: Session, speaker: Speaker, scorer: Scorer, key: str, model: NamedArrays) -> None:
    if is_sample(session.path):
        keep_sample_model(speaker, scorer.name, key, pack_arrays(model))
        return
    # A session that cannot be written to still identifies, only without the cache.
    with suppress(WorkbenchError), transaction(session.path, write=True) as database:
        row = speaker.id, scorer.name, key, pack_arrays(model)
        database.execute("REPLACE INTO models VALUES (?, ?, ?, ?)", row)
