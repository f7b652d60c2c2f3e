"""Generic UBMs for several types of voice, each near the microphone and far from it.

A stranger of a type that the UBM covers poorly beats the UBM with the model of anyone who is alike. They do
not beat the mixture of their own type, and a member does.
"""

from collections.abc import Sequence

import numpy as np

from workbench.engine.arrays import Floats, NamedArrays, unit
from workbench.engine.speakers.scorers.adaptation import (
    GENERIC_KINDS,
    adapt,
    generic_ubms,
    heaviest_first,
    named,
    supervector,
)
from workbench.engine.speakers.scorers.adaptive.features import BandLimits
from workbench.engine.speakers.scorers.adaptive.scoring import score_mixtures
from workbench.engine.speakers.setup import VoiceAnalysis

_TYPES_BY_KIND = 6, 4
_FEWEST_VOICES_EACH = 8  # on average; a type of one voice would be that person's model
_PASSES = 4


def fit_voice_types(ubm: NamedArrays, dry: Sequence[Floats], reverberant: Sequence[Floats]) -> NamedArrays:
    """Stacks of generic UBMs, from each voice's (frames, dimensions). The types come from k-means."""
    from sklearn.cluster import KMeans  # slow to import

    arrays: dict[str, Floats] = {}
    for kind, voices, most in zip(GENERIC_KINDS, (dry, reverberant), _TYPES_BY_KIND, strict=True):
        vectors = np.array([supervector(ubm, frames) for frames in voices])
        vectors = unit(vectors - vectors.mean(axis=0))
        count = int(np.clip(len(voices) // _FEWEST_VOICES_EACH, 1, most))
        types = KMeans(count, n_init=5, random_state=0).fit_predict(vectors)
        pooled = (
            np.concatenate([voices[row] for row in np.flatnonzero(types == each).tolist()])
            for each in set(types)
        )
        mixtures = [heaviest_first(adapt(ubm, ubm["basis"], frames, passes=_PASSES)) for frames in pooled]
        arrays |= named(kind, {name: np.stack([each[name] for each in mixtures]) for name in mixtures[0]})
    return arrays


def best_type_scores(analysis: VoiceAnalysis, frames: range, ubm: NamedArrays, limits: BandLimits) -> Floats:
    """(2, frames) within one block: under the dry type that fits best, and under the reverberant one."""

    def best_of(stack: NamedArrays) -> Floats:
        shapes = {name: (-1, *ubm[name].shape) for name in stack}
        arrays = [stack[name].reshape(shape) for name, shape in shapes.items()]
        mixtures = [dict(zip(shapes, each, strict=True)) for each in zip(*arrays, strict=True)]
        scores = score_mixtures(analysis, frames, mixtures, [limits] * len(mixtures), shortlist=1)
        best: Floats = scores[:, scores.sum(axis=0).argmax()]
        return best

    key = analysis.signal_key, "voice types", frames, limits, analysis.parameters.adaptive, analysis.models
    return analysis.cache.get(key, lambda: np.stack(list(map(best_of, generic_ubms(ubm)))))
