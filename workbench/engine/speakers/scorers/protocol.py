"""What a scorer is given, and what it gives back. docs/extending.md shows how to write one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.engine.analysis.blocks import for_each_block, join, split_into_blocks
from workbench.engine.analysis.speech_detection import speech_present
from workbench.engine.arrays import Flags, Floats, Ints, NamedArrays
from workbench.engine.speakers.scorers.score_table import ScoreTable
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.support.progress import Progress, ignore_progress

Weighting = Callable[[VoiceAnalysis, range], Floats]
"""From an analysis and some frames of one block to a weight for each: 0 to 1, and 0 in digital silence."""

Features = Mapping[str, Floats | float]
"""For the back end, by name: an array with a value for each person asked about, or one for the clip."""


def equally(analysis: VoiceAnalysis, frames: range) -> Floats:
    """The `Weighting` under which every frame that sounds counts alike."""
    return analysis.audible(frames).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Segment:
    """A stretch of an analysed signal, and how much each of its frames counts."""

    analysis: VoiceAnalysis
    """Its methods, such as `lpcc` and `pitch`, take a range of frames. `signal` is its 16 kHz sound."""
    frames: range
    """On the 10 ms grid."""
    weigh: Weighting = equally
    jobs: int = 1
    """The threads that a scorer may use."""
    progress: Progress = ignore_progress
    _by_block: dict[range, tuple[Floats, Flags]] = field(default_factory=dict, init=False, repr=False)

    @property
    def blocks(self) -> list[range]:
        """`frames`, cut at the edges of the analysis's blocks."""
        return split_into_blocks(self.frames)

    @property
    def weights(self) -> Floats:
        """(frames,), from 0 to 1."""
        return join([self.weights_in(block) for block in self.blocks])

    @property
    def speech(self) -> Flags:
        """(frames,): where a voice is heard, whatever the weights."""
        return join([self.speech_in(block) for block in self.blocks])

    def weights_in(self, block: range) -> Floats:
        """`weights`, for one of `blocks`."""
        return self._heard_in(block)[0]

    def speech_in(self, block: range) -> Flags:
        """`speech`, for one of `blocks`."""
        return self._heard_in(block)[1]

    def rows(self, part: range) -> slice:
        """Where the frames `part` lie in an array with a row for each of `frames`."""
        return slice(part.start - self.frames.start, part.stop - self.frames.start)

    def reporting_to(self, progress: Progress) -> "Segment":
        """The same segment, whose weights need not be computed again, with another `progress`."""
        twin = replace(self, progress=progress)
        object.__setattr__(twin, "_by_block", self._by_block)
        return twin

    def for_each_block(self, work: Callable[[range], None]) -> None:
        """Call `work` on each of `blocks`, on `jobs` threads, with progress."""

        def weigh_too(block: range) -> None:
            work(block)
            self._heard_in(block)  # now, while a long recording's stages are still in the cache

        for_each_block(weigh_too, self.frames, self.jobs, self.progress)

    def _heard_in(self, block: range) -> tuple[Floats, Flags]:
        if block not in self._by_block:
            self._by_block[block] = self.weigh(self.analysis, block), speech_present(self.analysis, block)
        return self._by_block[block]


def with_weights(analysis: VoiceAnalysis, frames: range, weights: Floats | Flags) -> Segment:
    """A segment whose (frames,) weights are known already."""
    known = weights.astype(np.float32)
    return Segment(
        analysis, frames, lambda _, part: known[part.start - frames.start : part.stop - frames.start]
    )


@dataclass(frozen=True)
class Scores:
    """One segment against everyone. Higher is more alike."""

    totals: Floats
    """(speakers,)."""
    frame_scores: Floats | ScoreTable | None = None
    """(frames, speakers), whose mean under the segment's weights is `totals`. None if they do not split."""
    describe: Callable[[Ints], Features] | None = None
    """The back end's features for some rows of `totals`, if the totals themselves will not do.

    It is asked about the few leaders only, so it may do costly work. Without rows, it is asked about the
    clip alone. A person's features must not depend on who else is enrolled.
    """

    def features_of(self, rows: Ints) -> Features:
        """What `describe` says of these people, or else their totals."""
        return self.describe(rows) if self.describe else {"score": self.totals[rows]}


class Scorer(ABC):
    """Enrols a person, and scores a segment against everyone. It must pickle, to reach worker processes."""

    name: str
    """Sessions and experiments keep its models under this name."""
    version: str = "1"
    """Change it whenever models or scores would come out differently. Stored work follows it."""
    depends_on: tuple[str, ...] = ()
    """The parameter groups whose change outdates an enrolled model."""
    slow_to_enrol: bool = False
    """Enrolling is slow Python, and so is worth starting worker processes for."""

    @abstractmethod
    def enrol(self, takes: Sequence[Segment]) -> NamedArrays:
        """One person's model, from the frames of their takes that have weight. It depends on no one else."""

    @abstractmethod
    def score(self, segment: Segment, models: Sequence[NamedArrays]) -> Scores:
        """`segment`, in which some frame may have weight or none, against each of `models`."""

    @property
    def key(self) -> str:
        """Scorers with the same key make the same models."""
        return f"{self.name} {self.version}"


def weighted_mean(weights: Floats, frame_scores: Floats) -> Floats:
    """(speakers,) from (frames,) and (frames, speakers), or zeros if no frame counts.

    This is Fujihara et al.'s Eq. 12. Dividing by the weights' sum, where the paper divides by the frame
    count, keeps the ranking.
    """
    means: Floats = weights @ frame_scores / max(float(weights.sum()), 1e-30)
    return means.astype(np.float64)
