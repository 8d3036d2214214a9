"""The one way in and out for stored vectors: known by content when read, and by suffix when written.

NumPy's format is streamed here, since its own functions want the whole array in memory, or mapped.
"""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.lib import format as npy_format

from unslant.core.errors import UnslantError, first_line
from unslant.core.files.table_formats import PARQUET_MAGIC
from unslant.core.files.text import display_name, format_suffix
from unslant.core.files.vector_batches import (
    NPY,
    PARQUET,
    Batch,
    Buffers,
    Origin,
    recall_origin,
    remember_origin,
    write_behind,
)
from unslant.core.vectors import Floats

_OTHER_FORMATS = {
    b"PK\x03\x04": "an .npz or torch archive, or a workbook",
    b"\x80": "a pickle",
    b"ARROW1": "an Arrow or Feather file",
}
_REMEDY = "Save the vectors as .npy, Parquet, JSON Lines or CSV."

_BATCH_NUMBERS = 1 << 20
_HEADER_BYTES = 128


class VectorFile(Protocol):
    file: Path
    width: int
    has_other_columns: bool
    layout: Any  # equal for files that can be joined as they are

    @property
    def rows(self) -> int | None: ...

    @property
    def origin(self) -> Origin: ...

    def batches(self, suffix: str) -> Generator[Batch, None, None]:
        """With all that the format of `suffix` can hold."""


def open_vectors(file: Path, column: str | None = None, width: int | None = None) -> VectorFile:
    """`column`, or else `width`, picks among a table's lists of numbers."""
    if not file.is_file():
        raise UnslantError(f"{display_name(file)} is no regular file. {_REMEDY}")
    try:
        with file.open("rb") as stream:
            head = stream.read(8)
    except OSError as error:
        raise UnslantError(f"{file} cannot be read: {error.strerror}. Check its permissions.") from error
    if not head and format_suffix(file) in (NPY, PARQUET):  # even without rows these have a header
        raise UnslantError(f"{file} is empty. Copy it again.")
    if head.startswith(b"\x93NUMPY"):
        return NpyFile(file)
    if head.startswith(PARQUET_MAGIC):
        from unslant.core.files.vector_parquet import ParquetVectors

        return ParquetVectors(file, column, width)
    if kind := next((kind for magic, kind in _OTHER_FORMATS.items() if head.startswith(magic)), None):
        raise UnslantError(f"{file} is {kind}. {_REMEDY}")
    from unslant.core.files.vector_dumps import Dump

    return Dump(file, column, width)


def write_vectors(
    batches: Iterable[Batch], file: Path, suffix: str, origin: Origin, like: VectorFile | None = None
) -> int:
    """Returns the number of rows. An array keeps the shape of `like`, and Parquet its compression."""
    if suffix == PARQUET:
        from unslant.core.files.vector_parquet import write_parquet

        return write_parquet(batches, file, origin, getattr(like, "compression", "SNAPPY"))
    if suffix == NPY:
        rows = write_npy(batches, file, getattr(like, "shape", None))
    else:
        from unslant.core.files.vector_dumps import write_dump

        rows = write_dump(batches, file, suffix)
    remember_origin(file, origin)
    return rows


def merge_vectors(
    column: str | None, width: int, parts: Sequence[Path], sources: Sequence[Path], file: Path, suffix: str
) -> None:
    """Join `parts`, which were made from `sources` and have the format of `suffix`."""
    if suffix not in (NPY, PARQUET):
        from unslant.core.files.vector_dumps import join_dumps

        if (at := join_dumps(parts, file)) is not None:
            raise _unlike(sources[at], sources[0])
        remember_origin(file, recall_origin(parts[0]))
        return

    def opened() -> Iterator[VectorFile]:
        return (open_vectors(part, column, width) for part in parts)

    layouts = [each.layout for each in opened()]
    odd = [source for source, layout in zip(sources, layouts, strict=True) if layout != layouts[0]]
    batches: Iterator[Batch] = (batch for each in opened() for batch in each.batches(suffix))
    if odd:
        from unslant.core.files.vector_parquet import common_schema, in_schema

        if suffix == NPY or (schema := common_schema(layouts)) is None:
            raise _unlike(odd[0], sources[0])
        batches = (in_schema(batch, schema) for batch in batches)
    write_vectors(batches, file, suffix, next(opened()).origin)


