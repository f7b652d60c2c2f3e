"""The adaptive method's enrolment, scores and verifier."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.analysis.blocks import split_into_blocks
from workbench.engine.analysis.mel import BANDS, passage_around
from workbench.engine.arrays import Floats, NamedArrays
from workbench.engine.speakers.adaptation import decoy_of, enrol_voice, fit_world, strangers_of, voice_of
from workbench.engine.speakers.adaptive.features import BASIS, Cuts, find_cuts, with_slopes
from workbench.engine.speakers.adaptive.scene import WORLD
from workbench.engine.speakers.adaptive.scoring import score_mixtures
from workbench.engine.speakers.parameters import AdaptiveParameters
from workbench.engine.speakers.setup import Setup, VoiceAnalysis

_WORLD_COMPONENTS = 128
_CALIBRATED = AdaptiveParameters()


def clean_frames(takes: Iterable[VoiceAnalysis]) -> Floats:
    """(frames, 2·bands) of all that sounds in `takes`."""
    parts = [
        (passage_around(take, block), block) for take in takes for block in split_into_blocks(take.frames)
    ]
    return np.concatenate(
        [
            with_slopes(passage.log_powers)[passage.rows(block)]
            for passage, block in parts
            if len(passage.frames)
        ]
    )


@dataclass(frozen=True)
class AdaptiveVerifier:
    world: str = WORLD
    follows_noise: bool = True

    def train_world(
        self, dry: Iterable[VoiceAnalysis], reverberant: Iterable[VoiceAnalysis], setup: Setup
    ) -> None:
        setup.models.save(
            WORLD, fit_world(clean_frames(dry), clean_frames(reverberant), BASIS, _WORLD_COMPONENTS)
        )

    def enrol(self, takes: Sequence[VoiceAnalysis]) -> NamedArrays:
        frames = clean_frames(takes)
        cuts = np.array(int(find_cuts(frames[:, :BANDS])))
        return {**enrol_voice(takes[0].models[WORLD], frames), "cuts": cuts}

    def score(
        self,
        analysis: VoiceAnalysis,
        frames: range,
        *,
        voices: Sequence[NamedArrays],
        decoys: Sequence[NamedArrays],
        ranking_scores: Floats | None = None,
    ) -> Floats:
        if analysis.parameters.adaptive != _CALIBRATED:
            parameters = analysis.parameters.model_copy(update={"adaptive": _CALIBRATED})
            analysis, ranking_scores = replace(analysis, parameters=parameters), None
        if ranking_scores is not None:
            voices = ()
        world = analysis.models[WORLD]
        mixtures = [
            *map(voice_of, voices),
            *(decoy_of(model, world) for model in decoys),
            *strangers_of(world),
        ]
        scores = score_mixtures(
            analysis, frames, mixtures, _cuts([*voices, *decoys, decoys[0], decoys[0]]), len(mixtures)
        )
        return scores if ranking_scores is None else np.concatenate([ranking_scores, scores], axis=1)


@dataclass(frozen=True)
class AdaptiveFamily:
    """It ranks by the same voices that it verifies."""

    verifier: AdaptiveVerifier
    name: str = "adaptive"
    depends_on: tuple[str, ...] = ()
    slow_to_enrol: bool = False

    def enrol(self, takes: Sequence[VoiceAnalysis]) -> NamedArrays:
        return self.verifier.enrol(takes)

    def score(self, analysis: VoiceAnalysis, frames: range, models: Sequence[NamedArrays]) -> Floats:
        voices = [voice_of(model) for model in models]
        return score_mixtures(analysis, frames, voices, _cuts(models), analysis.parameters.adaptive.shortlist)


def _cuts(models: Sequence[NamedArrays]) -> list[Cuts]:
    return [Cuts(int(model["cuts"])) for model in models]


ADAPTIVE = AdaptiveFamily(AdaptiveVerifier())
