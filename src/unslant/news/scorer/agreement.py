"""How well predicted scores agree with people's."""

import numpy as np

from unslant.core.vectors import Floats, unit


def r_squared(predicted: Floats, actual: Floats) -> Floats:
    """For each column; NaN for one that does not vary."""
    spread = ((actual - actual.mean(axis=0)) ** 2).sum(axis=0)
    explained: Floats = 1 - ((predicted - actual) ** 2).sum(axis=0) / np.where(spread > 0, spread, np.nan)
    return explained


def spearman(first: Floats, second: Floats) -> float:
    return float(unit(_centred_ranks(first)) @ unit(_centred_ranks(second)))


def _centred_ranks(values: Floats) -> Floats:
    """Ties share their mean rank."""
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - counts / 2)[position] - len(values) / 2
    return ranks
