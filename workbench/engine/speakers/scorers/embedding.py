"""A scorer made of one function from audio to a vector."""

import math
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from workbench.engine.analysis.grid import HOP_SAMPLES
from workbench.engine.arrays import Flags, Floats, NamedArrays, unit
from workbench.engine.audio.made_up_speech import made_up_speech
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal
from workbench.engine.errors import WorkbenchError, blaming
from workbench.engine.speakers.scorers.protocol import Scorer, Scores, Segment
from workbench.engine.support.digests import digest_of
from workbench.engine.support.parallel import one_blas_thread
from workbench.engine.support.progress import steps

Embed = Callable[[Floats], ArrayLike]
"""From mono float32 samples at 16 kHz to a vector, always of the same length."""

_LONGEST_PIECE_BLOCKS = 6  # about half a minute, so that an hour does not fill the function's memory
_LEAST_SAMPLES = SAMPLE_RATE_HZ // 5
_QUICK_PROBE_S, _PROBE_S = 2, 31  # no piece is longer


@dataclass(frozen=True)
class EmbeddingScorer(Scorer):
    """Scores by the cosine to the mean of a person's vectors. Frames with no weight are cut out first."""

    name: str
    embed: Embed
    version: str = "1"
    quick_digest: str | None = None
    """Of its vector for a short fixed sound, where no version was declared."""

    @classmethod
    def of(cls, name: str, embed: Embed, version: str | None = None) -> "EmbeddingScorer":
        """Without a `version`, the function is known by its vectors for two fixed sounds."""
        if version is not None:
            return cls(name, embed, version)
        unknown = cls(name, embed)
        quick, again, long = map(unknown._probed, (_QUICK_PROBE_S, _QUICK_PROBE_S, _PROBE_S))
        unknown._require_one_length([quick, long])
        if quick != again:
            advice = "Switch off its dither or dropout, or register it with a version"
            raise WorkbenchError(f"The method '{name}' gives different vectors for the same sound. {advice}.")
        return cls(name, embed, digest_of(quick, long)[:12], digest_of(quick))

    def up_to_date(self) -> "EmbeddingScorer":
        """Itself, or a new version if the function has changed, as it does with a notebook's variables."""
        if self.quick_digest is None or self.quick_digest == digest_of(self._probed(_QUICK_PROBE_S)):
            return self
        return self.of(self.name, self.embed)

    def enrol(self, takes: Sequence[Segment]) -> NamedArrays:
        """The mean of the takes' vectors, as `embedding`."""
        embedding = self._mean_vector(takes)
        if embedding is None:
            raise WorkbenchError(f"Every take is too short for the method '{self.name}'.")
        return {"embedding": embedding}

    def score(self, segment: Segment, models: Sequence[NamedArrays]) -> Scores:
        """Cosines, or zeros for a segment with under 0.2 s that counts."""
        embedding = self._mean_vector([segment])
        if embedding is None:
            return Scores(np.zeros(len(models)))
        self._require_one_length([embedding, *(model["embedding"] for model in models)])
        return Scores(np.stack([model["embedding"] for model in models]) @ embedding)

    def _mean_vector(self, segments: Sequence[Segment]) -> Floats | None:
        """Of unit length, with each piece counted by its duration. None if no piece is long enough."""
        vectors = []
        for segment in segments:
            count, counted = math.ceil(len(segment.blocks) / _LONGEST_PIECE_BLOCKS), segment.weights > 0
            for rows, _ in steps(np.array_split(np.arange(len(segment.frames)), count), segment.progress):
                samples = _counted_samples(segment.analysis.signal, segment.frames[rows[0]], counted[rows])
                if len(samples) >= _LEAST_SAMPLES:
                    vectors.append(len(samples) * self._unit_vector(samples))
        self._require_one_length(vectors)
        return unit(np.sum(vectors, axis=0)) if vectors else None

    @one_blas_thread()
    def _probed(self, probe_s: int) -> list[float]:
        vector = self._unit_vector(_probe()[: probe_s * SAMPLE_RATE_HZ].copy())
        return [round(each, 3) + 0 for each in vector.tolist()]  # + 0 turns −0 into 0

    def _unit_vector(self, samples: Floats) -> Floats:
        with blaming(f"The method '{self.name}'"):
            returned = self.embed(samples)
            vector = np.asarray(returned, np.float64).squeeze()
        if vector.ndim != 1 or not len(vector) or not np.isfinite(vector).all():
            found = f"an array of shape {vector.shape}" if vector.ndim else str(returned)
            found = "values that are not finite" if vector.ndim == 1 and len(vector) else found
            raise WorkbenchError(f"The method '{self.name}' must return one vector of numbers, not {found}.")
        return unit(vector)

    def _require_one_length(self, vectors: Sequence[Sized]) -> None:
        if len(lengths := sorted({len(vector) for vector in vectors})) > 1:
            found = f"{lengths[0]} and {lengths[-1]}"
            raise WorkbenchError(f"The method '{self.name}' must return vectors of one length, not {found}.")


@cache
def _probe() -> Floats:
    """Several voices in a noise that grows. Any change to it would drop every user's calibrations."""
    random = np.random.default_rng(0)
    speech = made_up_speech(_PROBE_S, random)
    noise = random.standard_normal(len(speech)) * np.geomspace(0.01, 0.5, len(speech))
    return (0.05 * (speech + noise)).astype(np.float32)


def _counted_samples(signal: Signal, first_frame: int, counted: Flags) -> Floats:
    samples = signal[first_frame * HOP_SAMPLES : (first_frame + len(counted)) * HOP_SAMPLES]
    return samples[np.repeat(counted, HOP_SAMPLES)[: len(samples)]]
