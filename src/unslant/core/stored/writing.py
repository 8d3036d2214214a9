"""Writing one batch while the next is made."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import numpy as np

from unslant.core.threads import map_ahead

Part = TypeVar("Part")
_FLUSH_BYTES = 1 << 25


def write_behind(parts: Iterable[Part], write: Callable[[Part], object], file: Path) -> None:
    """In order. The disk starts on `file` as it grows, and not when the whole is synced."""
    # Once it has freed a block this large, glibc reuses the batches' memory instead of mapping it anew.
    np.empty(30_000_000, np.uint8)
    flushed = 0
    with file.open("rb") as stream, closing(map_ahead(write, parts, 1)) as writes:
        for _ in writes:
            size = os.fstat(stream.fileno()).st_size
            if size - flushed >= _FLUSH_BYTES and hasattr(os, "posix_fadvise"):
                os.posix_fadvise(stream.fileno(), flushed, size - flushed, os.POSIX_FADV_DONTNEED)
                flushed = size
