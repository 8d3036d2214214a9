"""Fits a scorer's head to readers' scores, and its detector to silver labels.

The constants were chosen by cross-validation, split by case, on the authors' training sentences.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from unslant.core.vectors import Floats
from unslant.news.scorer.weights import Detector, Features, Head, detect, likeness

_DECAY = 0.3
# How much variance each part has in the kernel.
_CUE_SHARE, _VECTOR_SHARE, _LIKENESS_SHARE, _OPINION_SHARE = 0.3, 2.0, 2.25, 0.3
_PENALTIES = (2.0, 4.0, 8.0, 16.0, 32.0)

_FILTERS = 128
_BATCH = 32
_EPOCHS, _FEWEST_STEPS = 6, 100
_RATE, _WEIGHT_DECAY, _DROPOUT = 3e-3, 0.1, 0.1
_SMOOTHING = 0.05  # silver labels are a model's guesses
_CUE_WEIGHT = 0.1  # each cue's part in the loss, where the label's is 1
_SAMPLE = 1500  # sentences that give the tokens' mean and deviation


def fit_head(features: Features, scores: Floats, cases: NDArray[np.int64], detector: Detector | None) -> Head:
    """Fit a kernel ridge regression, folded into plain weights so that no sentence's vector is kept."""
    found, blame = detect(detector, features)
    landmarks, landmark_of = np.unique(found, axis=0, return_inverse=True)
    decay = np.array([_DECAY * _together(found) ** 2])
    near = likeness(found, landmarks, decay)
    cues = _Linear(found, _together(found) * _CUE_SHARE**0.5)
    vectors = _Linear(features.vectors, _evenly(features.vectors) * _VECTOR_SHARE**0.5)
    opinion = _Linear(blame, _together(blame) * _OPINION_SHARE**0.5)
    kernel = cues.kernel + vectors.kernel + _LIKENESS_SHARE * near[:, landmark_of] + opinion.kernel
    duals = _best_duals(kernel, scores - scores.mean(axis=0), cases)
    by_landmark = np.zeros((len(landmarks), scores.shape[1]))
    np.add.at(by_landmark, landmark_of, _LIKENESS_SHARE * duals)
    weights = np.vstack([cues.weights(duals), vectors.weights(duals), by_landmark, opinion.weights(duals)])
    inputs = np.hstack([found, features.vectors, near, blame])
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
    """Find the one factor that makes the columns' variances sum to 1."""
    variance = float(values.var(axis=0, dtype=np.float64).sum())
    return variance**-0.5 if variance > 1e-12 else 0.0


def _evenly(values: Floats) -> Floats:
    """Find a factor per column that makes their variances equal, and sum to 1."""
    deviation = values.std(axis=0, dtype=np.float64) * np.sqrt(values.shape[1])
    scale: Floats = 1 / np.where(deviation > 1e-4, deviation, np.inf)
    return scale


def fit_detector(features: Features, is_high: NDArray[np.bool_], seed: int) -> Detector:
    """Train a detector to imitate the authors' model and the cues' patterns."""
    generator = torch.Generator().manual_seed(seed)
    sample = np.vstack(features.tokens[:: 1 + len(is_high) // _SAMPLE], dtype=np.float32)
    mean, scale = torch.from_numpy(sample.mean(axis=0)), torch.from_numpy(1 / (sample.std(axis=0) + 1e-3))
    labels = np.where(is_high, 1 - _SMOOTHING, _SMOOTHING)
    targets = torch.tensor(np.column_stack([labels, features.cues]), dtype=torch.float32)
    importance = torch.tensor([1.0] + [_CUE_WEIGHT] * features.cues.shape[1])

    filters = _random(len(mean), _FILTERS, generator)
    outputs = _random(_FILTERS, len(importance), generator)
    thresholds, offsets = (torch.zeros(size, requires_grad=True) for size in outputs.shape)
    by_length = sorted(range(len(is_high)), key=lambda row: len(features.tokens[row]))
    batches = [by_length[start : start + _BATCH] for start in range(0, len(by_length), _BATCH)]
    epochs = max(_EPOCHS, _FEWEST_STEPS // len(batches))
    optimizer = torch.optim.AdamW([filters, thresholds, outputs, offsets], weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, epochs * len(batches), pct_start=0.1)
    for _ in range(epochs):
        for batch in torch.randperm(len(batches), generator=generator).tolist():
            rows = batches[batch]
            tokens = _padded([features.tokens[row] for row in rows]).sub_(mean).mul_(scale)
            responses = (tokens @ filters).max(dim=1).values + thresholds
            kept = torch.rand(responses.shape, generator=generator) > _DROPOUT
            odds = (responses * kept / (1 - _DROPOUT)) @ outputs + offsets
            losses = functional.binary_cross_entropy_with_logits(odds, targets[rows], reduction="none")
            optimizer.zero_grad()
            torch.autograd.backward(losses.mean(dim=0) @ importance)
            optimizer.step()
            schedule.step()
    with torch.no_grad():  # the standardising of tokens folds into the weights
        scaled = filters * scale[:, None]
        shifted = (thresholds - mean @ scaled) @ outputs + offsets
    return Detector(scaled.numpy(), outputs.detach().numpy(), shifted.numpy())


def _random(inputs: int, outputs: int, generator: torch.Generator) -> torch.Tensor:
    start: torch.Tensor = torch.randn(inputs, outputs, generator=generator) / (3 * inputs) ** 0.5
    return start.requires_grad_()


def _padded(sentences: list[Floats]) -> torch.Tensor:
    """Repeating a sentence's last token changes no maximum, so no mask is needed."""
    positions = np.arange(max(map(len, sentences)))
    rows = [tokens.take(positions, axis=0, mode="clip") for tokens in sentences]
    return torch.from_numpy(np.stack(rows)).float()
