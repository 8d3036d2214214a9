"""All that the projection methods need to know about any number of sentence tuples, in fixed memory.

The sums are taken in this process, or a shard at a time on Ray's workers.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import partial, reduce
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save

from unslant.core.atomic import write_file
from unslant.core.progress import Progress
from unslant.core.resuming import fingerprint
from unslant.core.shards import keeping_results
from unslant.core.tasks import Convert, Ray, Task, Work, run_tasks
from unslant.core.vectors import Floats
from unslant.debias.people.corpus import SentenceTuple
from unslant.encoders.load import ModelSource
from unslant.encoders.protocol import Encoder, encoder_identity, unit_vectors
from unslant.encoders.window import reporting_cuts

STEP = 128  # tuples in a batch
SHARD_TUPLES = 16 * STEP
# Versions that are closer than this are one text to the model, and differ by rounding alone.
_SAME = 1e-5


@dataclass(frozen=True, eq=False)
class TupleStatistics:
    """Plain sums in double precision, so those of two shards merge with `+`."""

    tuples: int
    group_sums: Floats  # groups x width
    within: Floats  # the scatter of sentences around their own tuple's mean
    spherical: Floats  # the same, with each tuple's differences scaled to length 1
    centres: Floats  # the sum of the outer products of the tuples' means

    @classmethod
    def of(cls, vectors: Floats) -> "TupleStatistics":
        """`vectors` is tuples x groups x width."""
        vectors = np.asarray(vectors, dtype=np.float64)
        means = vectors.mean(axis=1)
        offsets = vectors - means[:, None]
        sizes = np.linalg.norm(offsets, axis=(1, 2), keepdims=True)
        scaled = offsets / np.where(sizes > _SAME, sizes, np.inf)
        return cls(len(vectors), vectors.sum(axis=0), _scatter(offsets), _scatter(scaled), _scatter(means))

    @classmethod
    def empty(cls, groups: int, width: int) -> "TupleStatistics":
        return cls.of(np.empty((0, groups, width)))

    def __add__(self, other: "TupleStatistics") -> "TupleStatistics":
        return TupleStatistics(
            self.tuples + other.tuples,
            self.group_sums + other.group_sums,
            self.within + other.within,
            self.spherical + other.spherical,
            self.centres + other.centres,
        )

    @property
    def groups(self) -> int:
        return len(self.group_sums)

    @property
    def sentences(self) -> int:
        return self.tuples * self.groups

    @property
    def mean(self) -> Floats:
        mean: Floats = self.group_sums.sum(axis=0) / self.sentences
        return mean

    @property
    def group_offsets(self) -> Floats:
        """Each group's mean less the mean of all."""
        return self.group_sums / self.tuples - self.mean

    @property
    def covariance(self) -> Floats:
        return (self.within + self.groups * self.centres) / self.sentences - np.outer(self.mean, self.mean)


def _scatter(vectors: Floats) -> Floats:
    rows = vectors.reshape(-1, vectors.shape[-1])
    return rows.T @ rows


class SplitHalves(NamedTuple):
    """The tuples in two halves, whose agreement tells when more text would change nothing."""

    left: TupleStatistics
    right: TupleStatistics

    def merged(self, other: "SplitHalves") -> "SplitHalves":
        return SplitHalves(self.left + other.left, self.right + other.right)


# (encoder, tuples, whether the caller may stop early) -> the statistics of one run of tuples after another
Summing = Callable[[Encoder, Iterator[SentenceTuple], bool], Iterator[SplitHalves]]


def sum_batches(
    encoder: Encoder, tuples: Iterator[SentenceTuple], _may_stop_early: bool = True
) -> Iterator[SplitHalves]:
    while batch := list(islice(tuples, STEP)):
        vectors = unit_vectors(encoder, list(chain(*batch))).reshape(len(batch), -1, encoder.info.width)
        middle = len(batch) // 2  # alternate tuples would follow the files, which take turns
        yield SplitHalves(TupleStatistics.of(vectors[:middle]), TupleStatistics.of(vectors[middle:]))


_PARTS = [field.name for field in fields(TupleStatistics)]


@contextmanager
def summing_on_ray(model: ModelSource, folder: Path, ray: Ray, progress: Progress) -> Iterator[Summing]:
    """Finished shards stay in `folder` until the block succeeds."""
    from unslant.core.tasks import ray_session

    def summing(
        encoder: Encoder, tuples: Iterator[SentenceTuple], may_stop_early: bool
    ) -> Iterator[SplitHalves]:
        # A fit that stops early must find its batches apart, to stop where one process would.
        size, identity = STEP if may_stop_early else SHARD_TUPLES, (encoder_identity(encoder), model.backend)
        tasks: list[Task] = []
        try:
            while shard := list(islice(tuples, size)):
                progress("Writing shards of sentence tuples", len(tasks))
                result = folder / fingerprint(identity, _PARTS, len(tasks), shard)
                tasks.append(Task(result.with_suffix(".json"), result, result))
                write_file(tasks[-1].source, json.dumps(shard), force=True)
            left = [task for task in tasks if not task.result.is_file()]
            run_tasks(Work(partial(_start, model), model.can_use_gpu), left, ray, progress)
        finally:
            for task in tasks:
                task.source.unlink(missing_ok=True)
        return (_read(task.result) for task in tasks)

    progress("Starting Ray")
    with keeping_results(folder), ray_session():
        yield summing


def _start(model: ModelSource) -> Convert:
    return partial(_sum_shard, model.load())


@reporting_cuts()
def _sum_shard(encoder: Encoder, source: Path, target: Path, _suffix: str, _progress: Progress) -> int:
    tuples = list(map(tuple, json.loads(source.read_bytes())))
    halves = reduce(SplitHalves.merged, sum_batches(encoder, iter(tuples)))
    arrays = {
        f"{at}.{part}": np.asarray(getattr(half, part)) for at, half in enumerate(halves) for part in _PARTS
    }
    target.write_bytes(save(arrays))
    return len(tuples)


def _read(file: Path) -> SplitHalves:
    arrays = load_file(file)
    left, right = ([arrays[f"{at}.{part}"] for part in _PARTS] for at in (0, 1))
    return SplitHalves(*(TupleStatistics(count.item(), *sums) for count, *sums in (left, right)))