def _unlike(source: Path, first: Path) -> UnslantError:
    return UnslantError(
        f"{source} has other columns or types than {first}, so they cannot be joined. "
        "Write a folder, or make the types alike."
    )


class NpyFile:
    """Its last axis is the vectors' width."""

    has_other_columns = False

    def __init__(self, file: Path) -> None:
        self.file = file
        with file.open("rb") as stream:
            try:
                is_first = npy_format.read_magic(stream) == (1, 0)
                read = npy_format.read_array_header_1_0 if is_first else npy_format.read_array_header_2_0
                self.shape, self._is_by_column, self._dtype = read(stream)
            except Exception as error:  # it parses Python's syntax
                raise UnslantError(f"{file} is damaged ({first_line(error)}). Copy it again.") from error
            self._start = stream.tell()
        if self._dtype.kind != "f" or not self.shape:
            raise UnslantError(
                f"{file} holds {self._dtype} of shape {self.shape}, not rows of floating-point numbers. "
                "Save np.stack(vectors).astype('float32')."
            )
        self.layout: Any = self._dtype
        self.width, self.rows = self.shape[-1], math.prod(self.shape[:-1])
        expected, size = self._start + self.rows * self.width * self._dtype.itemsize, file.stat().st_size
        if size < expected:
            raise UnslantError(f"{file} is cut short: {size:,} of {expected:,} bytes. Copy it again.")
        if size > expected:
            raise UnslantError(
                f"{file} has more after its array, as when several are saved to one file. Split it."
            )
        if self._is_by_column and len(self.shape) > 2:
            raise UnslantError(
                f"{file} has {len(self.shape)} axes in Fortran order. Save np.ascontiguousarray of it."
            )

    @property
    def origin(self) -> Origin:
        return recall_origin(self.file)

    def batches(self, suffix: str) -> Generator[Batch, None, None]:
        step, buffers = max(1, _BATCH_NUMBERS // max(1, self.width)), Buffers()
        with self.file.open("rb") as stream:
            for start in range(0, max(1, self.rows), step):
                count = min(step, self.rows - start)
                numbers = buffers.array((count * self.width,), self._dtype)
                if self._is_by_column:  # as pandas gives them
                    columns = numbers.reshape(self.width, count)
                    for at, column in enumerate(columns):
                        self._read(stream, at * self.rows + start, column)
                    vectors = columns.T
                else:
                    self._read(stream, start * self.width, numbers)
                    vectors = numbers.reshape(count, self.width)
                yield Batch(np.ascontiguousarray(vectors, self._dtype.newbyteorder("=")))

    def _read(self, stream: Any, skipped: int, numbers: Floats) -> None:
        stream.seek(self._start + skipped * self._dtype.itemsize)
        if stream.readinto(numbers) != numbers.nbytes:
            raise UnslantError(f"{self.file} changed while it was read. Run the command again.")


def write_npy(batches: Iterable[Batch], file: Path, shape: tuple[int, ...] | None = None) -> int:
    """The header comes last, so nothing can load a file that was cut off. Returns the number of rows."""
    rest = iter(batches)
    first = next(rest)
    dtype, width = first.vectors.dtype, first.vectors.shape[1]
    with file.open("wb") as stream:
        stream.write(bytes(_HEADER_BYTES))
        arrays = (np.ascontiguousarray(batch.vectors).reshape(-1) for batch in chain([first], rest))
        write_behind((array.view(np.uint8).data for array in arrays), stream.write, file)
        rows = (stream.tell() - _HEADER_BYTES) // (width * dtype.itemsize)
        header = {"descr": dtype.str, "fortran_order": False, "shape": shape or (rows, width)}
        text = repr(header).ljust(_HEADER_BYTES - 11).encode() + b"\n"
        stream.seek(0)
        stream.write(npy_format.magic(1, 0) + len(text).to_bytes(2, "little") + text)
    return int(rows)
