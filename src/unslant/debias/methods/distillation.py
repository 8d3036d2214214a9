"""Counterfactual distillation: the copy of a model that is trained, and where its vectors should go."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from unslant.core.resuming import restore_training, training_state
from unslant.core.savefile import Arrays
from unslant.core.vectors import Floats, unit
from unslant.debias.methods.tuning_texts import Batch
from unslant.encoders.protocol import Encoder, checked_vectors
from unslant.encoders.runtime import batches_by_budget, token_budget
from unslant.encoders.transformer import TransformerEncoder, vectors_with_gradients

_DIFFERENCE = 8.0  # the weight of differences between a text's versions, beside 1 for their mean
_LEANING = 8.0  # and of a neutral text's leaning along the groups' directions


@dataclass(frozen=True)
class Objective:
    """A text's versions all go to their original mean, less the groups' directions; a neutral text stays.

    Only where the group is a text's topic do the versions keep a share of their distance, and only
    along those directions. No other text leans that way, so no neutral query can see it.
    """

    teacher: Encoder
    directions: Floats  # orthonormal rows
    keep_topic: float

    def targets(self, batch: Batch) -> Floats:
        """For `batch.texts`, at the teacher's own lengths."""
        vectors = checked_vectors(self.teacher, batch.texts)
        lengths, vectors = np.linalg.norm(vectors, axis=1, keepdims=True), unit(vectors)
        split, shape = len(vectors) - len(batch.neutral), (len(batch.tuples), -1, vectors.shape[1])
        versions = vectors[:split].reshape(shape)
        means = versions.mean(axis=1, keepdims=True)
        shares = self.keep_topic * np.array([template.is_topical for template in batch.tuples])
        grouped = unit(means - self._along(means)) + shares[:, None, None] * self._along(versions - means)
        grouped = unit(grouped) * lengths[:split].reshape(len(versions), -1, 1).mean(axis=1, keepdims=True)
        neutral = unit(vectors[split:] - self._along(vectors[split:])) * lengths[split:]
        return np.vstack([grouped.reshape(split, -1), neutral])

    def loss(self, batch: Batch, vectors: torch.Tensor, targets: Floats) -> torch.Tensor:
        wanted = vectors.new_tensor(targets)
        errors = (vectors - wanted) / wanted.norm(dim=1, keepdim=True).clamp_min(1e-9)
        split = len(errors) - len(batch.neutral)
        versions, neutral = errors[:split].view(len(batch.tuples), -1, errors.shape[1]), errors[split:]
        means = versions.mean(dim=1, keepdim=True)
        leanings = torch.cat([means[:, 0], neutral]) @ vectors.new_tensor(self.directions).T
        return (
            _size(means) + _size(neutral) + _DIFFERENCE * _size(versions - means) + _LEANING * _size(leanings)
        )

    def _along(self, vectors: Floats) -> Floats:
        return vectors @ self.directions.T @ self.directions


def _size(errors: torch.Tensor) -> torch.Tensor:
    return errors.square().sum(dim=-1).mean()


class Student:
    """The copy that is trained. Its embedding tables stay, so that what it learns holds for unseen words."""

    def __init__(self, teacher: TransformerEncoder) -> None:
        self._teacher = teacher
        # In evaluation mode: dropout would give a text's versions differences of its own.
        self.model = deepcopy(teacher.model).eval().requires_grad_(False)
        network: Any = self.model[0].model
        self.width: int = network.config.hidden_size
        tables = {id(module.weight) for module in network.modules() if isinstance(module, torch.nn.Embedding)}
        self._weights: dict[str, torch.nn.Parameter] = {
            name: weight.requires_grad_()
            for name, weight in network.named_parameters()
            if id(weight) not in tables and "pooler" not in name
        }
        can_fuse = self.model.device.type in ("cpu", "cuda")
        self._optimizer = torch.optim.Adam(self._weights.values(), betas=(0.9, 0.98), fused=can_fuse)

    def vectors(self, texts: Sequence[str]) -> torch.Tensor:
        """As `encode` would give them, but with gradients."""
        model, order, parts = self.model, [], []
        # A batch's texts differ much in length, so smaller parts waste less on padding.
        for part in batches_by_budget(
            self._teacher.token_counts(list(texts)), token_budget(model.device) // 3
        ):
            parts.append(vectors_with_gradients(model, [texts[at] for at in part], self._teacher.info.width))
            order += part
        return torch.cat(parts)[torch.tensor(order).argsort()]

    @torch.no_grad()
    def mean_loss(self, objective: Objective, batches: Sequence[tuple[Batch, Floats]]) -> float:
        """Measure it on batches with their targets, without learning."""
        losses = [objective.loss(batch, self.vectors(batch.texts), targets) for batch, targets in batches]
        return float(torch.stack(losses).mean())

    def learn(self, loss: torch.Tensor, rate: float) -> None:
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
        self._optimizer.step()

    def state(self) -> Arrays:
        return training_state(self._weights, self._optimizer)

    def restore(self, state: Arrays, step: int) -> None:
        restore_training(self._weights, self._optimizer, state, step)

    def finished(self) -> TransformerEncoder:
        self.model.zero_grad()
        return self._teacher.with_model(self.model, f"{self._teacher.info.model}, tuned")
