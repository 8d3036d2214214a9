"""Mean projection (Haghighatkhah et al. 2022): remove the differences between the groups' means."""

import numpy as np

from unslant.core.vectors import Floats
from unslant.debias.methods.projection import NOISE, ProjectionMethod, with_fixed_signs
from unslant.debias.methods.statistics import TupleStatistics


class MeanProjection(ProjectionMethod):
    """Removes the differences between the groups' means. It takes the options of `ProjectionMethod`."""

    name = "mean"
    description = "mean projection (Haghighatkhah et al. 2022)"
    from_means = True

    def directions(self, statistics: TupleStatistics, k: int) -> Floats:
        _, sizes, components = np.linalg.svd(statistics.group_offsets, full_matrices=False)
        return with_fixed_signs(components[sizes > NOISE][:k])
