"""Notices that a clip holds several voices. A glance at work that is already done clears most monologues."""

import math
from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ, frames_between
from workbench.engine.analysis.speech_detection import speech_probability
from workbench.engine.arrays import Flags, Floats
from workbench.engine.speakers.evidence import Evidence
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.scorers.adaptive.scorer import ADAPTIVE
from workbench.engine.speakers.scorers.encoder.compensation import MODEL, Compensation
from workbench.engine.speakers.scorers.encoder.embedding import embed_stretches, split_into_stretches
from workbench.engine.speakers.scorers.encoder.scorer import ENCODER
from workbench.engine.speakers.scorers.protocol import Segment
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns.activity import STEP_FRAMES
from workbench.engine.speakers.turns.by_encoder import EncoderSearch, by_window, clearly_spoken
from workbench.engine.speakers.turns.by_roster import RosterSearch, parts_by_frame, step_scores
from workbench.engine.speakers.turns.clustering import find_groups
from workbench.engine.speakers.turns.naming import Judge
from workbench.engine.speakers.turns.search import Search
from workbench.engine.speakers.turns.turn import Turn, talking_times_s

LEAST_VOICE_S, LEAST_VOICE_SHARE = 2.0, 0.1
"""A voice counts if it has both: a cough or a short question does not unmake a monologue."""

_SHORTEST_CLIP_FRAMES = 450
_FRAMES_AT_ONCE = 100 * STEP_FRAMES
_MOST_GLANCED_STRETCHES = 24
_GLANCED_LIKENESS = 1.05
_DOUBTFUL_PROBABILITY = 0.2
# Of the named person's score on their own speech. A wrong name does most harm where they speak least.
_UNLIKE_SCORE_SHARE, _VERY_UNLIKE_SCORE_SHARE = 0.1, -0.3
_ABOUT_HALF = 0.45


def several_voices(
    segment: Segment, evidence: Evidence, roster: Roster, method: Method, judge: Judge
) -> tuple[Turn, ...]:
    """The segment's turns if they are of several voices, and else none. The papers' methods notice none."""
    analysis, frames, scorers = segment.analysis, segment.frames, [each.key for each in method.scorers]
    search: Search
    if len(frames) < _SHORTEST_CLIP_FRAMES:
        return ()
    if ENCODER.key in scorers and _encoder_suspects(analysis, frames):
        search = EncoderSearch(analysis, judge, enrolled=roster.names)
    elif scorers == [ADAPTIVE.key] and _scores_suspect(evidence):
        search = RosterSearch(analysis, judge, None, roster, least_probability=_DOUBTFUL_PROBABILITY)
    else:
        return ()
    turns = search.run(frames, segment.jobs, segment.progress)
    counted = {name: np.zeros(len(frames), bool) for name in talking_times_s(turns)}
    for turn in turns:  # frames that the user has ruled out do not count
        rows = segment.rows(frames_between(turn.start_s, turn.stop_s, frames))
        counted[turn.speaker][rows] = evidence.weights[rows] > 0
    if not _are_several(int(each.sum()) for each in counted.values()):
        return ()
    return () if isinstance(search, RosterSearch) and _may_be_one(counted, evidence) else turns


def _may_be_one(counted: Mapping[str, Flags], evidence: Evidence) -> bool:
    """`adaptive` often fails to know a member, so an unknown voice must be plainly unlike the one named."""
    main, *others = counted.keys() & evidence.names
    if others:
        return False
    rest = np.any([rows for name, rows in counted.items() if name != main], axis=0)
    scores = evidence.scores_of(main)
    is_half = rest.sum() >= _ABOUT_HALF * (rest.sum() + counted[main].sum())
    most = _UNLIKE_SCORE_SHARE if is_half else _VERY_UNLIKE_SCORE_SHARE
    return bool(scores[rest].mean() > most * scores[counted[main]].mean())


def _are_several(frame_counts: Iterable[int]) -> bool:
    most, *others = sorted(frame_counts, reverse=True) or [0]
    least_frames = LEAST_VOICE_S * FRAME_RATE_HZ
    return max(others, default=0) >= least_frames and sum(others) >= LEAST_VOICE_SHARE * (most + sum(others))


def _scores_suspect(evidence: Evidence) -> bool:
    pieces = [slice(at, at + _FRAMES_AT_ONCE) for at in range(0, len(evidence.frames), _FRAMES_AT_ONCE)]
    scores = np.concatenate(
        [step_scores(evidence.scores_in(rows), evidence.weights[rows]) for rows in pieces]
    )
    parts = parts_by_frame(scores, evidence.speech.astype(np.float32))
    return _are_several((1.5 * np.bincount(parts[evidence.speech])).astype(int).tolist())


def _encoder_suspects(analysis: VoiceAnalysis, frames: range) -> bool:
    """Windows that are pooled from the stretches that were scored are free, though they blur the voices."""
    stretches = split_into_stretches(frames)
    glanced = stretches[:: math.ceil(len(stretches) / _MOST_GLANCED_STRETCHES)]
    shares = np.concatenate([_spoken_shares(analysis, each) for each in glanced])
    vectors = Compensation.of(analysis.models[MODEL]).whitened(by_window(shares))
    speech = np.concatenate([speech_probability(analysis, each) for each in glanced])
    return len(find_groups(clearly_spoken(vectors, speech), None, _GLANCED_LIKENESS)) > 1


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
