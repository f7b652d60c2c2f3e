"""When someone at the microphone has been heard for long enough."""

from collections.abc import Callable

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ
from workbench.engine.analysis.speech_detection import speech_present
from workbench.engine.arrays import Floats
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, Signal, duration_s
from workbench.engine.speakers.decision import Identification
from workbench.engine.speakers.setup import Setup

LONGEST_WAIT_S = 10.0
LONGEST_ATTEMPT_S = 6.0
EARLY_LOOKS_S = (2.0, 3.0, 4.0)
"""After the voice begins. They are few and fixed, since each is one more chance to name a stranger."""
EARLY_MARGIN = 2.0
"""How much stricter an early look is, in log odds. `benchmarks.early_stopping` measures its effect."""

_LEAD_IN_S = 0.5
_ENDING_PAUSE_S = 2.0
_RECENT_S = 3.0
_LEAST_RECENT_S = 0.5
_LEAST_VOICE_S = 0.25  # a click or a cough does not begin an attempt


def is_sure_early(found: Identification, strictness: float, margin: float = EARLY_MARGIN) -> bool:
    """Whether a name would be given even at a strictness that is higher by `margin`."""
    return found.speaker is not None and found.named_below > strictness + margin


class StoppingRule:
    """Waits for a voice, and ends the attempt once a name is sure, the speaker pauses, or time is up.

    Call `update` a few times a second until `is_over`. Times are seconds from the signal's start.
    """

    def __init__(self, setup: Setup) -> None:
        self.onset_s: float | None = None
        """When the voice began. None for as long as there has been none."""
        self.stop_s: float | None = None
        self._setup = setup
        self._looks_s = list(EARLY_LOOKS_S)
        self._spoke_until_s = 0.0

    @property
    def is_over(self) -> bool:
        """Whether no more sound is wanted."""
        return self.stop_s is not None

    @property
    def stretch_s(self) -> tuple[float, float] | None:
        """What to judge and keep, without the wait. None until it is over, and if no voice came."""
        if self.onset_s is None or self.stop_s is None:
            return None
        return max(self.onset_s - _LEAD_IN_S, 0.0), self.stop_s

    def update(self, signal: Signal, judge: Callable[[Floats], Identification] | None) -> None:
        """Take in all the sound so far. Without a `judge`, there is no early look yet."""
        if self.is_over:
            return
        now_s = duration_s(signal)
        self._follow_voice(signal)
        if (onset_s := self.onset_s) is None:
            self.stop_s = now_s if now_s >= LONGEST_WAIT_S else None
            return
        start = round(max(onset_s - _LEAD_IN_S, 0.0) * SAMPLE_RATE_HZ)
        while judge and self._looks_s and onset_s + self._looks_s[0] <= now_s:
            look_s = onset_s + self._looks_s.pop(0)
            found = judge(signal[start : round(look_s * SAMPLE_RATE_HZ)])
            if is_sure_early(found, self._setup.parameters.decision.strictness):
                self.stop_s = look_s
                return
        if now_s >= onset_s + LONGEST_ATTEMPT_S:
            self.stop_s = onset_s + LONGEST_ATTEMPT_S
        elif now_s >= self._spoke_until_s + _ENDING_PAUSE_S:
            self.stop_s = self._spoke_until_s + _LEAD_IN_S

    def _follow_voice(self, signal: Signal) -> None:
        if duration_s(signal) < _LEAST_RECENT_S:
            return
        start = max(len(signal) - round(_RECENT_S * SAMPLE_RATE_HZ), 0)
        recent = self._setup.analyse(signal[start:])
        spoken_frames = np.flatnonzero(speech_present(recent, recent.frames))
        if len(spoken_frames) < _LEAST_VOICE_S * FRAME_RATE_HZ:
            return
        first_s, last_s = (start / SAMPLE_RATE_HZ + spoken_frames[[0, -1]] / FRAME_RATE_HZ).tolist()
        self._spoke_until_s = last_s
        if self.onset_s is None:
            self.onset_s = first_s
