"""Sent-Debias (Liang et al. 2020): the top principal components of the tuples.

Each tuple is centred on its own mean, as in the authors' code. The paper's equation 3 prints the
group's mean, which would subtract the very difference that is sought.
"""

import numpy as np

from unslant.core.vectors import Floats
from unslant.debias.methods.mean import MeanProjection
from unslant.debias.methods.projection import NOISE, ProjectionMethod, with_fixed_signs
from unslant.debias.methods.statistics import TupleStatistics

_LEAST_SHARE = 0.8  # of the difference between the groups' means, as far as k directions can hold it
_BEYOND_CHANCE = 10  # times the squared difference of means that shuffled groups would show


class SentDebias(ProjectionMethod):
    """Removes the tuples' principal components. It takes the options of `ProjectionMethod`."""

    name = "sent-debias"
    description = "Sent-Debias (Liang et al. 2020)"

    def directions(self, statistics: TupleStatistics, k: int) -> Floats:
        """Spherical PCA (Locantore et al. 1999), in which every tuple weighs the same.

        Plain PCA weighs a tuple by its squared difference. On BERT's pooler, one tuple in a hundred
        then holds a quarter of the variance, and those that happen to be drawn decide the direction.
        """
        scatter = statistics.spherical / statistics.tuples
        directions = _components(scatter, k)
        if _miss_the_groups(directions, statistics):
            first = MeanProjection().directions(statistics, k)
            rest = np.eye(len(scatter)) - first.T @ first
            directions = np.vstack([first, _components(rest @ scatter @ rest, k - len(first))])
        return directions


class SentDebiasPaper(ProjectionMethod):
    """The paper's plain PCA, which varies with the sample. It takes the options of `ProjectionMethod`."""

    name = "sent-debias-paper"
    description = "Sent-Debias as published (Liang et al. 2020)"

    def directions(self, statistics: TupleStatistics, k: int) -> Floats:
        return _components(statistics.within / statistics.sentences, k)


def _components(scatter: Floats, k: int) -> Floats:
    variances, components = np.linalg.eigh(scatter)
    return with_fixed_signs(components.T[variances > NOISE**2][::-1][:k])


def _miss_the_groups(directions: Floats, statistics: TupleStatistics) -> bool:
    """In a fine-tuned model, any change of a word can move a sentence most along the task's direction."""
    offsets = statistics.group_offsets
    most = np.sum(np.linalg.svd(offsets, compute_uv=False)[: len(directions)] ** 2)
    by_chance = np.trace(statistics.within) / statistics.tuples**2
    held = np.sum((offsets @ directions.T) ** 2)
    return bool(most > _BEYOND_CHANCE * by_chance and held < _LEAST_SHARE * most)
