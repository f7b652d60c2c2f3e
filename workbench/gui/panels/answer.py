"""A verdict in words and bars."""

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QWidget

from workbench.engine.speakers.wording import Answer, answer
from workbench.gui.compute.judging import ShownVerdict
from workbench.gui.compute.results import Results
from workbench.gui.model.document import Document
from workbench.gui.panels.ranking import Ranking
from workbench.gui.widgets.controls import label


class AnswerView(QWidget):
    """The parts that Inspect and Identify both show. A subclass places them."""

    between_sentences = " "

    def __init__(self, document: Document, results: Results, ranking: Ranking) -> None:
        super().__init__()
        self._document, self._results = document, results
        self.headline = label(role="headline", wrap=True)
        self.reason = label(role="reason", wrap=True)
        self.detail = label(role="muted", wrap=True)
        self.enrolled_notice = label(role="notice", wrap=True)
        self.ranking = ranking

    def show_verdict(self) -> None:
        """The present one, or why there is none."""
        shown, verdict = self._document.shown, self._results.judge.verdict
        if verdict is None:
            self.say(self._why_no_verdict())
        else:
            # Coming closer is no help against noise that the window adds.
            at_microphone = (shown.live or bool(shown.attempt)) and self._document.settings.condition.is_clean
            self.say(answer(verdict.identification, at_microphone=at_microphone), verdict)

    def say(self, words: Answer, verdict: ShownVerdict | None = None) -> None:
        """Show these words, over the grounds and the bars of `verdict` if there is one."""
        named = verdict is not None and verdict.identification.speaker is not None
        self.headline.setText(words.headline)
        self.headline.setForegroundRole(QPalette.ColorRole.Link if named else QPalette.ColorRole.WindowText)
        self.reason.setText(self.between_sentences.join(filter(None, (words.reason, words.next_step))))
        self.detail.setText(self.grounds(verdict) if verdict else "")
        enrolled_from = ", ".join(verdict.enrolled_from) if verdict else ""
        self.enrolled_notice.setVisible(bool(enrolled_from))
        self.enrolled_notice.setText(
            f"This audio was itself enrolled, as {enrolled_from}, so it is no fair test."
        )
        self.ranking.show_result(verdict.identification if verdict else None)

    def grounds(self, verdict: ShownVerdict) -> str:
        """The small print: what was judged, and how."""
        raise NotImplementedError

    def nothing_to_judge(self) -> Answer:
        """What to say while no sound is on show."""
        return Answer("No recording", "Open audio to find out who speaks.")

    def _why_no_verdict(self) -> Answer:
        document = self._document
        if document.session is None:
            return Answer("Working…", "")
        if not document.contents.speakers:
            return Answer("No one to name yet", "Enrol each person who should be recognised.")
        if self._results.stopped:
            return Answer("Stopped", "View ▸ Analyse Again starts over.")
        if self._results.judge.rosters.busy:
            return Answer("Working…", "The speakers' models are being made. The tracks work meanwhile.")
        if document.shown.live:
            return Answer("Listening…", "")
        return Answer("Working…", "") if document.shown.recording else self.nothing_to_judge()
