"""Each sentence in one pair at most."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from unslant.italian.tokens import canonical
from unslant.news.examples import Pair

Edge = tuple[int, int]  # a low and a high sentence, by number


def each_once(pairs: Sequence[Pair], merits: Sequence[float] | None = None) -> list[Pair]:
    """The most pairs that share no sentence, in their given order: a maximum matching.

    Of several such choices, it takes the one with the greatest sum of `merits`, which run from 0 to 1.
    Two typings of a sentence are one sentence. One that is given as both low and high keeps the side on
    which it has more partners.
    """
    numbers: dict[tuple[str, str], int] = {}
    places: dict[Edge, int] = {}
    for place, pair in enumerate(pairs):
        low, high = (
            numbers.setdefault((pair.case_id, canonical(text)), len(numbers))
            for text in (pair.low, pair.high)
        )
        if low != high:
            places.setdefault((low, high), place)
    chosen = []
    for edges in _components(_on_one_side(list(places)), len(numbers)):
        own = [0.0 if merits is None else merits[places[edge]] for edge in edges]
        chosen += [places[edges[at]] for at in _best_matching(edges, own)]
    return [pairs[place] for place in sorted(chosen)]


def _on_one_side(edges: list[Edge]) -> list[Edge]:
    leaning: dict[int, int] = defaultdict(int)
    for low, high in edges:
        leaning[low] -= 1
        leaning[high] += 1
    return [(low, high) for low, high in edges if leaning[low] <= 0 < leaning[high]]


def _components(edges: list[Edge], size: int) -> list[list[Edge]]:
    """Apart, they keep the solver's dense matrix small."""
    if not edges:
        return []
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(edges)), tuple(np.array(edges).T)), shape=(size, size))
    _, component_of = connected_components(graph, directed=False)
    components = defaultdict(list)
    for edge in edges:
        components[component_of[edge[0]]].append(edge)
    return list(components.values())


def _best_matching(edges: list[Edge], merits: list[float]) -> list[int]:
    from scipy.optimize import linear_sum_assignment

    rows, columns = (np.unique(side, return_inverse=True)[1] for side in np.array(edges).T)
    gains = np.zeros((rows.max() + 1, columns.max() + 1))
    gains[rows, columns] = min(gains.shape) + 1 + np.clip(merits, 0, 1)  # one more pair outweighs all merit
    taken = np.zeros(gains.shape, dtype=bool)
    taken[linear_sum_assignment(gains, maximize=True)] = True
    return np.flatnonzero(taken[rows, columns]).tolist()
