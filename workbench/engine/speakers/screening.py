"""Finds the stretches of one person's takes that are someone else's, so that no model learns that voice.

The takes are cut into pieces of a few seconds. Quick vectors find the half that agrees best, and the
pieces that lie far from it. Only those are then tried against a model of that half, as any clip would be.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.arrays import Floats, Ints, unit
from workbench.engine.speakers.decision import identify, log_odds
from workbench.engine.speakers.registry import method_named
from workbench.engine.speakers.roster import Roster, speaker_model
from workbench.engine.speakers.scorers.adaptive.scorer import ADAPTIVE, as_calibrated
from workbench.engine.speakers.scorers.encoder.embedding import split_into_stretches
from workbench.engine.speakers.scorers.encoder.scorer import ENCODER
from workbench.engine.speakers.scorers.protocol import Scorer, Segment, with_weights

_FEWEST_PIECES = 3  # of two that differ, nothing says which is the person's
_LEAST_PIECE_FRAMES = FRAME_RATE_HZ
_MOST_CORE_PIECES = 12
_SUSPECT_LIKENESS = 0.8  # as a share of the likeness within the core
_OTHER_VOICE_LOG_ODDS = -1.0


class Piece(NamedTuple):
    """A stretch of one of a person's takes."""

    take: int
    frames: range


def other_voices(takes: Sequence[Segment], scorer: Scorer) -> list[Piece]:
    """The pieces to leave out of `scorer`'s model. `adaptive` judges for all but the encoder."""
    segments = {piece: replace(takes[piece.take], frames=piece.frames) for piece in pieces_of(takes)}
    pieces = [piece for piece, each in segments.items() if each.weights.sum() >= _LEAST_PIECE_FRAMES]
    if len(pieces) < _FEWEST_PIECES:
        return []
    judge, method = (ENCODER, "neural") if scorer.key == ENCODER.key else (ADAPTIVE, "adaptive")
    core, suspects = _core_and_suspects(unit(np.stack([judge.embed(segments[each]) for each in pieces])))
    if not len(suspects):
        return []
    own = speaker_model(judge, [segments[pieces[row]] for row in core[:_MOST_CORE_PIECES].tolist()])
    roster = Roster(method_named(method), ("",), ({judge.name: own},))
    return [pieces[row] for row in suspects.tolist() if _is_another_voice(segments[pieces[row]], roster)]


def pieces_of(takes: Sequence[Segment]) -> list[Piece]:
    """Of about 5 s. They are those that the encoder sees, so it need not run again."""
    return [
        Piece(number, part) for number, take in enumerate(takes) for part in split_into_stretches(take.frames)
    ]


def without(takes: Sequence[Segment], pieces: Sequence[Piece]) -> list[Segment]:
    """The takes, with no weight in `pieces`."""
    weights = [take.weights.copy() for take in takes]
    for number, frames in pieces:
        weights[number][takes[number].rows(frames)] = 0
    return [with_weights(take.analysis, take.frames, own) for take, own in zip(takes, weights, strict=True)]


def _core_and_suspects(vectors: Floats) -> tuple[Ints, Ints]:
    """Rows of (pieces, dimensions) unit vectors: the half that is most alike, and those far from it."""
    likeness = vectors @ vectors.T
    core_size = len(vectors) // 2 + len(vectors) % 2
    nearest = np.argsort(-likeness, axis=1, kind="stable")[:, :core_size]
    core = nearest[np.take_along_axis(likeness, nearest, axis=1).sum(axis=1).argmax()]
    within = np.median(likeness[np.ix_(core, core)][~np.eye(core_size, dtype=bool)])
    outside = np.setdiff1d(np.arange(len(vectors)), core)
    return core, outside[likeness[np.ix_(outside, core)].mean(axis=1) < _SUSPECT_LIKENESS * within]


def _is_another_voice(piece: Segment, roster: Roster) -> bool:
    # A stored model must not depend on settings that are only for ranking.
    found = identify(as_calibrated(piece.analysis), roster, frames=piece.frames, one_voice=True)
    return found.confidence is not None and log_odds(found.confidence) < _OTHER_VOICE_LOG_ODDS
