"""Work off the GUI thread."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from workbench.engine.errors import Cancelled, WorkbenchError
from workbench.engine.support.progress import Progress

Result = TypeVar("Result")

_RIGHT_OF_WAY_S = 0.08
_PAUSE_S = 0.02
_WORTH_FINISHING_S = 0.3


class RightOfWay:
    """Holds lasting work back while the view or a slider moves, so that drawing has the cores."""

    def __init__(self) -> None:
        self._until_s = 0.0

    def claim(self) -> None:
        """Call this at every move. It lapses soon after the last."""
        self._until_s = time.monotonic() + _RIGHT_OF_WAY_S

    def give_way(self) -> bool:
        """For background work: pause briefly if the right is claimed, and say whether it was."""
        claimed = time.monotonic() < self._until_s
        if claimed:
            time.sleep(_PAUSE_S)
        return claimed


@dataclass(eq=False)
class Job:
    """One request to a `JobQueue`, and how far it has come."""

    title: str
    work: Callable[[Progress], Iterator[Any]]
    deliver: Callable[[Any], None]
    gives_way_to: RightOfWay | None
    started_s: float = 0.0
    share_done: float = 0.0
    cancelled: bool = False
    outdated: bool = False
    """A newer request waits to replace it."""

    @property
    def age_s(self) -> float:
        """Since it started to run."""
        return time.monotonic() - self.started_s

    def report(self, share_done: float) -> None:
        """The work's `Progress`, from 0 to 1. This is where a job is cancelled, or gives way."""
        # A quick job is drawn even when outdated, or a dragged slider would show nothing until it stopped.
        is_quick = self.age_s <= _WORTH_FINISHING_S
        if self.cancelled or (self.outdated and not is_quick):
            raise Cancelled
        self.share_done = share_done
        if self.gives_way_to and not is_quick:
            while not (self.cancelled or self.outdated) and self.gives_way_to.give_way():
                pass


class JobQueue(QObject):
    """Runs one job at a time on its own thread, and delivers what the job yields on the GUI thread.

    With `newest_only`, a request replaces the one that waits; otherwise all run, in order.
    A job that lasts pauses while `gives_way_to` is claimed.
    """

    failed = Signal(str)
    idle = Signal()
    _yielded = Signal(object, object)
    _ended = Signal(object)

    def __init__(self, parent: QObject, *, newest_only: bool, gives_way_to: RightOfWay | None = None) -> None:
        super().__init__(parent)
        self.running: Job | None = None
        self._newest_only = newest_only
        self._gives_way_to = gives_way_to
        self._waiting: deque[Job] = deque()
        self._thread = ThreadPoolExecutor(1, "jobs")
        self._closed = False
        self._yielded.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._end, Qt.ConnectionType.QueuedConnection)

    @property
    def has_waiting(self) -> bool:
        """Whether a request waits behind the running job. That job may ask."""
        return bool(self._waiting)

    def submit(
        self, title: str, work: Callable[[Progress], Iterator[Result]], deliver: Callable[[Result], None]
    ) -> None:
        """`deliver` gets each value that `work` yields. A `WorkbenchError` is sent out as `failed`."""
        if self._closed:
            return
        if self._newest_only:
            self._waiting.clear()
            if self.running:
                self.running.outdated = True
        self._waiting.append(Job(title, work, deliver, self._gives_way_to))
        self._start_next()

    def cancel(self) -> None:
        """Stop the running job at its next progress report, and any request that would replace it."""
        if self._newest_only:
            self._waiting.clear()
        if self.running:
            self.running.cancelled = True

    def close(self) -> None:
        """Wait for the thread. Jobs that run in order are changes to the user's data, and are finished."""
        self._closed = True
        if self._newest_only:
            self.cancel()
        while self._waiting:
            self._thread.submit(self._run, self._waiting.popleft())
        self._thread.shutdown()
        self.running = None

    def _start_next(self) -> None:
        if self._waiting and not self.running:
            self.running = self._waiting.popleft()
            self.running.started_s = time.monotonic()
            self._thread.submit(self._run, self.running)

    def _run(self, job: Job) -> None:
        try:
            for result in job.work(job.report):
                self._yielded.emit(job, result)
        except Exception as error:
            self._ended.emit(error)
        else:
            self._ended.emit(None)

    def _deliver(self, job: Job, result: object) -> None:
        # A change that was committed despite a late cancel must still be shown.
        if not (self._closed or (job.cancelled and self._newest_only)):
            job.deliver(result)

    def _end(self, error: Exception | None) -> None:
        unwanted = self._closed or (self.running is not None and self.running.cancelled)
        self.running = None
        self._start_next()
        if not (self.running or self._closed):
            self.idle.emit()
        if unwanted or error is None or isinstance(error, Cancelled):
            return
        if not isinstance(error, WorkbenchError):
            raise error
        self.failed.emit(str(error))
