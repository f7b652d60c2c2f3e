"""Work on several cores at once, for tasks that spend their time inside numpy or a decoder."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(function: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    """`map(function, items)`. Only a few items are taken ahead, so abandoning it soon stops the work."""
    if jobs == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(jobs, "engine") as threads:
        yield from a_few_ahead((threads.submit(function, item) for item in items), jobs)


def a_few_ahead(submitted: Iterable[Future[Result]], jobs: int) -> Iterator[Result]:
    """The results, in order, of tasks that are submitted as they are taken."""
    running: deque[Future[Result]] = deque()
    for task in submitted:
        running.append(task)
        if len(running) > jobs:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
