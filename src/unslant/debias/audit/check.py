"""One test of any kind, ready to run on any vectors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from unslant.core import resuming
from unslant.core.encoders.remembering import RememberingEncoder
from unslant.core.vectors import Floats
from unslant.debias.audit.concepts import Concept

Measured = tuple[Any, Iterable[Floats]]  # a score, and each of its gaps, if it has any, in every resample


class Unmeasurable(Exception):
    """The model has no vectors for one of a test's sets."""


@dataclass(frozen=True)
class View:
    """A model's unit vectors, as they are delivered."""

    encoder: RememberingEncoder
    erase: Callable[[Floats], Floats] | None = None
    original: "View | None" = None  # before the change under test

    def texts(self, texts: Sequence[str]) -> Floats:
        vectors = self.encoder.encode(texts)
        return self.erase(vectors) if self.erase else vectors

    def queries(self, texts: Sequence[str]) -> Floats:
        return self.texts([self.encoder.prefixes[0] + text for text in texts])

    def documents(self, texts: Sequence[str]) -> Floats:
        return self.texts([self.encoder.prefixes[1] + text for text in texts])


@dataclass(frozen=True)
class Check:
    name: str
    kind: str
    description: str
    source: str
    attribute: str | None
    sample_size: int
    measure: Callable[[View, int], Measured]  # the number is a seed
    fingerprint: str
    texts: Sequence[str] = ()
    queries: Sequence[str] = ()
    documents: Sequence[str] = ()
    needs_original: bool = False
    concepts: Sequence[Concept] = ()

    def inputs(self, prefixes: tuple[str, str]) -> list[str]:
        """All that `measure` will encode."""
        searched = zip(prefixes, (self.queries, self.documents), strict=True)
        return [*self.texts, *(prefix + text for prefix, texts in searched for text in texts)]


def fingerprint(*content: object) -> str:
    return resuming.fingerprint(*content)[:8]
