"""LEACE (Belrose et al. 2023): make the groups' means equal, with the least squared change.

This is its form without an offset: the best linear map rather than the best affine one. The two
agree on centred data. A linear map does not care whether its input was normalised, and
text-embeddings-inference skips a Normalize that stands before a Dense.
"""

from collections.abc import Sequence

import numpy as np

from unslant.core.vectors import Floats
from unslant.debias.methods.mean import MeanProjection
from unslant.debias.methods.statistics import TupleStatistics

_LEAST_SHRINKAGE = 1e-3


class Leace(MeanProjection):
    """Makes the groups' means equal with the least change. It takes the options of `ProjectionMethod`."""

    name = "leace"
    description = "LEACE (Belrose et al. 2023)"
    tuples_per_dimension = 2

    def readers(self, statistics: Sequence[TupleStatistics], directions: Floats) -> Floats:
        moment = np.mean(
            [
                _shrunk(each.covariance, each.sentences) + np.outer(each.mean, each.mean)
                for each in statistics
            ],
            axis=0,
        )
        whitened = np.linalg.lstsq(moment, directions.T, rcond=None)[0].T
        return np.linalg.solve(whitened @ directions.T, whitened)


def _shrunk(covariance: Floats, samples: int) -> Floats:
    """Optimal linear shrinkage (Bodnar et al. 2014), as in the concept-erasure package.

    LayerNorm leaves a direction of almost no variance, which whitening would blow up. The optimal
    share falls as samples grow, so it has a floor.
    """
    width, trace = len(covariance), float(np.trace(covariance))
    spread = float(np.sum(covariance**2)) - trace**2 / width
    share = min(1.0, max(_LEAST_SHRINKAGE, trace**2 / samples / spread)) if spread > 0 else 1.0
    return (1 - share) * covariance + share * trace / width * np.eye(width)
