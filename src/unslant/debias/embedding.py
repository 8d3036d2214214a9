"""`embed`: files of texts become files of their vectors, erased if asked, a batch at a time."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import EmptyFileError, UnslantError, unknown_choice, warn
from unslant.core.files.headers import TEXT_COLUMNS
from unslant.core.files.table_formats import ParquetFile, is_parquet
from unslant.core.files.tables import PLAIN_SUFFIXES, Record, choose_column, open_table
from unslant.core.files.text import display_name, format_suffix
from unslant.core.files.texts import SHARD_SUFFIXES
from unslant.core.files.vector_batches import FORMATS, NPY, PARQUET, Batch, Origin, check_dtype, in_dtype
from unslant.core.files.vector_parquet import note_kinds, typed_table
from unslant.core.files.vectors import merge_vectors, write_vectors
from unslant.core.progress import Progress, silent
from unslant.core.shards import ShardJob, Written, filled_shards
from unslant.core.tasks import Convert, Ray, Work
from unslant.debias.applying import check_made_by
from unslant.debias.eraser import Eraser, as_eraser
from unslant.debias.people import redaction
from unslant.debias.people.redacting import holds_a_text_a_record
from unslant.encoders.load import Model, ModelSource
from unslant.encoders.protocol import (
    QUERY,
    ROLES,
    Encoder,
    checked_vectors,
    encoder_identity,
    for_role,
    prefix_of,
)
from unslant.encoders.window import reporting_cuts

if TYPE_CHECKING:
    import pyarrow as pa


_ROWS = 2048
REDACTED_COLUMN = "redacted_text"


def embed_file(
    model: Model,
    texts: StrPath,
    out: StrPath,
    *,
    eraser: StrPath | Eraser | None = None,
    same_model: bool = False,
    column: str | None = None,
    vector_column: str = "embedding",
    role: str | None = None,
    redact: bool = False,
    dtype: str = "float32",
    shard_format: str = "parquet",
    pooling: str | None = None,
    force: bool = False,
    ray: Ray = False,
    progress: Progress = silent,
    **options: Any,
) -> Written:
    """Write a vector for each line, row or paragraph, in order.

    Args:
        model: As for `ModelSource`.
        texts: A text file, a table or a document; a folder of them; or `-` for standard input.
        out: A file, whose suffix chooses the format, or a folder for a folder's results. All formats but
            .npy keep the other columns.
        eraser: An eraser to apply to each vector, its file, or a folder from `debias_model`.
        same_model: Take the eraser to be this model's, though it was fitted under another name.
        column: The name or number of the column of text, if it has no usual name.
        vector_column: The name of the new column.
        role: "query" or "document", to encode the texts with that prompt, as a search does.
        redact: Encode each document without its subject's identity, as `unslant.redact` writes it. That text
            goes in a new column, `redacted_text`. The other columns stay as they were, names and all.
        dtype: "float32" or "float16".
        shard_format: "parquet" or "npy", for the files of a folder.
        pooling: By default the eraser's if it was fitted on this model, and otherwise the model's own.
        force: Replace earlier results.
        ray: True, or a number of workers, to run on Ray.
        progress: Told of the rows done.
        **options: The others of `ModelSource`, such as `device`, `endpoint` and the prefixes.
    """
    source = ModelSource(model, pooling or "model", **options)
    check_dtype(dtype)
    if role not in (None, *ROLES):
        raise unknown_choice("role", str(role), ROLES)
    if redact and role == QUERY:
        raise UnslantError("`redact=True` is for documents: a query has no subject. Leave it out.")
    if role is None and (source.query_prefix or source.document_prefix):
        raise UnslantError("a prefix is for queries or for documents. Say which these are with `role=`.")
    if f".{shard_format}" not in (PARQUET, NPY):
        raise unknown_choice("format", shard_format, ("parquet", "npy"))
    job = ShardJob(texts, out, SHARD_SUFFIXES, FORMATS, force=force, ray=ray, other_inputs=[model, eraser])
    eraser = None if eraser is None else as_eraser(eraser)
    job.shards = filled_shards(job.shards, partial(_check_texts, column=column))

    encoder = source.load(progress, on_cpu=bool(ray))
    if eraser and not pooling and (own := eraser.pooling_for(encoder.info)):
        source = replace(source, pooling=own)
        encoder = source.load(progress, on_cpu=bool(ray))
    if eraser and encoder.info.width != eraser.width:
        eraser.check_model(encoder)
    elif eraser:
        check_made_by(eraser, encoder.info, "it would get", same_model=same_model)
    if role and all(for_role(encoder, each) is encoder for each in dict.fromkeys((role, *ROLES))):
        warn(
            f"{encoder.info.model} names no prompts, so `role=` changes nothing. If it wants a prefix, "
            f"as e5 and nomic-embed-text do, give `{role}_prefix=`."
        )
    prefix = (role, prefix_of(encoder, role)) if role else ""
    loaded = source if ray else ModelSource(encoder)  # Ray's workers load their own
    embedding = _Embedding(loaded, eraser, column, vector_column, role, dtype, redact)
    made_by = (encoder_identity(encoder), source.backend, eraser and eraser.digest())
    settings = ("embed", *made_by, column, vector_column, prefix, dtype, *["redact"] * redact)
    merge = partial(merge_vectors, vector_column, encoder.info.width)
    return job.run(Work(embedding.start, source.can_use_gpu), settings, merge, progress, f".{shard_format}")


@dataclass(frozen=True)
class _Embedding:
    model: ModelSource
    eraser: Eraser | None
    column: str | None
    vector_column: str
    role: str | None
    dtype: str
    redact: bool

    def start(self) -> Convert:
        encoder = self.model.load()
        return partial(self._convert, for_role(encoder, self.role) if self.role else encoder)

    def _convert(self, encoder: Encoder, source: Path, target: Path, suffix: str, progress: Progress) -> int:
        origin = Origin(asdict(encoder.info), (self.eraser.digest(),) if self.eraser else ())
        with reporting_cuts(display_name(source)):
            return write_vectors(self._batches(encoder, source, suffix, progress), target, suffix, origin)

    def _batches(self, encoder: Encoder, source: Path, suffix: str, progress: Progress) -> Iterator[Batch]:
        done = blank = 0
        progress(f"Reading {display_name(source)}")
        for batch in _text_batches(source, self.column, with_columns=suffix != NPY, redact=self.redact):
            progress("Encoding", done, batch.total)
            if batch.table is not None and self.vector_column in batch.table.schema.names:
                raise UnslantError(
                    f"{display_name(source)} already has a column {self.vector_column!r}. "
                    "Name the new one with `vector_column=`."
                )
            batch = _redacted(batch, display_name(source)) if self.redact else batch
            filled = [at for at, text in enumerate(batch.texts) if text]
            vectors = np.zeros((len(batch.texts), encoder.info.width), dtype=np.float32)
            if filled:
                vectors[filled] = checked_vectors(encoder, [batch.texts[at] for at in filled])
            erased = self.eraser.apply(vectors) if self.eraser else vectors
            yield Batch(in_dtype(erased, self.dtype), batch.table, self.vector_column)
            done, blank = done + len(vectors), blank + len(vectors) - len(filled)
        if blank:
            warn(f"{display_name(source)}: {blank:,} row(s) have no text, and get a vector of zeros.")


@dataclass(frozen=True)
class _TextBatch:
    texts: list[str]  # "" where a row has none
    table: "pa.Table | None"
    total: int  # rows in the whole file


def _redacted(batch: _TextBatch, name: str) -> _TextBatch:
    import pyarrow as pa

    texts, table = [redaction.redact(text).text for text in batch.texts], batch.table
    if table is not None and REDACTED_COLUMN in table.schema.names:
        raise UnslantError(f"{name} already has a column {REDACTED_COLUMN!r}. Rename it, or remove it.")
    table = None if table is None else table.append_column(REDACTED_COLUMN, pa.array(texts, pa.string()))
    return replace(batch, texts=texts, table=table)


def _check_texts(file: Path, column: str | None) -> None:
    """Look at the first rows, to refuse a bad file before the model loads."""
    if is_parquet(file):
        _parquet_column(file, column)
    else:
        next(_text_rows(file, column, blank_lines=False))


def _text_batches(
    file: Path, column: str | None, *, with_columns: bool, redact: bool
) -> Iterator[_TextBatch]:
    """Stream at least one. A text file is read to its end first, so a fault in it costs no encoding."""
    if is_parquet(file):
        parquet = ParquetFile(file)
        name = _parquet_column(file, column)
        top, done = name if name in parquet.schema.names else name.partition(".")[0], 0  # it may be nested
        for table in parquet.tables(_ROWS, None if with_columns else [top]):
            numbered = enumerate(table.select([top]).to_pylist(), start=done + 1)
            texts = [Record(f"row {number}", row, str(file)).text(name) for number, row in numbered]
            done += len(texts)
            yield _TextBatch(texts, table if with_columns else None, parquet.rows)
        return
    rows, total = _text_rows(file, column, blank_lines=not with_columns, redact=redact), 0
    kinds: dict[str, set[type]] = {}
    with _spool(file) as spool:
        while batch := list(islice(rows, _ROWS)):
            note_kinds(kinds, (values for _, values in batch))
            pickle.dump(batch, spool)
            total += len(batch)
        spool.seek(0)
        for _ in range(0, total, _ROWS):
            lines, records = zip(*pickle.load(spool), strict=True)
            yield _TextBatch(list(lines), typed_table(records, kinds) if with_columns else None, total)


@contextmanager
def _spool(file: Path) -> Iterator[IO[bytes]]:
    try:
        with tempfile.TemporaryFile() as spool:
            yield spool
    except OSError as error:
        raise UnslantError(
            f"cannot hold the rows of {display_name(file)} in the temporary folder ({error.strerror}). "
            "Free some space, or name another in TMPDIR."
        ) from error


def _text_rows(
    file: Path, column: str | None, *, blank_lines: bool, redact: bool = False
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Stream each row's text and values. With `blank_lines`, a blank line of plain text is a row."""
    with open_table(file, TEXT_COLUMNS, column, keep_blank=True, ask=True) as table:
        if not table.sample:
            raise EmptyFileError(table.name)
        if table.kind == "lines" and column is not None and format_suffix(file) not in PLAIN_SUFFIXES:
            raise UnslantError(
                f"{table.name} has no header with a column {column!r}. Check `column=`, or leave it out."
            )
        if redact and not holds_a_text_a_record(table):
            warn(
                f"{table.name} reads as one document, but each of its lines is redacted by itself, "
                "so a later line may keep the name. Embed what `unslant redact` prints for it."
            )
        for text, _, record in table.texts(column, TEXT_COLUMNS):
            if text or blank_lines or table.kind == "table":
                yield text, record.values


def _parquet_column(file: Path, column: str | None) -> str:
    if not any("string" in str(field.type) for field in ParquetFile(file).schema):
        raise UnslantError(f"{file} has no column of text. To debias its vectors, run `unslant apply`.")
    with open_table(file) as table:
        return choose_column(table, column)
