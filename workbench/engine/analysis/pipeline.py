"""The stages of the analysis, wired together."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

import numpy as np

from workbench.engine.analysis.blocks import (
    BLOCK_FRAMES,
    BlockCache,
    Track,
    join,
    rows_of,
    split_into_blocks,
)
from workbench.engine.analysis.cepstra import LpccParameters, LpmccParameters, lpcc, lpmcc
from workbench.engine.analysis.detectors import LOOK_AHEAD_FRAMES, detect
from workbench.engine.analysis.edits import Edit, redrawn_f0, with_forced_labels
from workbench.engine.analysis.grid import FRAME_RATE_HZ, HOP_SAMPLES, all_frames
from workbench.engine.analysis.harmonics import HarmonicParameters, Harmonics, extract_harmonics
from workbench.engine.analysis.noise_cues import (
    CUES_LOOK_AHEAD_FRAMES,
    VOICE_NETWORK,
    NoiseCues,
    find_noise_cues,
)
from workbench.engine.analysis.pitch import Pitch, PitchParameters, f0_pdf, redraw, track_pitch
from workbench.engine.analysis.reliability import Reliability, ReliabilityParameters, speech_posterior
from workbench.engine.analysis.resynthesis import resynthesise
from workbench.engine.analysis.spectrum import SILENCE_DB, levels_db
from workbench.engine.analysis.trained import TrainedModels
from workbench.engine.analysis.tree import usable_shares
from workbench.engine.analysis.usable import (
    UsableParameters,
    UsableVotes,
    knn_features,
    noise_variant,
    tree_answers,
    vote_usable,
)
from workbench.engine.arrays import Flags, Floats, NamedArrays
from workbench.engine.audio.signal import Signal
from workbench.engine.support.parameter import ParameterGroup

ANALYSIS_VERSION = 2
"""Raise it whenever a stage's results change. Stored speaker models and experiments follow it."""


class AnalysisParameters(ParameterGroup):
    """The groups of parameters that the tracks depend on."""

    pitch: PitchParameters = PitchParameters()
    harmonics: HarmonicParameters = HarmonicParameters()
    lpmcc: LpmccParameters = LpmccParameters()
    reliability: ReliabilityParameters = ReliabilityParameters()
    lpcc: LpccParameters = LpccParameters()
    usable: UsableParameters = UsableParameters()


AllParameters = TypeVar("AllParameters", bound=AnalysisParameters, covariant=True)


