"""From people's takes to their models."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.engine.analysis.blocks import BlockCache, split_into_blocks
from workbench.engine.analysis.speech_detection import speech_heard_s, speech_present
from workbench.engine.arrays import Floats
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.limits import check_roster_size
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.registry import method_named
from workbench.engine.speakers.roster import Roster, SpeakerModels, speaker_model
from workbench.engine.speakers.scorers.protocol import Scorer, Segment, with_weights
from workbench.engine.speakers.screening import other_voices, without
from workbench.engine.speakers.setup import Setup, VoiceAnalysis
from workbench.engine.support.names import refuse_lookalikes
from workbench.engine.support.parallel import in_shared_pool, in_threads, one_blas_thread
from workbench.engine.support.progress import Progress, ignore_progress

LEAST_ENROLLED_SPEECH_S = 1.0
_PAUSE_REACH_FRAMES = 40


def enrol(
    takes: Mapping[str, Sequence[Floats]],
    setup: Setup,
    *,
    method: str | Method | None = None,
    jobs: int = 1,
    progress: Progress = ignore_progress,
) -> Roster:
    """A roster for `method`, or for the default one.

    Args:
        takes: Each person's clean speech, as mono float32 arrays at 16 kHz.
        setup: The parameters and trained models.
        method: Its name.
        jobs: The cores to use.
        progress: Hears the share that is done.
    """
    if not isinstance(setup, Setup):
        raise WorkbenchError(f"Enrolling takes the result of load_setup(), not a {type(setup).__name__}.")
    chosen = method_named(method)
    check_roster_size(len(takes))
    refuse_lookalikes(takes, ())
    for name, own_takes in takes.items():
        require_enough_speech(name, own_takes, setup)
    people: list[SpeakerModels] = []
    for models in train_people(takes.values(), chosen.scorers, setup, jobs=jobs):
        people.append(models)
        progress(len(people) / len(takes))
    return Roster(chosen, tuple(takes), tuple(people))


@one_blas_thread()
def require_enough_speech(name: str, takes: Iterable[Floats], setup: Setup) -> None:
    """Refuse `name` unless their takes hold `LEAST_ENROLLED_SPEECH_S`. It reads no further than that."""
    heard_s = 0.0
    for take in takes:
        analysis = setup.analyse(take)
        for block in split_into_blocks(analysis.frames):
            heard_s += speech_heard_s(analysis, block)
            if heard_s >= LEAST_ENROLLED_SPEECH_S:
                return
    found = f"{heard_s:.2f} s of speech, where at least {LEAST_ENROLLED_SPEECH_S:g} s is needed"
    raise WorkbenchError(f"Too little speech to enrol {name}: {found}.")


def train_people(
    people: Iterable[Sequence[Floats]], scorers: Sequence[Scorer], setup: Setup, *, jobs: int = 1
) -> Iterator[SpeakerModels]:
    """Models for each person's takes, in order. Slow scorers' `jobs` are processes, and others' threads."""
    if jobs == 1 or not any(scorer.slow_to_enrol for scorer in scorers):
        return in_threads(partial(train_person, scorers=scorers, setup=setup), people, jobs)
    return in_shared_pool(train_person, ((takes, scorers, setup) for takes in people), jobs)


def spoken_part(analysis: VoiceAnalysis) -> Segment:
    """A whole take, in which only speech and the short pauses between its words have weight."""
    speech = speech_present(analysis, analysis.frames)
    reach = np.ones(2 * _PAUSE_REACH_FRAMES + 1)
    near_speech = np.convolve(speech, reach)[_PAUSE_REACH_FRAMES:-_PAUSE_REACH_FRAMES] > 0
    return with_weights(analysis, analysis.frames, near_speech & analysis.audible(analysis.frames))


@one_blas_thread()
def train_person(takes: Sequence[Floats], scorers: Sequence[Scorer], setup: Setup) -> SpeakerModels:
    """One person's models, from their speech less any stretches that are someone else's.

    Each model lists those as `left_out`: a row for each, of the take's number and its first and end frames.
    """
    cache = BlockCache()  # one for all takes, so that their number does not raise the memory
    segments = [spoken_part(replace(setup.analyse(take), cache=cache)) for take in takes]
    if not any(each.weights.any() for each in segments):  # a session may hold takes that no check has seen
        segments = [Segment(each.analysis, each.frames) for each in segments]
    models = {}
    for scorer in scorers:
        left_out = other_voices(segments, scorer) if setup.parameters.enrolment.screening else []
        rows = np.array([(take, frames.start, frames.stop) for take, frames in left_out], int).reshape(-1, 3)
        models[scorer.name] = {**speaker_model(scorer, without(segments, left_out)), "left_out": rows}
    return models
