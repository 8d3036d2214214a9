"""Batches of vectors -> JSON Lines, CSV or TSV."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from unslant.core.stored.batch import CSV, TSV, Batch
from unslant.core.stored.printed import is_missing, print_vectors
from unslant.core.stored.writing import write_behind


def write_dump(batches: Iterable[Batch], file: Path, suffix: str) -> int:
    """Returns the number of rows."""
    rows, has_header = 0, False

    def contents() -> Iterator[bytes]:
        nonlocal rows, has_header
        for batch in batches:
            rows += len(batch.vectors)
            if source := batch.text:
                printed = [*print_vectors(batch.vectors, source.vectors), ""]
                text = "".join(chain.from_iterable(zip(source.before, printed, strict=True)))
                yield text.encode(source.encoding, "surrogateescape")
            elif suffix in (CSV, TSV):
                yield _as_delimited(batch, "," if suffix == CSV else "\t", not has_header).encode()
                has_header = True
            else:
                yield _as_json_lines(batch).encode()

    with file.open("wb") as stream:
        write_behind(contents(), stream.write, file)
    return rows


def _columns(batch: Batch) -> dict[str, list[Any]]:
    """With the vectors as text, or None where there is none."""
    table, printed = batch.table, print_vectors(batch.vectors)
    if table is None:
        return {batch.column: printed}
    columns: dict[str, list[Any]] = {
        name: [] if name == batch.column else table[name].to_pylist() for name in table.schema.names
    }
    if batch.column not in columns:
        return columns | {batch.column: printed}
    filled = [row.any() for row in batch.vectors]
    return columns | {
        batch.column: [
            text if has_numbers or not is_missing(old.as_py()) else None
            for text, has_numbers, old in zip(printed, filled, table[batch.column], strict=True)
        ]
    }


def _as_json_lines(batch: Batch) -> str:
    fields = [
        [f"{_json(name)}: {cell or 'null' if name == batch.column else _json(cell)}" for cell in cells]
        for name, cells in _columns(batch).items()
    ]
    return "".join(f"{{{', '.join(row)}}}\n" for row in zip(*fields, strict=True))


def _as_delimited(batch: Batch, delimiter: str, with_header: bool) -> str:
    columns, text = _columns(batch), io.StringIO()
    rows = zip(*columns.values(), strict=True)
    csv.writer(text, delimiter=delimiter).writerows(
        [_json(cell) if isinstance(cell, list | dict) else _plain(cell) for cell in row]
        for row in chain([columns] * with_header, rows)
    )
    return text.getvalue()


def _json(value: Any) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, default=str)


def _plain(value: Any) -> Any:
    """JSON has no bytes and no NaN. The first are written as PostgreSQL does."""
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return f"\\x{value.hex()}" if isinstance(value, bytes) else value
