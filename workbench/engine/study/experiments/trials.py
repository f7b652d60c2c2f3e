"""What a worker does. It is handed samples and models, so it needs none of the caller's files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.analysis.usable import usable_truth
from workbench.engine.arrays import Floats
from workbench.engine.speakers.decision import Candidate, Identification, identify
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.scorers.cepstral import CepstralScorer
from workbench.engine.speakers.setup import Setup, VoiceAnalysis
from workbench.engine.study.experiments.metrics import seconds_until_right

KEPT_CANDIDATES = 5
_SCORE_TYPE = "<f4"


class Trial(NamedTuple):
    """One clip against a roster, in one cell. The fields are the columns of a result file's `trials`."""

    cell: str
    probe: int
    rival: str
    speaker: str
    stranger: bool
    leader: str | None
    """None where no frame counted, which is an error like any other."""
    decision: str
    named_below: float
    confidence: float | None
    p1: float | None
    used_s: float
    """The length of the frames that had any weight."""
    ranking: tuple[Candidate, ...]
    place: int | None = None
    """Of the true speaker, from 1."""
    p2_s: float | None = None
    usable_frames: int = 0
    """Those that the true speaker's model scores best (Iyer et al., Eq. 1)."""
    usable_kept: int = 0
    unusable_frames: int = 0
    unusable_dropped: int = 0
    scores: bytes | None = None
    """Everyone's, in the roster's order, for `unpack_scores`. Release 0.2.0 did not keep them."""

    @property
    def right(self) -> bool:
        """The true speaker leads, or a stranger gets no name."""
        return self.decision != "identified" if self.stranger else self.leader == self.speaker


class Question(NamedTuple):
    """One trial to run on a presentation. `cell` is its cell's key, and a `rival` of "" is everyone."""

    cell: str
    method: str
    classifiers: str | None
    """The key in `Bench.classifiers`, if the cell has its own."""
    rival: str


@dataclass(frozen=True)
class Presentation:
    """One mixture, and every trial that hears it."""

    probe: int
    speaker: str
    clean: Floats
    mixture: Floats
    questions: Sequence[Question]


@dataclass(frozen=True)
class Bench:
    """The models that every trial of a run needs."""

    setup: Setup
    rosters: Mapping[str, Roster]
    """By the method's name. Each carries its method, so a worker need not have heard of it."""
    classifiers: Mapping[str | None, TrainedModels]


def run_trials(presentations: Sequence[Presentation], bench: Bench) -> list[Trial]:
    """Every question of every presentation, in order."""
    trials = []
    for heard in presentations:
        # Copies of an analysis share its cache, so each stage is computed once for all the methods.
        shared = replace(bench.setup.analyse(heard.mixture), clean=heard.clean, true_speaker=heard.speaker)
        for question in heard.questions:
            analysis = replace(shared, models=bench.classifiers.get(question.classifiers, shared.models))
            roster = bench.rosters[question.method]
            if question.rival:
                roster = roster.only((heard.speaker, question.rival))
            trials.append(_judge(analysis, roster, heard, question))
    return trials


def unpack_scores(packed: bytes) -> Floats:
    """(people,): a trial's `scores`. They are minus infinity if no frame counted."""
    return np.frombuffer(packed, _SCORE_TYPE)


def _comparable_scores(found: Identification, roster: Roster) -> Floats:
    """Scores that one threshold can serve across clips.

    The papers' likelihoods and distances shift with the clip, so each has the others' mean taken off.
    """
    totals = found.evidence.totals
    if not found.ranking:
        return np.full(len(totals), -np.inf)
    if len(totals) > 1 and all(isinstance(each, CepstralScorer) for each in roster.method.scorers):
        others_mean: Floats = (totals.sum() - totals) / (len(totals) - 1)
        return totals - others_mean
    return totals


def _judge(analysis: VoiceAnalysis, roster: Roster, heard: Presentation, question: Question) -> Trial:
    found = identify(analysis, roster)
    evidence = found.evidence
    order = [candidate.speaker for candidate in found.ranking]
    kept = evidence.weights > 0
    trial = Trial(
        cell=question.cell,
        probe=heard.probe,
        rival=question.rival,
        speaker=heard.speaker,
        stranger=heard.speaker not in roster.names,
        leader=order[0] if order else None,
        decision=found.decision,
        named_below=found.named_below,
        confidence=found.confidence,
        p1=found.margin,
        used_s=int(kept.sum()) / FRAME_RATE_HZ,
        ranking=found.ranking[:KEPT_CANDIDATES],
        scores=_comparable_scores(found, roster).astype(_SCORE_TYPE).tobytes(),
    )
    if trial.stranger:
        return trial
    audible = analysis.audible(analysis.frames)
    usable = usable_truth(-evidence.scores, roster.names.index(heard.speaker))[audible]
    kept = kept[audible]
    return trial._replace(
        place=order.index(heard.speaker) + 1 if order else None,
        p2_s=seconds_until_right(evidence, heard.speaker),
        usable_frames=int(usable.sum()),
        usable_kept=int((usable & kept).sum()),
        unusable_frames=int((~usable).sum()),
        unusable_dropped=int((~usable & ~kept).sum()),
    )
