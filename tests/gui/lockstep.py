"""Takes timing out of a window: its jobs, timers and clock move only when a test says so."""

import threading
from collections import defaultdict
from contextlib import contextmanager
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication

from workbench.devices import inputs
from workbench.engine.storage import recorder
from workbench.gui import jobs
from workbench.gui.compute import ratings, results
from workbench.gui.sound import live, purposes

PATIENCE_S = 120
ROUNDS_OF_EVENTS = 4  # a result's delivery, its job's end, and the layouts that they change


class Lockstep(QObject):
    """Jobs run on their real threads, but one at a time.

    A job waits before it starts, before it hands over each result, and wherever it would sleep. So an action
    can fall between any result's computation and its delivery.
    """

    def __init__(self, window):
        super().__init__()
        self.now_s = 0.0
        self._queues, self._timers = window.findChildren(jobs.JobQueue), window.findChildren(QTimer)
        self._watched = [window, *self._timers]
        self._batons = defaultdict(lambda: threading.Semaphore(0))
        self._lock, self._own = threading.Lock(), threading.local()
        self._waiting = threading.Semaphore(0)
        self._free = False

    @property
    def jobs(self):
        """Those that can be stepped, in an order that does not depend on timing."""
        return [queue.running for queue in self._queues if queue.running]

    def step(self, job):
        """Run it until it waits again or ends."""
        self._baton(job).release()
        assert self._waiting.acquire(timeout=PATIENCE_S), f"'{job.title}' hangs"
        self.flush()

    def tick(self, seconds):
        """Move the clock on, and fire each running timer once."""
        self.now_s += seconds
        self._fire(self._timers)
        self.flush()

    def flush(self):
        """Handle all that is due without any time passing."""
        for _ in range(ROUNDS_OF_EVENTS):
            QApplication.processEvents()
            self._fire(timer for timer in self._timers if timer.interval() == 0)

    def eventFilter(self, watched, event):
        # When a window is activated is up to the display server, and the window then rereads its session.
        return event.type() in (QEvent.Type.Timer, QEvent.Type.ActivationChange)

    @contextmanager
    def in_control(self):
        """The window must be idle. Afterwards, whatever is left runs freely."""
        assert not self.jobs
        clock = SimpleNamespace(monotonic=lambda: self.now_s, sleep=lambda seconds: seconds and self._wait())
        calendar = SimpleNamespace(now=lambda: datetime(2000, 1, 1) + timedelta(seconds=self.now_s))
        with pytest.MonkeyPatch.context() as patch:
            for module in (jobs, ratings, results, inputs):
                patch.setattr(module, "time", clock)
            for module in (live, purposes):
                patch.setattr(module, "datetime", calendar)
            patch.setattr(jobs.JobQueue, "_run", self._stepwise(jobs.JobQueue._run))
            patch.setattr(jobs.RightOfWay, "give_way", lambda _: False)  # no other job is running anyway
            patch.setattr(recorder, "_CHUNK_S", recorder.LONGEST_TAKE_S)  # it writes on a thread of its own
            for each in self._watched:
                each.installEventFilter(self)
            try:
                yield self
            finally:
                self._free = True
                for job in self.jobs:
                    self._baton(job).release()
                for each in self._watched:
                    each.removeEventFilter(self)

    def _stepwise(self, run):
        def run_in_steps(queue, job):
            def work_in_steps(progress):
                for result in work(progress):
                    self._wait()
                    yield result

            work, job.work = job.work, work_in_steps
            self._own.baton = self._baton(job)
            self._own.baton.acquire()
            run(queue, job)
            self._waiting.release()

        return run_in_steps

    def _wait(self):
        if not self._free:
            self._waiting.release()
            self._own.baton.acquire()

    def _baton(self, job):
        with self._lock:
            return self._batons[job]

    def _fire(self, timers):
        for timer in [each for each in timers if each.isActive()]:
            if timer.isActive():  # an earlier one may have stopped it
                if timer.isSingleShot():
                    timer.stop()
                timer.timeout.emit()
