"""A verdict in words and bars."""

from PySide6.QtWidgets import QWidget

from workbench.engine.speakers.wording import explain
from workbench.gui.compute.judging import Verdict
from workbench.gui.compute.results import Results
from workbench.gui.formatting import duration_text
from workbench.gui.model.document import Document
from workbench.gui.panels.ranking import Ranking
from workbench.gui.theme import Theme
from workbench.gui.widgets.controls import label

_HEADLINES = {"ambiguous": "Ambiguous", "unknown": "Unknown", "too_little_speech": "Too little speech"}


class AnswerView(QWidget):
    """The parts that Inspect and Identify both show. A subclass places them."""

    def __init__(self, document: Document, results: Results, theme: Theme) -> None:
        super().__init__()
        self._document, self._results = document, results
        self.headline = label(role="headline", wrap=True)
        self.reason = label(wrap=True)
        self.detail = label(role="muted", wrap=True)
        self.enrolled_notice = label(role="notice", wrap=True)
        self.ranking = Ranking(theme)

    def show_verdict(self) -> None:
        """The present one, or why there is none."""
        if (verdict := self._results.judge.verdict) is None:
            self.say(*self._why_no_verdict())
        else:
            self.say(*_outcome(verdict), verdict)

    def say(self, headline: str, reason: str, verdict: Verdict | None = None) -> None:
        """Show these words, over the grounds and the bars of `verdict` if there is one."""
        self.headline.setText(headline)
        self.reason.setText(reason)
        self.detail.setText(_grounds(verdict) if verdict else "")
        enrolled_from = ", ".join(verdict.enrolled_from) if verdict else ""
        self.enrolled_notice.setVisible(bool(enrolled_from))
        self.enrolled_notice.setText(
            f"This audio was itself enrolled, as {enrolled_from}, so it is no fair test."
        )
        self.ranking.show_result(verdict.identification if verdict else None)

    def _why_no_verdict(self) -> tuple[str, str]:
        if not self._document.contents.speakers:
            return "No speakers", "Press Enrol, under Speakers, to add someone."
        if self._document.shown.recording is None and not self._document.shown.live:
            return "No recording", "Open audio to find out who speaks."
        if self._results.stopped:
            return "Stopped", "View ▸ Analyse Again starts over."
        return "Working…", ""


def _outcome(verdict: Verdict) -> tuple[str, str]:
    """The headline, and how sure a name is or why none was given."""
    found = verdict.identification
    headline = "Not calibrated" if found.reason == "not_calibrated" else _HEADLINES.get(found.decision, "")
    reason = explain(found)
    return found.speaker or headline, reason[0].upper() + reason[1:]


def _grounds(verdict: Verdict) -> str:
    found = verdict.identification
    figures = [] if found.margin is None else [f"margin {found.margin:.2f}"]
    figures.append(f"speech {duration_text(found.speech_s)}")
    source = f"By {found.method} in {verdict.scope}{', as edited' if verdict.edited else ''}"
    return " · ".join([source, *(each.replace(" ", "\N{NO-BREAK SPACE}") for each in figures)])
