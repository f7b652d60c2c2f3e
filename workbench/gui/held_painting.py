"""Slow changes to widgets, which only the GUI thread may make."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget


class HeldPainting(QObject):
    """Takes one step at each turn of the event loop, and paints the widget once, after the last."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._widget = widget
        self._steps: deque[Callable[[], None]] = deque()
        self._turns = QTimer(self, interval=0)
        self._turns.timeout.connect(self._take_step)

    @property
    def busy(self) -> bool:
        """Whether painting is still held."""
        return self._turns.isActive()

    def hold(self, *steps: Callable[[], None]) -> None:
        """With no `steps`, painting waits just for the present turn to end."""
        self._widget.setUpdatesEnabled(False)
        self._steps += steps
        self._turns.start()

    def finish(self) -> None:
        """Take all the steps that are left, now."""
        while self.busy:
            self._take_step()

    def _take_step(self) -> None:
        if self._steps:
            self._steps.popleft()()
        else:
            self._turns.stop()
            self._widget.setUpdatesEnabled(True)
