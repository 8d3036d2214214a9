"""What passes from a reader of vectors to a writer."""

import math
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.files.tables import find_column
from unslant.core.vectors import Floats

if TYPE_CHECKING:
    import pyarrow as pa

NPY, PARQUET, JSONL, CSV, TSV = ".npy", ".parquet", ".jsonl", ".csv", ".tsv"
FORMATS = (PARQUET, NPY, JSONL, CSV, TSV)
DTYPES = ("float32", "float16")


@dataclass(frozen=True)
class SourceText:
    """A stretch of a text file, cut at its vectors, so that all else is written again as it was."""

    before: list[str]  # what precedes each row's vector, and lastly what follows them all
    vectors: list[str]  # "" for a row without one
    encoding: str


@dataclass(frozen=True)
class Batch:
    """A file without rows still gives one, so that its width and columns are known."""

    vectors: Floats  # a row without a vector has zeros
    table: "pa.Table | None" = None  # all the columns of these rows
    column: str = "embedding"  # the one that the vectors replace, or that is added for them
    text: SourceText | None = None


class Buffers:
    """Arrays whose memory is used again once nothing refers to them: new memory costs a fault a page."""

    def __init__(self) -> None:
        self._free: list[bytearray] = []

    def array(self, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        count = math.prod(shape)
        size = count * np.dtype(dtype).itemsize
        try:
            memory = self._free.pop()
        except IndexError:
            memory = bytearray()
        if len(memory) < size:
            memory = bytearray(size)
        array = np.frombuffer(memory, dtype, count)  # the base of every view
        weakref.finalize(array, self._free.append, memory)
        return array.reshape(shape)


def choose_vector_column(
    file: str, widths: Mapping[str, int | None], column: str | None, width: int | None, listed: str
) -> str:
    """Pick `column`, or else the only one of `widths` that fits. `listed` is all that `file` has."""
    names = list(widths)
    if column is not None:
        inner = [name for name in names if name.endswith(f".{column}")]
        fitting = [column] if column in names else [*filter(None, [find_column(names, [column])])]
        fitting = fitting or [name for name in names if name == f"column {column}"] or inner
    else:
        fitting = [name for name in names if len(names) == 1 or widths[name] == width]
    if len(fitting) == 1:
        return fitting[0]
    if fitting or (column is None and names):
        raise UnslantError(f"{file} has vectors in {', '.join(names)[:300]}. Name one with `column=`.")
    raise UnslantError(
        f"{file} has no column {f'{column!r} ' if column else ''}of vectors, only: {listed[:300]}. "
        "Save the vectors in one column, as lists of floating-point numbers such as [0.1, 0.2]."
    )


def check_dtype(dtype: str | None) -> None:
    if dtype not in (None, *DTYPES):
        raise unknown_choice("dtype", str(dtype), DTYPES)


def in_dtype(vectors: Floats, dtype: str | None) -> Floats:
    if dtype is None or vectors.dtype == dtype:
        return vectors
    return check_fits(convert(vectors, np.empty(vectors.shape, dtype)))


def convert(vectors: Floats, out: Floats) -> Floats:
    """Copy `vectors` into the contiguous `out`, in its precision. What is too large becomes infinite."""
    if {vectors.itemsize, out.itemsize} == {2, 4}:
        import numkong  # NumPy converts float16 in software, at a twentieth of the speed

        numkong.astype(vectors, "float16" if out.itemsize == 2 else "float32", out=out)
    else:
        with np.errstate(over="ignore"):
            np.copyto(out, vectors, "same_kind")
    return out


def check_fits(vectors: Floats) -> Floats:
    """Refuse `vectors` if converting them has made a number infinite."""
    if not np.isfinite(vectors).all():
        raise UnslantError(f"the vectors hold numbers too large for {vectors.dtype}. Give --dtype float32.")
    return vectors
