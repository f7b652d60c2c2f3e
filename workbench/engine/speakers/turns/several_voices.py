"""Notices that a clip holds several voices. A glance at work that is already done clears most monologues."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ, frames_between
from workbench.engine.analysis.speech_detection import speech_probability
from workbench.engine.arrays import Floats
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.scorers.adaptive.scorer import ADAPTIVE
from workbench.engine.speakers.scorers.encoder.compensation import MODEL, Compensation
from workbench.engine.speakers.scorers.encoder.embedding import embed_stretches, split_into_stretches
from workbench.engine.speakers.scorers.encoder.scorer import ENCODER
from workbench.engine.speakers.scorers.protocol import Segment
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns.by_eigenvoices import EigenvoiceSearch, voices_among
from workbench.engine.speakers.turns.by_encoder import EncoderSearch
from workbench.engine.speakers.turns.clustering import find_groups
from workbench.engine.speakers.turns.eigenvoices import eigenvoice_vectors
from workbench.engine.speakers.turns.naming import Judge, Verdict
from workbench.engine.speakers.turns.resegmentation import PLAINLY_ANOTHER_VOICE
from workbench.engine.speakers.turns.search import Search
from workbench.engine.speakers.turns.turn import Turn, new_voice_names
from workbench.engine.speakers.turns.windows import by_window, clearly_spoken, windows_ending_in

LEAST_VOICE_S, LEAST_VOICE_SHARE = 2.0, 0.1
"""A voice counts if it has both: a cough or a short question does not unmake a monologue."""

_SHORTEST_CLIP_FRAMES = 450
_MOST_GLANCED_STRETCHES = 24
_GLANCED_LIKENESS = 1.05
_DOUBTFUL_PROBABILITY = 0.1  # two voices that both lean so far towards one person do not unmake a monologue
# A name that rests on the lesser of two voices does most harm, so there less is enough to tell them apart.
_LESSER_VOICE_DISTANCE, _LESSER_VOICE_SHARE, _LIKELY_PROBABILITY = 0.25, 0.45, 0.7


def several_voices(
    segment: Segment, named: str | None, roster: Roster, method: Method, judge: Judge
) -> tuple[Turn, ...]:
    """The segment's turns if they are of several voices, and else none. The papers' methods notice none.

    `named` is who would get the name if there were one voice.
    """
    scorers = [each.key for each in method.scorers]
    if len(segment.frames) < _SHORTEST_CLIP_FRAMES:
        return ()
    if ENCODER.key in scorers and _encoder_suspects(segment.analysis, segment.frames):
        search = EncoderSearch(segment.analysis, judge, None, roster.names, _DOUBTFUL_PROBABILITY)
        return _if_several(search, segment)
    return _by_eigenvoices(segment, named, roster, judge) if scorers == [ADAPTIVE.key] else ()


def _if_several(search: Search, segment: Segment) -> tuple[Turn, ...]:
    turns = search.run(segment.frames, segment.jobs, segment.progress)
    most, *others = sorted(_counted_frames(turns, segment).values(), reverse=True) or [0]
    long_enough = max(others, default=0) >= LEAST_VOICE_S * FRAME_RATE_HZ
    return turns if long_enough and sum(others) >= LEAST_VOICE_SHARE * (most + sum(others)) else ()


def _counted_frames(turns: Iterable[Turn], segment: Segment) -> Counter[str]:
    """Of each voice. Frames that the user has ruled out do not count."""
    counted, counts = segment.weights > 0, Counter[str]()
    for turn in turns:
        rows = segment.rows(frames_between(turn.start_s, turn.stop_s, segment.frames))
        counts[turn.speaker] += int(counted[rows].sum())
    return counts


def _glanced(frames: range) -> list[range]:
    """The stretches of a short clip, or some that are spread over a long one."""
    stretches = split_into_stretches(frames)
    return stretches[:: math.ceil(len(stretches) / _MOST_GLANCED_STRETCHES)]


@dataclass(frozen=True)
class _NumberingSearch(EigenvoiceSearch):
    """Its voices are far enough apart for each to get a number."""

    enrolled: Collection[str] = ()

    def other_name(self, given: Collection[str]) -> str:
        return next(new_voice_names({*given, *self.enrolled}))


def _by_eigenvoices(segment: Segment, named: str | None, roster: Roster, judge: Judge) -> tuple[Turn, ...]:
    analysis, glanced = segment.analysis, _glanced(segment.frames)
    stretches = [segment.frames] if sum(map(len, glanced)) == len(segment.frames) else glanced
    vectors = np.concatenate(
        [eigenvoice_vectors(analysis, windows_ending_in(each, each)) for each in stretches]
    )
    speech = np.concatenate([by_window(speech_probability(analysis, each)) for each in stretches])

    def suspects(least_distance: float) -> bool:
        voices = voices_among(vectors, speech, least_distance)
        return voices is not None and len(voices.sizes) > 1

    def search(judge: Judge, least_distance: float, least_probability: float) -> Search:
        return _NumberingSearch(
            analysis, judge, None, least_distance, least_probability, enrolled=roster.names
        )

    def if_likely_named(excerpts: VoiceAnalysis) -> Verdict:
        verdict = judge(excerpts)
        is_likely = verdict.leader == named and verdict.confidence > _LIKELY_PROBABILITY
        return verdict._replace(speaker=named) if is_likely else verdict

    if suspects(PLAINLY_ANOTHER_VOICE) and (
        turns := _if_several(search(judge, PLAINLY_ANOTHER_VOICE, _DOUBTFUL_PROBABILITY), segment)
    ):
        return turns
    if not named or not suspects(_LESSER_VOICE_DISTANCE):
        return ()
    turns = _if_several(search(if_likely_named, _LESSER_VOICE_DISTANCE, _LIKELY_PROBABILITY), segment)
    counts = _counted_frames(turns, segment)
    return turns if 0 < counts[named] < _LESSER_VOICE_SHARE * counts.total() else ()


def _encoder_suspects(analysis: VoiceAnalysis, frames: range) -> bool:
    """Windows that are pooled from the stretches that were scored are free, though they blur the voices."""
    if ENCODER.network(analysis.models).head is None:
        return True  # its embeddings do not split among their frames
    glanced = _glanced(frames)
    shares = np.concatenate([_spoken_shares(analysis, each) for each in glanced])
    vectors = Compensation.of(analysis.models[MODEL]).whitened(by_window(shares))
    speech = np.concatenate([speech_probability(analysis, each) for each in glanced])
    return len(find_groups(vectors * clearly_spoken(by_window(speech))[:, None], None, _GLANCED_LIKENESS)) > 1


def _spoken_shares(analysis: VoiceAnalysis, stretch: range) -> Floats:
    """(frames, dimensions): each frame's share of the embedding, by its probability of speech."""
    network = ENCODER.network(analysis.models)
    vectors = np.zeros((len(stretch), len(network.fingerprint)), np.float32)
    weigh = partial(speech_probability, analysis)
    for embedded in embed_stretches(network, analysis, stretch, weigh, with_shares=True):
        if shares := embedded.shares:
            rows = shares.frames - stretch.start
            vectors[rows] = shares.vectors[shares.rows] * embedded.weights[rows, None]
    return vectors
