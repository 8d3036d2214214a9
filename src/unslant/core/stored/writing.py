"""Writing one batch while the next is made."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from unslant.core.threads import map_ahead

Part = TypeVar("Part")
_FLUSH_BYTES = 1 << 24


def write_behind(parts: Iterable[Part], write: Callable[[Part], object], file: Path) -> None:
    """In order. The disk starts on `file` as it grows, and not when the whole is synced."""
    flushed = 0
    with file.open("rb") as stream, closing(map_ahead(write, parts, 1, ahead=3)) as writes:
        for _ in writes:
            size = os.fstat(stream.fileno()).st_size
            if sys.platform == "linux" and size - flushed >= _FLUSH_BYTES:
                # This also frees the pages that have reached the disk, for the next writes to use.
                os.posix_fadvise(stream.fileno(), 0, size, os.POSIX_FADV_DONTNEED)
                flushed = size
