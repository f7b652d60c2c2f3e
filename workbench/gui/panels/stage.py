"""The middle of the Identify workspace."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QPalette
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from workbench.gui.compute.results import Results
from workbench.gui.model.document import Document
from workbench.gui.panels.answer import AnswerView
from workbench.gui.panels.level_meter import LevelMeter
from workbench.gui.panels.strictness import Strictness
from workbench.gui.sound import purposes
from workbench.gui.sound.capture import Capture
from workbench.gui.theme import Theme
from workbench.gui.widgets.controls import button, flat_button, label

_WIDTH_PX = 460


class Stage(AnswerView):
    """One button, the microphone, and the verdict in large type."""

    began = Signal()

    def __init__(self, document: Document, results: Results, capture: Capture, theme: Theme) -> None:
        super().__init__(document, results, theme)
        self._capture = capture
        self.voice_action = QAction("Identify a &Voice", self, shortcut=QKeySequence("Ctrl+I"))
        self.voice_action.triggered.connect(self._begin)
        self.voice_button = button("Identify a Voice", self.voice_action.trigger)
        self.voice_button.setProperty("role", "main")
        self.why_button = flat_button("Why?")
        self.meter, self.microphone = LevelMeter(capture, theme), label(role="muted")
        self.strictness = Strictness(document.settings)
        self.headline.setProperty("role", "verdict")
        self.reason.setProperty("role", "advice")
        self.ranking.set_brief(True)
        self._lay_out()
        for signal in (document.contents_changed, results.judge.changed, capture.started, capture.ended):
            signal.connect(self._show)
        self._show()

    def _lay_out(self) -> None:
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        middle = QWidget(maximumWidth=_WIDTH_PX)
        column, row = QVBoxLayout(middle), QHBoxLayout(self)
        for text in (self.microphone, self.headline, self.reason, self.detail):
            text.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        for widget in (self.voice_button, self.meter, self.microphone, self.headline, self.reason):
            column.addWidget(widget)
        for part in (self.enrolled_notice, self.ranking, self.detail, self.why_button, self.strictness):
            column.addWidget(part)
        row.addWidget(middle)

    def _begin(self) -> None:
        self.began.emit()
        self._capture.listen(purposes.for_attempt(self._document, self._results.rosters.reader()))

    def _show(self) -> None:
        for control in (self.voice_action, self.voice_button):
            control.setEnabled(self._capture.run is None and bool(self._document.contents.speakers))
        self.show_verdict()
