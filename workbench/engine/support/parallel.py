"""All parallel work. Results never depend on the number of jobs.

- `in_threads` suits tasks that spend their time inside NumPy or a decoder.
- `in_processes` suits one long batch, such as an experiment, and can be sent to a cluster.
- `in_shared_pool` suits short tasks from several threads. joblib's own pool will not do for those,
  because cancelling one caller kills the workers under all the others.
- `run_spawned` takes a whole job out of the window's process, where its Python loops would stall drawing.
"""

import atexit
import os
import pickle
import re
import signal
import sys
import threading
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from workbench.engine.errors import Cancelled, WorkbenchError
from workbench.engine.support.notices import listening, tell

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

DEFAULT_JOBS = max(2, min(os.cpu_count() or 2, 8))
_POLL_S = 0.05
_GRACE_S = 5.0
_IDLE_S = 120
_lock = threading.Lock()
_pool: Any = None
_blas_lock = threading.Lock()
_blas_users = 0
_blas_limit: Any = None


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Also a decorator. The engine's matrices are small, so more threads would only spin.

    The limit is the whole process's, so it is lifted only when the last thread is done with it.
    """
    global _blas_users, _blas_limit
    with _blas_lock:
        if not _blas_users:
            _blas_limit = _thread_pools().limit(limits=1, user_api="blas")
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.restore_original_limits()


@cache
def _thread_pools() -> Any:
    import numpy  # noqa: F401 - only a library that is loaded can be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def in_threads(function: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    """`map(function, items)`. Only a few items are taken ahead, so abandoning it soon stops the work."""
    if jobs == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(jobs, "engine") as threads:
        yield from _a_few_ahead((threads.submit(function, item) for item in items), jobs)


def _a_few_ahead(submitted: Iterable[Future[Result]], jobs: int) -> Iterator[Result]:
    """The results, in order, of tasks that are submitted as they are taken."""
    running: deque[Future[Result]] = deque()
    for task in submitted:
        running.append(task)
        if len(running) > jobs:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def unsendable(error: BaseException) -> str:
    """The message for a task that cannot be pickled. Only other people's methods can make it so."""
    *_, cause = str(error), *re.findall(r"^\w+Error: (.*)", str(error.__cause__), re.M)  # from a traceback
    advice = "Use one job, or let it open its model when it is first called"
    return f"A method cannot be sent to the worker processes ({cause}). {advice}."


@contextmanager
def _explaining_pickles() -> Iterator[None]:
    try:
        yield
    except pickle.PicklingError as error:
        raise WorkbenchError(unsendable(error)) from error


def in_processes(
    function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]], jobs: int
) -> Iterator[Result]:
    """`function(*each)` for each of `arguments`, in order. Abandoning the iterator stops the work.

    No backend is named, so `joblib.parallel_config(backend="dask")` sends the work to a cluster.
    """
    import joblib  # slow to import

    run = joblib.Parallel(jobs, return_as="generator", max_nbytes=None, batch_size=1)
    results = run(joblib.delayed(_on_one_thread)(function, *each) for each in arguments)
    try:
        with _explaining_pickles():
            for result in results:  # noqa: UP028 - `yield from` would close `results` before the filter is set
                yield result
    finally:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # joblib warns of the tasks that a cancel leaves undone
            results.close()


def _on_one_thread(function: Callable[..., Result], *arguments: Any) -> Result:
    """Sums that are split among threads round differently, so results would depend on the worker count."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return function(*arguments)


def in_shared_pool(
    function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]], jobs: int
) -> Iterator[Result]:
    """`function(*each)` for each of `arguments`, in order. Once abandoned, at most `jobs` more tasks run."""
    with _explaining_pickles():
        yield from _a_few_ahead((_submit(_on_one_thread, function, *each) for each in arguments), jobs)


def retire_workers(*, kill: bool = False) -> None:
    """Let later tasks start new processes. Idle ones would go on with a module as they first imported it."""
    _close()
    if "joblib" in sys.modules:
        from joblib.externals.loky import get_reusable_executor

        get_reusable_executor(reuse=True).shutdown(kill_workers=kill)


def _submit(*call: Any) -> Any:
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor  # slow to import

    global _pool
    with _lock:
        if _pool is not None:
            try:
                return _pool.submit(*call)
            except BrokenProcessPool:  # a worker was killed from outside
                pass
        _pool = ProcessPoolExecutor(DEFAULT_JOBS, timeout=_IDLE_S)
        return _pool.submit(*call)


@atexit.register
def _close() -> None:
    """Left to the interpreter's own end, the pool prints a traceback."""
    global _pool
    _pool = None


def run_spawned(work: Callable[..., Result], progress: Callable[[Any], None]) -> Result:
    """`work(progress=...)` in a new process, whose reports, notices and errors arrive here.

    `progress` hears the latest report again and again, or None before the first, so it can always cancel.
    """
    from joblib.externals.loky.backend import get_context  # slow to import

    # multiprocessing's own processes would run the main script again, which may open a second window.
    context = get_context("loky")
    here, there = context.Pipe()
    child = context.Process(target=_serve, args=(work, there))
    child.start()
    there.close()
    try:
        report = None
        while True:
            if here.poll(_POLL_S):
                kind, content = here.recv()
                if kind == "result":
                    return cast(Result, content)
                if kind == "error":
                    raise content
                if kind == "notice":
                    tell(content)
                else:
                    report = content
            progress(report)
    except (EOFError, ConnectionError):
        raise WorkbenchError("The worker process ended early. It may have run out of memory.") from None
    finally:
        here.close()
        if os.name == "posix":  # on Windows it would skip the clean-up; the closed pipe stops the next report
            child.terminate()
        child.join(_GRACE_S)
        if child.is_alive():  # loky's processes have no `kill`, and on Windows any signal does as well
            os.kill(child.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        child.join()


def _serve(work: Callable[..., object], parent: "Connection") -> None:
    def report(status: object) -> None:
        try:
            parent.send(("report", status))
        except ConnectionError:
            cancel()

    def cancel(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        raise Cancelled  # unwinding stops this process's own workers, and removes its scratch files

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, cancel)
    with suppress(Cancelled, ConnectionError):
        try:
            with listening(lambda message: parent.send(("notice", message))):
                outcome = "result", work(progress=report)
        except Exception as error:
            error.add_note(traceback.format_exc())
            outcome = "error", error
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        parent.send(outcome)
    retire_workers(kill=True)  # idle ones would keep this process alive
