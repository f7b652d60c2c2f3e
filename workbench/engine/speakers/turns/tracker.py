"""Who spoke when, in a signal that grows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from workbench.engine.analysis.blocks import BLOCK_FRAMES, BlockCache
from workbench.engine.analysis.grid import FRAME_RATE_HZ, HOP_SAMPLES, all_frames
from workbench.engine.analysis.mel import CONTEXT_FRAMES
from workbench.engine.analysis.pipeline import Analysis
from workbench.engine.audio.signal import Signal
from workbench.engine.audio.stream import KEPT_S
from workbench.engine.speakers.decision import Identification, identify
from workbench.engine.speakers.evidence import Evidence
from workbench.engine.speakers.registry import method_named
from workbench.engine.speakers.roster import Roster
from workbench.engine.speakers.setup import Setup
from workbench.engine.speakers.turns.diarisation import diarise, why_no_turns
from workbench.engine.speakers.turns.turn import UNKNOWN, Turn, new_voice_names
from workbench.engine.speakers.turns.windows import HOP_FRAMES

WINDOW_FRAMES = 400
_SETTLED_FRAMES = 8 * BLOCK_FRAMES  # with its context, it lies within the sound that is kept
_LOOK_AHEAD_FRAMES = CONTEXT_FRAMES + 10  # and the windows of the context's last frames
_CACHE_MB = 32
_PROBE_FRAMES = 130
_LEAST_TURN_FRAMES = 90


class TurnTracker:
    """Call `update` a few times a second. It judges the present turn's last `WINDOW_FRAMES`.

    A short probe of the newest sound looks for another voice. Where it finds one, the turn is cut at the
    frame from which the evidence favours that voice most. These first guesses stand for a few seconds, until
    `settle` puts in their place the turns that a file would get. It may run on another thread.
    """

    def __init__(self) -> None:
        self._guessed: tuple[Turn, ...] = ()
        self._settled: tuple[int, tuple[Turn, ...]] = 0, ()
        self._cache, self._signal_key = BlockCache(_CACHE_MB), object()
        self._turn_start = 0
        self._judged_until = 0

    @property
    def turns(self) -> tuple[Turn, ...]:
        """Those of the sound that is kept, in order of their starts."""
        until, settled = self._settled
        return _joined(settled, self._guessed, until / FRAME_RATE_HZ)

    def settle(self, signal: Signal, setup: Setup, roster: Roster | None, method: str) -> None:
        """Diarise the recent part of `signal` whose analysis is final, if that has grown."""
        stop = (len(all_frames(signal)) - _LOOK_AHEAD_FRAMES) // BLOCK_FRAMES * BLOCK_FRAMES
        until, earlier = self._settled
        if stop <= until or why_no_turns(roster) or method_named(method).needs:
            return
        start = max(stop - _SETTLED_FRAMES, 0) // HOP_FRAMES * HOP_FRAMES
        analysis = Analysis(signal, setup.parameters, setup.models, self._cache, self._signal_key)
        found = diarise(analysis, roster, method=method, frames=range(start, stop)).turns
        kept = [turn for turn in earlier if turn.stop_s > stop / FRAME_RATE_HZ - KEPT_S]
        self._settled = stop, _joined(kept, _numbered_as(found, kept), start / FRAME_RATE_HZ)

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
        kept = [each for each in self._guessed if each.stop_s > turn.stop_s - KEPT_S]
        self._guessed = _joined(kept, [turn], turn.start_s)


def _joined(earlier: Sequence[Turn], later: Sequence[Turn], at_s: float) -> tuple[Turn, ...]:
    """`earlier` until `at_s`, and `later` from then on. A turn that goes on across it stays one turn."""
    turns = [replace(each, stop_s=min(each.stop_s, at_s)) for each in earlier if each.start_s < at_s]
    for turn in (replace(each, start_s=max(each.start_s, at_s)) for each in later if each.stop_s > at_s):
        before = next(
            (each for each in turns if (each.speaker, each.stop_s) == (turn.speaker, turn.start_s)), None
        )
        turns = [each for each in turns if each != before]
        turns.append(replace(before, stop_s=turn.stop_s) if before else turn)
    return tuple(sorted(turns))


def _numbered_as(found: Sequence[Turn], earlier: Sequence[Turn]) -> list[Turn]:
    """A voice keeps the number that it had, although the stretch that is diarised moves on."""
    new, old = ([each for each in turns if not each.enrolled] for turns in (found, earlier))
    shared_ms = Counter[tuple[str, str]]()
    for one, other in product(new, old):
        shared_s = min(one.stop_s, other.stop_s) - max(one.start_s, other.start_s)
        shared_ms[one.speaker, other.speaker] += round(1000 * max(shared_s, 0))
    names = {UNKNOWN: UNKNOWN}
    for (name, former), time_ms in shared_ms.most_common():
        if time_ms and name not in names and former not in names.values():
            names[name] = former
    taken = {each.speaker for each in earlier} | {each.speaker for each in found if each.enrolled}
    for turn in new:
        names.setdefault(turn.speaker, next(new_voice_names(taken | set(names.values()))))
    return [each if each.enrolled else replace(each, speaker=names[each.speaker]) for each in found]


def _differs(newer: Identification, whole: Identification) -> bool:
    return bool(newer.ranking) and newer.ranking[0].speaker != whole.ranking[0].speaker


def _change_point(evidence: Evidence, newcomer: str, holder: str) -> int:
    """The row from which to the end `newcomer` leads `holder` by most."""
    new, old = evidence.scores_of(newcomer), evidence.scores_of(holder)
    advantage = evidence.weights * (new - old)  # (frames,)
    advantage_to_end = np.cumsum(advantage[::-1])[::-1]
    return int(advantage_to_end.argmax())


def _first_speech(found: Identification) -> int:
    weights = found.evidence.weights
    return int(np.argmax(weights > weights.max() / 2))
