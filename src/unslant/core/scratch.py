"""Folders of unfinished work, locked by the run that fills them. The system unlocks a killed run's."""

import errno
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL = ".unslant-partial-"
LOCK = ".lock"
_HELD = ".held"
_DAY = 24 * 3600


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder in `parent` for the block. Those that killed runs left there are removed first."""
    clear_leftovers(parent)
    # Not mkdtemp: on Windows, what is moved out of its folder stays readable by its owner alone.
    folder = parent / f"{PARTIAL}{os.urandom(6).hex()}"
    try:
        folder.mkdir()
        with locked(folder) as is_held:
            if is_held:
                (folder / _HELD).touch()
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def clear_leftovers(parent: Path) -> None:
    with suppress(OSError):  # a folder may be writable and not readable
        for name in os.listdir(parent):  # noqa: PTH208 (several times as fast, in a cache of many files)
            with suppress(OSError):  # another user's, or just removed by another run
                if name.startswith(PARTIAL) and _is_abandoned(parent / name):
                    shutil.rmtree(parent / name, ignore_errors=True)


@contextmanager
def locked(folder: Path) -> Iterator[bool]:
    """Yield False on a file system without locks. Raise `BlockingIOError` if another run has the lock."""
    with (folder / LOCK).open("ab") as file:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_held = True
        except OSError as error:
            if error.errno in (errno.EAGAIN, errno.EACCES):
                raise BlockingIOError(errno.EAGAIN, "another run is writing it") from error
            is_held = False
        yield is_held


def _is_abandoned(folder: Path) -> bool:
    if (folder / _HELD).exists():
        with locked(folder) as is_held:
            return is_held
    # It is just starting, or has no lock. Without one, "old" may be all that is left of a user's folder.
    changed = max(path.lstat().st_mtime for path in (folder, *folder.rglob("*")))
    return time.time() - changed > _DAY and not (folder / "old").exists()
