"""Stored vectors -> erased ones, streamed, and without torch."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.progress import Progress, silent
from unslant.core.shards.job import ShardJob, Written
from unslant.core.shards.tasks import Ray, Work
from unslant.core.stored.batch import NPY, PARQUET, Batch, check_dtype, in_dtype
from unslant.core.stored.files import VectorFile, merge_vectors, open_vectors, write_vectors
from unslant.core.threads import map_ahead, thread_count
from unslant.debias.eraser import Eraser, as_eraser

_MOST_THREADS = 3  # with more, the disk is the limit


def apply_eraser(
    eraser: StrPath | Eraser,
    vectors: StrPath,
    out: StrPath,
    *,
    column: str | None = None,
    dtype: str | None = None,
    normalize: bool = True,
    force: bool = False,
    ray: Ray = False,
    progress: Progress = silent,
) -> Written:
    """Erase the vectors of a .npy or Parquet file, or of a folder of them. Rows and other columns stay."""
    check_dtype(dtype)
    reads = (NPY, PARQUET, ".pq", ".parq")
    job = ShardJob(vectors, out, reads, (PARQUET, NPY), force=force, ray=ray, other_inputs=[eraser])
    erasing = _Erasing(as_eraser(eraser), column, dtype, normalize)
    for shard in job.shards:
        erasing.open(shard)
    settings = ("apply", erasing.eraser.digest(), column, dtype, normalize)
    merge = partial(merge_vectors, column, erasing.eraser.width)
    return job.run(Work(lambda: erasing.convert), settings, merge, progress)


@dataclass(frozen=True)
class _Erasing:
    eraser: Eraser
    column: str | None
    dtype: str | None
    normalize: bool

    def open(self, file: Path) -> VectorFile:
        stored, model = open_vectors(file, self.column, self.eraser.width), self.eraser.model
        if stored.width != model.width:
            raise UnslantError(
                f"{file} holds vectors of {stored.width} numbers, but the eraser is for {model.model}, "
                f"whose vectors have {model.width}. Fit one on the model that made them."
            )
        return stored

    def convert(self, source: Path, target: Path, suffix: str, progress: Progress) -> int:
        stored = self.open(source)
        threads = min(thread_count(), _MOST_THREADS)
        erased = map_ahead(partial(self._erase, source), self._read(stored, suffix, progress), threads)
        with threadpool_limits(1, "blas"):  # its idle threads would spin on the cores that ours need
            return write_vectors(erased, target, suffix, like=stored)

    def _read(self, stored: VectorFile, suffix: str, progress: Progress) -> Iterator[tuple[int, Batch]]:
        done = 0
        for batch in stored.batches():
            progress("Erasing", done, stored.rows)
            if not done and suffix == NPY and batch.table is not None and batch.table.num_columns > 1:
                warn(f"a .npy file holds the vectors alone. To keep the other columns, write {PARQUET}.")
            yield done, batch
            done += len(batch.vectors)

    def _erase(self, file: Path, placed: tuple[int, Batch]) -> Batch:
        earlier, batch = placed
        try:
            erased = self.eraser.apply(batch.vectors, normalize=self.normalize)
        except UnslantError as error:
            row = earlier + int(np.isfinite(batch.vectors).all(axis=1).argmin()) + 1
            raise UnslantError(f"{file}, row {row}: {error}") from error
        return replace(batch, vectors=in_dtype(erased, self.dtype))
