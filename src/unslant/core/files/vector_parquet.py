"""Vectors in a column of an Arrow table, and so in Parquet: as lists of numbers, or printed as text.

All other columns pass through as they are.
"""

import json
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from unslant.core.errors import UnslantError
from unslant.core.files.table_formats import ParquetFile
from unslant.core.files.vector_batches import Batch, Origin, choose_vector_column, parse_origin, write_behind
from unslant.core.vectors import Floats

_BATCH_NUMBERS = 1 << 20
_GROUP_BYTES = 1 << 24

NUMBERS = r"[-+.,0-9eE \t\r\n]"
# Of two numbers or more. NumPy prints them without commas.
VECTOR = re.compile(rf"[\[{{]\s*+[-+.0-9eE]++[,\s]{NUMBERS}++[\]}}]")
_MISSING = ("", "[]", "{}", "\\N", "NULL", "null")

_EXACT_INTEGERS = 2**53


class ParquetVectors:
    """`width` is what the vectors should have: it tells them from other lists of numbers."""

    def __init__(self, file: Path, column: str | None, width: int | None) -> None:
        self.file, self._parquet = file, ParquetFile(file)
        self.rows, self.compression = self._parquet.rows, self._parquet.compression
        self.layout: Any = self._parquet.schema
        widths = {field.name: self._width_of(field, width or 0) for field in self.layout}
        widths = {name: found for name, found in widths.items() if found is not None}
        listed = ", ".join(f"{field.name} ({field.type})" for field in self.layout)
        self._column = choose_vector_column(str(file), widths, column, width, listed)
        self.width, self.has_other_columns = widths[self._column] or 0, len(self.layout) > 1

    @property
    def origin(self) -> Origin:
        return parse_origin((self.layout.metadata or {}).get(_origin_key(self._column)), self.file)

    def batches(self, suffix: str) -> Generator[Batch, None, None]:
        done = 0
        for table in self._parquet.tables(max(1, _BATCH_NUMBERS // max(1, self.width))):
            yield Batch(self._array(_whole(table[self._column]), done), table, self._column)
            done += len(table)

    def _width_of(self, field: pa.Field, if_empty: int) -> int | None:
        """None for a column that holds no vectors."""
        cells = (cell for table in self._parquet.tables(64, [field.name]) for cell in table[0].to_pylist())
        first = (cell for cell in cells if not is_missing(cell))
        if _is_list(field.type) and pa.types.is_floating(field.type.value_type):
            return int(getattr(field.type, "list_size", 0) or len(next(first, ())) or if_empty)
        if _is_text(field.type):
            vectors = filter(VECTOR.fullmatch, (text.strip() for text in islice(first, 64)))
            return next((count_numbers(text, if_empty) for text in vectors), None)
        return None

    def _array(self, lists: Any, earlier: int) -> Floats:
        def place(at: int) -> str:
            return f"{self.file}, row {earlier + at + 1}"

        if _is_text(lists.type):
            return parse_vectors(_texts(lists), self.width, place)
        lengths = _lengths(lists)
        if (odd := (lengths != self.width) & (lengths > 0)).any():
            at = int(odd.argmax())
            raise other_width(place(at), lengths[at], self.width)
        numbers = lists.flatten().to_numpy(zero_copy_only=False)  # a missing number becomes NaN
        if lengths.all():
            return np.asarray(numbers).reshape(len(lists), self.width)
        vectors = np.zeros((len(lists), self.width), numbers.dtype)
        vectors[lengths > 0] = numbers.reshape(-1, self.width)
        return vectors


def write_parquet(batches: Iterable[Batch], file: Path, origin: Origin, compression: str) -> int:
    """Returns the number of rows."""
    rest = iter(batches)
    first = next(rest)
    schema = _table(first).schema
    schema = schema.with_metadata((schema.metadata or {}) | {_origin_key(first.column): origin.as_json()})
    # Looking for repeats and extremes among the vectors' numbers takes long, and serves no query.
    others = [name for name in schema.names if name != first.column]
    options = {"use_dictionary": others, "write_statistics": others, "write_batch_size": 1 << 14}
    with pq.ParquetWriter(file, schema, compression=compression, **options) as writer:
        write_behind(_row_groups(map(_table, chain([first], rest))), writer.write_table, file)
    return int(pq.read_metadata(file).num_rows)


def common_schema(schemas: list[pa.Schema]) -> pa.Schema | None:
    """With every column of any, and types that hold them all, such as float for float and int."""
    try:
        common = pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException:
        return None
    return pa.schema([field.with_nullable(True) for field in common])


def in_schema(batch: Batch, schema: pa.Schema) -> Batch:
    table = pa.concat_tables([schema.empty_table(), batch.table], promote_options="permissive")
    kind = schema.field(batch.column).type
    dtype = kind.value_type.to_pandas_dtype() if _is_list(kind) else batch.vectors.dtype
    return Batch(batch.vectors.astype(dtype), table, batch.column)


def _row_groups(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    group, size = [], 0
    for table in tables:
        group.append(table)
        if (size := size + table.nbytes) >= _GROUP_BYTES:
            yield pa.concat_tables(group)
            group, size = [], 0
    if group:
        yield pa.concat_tables(group)


def _table(batch: Batch) -> pa.Table:
    table, name, width = batch.table, batch.column, batch.vectors.shape[1]
    if table is None or name not in table.schema.names:
        lists = pa.FixedSizeListArray.from_arrays(pa.array(batch.vectors.reshape(-1)), width)
        return pa.table({name: lists}) if table is None else table.append_column(name, lists)
    field, old = table.schema.field(name), _whole(table[name])
    at = table.schema.get_field_index(name)
    if _is_text(field.type):
        printed = zip(print_vectors(batch.vectors, _texts(old)), old.to_pylist(), strict=True)
        return table.set_column(at, field, pa.array([new or missing for new, missing in printed], field.type))
    item = field.type.value_field.with_type(pa.from_numpy_dtype(batch.vectors.dtype))
    missing = old.is_null() if old.null_count else None
    if pa.types.is_fixed_size_list(field.type):
        numbers = pa.array(batch.vectors.reshape(-1))
        lists = pa.FixedSizeListArray.from_arrays(numbers, type=pa.list_(item, width), mask=missing)
    else:
        lengths = _lengths(old)
        kind = pa.large_list(item) if pa.types.is_large_list(field.type) else pa.list_(item)
        numbers = pa.array((batch.vectors if lengths.all() else batch.vectors[lengths > 0]).reshape(-1))
        lists = type(old).from_arrays(np.append(0, lengths.cumsum()), numbers, kind, mask=missing)
    return table.set_column(at, field.with_type(lists.type), lists)


def _lengths(lists: Any) -> Any:
    return pc.list_value_length(lists).fill_null(0).to_numpy()


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _is_text(kind: Any) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return "string" in str(kind) and not kind.num_fields


def _texts(column: Any) -> list[str]:
    return ["" if is_missing(text) else text.strip() for text in column.to_pylist()]


def _whole(column: Any) -> Any:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()  # which always copies


def _origin_key(column: str) -> bytes:
    return f"unslant.origin.{column}".encode()


def is_missing(cell: object) -> bool:
    return cell is None or cell == [] or (isinstance(cell, str) and cell.strip() in _MISSING)


def count_numbers(text: str, if_elided: int = 0) -> int:
    """NumPy prints a long vector with "..." for most of it, and then the count is `if_elided`."""
    return if_elided if "..." in text else len(text[1:-1].replace(",", " ").split())


def parse_vectors(texts: Sequence[str], width: int, place: Callable[[int], str]) -> Floats:
    """In float32, with zeros for a text that is "". `place` names a row, by its index, in a message."""
    filled = [at for at, text in enumerate(texts) if text]
    inner = pa.array([texts[at][1:-1].replace(",", " ").strip() for at in filled], pa.large_string())
    lists = pc.ascii_split_whitespace(inner)
    vectors = np.zeros((len(texts), width), np.float32)
    for at, length in zip(filled, pc.list_value_length(lists).to_pylist(), strict=True):
        if texts[at][0] + texts[at][-1] not in ("[]", "{}") or "..." in texts[at]:
            raise not_a_vector(place(at), texts[at])
        if length != width:
            raise other_width(place(at), length, width)
    if (numbers := _numbers(lists.flatten())) is None:
        at = next(at for at, row in zip(filled, lists, strict=True) if _numbers(row.values) is None)
        raise not_a_vector(place(at), texts[at])
    vectors[filled] = numbers.reshape(-1, width)
    return vectors


def print_vectors(vectors: Floats, like: Sequence[str] | None = None) -> list[str]:
    """With the fewest digits that read back the same, and the brackets and spacing of each text of `like`.

    A row whose text there is "" stays so.
    """
    exact = vectors.astype(np.promote_types(vectors.dtype, np.float32), copy=False)
    words = pa.array(exact.reshape(-1)).cast(pa.string())
    offsets = np.arange(len(vectors) + 1, dtype=np.int32) * vectors.shape[1]
    rows = pc.binary_join(pa.ListArray.from_arrays(offsets, words), ",").to_pylist()
    return [
        old and old[0] + row.replace(",", ", " if ", " in old else "," if "," in old else " ") + old[-1]
        for row, old in zip(rows, ["[,]"] * len(rows) if like is None else like, strict=True)
    ]


def not_a_vector(place: str, cell: object) -> UnslantError:
    return UnslantError(
        f"{place}: {str(cell)[:40]!r} is no whole list of finite numbers. Export it again, or drop it."
    )


def other_width(place: str, length: int, width: int) -> UnslantError:
    return UnslantError(
        f"{place}: a vector of {length} numbers among those of {width}. Encode it again, or drop it."
    )


def _numbers(words: Any) -> Any:
    try:
        return words.cast(pa.float32()).to_numpy()
    except pa.ArrowInvalid:
        return None


def note_kinds(kinds: dict[str, set[type]], records: Iterable[dict[str, Any]]) -> None:
    """Add the types of the values in `records` to each column's `kinds`, for `typed_table`."""
    for values in records:
        for key, value in values.items():
            kinds.setdefault(key, set()).update(_kind(value))


def _kind(value: Any) -> list[type]:
    if value is None or value == "":
        return []
    return [str if type(value) is int and abs(value) > _EXACT_INTEGERS else type(value)]


def typed_table(records: Any, kinds: dict[str, set[type]]) -> pa.Table:
    """A column of one plain type keeps it. Any other is text, with lists and objects as JSON."""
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
