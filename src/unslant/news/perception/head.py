"""The small model that turns a sentence's features into scores."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from unslant.core.vectors import Floats

_SOFTNESS = 4  # the log-odds at which the opinion is three quarters of the way to its limit


@dataclass(frozen=True)
class Features:
    """A row per sentence."""

    cues: Floats
    vectors: Floats

    def __getitem__(self, rows: NDArray[Any]) -> Self:
        return type(self)(self.cues[rows], self.vectors[rows])

    def joined(self) -> Floats:
        return np.hstack([self.cues, self.vectors], dtype=np.float64)


@dataclass(frozen=True)
class Head:
    """Linear in the features, in their likeness to the landmarks, and in the silver model's opinion."""

    silver: Floats  # a logistic regression on the features; its intercept is last
    landmarks: Floats  # the combinations of cues that were seen in training
    decay: Floats
    weights: Floats  # inputs x dimensions
    bias: Floats

    def predict(self, features: Features) -> Floats:
        inputs = np.hstack(
            [
                features.joined(),
                likeness(features.cues, self.landmarks, self.decay),
                opinion(features, self.silver),
            ]
        )
        return inputs @ self.weights + self.bias


def likeness(cues: Floats, landmarks: Floats, decay: Floats) -> Floats:
    """1 for a landmark with the same cues, and less by a constant factor for each cue that differs."""
    differing = cues @ (1 - landmarks).T + (1 - cues) @ landmarks.T
    return np.exp(-decay * differing.astype(np.float64))


def opinion(features: Features, silver: Floats) -> Floats:
    """One column, from -1 to 1: readers' scores level off where log-odds go on growing."""
    log_odds = features.joined() @ silver[:-1] + silver[-1]
    return np.tanh(log_odds / _SOFTNESS)[:, None]
