"""What the mixture and codebook scorers share: scores frame by frame, and a second look against a UBM."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.arrays import Floats, Ints, NamedArrays
from workbench.engine.speakers.scorers.protocol import Features, Scorer, Scores, Segment, weighted_mean
from workbench.engine.speakers.scorers.score_table import ScoreTable
from workbench.engine.speakers.setup import Setup, VoiceAnalysis

_MOST_BLOCKS = 12


@dataclass(frozen=True)
class UbmRatios:
    """Log likelihood ratios against the UBM, each (frames, people). `adaptation` describes the mixtures."""

    speaker: Floats
    matched_ubm: Floats
    dry: Floats
    reverberant: Floats
    """The last two are of the generic UBMs: anyone at all, near the microphone and far from it."""
    speaker_in_room: Floats | None = None
    """Of a mixture that has heard the person in a simulated room too, if the scorer has one."""


class BlockScorer(Scorer):
    """Scores each frame, a block at a time. Its features come from models that are adapted from a UBM."""

    ubm: str
    """Its name among the trained models."""

    @abstractmethod
    def score_block(self, analysis: VoiceAnalysis, frames: range, models: Sequence[NamedArrays]) -> Floats:
        """(frames, models) for frames of one block; higher is more alike."""

    @abstractmethod
    def ubm_ratios(
        self, analysis: VoiceAnalysis, frames: range, models: Sequence[NamedArrays], ranked_by: Floats | None
    ) -> UbmRatios:
        """For frames of one block, under the settings that the back end was trained with.

        `ranked_by` is what `score_block` gave these people, if they led and that block was all there was.
        """

    @abstractmethod
    def train_ubm(self, dry: Iterable[Segment], reverberant: Iterable[Segment], setup: Setup) -> None:
        """Save a UBM of these voices into `setup.models`."""

    def condition_features(self, analysis: VoiceAnalysis, blocks: Sequence[range]) -> Features:
        """What this scorer can tell the back end of how `blocks` were recorded."""
        return {}

    def enrolment_features(self, models: Sequence[NamedArrays], conditions: Features) -> Features:
        """What it can tell of how these people's takes were recorded, given the clip's `conditions`."""
        return {}

    def score(self, segment: Segment, models: Sequence[NamedArrays]) -> Scores:
        """Each frame's scores, and their weighted means as totals. The UBM is consulted only on request."""
        frame_scores = ScoreTable(segment.frames, len(models))
        block_means: dict[range, Floats] = {}

        def fill(block: range) -> None:
            scores = self.score_block(segment.analysis, block, models)
            frame_scores.put(block, scores)
            block_means[block] = weighted_mean(segment.weights_in(block), scores)

        def describe(rows: Ints) -> Features:
            blocks, people = spoken_blocks(segment), [models[row] for row in rows.tolist()]
            conditions = self.condition_features(segment.analysis, blocks)
            if not people:
                return conditions
            they_lead = totals[rows].min() >= np.sort(totals)[-len(rows)]
            ranked_by = frame_scores[:, rows] if they_lead and blocks == [segment.frames] else None
            ratios = self._mean_ratios(segment, blocks, people, ranked_by)
            return {**conditions, **ratios, **self.enrolment_features(people, conditions)}

        segment.for_each_block(fill)
        block_weights = np.array([segment.weights_in(block).sum() for block in segment.blocks])
        totals = weighted_mean(block_weights, np.array([block_means[block] for block in segment.blocks]))
        return Scores(totals, frame_scores, describe)

    def _mean_ratios(
        self, segment: Segment, blocks: list[range], people: list[NamedArrays], ranked_by: Floats | None
    ) -> Features:
        ratios = []
        for block in blocks:
            segment.progress(1.0)  # where a cancel is heard
            ratios.append(self.ubm_ratios(segment.analysis, block, people, ranked_by))
        weights = np.concatenate([segment.weights_in(block) for block in blocks])

        def mean(field: str) -> Floats:
            return weighted_mean(weights, np.concatenate([getattr(each, field) for each in ratios]))

        speaker, generic = mean("speaker"), np.maximum(mean("dry"), mean("reverberant"))
        features = {
            # Voices that the UBM covers poorly all score higher and further apart. On a scale that turns
            # logarithmic, a lead over the cohort means about the same among them.
            "speaker": np.arcsinh(2 * speaker),
            "over_matched_ubm": speaker - mean("matched_ubm"),
            "over_generic_ubm": speaker - generic,
        }
        if ratios[0].speaker_in_room is not None:
            features["in_room_over_generic_ubm"] = mean("speaker_in_room") - generic
        return features


def spoken_blocks(segment: Segment) -> list[range]:
    """The blocks that a decision rests on.

    Long pauses would only dilute the scores, and an hour says no more than a minute spread over it.
    """
    blocks = [block for block in segment.blocks if segment.weights_in(block).any()]
    heard = [int(segment.speech_in(block).sum()) for block in blocks]
    least = max(heard, default=0) / 4
    spoken = [block for block, count in zip(blocks, heard, strict=True) if count > least]
    return spoken[:: max(math.ceil(len(spoken) / _MOST_BLOCKS), 1)]
