"""Gives a voice an enrolled person's name, by judging its speech as any clip is judged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Naming:
    """Who the numbered voices are."""

    names: Mapping[int, str]
    """Of those that are enrolled people."""
    surest: Mapping[int, int]
    """For each that is taken for an enrolled person: the voice that is most surely theirs."""

    def merged(self, voices: Ints) -> Ints:
        """`voices`, with one number for each person."""
        merged = voices.copy()
        for voice, surest in self.surest.items():
            merged[voices == voice] = surest
        return merged


def name_voices(
    analysis: VoiceAnalysis,
    voices: Ints,
    frames: range,
    judge: Judge,
    least_probability: float,
    progress: Progress,
) -> Naming:
    """Judge each of `voices`, which has a row for each of `frames`.

    Two voices are one person if each gets their name, or is more likely than `least_probability` to be them.
    """
    turns_by_voice = list(turns_of(voices, frames).items())
    verdicts = [
        (voice, _judge_voice(analysis, turns, judge)) for (voice, turns), _ in steps(turns_by_voice, progress)
    ]
    verdicts.sort(key=lambda each: (not each[1].speaker, -each[1].confidence))
    surest_by_name: dict[str | None, int] = {}
    surest = {
        voice: surest_by_name.setdefault(verdict.leader, voice)
        for voice, verdict in verdicts
        if verdict.speaker or verdict.confidence > least_probability
    }
    return Naming({voice: verdict.speaker for voice, verdict in verdicts if verdict.speaker}, surest)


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
