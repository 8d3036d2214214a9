"""A file, or a folder of shards -> its files, in order."""

import os
import re
from collections.abc import Callable, Collection
from pathlib import Path

from unslant.core.atomic import StrPath
from unslant.core.errors import EmptyFileError, UnslantError, collecting_warnings, warn
from unslant.core.files.table_formats import is_parquet
from unslant.core.files.text import format_suffix

_ABOUT = re.compile(r"(?i:README|LICEN[CS]E)(?:-(?:MIT|APACHE))?(?i:(?:\.[a-z]{2})?\.(?:md|txt|rst))?")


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
        and (file.is_symlink() or not file.is_dir())
        and not _ABOUT.fullmatch(file.name)
    ]

    def is_shard(file: Path) -> bool:
        """Hive and Athena give their Parquet files no suffix."""
        return format_suffix(file) in suffixes or (".parquet" in suffixes and is_parquet(file))

    shards = sorted((file for file in files if is_shard(file) and not file.is_dir()), key=_natural)
    if not shards:
        raise UnslantError(f"{path} holds no file that ends in {', '.join(suffixes)}. Check the path.")
    if others := sorted(set(files) - set(shards)):
        left_out = f"{len(others)} linked folder(s) or file(s) of other types"
        warn(f"{path}: left out {left_out}, such as {others[0].name}.")
    return shards


def filled_shards(shards: list[Path], look: Callable[[Path], object]) -> list[Path]:
    """`look` reads a file's first rows, so that a fault in the last shard shows before any work is done."""
    empty: dict[Path, EmptyFileError] = {}
    with collecting_warnings():  # they come again when the file is read
        for shard in filter(Path.is_file, shards):  # a pipe can be read only once
            try:
                look(shard)
            except EmptyFileError as error:
                empty[shard] = error
    if len(empty) == len(shards):
        raise empty[shards[0]]
    if empty:
        warn(f"left out {len(empty)} shard(s) with no rows, such as {next(iter(empty))}.")
    return [shard for shard in shards if shard not in empty]


def _natural(file: Path) -> tuple[list[int | str], Path]:
    parts = re.split("([0-9]+)", file.as_posix())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], file
