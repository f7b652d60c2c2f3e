"""Tells voices apart with the encoder, whether or not they are enrolled."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.engine.analysis.blocks import BlockCache
from workbench.engine.analysis.speech_detection import speech_probability
from workbench.engine.arrays import Floats, Ints, unit
from workbench.engine.speakers.scorers.encoder.compensation import MODEL, Compensation
from workbench.engine.speakers.scorers.encoder.embedding import BATCH_WINDOWS, embed_windows
from workbench.engine.speakers.scorers.encoder.scorer import ENCODER
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns.activity import (
    NOBODY,
    STEP_FRAMES,
    Activity,
    by_frame,
    by_step,
    where_spoken,
)
from workbench.engine.speakers.turns.clustering import FEWEST_WINDOWS, find_groups
from workbench.engine.speakers.turns.decoding import best_path
from workbench.engine.speakers.turns.naming import Judge, name_voices
from workbench.engine.speakers.turns.search import Floor, Search
from workbench.engine.speakers.turns.turn import new_voice_names
from workbench.engine.speakers.turns.windows import (
    STEPS_PER_HOP,
    by_window,
    clearly_spoken,
    in_steps,
    speech_of_a_voice,
    windows_ending_in,
)
from workbench.engine.support.progress import Progress

_FAINTEST_SPEECH_FRAMES = 5  # for a window to be embedded
_CHANGE_COST = 0.3
_ROUNDS = 2
_RIVAL_MATCH = 0.5


@dataclass(frozen=True)
class EncoderSearch(Search):
    """Groups short windows into voices. `judge`, if there is a roster, then says who each voice is."""

    analysis: VoiceAnalysis
    judge: Judge | None = None
    speakers: int | None = None
    enrolled: Collection[str] = ()
    least_probability: float = 1.0
    """As in `name_voices`."""

    def cues(self, part: range, frames: range) -> Floats:
        """A vector for each window."""
        return window_vectors(self.analysis, windows_ending_in(part, frames))

    def floor(self, cues: Floats, activity: Activity, frames: range, progress: Progress) -> Floor:
        """Two voices that get the same name are one person, heard in two ways."""
        voices, rivals = _voices_and_rivals(cues, activity.speech, self.speakers)
        if self.judge is None:
            return Floor(voices, rivals, {})
        naming = name_voices(self.analysis, voices, frames, self.judge, self.least_probability, progress)
        return Floor(naming.merged(voices), naming.merged(rivals), naming.names)

    def other_name(self, given: Collection[str]) -> str:
        """Never one that an enrolled person has."""
        return next(new_voice_names({*given, *self.enrolled}))


def window_vectors(analysis: VoiceAnalysis, windows: list[range]) -> Floats:
    """(windows, dimensions) unit vectors, or zeros where next to nobody speaks.

    The network hears each window alone, so that a neighbour's voice stays out of it.
    """
    network = ENCODER.network(analysis.models)
    scratch = replace(analysis, cache=BlockCache())  # the network's inputs would crowd out the tracks

    embedded: dict[range, Floats] = {}

    def weights_of(window: range) -> Floats:
        speech = speech_probability(analysis, window)
        weights: Floats = speech * (speech.sum() >= _FAINTEST_SPEECH_FRAMES)
        return weights

    def embedding_of(window: range) -> Floats:
        if window not in embedded:  # then the next ones are new too
            alike = [each for each in windows[windows.index(window) :] if len(each) == len(window)]
            batch = alike[:BATCH_WINDOWS]
            embeddings = embed_windows(network, scratch, batch, list(map(weights_of, batch)))
            embedded.update(zip(batch, embeddings, strict=True))
        return embedded[window]

    key = analysis.signal_key, "window", network.digest, analysis.models
    embeddings = np.array([analysis.cache.get((*key, each), partial(embedding_of, each)) for each in windows])
    vectors: Floats = Compensation.of(analysis.models[MODEL]).whitened(embeddings)
    return vectors * embeddings.any(axis=1, keepdims=True)


def _voices_and_rivals(vectors: Floats, speech: Floats, speakers: int | None) -> tuple[Ints, Ints]:
    """For each frame: who has the floor, and who else the windows resemble."""
    clear = vectors * clearly_spoken(by_window(speech))[:, None]
    groups = find_groups(clear, speakers)
    if not groups:
        return np.full(len(speech), NOBODY), np.full(len(speech), NOBODY)
    shares = by_step(speech) / STEP_FRAMES
    for _ in range(_ROUNDS):
        cosines = vectors @ unit(np.array([vectors[group].sum(axis=0) for group in groups])).T
        typical = np.array([np.median(cosines[group, voice]) for voice, group in enumerate(groups)])
        scores = in_steps(cosines, vectors.any(axis=1), len(shares))
        path = best_path(scores, shares, _CHANGE_COST)
        groups = _regrouped(
            groups, np.where(clear.any(axis=1), path[::STEPS_PER_HOP], NOBODY), bool(speakers)
        )

    matches, holds = scores / typical.clip(min=0.1), np.arange(len(typical)) == path[:, None]
    supported = speech_of_a_voice(speech, matches[holds])
    of_others = np.where(holds, 0, matches)
    rivals: Ints = np.where(of_others.max(axis=1) > _RIVAL_MATCH, of_others.argmax(axis=1), NOBODY)
    return where_spoken(by_frame(path, len(speech)), supported), by_frame(rivals, len(speech))


def _regrouped(groups: list[Ints], voices: Ints, keep_all: bool) -> list[Ints]:
    """By the voice that has the floor in the middle of each window."""
    regrouped = [np.flatnonzero(voices == voice) for voice in range(len(groups))]
    if keep_all:
        return [new if len(new) else old for new, old in zip(regrouped, groups, strict=True)]
    return [group for group in regrouped if len(group) >= FEWEST_WINDOWS] or groups[:1]
