"""The tracks of a signal that grows, by the same analysis as a file's."""

from dataclasses import dataclass, replace

from workbench.engine.analysis.blocks import join, rows_of
from workbench.engine.analysis.harmonics import Harmonics
from workbench.engine.analysis.pipeline import Analysis, AnalysisParameters
from workbench.engine.analysis.tracks import Tracks, tracks_of

DELAY_FRAMES = 3
"""The newest frames are held back until their own windows are all but full."""


@dataclass(frozen=True)
class LiveTracks:
    """The latest frames. From `settled` on they lack some look-ahead, and will be computed again."""

    frames: range
    settled: int
    tracks: Tracks
    harmonics: Harmonics


def extend_live(
    earlier: LiveTracks | None, analysis: Analysis[AnalysisParameters], *, kept_frames: int
) -> LiveTracks | None:
    """`analysis` is of the signal so far. Only what `earlier` had not settled is computed."""
    stop = len(analysis.frames) - DELAY_FRAMES
    frames = range(max(stop - kept_frames, 0), stop)
    if not frames or (earlier and earlier.frames.stop >= stop):
        return earlier
    new = range(max(earlier.settled if earlier else 0, frames.start), stop)
    context = replace(analysis, first_frame=max(new.start - analysis.feature_reach_frames, 0))
    tracks, harmonics = tracks_of(context, new), context.harmonics(new)
    if earlier and frames.start < new.start:
        kept = slice(frames.start - earlier.frames.start, new.start - earlier.frames.start)
        tracks = join([rows_of(earlier.tracks, kept), tracks])
        harmonics = join([rows_of(earlier.harmonics, kept), harmonics])
    settled = min(max(len(analysis.frames) - analysis.look_ahead_frames, new.start), stop)
    return LiveTracks(frames, settled, tracks, harmonics)
