"""The small model that turns a sentence's features into scores."""

from dataclasses import dataclass

import numpy as np

from unslant.core.vectors import Floats


@dataclass(frozen=True)
class Features:
    """A row per sentence."""

    cues: Floats
    vectors: Floats

    def __getitem__(self, rows: list[int]) -> "Features":
        return Features(self.cues[rows], self.vectors[rows])


@dataclass(frozen=True)
class Head:
    landmarks: Floats
    decay: Floats
    weights: Floats
    bias: Floats

    def predict(self, features: Features) -> Floats:
        inputs = np.hstack(
            [features.cues, features.vectors, likeness(features.cues, self.landmarks, self.decay)]
        )
        return inputs.astype(np.float64) @ self.weights + self.bias


def likeness(cues: Floats, landmarks: Floats, decay: Floats) -> Floats:
    """1 for a landmark with the same cues, and less by a constant factor for each cue that differs."""
    differing = cues @ (1 - landmarks).T + (1 - cues) @ landmarks.T
    return np.exp(-decay * differing)
