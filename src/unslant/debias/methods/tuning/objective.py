"""Counterfactual distillation: where the vectors of the model in training should go."""

from collections.abc import Sequence

import numpy as np
import torch

from unslant.core.vectors import Floats, unit
from unslant.debias.methods.tuning.examples import Example
from unslant.encoders.protocol import Encoder, checked_vectors, unit_vectors

# The weights of an example's errors, beside 1 for that of its versions' mean.
_ALONE = 3.0  # a text about nobody
_DIFFERENCE, _DOCUMENTS_DIFFERENCE = 5.0, 48.0  # between the versions
_LEANING = 20.0  # along the groups' directions
_SEARCHED = 0.7  # the share of a difference that counts as searches would see it


class Objective:
    """A text's versions go to the base model's vector of it without its subject, less the groups' directions.

    Only where the group is a text's topic does `keep_topic` of those directions stay. No other text leans
    that way, so no neutral query can see it.

    Args:
        teacher: The base model.
        directions: Orthonormal rows.
        keep_topic: From 0 to 1.
        searches: Job ads and queries. A difference in the directions that they use counts for more.
    """

    def __init__(
        self, teacher: Encoder, directions: Floats, keep_topic: float, searches: Sequence[str]
    ) -> None:
        self._teacher, self._directions, self._keep_topic = teacher, directions, keep_topic
        asked = unit_vectors(teacher, searches)
        spread = asked.T @ asked * asked.shape[1] / len(asked)
        self._metric = _SEARCHED * spread + (1 - _SEARCHED) * np.eye(len(spread))

    def targets(self, batches: Sequence[Sequence[Example]]) -> list[Floats]:
        """For each batch, a row per version, at the teacher's own lengths. All are encoded in one go."""
        texts = list(dict.fromkeys(text for batch in batches for each in batch for text in each.anchors))
        known = dict(zip(texts, checked_vectors(self._teacher, texts), strict=True))
        return [
            np.vstack(
                [self._target(each, np.array([known[text] for text in each.anchors])) for each in batch]
            )
            for batch in batches
        ]

    def loss(self, batch: Sequence[Example], vectors: torch.Tensor, targets: Floats) -> torch.Tensor:
        """The mean over the examples."""
        wanted, sizes = vectors.new_tensor(targets), [len(each.versions) for each in batch]
        errors = (vectors - wanted) / wanted.norm(dim=1, keepdim=True).clamp_min(1e-9)
        members = vectors.new_tensor(np.repeat(np.eye(len(batch)), sizes, axis=1))
        averaging = members / members.sum(dim=1, keepdim=True)
        means = averaging @ errors
        offsets = errors - members.T @ means
        differences = averaging @ (offsets @ vectors.new_tensor(self._metric) * offsets).sum(dim=1)
        leanings = means @ vectors.new_tensor(self._directions).T
        losses: torch.Tensor = (
            means.square().sum(dim=1) * vectors.new_tensor([_ALONE if size == 1 else 1 for size in sizes])
            + differences
            * vectors.new_tensor([_DOCUMENTS_DIFFERENCE if e.is_document else _DIFFERENCE for e in batch])
            + leanings.square().sum(dim=1) * _LEANING
        )
        return losses.mean()

    def _target(self, example: Example, anchors: Floats) -> Floats:
        vectors = unit(anchors)
        mean = vectors.mean(axis=0, keepdims=True)
        kept = {"nothing": 0 * vectors, "difference": vectors - mean, "topic": vectors}[example.keeps]
        target = unit(unit(mean - self._along(mean)) + self._keep_topic * self._along(kept))
        return np.asarray(target * np.linalg.norm(anchors, axis=1).mean())

    def _along(self, vectors: Floats) -> Floats:
        return vectors @ self._directions.T @ self._directions
