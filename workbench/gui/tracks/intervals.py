"""What the tracks of labels and of turns share."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from workbench.gui.formatting import times_text
from workbench.gui.picture import Picture
from workbench.gui.tracks.interval_plot import IntervalPlot, Picked
from workbench.gui.tracks.track import Track
from workbench.gui.widgets.controls import add_action


class IntervalTrack(Track):
    """Rows of labelled stretches, with a `menu` of commands for the chosen one."""

    height_share = 0
    plot_kind = IntervalPlot
    plot: IntervalPlot

    def build(self) -> None:
        self.menu = QMenu(self)
        self._for_chosen: list[QAction] = []
        self.plot.resized.connect(self.resize_label)
        self.plot.chosen_changed.connect(self.enable_commands)

    def resize_label(self, picked: Picked, from_s: float, to_s: float) -> None:
        """Move its end that is at `from_s`."""
        raise NotImplementedError

    def add_command(self, text: str, run: Callable[[], None], *keys: str) -> QAction:
        """An entry in `menu` and in the track's context menu. Its keys work only in the track."""
        action = add_action(self.menu, text, run, *keys)
        action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.addAction(action)
        return action

    def add_command_for_chosen(self, text: str, run: Callable[[Picked], None], *keys: str) -> None:
        """As `add_command`, for one that is on offer only while a label is chosen."""
        action = self.add_command(text, lambda: run(self.plot.chosen) if self.plot.chosen else None, *keys)
        action.setEnabled(False)
        self._for_chosen.append(action)

    def end_commands(self) -> None:
        """The context menu goes on with those of every track."""
        self.addAction(self.menu.addSeparator())

    def set_brief(self, brief: bool) -> None:
        """A label can then still be chosen, but not changed."""
        super().set_brief(brief)
        self.plot.locked = brief
        for action in self.menu.actions():
            action.setVisible(not brief)

    def enable_commands(self) -> None:
        """Follow what is chosen."""
        for action in self._for_chosen:
            action.setEnabled(self.plot.chosen is not None and self.plot.chosen.row.editable)

    def move_end_to_cursor(self, picked: Picked) -> None:
        """The nearer of its two ends. It stays chosen."""
        view = self.document.view
        near_s, far_s = sorted(picked.label[:2], key=lambda end_s: abs(end_s - view.cursor_s))
        self.resize_label(picked, near_s, view.cursor_s)
        view.select(far_s, view.cursor_s)

    def reading(self, picture: Picture, time_s: float, height: float) -> str:
        if (picked := self.plot.label_at(QPointF(time_s, height))) is None:
            return ""
        start_s, stop_s, text = picked.label
        return f"{' '.join(text.split())[:60] or picked.row.name}, {times_text(start_s, stop_s, decimals=2)}"
