"""Compares embeddings so that a room, a noise or a telephone on either side counts for little."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.engine.arrays import Floats, NamedArrays, unit
from workbench.engine.speakers.setup import load_setup

MODEL = "encoder"
"""Its name among the trained models."""
CONDITIONS = ("clean", "room", "noise", "babble", "telephone")

_TELEPHONE = CONDITIONS.index("telephone")
_SHIFT_SHARE = 0.7
_NEAREST_COHORT = 30


@dataclass(frozen=True)
class Comparison:
    """One clip against some people. Scores are affine in the clip's embedding, so they split into frames."""

    directions: Floats
    """(dimensions, people)."""
    offsets: Floats
    """(people,)."""
    of_people: Mapping[str, Floats]
    """Features for the back end, each (people,)."""
    of_clip: Mapping[str, float]

    def scores(self, embeddings: Floats) -> Floats:
        """(..., people) for (..., dimensions): the clip's embedding, or shares whose mean it is."""
        scores: Floats = embeddings @ self.directions + self.offsets
        return scores


def compare_plainly(clip: Floats, people: Floats) -> Comparison:
    """The cosines of a (dimensions,) embedding with (people, dimensions)."""
    directions = unit(people).T / _length(clip)
    return Comparison(directions, np.zeros(len(people), np.float32), {"cosine": clip @ directions}, {})


@dataclass(frozen=True)
class Compensation:
    """What training learns about one network's unit embeddings."""

    condition_slopes: Floats
    """(dimensions, conditions), of a linear classifier."""
    condition_offsets: Floats
    condition_means: Floats
    """(conditions, dimensions)."""
    mean_telephone_shift: Floats
    """How `by_telephone` moves the average voice."""
    whitening: Floats
    """(dimensions, dimensions): it shrinks the directions in which one speaker varies."""
    cohort: Floats
    """(voices, dimensions): the background speakers, centred and whitened, at unit length."""
    cohort_by_condition: Floats
    """(conditions, voices, dimensions): the same, as heard in each condition."""

    @classmethod
    def of(cls, model: NamedArrays) -> "Compensation":
        """From the trained model's arrays."""
        return cls(**{name: model[name].astype(np.float32) for name in cls.__dataclass_fields__})

    def conditions_of(self, embeddings: Floats) -> Floats:
        """(..., conditions) probabilities for (..., dimensions)."""
        logits = unit(embeddings) @ self.condition_slopes + self.condition_offsets
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        probabilities: Floats = odds / odds.sum(axis=-1, keepdims=True)
        return probabilities

    def whitened(self, embeddings: Floats) -> Floats:
        """(..., dimensions) at unit length, less their conditions' means. Their dot products are cosines."""
        return unit(self._centred(embeddings) @ self.whitening)

    def compare(self, clip: Floats, people: Floats, telephone_shifts: Floats) -> Comparison:
        """A (dimensions,) embedding against people's (people, dimensions) embeddings and shifts.

        A score is the compensated cosine, less the mean of what each side scores against the background
        voices nearest to it. So a stranger scores about 0, however common their kind of voice is.
        """
        heard_in, enrolled_in = self.conditions_of(clip), self.conditions_of(people)
        moved_share = _SHIFT_SHARE * heard_in[_TELEPHONE] * (1 - enrolled_in[:, _TELEPHONE, None])
        moved = self._centred(people) + moved_share * (telephone_shifts - self.mean_telephone_shift)
        voices = unit(moved @ self.whitening)
        heard = self._centred(clip) @ self.whitening
        cosines = voices @ unit(heard)

        clip_mean, clip_spread = _nearest(self.cohort @ unit(heard))
        person_means, person_spreads = _nearest(
            voices @ np.tensordot(heard_in, self.cohort_by_condition, 1).T
        )
        cohort_means = (clip_mean + person_means) / 2
        in_spreads = ((cosines - clip_mean) / clip_spread + (cosines - person_means) / person_spreads) / 2

        directions = self.whitening @ voices.T / _length(heard)
        offsets = -(heard_in @ self.condition_means) @ directions - cohort_means
        of_people = {
            "cosine": cosines,
            "normalised_score": in_spreads,
            "person_cohort_mean": person_means,
        }
        of_clip = {"clip_cohort_mean": float(clip_mean)}
        of_clip |= {f"heard_{name}": float(share) for name, share in zip(CONDITIONS, heard_in, strict=True)}
        return Comparison(directions / _length(clip), offsets, of_people, of_clip)

    def _centred(self, embeddings: Floats) -> Floats:
        centred: Floats = unit(embeddings) - self.conditions_of(embeddings) @ self.condition_means
        return centred


def shipped_fingerprint() -> Floats:
    """Of the network that the shipped models were fitted with."""
    return load_setup().models[MODEL]["fingerprint"]


def _nearest(cosines: Floats) -> tuple[Floats, Floats]:
    """The mean and the deviation of the highest of (..., voices).

    The very highest is left out: when a back end is trained, it is the speaker's own place in the cohort.
    """
    nearest = np.sort(cosines, axis=-1)[..., -_NEAREST_COHORT - 1 : -1]
    return nearest.mean(axis=-1), np.maximum(nearest.std(axis=-1), 1e-3)


def _length(vector: Floats) -> float:
    return max(float(np.linalg.norm(vector)), 1e-20)
