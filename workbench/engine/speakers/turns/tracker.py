"""Who spoke when, in a signal that grows."""

from dataclasses import replace

import numpy as np

from workbench.engine.analysis.grid import FRAME_RATE_HZ, HOP_SAMPLES, all_frames
from workbench.engine.audio.signal import Signal
from workbench.engine.audio.stream import KEPT_S
from workbench.engine.speakers.decision import Identification, identify
from workbench.engine.speakers.evidence import Evidence
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.setup import Setup
from workbench.engine.speakers.turns.turn import UNKNOWN, Turn

WINDOW_FRAMES = 400
_PROBE_FRAMES = 130
_LEAST_TURN_FRAMES = 90


class TurnTracker:
    """Call `update` a few times a second. It judges the present turn's last `WINDOW_FRAMES`.

    A short probe of the newest sound looks for another voice. Where it finds one, the turn is cut at the
    frame from which the evidence favours that voice most.
    """

    def __init__(self) -> None:
        self.turns: tuple[Turn, ...] = ()
        self._turn_start = 0
        self._judged_until = 0

    def update(self, signal: Signal, setup: Setup, roster: Roster, method: str) -> Identification:
        """The result for the present turn of `signal`, which is all so far. It brings `turns` up to date."""
        now = len(all_frames(signal))

        def judge(start: int) -> Identification:
            return identify(setup.analyse(signal[start * HOP_SAMPLES :]), roster, method=method)

        start = max(self._turn_start, now - WINDOW_FRAMES)
        found = judge(start)
        speaking = True
        if now - start > _PROBE_FRAMES:
            probe = judge(now - _PROBE_FRAMES)
            speaking = probe.decision != "too_little_speech"
            if speaking and found.ranking and _differs(probe, found):
                newcomer, holder = probe.ranking[0].speaker, found.ranking[0].speaker
                change = start + _change_point(found.evidence, newcomer, holder)
                if start < change <= now - _LEAST_TURN_FRAMES and _differs(tail := judge(change), found):
                    found = tail
                    start = self._turn_start = self._judged_until = change
        if speaking and found.decision != "too_little_speech":
            # A young turn is judged whole, so its latest outcome replaces the earlier guesses.
            since = start + _first_speech(found) if start == self._turn_start else self._judged_until
            named = found.speaker is not None
            self._mark(Turn(since / FRAME_RATE_HZ, now / FRAME_RATE_HZ, found.speaker or UNKNOWN, named))
        elif not speaking:
            self._turn_start = now - _PROBE_FRAMES // 2  # after a pause, anyone may speak
        self._judged_until = now
        return found

    def _mark(self, turn: Turn) -> None:
        earlier = [
            replace(each, stop_s=min(each.stop_s, turn.start_s))
            for each in self.turns
            if each.start_s < turn.start_s and each.stop_s > turn.stop_s - KEPT_S
        ]
        if earlier and (earlier[-1].speaker, earlier[-1].stop_s) == (turn.speaker, turn.start_s):
            turn = replace(earlier.pop(), stop_s=turn.stop_s)
        self.turns = (*earlier, turn)


def _differs(newer: Identification, whole: Identification) -> bool:
    return bool(newer.ranking) and newer.ranking[0].speaker != whole.ranking[0].speaker


def _change_point(evidence: Evidence, newcomer: str, holder: str) -> int:
    """The row from which to the end `newcomer` leads `holder` by most."""
    new, old = (evidence.scores[:, evidence.names.index(name)] for name in (newcomer, holder))
    advantage = evidence.weights * (new - old)  # (frames,)
    advantage_to_end = np.cumsum(advantage[::-1])[::-1]
    return int(advantage_to_end.argmax())


def _first_speech(found: Identification) -> int:
    weights = found.evidence.weights
    return int(np.argmax(weights > weights.max() / 2))