@dataclass(frozen=True, eq=False)
class Analysis(Generic[AllParameters]):
    """One signal's tracks. Each method takes a range of its frames and computes only what that needs.

    Every stage reads bounded context, so a frame's value does not depend on the range asked for.
    Analyses with the same `cache` and `signal_key` share every stage whose parameters agree. A copy
    with another signal gets a key of its own.
    """

    signal: Signal
    parameters: AllParameters
    models: TrainedModels
    cache: BlockCache = field(default_factory=BlockCache)
    signal_key: Hashable = field(default_factory=object)
    clean: Signal | None = None
    """The speech before noise was added, where that is known."""
    true_speaker: str | None = None
    edits: tuple[Edit, ...] = ()
    f0_from_clean: bool = False
    """Extract harmonics at the clean signal's F0: an upper bound, Fujihara's condition (iv)."""
    first_frame: int = 0
    """Earlier frames are not computed, and resynthesise as silence. It spares a live signal's past."""
    _keyed_signals: tuple[Signal, Signal | None] | None = field(default=None, repr=False)
    """The signals that `signal_key` stands for. `dataclasses.replace` carries it along with the key."""

    def __post_init__(self) -> None:
        keyed = self._keyed_signals
        if keyed and (keyed[0] is not self.signal or keyed[1] is not self.clean):
            object.__setattr__(self, "signal_key", object())
        object.__setattr__(self, "_keyed_signals", (self.signal, self.clean))

    @property
    def frames(self) -> range:
        """All of the signal's, on the 10 ms grid."""
        return all_frames(self.signal)

    @property
    def feature_reach_frames(self) -> int:
        """How far to either side of a frame CM reads the harmonics."""
        return _half_window_frames(self.models.trained_with("speech", LpmccParameters).window_ms)

    @property
    def look_ahead_frames(self) -> int:
        """How much later sound a frame's tracks depend on."""
        pitch, cepstra = self.parameters.pitch, self.models.trained_with("usable_knn", LpccParameters)
        for_f0 = _half_window_frames(pitch.window_ms) + pitch.look_ahead_frames * pitch.tracking
        for_harmonics = max(for_f0, _half_window_frames(self.parameters.harmonics.window_ms))
        for_usable = max(_half_window_frames(cepstra.window_ms), LOOK_AHEAD_FRAMES, CUES_LOOK_AHEAD_FRAMES)
        return max(for_harmonics + self.feature_reach_frames, for_usable)

    @property
    def tracks_key(self) -> Hashable:
        """All that the tracks depend on, but for the edits."""
        groups = tuple(getattr(self.parameters, name) for name in AnalysisParameters.model_fields)
        return self.signal_key, len(self.signal), groups, self.models, self.f0_from_clean

    def block_around(self, frames: range) -> range:
        """The cached block that holds the first of `frames`."""
        edge = frames.start // BLOCK_FRAMES * BLOCK_FRAMES
        return self.frames[max(edge, self.first_frame) : edge + BLOCK_FRAMES]

    def stage(self, key: Hashable, frames: range, compute: Callable[[range], Track]) -> Track:
        """`compute(frames)`, cached by block. `key` holds the stage's name and all that it depends on."""
        if not self.first_frame <= frames.start < frames.stop <= len(self.frames):
            raise IndexError(f"{frames} is empty or outside the signal's {len(self.frames)} frames")

        def from_block(part: range) -> Track:
            block = self.block_around(part)
            track = self.cache.get((self.signal_key, key, block), lambda: compute(block))
            return rows_of(track, slice(part.start - block.start, part.stop - block.start))

        return join([from_block(part) for part in split_into_blocks(frames)])

    def levels_db(self, frames: range) -> Floats:
        """(frames,): the RMS over 25 ms, in dB of full scale."""
        return self.stage("level", frames, lambda block: levels_db(self.signal, block))

    def audible(self, frames: range) -> Flags:
        """False in digital silence, which says nothing of speaker or noise."""
        return self.levels_db(frames) > SILENCE_DB

    def pitch(self, frames: range) -> Pitch:
        """Each frame's `f0_hz`, its `weight` and whether it is `voiced`, with any redrawn F0 put in."""
        settings = self.parameters.pitch
        source = self.clean if self.f0_from_clean and self.clean is not None else self.signal
        key = settings, self.f0_from_clean
        pitch = self.stage(key, frames, lambda block: track_pitch(source, block, settings))
        if self._f0_edits and not np.isnan(drawn_hz := redrawn_f0(self._f0_edits, frames)).all():
            return redraw(pitch, drawn_hz, self.f0_pdf(frames), settings)
        return pitch

    def f0_pdf(self, frames: range) -> Floats:
        """(frames, candidates): PreFEst's weight for each of `candidate_f0s_hz`."""
        settings = self.parameters.pitch
        return self.stage(("pdf", settings), frames, lambda block: f0_pdf(self.signal, block, settings))

    def harmonics(self, frames: range) -> Harmonics:
        """The (frames, harmonics) frequencies, amplitudes and phases of the peaks at multiples of F0."""

        def compute(block: range) -> Harmonics:
            return extract_harmonics(self.signal, block, self.pitch(block).f0_hz, self.parameters.harmonics)

        return self.stage(("harmonics", self._extraction_key), frames, compute)

    @property
    def resynthesis(self) -> Signal:
        """The sound of the extracted harmonics alone."""

        def compute(block: range) -> Floats:
            with_next_frame = self.frames[block.start : block.stop + 1]
            return resynthesise(self.harmonics(with_next_frame))[: len(block)]

        def hops(frames: range) -> Floats:
            computed = range(max(frames.start, self.first_frame), frames.stop)
            rows = self.stage(("resynthesis", self._extraction_key), computed, compute)
            return rows if computed == frames else np.pad(rows, ((len(frames) - len(computed), 0), (0, 0)))

        return _HopSignal(len(self.signal), hops)

    def lpmcc(self, frames: range, settings: LpmccParameters | None = None) -> Floats:
        """(frames, count) LPMCCs of the signal, under `settings` or else the analysis's own."""
        chosen = settings or self.parameters.lpmcc
        return self.stage(chosen, frames, lambda block: lpmcc(self.signal, block, chosen))

    def harmonic_lpmcc(self, frames: range, settings: LpmccParameters | None = None) -> Floats:
        """(frames, count) LPMCCs of `resynthesis`, under `settings` or else the analysis's own."""
        chosen = settings or self.parameters.lpmcc
        key = (chosen, self._extraction_key)
        return self.stage(key, frames, lambda block: lpmcc(self.resynthesis, block, chosen))

    def lpcc(self, frames: range, settings: LpccParameters | None = None) -> Floats:
        """(frames, order) LPC cepstra, under `settings` or else the analysis's own."""
        chosen = settings or self.parameters.lpcc
        return self.stage(chosen, frames, lambda block: lpcc(self.signal, block, chosen))

    def reliability(self, frames: range) -> Reliability:
        """Each frame's CM and its two factors. CM is 0 in digital silence."""
        prior = self.parameters.reliability.speech_prior

        def compute(block: range) -> Reliability:
            features = self.harmonic_lpmcc(block, self.models.trained_with("speech", LpmccParameters))
            posterior = speech_posterior(features, self.models["speech"], self.models["noise"], prior)
            return Reliability(posterior * self.audible(block), self.pitch(block).weight)

        return self.stage(("reliability", prior, self._extraction_key, self.models), frames, compute)

    def noise_cues(self, frames: range) -> NoiseCues:
        """Each frame's SNR in eight bands, and the probability that a voice is louder than the noise."""
        network = self.models[VOICE_NETWORK]
        key = VOICE_NETWORK, self.models
        return self.stage(key, frames, lambda block: find_noise_cues(self.signal, block, network))

    @property
    def hears_noise(self) -> bool:
        """Whether the usable labels rest on `noise_cues` too."""
        return self.parameters.usable.hears_noise and bool(noise_variant(self.models["usable_knn"]))

    def usable_classifier(self, name: Literal["usable_knn", "usable_tree"]) -> NamedArrays:
        """The arrays of its variant that is in use."""
        return noise_variant(self.models[name]) if self.hears_noise else self.models[name]

    def knn_features(self, frames: range) -> Floats:
        """(frames, features): what the k-NN compares with its templates."""
        cepstra = self.lpcc(frames, self.models.trained_with("usable_knn", LpccParameters))
        return knn_features(cepstra, self.noise_cues(frames) if self.hears_noise else None)

    def usable_knn(self, frames: range) -> UsableVotes:
        """The k-NN's vote and label for each frame, with any forced labels laid over them."""

        def compute(block: range) -> Floats:
            templates = self.usable_classifier("usable_knn")
            return vote_usable(self.knn_features(block), templates, self.parameters.usable)

        return self.labelled(frames, self.stage((self.parameters.usable, self.models), frames, compute))

    def detectors(self, frames: range) -> Flags:
        """(frames, detectors): the answers of `DETECTORS`."""
        return self.stage("detectors", frames, lambda block: detect(self.signal, block))

    def tree_answers(self, frames: range) -> Flags:
        """(frames, questions): the answers to as many of `TREE_QUESTIONS` as the tree may ask."""
        return tree_answers(self.detectors(frames), self.noise_cues(frames) if self.hears_noise else None)

    def usable_tree(self, frames: range) -> UsableVotes:
        """The decision tree's share and label for each frame, with any forced labels laid over them."""
        shares = usable_shares(self.usable_classifier("usable_tree"), self.tree_answers(frames))
        return self.labelled(frames, shares)

    def labelled(self, frames: range, share: Floats) -> UsableVotes:
        """The labels for a classifier's (frames,) shares: none in digital silence, and any forced ones."""
        share = with_forced_labels(self.edits, frames, share * self.audible(frames))
        return UsableVotes(share, share > self.parameters.usable.threshold)

    @property
    def _f0_edits(self) -> tuple[Edit, ...]:
        return tuple(edit for edit in self.edits if edit.f0_hz)

    @property
    def _extraction_key(self) -> Hashable:
        return self.parameters.pitch, self.parameters.harmonics, self.f0_from_clean, self._f0_edits


def _half_window_frames(window_ms: float) -> int:
    return math.ceil(window_ms / 2000 * FRAME_RATE_HZ)


@dataclass(frozen=True)
class _HopSignal:
    """A `Signal` whose samples are a stage's rows, a hop for each frame."""

    length: int
    hops: Callable[[range], Floats]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, stretch: slice, /) -> Floats:
        start, stop, _ = stretch.indices(self.length)
        first = min(start, self.length - 1) // HOP_SAMPLES
        end = max(math.ceil(stop / HOP_SAMPLES), first + 1)
        samples = self.hops(range(first, end)).ravel()
        return samples[start - first * HOP_SAMPLES :][: max(stop - start, 0)]
