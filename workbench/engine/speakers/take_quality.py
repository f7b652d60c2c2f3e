"""What is wrong with a take, judged from its sound alone, and whether a person's takes are good enough."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.analysis.spectrum import SILENCE_DB
from workbench.engine.audio.signal import Signal, blocks_of
from workbench.engine.speakers.enrolment import spoken_part
from workbench.engine.speakers.setup import VoiceAnalysis

WANTED_SPEECH_S = 20.0

_FULL_SCALE = 0.99
_MOST_CLIPPED_SHARE = 2e-4
_LEAST_SPEECH_DB = -45.0
_LEAST_CLEARANCE_DB = 20.0


@dataclass(frozen=True)
class TakeQuality:
    """How many seconds of a take would be enrolled, and what spoils it."""

    speech_s: float
    faults: tuple[str, ...]
    """Each sums up what is wrong, and after a colon says more."""


class Rating(NamedTuple):
    """Whether a person's enrolment is good enough, in a word or two and in a sentence."""

    good: bool
    summary: str
    advice: str


def clipped_share(samples: Signal) -> float:
    """The share of the samples, at whatever rate, that are at full scale or nearly."""
    clipped = sum(np.count_nonzero(np.abs(block) >= _FULL_SCALE) for block in blocks_of(samples))
    return float(clipped / len(samples))


def enrollable_s(analysis: VoiceAnalysis) -> float:
    """The speech, with the short pauses between its words."""
    return float(spoken_part(analysis).weights.sum()) / FRAME_RATE_HZ


def judge_take(as_recorded: Signal, analysis: VoiceAnalysis) -> TakeQuality:
    """From the samples before any resampling, which would hide clipping, and the take's analysis."""
    faults = []
    if clipped_share(as_recorded) > _MOST_CLIPPED_SHARE:
        faults.append("Clipped: turn the microphone down, or move back.")
    levels_db = analysis.levels_db(analysis.frames)
    sounding_db = levels_db[levels_db > SILENCE_DB]
    pause_db, speech_db = np.percentile(sounding_db if len(sounding_db) else [SILENCE_DB], [5, 90])
    if speech_db < _LEAST_SPEECH_DB:
        faults.append("Too quiet: turn the microphone up, or move closer.")
    if speech_db - pause_db < _LEAST_CLEARANCE_DB:
        faults.append(f"Too noisy: the voice is only {speech_db - pause_db:.0f} dB above the background.")
    return TakeQuality(enrollable_s(analysis), tuple(faults))


def rate_enrolment(enrolled_s: float, takes: Sequence[TakeQuality]) -> Rating:
    """It is good with `WANTED_SPEECH_S` of the person's own speech, in takes that have no fault.

    Args:
        enrolled_s: What went into their model, which leaves out any other voice.
        takes: The quality of each of their takes.
    """
    if enrolled_s < WANTED_SPEECH_S:
        lacking_s = int(np.ceil(WANTED_SPEECH_S - enrolled_s))
        advice = f"{enrolled_s:.0f} s of speech are enrolled, of {WANTED_SPEECH_S:g} s. Add a take."
        return Rating(False, f"needs {lacking_s} s more", advice)
    faulty = [take for take in takes if take.faults]
    if enrolled_s - sum(take.speech_s for take in faulty) < WANTED_SPEECH_S:
        fault = max(faulty, key=lambda take: take.speech_s).faults[0]
        return Rating(False, fault.partition(":")[0].lower(), f"{fault} Record that take again.")
    return Rating(True, "good", f"{enrolled_s:.0f} s of speech are enrolled.")
