"""The offer of the speaker encoder, for as long as it is not installed."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QMenu, QProgressBar, QVBoxLayout, QWidget

from workbench.engine.speakers.scorers.encoder import location
from workbench.gui.compute.encoder import EncoderInstaller
from workbench.gui.model.settings import Settings
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import add_action, button, label

_POLL_MS = 100
_FACTS = f"{location.ENCODER_SIZE_BYTES / 1e6:.0f} MB from Hugging Face, {location.ENCODER_LICENCE}"
_WHOLE_STORY = (
    f"<p>{location.ENCODER_NAME}, a neural speaker encoder by {location.ENCODER_MAKER}, adds the methods"
    f" fused and neural. It is downloaded once from {location.ENCODER_SOURCE}, under the licence"
    f" {location.ENCODER_LICENCE}. No audio leaves this computer.</p>"
)


class EncoderOffer(QWidget):
    """One click downloads it. `menu` also installs it from a file, and can mend a damaged copy."""

    def __init__(self, settings: Settings, installer: EncoderInstaller) -> None:
        super().__init__()
        self._settings, self._installer = settings, installer
        self.menu = QMenu("Speaker E&ncoder", self)
        add_action(self.menu, f"&Download the Encoder ({_FACTS})", installer.install)
        add_action(self.menu, "Install the Encoder from a &File…", self._install_file)
        self.note = label(role="notice", wrap=True)
        self.facts = label(_FACTS, role="muted")
        self.facts.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.download_button = button("Get the Encoder, to Name More Voices", installer.install)
        self.progress = QProgressBar()
        self.progress.setAccessibleName("Installing the encoder")
        self.cancel_button = button("Cancel", installer.queue.cancel)
        self.setToolTip(_WHOLE_STORY)
        row, column = QHBoxLayout(), QVBoxLayout(self)
        for widget in (self.download_button, self.progress):
            row.addWidget(widget, 1)
        row.addWidget(self.cancel_button)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(self.note)
        column.addLayout(row)
        column.addWidget(self.facts)
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._show_progress)
        for signal in (installer.busy_changed, settings.method_changed):
            signal.connect(self._show)
        self._show_controls()

    def _install_file(self) -> None:
        title = f"Choose {location.ENCODER_FILE_NAME}"
        if path := dialogs.choose_file(self.window(), title, "ONNX models (*.onnx);;All files (*)"):
            self._installer.install(path)

    def _show(self) -> None:
        wanted = self._installer.queue.running is not None or "fused" not in self._settings.methods
        self._show_controls()
        self.setVisible(wanted)

    def _show_controls(self) -> None:
        busy, can_run = self._installer.queue.running is not None, location.can_run_encoder()
        self.note.setText(self._unmet_choice() if can_run else location.NO_RUNTIME)
        self.note.setVisible(bool(self.note.text()))
        self.facts.setVisible(can_run)
        self.download_button.setVisible(can_run and not busy)
        for widget in (self.progress, self.cancel_button):
            widget.setVisible(busy)
        for action in self.menu.actions():
            action.setEnabled(not busy)
        self._show_progress()
        if busy:
            self._poll.start()
        else:
            self._poll.stop()

    def _unmet_choice(self) -> str:
        chosen = self._settings.chosen_method
        if chosen in ("fused", "neural") and chosen not in self._settings.methods:
            return f"This session chose {chosen}, which needs the encoder."
        return ""

    def _show_progress(self) -> None:
        if job := self._installer.queue.running:
            self.progress.setValue(round(100 * job.share_done))
            self.progress.setFormat("Stopping…" if job.cancelled else "%p%")
