"""The panels under the verdict."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.gui.widgets.controls import scrolling


class Details(QTabWidget):
    """One panel at a time, beside the tracks, so that none takes any of their height. A tall one scrolls."""

    chosen = Signal()
    """A panel was asked for from outside the tabs, as by a menu."""

    def __init__(self, panels: Mapping[str, QWidget | Callable[[], QWidget]]) -> None:
        """A function in place of a panel makes it when its tab is first chosen."""
        super().__init__(documentMode=True)
        self.titles = list(panels)
        self.tabBar().setAccessibleName("Details")
        self.tabBar().setDrawBase(False)
        self.tabBar().setExpanding(True)
        self._panels = list(panels.values())
        self._areas = [scrolling(each if isinstance(each, QWidget) else None) for each in self._panels]
        self.currentChanged.connect(self._fill)
        for title, area in zip(panels, self._areas, strict=True):
            self.addTab(area, title)

    @property
    def current(self) -> str:
        """The title of the panel on show."""
        return self.titles[self.currentIndex()]

    def choose(self, title: str) -> None:
        """Show this panel because the user asked for it."""
        self.show_panel(title)
        self.chosen.emit()

    def show_panel(self, title: str | None) -> None:
        """None, or a title that it does not have, shows the first."""
        self.setCurrentIndex(self.titles.index(title) if title in self.titles else 0)

    def _fill(self, index: int) -> None:
        make, area = self._panels[index], self._areas[index]
        if callable(make) and area.widget() is None:
            area.setWidget(make())
