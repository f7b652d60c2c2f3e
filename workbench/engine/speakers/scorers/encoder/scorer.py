"""Enrols and scores with a speaker encoder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.engine.analysis.blocks import join, split_into_blocks
from workbench.engine.analysis.grid import FRAME_RATE_HZ, HOP_SAMPLES
from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.arrays import Floats, Ints, NamedArrays, unit
from workbench.engine.errors import WorkbenchError
from workbench.engine.speakers.scorers.encoder.compensation import (
    MODEL,
    Comparison,
    Compensation,
    compare_plainly,
)
from workbench.engine.speakers.scorers.encoder.embedding import (
    EmbeddedStretch,
    embed,
    embed_stretches,
    mean_embedding,
    split_into_stretches,
)
from workbench.engine.speakers.scorers.encoder.location import (
    NO_RUNTIME,
    can_run_encoder,
    installed_encoder,
)
from workbench.engine.speakers.scorers.encoder.network import Network, load_network
from workbench.engine.speakers.scorers.encoder.telephone import by_telephone
from workbench.engine.speakers.scorers.protocol import Features, Scorer, Scores, Segment
from workbench.engine.speakers.scorers.score_table import ScoreTable
from workbench.engine.speakers.setup import Setup, VoiceAnalysis

_COPIED_STRETCHES = 3  # so that enrolling costs little more than one pass over the takes


class EncoderScorer(Scorer):
    """The installed encoder with its trained compensation, or with `file` a user's own, by plain cosines."""

    def __init__(self, file: str | Path | None = None, name: str = "encoder") -> None:
        """`file` is an ONNX model from (batch, frames, 80) filter banks to (batch, dimensions)."""
        self.file, self.name = None if file is None else Path(file).absolute(), name
        if self.file is not None:
            self.version = f"{self.version} {load_network(self.file).digest[:16]}"

    def network(self, models: TrainedModels) -> Network:
        """Raises `WorkbenchError` if there is none, or if the installed one is not what `models` know."""
        if self.file is not None:
            return load_network(self.file)
        if (path := installed_encoder()) is None:
            missing = "The speaker encoder is not installed. `workbench encoder install` downloads it."
            raise WorkbenchError(missing if can_run_encoder() else NO_RUNTIME)
        network = load_network(path)
        if not network.gives(models[MODEL]["fingerprint"]):
            raise WorkbenchError(f"{path} is not the encoder that these models were trained with.")
        return network

    def compensation(self, models: TrainedModels) -> Compensation | None:
        """None for a user's own encoder."""
        return Compensation.of(models[MODEL]) if self.file is None else None

    def embed(self, segment: Segment) -> Floats:
        """The segment's (dimensions,) embedding, uncompensated: of length 1, or 0 if no frame counts."""
        network = self.network(segment.analysis.models)
        return unit(mean_embedding(network, _stretches_of(network, segment)))

    def enrol(self, takes: Sequence[Segment]) -> NamedArrays:
        """The mean embedding, and how a telephone moves it."""
        network = self.network(takes[0].analysis.models)
        heard = [(take.analysis, each) for take in takes for each in _stretches_of(network, take)]
        if not heard:
            raise WorkbenchError("The takes hold no speech to enrol.")
        stretches = [replace(each, embedding=unit(each.embedding)) for _, each in heard]
        model = {"embedding": unit(mean_embedding(network, stretches))}
        if self.file is None:
            fullest = sorted(heard, key=lambda pair: -pair[1].weight)[:_COPIED_STRETCHES]
            shifts = [_telephone_shift(network, analysis, each) for analysis, each in fullest]
            model["telephone_shift"] = mean_embedding(network, shifts)
        return model

    def score(self, segment: Segment, models: Sequence[NamedArrays]) -> Scores:
        """docs/encoder.md lists the features. Where no frame counts, every score is 0."""
        network = self.network(segment.analysis.models)
        stretches = _stretches_of(network, segment, with_shares=True)
        clip = mean_embedding(network, stretches)

        def rows_of(name: str) -> Floats:
            return np.array([model[name] for model in models], np.float32).reshape(len(models), len(clip))

        if compensation := self.compensation(segment.analysis.models):
            comparison = compensation.compare(clip, rows_of("embedding"), rows_of("telephone_shift"))
        else:
            comparison = compare_plainly(clip, rows_of("embedding"))
        totals = comparison.scores(clip) if stretches else np.zeros(len(models), np.float32)
        of_people = {"score": totals, **comparison.of_people}
        heard_s = sum(each.weight for each in stretches) / FRAME_RATE_HZ
        of_clip = {**comparison.of_clip, "log_heard_s": float(np.log1p(heard_s))}

        def describe(rows: Ints) -> Features:
            return {**{name: values[rows] for name, values in of_people.items()}, **of_clip}

        shares = _frame_scores(segment.frames, stretches, comparison, totals) if network.head else None
        return Scores(totals.astype(np.float64), shares, describe)


ENCODER = EncoderScorer()


def _stretches_of(network: Network, segment: Segment, *, with_shares: bool = False) -> list[EmbeddedStretch]:
    def weigh(part: range) -> Floats:
        return join([segment.weights_in(block) for block in split_into_blocks(part)])

    return embed_stretches(
        network,
        segment.analysis,
        segment.frames,
        weigh,
        with_shares=with_shares,
        jobs=segment.jobs,
        progress=segment.progress,
    )


def _telephone_shift(network: Network, analysis: VoiceAnalysis, stretch: EmbeddedStretch) -> EmbeddedStretch:
    """The stretch, with how far a telephone moves its unit embedding in that embedding's place."""
    samples = analysis.signal[stretch.frames.start * HOP_SAMPLES : stretch.frames.stop * HOP_SAMPLES]
    copy = Setup(analysis.parameters, analysis.models).analyse(by_telephone(samples))
    moved = embed(network, copy, copy.frames, stretch.weights)
    return replace(stretch, embedding=moved - unit(stretch.embedding))


def _frame_scores(
    frames: range, stretches: Sequence[EmbeddedStretch], comparison: Comparison, totals: Floats
) -> ScoreTable:
    """A frame that the network never saw gets the totals, and so sways nothing."""
    table = ScoreTable(frames, len(totals))
    shares_by_start = {each.frames.start: each.shares for each in stretches}
    for stretch in split_into_stretches(frames):
        scores = np.tile(totals.astype(np.float32), (len(stretch), 1))
        if shares := shares_by_start.get(stretch.start):
            scores[shares.frames - stretch.start] = comparison.scores(shares.vectors)[shares.rows]
        for block in split_into_blocks(stretch):
            table.put(block, scores[block.start - stretch.start :][: len(block)])
    return table
