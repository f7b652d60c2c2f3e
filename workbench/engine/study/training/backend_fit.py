"""Fits a back end to scored trials, by cross-entropy on rosters that are drawn from them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from workbench.engine.arrays import Flags, Floats
from workbench.engine.speakers.backend.features import LEADERS, TrialFeatures
from workbench.engine.speakers.backend.model import (
    STANDING,
    Backend,
    Scaling,
    log_softmax,
    network_inputs,
    outcome_logs,
    with_ones,
)
from workbench.engine.study.training.simulated_trials import ScoredTrials

_ROSTER_SIZES = (1, 1, 2, 3, 6, 12, 20, 30, 60, 100)
_FEWEST_FOR_STANDING = 30  # learnt on smaller rosters, it makes a large one's members look like strangers
_HIDDEN_UNITS = 12
_NETWORKS = 3  # averaged, so that the result depends little on where each starts
# Precisions of Gaussian priors on the weights, against a likelihood in which each clip counts once.
_TRUST_PRECISION = 10.0
_NETWORK_PRECISION = 4.0
_STEPS = 200
_BRIEF_SPEECH_S = 1.6  # a real clip this short is often cut from within a phrase, and is harder than ours
_NAMING_DRAWS = 3  # a threshold rests on rare events, so it sees more rosters than the network
_NAMING_PRECISION = 0.0005
# A share of fewer clips than this would let one outlier set a small corpus's threshold.
_FEWEST_CLIPS_NAMED, _LARGEST_SHARE_NAMED = 4, 0.02
_CORNER = 0.03


@dataclass(frozen=True)
class StrangersNamed:
    """The shares of the simulated strangers that a threshold lets through."""

    usually: float
    in_brief_clips: float


_CAUTIOUS = StrangersNamed(usually=0.012, in_brief_clips=0.001)
"""The promise is 5% for each roster in each room, and the hardest sittings pass three times the mean."""


@dataclass(frozen=True)
class _Draw:
    """A sitting's trials, each against a random roster of one size."""

    is_member: bool
    features: TrialFeatures
    logits: Floats
    """(trials, people), best first."""
    truth: Floats
    """(trials, 3): the leader spoke, another member, or nobody."""

    @property
    def size(self) -> int:
        return int(self.logits.shape[1])


def fit_backend(
    sittings: Sequence[ScoredTrials], seed: int = 0, shares: StrangersNamed = _CAUTIOUS
) -> Backend:
    """From one method's trials in several sittings."""
    random = np.random.default_rng(seed)
    clip_names, people_names = tuple(sittings[0].features.clip), tuple(sittings[0].features.people)
    if max(each.own.shape[1] for each in sittings) >= _FEWEST_FOR_STANDING:
        people_names += (STANDING,)
    clips = [np.stack([each.features.clip[name] for name in clip_names], axis=1) for each in sittings]
    clip_scaling = Scaling.fit(np.concatenate(clips))
    trust_weights = _fit_trust(sittings, [with_ones(clip_scaling(each)) for each in clips])
    unfitted = np.zeros(0)
    backend = Backend(clip_names, people_names, clip_scaling, trust_weights, clip_scaling, *[unfitted] * 3)

    draws = [draw for sitting in sittings for draw in _draw_rosters(sitting, backend, random)]
    inputs = np.concatenate(
        [network_inputs(each.features, each.logits, clip_names, people_names) for each in draws]
    )
    has_others = np.concatenate([np.full(len(each.truth), each.size > 1) for each in draws])
    truth = np.concatenate([each.truth for each in draws], dtype=np.float32)
    input_scaling = Scaling.fit(inputs)
    scaled = with_ones(input_scaling(inputs)).astype(np.float32)
    clip_count = sum(map(len, clips))
    rosters_each = len(inputs) / clip_count
    fits = [_fit_network(scaled, has_others, truth, rosters_each, random) for _ in range(_NETWORKS)]
    hidden, direct, output = zip(*fits, strict=True)
    backend = replace(
        backend,
        input_scaling=input_scaling,
        hidden_weights=np.concatenate(hidden, axis=1),
        output_weights=np.concatenate([np.sum(direct, axis=0), *output]) / _NETWORKS,
    )
    more_draws = (
        draw for each in [*sittings] * _NAMING_DRAWS for draw in _draw_rosters(each, backend, random)
    )
    strangers = [draw for draw in more_draws if not draw.is_member]
    return replace(backend, naming_weights=_fit_naming(backend, strangers, shares, clip_count))


def _fit_trust(sittings: Sequence[ScoredTrials], conditions: Sequence[Floats]) -> Floats:
    """(1 + clip features, scorers), under which the softmax over everyone best finds the speaker."""
    spreads = np.mean([each.totals.std(axis=2).mean(axis=0) for each in sittings], axis=0)
    start = np.zeros((conditions[0].shape[1], len(spreads)))
    start[0] = -np.log(spreads + 1e-9)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(start.shape)
        precisions = np.where(np.arange(len(start)) > 0, _TRUST_PRECISION, 0.5)[:, None]
        gradient = precisions * (weights - start)
        total = float((gradient * (weights - start)).sum()) / 2
        for sitting, condition in zip(sittings, conditions, strict=True):
            parts = np.exp(condition @ weights)[:, :, None] * sitting.totals  # (trials, scorers, people)
            logs = log_softmax(parts.sum(axis=1))
            wanted = sitting.own / sitting.own.sum(axis=1, keepdims=True)
            total -= float((wanted * logs).sum())
            gradient += condition.T @ np.einsum("tp,tsp->ts", np.exp(logs) - wanted, parts)
        return total, gradient.ravel()

    return _minimise(loss, start.ravel()).reshape(start.shape)


