"""Tells voices apart with the encoder, whether or not they are enrolled."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.engine.analysis.blocks import BlockCache
from workbench.engine.analysis.speech_detection import speech_probability
from workbench.engine.analysis.temporal_network import logistic
from workbench.engine.arrays import Flags, Floats, Ints, unit
from workbench.engine.speakers.scorers.encoder.compensation import MODEL, Compensation
from workbench.engine.speakers.scorers.encoder.embedding import embed
from workbench.engine.speakers.scorers.encoder.scorer import ENCODER
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns.activity import (
    NOBODY,
    STEP_FRAMES,
    Activity,
    by_frame,
    by_step,
    turns_of,
    where_spoken,
)
from workbench.engine.speakers.turns.clustering import FEWEST_WINDOWS, find_groups
from workbench.engine.speakers.turns.decoding import best_path
from workbench.engine.speakers.turns.naming import Judge, judge_voice
from workbench.engine.speakers.turns.search import Floor, Search
from workbench.engine.speakers.turns.turn import new_voice_names
from workbench.engine.support.progress import Progress, steps

HOP_FRAMES = 80
"""A window is two hops long."""

_STEPS_PER_HOP = HOP_FRAMES // STEP_FRAMES
_FAINTEST_SPEECH_FRAMES, _CLEAR_SPEECH_FRAMES = 5, 25  # in a window: to be embedded, and to be grouped
_CHANGE_COST = 0.3
_ROUNDS = 2
_NEUTRAL_MATCH, _LOG_ODDS_PER_MATCH = 0.7, 8.0
_RIVAL_MATCH = 0.5


@dataclass(frozen=True)
class EncoderSearch(Search):
    """Groups short windows into voices. `judge`, if there is a roster, then says who each voice is."""

    analysis: VoiceAnalysis
    judge: Judge | None = None
    speakers: int | None = None
    enrolled: Collection[str] = ()

    def cues(self, part: range, frames: range) -> Floats:
        """A vector for each window."""
        return window_vectors(self.analysis, windows_ending_in(part, frames))

    def floor(self, cues: Floats, activity: Activity, frames: range, progress: Progress) -> Floor:
        """Two voices that get the same name are one person, heard in two ways."""
        voices, rivals = _voices_and_rivals(cues, activity.speech, self.speakers)
        names = {}
        for (voice, turns), _ in steps(list(turns_of(voices, frames).items()), progress):
            if self.judge and (name := judge_voice(self.analysis, turns, self.judge).speaker):
                names[voice] = name
        return Floor(voices, rivals, names)

    def other_name(self, given: Collection[str]) -> str:
        """Never one that an enrolled person has."""
        return next(new_voice_names({*given, *self.enrolled}))


def windows_ending_in(part: range, frames: range) -> list[range]:
    """One for each hop of `part`, which starts a whole number of hops into `frames`."""
    centres = range(part.start, part.stop, HOP_FRAMES)
    return [range(max(at - HOP_FRAMES, frames.start), min(at + HOP_FRAMES, frames.stop)) for at in centres]


def window_vectors(analysis: VoiceAnalysis, windows: list[range]) -> Floats:
    """(windows, dimensions) unit vectors, or zeros where next to nobody speaks.

    The network hears each window alone, so that a neighbour's voice stays out of it.
    """
    network = ENCODER.network(analysis.models)
    scratch = replace(analysis, cache=BlockCache())  # the network's inner layers would crowd out the tracks

    def embedding_of(window: range) -> Floats:
        speech = speech_probability(analysis, window)
        return embed(network, scratch, window, speech * (speech.sum() >= _FAINTEST_SPEECH_FRAMES))

    key = analysis.signal_key, "window", network.digest, analysis.models
    embeddings = np.array([analysis.cache.get((*key, each), partial(embedding_of, each)) for each in windows])
    vectors: Floats = Compensation.of(analysis.models[MODEL]).whitened(embeddings)
    return vectors * embeddings.any(axis=1, keepdims=True)


def by_window(values: Floats) -> Floats:
    """The sums of (frames, ...) over each window, which is a hop and the one before it."""
    in_hops = np.add.reduceat(values, np.arange(0, len(values), HOP_FRAMES))
    sums: Floats = np.concatenate([in_hops[:1], in_hops[1:] + in_hops[:-1]])
    return sums


def clearly_spoken(vectors: Floats, speech: Floats) -> Floats:
    """`vectors`, with zeros for the windows in which the (frames,) probabilities of `speech` are low."""
    kept: Floats = vectors * (by_window(speech) >= _CLEAR_SPEECH_FRAMES)[:, None]
    return kept


def _voices_and_rivals(vectors: Floats, speech: Floats, speakers: int | None) -> tuple[Ints, Ints]:
    """For each frame. Faint sound that matches a voice is speech, and a crowd that matches none is not."""
    clear = clearly_spoken(vectors, speech)
    groups = find_groups(clear, speakers)
    if not groups:
        return np.full(len(speech), NOBODY), np.full(len(speech), NOBODY)
    shares = by_step(speech) / STEP_FRAMES
    for _ in range(_ROUNDS):
        cosines = vectors @ unit(np.array([vectors[group].sum(axis=0) for group in groups])).T
        typical = np.array([np.median(cosines[group, voice]) for voice, group in enumerate(groups)])
        scores = _by_step(cosines, vectors.any(axis=1))[: len(shares)]
        path = best_path(scores, shares, _CHANGE_COST)
        groups = _regrouped(
            groups, np.where(clear.any(axis=1), path[::_STEPS_PER_HOP], NOBODY), bool(speakers)
        )

    matches, holds = scores / typical.clip(min=0.1), np.arange(len(typical)) == path[:, None]
    support = _LOG_ODDS_PER_MATCH * (matches[holds].clip(max=1) - _NEUTRAL_MATCH)
    bounded = speech.clip(1e-4, 1 - 1e-4)
    supported = logistic(np.log(bounded / (1 - bounded)) + by_frame(support, len(speech)))
    of_others = np.where(holds, 0, matches)
    rivals: Ints = np.where(of_others.max(axis=1) > _RIVAL_MATCH, of_others.argmax(axis=1), NOBODY)
    return where_spoken(by_frame(path, len(speech)), supported), by_frame(rivals, len(speech))


def _regrouped(groups: list[Ints], voices: Ints, keep_all: bool) -> list[Ints]:
    """By the voice that has the floor in the middle of each window."""
    regrouped = [np.flatnonzero(voices == voice) for voice in range(len(groups))]
    if keep_all:
        return [new if len(new) else old for new, old in zip(regrouped, groups, strict=True)]
    return [group for group in regrouped if len(group) >= FEWEST_WINDOWS] or groups[:1]


def _by_step(cosines: Floats, spoken: Flags) -> Floats:
    """(steps, voices) from (windows, voices). Two windows cover each step, and the nearer counts for more."""
    later_share = np.sin(np.pi / 2 * (np.arange(_STEPS_PER_HOP) + 0.5) / _STEPS_PER_HOP) ** 2
    padded, counts = np.pad(cosines, ((0, 1), (0, 0))), np.pad(spoken, (0, 1))
    earlier, later = np.outer(counts[:-1], 1 - later_share), np.outer(counts[1:], later_share)
    sums = earlier[:, :, None] * padded[:-1, None] + later[:, :, None] * padded[1:, None]
    means: Floats = sums / np.maximum(earlier + later, 1e-6)[:, :, None]
    return means.reshape(-1, cosines.shape[1])
