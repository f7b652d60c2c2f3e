"""Every trial's score for every enrolled person, and the curves that follow from them with no back end."""

from dataclasses import dataclass

import numpy as np

from workbench.engine.arrays import Flags, Floats
from workbench.engine.study.experiments.description import CellPlan
from workbench.engine.study.experiments.metrics import DetCurve, det_curve
from workbench.engine.study.experiments.result import Result
from workbench.engine.study.experiments.trials import unpack_scores


@dataclass(frozen=True)
class CellScores:
    """The `Trial.scores` of one cell."""

    scores: Floats
    """(trials, people on the roster)."""
    is_speaker: Flags
    """(trials, people): who spoke. A stranger's row has no one."""

    def verification_curve(self) -> DetCurve | None:
        """Each clip against each person is a trial: a target if they spoke. None without both kinds."""
        targets, nontargets = self.scores[self.is_speaker], self.scores[~self.is_speaker]
        return det_curve(targets, nontargets) if len(targets) and len(nontargets) else None

    def open_set_curve(self) -> DetCurve | None:
        """Over thresholds on a clip's best score. The wrong leader is a miss. None without both kinds."""
        best, enrolled = self.scores.max(axis=1), self.is_speaker.any(axis=1)
        if enrolled.all() or not enrolled.any():
            return None
        leads = self.is_speaker[np.arange(len(best)), self.scores.argmax(axis=1)]
        return det_curve(np.where(leads, best, -np.inf)[enrolled], best[~enrolled])


def read_scores(result: Result, plan: CellPlan) -> CellScores | None:
    """None before the first trial, and for trials of release 0.2.0, which kept only their best scores."""
    if not result.keeps_scores:
        return None
    query = "SELECT speaker, rival, scores FROM trials WHERE cell = :cell AND scores NOT NULL"
    if not (rows := result.select(query, plan)):
        return None
    is_speaker = {
        (speaker, rival): np.array(
            [name == speaker for name in result.experiment.roster_names(speaker, rival)]
        )
        for speaker, rival in {row[:2] for row in rows}
    }
    return CellScores(
        np.stack([unpack_scores(packed) for *_, packed in rows]),
        np.stack([is_speaker[row[:2]] for row in rows]),
    )
