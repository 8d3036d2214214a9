"""Parquet -> tables of a few rows each, in memory that does not grow with a row group."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, first_line
from unslant.core.files.records import Record, Table
from unslant.core.files.tables import SAMPLE_LINES

if TYPE_CHECKING:
    import pyarrow as pa

MAGIC = b"PAR1"
_BUFFER_BYTES = 1 << 20


def is_parquet(path: StrPath) -> bool:
    """A pipe is not looked at, since that would take its first bytes."""
    try:
        if not Path(path).is_file():
            return False
        with Path(path).open("rb") as stream:
            return stream.read(len(MAGIC)) == MAGIC
    except OSError:  # whoever reads it next says why
        return False


class ParquetFile:
    def __init__(self, path: StrPath) -> None:
        import pyarrow.parquet as pq

        self.path = path
        with self._blaming():
            self._file = pq.ParquetFile(path, pre_buffer=False, buffer_size=_BUFFER_BYTES)
            self.schema: pa.Schema = self._file.schema_arrow
        self.rows: int = self._file.metadata.num_rows
        if len(set(self.schema.names)) < len(self.schema):
            raise UnslantError(f"{path} has two columns of the same name. Rename one.")

    @property
    def compression(self) -> str:
        metadata = self._file.metadata
        has_data = metadata.num_row_groups and metadata.num_columns
        codec = metadata.row_group(0).column(0).compression if has_data else "SNAPPY"
        return {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}.get(codec, codec)

    def tables(self, rows: int, columns: list[str] | None = None) -> Iterator["pa.Table"]:
        """At least one, even if the file has no rows."""
        import pyarrow as pa

        if not self.rows:
            yield self.schema.empty_table()
        with self._blaming():
            # A group at a time: across groups, Arrow keeps all that it has read.
            for group in range(self._file.num_row_groups if self.rows else 0):
                for batch in self._file.iter_batches(rows, [group], columns, use_threads=False):
                    yield pa.Table.from_batches([batch])

    def records(self, *, text_only: bool = False) -> Table:
        """Vectors and other lists are left out."""
        import pyarrow as pa

        def is_wanted(kind: Any) -> bool:
            kind = kind.value_type if pa.types.is_dictionary(kind) else kind
            return "string" in str(kind) and not kind.num_fields if text_only else not kind.num_fields

        names = [field.name for field in self.schema if is_wanted(field.type)]
        rows = (row for table in self.tables(SAMPLE_LINES, names) for row in table.to_pylist())
        records = (Record(f"row {number}", row) for number, row in enumerate(rows, start=1))
        return Table(list(islice(records, SAMPLE_LINES)), records, names)

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        import pyarrow as pa

        try:
            yield
        except (pa.ArrowException, OSError) as error:
            raise UnslantError(
                f"{self.path} is damaged or cut short ({first_line(error)}). Copy it again."
            ) from error
