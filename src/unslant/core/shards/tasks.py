"""One shard's work. Its result appears whole or not at all, so a task may safely run twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from unslant.core.atomic import staged
from unslant.core.errors import check_range
from unslant.core.extras import require_extra
from unslant.core.progress import Progress, about

# (source, the file to write, the suffix of its format, progress) -> the number of rows
Convert = Callable[[Path, Path, str, Progress], int]
Ray = bool | int  # True for a worker per core or GPU, or else their number


@dataclass(frozen=True)
class Work:
    start: Callable[[], Convert]  # called once in each process, and sent to Ray's: it loads the model
    can_use_gpu: bool = False


@dataclass(frozen=True)
class Task:
    source: Path
    result: Path
    destination: Path  # what the result will be called

    def run(self, convert: Convert, progress: Progress) -> int:
        with staged(self.result, folder=False, force=True, shown=self.destination) as draft:
            return convert(self.source, draft, self.destination.suffix.lower(), progress)


def check_ray(ray: Ray) -> None:
    if ray is not False and ray is not None:
        check_range("--workers", ray, 1, 10_000)
        require_extra("ray")


def run_tasks(work: Work, tasks: Sequence[Task], ray: Ray, progress: Progress) -> int:
    """Returns the number of rows."""
    if not tasks:
        return 0
    if ray:
        from unslant.core.shards.on_ray import run_on_ray

        return run_on_ray(work, tasks, None if ray is True else ray, progress)
    convert = work.start()
    return sum(
        task.run(convert, about(f"shard {at} of {len(tasks)}", progress) if len(tasks) > 1 else progress)
        for at, task in enumerate(tasks, start=1)
    )
