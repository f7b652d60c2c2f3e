"""What every method's ranking rests on: a score for each frame and speaker, and a weight for each frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.engine.analysis.blocks import BLOCK_FRAMES
from workbench.engine.analysis.edits import with_forced_labels
from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.analysis.usable import usable_truth
from workbench.engine.arrays import Flags, Floats
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.limits import check_score_count
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.scorers.protocol import Scores, Segment
from workbench.engine.speakers.scorers.score_table import ScoreTable, Speakers
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.support.progress import steps


@dataclass(frozen=True, repr=False)
class Evidence:
    """How each frame counted for each speaker."""

    names: tuple[str, ...]
    frames: range
    totals: Floats
    """(speakers,): the scores of the ranking. They are the means of `scores` under `weights`."""
    terms: tuple[tuple[float, Floats | ScoreTable], ...]
    """For each scorer, a factor and its (frames, speakers) scores. `scores` is the sum of their products."""
    weights: Floats
    """(frames,)."""
    speech: Flags
    """(frames,): where a voice is heard, whatever the method."""
    by_frame: bool = True
    """False where no scorer can split its score, so that every frame is given the total."""

    def __repr__(self) -> str:
        return f"Evidence({len(self.frames)} frames, {len(self.names)} speakers)"

    @cached_property
    def scores(self) -> Floats:
        """(frames, speakers); higher is more alike. An hour among 300 takes 432 MB, unlike `scores_in`."""
        scores = np.empty((len(self.frames), len(self.names)), np.float32)
        for start in range(0, len(scores), BLOCK_FRAMES):
            rows = slice(start, start + BLOCK_FRAMES)
            scores[rows] = self.scores_in(rows)
        return scores

    def scores_in(self, rows: slice, speakers: Speakers = slice(None)) -> Floats:
        """`scores[rows, speakers]`."""
        return np.sum([factor * each[rows, speakers] for factor, each in self.terms], axis=0)

    def scores_of(self, name: str) -> Floats:
        """(frames,): one speaker's `scores`."""
        return self.scores_in(slice(None), self.names.index(name))

    @property
    def speech_s(self) -> float:
        """The speech that was heard."""
        return int(self.speech.sum()) / FRAME_RATE_HZ


def weighted_segment(segment: Segment, roster: Roster, method: Method) -> Segment:
    """`segment` under the method's frame weights, with the user's forced labels laid over them."""

    def weigh(analysis: VoiceAnalysis, block: range) -> Floats:
        weights = method.weigh(analysis, block)
        if method.needs == "true_speaker":
            weights = weights * _truly_usable(Segment(analysis, block), roster, method)
        return with_forced_labels(analysis.edits, block, weights)

    return replace(segment, weigh=weigh)


def score_segment(segment: Segment, roster: Roster, method: Method) -> list[Scores]:
    """Each scorer's scores, checked, since they may come from outside."""
    check_score_count(len(segment.frames), len(roster.names) * len(method.scorers))
    scored = []
    for scorer, step in steps(method.scorers, segment.progress):
        scores = scorer.score(segment.reporting_to(step), roster.models_for(scorer))
        if not isinstance(scores, Scores) or np.shape(scores.totals) != (len(roster.names),):
            raise WorkbenchError(
                f"The scorer '{scorer.name}' must return Scores with a total for each person."
            )
        require_numbers(scores.totals)
        scored.append(scores)
    return scored


def combine(segment: Segment, names: tuple[str, ...], scored: Sequence[Scores], trust: Floats) -> Evidence:
    """The evidence of one scorer as it is, or of several summed with the (scorers,) factors `trust`."""
    shape = len(segment.frames), len(names)
    each_by_frame = [
        np.broadcast_to(each.totals.astype(np.float32), shape)
        if each.frame_scores is None
        else each.frame_scores
        for each in scored
    ]
    factors = trust if len(scored) > 1 else np.ones(1)
    totals = factors @ np.stack([each.totals for each in scored])
    terms = tuple(zip(factors.tolist(), each_by_frame, strict=True))
    by_frame = any(each.frame_scores is not None for each in scored)
    return Evidence(names, segment.frames, totals, terms, segment.weights, segment.speech, by_frame)


def require_numbers(scores: Floats) -> None:
    """Refuse NaN, over which argmax would name the first speaker."""
    if not np.isfinite(scores).all():
        raise WorkbenchError("A score is not a number, so no one is named: a model or the audio is damaged.")


def _truly_usable(segment: Segment, roster: Roster, method: Method) -> Flags:
    """No frame of a stranger is."""
    speaker, scorer = segment.analysis.true_speaker, method.scorers[0]
    scores = scorer.score(segment, roster.models_for(scorer)).frame_scores
    if speaker not in roster.names or scores is None:
        return np.zeros(len(segment.frames), bool)
    return usable_truth(-np.asarray(scores), roster.names.index(speaker))
