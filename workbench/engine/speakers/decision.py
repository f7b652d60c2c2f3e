"""From evidence to an outcome."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.analysis.pipeline import Analysis
from workbench.engine.arrays import Floats
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.backend.features import (
    LEADERS,
    TrialFeatures,
    counted_speech_s,
    gather_features,
)
from workbench.engine.speakers.backend.store import find_backend
from workbench.engine.speakers.evidence import (
    Evidence,
    combine,
    require_numbers,
    score_segment,
    weighted_segment,
)
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.registry import method_named
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.scorers.protocol import Segment
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns.naming import Judge, Verdict
from workbench.engine.speakers.turns.several_voices import several_voices
from workbench.engine.speakers.turns.turn import Turn
from workbench.engine.support.parallel import one_blas_thread
from workbench.engine.support.progress import Progress, ignore_progress, part_of

Decision = Literal["identified", "ambiguous", "unknown", "too_little_speech"]
Reason = Literal[
    "no_speech", "too_short", "too_noisy", "no_match", "two_alike", "several_voices", "not_calibrated"
]

_SERIOUS_RIVAL_PROBABILITY = 0.15
_SURELY_NOBODY_PROBABILITY = 0.9
_LEAST_HEARD_S = 0.1
_AMPLE_SPEECH_S = 2.0
_NOISY_CLARITY = 1.0
_SCORING_SHARE = 0.7


class Candidate(NamedTuple):
    """A place in the ranking."""

    speaker: str
    score: float


@dataclass(frozen=True, repr=False)
class Identification:
    """Who spoke in a segment, and what that answer rests on."""

    method: str
    decision: Decision
    reason: Reason | None
    """Why nobody was named."""
    ranking: tuple[Candidate, ...]
    """Best first. Empty where no frame counted."""
    evidence: Evidence
    probabilities: tuple[float, ...] = ()
    """That each in `ranking` spoke. Empty with too little speech or several voices, or if not calibrated."""
    named_below: float = -math.inf
    """The strictness below which the first gets the name: minus infinity if at none."""
    voices: tuple[Turn, ...] = ()
    """Who spoke when, if the reason is `several_voices`."""

    def __repr__(self) -> str:
        outcome = self.speaker or f"{self.decision}, {self.reason}"
        return f"Identification({outcome}; by '{self.method}' on {self.speech_s:.1f} s of speech)"

    @property
    def speaker(self) -> str | None:
        """The name, if one was given."""
        return self.ranking[0].speaker if self.decision == "identified" else None

    @property
    def confidence(self) -> float | None:
        """The probability that the first in the ranking is the one who spoke."""
        return self.probabilities[0] if self.probabilities else None

    @property
    def nobody_probability(self) -> float | None:
        """That the one who spoke is not enrolled."""
        return max(1 - sum(self.probabilities), 0.0) if self.probabilities else None

    @property
    def margin(self) -> float | None:
        """The best score less the second best."""
        return self.ranking[0].score - self.ranking[1].score if len(self.ranking) > 1 else None

    @property
    def speech_s(self) -> float:
        """The speech that was heard."""
        return self.evidence.speech_s


@one_blas_thread()
def identify(
    analysis: VoiceAnalysis,
    roster: Roster,
    *,
    method: str | Method | None = None,
    frames: range | None = None,
    one_voice: bool = False,
    jobs: int = 1,
    progress: Progress = ignore_progress,
) -> Identification:
    """Who speaks in a signal.

    Args:
        analysis: The result of `setup.analyse(samples)`.
        roster: The enrolled people.
        method: One that the roster serves; by default the one that it was enrolled for.
        frames: A stretch of the 10 ms frame grid; by default the whole signal.
        one_voice: Take it that one person speaks, and do not listen for several.
        jobs: The threads to use.
        progress: Hears the share that is done.
    """
    chosen = _checked_method(analysis, roster, method)
    analysis = replace(analysis, f0_from_clean=chosen.needs == "clean")
    frames = analysis.frames if frames is None else frames
    whole = Segment(analysis, frames, jobs=jobs, progress=part_of(progress, 0, _SCORING_SHARE))
    segment = weighted_segment(whole, roster, chosen)
    scored = score_segment(segment, roster, chosen)
    backend = find_backend(chosen, analysis.models)
    enough_speech = counted_speech_s(segment, chosen) > 0

    trust = np.ones(len(scored))
    if backend and enough_speech:
        trust = backend.trust(gather_features(segment, chosen, scored, np.zeros(0, np.intp)))[0]
    evidence = combine(segment, roster.names, scored, trust)
    order = np.argsort(-evidence.totals, kind="stable") if evidence.weights.any() else np.zeros(0, np.intp)
    ranking = tuple(Candidate(roster.names[row], float(evidence.totals[row])) for row in order.tolist())
    if not enough_speech:
        reason: Reason = "no_speech" if evidence.speech_s < _LEAST_HEARD_S else "too_short"
        return Identification(chosen.name, "too_little_speech", reason, ranking, evidence)
    if backend is None:
        return Identification(chosen.name, "unknown", "not_calibrated", ranking, evidence)

    features = gather_features(segment, chosen, scored, order[:LEADERS])
    logits = trust @ np.stack([each.totals[order] for each in scored])
    (probabilities,) = backend.probabilities(features, logits[None])
    require_numbers(probabilities)
    threshold = float(backend.naming_log_odds(features, logits[None])[0])
    decision, named_below = decide(probabilities, threshold, analysis.parameters.decision.strictness)
    if not one_voice:
        listening = segment.reporting_to(part_of(progress, _SCORING_SHARE, 1))
        named = ranking[0].speaker if decision == "identified" else None
        if voices := several_voices(listening, named, roster, chosen, _judge(roster, chosen)):
            return Identification(
                chosen.name, "ambiguous", "several_voices", ranking, evidence, voices=voices
            )
    why_not = _reason(decision, probabilities, features, evidence)
    as_floats = tuple(probabilities.tolist())
    return Identification(chosen.name, decision, why_not, ranking, evidence, as_floats, named_below)


def judge_for(analysis: VoiceAnalysis, roster: Roster, method: str | Method | None) -> Judge:
    """What the search for turns asks who each voice is."""
    chosen = _checked_method(analysis, roster, method)
    if chosen.needs:
        raise WorkbenchError(f"The method '{chosen.name}' is an upper bound, and cannot name turns.")
    return _judge(roster, chosen)


def _judge(roster: Roster, method: Method) -> Judge:
    def judge(excerpts: VoiceAnalysis) -> Verdict:
        found = identify(excerpts, roster, method=method, one_voice=True)
        if found.confidence is None:
            return Verdict(None, None, 0.0)
        return Verdict(found.speaker, found.ranking[0].speaker, found.confidence)

    return judge


def decide(probabilities: Floats, naming_log_odds: float, strictness: float) -> tuple[Decision, float]:
    """The outcome for (people,) probabilities, best first, and the strictness below which it is a name.

    Each step of strictness adds 1 to the back end's `naming_log_odds`. At none is a leader named who more
    likely did not speak than did.
    """
    threshold, first = naming_log_odds + strictness, log_odds(float(probabilities[0]))
    named_below = first - naming_log_odds if first > 0 else -math.inf
    if named_below > strictness:
        return "identified", named_below
    one_of_two = log_odds(float(probabilities[:2].sum())) > max(threshold, 0)
    has_rival = len(probabilities) > 1 and probabilities[1] >= _SERIOUS_RIVAL_PROBABILITY
    return "ambiguous" if one_of_two and has_rival else "unknown", named_below


def _reason(
    decision: Decision, probabilities: Floats, features: TrialFeatures, evidence: Evidence
) -> Reason | None:
    if decision == "identified":
        return None
    if decision == "ambiguous":
        return "two_alike"
    if 1 - probabilities.sum() >= _SURELY_NOBODY_PROBABILITY:
        return "no_match"
    # Noise hides speech, and a clip with no pause looks noisy, so the clip's own length comes first.
    if len(evidence.frames) / FRAME_RATE_HZ < _AMPLE_SPEECH_S:
        return "too_short"
    if features.clip["clarity"][0] < _NOISY_CLARITY:
        return "too_noisy"
    return "too_short" if evidence.speech_s < _AMPLE_SPEECH_S else "no_match"


def log_odds(probability: float) -> float:
    """Natural, and finite even at 0 and 1."""
    bounded = min(max(probability, 1e-12), 1 - 1e-12)
    return math.log(bounded / (1 - bounded))


def _checked_method(analysis: VoiceAnalysis, roster: Roster, method: str | Method | None) -> Method:
    if not isinstance(analysis, Analysis):
        raise WorkbenchError(
            f"This identify takes setup.analyse(samples), not a {type(analysis).__name__}."
            " workbench.identify takes a path or an array."
        )
    if not isinstance(roster, Roster):
        raise WorkbenchError(f"Identifying takes a roster from enrol(), not a {type(roster).__name__}.")
    chosen = method_named(method or roster.method)
    if not roster.names:
        raise WorkbenchError("No one is enrolled yet.")
    if not roster.serves(chosen):
        raise WorkbenchError(f"This roster was not enrolled for the method '{chosen.name}'.")
    if chosen.needs and getattr(analysis, chosen.needs) is None:
        unknown = {"clean": "the speech without its noise", "true_speaker": "the true speaker"}[chosen.needs]
        raise WorkbenchError(f"The method '{chosen.name}' is an upper bound, and needs {unknown}.")
    return chosen
