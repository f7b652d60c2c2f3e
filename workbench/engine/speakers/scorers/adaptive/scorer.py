"""The adaptive scorer's enrolment, scores and features."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from workbench.engine.analysis.mel import BANDS, passage_around
from workbench.engine.arrays import Floats, NamedArrays
from workbench.engine.audio.rooms import in_room, simulated_response
from workbench.engine.speakers.parameters import AdaptiveParameters
from workbench.engine.speakers.scorers.adaptation import (
    adapt,
    channel_matched_ubm,
    enrol_speaker,
    fit_ubm,
    mixture_named,
    named,
    speaker_gmm,
    supervector,
)
from workbench.engine.speakers.scorers.adaptive.features import (
    BASIS,
    BandLimits,
    find_band_limits,
    treble,
    with_slopes,
)
from workbench.engine.speakers.scorers.adaptive.noise_estimate import UBM, noise_estimate_around
from workbench.engine.speakers.scorers.adaptive.scoring import score_mixtures
from workbench.engine.speakers.scorers.adaptive.voice_types import best_type_scores, fit_voice_types
from workbench.engine.speakers.scorers.blockwise import BlockScorer, UbmRatios
from workbench.engine.speakers.scorers.protocol import Features, Segment
from workbench.engine.speakers.setup import Setup, VoiceAnalysis

_UBM_COMPONENTS = 128
_IN_ROOM, _IN_ROOM_PASSES = "in_room", 2
_ROOM_REVERBERATION_S, _ROOM_DISTANCE_M = 0.5, 1.15  # at which the direct sound equals the rest
_BLOCKS_FOR_REVERBERATION = 2
_CALIBRATED = AdaptiveParameters()


@dataclass(frozen=True)
class AdaptiveScorer(BlockScorer):
    """Clean speaker GMMs, moved into the noise that is heard."""

    name: str = "adaptive"
    ubm: str = UBM
    version: str = "2"

    def enrol(self, takes: Sequence[Segment]) -> NamedArrays:
        """Mixtures adapted from the UBM, and the band limits of the takes."""
        ubm, frames = takes[0].analysis.models[UBM], clean_frames(takes)
        model = {
            **enrol_speaker(ubm, frames),
            "band_limits": np.array(int(find_band_limits(frames[:, :BANDS]))),
        }
        near_and_far = list(_every_second(chain([frames], _frames_in_rooms(takes))))
        del frames  # 115 MB for an hour
        return {
            **model,
            **named(_IN_ROOM, adapt(ubm, BASIS, np.concatenate(near_and_far), passes=_IN_ROOM_PASSES)),
            "reverberation": np.array(_reverberation(_fullest_blocks(takes))),
        }

    def embed(self, segment: Segment) -> Floats:
        """A quick, rough vector of a clean segment in which some frame counts. Cosines compare voices."""
        return supervector(segment.analysis.models[UBM], clean_frames([segment]))

    def train_ubm(self, dry: Iterable[Segment], reverberant: Iterable[Segment], setup: Setup) -> None:
        """Fit the UBM on clean log mel frames, and save it into `setup.models`."""
        near, far = ([clean_frames([voice]) for voice in voices] for voices in (dry, reverberant))
        ubm = fit_ubm(np.concatenate(near), np.concatenate(far), BASIS, _UBM_COMPONENTS)
        setup.models.save(UBM, {**ubm, **fit_voice_types(ubm, near, far)})

    def score_block(self, analysis: VoiceAnalysis, frames: range, models: Sequence[NamedArrays]) -> Floats:
        """(frames, models), under each person's mixture as it would sound in this block's noise."""
        mixtures, limits = list(map(speaker_gmm, models)), list(map(_band_limits, models))
        return score_mixtures(analysis, frames, mixtures, limits, analysis.parameters.adaptive.shortlist)

    def condition_features(self, analysis: VoiceAnalysis, blocks: Sequence[range]) -> Features:
        """The share of the spectrum that is speech, the power of the treble, and the reverberation."""
        analysis = as_calibrated(analysis)
        estimates = [noise_estimate_around(analysis, block) for block in blocks]
        return {
            "speech_share": float(np.mean([each.mask.mean() for each in estimates])),
            "treble": float(np.mean([treble(passage_around(analysis, each).log_powers) for each in blocks])),
            "reverberation": _reverberation([(analysis, block) for block in blocks]),
        }

    def enrolment_features(self, models: Sequence[NamedArrays], conditions: Features) -> Features:
        """A room that both the takes and the clip have lifts a stranger's score most."""
        reverberations = np.array([model["reverberation"] for model in models])
        return {
            "enrolled_reverberation": reverberations,
            "enrolled_shared_room": np.minimum(reverberations, conditions["reverberation"]).clip(min=0),
        }

    def ubm_ratios(
        self, analysis: VoiceAnalysis, frames: range, models: Sequence[NamedArrays], ranked_by: Floats | None
    ) -> UbmRatios:
        """Each mixture is moved into the block's noise, under the parameters of the back end's training."""
        if analysis.parameters.adaptive != _CALIBRATED or len(models) > _CALIBRATED.shortlist:
            ranked_by = None  # they were only screened, or scored under other settings
        analysis = as_calibrated(analysis)
        ubm, limits = analysis.models[UBM], list(map(_band_limits, models))

        def in_full(mixtures: Sequence[NamedArrays], limits: Sequence[BandLimits]) -> Floats:
            return score_mixtures(analysis, frames, mixtures, limits, shortlist=len(mixtures))

        dry, reverberant = np.stack(
            [best_type_scores(analysis, frames, ubm, band) for band in limits], axis=2
        )
        return UbmRatios(
            speaker=in_full(list(map(speaker_gmm, models)), limits) if ranked_by is None else ranked_by,
            matched_ubm=in_full([channel_matched_ubm(model, ubm) for model in models], limits),
            dry=dry,
            reverberant=reverberant,
            speaker_in_room=in_full([mixture_named(_IN_ROOM, model) for model in models], limits),
        )


