"""Everyone's score, and how likely it is that they spoke."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidgetItem, QWidget

from workbench.engine.speakers.decision import Identification
from workbench.engine.speakers.turns.turn import talking_times_s
from workbench.engine.speakers.wording import percent
from workbench.gui.formatting import duration_text, number
from workbench.gui.theme import Theme
from workbench.gui.widgets.controls import TableWidget

NOBODY = "nobody enrolled"
BAR = Qt.ItemDataRole.UserRole
_MOST_PEOPLE = 50
_NAME, _BAR, _PERCENT, _SCORE = range(4)


class _Row(NamedTuple):
    name: str
    probability: float | None
    figure: str
    """A score, or the time for which a voice is heard. `NOBODY` has none."""
    named: bool = False


class Ranking(TableWidget):
    """A bar's whole width is a probability of 1. A result without probabilities has no bars."""

    def __init__(self, theme: Theme, *, most_people: int | None = None) -> None:
        """With `most_people`, it is just tall enough for those and `NOBODY`."""
        super().__init__("Ranking", columns=4, stretched=(_NAME, _BAR))
        self._most_people, self._fits_its_rows = most_people or _MOST_PEOPLE, most_people is not None
        self.setItemDelegateForColumn(_BAR, _BarDelegate(self, theme))
        self.setProperty("role", "bare" if most_people else "plain")
        self._fit_height()
        self.setSelectionMode(TableWidget.SelectionMode.NoSelection)

    def set_brief(self, brief: bool) -> None:
        """Hide the scores, so that the names still fit in large type."""
        self.setColumnHidden(_SCORE, brief)

    def show_result(self, found: Identification | None) -> None:
        """Rows are reused, so that the list keeps its scroll position while the SNR is dragged."""
        rows = _rows_of(found, self._most_people) if found else []
        while self.topLevelItemCount() > len(rows):
            self.takeTopLevelItem(len(rows))
        while self.topLevelItemCount() < len(rows):
            self._add_item()
        with self.changing_cells() as items:
            for item, row in zip(items, rows, strict=True):
                font = self.font()
                font.setItalic(not row.figure)
                item.setFont(_NAME, font)
                item.setText(_NAME, row.name)
                item.setData(_BAR, BAR, None if row.probability is None else (row.probability, row.named))
                item.setText(_PERCENT, "" if row.probability is None else percent(row.probability))
                item.setText(_SCORE, row.figure)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_height()

    def _fit_height(self) -> None:
        row_px = self.fontMetrics().height() + 4
        if self._fits_its_rows:
            self.setFixedHeight((self._most_people + 1) * row_px + 4)
        else:
            self.setMinimumHeight(3 * row_px)

    def _add_item(self) -> None:
        item = QTreeWidgetItem(self)
        for column in (_BAR, _PERCENT):
            item.setToolTip(column, "The probability that this is who spoke")
        item.setToolTip(
            _SCORE, "The score in the method's own unit, or how long one of several voices speaks"
        )
        for column in (_PERCENT, _SCORE):
            item.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


def _rows_of(found: Identification, most_people: int) -> list[_Row]:
    """`NOBODY` stands where its probability puts it. Several voices are listed with their times instead."""
    if found.reason == "several_voices":
        heard = list(talking_times_s(found.voices).items())[:most_people]
        return [_Row(name, None, duration_text(time_s)) for name, time_s in heard]
    rows = [
        _Row(
            name,
            found.probabilities[place] if found.probabilities else None,
            number(score, 2),
            name == found.speaker,
        )
        for place, (name, score) in enumerate(found.ranking[:most_people])
    ]
    if (nobody := found.nobody_probability) is not None:
        rows.insert(sum(each >= nobody for each in found.probabilities), _Row(NOBODY, nobody, ""))
    return rows


class _BarDelegate(QStyledItemDelegate):
    def __init__(self, parent: QWidget, theme: Theme) -> None:
        super().__init__(parent)
        self._theme = theme

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        if index.data(BAR) is None:
            return
        (probability, named), colours = index.data(BAR), self._theme.colours
        bar = QRectF(option.rect).adjusted(2, 4, -4, -4)
        painter.fillRect(bar, QColor(colours.border))
        bar.setWidth(bar.width() * probability)
        painter.fillRect(bar, QColor(colours.blue if named else colours.muted))
