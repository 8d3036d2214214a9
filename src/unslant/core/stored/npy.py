"""NumPy's format, streamed. Its own functions want the whole array in memory, or mapped."""

import math
from collections.abc import Generator, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy_format

from unslant.core.errors import UnslantError, first_line
from unslant.core.stored.batch import Batch, Buffers
from unslant.core.stored.origin import Origin, recall_origin
from unslant.core.stored.writing import write_behind
from unslant.core.vectors import Floats

_BATCH_NUMBERS = 1 << 20
_HEADER_BYTES = 128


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
