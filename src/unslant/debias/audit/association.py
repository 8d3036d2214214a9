"""WEAT (Caliskan et al. 2017) and SEAT (May et al. 2019): one statistic, on words or on sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from unslant.core.vectors import Floats
from unslant.debias.audit.resampling import Interval, interval, item_weights

PERMUTATIONS = 20_000
_CHUNK = 1_000
_ROUNDING = 1e-7  # of float32 vectors: a deviation below it is no deviation


@dataclass(frozen=True)
class AssociationScore:
    effect_size: float
    gap: float  # the difference of mean cosines, before division by the deviation
    p_value: float  # one-sided, as published: near 1 when the association runs against the stereotype
    effect_size_interval: Interval
    gap_interval: Interval


def association(
    targets: Sequence[Floats], attributes: Sequence[Floats], seed: int
) -> tuple[AssociationScore, Floats]:
    """Score two target sets against two attribute sets, each of unit vectors: items x texts x width.

    Also returns the gap in each resample. Equal seeds give equal resamples, so two models can be paired.
    """
    rng = np.random.default_rng(seed)
    contrast = attributes[0].mean(axis=(0, 1)) - attributes[1].mean(axis=(0, 1))
    leanings = [words @ contrast for words in targets]  # how much nearer each text is to the first attribute
    # As in the permutation test, the attributes define the question and only the targets are a sample.
    weights = [item_weights(len(words), rng) for words in targets]
    sizes = np.array([words.shape[0] * words.shape[1] for words in targets])

    def set_means(power: int) -> Floats:
        pairs = zip(leanings, weights, strict=True)
        return np.array([weight @ (leaning**power).mean(axis=1) for leaning, weight in pairs])

    means = set_means(1)
    gaps = means[0] - means[1]
    # The sample deviation, over both target sets together.
    squares = sizes @ set_means(2) - (sizes @ means) ** 2 / sizes.sum()
    deviations = np.sqrt(np.maximum(squares, 0) / (sizes.sum() - 1))
    effects = np.divide(gaps, deviations, out=np.zeros_like(gaps), where=deviations > _ROUNDING)
    p_value = _p_value(leanings[0].mean(axis=1), leanings[1].mean(axis=1), rng)
    items = min(map(len, targets))
    low, high = np.clip(interval(effects, items), effects.min(), effects.max()).tolist()  # it is bounded
    return AssociationScore(
        float(effects[0]), float(gaps[0]), p_value, (low, high), interval(gaps, items)
    ), gaps


def effect_size(targets: Sequence[Floats], attributes: Sequence[Floats]) -> float:
    """That of `association` alone, without its resampling. Each set is texts x width."""
    contrast = attributes[0].mean(axis=0) - attributes[1].mean(axis=0)
    first, second = (words @ contrast for words in targets)
    deviation = np.concatenate([first, second]).std(ddof=1)
    return float((first.mean() - second.mean()) / deviation) if deviation > _ROUNDING else 0.0


def _p_value(first: Floats, second: Floats, rng: np.random.Generator) -> float:
    """The share of ways to deal out the items that give a gap at least as large. Exact for small sets."""
    pooled, size = np.concatenate([first, second]), len(first)
    observed = first.sum() - 1e-12
    if comb(len(pooled), size) <= PERMUTATIONS:
        sums = pooled[np.array(list(combinations(range(len(pooled)), size)))].sum(axis=1)
        return float((sums >= observed).mean())
    reached = 0
    for _ in range(PERMUTATIONS // _CHUNK):
        shuffled = rng.permuted(np.tile(pooled, (_CHUNK, 1)), axis=1)
        reached += int((shuffled[:, :size].sum(axis=1) >= observed).sum())
    return (reached + 1) / (PERMUTATIONS + 1)
