"""From sentences to pairs: label them, propose partners, use each once, and split the cases.

Low or high is below or above the corpus's average in blame on the perpetrator, as in the paper.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from unslant.core.errors import UnslantError
from unslant.core.language import looks_italian
from unslant.core.progress import Progress
from unslant.core.vectors import Floats
from unslant.encoders.protocol import Encoder, unit_vectors
from unslant.encoders.window import reporting_cuts
from unslant.italian.tokens import canonical
from unslant.news.examples import Pair
from unslant.news.scorer.base import Scorer
from unslant.news.study.pairs.material import Candidate, Entry, Material, PairOptions

_DIMENSION = "blame_perpetrator"
EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_NEAR_MISSES = 2  # a sentence's nearest partners are shown to people even below the threshold
_BATCH = 128
Edge = tuple[int, int]  # a low and a high sentence, by number


def label_sentences(
    material: Material, scorer: Scorer | Callable[[], Scorer], margin: float, progress: Progress
) -> str | None:
    """Label those that came without a label. Gives the scorer's signature, if it was needed."""
    entries = [entry for entry in material.entries.values() if entry.is_high is None]
    if not entries:
        return None
    texts = [entry.text for entry in entries]
    if not looks_italian(" ".join(texts)):
        raise UnslantError(
            f"{material.name} does not look Italian, so the scorer cannot label it. "
            "Give a table with a column blame, of low or high."
        )
    scorer = scorer() if callable(scorer) else scorer
    if _DIMENSION not in scorer.dimensions:
        raise UnslantError(f"the scorer gives no {_DIMENSION}. Name one that does, as {_DIMENSION}=NAME.")
    unsure = set()
    for entry, scores in zip(entries, scorer.score(texts, progress), strict=True):
        entry.score, entry.is_high = scores[_DIMENSION], scores[_DIMENSION] > 0
        if abs(entry.score) < margin:
            unsure.add(entry)
    material.drop(unsure, "within_margin")
    if not material.entries:
        raise UnslantError(f"{material.name}: every score is within {margin} of 0. Lower `margin=`.")
    return scorer.signature


@reporting_cuts()
def propose(
    entries: Iterable[Entry], embedder: Callable[[], Encoder], options: PairOptions, progress: Progress
) -> list[Candidate]:
    """Find which sentences may tell the same facts: by case, in it by low sentence, the likeliest first."""
    sides: dict[str, tuple[list[Entry], list[Entry]]] = defaultdict(lambda: ([], []))
    for entry in entries:
        sides[entry.case_id][bool(entry.is_high)].append(entry)
    cases = [(lows, highs) for lows, highs in sides.values() if lows and highs]
    if not cases:
        return []
    encoder, candidates = embedder(), []
    done, total = 0, sum(len(lows) + len(highs) for lows, highs in cases)
    for lows, highs in cases:
        texts, vectors = [canonical(entry.text) for entry in (*lows, *highs)], []
        for start in range(0, len(texts), _BATCH):
            progress("Comparing sentences", done + start, total)
            vectors.append(unit_vectors(encoder, texts[start : start + _BATCH]))
        done += len(texts)
        alike = similarities(texts, np.vstack(vectors), len(lows))
        ranks = partner_ranks(alike)
        is_same = (alike >= options.threshold) & (ranks < options.partners)
        is_shown = is_same | (ranks < min(_NEAR_MISSES, options.partners))
        candidates += [
            Candidate(lows[low], highs[high], bool(is_same[low, high]), float(alike[low, high]))
            for low in np.argsort(-alike.max(axis=1), kind="stable")
            for high in np.argsort(-alike[low], kind="stable")
            if is_shown[low, high]
        ]
    return candidates


def similarities(texts: Sequence[str], vectors: Floats, lows: int) -> Floats:
    """Compare a case's first `lows` texts to its others in meaning and letters, rounded as people see it."""
    both = (vectors[:lows] @ vectors[lows:].T + letter_similarities(texts, lows)) / 2
    return np.asarray(both.clip(0, 1).round(3))


def letter_similarities(texts: Sequence[str], lows: int) -> Floats:
    """Compare letters, weighed within the case, where the victim's name is everywhere and tells nothing."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True).fit_transform(texts)
    return np.asarray((grams[:lows] @ grams[lows:].T).toarray())


def partner_ranks(alike: Floats) -> NDArray[np.intp]:
    """Give 0 where one of the two is the other's nearest, 1 where it is the next, and so on."""
    by_high, by_low = (np.argsort(-alike, axis=axis, kind="stable").argsort(axis=axis) for axis in (0, 1))
    return np.asarray(np.minimum(by_high, by_low))


def each_once(pairs: Sequence[Pair], merits: Sequence[float] | None = None) -> list[Pair]:
    """Choose the most pairs that share no sentence, in their given order: a maximum matching.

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
    """Part the graph into its components, which keeps the solver's dense matrix small."""
    if not edges:
        return []
    graph = coo_array((np.ones(len(edges)), tuple(np.array(edges).T)), shape=(size, size))
    _, component_of = connected_components(graph, directed=False)
    components = defaultdict(list)
    for edge in edges:
        components[component_of[edge[0]]].append(edge)
    return list(components.values())


def _best_matching(edges: list[Edge], merits: list[float]) -> list[int]:
    rows, columns = (np.unique(side, return_inverse=True)[1] for side in np.array(edges).T)
    gains = np.zeros((rows.max() + 1, columns.max() + 1))
    gains[rows, columns] = min(gains.shape) + 1 + np.clip(merits, 0, 1)  # one more pair outweighs all merit
    taken = np.zeros(gains.shape, dtype=bool)
    taken[linear_sum_assignment(gains, maximize=True)] = True
    return np.flatnonzero(taken[rows, columns]).tolist()


def split_cases(material: Material, share: float, seed: int) -> dict[str, bool]:
    """Tell whether each case is for testing. Cases with pairs are weighed by those, others by sentences."""
    pairs = Counter(each.low.case_id for each in material.candidates or [] if each.is_same)
    sentences = Counter(entry.case_id for entry in material.entries.values())
    unpaired = {case: size for case, size in sentences.items() if case not in pairs}
    test = held_out(pairs, share, seed)
    test |= held_out(unpaired, share, seed, may_be_none=bool(test))
    return {case: case in test for case in sentences}


def held_out(sizes: Mapping[str, int], share: float, seed: int, *, may_be_none: bool = False) -> set[str]:
    """Choose cases that hold about `share` of all. Of two or more, one stays and, as a rule, one goes."""
    if not share or len(sizes) < 2:
        return set()
    # By a hash of the name, so that the order of rows changes nothing.
    order = sorted(sizes, key=lambda case: hashlib.sha256(f"{seed} {case}".encode()).digest())
    wanted, chosen = share * sum(sizes.values()), set[str]()
    for case in order:
        if sizes[case] < 2 * wanted and len(chosen) + 1 < len(sizes):  # it brings the sum nearer
            chosen.add(case)
            wanted -= sizes[case]
    return chosen if chosen or may_be_none else {min(order, key=sizes.__getitem__)}
