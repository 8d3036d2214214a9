"""What every projection method yields."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from unslant.core.vectors import Floats, unit
from unslant.debias.methods.statistics import TupleStatistics

# Smaller differences between unit vectors are float32 rounding, which varies with the batch.
NOISE = 1e-6
_SHARED = 1e-3  # two attributes' directions that are this close are one


@dataclass(frozen=True, eq=False)
class Projection:
    """The map `x - (x @ readers.T) @ directions`. Both are k x width, and equal if it is orthogonal.

    It has fewer than the k rows asked for when the groups differ in fewer directions.
    """

    directions: Floats  # orthonormal: the subspace that is removed
    readers: Floats  # how much of each direction a vector is taken to hold

    def apply(self, vectors: Floats) -> Floats:
        return unit(vectors - (vectors @ self.readers.T) @ self.directions)


@dataclass(frozen=True)
class Method:
    estimate: Callable[[TupleStatistics, int], Projection]
    description: str
    from_means: bool  # if so, it has at most groups - 1 directions
    tuples_per_dimension: int = 0  # needed before it may stop, if it inverts the covariance
    # For an oblique method: the readers of any directions, given the statistics that they came from.
    readers: Callable[[Sequence[TupleStatistics], Floats], Floats] | None = None


def with_fixed_signs(directions: Floats) -> Floats:
    """A decomposition may return either sign; choose one, so that results compare equal."""
    largest = directions[np.arange(len(directions)), np.abs(directions).argmax(axis=1)]
    signed: Floats = directions * np.sign(largest)[:, None]
    return signed


def joint_directions(subspaces: Sequence[Floats]) -> Floats:
    """Orthonormal rows that span them all."""
    if len(subspaces) == 1:
        return subspaces[0]
    _, sizes, components = np.linalg.svd(np.vstack(subspaces), full_matrices=False)
    return with_fixed_signs(components[sizes > _SHARED])


def principal_cosines(first: Floats, second: Floats) -> Floats:
    """The cosines of the angles between two subspaces, each given by orthonormal rows; largest first."""
    cosines: Floats = np.linalg.svd(first @ second.T, compute_uv=False)
    return np.minimum(cosines, 1.0)


def subspace_cosine(first: Floats, second: Floats) -> float:
    """The cosine of the widest angle. Subspaces of different sizes count as unrelated."""
    if len(first) != len(second) or not len(first):
        return 0.0
    return float(principal_cosines(first, second)[-1])
