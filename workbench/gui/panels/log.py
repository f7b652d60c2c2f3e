"""The log of identification attempts."""

from html import escape

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QTreeWidgetItem, QVBoxLayout, QWidget

from workbench.engine.storage import attempts
from workbench.engine.storage.session import Session
from workbench.engine.storage.state import Attempt, Speaker
from workbench.engine.storage.takes import check_takes
from workbench.engine.support.progress import Progress
from workbench.gui.model.document import Document
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.controls import TableWidget, button, label, name_box

_NOT_SAID, _STRANGER = range(2)
_OUTCOMES: dict[attempts.Outcome, tuple[str, str]] = {
    "named": ("✓", "Enrolled people who got their own name"),
    "missed": ("✗", "Enrolled people who got no name"),
    "wrongly named": ("✗", "Anyone, enrolled or not, who got someone else's name"),
    "turned away": ("✓", "Strangers who got no name"),
}
"""Each one's mark and meaning."""


class LogPanel(QWidget):
    """Newest first. Choosing one shows its audio, and lets the user say who it really was."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._attempts: tuple[Attempt, ...] = ()
        self._speakers: tuple[Speaker, ...] = ()
        hint = "Each attempt is logged here. Say who it really was, and it is counted above."
        self.table = TableWidget("Attempts", columns=4, stretched=(1, 2), hint=hint)
        self.table.setHeaderLabels(["Time", "Answer", "Really", "Outcome"])
        self.table.setHeaderHidden(False)
        self.counts = {outcome: label(role="count") for outcome in _OUTCOMES}
        self.truth = name_box("Who it really was")
        self.enrol_button, self.delete_button = button("Enrol…", self._enrol), button("Delete…", self._delete)
        self.export_button = button("Export…", self._export)
        self.enrol_button.setToolTip("Enrol someone from this attempt's audio")
        truth_row, buttons = QHBoxLayout(), QHBoxLayout()
        question = label("It &really was")
        question.setBuddy(self.truth)
        truth_row.addWidget(question)
        truth_row.addWidget(self.truth, 1)
        for each in (self.enrol_button, self.delete_button, self.export_button):
            buttons.addWidget(each)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 4, 8, 8)
        column.addLayout(self._count_tiles())
        column.addLayout(truth_row)
        column.addWidget(self.table)
        column.addLayout(buttons)
        self.table.currentItemChanged.connect(self._choose)
        self.table.itemClicked.connect(self._choose)  # something else may be on show by now
        self.truth.activated.connect(self._set_truth)
        document.contents_changed.connect(self._show)
        self._show()

    @property
    def current(self) -> Attempt | None:
        """The attempt of the highlighted row."""
        row = self.table.currentIndex().row()
        return self._attempts[row] if row >= 0 else None

    def _count_tiles(self) -> QGridLayout:
        tiles = QGridLayout()
        tiles.setContentsMargins(0, 0, 0, 6)
        tiles.setVerticalSpacing(0)
        for column, (outcome, (_, meaning)) in enumerate(_OUTCOMES.items()):
            for row, part in enumerate((self.counts[outcome], label(outcome, role="muted"))):
                part.setToolTip(meaning)
                tiles.addWidget(part, row, column, Qt.AlignmentFlag.AlignHCenter)
        return tiles

    def _show(self) -> None:
        contents = self._document.contents
        newest_first, current = contents.attempts[::-1], self.current
        grew = len(newest_first) > len(self._attempts)
        highlighted = newest_first[0] if grew else current
        with QSignalBlocker(self.table):
            self.table.clear()
            for each in newest_first:
                answer, outcome = each.speaker or "no name", attempts.outcome_of(each)
                marked = f"{_OUTCOMES[outcome][0]} {outcome}" if outcome else ""
                truth = each.truth or ("stranger" if each.truth_is_stranger else "")
                item = QTreeWidgetItem(self.table, [each.time[11:19], answer, truth, marked])
                how = f"{each.decision.replace('_', ' ').capitalize()}, by {each.method}"
                item.setToolTip(1, f"<p>{escape(how)}: {escape(each.settings.described or 'clean')}</p>")
                if highlighted and each.id == highlighted.id:
                    self.table.setCurrentItem(item)
        if contents.speakers != self._speakers or not self.truth.count():  # not under a name being typed
            self.truth.clear()
            self.truth.addItems(["not said", "stranger", *(speaker.name for speaker in contents.speakers)])
        self._attempts, self._speakers = newest_first, contents.speakers
        for counted, count in attempts.tally(newest_first).items():
            self.counts[counted].setText(str(count))
        self.export_button.setEnabled(bool(newest_first))
        self._show_current()

    def _show_current(self) -> None:
        current, names = self.current, [speaker.name for speaker in self._speakers]
        for control in (self.truth, self.enrol_button, self.delete_button):
            control.setEnabled(current is not None)
        if current and current.truth in names:
            self.truth.setCurrentIndex(_STRANGER + 1 + names.index(current.truth))
        else:
            self.truth.setCurrentIndex(_STRANGER if current and current.truth_is_stranger else _NOT_SAID)

    def _choose(self) -> None:
        self._show_current()
        if self.current:
            self._document.shown.show_attempt(self.current.id)

    def _set_truth(self, index: int) -> None:
        speaker = self._speakers[index - _STRANGER - 1] if index > _STRANGER else None
        if attempt := self.current:
            self._document.change(
                "Saving",
                lambda session, _: attempts.set_truth(session, attempt, speaker, stranger=index == _STRANGER),
            )

    def _enrol(self) -> None:
        attempt, setup, known = (
            self.current,
            self._document.settings.setup,
            [each.name for each in self._speakers],
        )
        if attempt is None:
            return
        if (name := dialogs.ask_name(self, "Enrol from this Attempt", attempt.truth or "", known)) is None:
            return

        def enrol(session: Session, _: Progress) -> None:
            check_takes({name: [session.stored(attempt)]}, setup, session)
            attempts.enrol_attempt(session, attempt, name)

        self._document.change("Enrolling", enrol, lambda _: self._document.enrolled.emit([name]))

    def _delete(self) -> None:
        if (attempt := self.current) and dialogs.confirm_deletion(self, "this attempt and its audio"):
            self._document.change("Deleting", lambda session, _: attempts.delete_attempt(session, attempt))

    def _export(self) -> None:
        if path := dialogs.choose_new_file(self, "Export the Log", "attempts.csv", "CSV (*.csv)"):
            self._document.change("Exporting", lambda session, _: attempts.export_log(session, path))
