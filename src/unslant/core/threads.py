"""Work that releases Python's lock, shared among the cores."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")


def thread_count() -> int:
    """As torch would choose: by `OMP_NUM_THREADS`, or else the cores that this process may use."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(given):
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_ahead(
    work: Callable[[Part], Result], parts: Iterable[Part], threads: int, ahead: int | None = None
) -> Generator[Result, None, None]:
    """In order. Unlike `Executor.map`, it takes only `ahead` parts in advance, so memory stays flat.

    By default that is one for each of the `threads`.
    """
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for part in parts:
            pending.append(pool.submit(work, part))
            if len(pending) > (ahead or threads):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
