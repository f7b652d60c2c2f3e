"""The status bar."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QSizePolicy, QStatusBar, QWidget

from workbench.gui.compute.results import Results
from workbench.gui.jobs import JobQueue
from workbench.gui.model.document import Document
from workbench.gui.panels.selection import SelectionReading
from workbench.gui.widgets.controls import flat_button, label

_SHOW_AFTER_S = 0.3
_POLL_MS = 100


class StatusBar(QStatusBar):
    """The values under the cursor, the selection, and the progress of any work that lasts."""

    def __init__(self, document: Document, results: Results, others: Sequence[JobQueue]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._results = results
        self._queues: Sequence[JobQueue] = [document.store.changes, *results.queues, *others]
        self._shown_queue: JobQueue | None = None
        self.reading, self.selection = label(), SelectionReading(document, results)
        self.reading.setContentsMargins(6, 0, 0, 0)
        self.reading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.job_title, self.bar = label(), QProgressBar(textVisible=False)
        self.bar.setFixedSize(140, 10)
        self.cancel_button = flat_button("Cancel")
        self.cancel_button.setProperty("role", "small")
        self.cancel_button.clicked.connect(self._cancel)
        self.progress = QWidget()
        row = QHBoxLayout(self.progress)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self.job_title, self.bar, self.cancel_button):
            row.addWidget(widget)
        self.addWidget(self.reading, 1)
        self.addPermanentWidget(self.selection)
        self.addPermanentWidget(self.progress)
        self.setFixedHeight(self.sizeHint().height())  # the tracks must not jump when progress appears
        self.progress.hide()
        poll = QTimer(self, interval=_POLL_MS)
        poll.timeout.connect(self._show_progress)
        poll.start()

    def _show_progress(self) -> None:
        lasting = (
            (queue, job)
            for queue in self._queues
            if (job := queue.running) and job.age_s > _SHOW_AFTER_S and not job.cancelled
        )
        self._shown_queue, shown = next(lasting, (None, None))
        self.progress.setVisible(shown is not None)
        if shown:
            self.job_title.setText(shown.title)
            self.bar.setMaximum(100 if shown.share_done else 0)
            self.bar.setValue(round(100 * shown.share_done))

    def _cancel(self) -> None:
        if self._shown_queue in self._results.queues:
            self._results.cancel()
        elif self._shown_queue:
            self._shown_queue.cancel()
        self._show_progress()
