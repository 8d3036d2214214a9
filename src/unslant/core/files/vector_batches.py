"""What readers and writers of vectors share: the batch that passes between them, and its precision.

Also the `Origin` of a file's vectors, which Parquet holds in its metadata. The other formats have no place
for it, so the user's cache does.
"""

import json
import math
import os
import sys
import weakref
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from unslant.core.atomic import quick_digest, write_file
from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.files.headers import find_column
from unslant.core.resuming import cache_folder
from unslant.core.threads import map_ahead
from unslant.core.vectors import Floats

if TYPE_CHECKING:
    import pyarrow as pa

NPY, PARQUET, JSONL, CSV, TSV = ".npy", ".parquet", ".jsonl", ".csv", ".tsv"
FORMATS = (PARQUET, NPY, JSONL, CSV, TSV)
DTYPES = ("float32", "float16")

_FORMAT, _VERSION = "unslant.origin", 1

Part = TypeVar("Part")
_FLUSH_BYTES = 1 << 24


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
        raise UnslantError(f"the vectors hold numbers too large for {vectors.dtype}. Give `dtype='float32'`.")
    return vectors


@dataclass(frozen=True)
class Origin:
    model: dict[str, Any] | None = None  # the fields of its `ModelInfo`; None if unslant did not encode them
    erasers: tuple[str, ...] = ()  # their digests, in order

    def as_json(self) -> bytes:
        return json.dumps({"format": _FORMAT, "format_version": _VERSION, **asdict(self)}).encode()


def parse_origin(record: bytes | None, file: Path) -> Origin:
    """`record` is what `Origin.as_json` gave for the vectors in `file`, or None if there is none."""
    if record is None:
        return Origin()
    with suppress(ValueError, TypeError, LookupError):
        fields: dict[str, Any] = json.loads(record)
        if (fields["format"], fields["format_version"]) == (_FORMAT, _VERSION):
            return Origin(fields["model"] and dict(fields["model"]), tuple(fields["erasers"]))
    raise UnslantError(f"the record of what made {file} is damaged, or from a newer unslant. Upgrade it.")


def remember_origin(file: Path, origin: Origin) -> None:
    with suppress(UnslantError):  # the vectors matter more than a cache that is full or read-only
        write_file(_place(file), origin.as_json(), force=True)


def recall_origin(file: Path) -> Origin:
    try:
        return parse_origin(_place(file).read_bytes(), file)
    except (OSError, UnslantError):
        return Origin()


def _place(file: Path) -> Path:
    """By content, so that it is found for a copy and not for what has replaced the file."""
    size, _, digest = quick_digest(file).partition(":")
    return cache_folder() / "origins" / digest[:2] / f"{digest}-{size}.json"


def write_behind(parts: Iterable[Part], write: Callable[[Part], object], file: Path) -> None:
    """In order. The disk starts on `file` as it grows, and not when the whole is synced."""
    flushed = 0
    with file.open("rb") as stream, closing(map_ahead(write, parts, 1, ahead=3)) as writes:
        for _ in writes:
            size = os.fstat(stream.fileno()).st_size
            if sys.platform == "linux" and size - flushed >= _FLUSH_BYTES:
                # This also frees the pages that have reached the disk, for the next writes to use.
                os.posix_fadvise(stream.fileno(), 0, size, os.POSIX_FADV_DONTNEED)
                flushed = size