def clean_frames(takes: Iterable[Segment]) -> Floats:
    """(frames, 2·bands): the levels and slopes of the frames of `takes` that sound and have weight."""
    return np.concatenate([rows for take in takes for rows in _counted_frames(take, take.analysis)])


def _counted_frames(take: Segment, heard: VoiceAnalysis) -> Iterator[Floats]:
    """By block, where `heard` is the take's own analysis or that of a copy."""
    for block in take.blocks:
        passage = passage_around(heard, block)
        rows = passage.rows(block)
        counted = take.weights_in(block)[passage.frames[rows] - block.start] > 0
        if counted.any():
            yield with_slopes(passage.log_powers)[rows][counted]


def as_calibrated(analysis: VoiceAnalysis) -> VoiceAnalysis:
    """With the adaptive settings that the back ends were trained with."""
    return replace(analysis, parameters=analysis.parameters.model_copy(update={"adaptive": _CALIBRATED}))


def _frames_in_rooms(takes: Sequence[Segment]) -> Iterator[Floats]:
    for seed, take in enumerate(takes):
        analysis, response = take.analysis, simulated_response(_ROOM_REVERBERATION_S, _ROOM_DISTANCE_M, seed)
        heard = Setup(analysis.parameters, analysis.models).analyse(in_room(analysis.signal, response))
        yield from _counted_frames(take, replace(heard, cache=analysis.cache))


def _every_second(parts: Iterable[Floats]) -> Iterator[Floats]:
    """The parts of `np.concatenate(parts)[::2]`, which for an hour's takes would need 230 MB more."""
    rows_before = 0
    for part in parts:
        yield part[rows_before % 2 :: 2].copy()
        rows_before += len(part)


def _fullest_blocks(takes: Sequence[Segment]) -> list[tuple[VoiceAnalysis, range]]:
    blocks = [(take, block) for take in takes for block in take.blocks if take.weights_in(block).any()]
    blocks.sort(key=lambda pair: -pair[0].weights_in(pair[1]).sum())
    return [(as_calibrated(take.analysis), block) for take, block in blocks[:_BLOCKS_FOR_REVERBERATION]]


def _reverberation(blocks: Sequence[tuple[VoiceAnalysis, range]]) -> float:
    """How much better a reverberant voice explains the blocks than a dry one does."""
    scores = [best_type_scores(each, block, each.models[UBM], BandLimits.NONE) for each, block in blocks]
    dry, reverberant = np.concatenate(scores, axis=1).mean(axis=1)
    return float(reverberant - dry)


def _band_limits(model: NamedArrays) -> BandLimits:
    return BandLimits(int(model["band_limits"]))


ADAPTIVE = AdaptiveScorer()
