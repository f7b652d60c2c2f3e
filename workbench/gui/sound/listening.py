"""Playing what is on show."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.devices.loudspeaker import play
from workbench.engine.analysis.hearing import SOURCES
from workbench.engine.audio.playback import Audible, Playback
from workbench.engine.audio.signal import SAMPLE_RATE_HZ, sample_count
from workbench.engine.audio.stream import Stream
from workbench.engine.support.progress import Progress
from workbench.gui.compute.results import Results
from workbench.gui.drawing.subject import Analysed
from workbench.gui.jobs import JobQueue
from workbench.gui.model.document import Document
from workbench.gui.model.preferences import Preferences
from workbench.gui.sound.capture import Capture

_MONITOR_DELAY_SAMPLES = sample_count(350)  # the output buffer, the limiter's look-ahead, and some slack
_MONITOR_UPDATE_MS = 50
_LEAST_HEARD_POWER = 1e-4
_FOR_EVER = 1 << 62


class Listening(QObject):
    """One sound plays at a time, and follows changes of the mix and the source as it does."""

    changed = Signal()
    playhead_moved = Signal(object)
    """Seconds, or None when nothing plays."""

    def __init__(
        self, document: Document, results: Results, capture: Capture, preferences: Preferences
    ) -> None:
        super().__init__(document)
        self.source, self.loop = "Mixture", False
        self._document = document
        self._results = results
        self._capture = capture
        self._preferences = preferences
        self._playback: Playback | None = None
        self._heard: Analysed | None = None
        self.queue = JobQueue(self, newest_only=False)
        self.failed = self.queue.failed
        self.queue.idle.connect(self._forget)
        self._monitor = QTimer(self, interval=_MONITOR_UPDATE_MS)
        self._monitor.timeout.connect(self._follow_source)
        results.analysis_changed.connect(self._follow_analysis)
        document.shown.recording_changed.connect(self.stop)
        capture.opening.connect(self.stop)
        capture.started.connect(self._hear_a_replay)

    @property
    def playing(self) -> bool:
        """False as soon as it is asked to stop, though it still has to fade out."""
        return self._playback is not None and not self._playback.ending

    def toggle(self) -> None:
        """Play the selection, or else the whole. While live, this is the only way to hear a microphone."""
        stretch = self._document.view.chosen_stretch
        if self.playing:
            self.stop()
        elif (stream := self._stream) is not None:
            start = len(stream.heard.clean) - _MONITOR_DELAY_SAMPLES
            self._play(Playback(self._live_source(stream), start, _FOR_EVER))
            self._monitor.start()
        elif self._results.analysed and stretch:
            self._heard = self._results.analysed
            self._play(Playback(self._source(self._heard), stretch.start, stretch.stop, loop=self.loop))

    def restart(self) -> None:
        """Play the selection from its start, in place of whatever is playing."""
        self.stop()
        self.toggle()

    def stop(self) -> None:
        """Fade out, without waiting for that."""
        self._monitor.stop()
        if self._playback:
            self._playback.ending = True
            self.changed.emit()

    def choose_source(self, name: str) -> None:
        """One of the names in `SOURCES`."""
        self.source = name
        self._follow_source()
        self.changed.emit()

    def set_loop(self, loop: bool) -> None:
        """It applies to what is playing too."""
        self.loop = loop
        if self._playback:
            self._playback.loop = loop
        self.changed.emit()

    def close(self) -> None:
        """Stop, and wait for the device to close."""
        self.stop()
        self.queue.close()

    def play_samples(self, source: Audible) -> None:
        """Something that is not on show, such as a take."""
        self.stop()
        self._heard = None
        self._play(Playback(source, 0, len(source.signal)))

    @property
    def _stream(self) -> Stream | None:
        return self._capture.run.stream if self._capture.run else None

    def _hear_a_replay(self) -> None:
        self.stop()
        if self._capture.run and not self._capture.run.from_microphone:
            self.toggle()

    def _play(self, playback: Playback) -> None:
        device = self._preferences.device("output")

        def work(_: Progress) -> Iterator[int]:
            yield from play(playback, device)

        self._playback = playback
        self.queue.submit("Playing", work, self._move_playhead)
        self.changed.emit()

    def _source(self, analysed: Analysed) -> Audible:
        signal = SOURCES[self.source](analysed.clean, analysed.analysis)
        level = analysed.clean_power if signal is analysed.clean else analysed.mixture_power
        return Audible(signal, level, analysed.offsets.get(self.source, 0.0))

    def _live_source(self, stream: Stream) -> Audible:
        heard = stream.heard
        # Before anyone speaks, the room must not be turned up to the level of speech.
        level = max(heard.speech_power, _LEAST_HEARD_POWER)
        if self.source == "Clean":
            return Audible(heard.clean, level)
        return Audible(heard.mixture, level * stream.condition.power_gain)

    def _follow_analysis(self) -> None:
        analysed = self._results.analysed
        if self._heard and analysed and analysed.analysis is not self._heard.analysis:
            self._heard = analysed
            self._follow_source()

    def _follow_source(self) -> None:
        if self._playback is None or self._playback.ending:
            return
        if self._monitor.isActive() and (stream := self._stream):
            self._playback.source = self._live_source(stream)
        elif self._heard:
            self._playback.source = self._source(self._heard)

    def _move_playhead(self, position: int) -> None:
        if self._heard is None or not self.playing or self._document.shown.live:
            return
        time_s, (start_s, stop_s) = position / SAMPLE_RATE_HZ, self._document.view.visible_s
        if not start_s <= time_s <= stop_s:
            self._document.view.set_visible(time_s, time_s + stop_s - start_s)
        self.playhead_moved.emit(time_s)

    def _forget(self) -> None:
        self._monitor.stop()
        self._playback = self._heard = None
        self.playhead_moved.emit(None)
        self.changed.emit()
