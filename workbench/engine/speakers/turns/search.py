"""The search for turns: listen to the recording part by part, then decide who has each frame."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.analysis.blocks import BLOCK_FRAMES, join
from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.arrays import Floats, Ints
from workbench.engine.audio.signal import SAMPLE_RATE_HZ
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.speakers.turns.activity import NOBODY, Activity
from workbench.engine.speakers.turns.timeline import runs_of
from workbench.engine.speakers.turns.turn import Turn
from workbench.engine.support.parallel import in_threads
from workbench.engine.support.progress import Progress, ignore_progress, part_of

_PART_FRAMES = 5 * BLOCK_FRAMES  # a whole number of blocks, of windows' hops and of steps
_LISTENING_SHARE = 0.9
_GROWTH_BETWEEN_REPORTS = 1.6  # so that all the reports together take time in proportion to the length


@dataclass(frozen=True)
class Floor:
    """Who has the floor in each frame."""

    voices: Ints
    """(frames,): a number for each voice, or `NOBODY`."""
    rivals: Ints
    """(frames,): who else it would be if two spoke, or `NOBODY`."""
    names: Mapping[int, str]
    """Of the voices that are enrolled people."""


class Search(ABC):
    """What the searches with and without the encoder share."""

    analysis: VoiceAnalysis

    @abstractmethod
    def cues(self, part: range, frames: range) -> Floats:
        """What tells the voices apart in `part` of `frames`, as rows in order of time."""

    @abstractmethod
    def floor(self, cues: Floats, activity: Activity, frames: range, progress: Progress) -> Floor:
        """From the cues and the activity of all `frames`."""

    @abstractmethod
    def other_name(self, given: Collection[str]) -> str:
        """For the next voice that is not enrolled, once these names are given."""

    def run(
        self,
        frames: range,
        jobs: int = 1,
        progress: Progress = ignore_progress,
        so_far: Callable[[Sequence[Turn]], None] | None = None,
    ) -> tuple[Turn, ...]:
        """The turns of `frames`, in order of their starts. `so_far` hears those of the part that is done."""

        def listen(part: range) -> tuple[Floats, Activity]:
            return self.cues(part, frames), Activity.of(self.analysis, part)

        parts = [frames[start : start + _PART_FRAMES] for start in range(0, len(frames), _PART_FRAMES)]
        heard, reported = [], 0
        progress(0.0)
        for done, of_part in enumerate(in_threads(listen, parts, min(jobs, len(parts))), 1):
            heard.append(of_part)
            share_done = _LISTENING_SHARE * done / len(parts)
            progress(share_done)
            if so_far and _GROWTH_BETWEEN_REPORTS * reported <= done < len(parts):
                so_far(
                    self._turns(
                        heard, frames[: done * _PART_FRAMES], part_of(progress, share_done, share_done)
                    )
                )
                reported = done
        return self._turns(heard, frames, part_of(progress, _LISTENING_SHARE, 1))

    def _turns(
        self, heard: Sequence[tuple[Floats, Activity]], frames: range, progress: Progress
    ) -> tuple[Turn, ...]:
        cues, activity = (join(parts) for parts in zip(*heard, strict=True))
        floor = self.floor(cues, activity, frames, progress)
        second = np.where(activity.overlapped() & (floor.voices != NOBODY), floor.rivals, NOBODY)
        numbers, firsts = np.unique(floor.voices, return_index=True)
        numbers_by_name: dict[str, list[int]] = {}
        for number in numbers[np.argsort(firsts)].tolist():
            if number != NOBODY:
                name = floor.names.get(number) or self.other_name(numbers_by_name)
                numbers_by_name.setdefault(name, []).append(number)
        turns = [
            Turn(
                self._time_s(frames.start + run.start),
                self._time_s(frames.start + run.stop),
                name,
                own[0] in floor.names,
            )
            for name, own in numbers_by_name.items()
            for run in runs_of(np.isin(floor.voices, own) | np.isin(second, own))
        ]
        return tuple(sorted(turns))

    def _time_s(self, frame: int) -> float:
        return min(frame / FRAME_RATE_HZ, len(self.analysis.signal) / SAMPLE_RATE_HZ)
