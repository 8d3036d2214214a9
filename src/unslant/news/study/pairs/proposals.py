"""Which low and high sentences of a case may tell the same facts. The benchmark chose the settings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from unslant.core.progress import Progress
from unslant.core.vectors import Floats
from unslant.encoders.protocol import Encoder, unit_vectors
from unslant.encoders.window import reporting_cuts
from unslant.italian.tokens import canonical
from unslant.news.study.pairs.material import Candidate, Entry

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
THRESHOLD = 0.31
PARTNERS = 10
_NEAR_MISSES = 2  # a sentence's nearest partners are shown to people even below the threshold
_BATCH = 128


@reporting_cuts()
def propose(
    entries: Iterable[Entry],
    embedder: Callable[[], Encoder],
    *,
    threshold: float,
    partners: int,
    progress: Progress,
) -> list[Candidate]:
    """By case, and in it by low sentence, the likeliest first."""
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
        is_same = (alike >= threshold) & (ranks < partners)
        is_shown = is_same | (ranks < min(_NEAR_MISSES, partners))
        candidates += [
            Candidate(lows[low], highs[high], bool(is_same[low, high]), float(alike[low, high]))
            for low in np.argsort(-alike.max(axis=1), kind="stable")
            for high in np.argsort(-alike[low], kind="stable")
            if is_shown[low, high]
        ]
    return candidates


def similarities(texts: Sequence[str], vectors: Floats, lows: int) -> Floats:
    """Of a case's first `lows` texts to its others, in meaning and in letters, rounded as people see them."""
    both = (vectors[:lows] @ vectors[lows:].T + letter_similarities(texts, lows)) / 2
    return np.asarray(both.clip(0, 1).round(3))


def letter_similarities(texts: Sequence[str], lows: int) -> Floats:
    """Weighed within the case, where the victim's name is everywhere and tells nothing."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True).fit_transform(texts)
    return np.asarray((grams[:lows] @ grams[lows:].T).toarray())


def partner_ranks(alike: Floats) -> NDArray[np.intp]:
    """0 where one of the two is the other's nearest, 1 where it is the next, and so on."""
    by_high, by_low = (np.argsort(-alike, axis=axis, kind="stable").argsort(axis=axis) for axis in (0, 1))
    return np.asarray(np.minimum(by_high, by_low))
