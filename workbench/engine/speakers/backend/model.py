"""The trained back end: a probability for each person, and one for nobody.

1. The scorers' totals are summed, each multiplied by how far it can be trusted in this condition. That
   gives the ranking.
2. A small network looks at the condition and at the leaders' features, and divides the probability among
   the first in the ranking, the other members, and nobody. Members and strangers are taken to speak equally
   often.
3. A softmax over the sums of step 1 divides the other members' share among them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.engine.arrays import Flags, Floats, NamedArrays
from workbench.engine.speakers.backend.features import LEADERS, TrialFeatures, is_of_enrolment

LEAST_NAMING_LOG_ODDS = 0.85
"""Where strangers seldom score well, a name still needs a probability of 70%."""
STANDING = "standing"
"""The one feature of the leaders that comes from the ranking, and not from a scorer."""


@dataclass(frozen=True)
class Scaling:
    """Standardises inputs. Beyond what training met, a value counts as the nearest that it did."""

    lowest: Floats
    highest: Floats
    mean: Floats
    spread: Floats

    @classmethod
    def fit(cls, inputs: Floats) -> "Scaling":
        """To (trials, inputs)."""
        lowest, highest = np.quantile(inputs, (0.001, 0.999), axis=0)
        return cls(lowest, highest, inputs.mean(axis=0), inputs.std(axis=0) + 1e-6)

    def __call__(self, inputs: Floats) -> Floats:
        """(trials, inputs), clipped and standardised."""
        scaled: Floats = (np.clip(inputs, self.lowest, self.highest) - self.mean) / self.spread
        return scaled


@dataclass(frozen=True)
class Backend:
    """One method's. `study.training.backend` fits it."""

    clip_names: tuple[str, ...]
    people_names: tuple[str, ...]
    clip_scaling: Scaling
    trust_weights: Floats
    """(1 + clip features, scorers), for the logarithm of each scorer's factor."""
    input_scaling: Scaling
    hidden_weights: Floats
    """(1 + inputs, units)."""
    output_weights: Floats
    """(1 + inputs + units, 2), for the log odds of the leader and of the others against nobody."""
    naming_weights: Floats
    """One for each of `circumstances`, for the log odds that few strangers reach in them."""

    def trust(self, features: TrialFeatures) -> Floats:
        """(trials, scorers): what turns each scorer's total into log odds among the members."""
        clip = np.stack([features.clip[name] for name in self.clip_names], axis=1)
        factors: Floats = np.exp(with_ones(self.clip_scaling(clip)) @ self.trust_weights)
        return factors

    def probabilities(self, features: TrialFeatures, logits: Floats) -> Floats:
        """(trials, people): that each spoke. What is left of 1 is nobody's.

        Args:
            features: Of the leaders, best first.
            logits: (trials, people), best first: the totals, summed under `trust`.
        """
        roster_size = logits.shape[1]
        inputs = network_inputs(features, logits, self.clip_names, self.people_names)
        scaled = with_ones(self.input_scaling(inputs))
        hidden = np.tanh(scaled @ self.hidden_weights)
        log_odds = np.concatenate([scaled, hidden], axis=1) @ self.output_weights
        # Past the largest roster of the training, each more person is one more chance for a stranger.
        largest_log_size = float(self.input_scaling.highest[len(self.clip_names)])
        log_odds[:, 0] -= max(math.log(roster_size) - largest_log_size, 0)
        shares = np.exp(outcome_logs(log_odds, np.full(len(logits), roster_size > 1)))
        leader, others = shares[:, :1], shares[:, 1:2]
        if roster_size == 1:
            return leader
        each = np.concatenate([leader, others * np.exp(log_softmax(logits[:, 1:]))], axis=1)
        return -np.sort(-each, axis=1)  # in a near tie, the second must not come out ahead

    def naming_log_odds(self, features: TrialFeatures, logits: Floats) -> Floats:
        """(trials,): a leader whose log odds are higher gets the name."""
        fitted: Floats = self.circumstances(features, logits) @ self.naming_weights
        return fitted.clip(min=LEAST_NAMING_LOG_ODDS)

    def circumstances(self, features: TrialFeatures, logits: Floats) -> Floats:
        """(trials, 1 + inputs): the network's scaled inputs that say nothing of who spoke.

        They are the condition, the roster's size, and the leader's features that are named `enrolled_…`.
        """
        inputs = network_inputs(features, logits, self.clip_names, self.people_names)
        leader_start = len(self.clip_names) + 2
        of_enrolment = [
            leader_start + at for at, name in enumerate(self.people_names) if is_of_enrolment(name)
        ]
        return with_ones(self.input_scaling(inputs)[:, [*range(leader_start), *of_enrolment]])

    def to_arrays(self) -> NamedArrays:
        """For a file of trained models."""
        return {
            name: np.array(list(vars(value).values()) if isinstance(value, Scaling) else value)
            for name, value in vars(self).items()
        }

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> "Backend":
        """The inverse of `to_arrays`."""
        return cls(
            clip_names=tuple(arrays["clip_names"].tolist()),
            people_names=tuple(arrays["people_names"].tolist()),
            clip_scaling=Scaling(*arrays["clip_scaling"]),
            trust_weights=arrays["trust_weights"],
            input_scaling=Scaling(*arrays["input_scaling"]),
            hidden_weights=arrays["hidden_weights"],
            output_weights=arrays["output_weights"],
            naming_weights=arrays["naming_weights"],
        )


def network_inputs(
    features: TrialFeatures, logits: Floats, clip_names: Sequence[str], people_names: Sequence[str]
) -> Floats:
    """(trials, inputs): the condition, the roster's size, the leader, and their lead over the next ones."""
    roster_size, of_people = logits.shape[1], {**features.people, STANDING: _standing(logits)}
    clip = np.stack([features.clip[name] for name in clip_names], axis=1)
    people = np.stack([of_people[name] for name in people_names], axis=2)  # (trials, leaders, features)
    leader = people[:, 0]
    rivals = people[:, 1:] if roster_size > 1 else people
    over_second, over_cohort = leader - rivals[:, 0], leader - rivals.mean(axis=1)
    sizes = np.tile([np.log(roster_size), roster_size == 1], (len(clip), 1))
    return np.concatenate([clip, sizes, leader, over_second, over_cohort], axis=1)


def _standing(logits: Floats) -> Floats:
    """(trials, leaders), from 1 for the first down to 0 for the median of the others.

    Similar voices or a shared room move and stretch everyone's scores, and leave this as it was.
    """
    median = np.median(logits[:, 1:] if logits.shape[1] > 1 else logits, axis=1, keepdims=True)
    over_median = logits[:, :LEADERS] - median
    shares: Floats = over_median / np.maximum(over_median[:, :1], 1e-9)
    return shares.clip(min=-1)


def outcome_logs(log_odds: Floats, has_others: Flags) -> Floats:
    """(trials, 3) log probabilities of the leader, the others and nobody, from the network's two outputs."""
    others = np.where(has_others, log_odds[:, 1], -80)
    return log_softmax(np.stack([log_odds[:, 0], others, np.zeros_like(others)], axis=1))


def with_ones(inputs: Floats) -> Floats:
    """(trials, 1 + inputs): a first column for the bias."""
    return np.concatenate([np.ones((len(inputs), 1), inputs.dtype), inputs], axis=1)


def log_softmax(logits: Floats) -> Floats:
    """Along the last axis."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    logs: Floats = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return logs
