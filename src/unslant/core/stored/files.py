"""Any format of vectors: known by its content when read, and by its suffix when written."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

from unslant.core.errors import UnslantError
from unslant.core.files.table_formats import PARQUET_MAGIC
from unslant.core.files.text import display_name, format_suffix
from unslant.core.stored.batch import NPY, PARQUET, Batch
from unslant.core.stored.npy import NpyFile, write_npy
from unslant.core.stored.origin import Origin, recall_origin, remember_origin

_OTHER_FORMATS = {
    b"PK\x03\x04": "an .npz or torch archive, or a workbook",
    b"\x80": "a pickle",
    b"ARROW1": "an Arrow or Feather file",
}
_REMEDY = "Save the vectors as .npy, Parquet, JSON Lines or CSV."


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
        from unslant.core.stored.parquet import ParquetVectors

        return ParquetVectors(file, column, width)
    if kind := next((kind for magic, kind in _OTHER_FORMATS.items() if head.startswith(magic)), None):
        raise UnslantError(f"{file} is {kind}. {_REMEDY}")
    from unslant.core.stored.dumps import Dump

    return Dump(file, column, width)


def write_vectors(
    batches: Iterable[Batch], file: Path, suffix: str, origin: Origin, like: VectorFile | None = None
) -> int:
    """Returns the number of rows. An array keeps the shape of `like`, and Parquet its compression."""
    if suffix == PARQUET:
        from unslant.core.stored.parquet import write_parquet

        return write_parquet(batches, file, origin, getattr(like, "compression", "SNAPPY"))
    if suffix == NPY:
        rows = write_npy(batches, file, getattr(like, "shape", None))
    else:
        from unslant.core.stored.dump_writing import write_dump

        rows = write_dump(batches, file, suffix)
    remember_origin(file, origin)
    return rows


def merge_vectors(
    column: str | None, width: int, parts: Sequence[Path], sources: Sequence[Path], file: Path, suffix: str
) -> None:
    """Join `parts`, which were made from `sources` and have the format of `suffix`."""
    if suffix not in (NPY, PARQUET):
        from unslant.core.stored.dumps import join_dumps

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
        from unslant.core.stored.parquet import common_schema, in_schema

        if suffix == NPY or (schema := common_schema(layouts)) is None:
            raise _unlike(odd[0], sources[0])
        batches = (in_schema(batch, schema) for batch in batches)
    write_vectors(batches, file, suffix, next(opened()).origin)


def _unlike(source: Path, first: Path) -> UnslantError:
    return UnslantError(
        f"{source} has other columns or types than {first}, so they cannot be joined. "
        "Write a folder, or make the types alike."
    )
