"""A Parquet column of vectors <-> arrays. All other columns pass through as they are."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from unslant.core.errors import UnslantError
from unslant.core.readers.columns import find_column
from unslant.core.readers.parquet import ParquetFile
from unslant.core.stored.batch import Batch
from unslant.core.stored.writing import write_behind
from unslant.core.vectors import Floats

_BATCH_NUMBERS = 1 << 20
_GROUP_BYTES = 1 << 24


class ParquetVectors:
    """`width` is what the vectors should have: it tells them from other lists of numbers."""

    def __init__(self, file: Path, column: str | None, width: int | None) -> None:
        self.file, self._parquet = file, ParquetFile(file)
        self.rows, self.compression = self._parquet.rows, self._parquet.compression
        self.layout: Any = self._parquet.schema
        self._column = self._choose(column, width)
        self.width = self._width_of(self._column) or width or 0

    def batches(self) -> Iterator[Batch]:
        done = 0
        for table in self._parquet.tables(max(1, _BATCH_NUMBERS // max(1, self.width))):
            yield Batch(self._array(table[self._column].combine_chunks(), done), table, self._column)
            done += len(table)

    def _choose(self, column: str | None, width: int | None) -> str:
        schema = self._parquet.schema
        lists = [
            field.name
            for field in schema
            if _is_list(field.type) and pa.types.is_floating(field.type.value_type)
        ]
        if column is not None and (at := find_column(lists, [column])) is not None:
            return str(column if column in lists else lists[at])
        fitting = [name for name in lists if len(lists) == 1 or self._width_of(name) == width]
        if column is None and len(fitting) == 1:
            return str(fitting[0])
        if column is None and lists:
            raise UnslantError(f"{self.file} has vectors in {', '.join(lists)}. Name one with --column.")
        found = ", ".join(f"{field.name} ({field.type})" for field in schema)[:300]
        raise UnslantError(
            f"{self.file} has no column {f'{column!r} ' if column else ''}of vectors, only: {found}. "
            "Save the vectors in one column, as lists of floating-point numbers."
        )

    def _width_of(self, column: str) -> int | None:
        if size := getattr(self._parquet.schema.field(column).type, "list_size", None):
            return int(size)
        lengths = (
            pc.list_value_length(table[column]).to_pylist() for table in self._parquet.tables(64, [column])
        )
        return next(filter(None, chain.from_iterable(lengths)), None)

    def _array(self, lists: Any, earlier: int) -> Floats:
        lengths = _lengths(lists)
        if (odd := (lengths != self.width) & (lengths > 0)).any():
            at = int(odd.argmax())
            raise UnslantError(
                f"{self.file}, row {earlier + at + 1}: a vector of {lengths[at]} numbers among those of "
                f"{self.width}. Encode it again, or drop it."
            )
        numbers = lists.flatten().to_numpy(zero_copy_only=False)  # a missing number becomes NaN
        if lengths.all():
            return np.asarray(numbers).reshape(len(lists), self.width)
        vectors = np.zeros((len(lists), self.width), numbers.dtype)
        vectors[lengths > 0] = numbers.reshape(-1, self.width)
        return vectors


def write_parquet(batches: Iterable[Batch], file: Path, compression: str = "SNAPPY") -> int:
    """Returns the number of rows."""
    rest = iter(batches)
    first = next(rest)
    schema = _table(first).schema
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
    dtype = schema.field(batch.column).type.value_type.to_pandas_dtype()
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
    field, old = table.schema.field(name), table[name].combine_chunks()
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
    return table.set_column(table.schema.get_field_index(name), field.with_type(lists.type), lists)


def _lengths(lists: Any) -> Any:
    return pc.list_value_length(lists).fill_null(0).to_numpy()


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))
