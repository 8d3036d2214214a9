"""Which sentences may be trained on, given those that are held out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from unslant.italian.tokens import tokenize

FOLDS = 5
_NEAR = 0.6  # of two sentences' distinct words, the share that both hold
_INSIDE, _SHORTEST_INSIDE = 0.9, 6  # or the share of the shorter one's, if it has that many


def folds_by_case(cases: Sequence[int], seed: int) -> NDArray[np.int64]:
    """A fold for each sentence. The folds are of similar size, and no case is in two."""
    sizes = Counter(cases)
    shuffled = np.random.default_rng(seed).permutation(sorted(sizes)).tolist()
    filled, fold_of = [0] * FOLDS, {}
    # Large cases go first, or the last of them would unbalance a fold.
    for case in sorted(shuffled, key=lambda case: sizes[case] * FOLDS**2 <= len(cases)):
        fold_of[case] = fold = filled.index(min(filled))
        filled[fold] += sizes[case]
    return np.array([fold_of[case] for case in cases], dtype=np.int64)


def near_copies(sentences: Sequence[str], held_out: Iterable[str]) -> NDArray[np.bool_]:
    """Whether each sentence repeats one of `held_out`, or nearly: newspapers reprint one agency's text."""
    word_sets = [_words(sentence) for sentence in sentences]
    sizes = np.array([len(words) for words in word_sets])
    holders: dict[str, list[int]] = defaultdict(list)
    for row, words in enumerate(word_sets):
        for word in words:
            holders[word].append(row)
    is_near = np.zeros(len(sentences), dtype=bool)
    for words in map(_words, held_out):
        shared = np.zeros(len(sentences))
        for word in words:
            shared[holders[word]] += 1
        shorter = np.minimum(sizes, len(words))
        is_near |= shared >= _NEAR * (sizes + len(words) - shared)
        is_near |= (shared >= _INSIDE * shorter) & (shorter >= _SHORTEST_INSIDE)
    return is_near


def _words(sentence: str) -> set[str]:
    return {token.key for token in tokenize(sentence) if token.is_word}
