"""The bootstrap that every test shares."""

import numpy as np
from scipy.special import ndtri, stdtrit

from unslant.core.vectors import Floats

BOOTSTRAPS = 2_000

Interval = tuple[float, float]


def item_weights(items: int, rng: np.random.Generator) -> Floats:
    """One row per resample, each summing to 1. Row 0 is the data as observed."""
    even = np.full(items, 1 / items)
    return np.vstack([even, rng.multinomial(items, even, size=BOOTSTRAPS) / items])


def interval(values: Floats, items: int | None = None) -> Interval:
    """The 95% percentile interval of a statistic that was computed for each row of `item_weights`.

    A bootstrap of few items has too little spread. Given `items`, the size of the smaller of two samples,
    the interval is widened as Student's t is wider than the normal.
    """
    bounds = np.percentile(values[1:], [2.5, 97.5])
    if items and items > 1:
        factor = np.sqrt(items / (items - 1)) * stdtrit(2 * items - 2, 0.975) / ndtri(0.975)
        bounds = values[0] + factor * (bounds - values[0])
    return float(bounds[0]), float(bounds[1])


def excludes_zero(bounds: Interval) -> bool:
    return bounds[0] > 0 or bounds[1] < 0


def centred_interval(values: Floats) -> Interval:
    """`interval` for a mean of absolutes, which resampling inflates: moved back onto the observed value."""
    low, high = interval(values - values[1:].mean() + values[0])
    return max(0.0, low), high
