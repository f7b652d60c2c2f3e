"""Work in other processes, where its Python loops cannot hold up a window."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

Result = TypeVar("Result")

DEFAULT_JOBS = max(2, min(os.cpu_count() or 2, 8))


def in_processes(
    function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]], jobs: int
) -> Iterator[Result]:
    """`function(*each)` for each of `arguments`, in order. Abandoning the iterator stops the work."""
    import joblib  # slow to import

    run = joblib.Parallel(jobs, return_as="generator", max_nbytes=None, batch_size=1)
    results = run(joblib.delayed(function)(*each) for each in arguments)
    try:
        for result in results:  # noqa: UP028 - `yield from` would close `results` before the filter is set
            yield result
    finally:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # joblib warns of the tasks that a cancel leaves undone
            results.close()
