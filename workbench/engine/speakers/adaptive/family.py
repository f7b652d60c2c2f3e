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
from workbench.engine.speakers.verifiers import Models

_WORLD_COMPONENTS = 128
_CALIBRATED = AdaptiveParameters()


def clean_frames(takes: Iterable[VoiceAnalysis]) -> Floats:
    """(frames, 2·bands) of all that sounds in `takes`."""
    parts = []
    for take in takes:
        for block in split_into_blocks(take.frames):
            passage = passage_around(take, block)
            if len(passage.frames):
                parts.append(with_slopes(passage.log_powers)[passage.rows(block)])
    return np.concatenate(parts)


@dataclass(frozen=True)
class AdaptiveVerifier:
    world: str = WORLD
    follows_noise: bool = True

    def train_world(
        self, dry: Iterable[VoiceAnalysis], reverberant: Iterable[VoiceAnalysis], setup: Setup
    ) -> None:
        world = fit_world(clean_frames(dry), clean_frames(reverberant), BASIS, _WORLD_COMPONENTS)
        setup.models.save(WORLD, world)

    def enrol(self, takes: Sequence[VoiceAnalysis]) -> NamedArrays:
        frames = clean_frames(takes)
        cuts = np.array(int(find_cuts(frames[:, :BANDS])))
        return {**enrol_voice(takes[0].models[WORLD], frames), "cuts": cuts}

    def scores_like(self, family_name: str, analysis: VoiceAnalysis) -> bool:
        return family_name == ADAPTIVE.name and analysis.parameters.adaptive == _CALIBRATED

    def score(self, analysis: VoiceAnalysis, frames: range, *, voices: Models, decoys: Models) -> Floats:
        if analysis.parameters.adaptive != _CALIBRATED:
            parameters = analysis.parameters.model_copy(update={"adaptive": _CALIBRATED})
            analysis = replace(analysis, parameters=parameters)
        world = analysis.models[WORLD]
        mixtures = [
            *map(voice_of, voices),
            *(decoy_of(model, world) for model in decoys),
            *strangers_of(world),
        ]
        cuts = _cuts([*voices, *decoys, decoys[0], decoys[0]])  # strangers get the first decoy's band
        return score_mixtures(analysis, frames, mixtures, cuts, shortlist=len(mixtures))


@dataclass(frozen=True)
class AdaptiveFamily:
    """It ranks by the same voices that it verifies."""

    verifier: AdaptiveVerifier
    name: str = "adaptive"
    depends_on: tuple[str, ...] = ()
    slow_to_enrol: bool = False

    def enrol(self, takes: Sequence[VoiceAnalysis]) -> NamedArrays:
        return self.verifier.enrol(takes)

    def score(self, analysis: VoiceAnalysis, frames: range, models: Models) -> Floats:
        voices = [voice_of(model) for model in models]
        return score_mixtures(analysis, frames, voices, _cuts(models), analysis.parameters.adaptive.shortlist)


def _cuts(models: Models) -> list[Cuts]:
    return [Cuts(int(model["cuts"])) for model in models]


ADAPTIVE = AdaptiveFamily(AdaptiveVerifier())