def _draw_rosters(sitting: ScoredTrials, backend: Backend, random: np.random.Generator) -> Iterator[_Draw]:
    """Each trial against random rosters, once with its speaker and once without."""
    logits = np.einsum("ts,tsp->tp", backend.trust(sitting.features), sitting.totals)
    others = sitting.own.shape[1] - int(sitting.own.sum(axis=1).max())
    for size in (size for size in _ROSTER_SIZES if size <= others):
        for is_member in (False, True):
            draw_order = np.where(sitting.own, -1 if is_member else 2, random.random(logits.shape))
            enrolled = draw_order.argsort(axis=1).argsort(axis=1) < size
            ranking = np.argsort(np.where(enrolled, -logits, np.inf), axis=1)[:, :size]
            people = {
                name: np.take_along_axis(values, ranking[:, :LEADERS], axis=1)
                for name, values in sitting.features.people.items()
            }
            own = np.take_along_axis(sitting.own, ranking, axis=1)
            leader = own[:, 0] / np.maximum(own.sum(axis=1), 1)  # half, for someone enrolled twice
            truth = np.stack([leader, is_member - leader, np.full(len(own), not is_member)], axis=1)
            features = TrialFeatures(sitting.features.clip, people)
            yield _Draw(is_member, features, np.take_along_axis(logits, ranking, axis=1), truth)


def _fit_network(
    inputs: Floats, has_others: Flags, truth: Floats, rosters_each: float, random: np.random.Generator
) -> list[Floats]:
    """The hidden layer's weights, those from the inputs straight to the two outputs, and the outputs'."""
    width = inputs.shape[1]

    def unpack(flat: Floats) -> list[Floats]:
        hidden, direct, output = np.split(flat, [width * _HIDDEN_UNITS, width * (_HIDDEN_UNITS + 2)])
        return [hidden.reshape(width, _HIDDEN_UNITS), direct.reshape(width, 2), output.reshape(-1, 2)]

    def loss(flat: Floats) -> tuple[float, Floats]:
        hidden_weights, direct, output = unpack(flat.astype(np.float32))
        hidden = np.tanh(inputs @ hidden_weights)
        logs = outcome_logs(inputs @ direct + hidden @ output, has_others)
        cross_entropy = -float((truth * logs).sum(dtype=np.float64))
        errors = np.exp(logs[:, :2]) - truth[:, :2]
        hidden_errors = errors @ output.T * (1 - np.square(hidden))
        gradient = np.concatenate([inputs.T @ hidden_errors, inputs.T @ errors, hidden.T @ errors], axis=None)
        prior = _NETWORK_PRECISION * flat
        return cross_entropy / rosters_each + float(prior @ flat) / 2, gradient / rosters_each + prior

    return unpack(_minimise(loss, random.normal(0, 0.1, (width + 2) * _HIDDEN_UNITS + 2 * width)))


def _log_odds_reached(backend: Backend, draw: _Draw) -> Floats:
    reached: Floats = logit(backend.probabilities(draw.features, draw.logits)[:, 0].clip(1e-9, 1 - 1e-9))
    return reached


def _fit_naming(
    backend: Backend, strangers: Sequence[_Draw], shares: StrangersNamed, clip_count: int
) -> Floats:
    """A quantile regression of the log odds that strangers reach, on the condition and the roster's size."""
    inputs = np.concatenate([backend.circumstances(each.features, each.logits) for each in strangers])
    reached = np.concatenate([_log_odds_reached(backend, each) for each in strangers])
    speech_s = np.exp(np.concatenate([each.features.clip["log_speech_s"] for each in strangers]))
    named = np.where(speech_s < _BRIEF_SPEECH_S, shares.in_brief_clips, shares.usually)
    named = named.clip(min=min(_FEWEST_CLIPS_NAMED / clip_count, _LARGEST_SHARE_NAMED))
    precisions = np.where(np.arange(len(inputs.T)) > 0, _NAMING_PRECISION, 0)

    def loss(weights: Floats) -> tuple[float, Floats]:
        """The pinball loss, with its corner rounded."""
        excess = reached - inputs @ weights
        pinball = _CORNER * np.logaddexp(0, excess / _CORNER) - named * excess
        gradient = (named - expit(excess / _CORNER)) @ inputs / len(inputs)
        prior = precisions * weights
        return float(pinball.mean() + prior @ weights / 2), gradient + prior

    return _minimise(loss, np.zeros(len(precisions)))


def _minimise(loss: Callable[[Floats], tuple[float, Floats]], start: Floats) -> Floats:
    best: Floats = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    return best
