"""Silver sentences -> a `Detector` that imitates the authors' model and the cues' patterns."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from unslant.core.vectors import Floats
from unslant.news.scorer.detector import Detector
from unslant.news.scorer.features import Features

_FILTERS = 128
_BATCH = 32
_EPOCHS, _FEWEST_STEPS = 6, 100
_RATE, _WEIGHT_DECAY, _DROPOUT = 3e-3, 0.1, 0.1
_SMOOTHING = 0.05  # silver labels are a model's guesses
_CUE_WEIGHT = 0.1  # each cue's part in the loss, where the label's is 1
_SAMPLE = 1500  # sentences that give the tokens' mean and deviation


def fit_detector(features: Features, is_high: NDArray[np.bool_], seed: int) -> Detector:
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
