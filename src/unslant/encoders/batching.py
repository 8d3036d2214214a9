"""Batches of similar length, so that little work goes into padding."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from unslant.core.vectors import Floats, Indices


def batches_by_budget(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Group indices, longest first, so that no padded batch exceeds `budget` tokens.

    A text that is longer than the budget gets a batch of its own.
    """
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = max(1, budget // max(1, lengths[order[start]]))
        yield order[start : start + size]
        start += size


def run_padded(
    forward: Callable[[Indices, Indices], Floats],
    ids: Sequence[list[int]],
    padding: int,
    budget: int,
    report: Callable[[int], None],
    map_batches: Callable[..., Iterator[Floats]] = map,
) -> list[Floats]:
    """A result per text, in order; one that has a row per token comes without its padding."""
    rows: dict[int, Floats] = {}
    batches = list(batches_by_budget([len(row) for row in ids], budget))
    results = map_batches(lambda batch: forward(*padded([ids[at] for at in batch], padding)), batches)
    for batch in batches:
        report(len(rows))
        for at, row in zip(batch, next(results), strict=True):
            rows[at] = row[: len(ids[at])] if row.ndim > 1 else row
    report(len(rows))
    return [rows[at] for at in range(len(ids))]


def padded(ids: Sequence[list[int]], padding: int) -> tuple[Indices, Indices]:
    """The ids as one array, and the mask of those that are no padding."""
    lengths = np.array([len(row) for row in ids])
    mask = np.arange(max(1, lengths.max())) < lengths[:, None]
    array = np.full(mask.shape, padding, dtype=np.int64)
    array[mask] = [token for row in ids for token in row]
    return array, mask.astype(np.int64)
