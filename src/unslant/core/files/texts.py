"""The texts in users' files and folders, whichever format each has."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.files.documents import DOCUMENT_SUFFIXES
from unslant.core.files.paragraphs import unwrapped
from unslant.core.files.table_formats import DELIMITED_SUFFIXES, JSON_SUFFIXES
from unslant.core.files.tables import (
    TEXT_COLUMNS,
    Table,
    choose_column,
    likely_columns,
    named_column,
    open_table,
    texts_in,
)
from unslant.core.files.text import format_suffix

Paths = StrPath | Iterable[StrPath]

SHARD_SUFFIXES = (
    ".txt",
    ".text",
    ".md",
    *DELIMITED_SUFFIXES,
    *JSON_SUFFIXES,
    ".parquet",
    ".xlsx",
    *DOCUMENT_SUFFIXES,
)
_IN_FOLDERS = ("", *SHARD_SUFFIXES)


def as_paths(paths: Paths | None) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


def find_files(paths: Iterable[StrPath]) -> list[Path]:
    """List every file named, and every text file under each folder named: once, in a stable order."""
    found: dict[Path, Path] = {}
    for path in (Path(path).expanduser() for path in paths):
        if str(path) != "-" and not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise UnslantError(f"{path}: no such file or folder. Check the path.")
        for file in _files_under(path) if str(path) != "-" and path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def read_texts(path: StrPath, column: str | None = None) -> Iterator[str]:
    """Stream the lines of a text file, the paragraphs of a document, or the lines of a table's text cells.

    Lines that only wrap a paragraph are joined.
    """
    with open_table(path, TEXT_COLUMNS, column, keep_blank=True) as table:
        if not table.ignores(column):
            for texts in _row_texts(table, column, TEXT_COLUMNS):
                for text in texts:
                    yield from unwrapped(text.replace("\r", "\n").split("\n"))
        elif table.kind == "lines":
            yield from unwrapped(record.text("text") for record in table)
        else:
            yield from (record.text("text") for record in table)


def read_entries(
    paths: Paths, column: str | None = None, usual: Sequence[str] = TEXT_COLUMNS
) -> Iterator[str]:
    """Stream whole texts: a line, a row or a record each, but in a folder a plain file is one text.
    So is a web page or a Word file, unless it is the only file: then each paragraph is.

    `usual` are the names that mark the column if `column` is not given.
    """
    paths = as_paths(paths)
    named = {Path(path).expanduser() for path in paths}
    for file in (files := find_files(paths)):
        with open_table(file, usual, column, keep_blank=True) as table:
            if table.ignores(column):
                is_one = file not in named or (len(files) > 1 and table.kind == "document")
                lines = (record.text("text") for record in table)
                texts: Iterable[str] = ["\n".join(lines)] if is_one else lines
            else:
                texts = _whole_rows(table, column, usual)
            yield from filter(None, map(str.strip, texts))


def _whole_rows(table: Table, column: str | None, usual: Sequence[str]) -> Iterator[str]:
    if column is None and not named_column(table, None, usual) and len(likely := likely_columns(table)) > 1:
        warn(f"{table.name} has no column {usual[0]!r}, so each row's text is read from {', '.join(likely)}.")
    return map("\n".join, _row_texts(table, column, usual))


def _row_texts(table: Table, column: str | None, usual: Sequence[str]) -> Iterator[list[str]]:
    """Stream the texts of each row. Where `choose_column` would have to ask, every likely column is read."""
    if not table.sample:
        return
    if column is None and not named_column(table, None, usual):
        chosen = likely_columns(table) or [choose_column(table, None, usual)]
    else:
        chosen = [choose_column(table, column, usual)]
    for record in table:
        keys = [key for key in chosen if key in record.values]
        if len(keys) < len(chosen):  # sheets, and the records of a JSON file, need not all use the same names
            named = record.key([column] if column else usual)
            keys = [named or ""] if named or column else replace(table, sample=[record]).prose_columns()
        yield [text for key in keys for text in texts_in(record.get(key))]


def _files_under(folder: Path) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and not any(
            part.startswith((".", "~$", "__MACOSX", "_SUCCESS", "_unslant"))
            for part in file.relative_to(folder).parts
        )
    ]
    readable = [file for file in files if format_suffix(file) in _IN_FOLDERS]
    if not readable:
        raise UnslantError(f"{folder} holds no text file, table or document. Check the path.")
    if others := [file for file in files if format_suffix(file) not in _IN_FOLDERS]:
        warn(
            f"{folder}: skipped {len(others)} file(s) of other types, such as {others[0].name}. "
            "Name a file itself to read it as text."
        )
    return readable
