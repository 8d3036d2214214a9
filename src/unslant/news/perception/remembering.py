"""What every scorer does around its model: one spelling of each sentence, scored once."""

import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Sequence

from unslant.core.errors import UnslantError
from unslant.core.progress import Progress, silent
from unslant.core.vectors import Floats
from unslant.news.italian.tokens import canonical

REMEMBERED = 4096  # sentences
_CHUNK = 512  # sentences whose features are in memory together
_MAX_CHARS = 2000  # more than any model here reads


def model_input(text: str) -> str:
    """All that a model sees of a text, so that the way it was typed cannot change a score."""
    # JSON can hold half of a surrogate pair, which a tokenizer refuses.
    return canonical(text.encode(errors="ignore").decode())[:_MAX_CHARS]


class RememberingScorer(ABC):
    dimensions: tuple[str, ...]
    signature: str

    def __init__(self) -> None:
        self._recent: OrderedDict[str, list[float]] = OrderedDict()
        self._lock = threading.Lock()  # a server's threads share the cache and the tokenizer

    def score(self, texts: Sequence[str], progress: Progress = silent) -> list[dict[str, float]]:
        if isinstance(texts, str):
            raise UnslantError("score takes a list of texts. Put a single text in a list.")
        sentences = [model_input(text) for text in texts]
        with self._lock:
            known = self._recent
            new = sorted({sentence for sentence in sentences if sentence not in known}, key=_longest_first)
            try:
                for start in range(0, len(new), _CHUNK):
                    self._remember(new, start, progress)
                for sentence in sentences:
                    known.move_to_end(sentence)
                return [dict(zip(self.dimensions, known[sentence], strict=True)) for sentence in sentences]
            finally:
                while len(known) > REMEMBERED:
                    known.popitem(last=False)

    def _remember(self, new: list[str], start: int, progress: Progress) -> None:
        chunk = new[start : start + _CHUNK]
        scores = self._predict(chunk, lambda done: progress("Scoring sentences", start + done, len(new)))
        self._recent.update(zip(chunk, scores.astype(float).round(4).tolist(), strict=True))

    @abstractmethod
    def _predict(self, sentences: list[str], report: Callable[[int], None]) -> Floats:
        """A row per sentence and a column per dimension."""


def _longest_first(sentence: str) -> tuple[int, str]:
    return -len(sentence), sentence
