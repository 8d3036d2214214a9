"""Work in several threads: on the cores, waiting on a network, or taking turns."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Empty, SimpleQueue
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

_TICK_SECONDS = 0.1
_GRACE_SECONDS = 1.0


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


def in_threads(
    work: Callable[[Part], Result], jobs: Sequence[Part], count: int, stop: threading.Event
) -> Iterator[tuple[Part, Result] | None]:
    """Yields results as they come, and None while waiting. The first failure sets `stop` and is raised.

    The threads are daemons: Python would wait at exit for those of a `ThreadPoolExecutor`.
    """
    waiting = deque(jobs)
    results: SimpleQueue[tuple[Part, Result] | BaseException] = SimpleQueue()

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


class FairLock:
    """With `threading.Lock`, a thread that asks again at once keeps winning."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: deque[int] = deque()

    def __enter__(self) -> None:
        me = threading.get_ident()
        with self._changed:
            self._queue.append(me)
            try:
                self._changed.wait_for(lambda: self._queue[0] == me)
            except BaseException:
                self.__exit__()
                raise

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._queue.remove(threading.get_ident())
            self._changed.notify_all()
