"""Writing one batch while the next is made."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np

Part = TypeVar("Part")


def write_behind(parts: Iterable[Part], write: Callable[[Part], object]) -> None:
    """In order, and with one part waiting at most."""
    # Once it has freed a block this large, glibc reuses the batches' memory instead of mapping it anew.
    np.empty(30_000_000, np.uint8)
    with ThreadPoolExecutor(1) as writer:
        written: Future[object] | None = None
        for part in parts:
            if written:
                written.result()
            written = writer.submit(write, part)
        if written:
            written.result()
