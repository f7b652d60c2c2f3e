"""What every method returns: a score for each frame and speaker, and a weight for each frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.engine.analysis.blocks import join, split_into_blocks
from workbench.engine.arrays import Floats
from workbench.engine.progress import Progress, steps
from workbench.engine.speakers.enrolment import Roster
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.setup import VoiceAnalysis


@dataclass(frozen=True)
class Evidence:
    names: tuple[str, ...]
    frames: range
    scores: Floats
    """(frames, speakers); higher is more alike."""
    weights: Floats

    @cached_property
    def totals(self) -> Floats:
        """Each speaker's weighted mean score (Fujihara et al., Eq. 12), or zeros if no frame counts.

        Dividing by the weights' sum, where the paper divides by the frame count, keeps the ranking.
        """
        totals: Floats = self.weights @ self.scores / max(float(self.weights.sum()), 1e-30)
        return totals.astype(np.float64)


def gather_evidence(
    analysis: VoiceAnalysis, frames: range, roster: Roster, method: Method, progress: Progress
) -> Evidence:
    scores, weights = [], []
    for block, _ in steps(split_into_blocks(frames), progress):
        scores.append(method.family.score(analysis, block, roster.models))
        weights.append(method.weigh(analysis, block))
    return Evidence(roster.names, frames, join(scores), join(weights))
