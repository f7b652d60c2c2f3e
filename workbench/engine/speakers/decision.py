"""From evidence to an outcome."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.errors import WorkbenchError
from workbench.engine.progress import Progress, ignore_progress
from workbench.engine.speakers.enrolment import Roster
from workbench.engine.speakers.evidence import Evidence, gather_evidence
from workbench.engine.speakers.methods import DEFAULT_METHOD, method_named
from workbench.engine.speakers.setup import VoiceAnalysis

Decision = Literal["identified", "ambiguous", "unknown", "too_little_speech"]

LEAST_SPEECH_S = 0.2


class Candidate(NamedTuple):
    speaker: str
    score: float


@dataclass(frozen=True)
class Identification:
    method: str
    decision: Decision
    ranking: tuple[Candidate, ...]
    """Best first. Empty where no frame counted."""
    speech_s: float
    confidence: float | None
    """The probability that the first in the ranking is the one who spoke."""
    evidence: Evidence

    @property
    def speaker(self) -> str | None:
        return self.ranking[0].speaker if self.decision == "identified" else None

    @property
    def margin(self) -> float | None:
        """The best score less the second best."""
        return self.ranking[0].score - self.ranking[1].score if len(self.ranking) > 1 else None


def identify(
    analysis: VoiceAnalysis,
    roster: Roster,
    *,
    method: str = DEFAULT_METHOD,
    frames: range | None = None,
    progress: Progress = ignore_progress,
) -> Identification:
    """Who speaks in `frames`, or in the whole signal."""
    chosen = method_named(method)
    if not roster.names:
        raise WorkbenchError("No one is enrolled yet.")
    if roster.family.name != chosen.family.name:
        raise WorkbenchError(f"This roster was not enrolled for the method '{method}'.")
    frames = analysis.frames if frames is None else frames
    evidence = gather_evidence(analysis, frames, roster, chosen, progress)
    if not np.isfinite(evidence.totals).all():  # argmax over NaN would name the first speaker
        raise WorkbenchError("A score is not a number, so no one is named: a model or the audio is damaged.")
    speech_s = int(analysis.pitch(frames).voiced.sum()) / FRAME_RATE_HZ
    order = np.argsort(-evidence.totals, kind="stable") if evidence.weights.any() else []
    ranking = tuple(Candidate(roster.names[index], float(evidence.totals[index])) for index in order)
    decision: Decision = "identified" if ranking and speech_s >= LEAST_SPEECH_S else "too_little_speech"
    return Identification(method, decision, ranking, speech_s, None, evidence)
