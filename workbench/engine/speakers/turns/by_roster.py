"""Finds the enrolled people without the encoder, from the adaptive scorer's frame scores."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.engine.analysis.blocks import join, split_into_blocks
from workbench.engine.arrays import Floats, Ints
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.scorers.adaptive.noise_estimate import frame_weights
from workbench.engine.speakers.scorers.adaptive.scorer import ADAPTIVE
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns.activity import (
    NOBODY,
    STEP_FRAMES,
    Activity,
    by_frame,
    by_step,
    runs_by_voice,
    turns_of,
    where_spoken,
)
from workbench.engine.speakers.turns.decoding import best_path
from workbench.engine.speakers.turns.naming import Judge, Verdict, judge_voice
from workbench.engine.speakers.turns.search import Floor, Search
from workbench.engine.speakers.turns.turn import UNKNOWN
from workbench.engine.support.progress import Progress, steps

_CHANGE_COST = 2.0
_SMOOTHING_STEPS = 9
_TYPICAL_QUANTILE, _WEAK_SHARE = 0.7, 0.4
_LEAST_JUDGED_FRAMES = 100
_RIVAL_REACH_FRAMES = 80


@dataclass(frozen=True)
class RosterSearch(Search):
    """Gives each stretch to the person whom it resembles most, and lets `judge` say if it is theirs.

    A stranger also resembles someone most. So a person's stretches are parted into those that score about as
    well as their best and those that score much worse, and the two parts are judged apart.
    """

    analysis: VoiceAnalysis
    judge: Judge
    speakers: int | None
    roster: Roster
    least_probability: float = 0.5
    """Once someone is known to be there, a part that is this likely to be theirs is given to them."""

    def cues(self, part: range, frames: range) -> Floats:
        """(steps, people) mean scores."""
        models = self.roster.models_for(ADAPTIVE)
        scores = join([ADAPTIVE.score_block(self.analysis, each, models) for each in split_into_blocks(part)])
        return step_scores(scores, frame_weights(self.analysis, part))

    def floor(self, cues: Floats, activity: Activity, frames: range, progress: Progress) -> Floor:
        """Everyone who is not named is one voice."""
        parts = where_spoken(parts_by_frame(cues, activity.speech), activity.speech)
        long = [
            each for each in turns_of(parts, frames).items() if sum(map(len, each[1])) >= _LEAST_JUDGED_FRAMES
        ]
        verdicts = {
            part: judge_voice(self.analysis, turns, self.judge) for (part, turns), _ in steps(long, progress)
        }
        numbers = np.full(2 * len(self.roster.names), len(self.roster.names))
        for part, name in self._names(verdicts).items():
            numbers[part] = self.roster.names.index(name)
        voices = where_spoken(np.where(parts == NOBODY, NOBODY, numbers[parts]), activity.speech)
        return Floor(voices, _neighbours(voices), dict(enumerate(self.roster.names)))

    def other_name(self, given: Collection[str]) -> str:
        """Always `UNKNOWN`."""
        return UNKNOWN

    def _names(self, verdicts: Mapping[int, Verdict]) -> dict[int, str]:
        surest_first = sorted(
            verdicts.values(), key=lambda each: -max(each.probabilities.values(), default=0)
        )
        present = list(dict.fromkeys(each.speaker for each in surest_first if each.speaker))[: self.speakers]
        return {
            part: name
            for part, verdict in verdicts.items()
            for name in sorted(present, key=lambda name: verdict.probabilities.get(name, 0))[-1:]
            if verdict.probabilities.get(name, 0) > self.least_probability
        }


def step_scores(frame_scores: Floats, weights: Floats) -> Floats:
    """(steps, people) from (frames, people)."""
    return by_step(frame_scores * weights[:, None]) / STEP_FRAMES


def parts_by_frame(scores: Floats, speech: Floats) -> Ints:
    """(frames,): the row of the person who scores best, plus the roster's size where that score is weak."""
    from scipy.ndimage import uniform_filter1d  # slow to import

    shares = by_step(speech) / STEP_FRAMES
    nearest = best_path(scores, shares, _CHANGE_COST)
    own = scores[np.arange(len(scores)), nearest]
    smooth, least = uniform_filter1d(own, _SMOOTHING_STEPS), np.zeros(len(own))
    for person in np.unique(nearest[shares > 0.5]):
        least[nearest == person] = _WEAK_SHARE * np.quantile(
            smooth[(nearest == person) & (shares > 0.5)], _TYPICAL_QUANTILE
        )
    weak = best_path(np.column_stack([own, least]), shares, _CHANGE_COST)
    parts: Ints = nearest + scores.shape[1] * weak
    return by_frame(parts, len(speech))


def _neighbours(voices: Ints) -> Ints:
    """(frames,): near a change of voice, the one on its other side."""
    rivals = np.full_like(voices, NOBODY)
    for (earlier, before), (later, after) in pairwise(runs_by_voice(voices)):
        if earlier != later and after.start - before.stop < _RIVAL_REACH_FRAMES:
            rivals[before][-_RIVAL_REACH_FRAMES:] = later
            rivals[after][:_RIVAL_REACH_FRAMES] = earlier
    return rivals
