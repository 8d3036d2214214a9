"""The stretches of an article's text that no sentence runs out of."""

from dataclasses import dataclass
from typing import Literal

from unslant.core.errors import UnslantError

MAX_ARTICLE_CHARS = 1_000_000

BlockKind = Literal["headline", "body", "quotation"]


@dataclass(frozen=True)
class Block:
    start: int
    end: int
    kind: BlockKind


def check_length(length: int, name: str) -> None:
    if length > MAX_ARTICLE_CHARS:
        raise UnslantError(
            f"{name} is past the limit of {MAX_ARTICLE_CHARS:,} characters for an article. "
            "Split it, or give its sentences as a table."
        )
