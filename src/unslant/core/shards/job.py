"""A file or a folder of shards -> a file or a folder, whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from unslant.core.atomic import StrPath, check_target, is_within, staged
from unslant.core.errors import UnslantError
from unslant.core.files.text import format_suffix
from unslant.core.fingerprints_v1 import fingerprint_v1
from unslant.core.progress import Progress
from unslant.core.resuming import hidden_beside
from unslant.core.scratch import LOCK, PARTIAL, locked
from unslant.core.shards.finding import find_shards, is_folder
from unslant.core.shards.manifest import MANIFEST, still_valid, write_manifest
from unslant.core.shards.tasks import Ray, Task, Work, check_ray, run_tasks

# (the shards' results, their sources, the one file to write, the suffix of its format)
Merge = Callable[[Sequence[Path], Sequence[Path], Path, str], None]


@dataclass(frozen=True)
class Written:
    path: Path
    rows: int  # in the shards that this run wrote
    shards: int
    skipped: int  # shards that an earlier run had finished


class ShardJob:
    """Making it checks both paths. `writes` are the formats' suffixes, the usual one first.

    A folder gives a folder, with a result per shard, unless `out` is named like a file and the folder is not.
    """

    def __init__(
        self,
        source: StrPath,
        out: StrPath,
        reads: Collection[str],
        writes: Sequence[str],
        *,
        force: bool,
        ray: Ray,
        other_inputs: Iterable[object] = (),
    ) -> None:
        check_ray(ray)
        self.shards = find_shards(source, reads)
        self._source, self._out = Path(source).expanduser(), Path(out).expanduser()
        self._writes, self._force, self._ray = writes, force, ray
        is_named_as_file = self._out.suffix.lower() in writes
        is_data_set = self._source.suffix in (writes[0], self._out.suffix)  # as Spark names its folders
        self._to_folder = is_folder(source) and (not is_named_as_file or is_data_set)
        is_misnamed = self._out.suffix.lower() in (*reads, ".csv", ".npz") and not is_named_as_file
        if is_misnamed or not (self._to_folder or is_named_as_file):
            raise UnslantError(
                f"--out {out} does not say which format to write. End it in {' or '.join(writes[:5])}."
            )
        inputs = [path for path in (source, *other_inputs) if isinstance(path, str | os.PathLike)]
        self._may_resume = self._to_folder and not force and os.path.isfile(self._out / MANIFEST)  # noqa: PTH113
        target = check_target(out, folder=self._to_folder, force=force or self._may_resume, inputs=inputs)
        if is_folder(source) and is_within(target, self._source):
            raise UnslantError(f"{out} is inside {source}, and would be read as a shard. Choose another.")
        if not self._to_folder and any("=" in str(self._relative(shard).parent) for shard in self.shards):
            raise UnslantError(
                f"one file would lose the columns that name the folders of {source}. Write a folder."
            )
        if ray and not all(shard.is_file() for shard in self.shards):
            raise UnslantError("Ray's workers cannot read a pipe. Give a file, or a folder of shards.")

    def run(
        self, work: Work, settings: object, merge: Merge, progress: Progress, suffix: str | None = None
    ) -> Written:
        """`settings` is all, but its shard, on which a result depends. `suffix` is a folder's format."""
        folder = hidden_beside(self._out, "shards")
        tasks = [self._task(shard, folder, settings, suffix) for shard in self.shards]
        self._check_distinct(tasks)
        kept = still_valid(self._out, tasks) if self._may_resume else {}
        with keeping_results(folder):
            left = [task for task in tasks if task not in kept and not task.result.is_file()]
            rows = run_tasks(work, left, self._ray, progress)
            if len(kept) < len(tasks):
                progress(f"Writing {self._out}")
                self._deliver(tasks, [kept.get(task, task.result) for task in tasks], merge)
        return Written(self._out, rows, len(tasks), len(tasks) - len(left))

    def _relative(self, shard: Path) -> Path:
        return shard.relative_to(self._source)

    def _task(self, shard: Path, folder: Path, settings: object, suffix: str | None) -> Task:
        destination = self._out
        if self._to_folder:
            own, name = format_suffix(shard), self._relative(shard)
            name = name.with_suffix("") if name.suffix.lower() == ".gz" else name
            destination /= name.with_suffix(suffix or (own if own in self._writes else self._writes[0]))
        # A pipe has no size or time by which to know it again.
        state = (shard.stat().st_size, shard.stat().st_mtime_ns) if shard.is_file() else uuid.uuid4().hex
        key = fingerprint_v1(settings, str(shard.resolve()), state, destination.suffix)
        return Task(shard, folder / key, destination)

    def _check_distinct(self, tasks: Sequence[Task]) -> None:
        first: dict[Path, Task] = {}
        for task in tasks if self._to_folder else ():
            if (other := first.setdefault(task.destination, task)) is not task:
                raise UnslantError(
                    f"{other.source} and {task.source} would both be {task.destination}. Rename one."
                )

    def _deliver(self, tasks: Sequence[Task], results: Sequence[Path], merge: Merge) -> None:
        with staged(self._out, folder=self._to_folder, force=self._force or self._may_resume) as draft:
            if self._to_folder:
                for task, result in zip(tasks, results, strict=True):
                    _link(result, draft / task.destination.relative_to(self._out))
                write_manifest(draft, self._out, tasks)
            elif len(results) == 1:
                _link(results[0], draft)
            else:
                merge(results, self.shards, draft, self._out.suffix.lower())


@contextmanager
def keeping_results(folder: Path) -> Iterator[None]:
    """The folder goes when the block succeeds, and otherwise stays if it holds a finished result.

    One run has it at a time.
    """
    new_parents = [parent for parent in folder.parents if not parent.exists()]
    with ExitStack() as ending:
        for empty in reversed((folder, *new_parents)):
            ending.callback(_remove_if_empty, empty)
        lock = ExitStack()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock.enter_context(locked(folder))
        except BlockingIOError as error:
            raise UnslantError(
                f"another run is writing this output, in {folder}. Let it end, or choose another path."
            ) from error
        except OSError as error:
            raise UnslantError(f"cannot write {folder}: {error.strerror}. Choose another path.") from error
        try:
            _remove_partial(folder)
            yield
            shutil.rmtree(folder, ignore_errors=True)
        finally:
            _remove_partial(folder)
            lock.close()  # Windows deletes no open file
            with suppress(OSError):
                (folder / LOCK).unlink()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _remove_partial(folder: Path) -> None:
    """What a killed process was writing."""
    for partial in folder.glob(f"{PARTIAL}*"):
        shutil.rmtree(partial, ignore_errors=True)


def _link(file: Path, name: Path) -> None:
    name.parent.mkdir(parents=True, exist_ok=True)
    try:
        name.hardlink_to(file)
    except FileExistsError as error:  # where capitals make no difference
        raise UnslantError(f"two shards would both be {name.name}, but for capitals. Rename one.") from error
    except OSError:  # not every file system has links
        shutil.copyfile(file, name)
