"""The small model that turns a sentence's features into scores."""

from dataclasses import dataclass

import numpy as np

from unslant.core.vectors import Floats
from unslant.news.scorer.detector import Detector
from unslant.news.scorer.features import Features

_SOFTNESS = 3  # the log-odds at which the opinion is three quarters of the way to its limit


@dataclass(frozen=True)
class Head:
    """Linear in the cues, the vector, the cues' likeness to the landmarks, and the detector's opinion."""

    detector: Detector | None  # there is none without silver labels
    landmarks: Floats  # the combinations of cues that were seen in training
    decay: Floats
    weights: Floats  # inputs x dimensions
    bias: Floats

    def predict(self, features: Features) -> Floats:
        cues, opinion = consult(self.detector, features)
        inputs = np.hstack([cues, features.vectors, likeness(cues, self.landmarks, self.decay), opinion])
        return inputs @ self.weights + self.bias


def consult(detector: Detector | None, features: Features) -> tuple[Floats, Floats]:
    """The cues, with pattern and detector given an equal say; and its opinion of blame, from -1 to 1."""
    if detector is None:
        return features.cues.astype(np.float64), np.zeros((len(features.cues), 1))
    log_odds = detector.log_odds(features.tokens)
    chances = (1 + np.tanh(log_odds[:, 1:] / 2)) / 2
    # Readers' scores level off where log-odds go on growing.
    return (features.cues + chances) / 2, np.tanh(log_odds[:, :1] / _SOFTNESS)


def likeness(cues: Floats, landmarks: Floats, decay: Floats) -> Floats:
    """1 for a landmark with the same cues, and less by a constant factor for each cue that differs."""
    differing = (cues**2).sum(axis=1)[:, None] + (landmarks**2).sum(axis=1) - 2 * cues @ landmarks.T
    alike: Floats = np.exp(-decay * differing)
    return alike
