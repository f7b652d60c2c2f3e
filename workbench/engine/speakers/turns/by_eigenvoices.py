"""Finds the enrolled people without the encoder: voices are told apart by eigenvoices, and then named."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.engine.arrays import Floats, Ints
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns.activity import (
    NOBODY,
    STEP_FRAMES,
    Activity,
    by_frame,
    by_step,
    runs_by_voice,
    where_spoken,
)
from workbench.engine.speakers.turns.decoding import best_path
from workbench.engine.speakers.turns.eigenvoices import eigenvoice_vectors
from workbench.engine.speakers.turns.naming import Judge, name_voices
from workbench.engine.speakers.turns.resegmentation import ANOTHER_VOICE, Voices, find_voices
from workbench.engine.speakers.turns.search import Floor, Search
from workbench.engine.speakers.turns.turn import UNKNOWN
from workbench.engine.speakers.turns.windows import (
    HOP_FRAMES,
    by_window,
    clearly_spoken,
    in_steps,
    speech_of_a_voice,
    windows_ending_in,
)
from workbench.engine.support.progress import Progress

_CHANGE_COST = 1.0
_RIVAL_REACH_FRAMES = 40


@dataclass(frozen=True)
class EigenvoiceSearch(Search):
    """Groups short windows into voices, and lets `judge` say who each is. All others are `UNKNOWN`."""

    analysis: VoiceAnalysis
    judge: Judge
    speakers: int | None = None
    least_distance: float = ANOTHER_VOICE
    """Voices that are nearer are merged before any is judged."""
    least_probability: float = 1.0
    """As in `name_voices`."""

    def cues(self, part: range, frames: range) -> Floats:
        """A unit vector for each window."""
        return eigenvoice_vectors(self.analysis, windows_ending_in(part, frames))

    def floor(self, cues: Floats, activity: Activity, frames: range, progress: Progress) -> Floor:
        """Voices that are taken for one person get one number, so that a pause between them is bridged."""
        voices = voices_among(cues, by_window(activity.speech), self.least_distance, self.speakers)
        if voices is None:
            return Floor(np.full(len(frames), NOBODY), np.full(len(frames), NOBODY), {})
        floor = _by_frame(voices, cues, activity.speech)
        naming = name_voices(self.analysis, floor, frames, self.judge, self.least_probability, progress)
        floor = where_spoken(naming.merged(floor), (floor != NOBODY).astype(np.float32))
        return Floor(floor, _neighbours(floor), naming.names)

    def other_name(self, given: Collection[str]) -> str:
        """Always `UNKNOWN`."""
        return UNKNOWN


def voices_among(
    vectors: Floats, speech_frames: Floats, least_distance: float, most: int | None = None
) -> Voices | None:
    """Of the windows that hold enough of the (windows,) `speech_frames`, if any does."""
    clear, shares = clearly_spoken(speech_frames), speech_frames / (2 * HOP_FRAMES)
    return find_voices(vectors[clear], shares[clear], least_distance, most) if clear.any() else None


def _by_frame(voices: Voices, vectors: Floats, speech: Floats) -> Ints:
    """(frames,): the voice that has the floor, or `NOBODY`."""
    clear, shares = clearly_spoken(by_window(speech)), by_step(speech) / STEP_FRAMES
    path = best_path(in_steps(voices.scores(vectors), clear, len(shares)), shares, _CHANGE_COST)
    matches = in_steps(vectors @ voices.means.T / np.square(voices.means).sum(axis=1), clear, len(shares))
    spoken = speech_of_a_voice(speech, matches[np.arange(len(path)), path])
    return where_spoken(by_frame(path, len(speech)), spoken)


def _neighbours(voices: Ints) -> Ints:
    """(frames,): near a change of voice, the one on its other side."""
    rivals = np.full_like(voices, NOBODY)
    for (earlier, before), (later, after) in pairwise(runs_by_voice(voices)):
        if earlier != later and after.start - before.stop < _RIVAL_REACH_FRAMES:
            rivals[before][-_RIVAL_REACH_FRAMES:] = later
            rivals[after][:_RIVAL_REACH_FRAMES] = earlier
    return rivals
