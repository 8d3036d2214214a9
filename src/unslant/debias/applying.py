"""Stored vectors -> erased ones, streamed, and without torch."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.files.table_formats import JSON_SUFFIXES
from unslant.core.files.text import format_suffix
from unslant.core.files.vector_batches import (
    CSV,
    FORMATS,
    NPY,
    PARQUET,
    TSV,
    Batch,
    Buffers,
    Origin,
    check_dtype,
    check_fits,
    convert,
)
from unslant.core.files.vectors import VectorFile, merge_vectors, open_vectors, write_vectors
from unslant.core.progress import Progress, silent
from unslant.core.shards import ShardJob, Written, filled_shards
from unslant.core.tasks import Ray, Work
from unslant.core.threads import map_ahead, thread_count
from unslant.core.vectors import Floats
from unslant.debias.eraser import Eraser, as_eraser
from unslant.encoders.protocol import ModelInfo

_DUMPS = (*JSON_SUFFIXES, CSV, TSV)
_MOST_THREADS = 3  # with more, the disk is the limit
_CACHED_NUMBERS = 1 << 17  # so that every pass over them stays in a core's own cache
_SAMPLE_ROWS = 256


def apply_eraser(
    eraser: StrPath | Eraser,
    vectors: StrPath,
    out: StrPath,
    *,
    column: str | None = None,
    dtype: str | None = None,
    normalize: bool | None = None,
    same_model: bool = False,
    force: bool = False,
    ray: Ray = False,
    progress: Progress = silent,
) -> Written:
    """Erase stored vectors. Rows and other columns stay.

    Args:
        eraser: An eraser, its file, or a folder from `debias_model`.
        vectors: A .npy, Parquet, JSON Lines, CSV or TSV file, or a folder of them.
        out: A file, whose suffix chooses the format, or a folder for a folder's results.
        column: The column of vectors, if several have the eraser's width. In JSON it may be a path, `a.b`.
        dtype: `float32` or `float16`, instead of the input's.
        normalize: Whether to scale the results to length 1; by default, unless the model ranks by length.
        same_model: Take vectors that are recorded as another model's to be those of the eraser's.
        force: Replace earlier results.
        ray: True, or a number of workers, to run on Ray.
        progress: Told of the rows done.
    """
    check_dtype(dtype)
    reads, writes = (NPY, PARQUET, ".pq", ".parq", *_DUMPS), tuple(dict.fromkeys((*FORMATS, *_DUMPS)))
    job = ShardJob(vectors, out, reads, writes, force=force, ray=ray, other_inputs=[eraser])
    eraser = as_eraser(eraser)
    normalize = not eraser.keeps_length if normalize is None else normalize
    erasing = _Erasing(eraser, column, dtype, normalize, same_model)
    job.shards = filled_shards(_without_side_files(job.shards, erasing), erasing.check)
    settings = ("apply", erasing.eraser.digest(), column, dtype, normalize)
    merge = partial(merge_vectors, column, erasing.eraser.width)
    return job.run(Work(lambda: erasing.convert), settings, merge, progress)


def check_made_by(eraser: Eraser, made: ModelInfo, subject: str, *, same_model: bool) -> None:
    """Refuse the vectors of `made` unless `eraser` was fitted on them. `subject` is as in "a.npy holds"."""
    own = eraser.model
    if eraser.came_with(made):
        raise UnslantError(
            f"the eraser is for {own.model}, but {subject} vectors of {made.model}, which was tuned from it. "
            "They need no eraser: use them as they are."
        )
    if same_model:
        return
    if not eraser.was_fitted_on(made):
        other = "another version of it" if made.model == own.model else made.model
    elif pooling := eraser.pooling_for(made):
        other = f"it with pooling {made.pooling!r}, not {pooling!r}"
    else:
        return
    raise UnslantError(
        f"the eraser is for {own.model}, but {subject} vectors of {other}. "
        "Fit one on the model that makes them. If the two give the same vectors, add `same_model=True`."
    )


@dataclass(frozen=True)
class _Erasing:
    eraser: Eraser
    column: str | None
    dtype: str | None
    normalize: bool
    same_model: bool

    def open(self, file: Path) -> VectorFile:
        stored, model = open_vectors(file, self.column, self.eraser.width), self.eraser.model
        if stored.width != model.width:
            raise UnslantError(
                f"{file} holds vectors of {stored.width} numbers, but the eraser is for {model.model}, "
                f"whose vectors have {model.width}. Fit one on the model that made them."
            )
        return stored

    def check(self, file: Path) -> None:
        """Refuse vectors that the eraser is not for. Those with nothing to remove have been erased."""
        stored = self.open(file)
        with closing(stored.batches(NPY)) as batches:
            first = next(batches).vectors
        spread = first[:: max(1, len(first) // _SAMPLE_ROWS)].astype(np.float64)
        rows = spread[spread.any(axis=1) & np.isfinite(spread).all(axis=1)]
        removed = np.linalg.norm(rows @ self.eraser.readers.T @ self.eraser.directions, axis=1)
        # The wider bound allows for float16. A vector is within it by chance, but not four different ones.
        bound = 3e-4 if len({row.tobytes() for row in rows}) > 3 else 3e-7
        if len(rows) and (removed < bound * np.linalg.norm(rows, axis=1)).all():
            raise _erased_already(file)
        self._check_origin(file, stored.origin)

    def convert(self, source: Path, target: Path, suffix: str, progress: Progress) -> int:
        stored = self.open(source)
        origin = replace(stored.origin, erasers=(*stored.origin.erasers, self.eraser.digest()))
        if suffix == NPY and stored.has_other_columns:
            warn(f"a .npy file holds the vectors alone. To keep the other columns, write {PARQUET}.")
        threads = min(thread_count(), _MOST_THREADS)
        erase = partial(self._erase, source, Buffers())
        erased = map_ahead(erase, _numbered(stored, suffix, progress), threads)
        # The idle threads of BLAS would spin on the cores that ours need.
        with threadpool_limits(1, "blas"), closing(erased):
            return write_vectors(erased, target, suffix, origin, like=stored)

    def _check_origin(self, file: Path, origin: Origin) -> None:
        if self.eraser.digest() in origin.erasers:
            raise _erased_already(file)
        if not set(origin.erasers) <= set(self.eraser.earlier_erasers):
            raise UnslantError(
                f"{file} has been through another eraser, and this one could bring back what that removed. "
                "Fit one eraser for all the attributes, and apply it to the original vectors."
            )
        if origin.model:
            check_made_by(self.eraser, ModelInfo(**origin.model), f"{file} holds", same_model=self.same_model)

    def _erase(self, file: Path, buffers: Buffers, placed: tuple[int, Batch]) -> Batch:
        earlier, batch = placed
        vectors, step = batch.vectors, max(1, _CACHED_NUMBERS // self.eraser.width)
        dtype, precision = self.dtype or vectors.dtype, np.promote_types(vectors.dtype, np.float32)
        out = (
            vectors
            if vectors.flags.writeable and vectors.dtype == dtype
            else buffers.array(vectors.shape, dtype)
        )
        scratch = buffers.array((step, vectors.shape[1]), precision)
        for start in range(0, len(vectors), step):
            rows, result = vectors[start : start + step], out[start : start + step]
            exact: Floats = result if result.dtype == precision else scratch[: len(rows)]
            try:
                self.eraser.erase_into(
                    rows if rows.dtype == precision else convert(rows, exact), exact, self.normalize
                )
            except UnslantError as error:
                row = earlier + start + int(np.isfinite(exact).all(axis=1).argmin()) + 1
                raise UnslantError(f"{file}, row {row}: {error}") from error
            if exact is not result:
                convert(exact, result)
                if not self.normalize:
                    check_fits(result)
        return replace(batch, vectors=out)


def _numbered(stored: VectorFile, suffix: str, progress: Progress) -> Iterator[tuple[int, Batch]]:
    done = 0
    for batch in stored.batches(suffix):
        progress("Erasing", done, stored.rows)
        yield done, batch
        done += len(batch.vectors)


def _without_side_files(shards: list[Path], erasing: _Erasing) -> list[Path]:
    """Beside arrays or Parquet, a text file with no vectors holds their ids or settings."""
    if all(format_suffix(shard) in _DUMPS for shard in shards):
        return shards
    kept, width = [], erasing.eraser.width
    for shard in shards:
        try:
            if format_suffix(shard) in _DUMPS and open_vectors(shard, erasing.column, width).width != width:
                raise UnslantError("its lists of numbers are not the model's vectors.")
            kept.append(shard)
        except UnslantError as error:
            warn(f"left out {shard.name}: {error}")
    return kept


def _erased_already(file: Path) -> UnslantError:
    return UnslantError(f"{file} holds vectors that are erased already. Use them as they are.")
