"""What the usable-speech classifiers learn from (Iyer et al., section 3)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from workbench.engine.analysis.spectrum import levels_db
from workbench.engine.analysis.usable import usable_truth
from workbench.engine.arrays import Flags, Floats, NamedArrays
from workbench.engine.speakers.scorers.vq import VQ
from workbench.engine.speakers.setup import VoiceAnalysis

SINGLE_RIVALS = 4
"""A clip is labelled against so many, one at a time."""

_FAINTEST_SPEECH_DB = -25  # against the clip's loud frames
_MOST_ADDED_DB = 1  # what noise adds to a frame whose own SNR is 6 dB


class LabelledFrames(NamedTuple):
    """What the usable-speech classifiers learn from, a row for each frame."""

    cepstra: Floats
    detections: Flags
    band_snrs_db: Floats
    voice: Floats
    labels: Flags
    """(frames, sets of rivals)."""
    clear: Flags
    """Whether the speech itself is heard. Elsewhere a frame that Eq. 1 calls usable is so by luck."""

    @classmethod
    def joined(cls, parts: Iterable["LabelledFrames"]) -> "LabelledFrames":
        """The frames of all `parts`, in order."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def label_frames(
    analysis: VoiceAnalysis, own: NamedArrays, rival_sets: Iterable[Sequence[NamedArrays]]
) -> LabelledFrames:
    """The audible frames, with Eq. 1's label for the speaker's `own` codebook against each set of rivals'.

    If noise was added, `analysis.clean` must hold the speech without it.
    """
    frames = analysis.frames
    own_scores = VQ.score_block(analysis, frames, [own])
    labels = [
        usable_truth(-np.concatenate([own_scores, VQ.score_block(analysis, frames, rivals)], axis=1), 0)
        for rivals in rival_sets
    ]
    cues, audible = analysis.noise_cues(frames), analysis.audible(frames)
    inputs = analysis.lpcc(frames), analysis.detectors(frames), cues.band_snrs_db, cues.voice
    return LabelledFrames(*(each[audible] for each in (*inputs, np.stack(labels, axis=1), _clear(analysis))))


def _clear(analysis: VoiceAnalysis) -> Flags:
    """(frames,): not a pause, and well above any added noise."""
    heard_db = analysis.levels_db(analysis.frames)
    speech_db = heard_db if analysis.clean is None else levels_db(analysis.clean, analysis.frames)
    spoken = speech_db > np.percentile(speech_db, 95) + _FAINTEST_SPEECH_DB
    clear: Flags = spoken & (heard_db < speech_db + _MOST_ADDED_DB)
    return clear
