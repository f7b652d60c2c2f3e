"""The overlapping windows in which voices are compared, and the way from them back to steps and frames."""

import numpy as np

from workbench.engine.analysis.temporal_network import logistic
from workbench.engine.arrays import Flags, Floats
from workbench.engine.speakers.turns.activity import STEP_FRAMES, by_frame

HOP_FRAMES = 80
"""A window is two hops long."""
STEPS_PER_HOP = HOP_FRAMES // STEP_FRAMES

_CLEAR_SPEECH_FRAMES = 25  # in a window
_NEUTRAL_MATCH, _LOG_ODDS_PER_MATCH = 0.7, 8.0


def windows_ending_in(part: range, frames: range) -> list[range]:
    """One for each hop of `part`, which starts a whole number of hops into `frames`."""
    centres = range(part.start, part.stop, HOP_FRAMES)
    return [range(max(at - HOP_FRAMES, frames.start), min(at + HOP_FRAMES, frames.stop)) for at in centres]


def by_window(values: Floats) -> Floats:
    """The sums of (frames, ...) over each window, which is a hop and the one before it."""
    in_hops = np.add.reduceat(values, np.arange(0, len(values), HOP_FRAMES))
    sums: Floats = np.concatenate([in_hops[:1], in_hops[1:] + in_hops[:-1]])
    return sums


def clearly_spoken(speech_frames: Floats) -> Flags:
    """(windows,): those with enough speech to be grouped, from `by_window` of its probabilities."""
    return speech_frames >= _CLEAR_SPEECH_FRAMES


def in_steps(scores: Floats, counted: Flags, step_count: int) -> Floats:
    """(steps, voices) from (windows, voices). Two windows cover each step, and the nearer counts for more."""
    later_share = np.sin(np.pi / 2 * (np.arange(STEPS_PER_HOP) + 0.5) / STEPS_PER_HOP) ** 2
    padded, counts = np.pad(scores, ((0, 1), (0, 0))), np.pad(counted, (0, 1))
    earlier, later = np.outer(counts[:-1], 1 - later_share), np.outer(counts[1:], later_share)
    sums = earlier[:, :, None] * padded[:-1, None] + later[:, :, None] * padded[1:, None]
    means: Floats = sums / np.maximum(earlier + later, 1e-6)[:, :, None]
    return means.reshape(-1, scores.shape[1])[:step_count]


def speech_of_a_voice(speech: Floats, matches: Floats) -> Floats:
    """(frames,) probabilities. Faint sound that matches a voice is speech, and a crowd that does not is not.

    `matches` is (steps,): how well each fits the voice that has the floor, where 1 is typical of that voice.
    """
    support = _LOG_ODDS_PER_MATCH * (matches.clip(max=1) - _NEUTRAL_MATCH)
    bounded = speech.clip(1e-4, 1 - 1e-4)
    return logistic(np.log(bounded / (1 - bounded)) + by_frame(support, len(speech)))
