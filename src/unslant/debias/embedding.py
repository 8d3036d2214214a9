"""Files of texts -> files of their vectors, erased if asked, streamed."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, unknown_choice, warn
from unslant.core.files.text import display_name
from unslant.core.files.texts import SHARD_SUFFIXES
from unslant.core.progress import Progress, silent
from unslant.core.shards.finding import filled_shards
from unslant.core.shards.job import ShardJob, Written
from unslant.core.shards.tasks import Convert, Ray, Work
from unslant.core.stored.batch import FORMATS, NPY, PARQUET, Batch, check_dtype, in_dtype
from unslant.core.stored.files import merge_vectors, write_vectors
from unslant.core.stored.origin import Origin
from unslant.core.stored.texts import check_texts, read_text_batches
from unslant.debias.applying import check_made_by
from unslant.debias.eraser import Eraser, as_eraser
from unslant.encoders.endpoint import Endpoint
from unslant.encoders.load import Model, ModelSource
from unslant.encoders.protocol import ROLES, Encoder, checked_vectors, encoder_identity, for_role, prefix_of
from unslant.encoders.runtime import TORCH
from unslant.encoders.window import reporting_cuts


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
    query_prefix: str | None = None,
    document_prefix: str | None = None,
    dtype: str = "float32",
    shard_format: str = "parquet",
    pooling: str | None = None,
    device: str | None = None,
    trust_remote_code: bool = False,
    backend: str = TORCH,
    endpoint: Endpoint | str | None = None,
    force: bool = False,
    ray: Ray = False,
    progress: Progress = silent,
) -> Written:
    """Write a vector for each line or row of a file, or of a folder of them. Parquet keeps the other columns.

    With `role`, texts are encoded as queries or as documents; `query_prefix` and `document_prefix` then
    replace the model's own prompts. `pooling` defaults to the eraser's if it was fitted on this model, and
    otherwise to the model's own. Another model's eraser is refused, unless `same_model` vouches for it.
    """
    check_dtype(dtype)
    if role not in (None, *ROLES):
        raise unknown_choice("role", str(role), ROLES)
    if role is None and (query_prefix or document_prefix):
        raise UnslantError("a prefix is for queries or for documents. Say which these are with --role.")
    if f".{shard_format}" not in (PARQUET, NPY):
        raise unknown_choice("format", shard_format, ("parquet", "npy"))
    job = ShardJob(texts, out, SHARD_SUFFIXES, FORMATS, force=force, ray=ray, other_inputs=[model, eraser])
    eraser = None if eraser is None else as_eraser(eraser)
    job.shards = filled_shards(job.shards, partial(check_texts, column=column))

    source = ModelSource(
        model, pooling or "model", device, trust_remote_code, backend, endpoint, query_prefix, document_prefix
    )
    encoder = source.load(progress, on_cpu=bool(ray))
    if eraser and not pooling and (own := eraser.pooling_for(encoder.info)):
        source = replace(source, pooling=own)
        encoder = source.load(progress, on_cpu=bool(ray))
    if eraser and encoder.info.width != eraser.width:
        eraser.check_model(encoder)
    elif eraser and not same_model:
        check_made_by(eraser, encoder.info, "it would get")
    if role and all(for_role(encoder, each) is encoder for each in dict.fromkeys((role, *ROLES))):
        warn(
            f"{encoder.info.model} names no prompts, so --role changes nothing. If it wants a prefix, "
            f"as e5 and nomic-embed-text do, give --{role}-prefix."
        )
    prefix = (role, prefix_of(encoder, role)) if role else ""
    embedding = _Embedding(
        source if ray else ModelSource(encoder), eraser, column, vector_column, role, dtype
    )
    made_by = (encoder_identity(encoder), backend, eraser and eraser.digest())
    settings = ("embed", *made_by, column, vector_column, prefix, dtype)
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
        for batch in read_text_batches(source, self.column, with_columns=suffix != NPY):
            progress("Encoding", done, batch.total)
            if batch.table is not None and self.vector_column in batch.table.schema.names:
                raise UnslantError(
                    f"{display_name(source)} already has a column {self.vector_column!r}. "
                    "Name the new one with --vector-column."
                )
            filled = [at for at, text in enumerate(batch.texts) if text]
            vectors = np.zeros((len(batch.texts), encoder.info.width), dtype=np.float32)
            if filled:
                vectors[filled] = checked_vectors(encoder, [batch.texts[at] for at in filled])
            erased = self.eraser.apply(vectors) if self.eraser else vectors
            yield Batch(in_dtype(erased, self.dtype), batch.table, self.vector_column)
            done, blank = done + len(vectors), blank + len(vectors) - len(filled)
        if blank:
            warn(f"{display_name(source)}: {blank:,} row(s) have no text, and get a vector of zeros.")
