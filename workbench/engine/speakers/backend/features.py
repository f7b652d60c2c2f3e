"""All that a back end is told of a trial."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.analysis.speech_detection import clarity
from workbench.engine.arrays import Floats, Ints
from workbench.engine.speakers.methods import Method
from workbench.engine.speakers.scorers.blockwise import spoken_blocks
from workbench.engine.speakers.scorers.protocol import Scores, Segment

LEAST_SPEECH_S = 0.3
LEADERS = 4
"""The back end looks closely at so many: the first in the ranking, and a cohort of the next."""


@dataclass(frozen=True)
class TrialFeatures:
    """Named features of some trials. A scorer's own are named `<scorer>.<feature>`."""

    clip: Mapping[str, Floats]
    """Each (trials,): the recording condition."""
    people: Mapping[str, Floats]
    """Each (trials, people), in the order of the ranking where that is known."""

    @classmethod
    def joined(cls, parts: Sequence["TrialFeatures"]) -> "TrialFeatures":
        """The trials of all `parts`, which are about the same number of people."""
        clip = {name: np.concatenate([each.clip[name] for each in parts]) for name in parts[0].clip}
        people = {name: np.concatenate([each.people[name] for each in parts]) for name in parts[0].people}
        return cls(clip, people)


def is_of_enrolment(name: str) -> bool:
    """Whether a feature of people tells how their takes were recorded, and nothing of who spoke."""
    return ".enrolled_" in name


def counted_speech_s(segment: Segment, method: Method) -> float:
    """The speech that a decision would rest on, or 0 if that is under `LEAST_SPEECH_S`.

    It is the speech heard, or less if the weights rest on fewer frames (Kish's effective number).
    That is `(Σw)² / Σw²`, as R's `svyweight::eff_n` gives it after Kish (1965).
    """
    blocks = spoken_blocks(segment)
    if not blocks:
        return 0.0
    weights = np.concatenate([segment.weights_in(block) for block in blocks])
    heard_frames = sum(int(segment.speech_in(block).sum()) for block in blocks)
    effective_frames = float(weights.sum()) ** 2 / max(float(weights @ weights), 1e-30)
    speech_s = min(heard_frames, effective_frames) / FRAME_RATE_HZ
    # A weighted mean forgets how small its weights were, and CM is small all through a bark or a cry.
    weighted_s = float(segment.weights @ segment.speech) / FRAME_RATE_HZ
    too_faint = not method.relative_weights and weighted_s < LEAST_SPEECH_S
    return 0.0 if too_faint or speech_s < LEAST_SPEECH_S else speech_s


def gather_features(segment: Segment, method: Method, scored: Sequence[Scores], rows: Ints) -> TrialFeatures:
    """One trial's, for the roster's `rows`. The segment must hold enough speech."""
    blocks = spoken_blocks(segment)
    clarities = [clarity(segment.analysis, block) for block in blocks]
    clip = {
        "log_speech_s": np.log([counted_speech_s(segment, method)]),
        "clarity": np.average(clarities, weights=list(map(len, blocks)), keepdims=True),
    }
    people: dict[str, Floats] = {}
    for scorer, scores in zip(method.scorers, scored, strict=True):
        for name, values in scores.features_of(rows).items():
            (people if np.ndim(values) else clip)[f"{scorer.name}.{name}"] = np.array([values], np.float64)
    return TrialFeatures(clip, people)
