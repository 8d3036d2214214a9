"""A file of texts -> batches of them, each with all the columns of its rows."""

import json
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from unslant.core.errors import EmptyFileError, UnslantError
from unslant.core.files.table_formats import ParquetFile, is_parquet
from unslant.core.files.tables import TEXT_COLUMNS, Record, choose_column, open_table
from unslant.core.files.text import display_name, format_suffix

if TYPE_CHECKING:
    import pyarrow as pa

_ROWS = 2048
_EXACT_INTEGERS = 2**53


@dataclass(frozen=True)
class TextBatch:
    texts: list[str]  # "" where a row has none
    table: "pa.Table | None"
    total: int  # rows in the whole file


def check_texts(file: Path, column: str | None) -> None:
    """A look at the first rows."""
    if is_parquet(file):
        _parquet_column(file, column)
    else:
        next(_text_rows(file, column, blank_lines=False))


def read_text_batches(file: Path, column: str | None, *, with_columns: bool) -> Iterator[TextBatch]:
    """At least one batch. A text file is read to its end first, so a fault in it costs no encoding."""
    if is_parquet(file):
        parquet = ParquetFile(file)
        name = _parquet_column(file, column)
        top, done = next(each for each in (name, name.partition(".")[0]) if each in parquet.schema.names), 0
        for table in parquet.tables(_ROWS, None if with_columns else [top]):
            rows = enumerate(table.select([top]).to_pylist(), start=done + 1)
            texts = [Record(f"row {number}", row, str(file)).text(name) for number, row in rows]
            done += len(texts)
            yield TextBatch(texts, table if with_columns else None, parquet.rows)
        return
    rows, total = _text_rows(file, column, blank_lines=not with_columns), 0
    kinds: dict[str, set[type]] = {}
    with _spool(file) as spool:
        while batch := list(islice(rows, _ROWS)):
            note_kinds(kinds, (values for _, values in batch))
            pickle.dump(batch, spool)
            total += len(batch)
        spool.seek(0)
        for _ in range(0, total, _ROWS):
            lines, records = zip(*pickle.load(spool), strict=True)
            yield TextBatch(list(lines), typed_table(records, kinds) if with_columns else None, total)


@contextmanager
def _spool(file: Path) -> Iterator[IO[bytes]]:
    try:
        with tempfile.TemporaryFile() as spool:
            yield spool
    except OSError as error:
        raise UnslantError(
            f"cannot hold the rows of {display_name(file)} in the temporary folder ({error.strerror}). "
            "Free some space, or name another in TMPDIR."
        ) from error


def _text_rows(file: Path, column: str | None, *, blank_lines: bool) -> Iterator[tuple[str, dict[str, Any]]]:
    """Stream each row's text and values. With `blank_lines`, a blank line of plain text is a row."""
    with open_table(file, TEXT_COLUMNS, column, keep_blank=True, ask=True) as table:
        if not table.sample:
            raise EmptyFileError(table.name)
        if table.kind == "lines" and column is not None and format_suffix(file) not in (".txt", ".text"):
            raise UnslantError(
                f"{table.name} has no header with a column {column!r}. Check `column=`, or leave it out."
            )
        for text, _, record in table.texts(column, TEXT_COLUMNS):
            if text or blank_lines or table.kind == "table":
                yield text, record.values


def _parquet_column(file: Path, column: str | None) -> str:
    if not any("string" in str(field.type) for field in ParquetFile(file).schema):
        raise UnslantError(f"{file} has no column of text. To debias its vectors, run `unslant apply`.")
    with open_table(file) as table:
        return choose_column(table, column)


def note_kinds(kinds: dict[str, set[type]], records: Iterable[dict[str, Any]]) -> None:
    """Add the types of the values in `records` to each column's `kinds`, for `typed_table`."""
    for values in records:
        for key, value in values.items():
            kinds.setdefault(key, set()).update(_kind(value))


def _kind(value: Any) -> list[type]:
    if value is None or value == "":
        return []
    return [str if type(value) is int and abs(value) > _EXACT_INTEGERS else type(value)]


def typed_table(records: Any, kinds: dict[str, set[type]]) -> "pa.Table":
    """A column of one plain type keeps it. Any other is text, with lists and objects as JSON."""
    import pyarrow as pa

    plain: list[tuple[set[type], Any]] = [
        ({bool}, pa.bool_()),
        ({int}, pa.int64()),
        ({int, float}, pa.float64()),
    ]
    columns = {}
    for name, found in kinds.items():
        values = [record.get(name) for record in records]
        kind = next((kind for allowed, kind in plain if found and found <= allowed), None)
        cells = (
            list(map(_as_text, values))
            if kind is None
            else [None if value == "" else value for value in values]
        )
        columns[name] = pa.array(cells, kind or pa.string())
    return pa.table(columns)


def _as_text(value: Any) -> str | None:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    return None if value is None else str(value)
