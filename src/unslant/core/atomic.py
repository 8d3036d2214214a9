"""Files and folders that are written whole or not at all, and that replace nothing of the user's.

An output is drafted in a hidden folder beside it, synced, and renamed into place. The run that fills such a
folder locks it, and the system unlocks a killed run's. A record in each output folder tells which files
unslant wrote, and so may replace.
"""

import errno
import filecmp
import hashlib
import json
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path
from typing import Any

from unslant.core.errors import UnslantError, first_line, warn

StrPath = str | os.PathLike[str]

_SYSTEM_NAMES = ("Thumbs.db", "desktop.ini", "lost+found")
_RENAME_PAUSES = (0.05, 0.2, 0.75, 2.0)  # seconds

PARTIAL = ".unslant-partial-"
LOCK = ".lock"
_HELD = ".held"
_DAY = 24 * 3600

RECORD = ".unslant-files.json"
_FORMAT, _VERSION = "unslant.files", 1
_ENDS = 1 << 18  # bytes hashed at each end of a file, so that a folder of shards is not read again

_MODEL = (
    *("modules.json", "config.json", "config_sentence_transformers.json", "sentence_bert_config.json"),
    *("generation_config.json", "adapter_config.json", "router_config.json", "chat_template.jinja"),
    *("model.safetensors", "model.safetensors.index.json", "model-?????-of-?????.safetensors"),
    *("adapter_model.safetensors", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
    *("added_tokens.json", "vocab.txt", "vocab.json", "merges.txt", "tokenizer.model", "spiece.model"),
    *("sentencepiece.bpe.model", "data_config.json", "train_script.py"),
)
_KINDS = ("Transformer", "Pooling", "Dense", "Normalize")
_MODULES = (*_MODEL, *(f"*[0-9]_{kind}/{name}" for kind in _KINDS for name in _MODEL))
_EXPORT = (*_MODULES, "unslant.json", "README.md", "sentence_embedding.onnx", "[0-9]_Normalize")
# Folders from before the record: a file that tells the kind, what its start holds, and the files beside it.
_UNRECORDED = (
    ("unslant.json", b'"unslant.export"', _EXPORT),
    ("eraser.safetensors", b'"unslant.eraser"', ()),
    ("classifier.safetensors", b'"unslant.classifier"', ("results.json", *(f"encoder/{n}" for n in _EXPORT))),
    ("rewriter_config.json", b'"unslant.rewriter"', _MODEL),
    ("key.json", b'"unslant.survey-key"', ("survey.html", "qualtrics.txt")),
    ("report.html", b"<title>Bias audit of", ()),
    ("report.html", b"<title>A classifier on", ()),
    ("report.html", b"<title>Sent-Debias, reproduced", ("results.json", "figure-[1-4].png")),
    ("report.html", b"<title>Responsibility perspective transfer, r", ("results.json", "outputs.jsonl")),
)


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
        raise UnslantError(
            f"{path} already exists. Choose another path, or replace {what} with `force=True`."
        )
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


# Unfinished work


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
    # Not filelock: importing it takes 60 ms, and every command that writes would pay.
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


# Whose files they are


def record_files(folder: Path) -> None:
    """Note that every file in `folder` is unslant's, with what tells later whether it has changed."""
    files = {name: quick_digest(folder / name) for name in entries(folder) if name != RECORD}
    record = {"format": _FORMAT, "format_version": _VERSION, "files": dict(sorted(files.items()))}
    (folder / RECORD).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def own_files(folder: Path) -> set[str]:
    """The files in `folder` that unslant wrote and nobody has changed, as relative paths."""
    match _json(folder / RECORD):
        case {"format": "unslant.files", "format_version": 1, "files": dict() as files}:
            found = (name for name in entries(folder) if name in files)
            return {RECORD, *(name for name in found if quick_digest(folder / name) == files[name])}
    match _json(folder / "_unslant.json"):
        case {"format": "unslant.shards", "shards": dict() as shards}:
            sizes = {name: entry.get("bytes") for name, entry in shards.items() if isinstance(entry, dict)}
            found = (name for name in entries(folder) if name in sizes)
            return {"_unslant.json", *(n for n in found if (folder / n).lstat().st_size == sizes[n])}
    return set(_unrecorded(folder))


def entries(folder: Path) -> Iterator[str]:
    """The files, links and empty folders at any depth, as relative paths."""
    for entry in sorted(folder.iterdir()):
        inner = list(entries(entry)) if is_real_folder(entry) and os.access(entry, os.R_OK | os.X_OK) else []
        yield from [f"{entry.name}/{name}" for name in inner] or [entry.name]


def is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _unrecorded(folder: Path) -> Iterator[str]:
    for sign, mark, patterns in _UNRECORDED:
        if mark not in _ends(folder / sign):
            continue
        yield sign
        written = (folder / sign).stat().st_mtime
        for name in entries(folder) if patterns else ():
            # People edit the model's card, which was written in the same moment as the sign.
            latest = written + (2 if name == "README.md" else 3600)
            is_usual = any(fnmatchcase(name, p) and name.count("/") == p.count("/") for p in patterns)
            if is_usual and (folder / name).lstat().st_mtime < latest:
                yield name


def quick_digest(file: Path) -> str:
    """The size of `file`, and a hash of its two ends."""
    return f"{file.stat().st_size}:{hashlib.sha256(_ends(file)).hexdigest()[:16]}" if file.is_file() else ""


def _ends(file: Path) -> bytes:
    if not file.is_file():
        return b""
    with file.open("rb") as stream:
        start = stream.read(_ENDS)
        stream.seek(max(len(start), file.stat().st_size - _ENDS))
        return start + stream.read()


def _json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError):  # then it is not ours
        return None
