"""All that the projection methods need to know about any number of tuples, in fixed memory."""

from dataclasses import dataclass

import numpy as np

from unslant.core.vectors import Floats

# Versions that are closer than this are one text to the model, and differ by rounding alone.
_SAME = 1e-5


@dataclass(frozen=True, eq=False)
class TupleStatistics:
    """Plain sums in double precision, so those of two shards merge with `+`."""

    tuples: int
    group_sums: Floats  # groups x width
    within: Floats  # the scatter of sentences around their own tuple's mean
    spherical: Floats  # the same, with each tuple's differences scaled to length 1
    centres: Floats  # the sum of the outer products of the tuples' means

    @classmethod
    def of(cls, vectors: Floats) -> "TupleStatistics":
        """`vectors` is tuples x groups x width."""
        vectors = np.asarray(vectors, dtype=np.float64)
        means = vectors.mean(axis=1)
        offsets = vectors - means[:, None]
        sizes = np.linalg.norm(offsets, axis=(1, 2), keepdims=True)
        scaled = offsets / np.where(sizes > _SAME, sizes, np.inf)
        return cls(len(vectors), vectors.sum(axis=0), _scatter(offsets), _scatter(scaled), _scatter(means))

    @classmethod
    def empty(cls, groups: int, width: int) -> "TupleStatistics":
        return cls.of(np.empty((0, groups, width)))

    def __add__(self, other: "TupleStatistics") -> "TupleStatistics":
        return TupleStatistics(
            self.tuples + other.tuples,
            self.group_sums + other.group_sums,
            self.within + other.within,
            self.spherical + other.spherical,
            self.centres + other.centres,
        )

    @property
    def groups(self) -> int:
        return len(self.group_sums)

    @property
    def sentences(self) -> int:
        return self.tuples * self.groups

    @property
    def mean(self) -> Floats:
        mean: Floats = self.group_sums.sum(axis=0) / self.sentences
        return mean

    @property
    def group_offsets(self) -> Floats:
        """Each group's mean less the mean of all."""
        return self.group_sums / self.tuples - self.mean

    @property
    def covariance(self) -> Floats:
        return (self.within + self.groups * self.centres) / self.sentences - np.outer(self.mean, self.mean)


def _scatter(vectors: Floats) -> Floats:
    rows = vectors.reshape(-1, vectors.shape[-1])
    return rows.T @ rows
