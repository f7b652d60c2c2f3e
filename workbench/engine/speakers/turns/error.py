"""The diarisation error of turns against reference turns, and where it lies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.engine.arrays import Flags, Floats
from workbench.engine.speakers.turns.timeline import Span, covered, edges_of, spans_of, speaking
from workbench.engine.speakers.turns.turn import Turn

FORGIVEN_S = 0.25
"""On either side of each boundary of the reference."""

Fault = Literal["missed", "false alarm", "confusion"]


@dataclass(frozen=True)
class DiarisationError:
    """All times count each voice, so a second in which two people speak is two seconds of speech."""

    speech_s: float
    """The reference's speech that is scored."""
    missed_s: float
    """Speech for which too few voices were found."""
    false_alarm_s: float
    """Voices found beyond those that speak."""
    confusion_s: float
    """Speech that was given to the wrong voice."""
    matches: Mapping[str, str]
    """For each voice that was found, the reference's speaker that it counts as, if any."""
    places: Mapping[Fault, tuple[Span, ...]]
    """Where each kind of error lies, as starts and stops in seconds."""

    @property
    def rate(self) -> float:
        """The three errors as a share of the speech. It can pass 1, and is 1 for any error in no speech."""
        wrong_s = self.missed_s + self.false_alarm_s + self.confusion_s
        return wrong_s / self.speech_s if self.speech_s else float(wrong_s > 0)

    def __str__(self) -> str:
        return (
            f"Diarisation error {self.rate:.1%} of {self.speech_s:.1f} s: {self.missed_s:.1f} s missed,"
            f" {self.false_alarm_s:.1f} s false alarm, {self.confusion_s:.1f} s confusion"
        )


def diarisation_error(
    turns: Sequence[Turn], reference: Sequence[Turn], forgiven_s: float = FORGIVEN_S
) -> DiarisationError:
    """Score `turns`, with overlap counted.

    Voices are paired with the reference's speakers so that the error is least. But if the reference
    names any enrolled person, enrolled people pair only with themselves, so a wrong name is an error.

    Args:
        turns: What was found.
        reference: Who really spoke.
        forgiven_s: The time on either side of each boundary of the reference that is not scored.
    """
    boundaries_s = edges_of(reference).tolist()
    collars = [(boundary_s - forgiven_s, boundary_s + forgiven_s) for boundary_s in boundaries_s]
    edges_s = edges_of([*turns, *reference], collars)
    scored = ~covered(collars, edges_s)
    lengths_s = np.diff(edges_s) * scored  # (pieces,)
    voices, found = speaking(turns, edges_s)
    speakers, true = speaking(reference, edges_s)

    shared_s = (found * lengths_s) @ true.T  # (voices, speakers)
    pairs = best_pairs(shared_s * _may_pair(voices, speakers, turns, reference))
    right_count = np.zeros(len(lengths_s), int)
    for voice, speaker in pairs.items():
        right_count += found[voice] & true[speaker]

    found_count, true_count = found.sum(axis=0), true.sum(axis=0)
    counts: dict[Fault, Floats] = {
        "missed": np.maximum(true_count - found_count, 0),
        "false alarm": np.maximum(found_count - true_count, 0),
        "confusion": np.minimum(found_count, true_count) - right_count,
    }
    return DiarisationError(
        speech_s=float(true_count @ lengths_s),
        missed_s=float(counts["missed"] @ lengths_s),
        false_alarm_s=float(counts["false alarm"] @ lengths_s),
        confusion_s=float(counts["confusion"] @ lengths_s),
        matches={voices[voice]: speakers[speaker] for voice, speaker in pairs.items()},
        places={fault: spans_of((count > 0) & scored, edges_s) for fault, count in counts.items()},
    )


def best_pairs(shared_s: Floats) -> dict[int, int]:
    """A column for each row, none twice, so that the most time is shared. Pairs that share none are left."""
    from scipy.optimize import linear_sum_assignment  # kept off the start-up path

    rows, columns = linear_sum_assignment(shared_s, maximize=True)
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {row: column for row, column in pairs if shared_s[row, column] > 0}


def _may_pair(
    voices: Sequence[str], speakers: Sequence[str], turns: Sequence[Turn], reference: Sequence[Turn]
) -> Flags:
    """(voices, speakers)"""
    named = {turn.speaker for turn in reference if turn.enrolled}
    if named:
        named |= {turn.speaker for turn in turns if turn.enrolled}
    allowed = [[voice == other or named.isdisjoint((voice, other)) for other in speakers] for voice in voices]
    return np.array(allowed, bool).reshape(len(voices), len(speakers))
