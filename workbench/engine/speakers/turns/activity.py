"""Where anyone speaks, and how a voice for each step of 0.2 s becomes turns."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np

from workbench.engine.analysis.speech_detection import overlap_probability, speech_probability
from workbench.engine.arrays import Flags, Floats, Ints, equal_runs
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns.timeline import runs_of

STEP_FRAMES = 20
NOBODY = -1

Rows = TypeVar("Rows", Floats, Ints)

_MAYBE_SPEECH, _SURELY_SPEECH = 0.2, 0.7
_LONGEST_PAUSE_FRAMES = 180  # within one person's turn
_SHORTEST_TURN_FRAMES = 25
_OVERLAP_PROBABILITY = 0.5
_SHORTEST_OVERLAP_FRAMES = 15


@dataclass(frozen=True)
class Activity:
    """The detectors' probabilities for each frame."""

    speech: Floats
    """That someone speaks."""
    overlap: Floats
    """That two do."""

    @classmethod
    def of(cls, analysis: VoiceAnalysis, frames: range) -> "Activity":
        """For a stretch of the frame grid."""
        return cls(speech_probability(analysis, frames), overlap_probability(analysis, frames))

    def overlapped(self) -> Flags:
        """(frames,): where two seem to speak at once."""
        overlapped = self.overlap > _OVERLAP_PROBABILITY
        for run in runs_of(overlapped):
            overlapped[run] = run.stop - run.start >= _SHORTEST_OVERLAP_FRAMES
        return overlapped


def by_step(values: Floats) -> Floats:
    """The sums of (frames, ...) over each step. The last step may be short."""
    sums: Floats = np.add.reduceat(values, np.arange(0, len(values), STEP_FRAMES), dtype=np.float32)
    return sums


def by_frame(values: Rows, frame_count: int) -> Rows:
    """Each step's value, for each of its frames."""
    return values[np.arange(frame_count) // STEP_FRAMES]


def runs_by_voice(voices: Ints) -> Iterator[tuple[int, slice]]:
    """Each unbroken stretch of one value, but for those of `NOBODY`."""
    return ((int(voices[run.start]), run) for run in equal_runs(voices) if voices[run.start] != NOBODY)


def turns_of(voices: Ints, frames: range) -> dict[int, list[range]]:
    """Each voice's stretches, where `voices` has a row for each of `frames`."""
    turns: dict[int, list[range]] = {}
    for voice, run in runs_by_voice(voices):
        turns.setdefault(voice, []).append(frames[run])
    return turns


def where_spoken(voices: Ints, speech: Floats) -> Ints:
    """(frames,): `voices`, with `NOBODY` where the probability of `speech` is too low.

    A stretch that may be speech counts if it surely is somewhere. A short pause belongs to the person who
    speaks on both sides of it.
    """
    spoken = speech > _MAYBE_SPEECH
    for run in runs_of(spoken):
        spoken[run] = speech[run].max() > _SURELY_SPEECH
    voices = np.where(spoken, voices, NOBODY)
    for (earlier, before), (later, after) in pairwise(list(runs_by_voice(voices))):
        if earlier == later and after.start - before.stop <= _LONGEST_PAUSE_FRAMES:
            voices[before.stop : after.start] = earlier
    for _, run in list(runs_by_voice(voices)):
        if run.stop - run.start < _SHORTEST_TURN_FRAMES:
            voices[run] = NOBODY
    return voices
