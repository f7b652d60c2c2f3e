"""What the usable-speech classifiers learn from (Iyer et al., section 3)."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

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
    return LabelledFrames(
        cepstra=analysis.lpcc(frames)[audible],
        detections=analysis.detectors(frames)[audible],
        band_snrs_db=cues.band_snrs_db[audible],
        voice=cues.voice[audible],
        labels=np.stack(labels, axis=1)[audible],
        clear=_clear(analysis, own)[audible],
    )


def _clear(analysis: VoiceAnalysis, own: NamedArrays) -> Flags:
    """(frames,): a voice is heard, and added noise has changed neither its level nor its cepstra much."""
    frames = analysis.frames
    clean = analysis if analysis.clean is None else replace(analysis, signal=analysis.clean)
    speech_db = clean.levels_db(frames)
    spoken = speech_db > np.percentile(speech_db, 95) + _FAINTEST_SPEECH_DB
    as_loud = analysis.levels_db(frames) < speech_db + _MOST_ADDED_DB
    moved = np.linalg.norm(analysis.lpcc(frames) - clean.lpcc(frames), axis=1)
    usual_distance = -np.median(VQ.score_block(clean, frames, [own]))
    # Without this, loud sounds that are no voice would be usable, since the training has few of them.
    heard_as_voice = analysis.noise_cues(frames).voice > 0.5
    clear: Flags = spoken & as_loud & (moved <= usual_distance) & heard_as_voice
    return clear
