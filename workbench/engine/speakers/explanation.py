"""Why one speaker beat another, frame by frame, and how that holds across methods."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.engine.analysis.blocks import join, split_into_blocks
from workbench.engine.analysis.usable import usable_truth
from workbench.engine.arrays import Flags, Floats
from workbench.engine.speakers.decision import Identification, identify
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.scorers.vq import VQ
from workbench.engine.speakers.setup import VoiceAnalysis
from workbench.engine.support.progress import Progress, ignore_progress, steps

_MISLEADING_GAP_FRAMES = 5


@dataclass(frozen=True)
class PairwiseEvidence:
    """How the winner's lead over one rival came about."""

    winner: str
    rival: str
    frames: range
    gains: Floats
    """What each frame adds to the winner's lead. They sum to the difference of the two scores."""

    @cached_property
    def running_lead(self) -> Floats:
        """(frames,): the sum of the gains so far."""
        return np.cumsum(self.gains)

    @cached_property
    def extents(self) -> tuple[float, float]:
        """The largest size of a gain, and of the running lead."""
        return float(np.abs(self.gains).max()), float(np.abs(self.running_lead).max())

    def misleading_frames(self, true_speaker: str | None, count: int = 10) -> list[int]:
        """Those that push hardest for a winner who is known to be wrong, or else against the winner.

        The worst comes first, and its close neighbours are passed over.
        """
        harm = self.gains.copy() if true_speaker not in (None, self.winner) else -self.gains
        frames: list[int] = []
        while len(frames) < count and harm[row := int(harm.argmax())] > 0:
            frames.append(self.frames[row])
            harm[max(row - _MISLEADING_GAP_FRAMES, 0) : row + _MISLEADING_GAP_FRAMES + 1] = 0
        return frames


def pairwise_evidence(found: Identification, *rivals: str | None) -> PairwiseEvidence | None:
    """The winner against the first of `rivals` who is another enrolled speaker, or else the runner-up.

    None where there is no rival, or the method cannot split its score into frames.
    """
    if len(found.ranking) < 2 or not found.evidence.by_frame:
        return None
    evidence, winner = found.evidence, found.ranking[0].speaker
    rival = next((each for each in rivals if each in evidence.names and each != winner), None)
    rival = rival or found.ranking[1].speaker
    ahead, behind = evidence.scores_of(winner), evidence.scores_of(rival)
    weights = evidence.weights.astype(np.float64)
    return PairwiseEvidence(winner, rival, evidence.frames, weights * (ahead - behind) / weights.sum())


def margin_of(found: Identification, speaker: str) -> float:
    """Their score less the best other: below zero they lose. NaN where nobody was ranked against them."""
    others = [score for name, score in found.ranking if name != speaker]
    return dict(found.ranking)[speaker] - others[0] if others else float("nan")


def compare_methods(
    analysis: VoiceAnalysis,
    frames: range,
    methods: Sequence[str],
    roster_for: Callable[[str, Progress], Roster],
    progress: Progress = ignore_progress,
) -> Iterator[Identification]:
    """Each method's result on the same `frames`, as soon as it is known. `roster_for` takes its name."""
    for method, step in steps(methods, progress):
        yield identify(analysis, roster_for(method, step), method=method, frames=frames, progress=step)


@dataclass(frozen=True)
class UsableTruth:
    """Iyer's Eq. 1 for each frame, and the two distances of the paper's Figure 2."""

    own_distance: Floats
    rival_distance: Floats
    usable: Flags
    audible: Flags


def find_usable_truth(
    analysis: VoiceAnalysis,
    roster: Roster,
    speaker: str,
    rival: str | None,
    progress: Progress = ignore_progress,
) -> UsableTruth:
    """`roster` holds codebooks. Without a `rival`, each frame's rival is its nearest other speaker."""
    others = [name for name in roster.names if name != speaker]
    rivals = [rival] if rival in others else others
    models = [roster.people[roster.names.index(name)][VQ.name] for name in (speaker, *rivals)]
    parts = []
    for block, _ in steps(split_into_blocks(analysis.frames), progress):
        distances, audible = -VQ.score_block(analysis, block, models), analysis.audible(block)
        usable = usable_truth(distances, 0) & audible
        parts.append(UsableTruth(distances[:, 0].copy(), distances[:, 1:].min(axis=1), usable, audible))
    return join(parts)
