"""A table of word vectors, as an `Encoder`."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from unslant.core.vectors import Floats
from unslant.encoders.protocol import Encoder, ModelInfo, check_is_list, checked_vectors
from unslant.encoders.words import mean_of_each, split_words


@dataclass(frozen=True, eq=False)
class Subwords:
    """fastText's n-grams, which give a vector to a word that is not listed."""

    vectors: Floats
    rows: Callable[[str], list[int]]


class WordVectors:
    """A sentence is the mean of its words. A word is looked up as written, then in the other cases."""

    def __init__(
        self, info: ModelInfo, words: Sequence[str], vectors: Floats, subwords: Subwords | None = None
    ) -> None:
        self.info, self.words, self.vectors, self.subwords = info, words, vectors, subwords
        self.row_of = {word: row for row, word in enumerate(words)}

    @classmethod
    def of_encoder(cls, encoder: Encoder, texts: Iterable[str]) -> "WordVectors":
        """Each word of `texts`, encoded alone. Punctuation is left out."""
        words = sorted({word for text in texts for word in split_words(text) if word[-1].isalnum()})
        info = replace(encoder.info, model=f"{encoder.info.model}, word by word", weights=None)
        return cls(info, words, checked_vectors(encoder, words).astype(np.float32))

    def with_vectors(self, vectors: Floats, subwords: Subwords | None, name: str) -> "WordVectors":
        digest = hashlib.sha256(np.ascontiguousarray(vectors).data).hexdigest()[:16]
        return WordVectors(replace(self.info, model=name, weights=digest), self.words, vectors, subwords)

    def row(self, word: str) -> int | None:
        forms = (word, word.lower(), word.capitalize(), word.rstrip("."), word.rstrip(".").lower())
        return next((self.row_of[form] for form in forms if form in self.row_of), None)

    def vector(self, word: str) -> Floats | None:
        found: Floats | None = None
        if (row := self.row(word)) is not None:
            found = self.vectors[row]
        elif self.subwords and (rows := self.subwords.rows(word)):
            found = self.subwords.vectors[rows].mean(axis=0)
        return found

    def unknown_words(self, texts: Iterable[str]) -> list[str]:
        """Those that `encode` skips, punctuation aside."""
        words = dict.fromkeys(word for text in texts for word in split_words(text))
        return [word for word in words if word[0].isalpha() and self.vector(word) is None]

    def encode(self, texts: Sequence[str]) -> Floats:
        """A text with no known word gets zeros."""
        return mean_of_each(self.encode_tokens(texts), self.info.width)

    def encode_tokens(self, texts: Sequence[str]) -> list[Floats]:
        check_is_list(texts)
        known = ([v for v in map(self.vector, split_words(text)) if v is not None] for text in texts)
        return [np.array(vectors, dtype=np.float32).reshape(-1, self.info.width) for vectors in known]
