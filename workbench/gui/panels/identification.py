"""Who is speaking in the sound on show, and the choice of method."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QStandardItemModel
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from workbench.gui.compute.judging import ShownVerdict
from workbench.gui.compute.results import Results
from workbench.gui.formatting import duration_text
from workbench.gui.model.document import Document
from workbench.gui.panels.answer import AnswerView
from workbench.gui.panels.ranking import Ranking
from workbench.gui.sound import purposes
from workbench.gui.sound.capture import Capture
from workbench.gui.theme import Theme
from workbench.gui.widgets.controls import button, label, name_box


class IdentificationPanel(AnswerView):
    """Inspect's verdict and ranking, over the choice of method."""

    def __init__(self, document: Document, results: Results, capture: Capture, theme: Theme) -> None:
        super().__init__(document, results, Ranking(theme))
        self._capture = capture
        self.method = name_box("Method")
        self.log_action = QAction("&Log this Result", self)
        self.log_action.triggered.connect(self._log)
        self.log_button = button("Log", self._log)
        self.log_button.setToolTip("Log this result as an attempt. The log is in Identify.")
        self._reserve_lines(headline=1, reason=2)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop)
        row = QHBoxLayout()
        row.addWidget(label("Method"))
        row.addWidget(self.method, 1)
        row.addWidget(self.log_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 6, 10, 8)
        column.setSpacing(4)
        for widget in (self.headline, self.reason, self.enrolled_notice, self.ranking, self.detail):
            column.addWidget(widget, int(widget is self.ranking))
        column.addLayout(row)
        self.method.textActivated.connect(document.settings.set_method)
        for signal in (
            document.settings.method_changed,
            document.settings.mix_changed,
            document.shown.notes_changed,
            document.shown.recording_changed,
        ):
            signal.connect(self._show_method)
        for signal in (document.contents_changed, results.judge.changed, capture.started, capture.ended):
            signal.connect(self._show)
        document.settings.methods_changed.connect(self._list_methods)
        self._list_methods()
        self._show()

    def set_brief(self, brief: bool) -> None:
        """Hide the scores, the small print and the Log button, as presentation mode does."""
        self.ranking.set_brief(brief)
        for widget in (self.detail, self.log_button):
            widget.setVisible(not brief)
        self._reserve_lines(headline=2 if brief else 1, reason=4 if brief else 2)

    def grounds(self, verdict: ShownVerdict) -> str:
        """The stretch, the speech heard in it, and the margin."""
        found = verdict.identification
        figures = [f"speech {duration_text(found.speech_s)}"]
        if found.margin is not None and found.reason != "several_voices":
            figures.append(f"margin {found.margin:.2f}")
        source = f"In {verdict.scope}{', as edited' if verdict.edited else ''}"
        return " · ".join([source, *(each.replace(" ", "\N{NO-BREAK SPACE}") for each in figures)])

    def _reserve_lines(self, *, headline: int, reason: int) -> None:
        """The bars keep their place while the slider is dragged, however many lines the words take."""
        for words, lines in ((self.headline, headline), (self.reason, reason)):
            words.setMinimumHeight(lines * words.fontMetrics().lineSpacing() + 2)

    def _list_methods(self) -> None:
        self.method.clear()
        for row, (name, method) in enumerate(self._document.settings.methods.items()):
            self.method.addItem(name)
            self.method.setItemData(row, method.description, Qt.ItemDataRole.ToolTipRole)
        self._show_method()

    def _show_method(self) -> None:
        offered, entries = self._document.settings.offered_methods, self.method.model()
        assert isinstance(entries, QStandardItemModel)
        for row, name in enumerate(self._document.settings.methods):
            entries.item(row).setEnabled(name in offered)
        self.method.setCurrentText(self._document.settings.method)
        self.method.setToolTip(self.method.currentData(Qt.ItemDataRole.ToolTipRole))

    def _log(self) -> None:
        if self._results.judge.verdict and self._results.confirm_current():
            purposes.log_verdict(self._document, self._results.judge.verdict)

    def _show(self) -> None:
        verdict, idle = self._results.judge.verdict, self._capture.run is None
        logged = verdict is not None and purposes.is_logged(self._document, verdict)
        for control in (self.log_action, self.log_button):
            control.setEnabled(idle and verdict is not None and not (verdict.edited or logged))
        self.log_button.setText("Logged" if logged else "Log")
        self.show_verdict()
