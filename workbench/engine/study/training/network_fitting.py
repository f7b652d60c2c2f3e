"""Fits the temporal network by back-propagation and Adam, in NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from workbench.engine.analysis.temporal_network import DILATIONS, logistic, run_network
from workbench.engine.arrays import Flags, Floats, NamedArrays
from workbench.engine.support.progress import Progress, steps

_CHANNELS = 48
_EPOCHS = 8
_BATCH_SEQUENCES = 12
_PEAK_RATE = 3e-3
_WARM_UP_SHARE = 0.04
_WEIGHT_DECAY = 0.1
_MOMENTUM, _SQUARES_MOMENTUM = 0.9, 0.99
_SEQUENCES_FOR_SCALES = 1000


@dataclass(frozen=True)
class Example:
    """One sequence to learn from."""

    inputs: Floats
    """(steps, inputs). Half precision will do."""
    labels: Flags
    """(steps,)"""
    weight: float
    """Of each of its steps in the loss."""


def fit_network(
    examples: Sequence[Example], random: np.random.Generator, progress: Progress, *, causal: bool = False
) -> NamedArrays:
    """The arrays that `run_network` takes, by least cross-entropy. Inputs may be of any scale.

    A `causal` network reads no later step.
    """
    sample = np.concatenate([each.inputs for each in examples[:_SEQUENCES_FOR_SCALES]], dtype=np.float32)
    means, scales = sample.mean(axis=0), 1 / (sample.std(axis=0) + 1e-3)
    network = random_network(len(means), random)
    momenta, squares = ({name: np.zeros_like(each) for name, each in network.items()} for _ in range(2))
    batches = [batch for _ in range(_EPOCHS) for batch in _batches(examples, random)]
    for done, (batch, _) in enumerate(steps(batches, progress), 1):
        inputs = np.stack([each.inputs for each in batch], axis=1, dtype=np.float32)
        labels = np.stack([each.labels for each in batch], axis=1)
        weights = np.array([each.weight for each in batch], np.float32) / labels.size
        rate = _PEAK_RATE * float(np.interp(done / len(batches), (0, _WARM_UP_SHARE, 1), (0, 1, 0)))
        for name, gradient in gradients(network, (inputs - means) * scales, labels, weights).items():
            momenta[name] += (1 - _MOMENTUM) * (gradient - momenta[name])
            squares[name] += (1 - _SQUARES_MOMENTUM) * (np.square(gradient) + 1e-16 - squares[name])
            direction = momenta[name] / np.sqrt(squares[name] / (1 - _SQUARES_MOMENTUM**done))
            network[name] -= rate * (direction + _WEIGHT_DECAY * network[name])
        if causal:
            network["tap_weights"][:, -1] = 0
    network["input_weights"] *= scales[:, None]
    network["input_biases"] -= means @ network["input_weights"]
    return network


def random_network(input_count: int, random: np.random.Generator) -> dict[str, Floats]:
    """Where training starts."""

    def normal(deviation: float, *shape: int) -> Floats:
        return random.normal(0, deviation, shape).astype(np.float32)

    layers = len(DILATIONS)
    return {
        "input_weights": normal(input_count**-0.5, input_count, _CHANNELS),
        "input_biases": np.zeros(_CHANNELS, np.float32),
        "tap_weights": normal((3 * _CHANNELS) ** -0.5, layers, 3, _CHANNELS, _CHANNELS),
        "tap_biases": np.zeros((layers, _CHANNELS), np.float32),
        "mixing_weights": normal(0.5 * _CHANNELS**-0.5, layers, _CHANNELS, _CHANNELS),
        "output_weights": normal(0.3 * _CHANNELS**-0.5, _CHANNELS),
        "output_bias": np.zeros(1, np.float32),
    }


def gradients(network: NamedArrays, inputs: Floats, labels: Flags, weights: Floats) -> NamedArrays:
    """Of the summed cross-entropy, for each of the network's arrays.

    `inputs` is (steps, sequences, inputs), `labels` (steps, sequences) and `weights` (sequences,).
    """
    rows, sequences = inputs.reshape(labels.size, -1), len(weights)
    run = run_network(network, rows, sequences)
    errors = ((logistic(run.log_odds).reshape(labels.shape) - labels) * weights).ravel()
    found = {name: np.zeros_like(each) for name, each in network.items()}
    found["output_weights"], found["output_bias"] = errors @ run.states[-1], errors.sum(keepdims=True)
    of_state = np.outer(errors, network["output_weights"])
    for layer, dilation in reversed(list(enumerate(DILATIONS))):
        state, hidden, reach = run.states[layer], run.hidden[layer], dilation * sequences
        before, now, after = network["tap_weights"][layer]
        of_sum = of_state @ network["mixing_weights"][layer].T
        of_sum *= hidden > 0
        found["mixing_weights"][layer] = hidden.T @ of_state
        found["tap_biases"][layer] = of_sum.sum(axis=0)
        found["tap_weights"][layer] = (
            state[:-reach].T @ of_sum[reach:],
            state.T @ of_sum,
            state[reach:].T @ of_sum[:-reach],
        )
        of_state += of_sum @ now.T
        of_state[:-reach] += of_sum[reach:] @ before.T
        of_state[reach:] += of_sum[:-reach] @ after.T
    found["input_weights"], found["input_biases"] = rows.T @ of_state, of_state.sum(axis=0)
    return found


def _batches(examples: Sequence[Example], random: np.random.Generator) -> list[list[Example]]:
    """One epoch, in random order. A batch holds sequences of one length."""

    def length(example: Example) -> int:
        return len(example.labels)

    shuffled = [examples[each] for each in random.permutation(len(examples)).tolist()]
    batches = []
    for _, group in groupby(sorted(shuffled, key=length), length):
        alike = list(group)
        batches += [alike[at : at + _BATCH_SEQUENCES] for at in range(0, len(alike), _BATCH_SEQUENCES)]
    return [batches[each] for each in random.permutation(len(batches))]
