"""A file, or a folder of shards -> its files, in order."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.readers.lines import format_suffix


def is_folder(path: StrPath) -> bool:
    return str(path) != "-" and os.path.isdir(Path(path).expanduser())  # noqa: PTH112 (never raises)


def find_shards(path: StrPath, suffixes: Collection[str]) -> list[Path]:
    """By name, with part-2 before part-10. Spark's and Arrow's own files, such as _SUCCESS, are no shards."""
    folder = Path(path).expanduser()
    if not is_folder(path):
        if str(path) != "-" and not os.path.exists(folder):  # noqa: PTH110 (never raises)
            raise UnslantError(f"{path}: no such file or folder. Check the path.")
        return [folder]
    files = [
        file
        for file in folder.rglob("*")
        if not any(part.startswith((".", "_", "~$")) for part in file.relative_to(folder).parts)
        and not file.is_dir()
    ]
    shards = sorted((file for file in files if format_suffix(file) in suffixes), key=_natural)
    if not shards:
        raise UnslantError(f"{path} holds no file that ends in {', '.join(suffixes)}. Check the path.")
    if others := sorted(set(files) - set(shards)):
        warn(f"{path}: left out {len(others)} file(s) of other types, such as {others[0].name}.")
    return shards


def _natural(file: Path) -> tuple[list[int | str], Path]:
    parts = re.split("([0-9]+)", file.as_posix())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], file
