"""Every scalar track of a signal, whole."""

from dataclasses import dataclass, fields

import numpy as np

from workbench.engine.analysis.blocks import BLOCK_FRAMES, for_each_block, split_into_blocks
from workbench.engine.analysis.detectors import DETECTORS
from workbench.engine.analysis.edits import is_edited
from workbench.engine.analysis.grid import times_s
from workbench.engine.analysis.pipeline import Analysis, AnalysisParameters
from workbench.engine.analysis.usable import TREE_QUESTIONS
from workbench.engine.arrays import Flags, Floats
from workbench.engine.support.progress import Progress, ignore_progress


@dataclass(frozen=True)
class Tracks:
    """A value for each frame. The names are the columns of `workbench analyse`."""

    time_s: Floats
    """The frame's centre."""
    level_db: Floats
    """Its RMS, in dB of full scale."""
    f0_hz: Floats
    """The predominant F0. It has a value in unvoiced frames too."""
    voiced: Flags
    """Whether that F0 is a voice's."""
    f0_weight: Floats
    """The F0 PDF's mass at that F0, from 0 to 1."""
    speech_posterior: Floats
    """The probability that the frame's harmonics are speech and not noise."""
    cm: Floats
    """The frame's reliability: `speech_posterior` times `f0_weight`."""
    usable_knn_vote: Floats
    """The usable class's share of the k-NN's vote."""
    usable_knn: Flags
    """Whether the k-NN calls it usable."""
    usable_tree: Flags
    """Whether the decision tree does."""
    edited: Flags
    """Whether a what-if edit covers it."""
    detectors: Flags
    """(frames, detectors), which the CSV spreads over a column each."""


class GrowingTracks:
    """Tracks that are filled a block at a time, in any order. Other threads may read what is done."""

    def __init__(self, analysis: Analysis[AnalysisParameters]) -> None:
        self._analysis, count = analysis, len(analysis.frames)
        self._blocks = split_into_blocks(analysis.frames)
        self._done = np.zeros(len(self._blocks), bool)
        columns = {
            field.name: np.zeros(count, bool if field.type is Flags else np.float32)
            for field in fields(Tracks)
        }
        columns["time_s"] = times_s(analysis.frames)
        columns["detectors"] = np.zeros((count, len(DETECTORS)), bool)
        columns["f0_hz"] += analysis.parameters.pitch.lowest_f0_hz
        self.tracks = Tracks(**columns)
        self.tree_answers = np.zeros((count, len(TREE_QUESTIONS)), bool)
        """What the tree was told of each frame. Questions that it may not ask stay False."""

    def take_over(self, earlier: "GrowingTracks") -> None:
        """Keep whatever `earlier` has done that would come out the same here."""
        old, new = earlier._analysis, self._analysis
        if old.tracks_key != new.tracks_key:
            return
        for name, values in vars(earlier.tracks).items():
            getattr(self.tracks, name)[:] = values
        self.tree_answers[:] = earlier.tree_answers
        self._done[:] = earlier._done
        shared = 0
        while shared < min(len(old.edits), len(new.edits)) and old.edits[shared] == new.edits[shared]:
            shared += 1
        for edit in (*old.edits[shared:], *new.edits[shared:]):
            # An edit reaches less than a block to either side.
            first_block, last_block = edit.start // BLOCK_FRAMES - 1, edit.stop // BLOCK_FRAMES + 1
            self._done[max(first_block, 0) : last_block + 1] = False

    @property
    def complete(self) -> bool:
        """Whether every block is done."""
        return bool(self._done.all())

    @property
    def share_done(self) -> float:
        """Of the blocks, from 0 to 1."""
        return float(self._done.mean())

    def done_at(self, frames: range) -> Flags:
        """(frames,): which of them are done. `frames` may have a step."""
        return self._done[np.arange(frames.start, frames.stop, frames.step) // BLOCK_FRAMES]

    def has(self, frame: int) -> bool:
        """Whether this frame exists and is done."""
        return frame in self._analysis.frames and bool(self._done[frame // BLOCK_FRAMES])

    def lacks(self, frames: range) -> bool:
        """Whether any block under `frames` is still to do."""
        return (
            bool(frames)
            and not self._done[frames.start // BLOCK_FRAMES : frames[-1] // BLOCK_FRAMES + 1].all()
        )

    def grow(self, from_frame: int) -> None:
        """Do the first missing block from this frame on, or else from the start."""
        missing = np.flatnonzero(~self._done)
        number = missing[np.searchsorted(missing, from_frame // BLOCK_FRAMES) % len(missing)]
        block = self._blocks[number]
        for name, values in vars(tracks_of(self._analysis, block)).items():
            getattr(self.tracks, name)[block.start : block.stop] = values
        answers = self._analysis.tree_answers(block)
        self.tree_answers[block.start : block.stop, : answers.shape[1]] = answers
        self._done[number] = True


def compute_tracks(
    analysis: Analysis[AnalysisParameters], *, jobs: int = 1, progress: Progress = ignore_progress
) -> Tracks:
    """Every track of the whole signal, on `jobs` threads. `progress` hears the share that is done."""
    growing = GrowingTracks(analysis)
    for_each_block(lambda block: growing.grow(block.start), analysis.frames, jobs, progress)
    return growing.tracks


def tracks_of(analysis: Analysis[AnalysisParameters], frames: range) -> Tracks:
    """Every track for some consecutive frames, on the calling thread."""
    pitch = analysis.pitch(frames)
    reliability = analysis.reliability(frames)
    votes = analysis.usable_knn(frames)
    return Tracks(
        time_s=times_s(frames),
        level_db=analysis.levels_db(frames),
        f0_hz=pitch.f0_hz,
        voiced=pitch.voiced,
        f0_weight=pitch.weight,
        speech_posterior=reliability.speech_posterior,
        cm=reliability.cm,
        usable_knn_vote=votes.share,
        usable_knn=votes.usable,
        usable_tree=analysis.usable_tree(frames).usable,
        edited=is_edited(analysis.edits, frames),
        detectors=analysis.detectors(frames),
    )
