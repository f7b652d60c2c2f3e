"""The bar over the tracks while sound comes in, or while unsaved sound or an attempt is on show."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from workbench.devices.inputs import SILENT_MICROPHONE
from workbench.engine.storage.mixes import ResolvedMix
from workbench.gui.formatting import clock_text
from workbench.gui.model.document import Document
from workbench.gui.panels.level_meter import LevelMeter
from workbench.gui.sound.capture import Capture, Run
from workbench.gui.theme import Theme
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import button, label

_POLL_MS = 200
_ZEROS_SUSPECT_AFTER_S = 2.0


class InputBar(QFrame):
    """Shows the one of its rows that applies, and takes no room if none does."""

    no_longer_true = Signal(str)

    def __init__(self, document: Document, capture: Capture, theme: Theme) -> None:
        super().__init__()
        self._capture = capture
        self._warned = False
        self.incoming = IncomingRow(capture, theme)
        self.unkept = UnkeptRow(document)
        self.attempt = AttemptRow(document)
        self._rows = self.incoming, self.unkept, self.attempt
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 3, 4, 3)
        for row in self._rows:
            column.addWidget(row)
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._show)
        capture.started.connect(self._poll.start)
        capture.ended.connect(self._poll.stop)
        for signal in (
            capture.started,
            capture.ended,
            document.shown.recording_changed,
            document.settings.mix_changed,
        ):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        shown = next((row for row in self._rows if row.refresh()), None)
        for row in self._rows:
            row.setVisible(row is shown)
        self.setVisible(shown is not None)
        self._watch_for_zeros(self._capture.run)

    def _watch_for_zeros(self, run: Run | None) -> None:
        muted = bool(run and run.from_microphone and run.all_zeros and run.elapsed_s > _ZEROS_SUSPECT_AFTER_S)
        if muted and not self._warned:
            self._capture.failed.emit(SILENT_MICROPHONE)
        elif run and self._warned and not muted:
            self.no_longer_true.emit(SILENT_MICROPHONE)
        self._warned = muted


class _Row(QWidget):
    """A heading, a line of detail, and buttons."""

    def __init__(self) -> None:
        super().__init__()
        self.state, self.detail = label(role="heading"), label(role="muted")
        self.state.setMinimumWidth(self.fontMetrics().horizontalAdvance("Identifying 00:00") + 16)
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def lay_out(self, *after_state: QWidget) -> None:
        """From left to right. The detail takes the spare room."""
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self.state, *after_state):
            row.addWidget(widget, int(widget is self.detail))

    def refresh(self) -> bool:
        """Bring the texts up to date, and say whether this row applies."""
        raise NotImplementedError


class IncomingRow(_Row):
    """While sound comes in: for how long, how loud, and from which microphone."""

    def __init__(self, capture: Capture, theme: Theme) -> None:
        super().__init__()
        self._capture = capture
        self.stop_button = button("Stop", capture.stop)
        self.lay_out(LevelMeter(capture, theme), self.detail, self.stop_button)

    def refresh(self) -> bool:
        if (run := self._capture.run) is None:
            return False
        title = run.purpose.title if run.purpose else "Live"
        self.state.setText(f"{title} {clock_text(int(run.elapsed_s), 0)}")
        dropped = sum(dropout.samples for dropout in run.dropouts)
        details = run.microphone, f"about {dropped:,} samples dropped" if dropped else ""
        self.detail.setText(" – ".join(filter(None, details)))
        stop = "Cancel" if run.purpose and run.purpose.wanted_part else "Stop"
        self.stop_button.setText(stop if run.purpose else "Freeze")
        return True


class UnkeptRow(_Row):
    """While the sound on show is not in the session."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.state.setText("Frozen")
        self.detail.setText("This sound is not in the session until you keep it.")
        self.keep_button = button("Keep", lambda: document.keep_transient(as_heard=False))
        self.keep_mixed_button = button("Keep as Heard", lambda: document.keep_transient(as_heard=True))
        self.discard_button = button("Discard…", self._discard)
        self.lay_out(self.detail, self.keep_button, self.keep_mixed_button, self.discard_button)

    def refresh(self) -> bool:
        self.keep_mixed_button.setVisible(self._document.settings.frozen_stages is not None)
        return self._document.shown.transient is not None

    def _discard(self) -> None:
        if shown := self._document.shown.transient:
            question = f"Discard '{shown.sound.name}'? This cannot be undone."
            if dialogs.confirm(self, "Unsaved Sound", question, "Discard It"):
                self._document.shown.discard(shown)


class AttemptRow(_Row):
    """While a logged attempt is on show."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.as_logged_button = button("Show as Logged", self._restore_attempt)
        self.lay_out(self.detail, self.as_logged_button)

    def refresh(self) -> bool:
        if (attempt := self._document.shown.attempt) is None:
            return False
        condition = attempt.settings.described or "clean"
        self.state.setText(f"Attempt {attempt.time[11:19]}")
        self.detail.setText(f"Logged by {attempt.method}: {condition}. Shown under the present settings.")
        return True

    def _restore_attempt(self) -> None:
        if (attempt := self._document.shown.attempt) is None:
            return
        logged, settings = attempt.settings, self._document.settings
        if ResolvedMix.of(logged.mix, self._document.contents).condition != logged.mix:
            self._document.failed.emit(f"A sound of its condition has been deleted: {logged.described}.")
            return
        settings.set_mix(**dict(logged.mix))
        if logged.strictness not in (None, settings.setup.parameters.decision.strictness):
            settings.set_parameter("decision.strictness", logged.strictness or 0.0)
        settings.set_method(attempt.method)
