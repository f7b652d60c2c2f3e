"""Following F0 over time: a hidden Markov model over the candidates, smoothed with a fixed look-ahead."""

from functools import lru_cache

import numpy as np

from workbench.engine.analysis.pitch.history import is_landmark, latest_landmark, recent_sum, with_history
from workbench.engine.analysis.pitch.levels import Levels
from workbench.engine.analysis.pitch.parameters import PitchParameters, candidate_f0s_hz
from workbench.engine.arrays import Floats, Ints

# The forward pass restarts for each block, counted from the recording's start, and runs in on the block
# before. So its memory is bounded, and all blocks advance together in one matrix product.
_BLOCK_FRAMES = 12

_REFERENCE_STEP_CENTS = 30  # masses are compared with constants as if on this grid

# Each landmark votes for the voice's range with (mass / _VOTE_MASS)⁴, times powers of its levels.
_VOTE_MASS = 0.1
_VOTE_LOUDNESS_EXPONENT = 1.5
_VOTE_CLEARANCE_EXPONENT = 3.0
_STARTING_VOTES = 0.8  # for every candidate, so that noise alone sets no range
_OUT_OF_RANGE = 0.005  # the least fit, so that another voice can take over

_LEAST_LOG_EVIDENCE = -30.0  # keeps products clear of slow subnormal numbers


def frames_needed(frames: range, parameters: PitchParameters) -> Ints:
    """The numbers of the frames whose F0 PDFs `track` needs."""
    run = _run(frames, parameters)
    return with_history(np.arange(run.start, run.stop), parameters.range_memory_s)


def track(pdf: Floats, levels: Levels, frames: range, parameters: PitchParameters) -> Floats:
    """The posterior over candidates of each of `frames`: (frames, candidates).

    `pdf` and `levels` have a row for each of `frames_needed`.
    """
    run = _run(frames, parameters)
    density = pdf * (_REFERENCE_STEP_CENTS / parameters.candidate_step_cents)
    trust = (
        parameters.evidence_exponent
        * levels.loudness**parameters.loudness_trust_exponent
        * levels.clearance**parameters.clearance_trust_exponent
    )
    log_evidence = trust[-len(run) :, None] * np.log(density[-len(run) :] + parameters.pdf_floor)
    log_range = _log_recent_range(density, levels, frames_needed(frames, parameters), parameters)
    log_evidence += parameters.range_exponent * log_range[latest_landmark(np.arange(run.start, run.stop))]
    log_evidence -= log_evidence.max(axis=1, keepdims=True)
    evidence = np.exp(np.maximum(log_evidence, _LEAST_LOG_EVIDENCE))

    transitions = _transitions(parameters)
    first = frames.start - run.start
    posterior = _forward(evidence, transitions)[first - _BLOCK_FRAMES :][: len(frames)]
    posterior *= _backward(evidence[first:], transitions, parameters.look_ahead_frames)
    return _normalised(posterior)


def _run(frames: range, parameters: PitchParameters) -> range:
    """The consecutive frames that the forward and backward passes cross."""
    start = (frames.start // _BLOCK_FRAMES - 1) * _BLOCK_FRAMES
    return range(start, frames.stop + parameters.look_ahead_frames)


def _log_recent_range(
    density: Floats, levels: Levels, frame_numbers: Ints, parameters: PitchParameters
) -> Floats:
    """How well each candidate fits the F0s lately heard in loud, clear frames: (landmarks, candidates)."""
    landmarks = is_landmark(frame_numbers)
    say = levels.loudness**_VOTE_LOUDNESS_EXPONENT * levels.clearance**_VOTE_CLEARANCE_EXPONENT
    sharpened = np.square(np.square(np.maximum(density[landmarks] / _VOTE_MASS, 1e-3)))
    votes = recent_sum(sharpened * say[landmarks, None], parameters.range_memory_s)
    fit = np.maximum(votes, 0) @ _range_kernel(parameters) + _STARTING_VOTES
    log_fit: Floats = np.log(fit / fit.max(axis=1, keepdims=True) + _OUT_OF_RANGE)
    return log_fit


def _forward(evidence: Floats, transitions: Floats) -> Floats:
    """P(candidate | frames so far) from the second block on, padded to whole blocks."""
    candidate_count = evidence.shape[1]
    padded = np.pad(evidence, ((0, -len(evidence) % _BLOCK_FRAMES), (0, 0)), constant_values=1)
    blocks = padded.reshape(-1, _BLOCK_FRAMES, candidate_count)
    belief = np.ones_like(blocks[1:, 0])
    beliefs = np.empty_like(blocks[1:])
    for stretch in blocks[:-1], blocks[1:]:
        for step in range(_BLOCK_FRAMES):
            beliefs[:, step] = belief = _normalised((belief @ transitions) * stretch[:, step])
    return beliefs.reshape(-1, candidate_count)


def _backward(evidence: Floats, transitions: Floats, look_ahead: int) -> Floats:
    """P(the next `look_ahead` frames | candidate), scaled, for each frame that has so many after it."""
    frame_count = len(evidence) - look_ahead
    likelihood = np.ones_like(evidence[:frame_count])
    for ahead in range(look_ahead, 0, -1):
        likelihood = _normalised(likelihood * evidence[ahead : ahead + frame_count]) @ transitions
    return likelihood


def _normalised(rows: Floats) -> Floats:
    """Scale each row, in place, to sum to 1."""
    rows /= np.einsum("ij->i", rows)[:, None]  # several times faster than sum() on short rows
    return rows


def _distances_cents(parameters: PitchParameters) -> Floats:
    cents = np.arange(len(candidate_f0s_hz(parameters))) * parameters.candidate_step_cents
    return np.abs(cents[:, None] - cents)


@lru_cache(maxsize=8)
def _transitions(parameters: PitchParameters) -> Floats:
    """A Laplace glide or, rarely, a jump to anywhere. Symmetric: a glide out of the range is lost."""
    glides: Floats = np.exp(-_distances_cents(parameters) / parameters.glide_cents)
    glides *= (1 - parameters.jump_probability) / glides.sum(axis=1).max()
    return (glides + parameters.jump_probability / len(glides)).astype(np.float32)


@lru_cache(maxsize=8)
def _range_kernel(parameters: PitchParameters) -> Floats:
    exponents = -0.5 * (_distances_cents(parameters) / parameters.range_width_cents) ** 2
    kernel = np.exp(np.maximum(exponents, _LEAST_LOG_EVIDENCE))
    return (kernel * (parameters.candidate_step_cents / _REFERENCE_STEP_CENTS)).astype(np.float32)
