"""Either format of vectors: known by its content when read, and by its suffix when written."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

from unslant.core.errors import UnslantError
from unslant.core.readers.lines import display_name
from unslant.core.readers.parquet import MAGIC
from unslant.core.stored.batch import NPY, Batch
from unslant.core.stored.npy import NpyFile, write_npy

_OTHER_FORMATS = {
    b"PK": "an .npz or torch archive",
    b"\x80": "a pickle",
    b"ARROW1": "an Arrow or Feather file",
    b"\x1f\x8b": "compressed with gzip",
}


class VectorFile(Protocol):
    file: Path
    rows: int
    width: int
    layout: Any  # an array's dtype, or a table's schema

    def batches(self) -> Iterator[Batch]: ...


def open_vectors(file: Path, column: str | None = None, width: int | None = None) -> VectorFile:
    """`column`, or else `width`, picks among a Parquet file's lists of numbers."""
    if not file.is_file():
        raise UnslantError(f"{display_name(file)} is no regular file. Save the vectors as .npy or Parquet.")
    try:
        with file.open("rb") as stream:
            head = stream.read(8)
    except OSError as error:
        raise UnslantError(f"{file} cannot be read: {error.strerror}. Check its permissions.") from error
    if head.startswith(b"\x93NUMPY"):
        return NpyFile(file)
    if head.startswith(MAGIC):
        from unslant.core.stored.parquet import ParquetVectors

        return ParquetVectors(file, column, width)
    kind = next((f"{kind}, and " for magic, kind in _OTHER_FORMATS.items() if head.startswith(magic)), "")
    problem = f"{kind}neither .npy nor Parquet" if head else "empty"
    raise UnslantError(f"{file} is {problem}. Save the vectors with np.save, or as Parquet.")


def write_vectors(batches: Iterable[Batch], file: Path, suffix: str, like: VectorFile | None = None) -> int:
    """Returns the number of rows. An array keeps the shape of `like`, and Parquet its compression."""
    if suffix == NPY:
        return write_npy(batches, file, getattr(like, "shape", None))
    from unslant.core.stored.parquet import write_parquet

    return write_parquet(batches, file, getattr(like, "compression", "SNAPPY"))


def merge_vectors(
    column: str | None, width: int, parts: Sequence[Path], sources: Sequence[Path], file: Path, suffix: str
) -> None:
    def opened() -> Iterator[VectorFile]:
        return (open_vectors(part, column, width) for part in parts)

    layouts = [each.layout for each in opened()]
    odd = [source for source, layout in zip(sources, layouts, strict=True) if layout != layouts[0]]
    batches: Iterator[Batch] = (batch for each in opened() for batch in each.batches())
    if odd:
        from unslant.core.stored.parquet import common_schema, in_schema

        if suffix == NPY or (schema := common_schema(layouts)) is None:
            raise UnslantError(
                f"{odd[0]} has other columns or types than {sources[0]}, so they cannot be joined. "
                "Write a folder, or make the types alike."
            )
        batches = (in_schema(batch, schema) for batch in batches)
    write_vectors(batches, file, suffix)
