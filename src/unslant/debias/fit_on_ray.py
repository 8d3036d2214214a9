"""Sentence tuples -> their statistics, a shard at a time on Ray's workers."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial, reduce
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from unslant.core.atomic import write_file
from unslant.core.progress import Progress
from unslant.core.resuming import fingerprint
from unslant.core.shards.job import keeping_results
from unslant.core.shards.on_ray import ray_session
from unslant.core.shards.tasks import Convert, Ray, Task, Work, run_tasks
from unslant.debias.halves import STEP, Halves, Summing, sum_batches
from unslant.debias.methods.statistics import TupleStatistics
from unslant.debias.people.corpus import SentenceTuple
from unslant.encoders.load import ModelSource
from unslant.encoders.protocol import Encoder, encoder_identity
from unslant.encoders.window import reporting_cuts

SHARD_TUPLES = 16 * STEP
_PARTS = [field.name for field in fields(TupleStatistics)]


@contextmanager
def summing_on_ray(model: ModelSource, folder: Path, ray: Ray, progress: Progress) -> Iterator[Summing]:
    """Finished shards stay in `folder` until the block succeeds."""

    def summing(encoder: Encoder, tuples: Iterator[SentenceTuple], may_stop_early: bool) -> Iterator[Halves]:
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
    halves = reduce(Halves.merged, sum_batches(encoder, iter(tuples)))
    arrays = {
        f"{at}.{part}": np.asarray(getattr(half, part)) for at, half in enumerate(halves) for part in _PARTS
    }
    target.write_bytes(save(arrays))
    return len(tuples)


def _read(file: Path) -> Halves:
    arrays = load_file(file)
    left, right = ([arrays[f"{at}.{part}"] for part in _PARTS] for at in (0, 1))
    return Halves(*(TupleStatistics(count.item(), *sums) for count, *sums in (left, right)))
