"""One sentence of an article, with what only its surroundings can tell."""

from dataclasses import dataclass
from typing import Self

from unslant.italian.tokens import Span, quotations


@dataclass(frozen=True)
class Sentence:
    text: str
    start: int = 0  # in the article
    is_headline: bool = False
    quoted: tuple[Span, ...] = ()  # within `text`; a quotation may have opened in an earlier sentence

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @classmethod
    def alone(cls, text: str) -> Self:
        """A sentence without an article, such as a row of a table."""
        return cls(text, quoted=tuple(quotations(text)))
