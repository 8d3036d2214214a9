"""Files and folders that are written whole or not at all, and that replace nothing of the user's."""

import filecmp
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from unslant.core.errors import UnslantError, first_line, warn
from unslant.core.ownership import RECORD, entries, is_real_folder, own_files, record_files
from unslant.core.scratch import clear_leftovers, scratch_folder

StrPath = str | os.PathLike[str]

_SYSTEM_NAMES = ("Thumbs.db", "desktop.ini", "lost+found")
_RENAME_PAUSES = (0.05, 0.2, 0.75, 2.0)  # seconds


def check_target(path: StrPath, *, folder: bool, force: bool, inputs: Iterable[StrPath] = ()) -> Path:
    """Refuse an output that could not be written, so that callers can fail before long work.

    `force` replaces the file at `path`, or the files that unslant wrote in the folder there, but never one
    of `inputs`. An empty folder needs no `force`, and one that holds only other files is refused.
    """
    try:
        target = Path(path).expanduser().resolve()
        parent = next(each for each in (target, *target.parents) if each.exists())
        if parent == target:
            _check_replacing(path, target, folder, force, inputs)
            parent = target if folder else target.parent
    except (OSError, RuntimeError, StopIteration) as error:  # the last for a drive that does not exist
        reason = "there is no such drive" if isinstance(error, StopIteration) else first_line(error)
        raise UnslantError(f"cannot write {path}: {reason}. Choose another path.") from error
    if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK):
        raise UnslantError(f"cannot write {path}: {parent} is not a writable folder. Choose another path.")
    return target


@contextmanager
def staged(path: StrPath, *, folder: bool, force: bool, shown: StrPath | None = None) -> Iterator[Path]:
    """Yield a hidden path, which takes the place of `path` only if the block succeeds.

    `shown` is what a message calls it, if `path` means nothing to the user. Close and unmap every file of
    the draft before the block ends: Windows moves none that is open.
    """
    target = check_target(path, folder=folder, force=force)
    new_parents = [parent for parent in target.parents if not parent.exists()]
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        stays = target.is_dir() and not _can_swap(target)
        if stays:
            clear_leftovers(target.parent)
        with scratch_folder(target if stays else target.parent) as scratch:
            draft = scratch / "new"
            if folder:
                draft.mkdir()
            yield draft
            if folder:
                record_files(draft)
            _flush(draft)
            check_target(path, folder=folder, force=force)  # it may have appeared meanwhile
            _move_into_place(draft, target, scratch / "old")
    except BrokenPipeError:
        raise
    except OSError as error:
        is_denied = isinstance(error, PermissionError)
        remedy = "Close any program that has it open," if is_denied else "Free some space"
        raise UnslantError(
            f"cannot write {shown or path}: {error.strerror or first_line(error)}. "
            f"{remedy} or choose another path."
        ) from error
    finally:
        for parent in new_parents:
            with suppress(OSError):  # it holds the finished output
                parent.rmdir()


def write_file(path: StrPath, content: str | bytes, *, force: bool = False) -> None:
    with staged(path, folder=False, force=force) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def place_to_keep(folder: Path) -> Path:
    """A new subfolder for the user's files whose names an output needs. Arrow and Spark pass over it."""
    return next(place for n in count(1) if not os.path.lexists(place := folder / f"_kept-{n}"))


def is_within(path: StrPath, outer: Path) -> bool:
    """By identity, since on macOS and Windows `IN.npy` is `in.npy`."""
    inner = Path(path).expanduser().resolve()
    exists = os.path.exists  # unlike `Path.exists`, it never raises
    return exists(outer) and any(exists(each) and outer.samefile(each) for each in (inner, *inner.parents))


def _check_replacing(
    path: StrPath, target: Path, folder: bool, force: bool, inputs: Iterable[StrPath]
) -> None:
    if not (target.is_dir() if folder else target.is_file()):
        kind = "folder" if folder else "regular file"
        raise UnslantError(f"{path} already exists and is not a {kind}. Choose another path.")
    replaced = [target / name for name in own_files(target) - {RECORD}] if folder else [target]
    for needed in inputs:
        if is_within(needed, target) and any(is_within(file, Path(needed).expanduser()) for file in replaced):
            raise UnslantError(
                f"{path} already exists, and replacing it would delete {needed}. Choose another path."
            )
    if replaced and not force:
        what = "what unslant wrote there" if folder else "it"
        raise UnslantError(f"{path} already exists. Choose another path, or replace {what} with --force.")
    if not replaced:
        names = (entry.name for entry in target.iterdir() if not entry.name.startswith("."))
        if other := min((name for name in names if name not in _SYSTEM_NAMES), default=None):
            raise UnslantError(
                f"{path} holds files that unslant did not write, such as {other}. "
                "Choose a new or empty folder."
            )


def _can_swap(folder: Path) -> bool:
    """Whether a new folder may take this one's place in one step."""
    is_fixed = os.path.ismount(folder) or is_within(".", folder) or not os.access(folder.parent, os.W_OK)
    return not is_fixed and bool(own := own_files(folder)) and own.issuperset(entries(folder))


def _flush(draft: Path) -> None:
    for file in draft.rglob("*") if draft.is_dir() else [draft]:
        if file.is_file():
            with file.open("r+b") as handle:
                os.fsync(handle.fileno())


def _move_into_place(draft: Path, target: Path, aside: Path) -> None:
    if target.is_dir() and not _can_swap(target):
        _merge(draft, target, aside)
        return
    if target.exists():
        with suppress(OSError):  # not every file system has modes
            shutil.copymode(target, draft)
    # A rename cannot replace a folder that has content.
    _move_all([(target, aside), (draft, target)] if target.is_dir() else [(draft, target)])


def _merge(draft: Path, target: Path, aside: Path) -> None:
    """Take unslant's files out of `target`, and put the draft's among those that are left."""
    old, kept = sorted(own_files(target), reverse=True), place_to_keep(target)

    def moves_into(new: Path, folder: Path) -> Iterator[tuple[Path, Path]]:
        for entry in sorted(new.iterdir()):
            there = folder / entry.name
            if entry.is_dir() and is_real_folder(there):
                yield from moves_into(entry, there)
                continue
            if os.path.lexists(there):
                is_same = there.is_file() and (
                    entry.name == RECORD or filecmp.cmp(entry, there, shallow=False)
                )
                yield there, (aside if is_same else kept) / there.relative_to(target)
            yield entry, there

    def moves() -> Iterator[tuple[Path, Path]]:
        yield from ((target / name, aside / name) for name in old)
        yield from moves_into(draft, target)

    _move_all(moves())
    for parent in sorted({parent for name in old for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):  # it still holds files
            (target / parent).rmdir()
    if kept.exists():
        warn(f"{', '.join(entries(kept))}: edited, or not known to be unslant's, so kept in {kept}.")


def _move_all(moves: Iterable[tuple[Path, Path]]) -> None:
    """If one fails or is interrupted, those before it are undone."""
    begun = []
    try:
        for source, destination in moves:
            begun.append((source, destination))
            destination.parent.mkdir(parents=True, exist_ok=True)
            _rename(source, destination)
    except BaseException:
        for source, destination in reversed(begun):
            if not os.path.lexists(source):
                destination.rename(source)
        raise


def _rename(source: Path, destination: Path) -> None:
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):  # on Windows, a virus scanner holds a new file for a moment
            source.replace(destination)
            return
        time.sleep(pause)
    source.replace(destination)
