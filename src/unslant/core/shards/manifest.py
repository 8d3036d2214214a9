"""The record, in a folder of results, of what each was made from."""

import json
from collections.abc import Sequence
from pathlib import Path

from unslant.core.errors import UnslantError
from unslant.core.files.structured import read_document
from unslant.core.shards.tasks import Task

MANIFEST = "_unslant.json"  # Arrow and Spark pass over a name that starts so
_FORMAT, _VERSION = "unslant.shards", 1


def write_manifest(draft: Path, out: Path, tasks: Sequence[Task]) -> None:
    shards = {_name(task, out): _entry(task, draft / _name(task, out)) for task in tasks}
    manifest = {"format": _FORMAT, "format_version": _VERSION, "shards": shards}
    (draft / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def still_valid(out: Path, tasks: Sequence[Task]) -> dict[Task, Path]:
    """The results in `out` that these tasks would only write again. Any other result is refused."""
    match read_document(out / MANIFEST):
        case {"format": "unslant.shards", "format_version": 1, "shards": dict() as shards}:
            pass
        case _:
            raise UnslantError(
                f"{out / MANIFEST} is damaged, or from a newer unslant. Replace {out} with --force."
            )
    kept = {
        task: task.destination
        for task in tasks
        if task.destination.is_file() and shards.get(_name(task, out)) == _entry(task, task.destination)
    }
    named = {out / name for name in shards} | {task.destination for task in tasks}
    if stale := {file for file in named if file.exists()} - set(kept.values()):
        raise UnslantError(
            f"{out} already exists, and {min(stale)} is not what this input and these options give. "
            "Delete that file, choose another path, or replace the earlier results with --force."
        )
    return kept


def _name(task: Task, out: Path) -> str:
    return task.destination.relative_to(out).as_posix()


def _entry(task: Task, file: Path) -> dict[str, object]:
    return {"made_from": task.result.name, "bytes": file.stat().st_size}
