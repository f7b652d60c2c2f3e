"""Whether someone is speaking in a frame, as opposed to silence, noise, tones, music or a crowd."""

from typing import Any

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.analysis.harmonicity import harmonicity
from workbench.engine.analysis.mel import Passage, passage_around, quietest
from workbench.engine.analysis.pipeline import Analysis
from workbench.engine.analysis.temporal_network import logistic, run_network
from workbench.engine.arrays import Flags, Floats
from workbench.engine.audio.signal import Signal

DETECTOR = "speech_detector"
OVERLAP_DETECTOR = "overlap_detector"
FRAMES_PER_STEP = 2
"""The network takes one step for this many of a passage's frames."""


def speech_probability(analysis: Analysis[Any], frames: range) -> Floats:
    """(frames,) the chance that each frame lies in spoken words. It is 0 in digital silence."""
    return _detected(analysis, frames, DETECTOR)


def overlap_probability(analysis: Analysis[Any], frames: range) -> Floats:
    """(frames,) the chance that two people speak at once in each frame, if anyone speaks around it."""
    return _detected(analysis, frames, OVERLAP_DETECTOR)


def speech_present(analysis: Analysis[Any], frames: range) -> Flags:
    """(frames,) True where speech is more likely than not."""
    return speech_probability(analysis, frames) > 0.5


def speech_heard_s(analysis: Analysis[Any], frames: range) -> float:
    """How many seconds of `frames` are speech."""
    return int(speech_present(analysis, frames).sum()) / FRAME_RATE_HZ


def clarity(analysis: Analysis[Any], frames: range) -> float:
    """How far the spectrum around `frames` rises above its noise: about 0.6 at 0 dB, and 1.5 when clean."""
    return float(np.log1p(np.maximum(_contrast(passage_around(analysis, frames).log_powers), 0).mean()))


def detector_inputs(signal: Signal, passage: Passage) -> Floats:
    """(steps, inputs) for a passage of `signal` that is not all silent.

    They are the spectrum against the noise, the spectrum itself, the frame's power, how much each
    part of the spectrum varies over the passage, and the harmonicity.
    """
    log_powers = passage.log_powers[::FRAMES_PER_STEP]
    contrast = np.tanh(_contrast(log_powers) / 5)
    spreads = _pooled(_pooled(_pooled(contrast.std(axis=0))))
    return np.column_stack(
        [
            contrast,
            _pooled(log_powers),
            np.log(np.exp(log_powers).sum(axis=1)),
            np.broadcast_to(spreads, (len(contrast), len(spreads))),
            harmonicity(signal, passage.frames[::FRAMES_PER_STEP]),
        ]
    )


def _detected(analysis: Analysis[Any], frames: range, detector: str) -> Floats:
    def compute(block: range) -> Floats:
        passage = passage_around(analysis, block)
        if not len(passage.frames):
            return np.zeros(len(block), np.float32)
        key = analysis.signal_key, "detector inputs", block, analysis.first_frame
        inputs = analysis.cache.get(key, lambda: detector_inputs(analysis.signal, passage))
        by_step = run_network(analysis.models[detector], inputs).log_odds
        log_odds = np.repeat(by_step, FRAMES_PER_STEP)[passage.rows(block)]
        return passage.on_grid(logistic(log_odds), block)

    return analysis.stage((detector, analysis.models), frames, compute)


def _contrast(log_powers: Floats) -> Floats:
    contrast: Floats = log_powers - log_powers[quietest(log_powers)[0]].mean(axis=0)
    return contrast


def _pooled(bands: Floats) -> Floats:
    return (bands[..., ::2] + bands[..., 1::2]) / 2
