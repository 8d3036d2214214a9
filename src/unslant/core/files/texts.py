"""The texts in users' files and folders, whichever format each has."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.files.documents import DOCUMENT_SUFFIXES
from unslant.core.files.headers import TEXT_COLUMNS
from unslant.core.files.paragraphs import unwrapped
from unslant.core.files.table_formats import DELIMITED_SUFFIXES, JSON_SUFFIXES
from unslant.core.files.tables import (
    PLAIN_SUFFIXES,
    Table,
    choose_column,
    likely_columns,
    named_column,
    open_table,
    texts_in,
)
from unslant.core.files.text import format_suffix

Paths = StrPath | Iterable[StrPath]

_TABLE_SUFFIXES = (*DELIMITED_SUFFIXES, *JSON_SUFFIXES, ".parquet", ".xlsx")
SHARD_SUFFIXES = (*PLAIN_SUFFIXES, ".md", *_TABLE_SUFFIXES, *DOCUMENT_SUFFIXES)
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
            for values in _row_values(table, column, TEXT_COLUMNS):
                for text in chain.from_iterable(map(texts_in, values)):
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
    """Stream the text of each row, with its columns joined. A list in a JSON record holds several texts."""
    if len(chosen := _text_columns(table, column, usual)) > 1:
        warn(f"{table.name} has no column {usual[0]!r}, so each row's text is read from {', '.join(chosen)}.")
    for values in _row_values(table, column, usual):
        texts = [text for value in values for text in texts_in(value)]
        yield from texts if any(isinstance(value, list) for value in values) else ["\n".join(texts)]


def _text_columns(table: Table, column: str | None, usual: Sequence[str]) -> list[str]:
    """Choose as `choose_column` does, but take every likely column where that would ask which."""
    if not table.sample:
        return []
    is_unnamed = column is None and not named_column(table, None, usual)
    return (is_unnamed and likely_columns(table)) or [choose_column(table, column, usual)]


def _row_values(table: Table, column: str | None, usual: Sequence[str]) -> Iterator[list[Any]]:
    chosen = _text_columns(table, column, usual)
    for record in table:
        if all(key in record.values for key in chosen):
            yield [record.values[key] for key in chosen]
            continue
        alone = replace(table, columns=list(record.values), sample=[record])  # its names may be its own
        named = named_column(alone, column, usual)
        yield list(map(record.get, [named] if named or column else alone.prose_columns()))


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
