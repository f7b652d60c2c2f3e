"""The bar over the tracks while sound comes in, or while unsaved sound or an attempt is on show."""

import math

from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QWidget

from workbench.devices.inputs import SILENT_MICROPHONE
from workbench.engine.audio.noise import GENERATED_NOISES
from workbench.gui.capture import Capture
from workbench.gui.document import Document
from workbench.gui.theme import Theme
from workbench.gui.widgets import button, label, number

_POLL_MS = 50
_METER_RANGE_DB = 60
_ZEROS_SUSPECT_AFTER_S = 2.0


class LevelMeter(QWidget):
    """The peak level from −60 dB to full scale, and a light that stays on once the input has clipped."""

    def __init__(self, capture: Capture, theme: Theme) -> None:
        super().__init__()
        self._capture, self._theme = capture, theme
        self.setAccessibleName("Input level")
        self.setFixedSize(230, self.fontMetrics().height() + 2)
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self.update)
        capture.started.connect(self._poll.start)
        capture.ended.connect(self._poll.stop)
        capture.ended.connect(lambda: self.update())

    def paintEvent(self, event: QPaintEvent) -> None:
        run, colours, centred = self._capture.run, self._theme.colours, Qt.AlignmentFlag.AlignCenter
        peak_db = 20 * math.log10(max(run.peak if run else 0, 10 ** (-_METER_RANGE_DB / 20)))
        bar, light = QRectF(0, 3, 130, self.height() - 6), QRectF(190, 0, 40, self.height())
        with QPainter(self) as painter:
            painter.fillRect(bar, QColor(colours.border))
            bar.setWidth(bar.width() * min(1 + peak_db / _METER_RANGE_DB, 1))
            painter.fillRect(bar, QColor(colours.green))
            painter.setPen(QColor(colours.muted))
            painter.drawText(
                QRectF(130, 0, 60, self.height()), centred, f"{number(peak_db, 0)} dB" if run else ""
            )
            clipped = bool(run and run.clipped)
            painter.fillRect(light, QColor(colours.orange if clipped else colours.border))
            painter.setPen(QColor(colours.surface if clipped else colours.muted))
            painter.drawText(light, centred, "CLIP" if clipped else "clip")


class InputBar(QFrame):
    no_longer_true = Signal(str)

    def __init__(self, document: Document, capture: Capture, theme: Theme) -> None:
        super().__init__()
        self._document, self._capture = document, capture
        self._warned = False
        self.state, self.detail = label(role="heading"), label(role="muted")
        self.state.setMinimumWidth(self.fontMetrics().horizontalAdvance("Identifying 00:00") + 16)
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.meter = LevelMeter(capture, theme)
        self.stop_button = button("Stop", capture.stop)
        self.keep_button = button("Keep", lambda: document.keep_transient(as_heard=False))
        self.keep_mixed_button = button("Keep with Noise", lambda: document.keep_transient(as_heard=True))
        self.as_logged_button = button("Show as Logged", self._restore_attempt)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 3, 4, 3)
        for widget in (
            self.state,
            self.meter,
            self.detail,
            self.stop_button,
            self.keep_button,
            self.keep_mixed_button,
            self.as_logged_button,
        ):
            row.addWidget(widget, int(widget is self.detail))
        self._poll = QTimer(self, interval=4 * _POLL_MS)
        self._poll.timeout.connect(self._show)
        capture.started.connect(self._poll.start)
        capture.ended.connect(self._poll.stop)
        for signal in (capture.started, capture.ended, document.recording_changed, document.mix_changed):
            signal.connect(self._show)
        self._show()

    def _restore_attempt(self) -> None:
        if (attempt := self._document.attempt) is None:
            return
        files = {noise.name: noise.id for noise in self._document.contents.noises}
        noise = files.get(attempt.noise, attempt.noise or None)
        if isinstance(noise, str) and noise not in GENERATED_NOISES:
            self._document.failed.emit(f"The noise '{noise}' has been deleted.")
            return
        self._document.set_mix(noise=noise, snr_db=attempt.snr_db, seed=attempt.seed)
        self._document.set_method(attempt.method)

    def _show(self) -> None:
        run, transient = self._capture.run, self._document.transient
        unsaved = run is None and transient is not None
        attempt = self._document.attempt if run is None else None
        self.setVisible(run is not None or unsaved or attempt is not None)
        self.as_logged_button.setVisible(attempt is not None)
        for widget in (self.meter, self.stop_button):
            widget.setVisible(run is not None)
        self.keep_button.setVisible(unsaved)
        self.keep_mixed_button.setVisible(unsaved and self._document.frozen_mixture is not None)
        if attempt:
            noise = (
                f"in {attempt.noise} at {number(attempt.snr_db, 1)} dB" if attempt.noise else "without noise"
            )
            self.state.setText(f"Attempt {attempt.time[11:19]}")
            self.detail.setText(f"Logged by {attempt.method}, {noise}. Shown under the present settings.")
        if run is None:
            self._warned = False
            if unsaved:
                self.state.setText("Frozen")
                self.detail.setText("This sound is not in the session until you keep it.")
            return
        minutes, seconds = divmod(int(run.elapsed_s), 60)
        dropped = sum(dropout.samples for dropout in run.dropouts)
        self.state.setText(f"{run.purpose.title if run.purpose else 'Live'} {minutes}:{seconds:02}")
        self.detail.setText(f"about {dropped:,} samples dropped" if dropped else "")
        self.stop_button.setText("Stop" if run.purpose else "Freeze")
        if (
            run.from_microphone
            and run.all_zeros
            and run.elapsed_s > _ZEROS_SUSPECT_AFTER_S
            and not self._warned
        ):
            self._warned = True
            self._capture.failed.emit(SILENT_MICROPHONE)
        elif self._warned and not run.all_zeros:
            self._warned = False
            self.no_longer_true.emit(SILENT_MICROPHONE)
