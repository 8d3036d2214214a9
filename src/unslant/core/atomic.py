"""Files and folders that are written whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from unslant.core.errors import UnslantError, first_line

StrPath = str | os.PathLike[str]

PARTIAL = ".unslant-partial-"


def check_target(path: StrPath, *, folder: bool, force: bool, inputs: Iterable[StrPath] = ()) -> Path:
    """Refuse an output that could not be written, so that callers can fail before long work.

    Even `force` never replaces the working directory, the home folder or one of `inputs`.
    """
    try:
        target = Path(path).expanduser().resolve()
        exists = target.exists()
        parent = next(parent for parent in (*target.parents, target) if parent.exists())
    except (OSError, RuntimeError) as error:
        raise UnslantError(f"cannot write {path}: {first_line(error)}. Choose another path.") from error
    if exists:
        for needed in (Path.cwd(), Path.home(), *inputs):
            if Path(needed).expanduser().resolve().is_relative_to(target):
                raise UnslantError(
                    f"{path} already exists, and replacing it would delete {needed}. Choose another path."
                )
        if not (target.is_dir() if folder else target.is_file()):
            kind = "folder" if folder else "regular file"
            raise UnslantError(f"{path} already exists and is not a {kind}. Choose another path.")
        if not force:
            raise UnslantError(f"{path} already exists. Choose another path, or replace it with --force.")
    if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK):
        raise UnslantError(f"cannot write {path}: {parent} is not a writable folder. Choose another path.")
    return target


@contextmanager
def staged(path: StrPath, *, folder: bool, force: bool, shown: StrPath | None = None) -> Iterator[Path]:
    """Yield a hidden path beside `path`, which takes its place only if the block succeeds.

    `shown` is what a message calls it, if `path` means nothing to the user.
    """
    target = check_target(path, folder=folder, force=force)
    new_parents = [parent for parent in target.parents if not parent.exists()]
    scratch = None
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=PARTIAL, dir=target.parent))
        draft = scratch / "new"
        if folder:
            draft.mkdir()
        yield draft
        _flush(draft)
        check_target(path, folder=folder, force=force)  # it may have appeared meanwhile
        _move_into_place(draft, target, scratch / "old")
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UnslantError(
            f"cannot write {shown or path}: {error.strerror or first_line(error)}. "
            "Free some space or choose another path."
        ) from error
    finally:
        if scratch is not None:
            shutil.rmtree(scratch, ignore_errors=True)
        for parent in new_parents:
            with suppress(OSError):  # it holds the finished output
                parent.rmdir()


def write_file(path: StrPath, content: str | bytes, *, force: bool = False) -> None:
    with staged(path, folder=False, force=force) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def _flush(draft: Path) -> None:
    for file in draft.rglob("*") if draft.is_dir() else [draft]:
        if file.is_file():
            with file.open("r+b") as handle:
                os.fsync(handle.fileno())


def _move_into_place(draft: Path, target: Path, aside: Path) -> None:
    try:
        if target.is_dir():  # a rename cannot replace a folder that has content
            target.rename(aside)
        draft.replace(target)
    except BaseException:
        if aside.exists() and not target.exists():
            aside.rename(target)
        raise
