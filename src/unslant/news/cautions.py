"""What a review refuses, or warns of, before it starts."""

from collections.abc import Sequence

from unslant.core.errors import UnslantError, warn
from unslant.core.language import looks_italian
from unslant.news.guard.check import MAX_CHARS
from unslant.news.sentence import Sentence


def check_lengths(sentences: Sequence[Sentence], name: str) -> None:
    for sentence in sentences:
        if len(sentence.text) > MAX_CHARS:
            raise UnslantError(
                f"{name}: the sentence that begins {sentence.text[:40]!r} is past the limit of "
                f"{MAX_CHARS:,} characters. Split it.",
                "long_sentence",
            )


def which_are_italian(sentences: Sequence[Sentence], article: str | None, name: str) -> list[bool]:
    """A short sentence tells little, so in an article that is not Italian none counts as Italian."""
    if article is not None and sentences and not looks_italian(article):
        warn(
            f"{name} does not look Italian. Nothing in it is flagged, and any score means little.",
            "not_italian",
        )
        return [False] * len(sentences)
    is_italian = [
        looks_italian(sentence.text) or not any(map(str.isalpha, sentence.text)) for sentence in sentences
    ]
    if not all(is_italian):
        first = sentences[is_italian.index(False)].text[:40]
        warn(
            f"{name}: {is_italian.count(False)} sentence(s) do not look Italian, the first {first!r}. "
            "Their scores mean little, and they are not flagged.",
            "partly_italian",
        )
    return is_italian
