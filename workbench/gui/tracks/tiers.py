"""The track of annotation tiers, and the changes that can be made to a label in it."""

from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QInputDialog

from workbench.engine.analysis import label_editing
from workbench.engine.analysis.labels import Label, Tier
from workbench.gui.model.editing import change_labels
from workbench.gui.picture import Picture
from workbench.gui.tracks.interval_plot import Picked
from workbench.gui.tracks.intervals import IntervalTrack
from workbench.gui.tracks.strip import Row


class TiersTrack(IntervalTrack):
    """A row for each tier of the shown recording."""

    title = "Labels"
    summary = "The tiers that you imported, and your own labels."
    explanation = (
        "Click a label to select it, and double-click to rename it. Drag its edge to resize it, or drag a"
        " selected label to move it. The Labels panel gives each text's usable share and mean CM:"
        " Σ CM<sub><i>i</i></sub> / <i>n</i> over its <i>n</i> frames."
    )

    def build(self) -> None:
        super().build()
        self._shown: tuple[tuple[Tier, ...], int] | None = None
        self.plot.labels_move = True
        self.menu.setTitle("Selected La&bel")
        self.add_command_for_chosen("&Rename Label…", self._rename, "F2", "Return")
        self.add_command_for_chosen("Move Label's &End to Cursor", self.move_end_to_cursor, "E")
        self.add_command_for_chosen("&Move Label to Cursor", self._move_to_cursor, "M")
        self.add_command_for_chosen("&Delete Label", self._delete, "Del")
        self.end_commands()
        self.plot.moved.connect(partial(self._replace, "move label"))
        self.plot.double_clicked.connect(self._rename_at)
        for signal in (self.document.contents_changed, self.document.shown.recording_changed):
            signal.connect(self._show_tiers)

    def has_content(self, picture: Picture | None) -> bool:
        return bool(self.document.shown.notes.tiers)

    def draw(self, picture: Picture) -> None:
        self._show_tiers()

    def resize_label(self, picked: Picked, from_s: float, to_s: float) -> None:
        change = partial(label_editing.resize_label, picked.label, from_s, to_s)
        if picked.label.start_s == picked.label.stop_s:
            self._move_to_cursor(picked)
        else:
            change_labels(self.document, picked.row.name, "resize label", change)

    def _show_tiers(self) -> None:
        tiers, row_px = self.document.shown.notes.tiers, self.fontMetrics().height() + 4
        if (tiers, row_px) != self._shown:
            self._shown = tiers, row_px
            self.plot.show_rows([Row(tier.name, tier.labels) for tier in tiers], row_px)

    def _rename_at(self, point: QPointF) -> None:
        if picked := self.plot.label_at(point):
            self._rename(picked)

    def _rename(self, picked: Picked) -> None:
        text, accepted = QInputDialog.getText(self, "Rename Label", "Text:", text=picked.label.text)
        if accepted and text.strip():
            self._replace("rename label", picked, picked.label._replace(text=text.strip()))

    def _move_to_cursor(self, picked: Picked) -> None:
        """Its start goes there, as far as the recording has room."""
        start_s, stop_s, text = picked.label
        shift_s = min(self.document.view.cursor_s - start_s, max(self.document.shown.duration_s - stop_s, 0))
        self._replace("move label", picked, Label(start_s + shift_s, stop_s + shift_s, text))
        self.document.view.select(start_s + shift_s, stop_s + shift_s)

    def _replace(self, action: str, picked: Picked, new: Label) -> None:
        change = partial(label_editing.replace_label, picked.label, new)
        change_labels(self.document, picked.row.name, action, change)

    def _delete(self, picked: Picked) -> None:
        change = partial(label_editing.without_label, picked.label)
        change_labels(self.document, picked.row.name, "delete label", change)
