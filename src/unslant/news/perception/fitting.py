"""Features and labels -> a `Head`.

The constants were chosen by cross-validation, split by case, on the authors' training sentences.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from unslant.core.vectors import Floats
from unslant.news.perception.head import Features, Head, likeness, opinion

_SILVER_CUE_SCALE = 0.3
_SILVER_PENALTY = 0.2
_NEWTON_STEPS = 30
_DECAY = 0.3
# How much variance each part has in the kernel, where the vectors' is one of _VECTOR_SHARES.
_CUE_SHARE, _LIKENESS_SHARE, _OPINION_SHARE = 0.3, 2.25, 0.3
_VECTOR_SHARES = (1.0, 4.0)
_PENALTIES = (2.0, 4.0, 8.0, 16.0, 32.0)


def fit_silver(features: Features, is_high: NDArray[np.bool_]) -> Floats:
    """Logistic regression by Newton's method. Without both labels there is nothing to learn."""
    joined = features.joined()
    if is_high.all() or not is_high.any():
        return np.zeros(joined.shape[1] + 1)
    mean = joined.mean(axis=0)
    scale = np.concatenate([np.full(features.cues.shape[1], _SILVER_CUE_SCALE), _evenly(features.vectors)])
    inputs = np.hstack([(joined - mean) * scale, np.ones((len(joined), 1))], dtype=np.float32)
    weights = np.zeros(inputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = (1 + np.tanh(inputs @ weights.astype(np.float32) / 2)) / 2
        weighted = inputs * np.sqrt(chance * (1 - chance))[:, None]
        curvature = weighted.T @ weighted + _SILVER_PENALTY * np.eye(len(weights))
        step = np.linalg.solve(curvature, inputs.T @ (chance - is_high) + _SILVER_PENALTY * weights)
        weights -= step
        if np.abs(step).max() < 1e-3:
            break
    slopes = weights[:-1] * scale
    return np.append(slopes, weights[-1] - mean @ slopes)


def fit_head(features: Features, scores: Floats, cases: NDArray[np.int64], silver: Floats) -> Head:
    """Kernel ridge regression, folded into plain weights so that no sentence's vector is kept.

    Each dimension gets the penalty, and the share for the vectors, that best predict a case left out.
    """
    landmarks, landmark_of = np.unique(features.cues, axis=0, return_inverse=True)
    per_cue = np.array([_DECAY * _together(features.cues) ** 2])
    near = likeness(features.cues, landmarks, per_cue)
    voiced = opinion(features, silver)
    cues = _Linear(features.cues, _together(features.cues) * _CUE_SHARE**0.5)
    vectors = _Linear(features.vectors, _evenly(features.vectors))
    opinions = _Linear(voiced, _together(voiced) * _OPINION_SHARE**0.5)
    fixed = cues.kernel + opinions.kernel + _LIKENESS_SHARE * near[:, landmark_of]
    duals, shares = _best_duals(fixed, vectors.kernel, scores - scores.mean(axis=0), cases)
    by_landmark = np.zeros((len(landmarks), scores.shape[1]))
    np.add.at(by_landmark, landmark_of, _LIKENESS_SHARE * duals)
    weights = np.vstack(
        [cues.weights(duals), vectors.weights(duals * shares), by_landmark, opinions.weights(duals)]
    )
    inputs = np.hstack([features.joined(), near, voiced])
    return Head(silver, landmarks, per_cue, weights, scores.mean(axis=0) - inputs.mean(axis=0) @ weights)


class _Linear:
    def __init__(self, values: Floats, scale: Floats | float) -> None:
        scaled = (values - values.mean(axis=0, dtype=np.float64)) * scale
        self.kernel = scaled @ scaled.T
        self._back: Floats = (scaled * scale).T

    def weights(self, duals: Floats) -> Floats:
        return self._back @ duals


def _best_duals(
    fixed: Floats, vectors: Floats, scores: Floats, cases: NDArray[np.int64]
) -> tuple[Floats, Floats]:
    groups = [np.flatnonzero(cases == case) for case in np.unique(cases)]
    best, duals, shares = np.full(scores.shape[1], np.inf), np.zeros_like(scores), np.zeros(scores.shape[1])
    for share, penalty in product(_VECTOR_SHARES, _PENALTIES):
        # The constant term leaves the intercept free.
        inverse = np.linalg.inv(fixed + share * vectors + 100 + penalty * np.eye(len(scores)))
        tried = inverse @ scores
        # A left-out group's errors follow from the one inverse, without fitting again.
        errors = np.vstack([np.linalg.solve(inverse[np.ix_(rows, rows)], tried[rows]) for rows in groups])
        loss = (errors**2).sum(axis=0)
        better = loss < best
        best[better], duals[:, better], shares[better] = loss[better], tried[:, better], share
    return duals, shares


def _together(values: Floats) -> float:
    """The one factor that makes the columns' variances sum to 1."""
    variance = float(values.var(axis=0, dtype=np.float64).sum())
    return variance**-0.5 if variance > 1e-12 else 0.0


def _evenly(values: Floats) -> Floats:
    """A factor per column that makes their variances equal, and sum to 1."""
    deviation = values.std(axis=0, dtype=np.float64) * np.sqrt(values.shape[1])
    scale: Floats = 1 / np.where(deviation > 1e-4, deviation, np.inf)
    return scale
