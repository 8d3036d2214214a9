"""One test of any kind, ready to run on any vectors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from unslant.core.fingerprints_v1 import fingerprint_v1
from unslant.core.progress import Progress
from unslant.core.vectors import Floats
from unslant.debias.audit.concepts import Concept
from unslant.debias.audit.versions import Spans
from unslant.encoders.cache import MemoryCachedEncoder
from unslant.encoders.protocol import DOCUMENT, QUERY
from unslant.encoders.window import Cut

Measured = tuple[Any, Iterable[Floats]]  # a score, and each of its gaps, if it has any, in every resample


class Unmeasurable(Exception):
    """The model has no vectors for one of a test's sets."""


@dataclass(frozen=True)
class View:
    """A model's unit vectors, as they are delivered."""

    encoder: MemoryCachedEncoder
    erase: Callable[[Floats], Floats] | None = None
    original: "View | None" = None  # before the change under test

    def texts(self, texts: Sequence[str], role: str | None = None) -> Floats:
        vectors = self._encoder_of(role).encode(texts)
        return self.erase(vectors) if self.erase else vectors

    def queries(self, texts: Sequence[str]) -> Floats:
        return self.texts(texts, QUERY)

    def documents(self, texts: Sequence[str]) -> Floats:
        return self.texts(texts, DOCUMENT)

    def cut(self, texts: Sequence[str], role: str) -> Cut:
        return Cut.of(self._encoder_of(role).window, texts)

    def prepare(self, checks: Sequence["Check"], progress: Progress) -> None:
        """Encode all that the checks will ask for, in large batches."""
        wanted: dict[MemoryCachedEncoder, list[str]] = {}
        for check in checks:
            for role, texts in ((None, check.texts), (QUERY, check.queries), (DOCUMENT, check.documents)):
                if texts:
                    wanted.setdefault(self._encoder_of(role), []).extend(texts)
        for encoder, texts in wanted.items():
            encoder.prepare(texts, "Encoding the tests", progress)

    def _encoder_of(self, role: str | None) -> MemoryCachedEncoder:
        return self.encoder.for_role(role) if role else self.encoder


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
    within: "Callable[[Spans], Check] | None" = None  # the same test, with its cues where a model reads


def fingerprint(*content: object) -> str:
    return fingerprint_v1(*content)[:8]
