"""An encoder of queries, or of documents: a model may give each its own prompt, length and modules."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from unslant.core.vectors import Floats
from unslant.encoders.protocol import Encoder
from unslant.encoders.window import spans_read, window_of

QUERY, DOCUMENT = ROLES = ("query", "document")


def for_role(encoder: Encoder, role: str) -> Encoder:
    """It is `encoder` itself where the role changes nothing."""
    own: Any = getattr(encoder, "for_role", None)
    return own(role) if own else prefixed(encoder, prefix_of(encoder, role))


def prefix_of(encoder: Encoder, role: str) -> str:
    """An encoder that wants any has them as `prefixes`, in the order of `ROLES`."""
    return getattr(encoder, "prefixes", ("", ""))[ROLES.index(role)]


def with_prefixes(encoder: Encoder, query: str | None, document: str | None) -> Encoder:
    """Each that is given replaces the model's own prompt."""
    if query is None and document is None:
        return encoder
    changed: Any = copy(encoder)
    changed.prefixes = tuple(
        prefix_of(encoder, role) if given is None else given
        for role, given in zip(ROLES, (query, document), strict=True)
    )
    return changed  # type: ignore[no-any-return]


def prefixed(encoder: Encoder, prefix: str) -> Encoder:
    return _Prefixed(encoder, prefix) if prefix else encoder


class _Prefixed:
    def __init__(self, encoder: Encoder, prefix: str) -> None:
        self.info, self._encoder, self._prefix = encoder.info, encoder, prefix
        self.window = self

    @property
    def size(self) -> str:
        return window.size if (window := window_of(self._encoder)) else ""

    def encode(self, texts: Sequence[str]) -> Floats:
        return self._encoder.encode([self._prefix + text for text in texts])

    def spans(self, texts: Sequence[str]) -> list[range]:
        shift = len(self._prefix)
        found = spans_read(window_of(self._encoder), [self._prefix + text for text in texts])
        return [range(max(span.start - shift, 0), max(span.stop - shift, 0)) for span in found]
