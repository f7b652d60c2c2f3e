"""Gives a voice an enrolled person's name, by judging its speech as any clip is judged."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ, HOP_SAMPLES
from workbench.engine.arrays import Ints
from workbench.engine.speakers.setup import Setup, VoiceAnalysis
from workbench.engine.speakers.turns.activity import turns_of
from workbench.engine.support.progress import Progress, steps

_JUDGED_FRAMES = 15 * FRAME_RATE_HZ
_LONGEST_EXCERPT_FRAMES = 5 * FRAME_RATE_HZ  # so that several turns are heard


class Verdict(NamedTuple):
    """On sound that is taken to hold one voice."""

    speaker: str | None
    leader: str | None
    """The first in the ranking, named or not. None with too little speech."""
    confidence: float
    """The probability that it is the leader."""


Judge = Callable[[VoiceAnalysis], Verdict]


def judge_voices(
    analysis: VoiceAnalysis, voices: Ints, frames: range, judge: Judge, progress: Progress
) -> dict[int, Verdict]:
    """On each voice, where `voices` has a row for each of `frames`."""
    turns_by_voice = list(turns_of(voices, frames).items())
    return {
        voice: _judge_voice(analysis, turns, judge) for (voice, turns), _ in steps(turns_by_voice, progress)
    }


def _judge_voice(analysis: VoiceAnalysis, turns: Sequence[range], judge: Judge) -> Verdict:
    """One trial for each voice, on its longest turns, so a stranger has no more chances than in a clip."""
    excerpts: list[range] = []
    for turn in sorted(turns, key=len, reverse=True):
        longest = max(_LONGEST_EXCERPT_FRAMES, _JUDGED_FRAMES // len(turns))
        length = min(len(turn), longest, _JUDGED_FRAMES - sum(map(len, excerpts)))
        if length:
            excerpts.append(turn[(len(turn) - length) // 2 :][:length])
    excerpts.sort(key=lambda each: each.start)
    samples = [analysis.signal[each.start * HOP_SAMPLES : each.stop * HOP_SAMPLES] for each in excerpts]
    return judge(Setup(analysis.parameters, analysis.models).analyse(np.concatenate(samples)))
