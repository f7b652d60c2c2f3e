"""The tracks and the verdict while sound is coming in."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from PySide6.QtCore import QObject, Qt, QTimer

from workbench.engine.analysis.grid import FRAME_RATE_HZ, HOP_SAMPLES
from workbench.engine.analysis.live import LiveTracks, extend_live
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, duration_s
from workbench.engine.audio.stream import KEPT_S
from workbench.engine.speakers.turns.tracker import TurnTracker
from workbench.engine.speakers.turns.turn import Turn
from workbench.engine.storage.recorder import holds_sound
from workbench.engine.storage.state import Dropout, NewSound
from workbench.engine.support.progress import Progress
from workbench.gui.compute.judging import ShownVerdict
from workbench.gui.compute.results import Results
from workbench.gui.drawing.pictures import draw_live_picture
from workbench.gui.jobs import JobQueue
from workbench.gui.model.document import Document
from workbench.gui.model.shown_sound import Transient
from workbench.gui.model.time_view import LIVE_VISIBLE_S
from workbench.gui.picture import Picture
from workbench.gui.sound.capture import Capture, Run
from workbench.gui.sound.steady_name import SteadyName

_DRAW_MS = 27  # over 30 redraws a second, with time to spare for the verdict
_JUDGE_MS = 200
_SETTLE_MS = 1000


@dataclass
class _SoFar:
    """One run's analysis so far. Only the queues' threads change it."""

    tracks: LiveTracks | None = None
    turns: TurnTracker = field(default_factory=TurnTracker)
    name: SteadyName = field(default_factory=SteadyName)
    judged_s: tuple[float, float] | None = None
    """The stretch of the latest verdict that was on speech."""


class Live(QObject):
    """Draws and judges the newest sound on timers. When input without a purpose ends, it is frozen."""

    def __init__(self, document: Document, results: Results, capture: Capture) -> None:
        super().__init__(document)
        self._document, self._results, self._capture = document, results, capture
        self._so_far = _SoFar()
        self.queues = [JobQueue(self, newest_only=True) for _ in range(4)]
        self._mixing, self._drawing, self._judging, self._settling = self.queues
        self._timers = []
        for interval_ms, tick in (
            (_DRAW_MS, self._draw),
            (_JUDGE_MS, self._judge),
            (_SETTLE_MS, self._settle),
        ):
            self._timers.append(QTimer(self, interval=interval_ms, timerType=Qt.TimerType.PreciseTimer))
            self._timers[-1].timeout.connect(tick)
        for queue in self.queues:
            queue.failed.connect(results.failed)
        capture.started.connect(self._begin)
        capture.ended.connect(self._end)
        document.settings.mix_changed.connect(self._mix)

    @property
    def tracks(self) -> LiveTracks | None:
        """Those of the last few seconds."""
        return self._so_far.tracks

    def close(self) -> None:
        """Stop the timers, and wait for the threads."""
        for timer in self._timers:
            timer.stop()
        for queue in self.queues:
            queue.close()

    def _begin(self) -> None:
        self._so_far = _SoFar()
        self._document.shown.set_live(True)
        self._mix()
        for timer in self._timers:
            timer.start()

    def _end(self, run: Run) -> None:
        for timer in self._timers:
            timer.stop()
        for queue in self.queues:
            queue.cancel()
        self._document.shown.set_live(False)
        if run.purpose is None and (frozen := self._freeze(run)):
            self._document.shown.show_transient(frozen)
            self._keep_in_view(run.elapsed_s)

    def _keep_in_view(self, elapsed_s: float) -> None:
        """The frozen sound shows the seconds that were on screen, and the verdict stays on its stretch."""
        view, end_s = self._document.view, self._document.shown.duration_s
        view.set_visible(end_s - LIVE_VISIBLE_S, end_s)
        judged_s = self._so_far.judged_s
        if end_s > LIVE_VISIBLE_S and judged_s and judged_s[1] > elapsed_s - LIVE_VISIBLE_S:
            view.select(*(time_s - elapsed_s + end_s for time_s in judged_s))
        view.set_cursor((view.selection_s or view.visible_s)[0])

    def _freeze(self, run: Run) -> Transient | None:
        if run.stream is None:
            return None
        heard = run.stream.heard
        oldest_kept = max(len(heard.clean) - KEPT_S * SAMPLE_RATE_HZ, 0)
        start = oldest_kept - oldest_kept % HOP_SAMPLES  # on the frame grid that the turns were found on
        start_s = start / SAMPLE_RATE_HZ
        dropouts = tuple(Dropout(at_s - start_s, count) for at_s, count in run.dropouts if at_s >= start_s)
        sound = NewSound(f"Live {datetime.now():%H:%M:%S}", heard.clean[start:], dropouts=dropouts)
        if not holds_sound(sound):
            return None
        turns = _shifted(self._so_far.turns.turns, -start_s)
        return Transient(
            sound, heard.stages.between(start, len(heard.clean)), self._document.settings.mix, turns
        )

    def _mix(self) -> None:
        run = self._capture.run
        chosen, read_sounds = self._document.settings.condition, self._document.settings.sounds_reader()
        if run is None or (stream := run.stream) is None or (run.purpose and not run.purpose.mixed):
            return

        def work(_: Progress) -> Iterator[None]:
            stream.condition = chosen.for_stream(read_sounds())
            yield

        self._mixing.submit("Mixing", work, lambda _: None)

    def _draw(self) -> None:
        run, setup, so_far = self._capture.run, self._document.settings.setup, self._so_far
        viewport = self._results.viewport
        if run is None or (stream := run.stream) is None or not self._results.tracks_in_sight:
            return

        def work(_: Progress) -> Iterator[Picture]:
            heard, earlier = stream.heard, so_far.tracks
            if not len(heard.mixture):
                return
            live = extend_live(
                earlier, setup.analyse(heard.mixture), kept_frames=round(LIVE_VISIBLE_S * FRAME_RATE_HZ)
            )
            if live is None or live is earlier:
                return
            so_far.tracks = live
            now_s = live.frames.stop / FRAME_RATE_HZ
            yield replace(
                draw_live_picture(heard, live, viewport),
                turns=_shifted(so_far.turns.turns, -now_s),
                dropouts_s=tuple(each.time_s - now_s for each in run.dropouts),
            )

        self._drawing.submit("Drawing", work, self._results.show_picture)

    def _judge(self) -> None:
        run, roster, so_far = self._capture.run, self._results.judge.roster, self._so_far
        setup, method = self._document.settings.setup, self._document.settings.method
        if run is None or (stream := run.stream) is None or roster is None or not run.elapsed_s:
            return
        if run.purpose and not run.purpose.judged_live:
            return

        def work(_: Progress) -> Iterator[ShownVerdict]:
            heard = stream.heard.mixture
            found, now_s = so_far.turns.update(heard, setup, roster, method), duration_s(heard)
            start_s = now_s - len(found.evidence.frames) / FRAME_RATE_HZ
            if found.probabilities:
                so_far.judged_s = start_s, now_s
            yield ShownVerdict(so_far.name.to_show(found, now_s), "the last few seconds", ())

        self._judging.submit("Identifying", work, self._results.judge.show)

    def _settle(self) -> None:
        run, roster, tracker = self._capture.run, self._results.judge.roster, self._so_far.turns
        setup, method = self._document.settings.setup, self._document.settings.method
        if run is None or (stream := run.stream) is None or run.purpose:
            return

        def work(_: Progress) -> Iterator[None]:
            tracker.settle(stream.heard.mixture, setup, roster, method)
            yield

        self._settling.submit("Finding turns", work, lambda _: None)


def _shifted(turns: tuple[Turn, ...], by_s: float) -> tuple[Turn, ...]:
    return tuple(replace(turn, start_s=turn.start_s + by_s, stop_s=turn.stop_s + by_s) for turn in turns)
