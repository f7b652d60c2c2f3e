"""A session in which one trial of an experiment is on show, just as it was scored."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.engine.audio.noise import BUILT_IN_NOISES
from workbench.engine.audio.utterances import short_name
from workbench.engine.errors import WorkbenchError
from workbench.engine.files import data_folder, replacing
from workbench.engine.speakers.registry import all_methods, method_named
from workbench.engine.storage.locations import SESSION_SUFFIX
from workbench.engine.storage.own_models import embed_models
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import About, Mix, NewSound, Tuning, View, key_of
from workbench.engine.study.experiments.classifiers import packed_models
from workbench.engine.study.experiments.description import CellPlan, Clip, Experiment
from workbench.engine.study.experiments.material import clip_samples, sound_samples, talker_in
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.trials import Trial
from workbench.engine.support.digests import digest_of
from workbench.engine.support.names import numbered
from workbench.engine.support.progress import Progress, steps


def trial_session(result: Result, plan: CellPlan, trial: Trial, progress: Progress) -> Path:
    """Trials with the same roster share a session, so its speaker models are trained once."""
    result = result.tuned(plan.changes)
    experiment = result.experiment.as_run_here()
    clip = experiment.probes[trial.probe]
    names = experiment.roster_names(clip.speaker, trial.rival)
    takes = [take for name in names for take in experiment.takes[name]]
    session = _enrolled_session(takes, progress)
    recording = _add_recording(session, clip, stranger=trial.stranger)
    session.set_true_speaker(recording, None if trial.stranger else clip.speaker)
    mix = _mix_in(session, experiment, plan, clip)
    _tune(session, result, plan, Tuning(preset=experiment.preset, changes=dict(experiment.changes)))
    notice = f"A trial of {result.path.stem}"
    if trial.stranger:
        notice = f"A stranger's trial of {result.path.stem}: nobody should be named"
    if experiment.provenance != result.experiment.provenance:
        notice += ". The program or its models have changed since, so scores may differ"
    session.save(mix, View(recording=recording, method=_method_to_show(plan)), About(notice=notice))
    return session.path


def _mix_in(session: Session, experiment: Experiment, plan: CellPlan, clip: Clip) -> Mix:
    """The trial's condition, with its sounds copied into the session."""
    fields: dict[str, Any] = dict(experiment.heard_in(plan, clip))
    if noise := plan.noise:
        fields["noise"] = noise.source
        if noise.source not in BUILT_IN_NOISES:
            fields["noise"] = session.add_sound("noises", NewSound(noise.name, sound_samples(noise)))
    if room := plan.surroundings.impulse_response:
        response = session.add_sound("responses", NewSound(room.name, sound_samples(room)))
        fields["impulse_response"] = key_of("responses", response)
    if talkers := plan.surroundings.talker:
        talker = talker_in(experiment, talkers, clip, len(clip_samples(clip)))
        fields["talker"] = key_of("talkers", session.add_sound("talkers", NewSound(*talker)))
    return Mix(**fields)


def _method_to_show(plan: CellPlan) -> str:
    """Without noise the window does not offer the clean F0, since that is the F0 it tracks anyway."""
    method = method_named(plan.method)
    if method.needs == "clean" and not (plan.noise or plan.surroundings.columns):
        for twin in all_methods().values():
            if (twin.scorers, twin.weigh, twin.needs) == (method.scorers, method.weigh, None):
                return twin.name
    return method.name


def _enrolled_session(takes: Sequence[Clip], progress: Progress) -> Session:
    """One whose speakers the user has changed is theirs now, and is left alone."""
    wanted = [(take.speaker, take.digest) for take in takes]
    for stem in numbered(f"Trials {digest_of(wanted)[:6]}"):
        path = data_folder() / "trials" / f"{stem}{SESSION_SUFFIX}"
        if not path.exists():
            break
        with suppress(WorkbenchError):
            session = Session(path)
            speakers = session.contents().speakers
            if [(each.name, take.digest) for each in speakers for take in each.takes] == wanted:
                return session
    sounds: dict[str, list[NewSound]] = {}
    for take, _ in steps(takes, progress):
        sounds.setdefault(take.speaker, []).append(NewSound(short_name(take.utterance), clip_samples(take)))
    with replacing(path) as scratch:
        Session(scratch, create=True).add_takes(sounds)
    return Session(path)


def _add_recording(session: Session, clip: Clip, *, stranger: bool) -> int:
    """A copy that the user has edited would score differently, so it gets an unedited one beside it."""
    samples, notes = clip_samples(clip), session.contents().notes
    speaker = f"Stranger {clip.speaker}" if stranger else clip.speaker
    for name in numbered(f"{speaker} {short_name(clip.utterance)}"):
        recording = session.add_sound("recordings", NewSound(name, samples))
        if not (recording in notes and notes[recording].edits):
            break
    return recording


def _tune(session: Session, result: Result, plan: CellPlan, tuning: Tuning) -> None:
    if not (plan.labelling or result.experiment.models_folder):
        embed_models(session, None, tuning)
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "the experiment's")
        (folder / tuning.preset).mkdir(parents=True)
        models = packed_models(result, plan, result.experiment.load_setup())
        for name, packed in models.items():
            (folder / tuning.preset / f"{name}.npz").write_bytes(packed)
        embed_models(session, folder, tuning)
