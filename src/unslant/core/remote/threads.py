"""Jobs that wait on a network, several at a time, without holding up a Ctrl-C."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import Empty, SimpleQueue
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_TICK_SECONDS = 0.1
_GRACE_SECONDS = 1.0


def in_threads(
    work: Callable[[Job], Result], jobs: Sequence[Job], count: int, stop: threading.Event
) -> Iterator[tuple[Job, Result] | None]:
    """Yields results as they come, and None while waiting. The first failure sets `stop` and is raised.

    The threads are daemons: Python would wait at exit for those of a `ThreadPoolExecutor`.
    """
    waiting = deque(jobs)
    results: SimpleQueue[tuple[Job, Result] | BaseException] = SimpleQueue()

    def serve() -> None:
        while not stop.is_set():
            try:
                job = waiting.popleft()
            except IndexError:
                return
            try:
                results.put((job, work(job)))
            except BaseException as error:
                results.put(error)
                stop.set()

    threads = [threading.Thread(target=serve, daemon=True) for _ in range(min(count, len(jobs)))]
    for thread in threads:
        thread.start()
    left = len(jobs)
    while left:
        try:
            result = results.get(timeout=_TICK_SECONDS)
        except Empty:
            yield None
            continue
        if isinstance(result, BaseException):
            deadline = time.monotonic() + _GRACE_SECONDS  # for replies that are about to reach the cache
            for thread in threads:
                thread.join(max(deadline - time.monotonic(), 0))
            raise result
        left -= 1
        yield result
