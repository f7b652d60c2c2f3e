"""Worker processes that several threads share for short tasks.

joblib's own pool will not do: cancelling one caller kills the workers under all the others.
"""

import atexit
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from workbench.engine.processes import DEFAULT_JOBS, on_one_thread
from workbench.engine.threads import a_few_ahead

Result = TypeVar("Result")

_IDLE_S = 120
_lock = threading.Lock()
_pool: Any = None


def in_shared_pool(
    function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]], jobs: int
) -> Iterator[Result]:
    """`function(*each)` for each of `arguments`, in order. Once abandoned, at most `jobs` more tasks run."""
    return a_few_ahead((_submit(on_one_thread, function, *each) for each in arguments), jobs)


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
