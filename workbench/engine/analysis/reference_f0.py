"""An F0 curve from another program, and how far PreFEst's is from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.engine.analysis.edits import UNVOICED, Edit
from workbench.engine.analysis.grid import FRAME_RATE_HZ, frames_between
from workbench.engine.analysis.tracks import Tracks
from workbench.engine.arrays import Floats

GROSS_ERROR = 0.2
"""Two F0s disagree where they differ by more than this share of the reference's."""

_LONGEST_MEASURED_STEP_S = 0.05
_LEAST_GAP_STEPS = 1.5


@dataclass(frozen=True)
class ReferenceF0:
    """The points of a PitchTier, with straight lines between them.

    A PitchTier does not say where the voice stops. One that was measured has a point at every step of its
    voiced stretches, so its gaps are unvoiced. One that was drawn or stylised has few points, and is voiced
    wherever the analysis is.
    """

    points: tuple[tuple[float, float], ...]
    """Each one's time in seconds and F0 in Hz, in order of time. There is at least one."""

    @property
    def is_measured(self) -> bool:
        """Whether its points are so close that it tells voiced from unvoiced."""
        return self._step_s <= _LONGEST_MEASURED_STEP_S

    def beside(self, tracks: Tracks) -> Floats:
        """(frames,): its F0 in Hz at the times of `tracks`, and NaN where it is unvoiced."""
        (points_s, f0s_hz), times_s = self._columns, tracks.time_s
        following = np.searchsorted(points_s, times_s)
        before_s, after_s = (points_s.take(place, mode="clip") for place in (following - 1, following))
        is_between = (before_s <= times_s) & (times_s <= after_s)
        nearest_s = np.minimum(np.abs(times_s - before_s), np.abs(after_s - times_s))
        if self.is_measured:
            is_joined = is_between & (after_s - before_s < _LEAST_GAP_STEPS * self._step_s)
            voiced = is_joined | (nearest_s < self._step_s / 2)
        else:
            voiced = tracks.voiced & (is_between | (nearest_s < 0.5 / FRAME_RATE_HZ))
        curve_hz: Floats = np.where(voiced, np.interp(times_s, points_s, f0s_hz), np.nan)
        return curve_hz

    def as_edit(self, tracks: Tracks, limits_hz: tuple[float, float]) -> Edit:
        """What makes it the analysis's own F0 and voicing, from its first point to its last."""
        first_s, last_s = self.points[0][0], self.points[-1][0]
        frames = frames_between(first_s, last_s + 1 / FRAME_RATE_HZ, range(len(tracks.time_s)))
        f0s_hz = self.beside(tracks)[frames.start : frames.stop].clip(*limits_hz).round(2)
        return Edit(frames.start, frames.stop, tuple(np.nan_to_num(f0s_hz, nan=UNVOICED).tolist()))

    @cached_property
    def _columns(self) -> Floats:
        return np.array(self.points).T.copy()

    @cached_property
    def _step_s(self) -> float:
        steps_s = np.diff(self._columns[0])
        return max(float(np.median(steps_s)), 1 / FRAME_RATE_HZ) if len(steps_s) else np.inf


class F0Disagreement(NamedTuple):
    """Shares of frames, each None where it cannot be told."""

    gross: float | None
    """Of those that both call voiced, the ones whose F0s are further apart than `GROSS_ERROR`."""
    median_cents: float | None
    """The median distance over the frames that both call voiced."""
    voicing: float | None
    """Of all, the ones that only one of the two calls voiced."""


def f0_disagreement(reference: ReferenceF0, tracks: Tracks) -> F0Disagreement:
    """Over all the frames of `tracks`."""
    reference_hz = reference.beside(tracks)
    reference_voiced = ~np.isnan(reference_hz)
    voicing = float(np.mean(reference_voiced != tracks.voiced)) if reference.is_measured else None
    ratios = (tracks.f0_hz / reference_hz)[reference_voiced & tracks.voiced]
    if not len(ratios):
        return F0Disagreement(None, None, voicing)
    gross = float(np.mean(np.abs(ratios - 1) > GROSS_ERROR))
    return F0Disagreement(gross, float(np.median(np.abs(1200 * np.log2(ratios)))), voicing)
