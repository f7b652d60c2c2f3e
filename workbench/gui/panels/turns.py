"""How long each voice speaks, and how far the turns are from a reference."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QSpinBox, QTreeWidgetItem, QWidget

from workbench.engine.speakers.turns.diarisation import MOST_SPEAKERS
from workbench.engine.storage.turns import set_voice_count
from workbench.gui.compute.results import Results
from workbench.gui.compute.who_spoke import TurnsOnShow
from workbench.gui.formatting import duration_text
from workbench.gui.model.document import Document
from workbench.gui.model.editing import annotate
from workbench.gui.tracks.turns import TurnsTrack
from workbench.gui.widgets.controls import TableWidget, button, label

_HEADINGS = ("Voice", "Talks for", "Share", "Turns")


class TurnsPanel(QWidget):
    """A row for each voice. Clicking one plays its longest turn, so that the user can tell who it is."""

    def __init__(self, document: Document, results: Results, track: TurnsTrack) -> None:
        super().__init__()
        self._document, self._results, self._track = document, results, track
        self.table = TableWidget("Voices", columns=len(_HEADINGS))
        self.table.setHeaderLabels(_HEADINGS)
        self.table.setHeaderHidden(False)
        self.table.setToolTip("Click a voice to hear its longest turn, and double-click to name it")
        self.summary = label(role="muted", wrap=True)
        self.voice_count = QSpinBox(minimum=0, maximum=MOST_SPEAKERS)
        self.voice_count.setKeyboardTracking(False)
        self.voice_count.setSpecialValueText("Voices: as found")
        self.voice_count.setPrefix("Voices: ")
        self.voice_count.setAccessibleName("Number of voices")
        self.voice_count.setToolTip("How many people speak, if you know")
        self.name_button = button("Name and Enrol…", lambda: self._with_voice(track.commands.name_voice))
        self.merge_button = button("Merge Voice…", lambda: self._with_voice(track.commands.merge_voice))
        self.reference_button = button("Import Reference…", track.commands.import_reference)
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 8, 10, 8)
        grid.addWidget(self.table, 0, 0, 1, 2)
        grid.addWidget(self.summary, 1, 0, 1, 2)
        for place, control in enumerate(
            (self.name_button, self.merge_button, self.voice_count, self.reference_button)
        ):
            grid.addWidget(control, 2 + place // 2, place % 2)
        grid.setRowStretch(0, 1)
        self.voice_count.valueChanged.connect(self._set_voice_count)
        self.table.currentItemChanged.connect(self._enable)
        self.table.itemClicked.connect(lambda item: track.play_longest_turn(item.text(0)))
        self.table.itemDoubleClicked.connect(self.name_button.click)
        track.plot.picked.connect(lambda picked: self._highlight(picked.row.name))
        results.who_spoke.changed.connect(self._show)
        for signal in (
            document.contents_changed,
            document.shown.recording_changed,
            document.store.changes.idle,
        ):
            signal.connect(self._follow_document)
        self._show()

    def _with_voice(self, command: Callable[[str], None]) -> None:
        if item := self.table.currentItem():
            command(item.text(0))

    def _set_voice_count(self, count: int) -> None:
        annotate(self._document, lambda session, id: set_voice_count(session, id, count or None))

    def _follow_document(self) -> None:
        if not self._document.store.changes.running:  # or a number that is still being saved would jump back
            with QSignalBlocker(self.voice_count):
                self.voice_count.setValue(self._document.shown.notes.voice_count or 0)
        self._enable()

    def _enable(self) -> None:
        for control in (self.name_button, self.merge_button):
            control.setEnabled(self.table.currentItem() is not None)
        for each in (self.voice_count, self.reference_button):
            each.setEnabled(self._document.shown.kept_recording is not None)

    def _show(self) -> None:
        shown, chosen = self._results.who_spoke.value, self.table.currentItem()
        chosen_voice = chosen.text(0) if chosen else None
        self.table.clear()
        self.table.hint = "The voices of the recording on show are listed here, once its turns are found."
        self.summary.setText(_summary(shown) if shown else "")
        self.summary.setVisible(bool(self.summary.text()))
        if shown:
            self.table.hint = "No turns." if shown.found.obstacle else "No speech was heard."
            counts, total_s = (
                Counter(turn.speaker for turn in shown.turns),
                sum(shown.talking_times_s.values()),
            )
            for voice, time_s in shown.talking_times_s.items():
                item = QTreeWidgetItem(
                    self.table,
                    [voice, duration_text(time_s), f"{time_s / total_s:.0%}", f"{counts[voice]:,}"],
                )
                for column in range(1, len(_HEADINGS)):
                    item.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._highlight(chosen_voice)

    def _highlight(self, voice: str | None) -> None:
        """Its row, or else the first."""
        rows = [
            item for row in range(self.table.topLevelItemCount()) if (item := self.table.topLevelItem(row))
        ]
        if rows:
            self.table.setCurrentItem(next((item for item in rows if item.text(0) == voice), rows[0]))
        self._enable()


def _summary(shown: TurnsOnShow) -> str:
    sentences = [shown.found.obstacle, "" if shown.found.complete else "These are the turns so far."]
    if shown.overlaps:
        at_once_s = sum(stop_s - start_s for start_s, stop_s in shown.overlaps)
        sentences.append(f"Two speak at once for {duration_text(at_once_s)}.")
    if shown.error:
        sentences.append(f"{shown.error}.")
    return " ".join(filter(None, sentences))
