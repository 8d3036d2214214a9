"""Where each text's vector should go, and how far the student is from that."""

from dataclasses import dataclass

import numpy as np
import torch

from unslant.core.vectors import Floats, unit
from unslant.debias.tuning.examples import Batch
from unslant.encoders.protocol import Encoder, checked_vectors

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
