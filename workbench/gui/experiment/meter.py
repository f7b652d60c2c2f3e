"""A progress bar that says how long is left."""

import time

from PySide6.QtWidgets import QProgressBar, QVBoxLayout, QWidget

from workbench.gui.widgets import duration_text, label

_STEPS = 1000
_ESTIMATE_AFTER_S = 1.0


class Meter(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text, self._bar = label(wrap=True), QProgressBar(textVisible=False)
        self._bar.setFixedHeight(10)
        self._stage, self._share_done = "", 0.0
        self._first: tuple[float, float] | None = None
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.text)
        column.addWidget(self._bar)
        self.hide()

    def show_progress(self, stage: str, share_done: float, detail: str = "") -> None:
        """The rate counts from a stage's first step, which leaves out its start-up and any resumed part."""
        now_s, left = time.monotonic(), ""
        if stage != self._stage or share_done < self._share_done:
            self._first = None
        elif self._first is None and share_done > self._share_done:
            self._first = now_s, share_done
        self._stage, self._share_done = stage, share_done
        if self._first and share_done > self._first[1] and now_s - self._first[0] > _ESTIMATE_AFTER_S:
            left_s = (now_s - self._first[0]) * (1 - share_done) / (share_done - self._first[1])
            left = f", about {duration_text(left_s)} left"
        self.text.setText(f"{stage}{detail}{left}")
        self._bar.setMaximum(_STEPS if share_done else 0)
        self._bar.setValue(round(_STEPS * share_done))
        self.show()
