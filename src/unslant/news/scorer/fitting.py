"""Features and labels -> a `Head`.

The constants were chosen by cross-validation, split by case, on the authors' training sentences.
"""

import numpy as np
from numpy.typing import NDArray

from unslant.core.vectors import Floats
from unslant.news.scorer.detector import Detector
from unslant.news.scorer.features import Features
from unslant.news.scorer.head import Head, consult, likeness

_DECAY = 0.3
# How much variance each part has in the kernel.
_CUE_SHARE, _VECTOR_SHARE, _LIKENESS_SHARE, _OPINION_SHARE = 0.3, 2.0, 2.25, 0.3
_PENALTIES = (2.0, 4.0, 8.0, 16.0, 32.0)


def fit_head(features: Features, scores: Floats, cases: NDArray[np.int64], detector: Detector | None) -> Head:
    """Kernel ridge regression, folded into plain weights so that no sentence's vector is kept."""
    found, voiced = consult(detector, features)
    landmarks, landmark_of = np.unique(found, axis=0, return_inverse=True)
    decay = np.array([_DECAY * _together(found) ** 2])
    near = likeness(found, landmarks, decay)
    cues = _Linear(found, _together(found) * _CUE_SHARE**0.5)
    vectors = _Linear(features.vectors, _evenly(features.vectors) * _VECTOR_SHARE**0.5)
    opinion = _Linear(voiced, _together(voiced) * _OPINION_SHARE**0.5)
    kernel = cues.kernel + vectors.kernel + _LIKENESS_SHARE * near[:, landmark_of] + opinion.kernel
    duals = _best_duals(kernel, scores - scores.mean(axis=0), cases)
    by_landmark = np.zeros((len(landmarks), scores.shape[1]))
    np.add.at(by_landmark, landmark_of, _LIKENESS_SHARE * duals)
    weights = np.vstack([cues.weights(duals), vectors.weights(duals), by_landmark, opinion.weights(duals)])
    inputs = np.hstack([found, features.vectors, near, voiced])
    return Head(detector, landmarks, decay, weights, scores.mean(axis=0) - inputs.mean(axis=0) @ weights)


class _Linear:
    def __init__(self, values: Floats, scale: Floats | float) -> None:
        scaled = (values - values.mean(axis=0, dtype=np.float64)) * scale
        self.kernel = scaled @ scaled.T
        self._back: Floats = (scaled * scale).T

    def weights(self, duals: Floats) -> Floats:
        return self._back @ duals


def _best_duals(kernel: Floats, scores: Floats, cases: NDArray[np.int64]) -> Floats:
    """Each dimension gets the penalty that best predicts a case left out."""
    groups = [np.flatnonzero(cases == case) for case in np.unique(cases)]
    best, duals = np.full(scores.shape[1], np.inf), np.zeros_like(scores)
    for penalty in _PENALTIES:
        # The constant term leaves the intercept free.
        inverse = np.linalg.inv(kernel + 100 + penalty * np.eye(len(scores)))
        tried = inverse @ scores
        # A left-out group's errors follow from the one inverse, without fitting again.
        errors = np.vstack([np.linalg.solve(inverse[np.ix_(rows, rows)], tried[rows]) for rows in groups])
        loss = (errors**2).sum(axis=0)
        better = loss < best
        best[better], duals[:, better] = loss[better], tried[:, better]
    return duals


def _together(values: Floats) -> float:
    """The one factor that makes the columns' variances sum to 1."""
    variance = float(values.var(axis=0, dtype=np.float64).sum())
    return variance**-0.5 if variance > 1e-12 else 0.0


def _evenly(values: Floats) -> Floats:
    """A factor per column that makes their variances equal, and sum to 1."""
    deviation = values.std(axis=0, dtype=np.float64) * np.sqrt(values.shape[1])
    scale: Floats = 1 / np.where(deviation > 1e-4, deviation, np.inf)
    return scale
