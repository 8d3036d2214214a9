"""The `Scorer` protocol, and what every scorer does around its model: it scores one spelling, once."""

import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Protocol

from unslant.core.errors import UnslantError
from unslant.core.fair_lock import FairLock
from unslant.core.progress import Progress, silent
from unslant.core.vectors import Floats
from unslant.encoders.onnx import check_sample
from unslant.italian.tokens import canonical

REMEMBERED = 4096  # sentences
MAX_INT8_ERROR = 0.05  # the mean over a sample, in standard deviations
_CHUNK = 512  # sentences whose features are in memory together
_MAX_CHARS = 2000  # more than any model here reads


def model_input(text: str) -> str:
    """All that a model sees of a text, so that the way it was typed cannot change a score."""
    # JSON can hold half of a surrogate pair, which a tokenizer refuses.
    return canonical(text.encode(errors="ignore").decode())[:_MAX_CHARS]


class Scorer(Protocol):
    """Predicts how readers perceive a sentence. A score is never a measure of guilt."""

    dimensions: tuple[str, ...]
    signature: str  # what made the scores

    def score(self, texts: Sequence[str], progress: Progress = silent) -> list[dict[str, float]]:
        """A z-score on each dimension for each text, the same however the text was typed."""


class CachingScorer(ABC):
    dimensions: tuple[str, ...]
    signature: str

    def __init__(self) -> None:
        self.sentences_a_turn = _CHUNK  # a server lowers it, so that no request waits for a long one
        self._recent: OrderedDict[str, list[float]] = OrderedDict()
        self._recent_lock, self._model_lock = threading.Lock(), FairLock()
        self._load_exact: Callable[[], CachingScorer] | None = None

    def check_int8_against(self, load_exact: Callable[[], "CachingScorer"]) -> None:
        """On the first sentences that it gets, before it scores any."""
        self._load_exact, self.signature = load_exact, f"{self.signature}|int8"

    def score(self, texts: Sequence[str], progress: Progress = silent) -> list[dict[str, float]]:
        if isinstance(texts, str):
            raise UnslantError("score takes a list of texts. Put a single text in a list.")
        sentences = [model_input(text) for text in texts]
        known = self._recall(sentences)
        new = sorted(set(sentences) - set(known), key=_longest_first)
        for start in range(0, len(new), self.sentences_a_turn):
            with self._model_lock:
                known |= self._take_turn(new, start, progress)
        return [dict(zip(self.dimensions, known[sentence], strict=True)) for sentence in sentences]

    def _recall(self, sentences: Sequence[str]) -> dict[str, list[float]]:
        with self._recent_lock:
            known = {sentence: self._recent[sentence] for sentence in sentences if sentence in self._recent}
            for sentence in known:
                self._recent.move_to_end(sentence)
        return known

    def _take_turn(self, new: list[str], start: int, progress: Progress) -> dict[str, list[float]]:
        chunk = new[start : start + self.sentences_a_turn]
        known = self._recall(chunk)  # another thread may have scored them meanwhile
        if chunk := [sentence for sentence in chunk if sentence not in known]:
            self._check_precision(chunk)
            scores = self._predict(chunk, lambda done: progress("Scoring sentences", start + done, len(new)))
            known.update(zip(chunk, scores.astype(float).round(4).tolist(), strict=True))
            with self._recent_lock:
                self._recent.update(known)
                while len(self._recent) > REMEMBERED:
                    self._recent.popitem(last=False)
        return known

    def _check_precision(self, sentences: list[str]) -> None:
        if self._load_exact is None:
            return
        sample = list(map(model_input, check_sample(sentences)))
        rounded, exact = (scorer._predict(sample, lambda _: None) for scorer in (self, self._load_exact()))
        if not (error := float(abs(rounded - exact).mean())) <= MAX_INT8_ERROR:
            raise UnslantError(
                f"this scorer loses too much in int8: on {len(sample)} sentences, its scores differ from "
                f"float32's by {error:.2f} on average, above {MAX_INT8_ERROR}. Use --backend onnx."
            )
        self._load_exact = None

    @abstractmethod
    def _predict(self, sentences: list[str], report: Callable[[int], None]) -> Floats:
        """A row per sentence and a column per dimension."""


def _longest_first(sentence: str) -> tuple[int, str]:
    return -len(sentence), sentence
