"""Every scalar track of a signal, whole."""

from dataclasses import dataclass

from workbench.engine.analysis.blocks import join, split_into_blocks
from workbench.engine.analysis.edits import is_edited
from workbench.engine.analysis.grid import times_s
from workbench.engine.analysis.pipeline import Analysis, AnalysisParameters
from workbench.engine.arrays import Flags, Floats
from workbench.engine.progress import Progress, ignore_progress, steps


@dataclass(frozen=True)
class Tracks:
    """A value for each frame. The names are the columns of `workbench analyse`."""

    time_s: Floats
    level_db: Floats
    f0_hz: Floats
    voiced: Flags
    f0_weight: Floats
    speech_posterior: Floats
    cm: Floats
    usable_knn_vote: Floats
    usable_knn: Flags
    usable_tree: Flags
    edited: Flags
    detectors: Flags
    """(frames, detectors), which the CSV spreads over a column each."""


def compute_tracks(analysis: Analysis[AnalysisParameters], *, progress: Progress = ignore_progress) -> Tracks:
    blocks = split_into_blocks(analysis.frames)
    return join([tracks_of(analysis, block) for block, _ in steps(blocks, progress)])


def tracks_of(analysis: Analysis[AnalysisParameters], frames: range) -> Tracks:
    pitch, reliability, votes = (
        analysis.pitch(frames),
        analysis.reliability(frames),
        analysis.usable_knn(frames),
    )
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
