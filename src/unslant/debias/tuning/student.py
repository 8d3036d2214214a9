"""The copy of a model that is trained."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch

from unslant.core.savefile import Arrays
from unslant.debias.training_state import restore_training, training_state
from unslant.encoders.runtime import batches_by_budget, token_budget
from unslant.encoders.transformer import TransformerEncoder, vectors_with_gradients


class Student:
    """Its embedding tables stay as they are, so that what it learns holds for words that it never saw."""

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
