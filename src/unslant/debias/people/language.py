"""Tells when a corpus is clearly not in the lexicon's language, from its function words alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from unslant.core.errors import warn
from unslant.core.files.documents import read_document
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.tokens import WORD, fold

SAMPLE_TEXTS, SAMPLE_CHARS = 400, 500

_LEAST_WORDS = 30
_LEAST_SHARE = 0.18  # of the words; prose in a listed language has about twice this
_MOST_AT_HOME = 0.1  # the share of texts in the lexicon's language above which a corpus is mixed


@dataclass(frozen=True)
class _Language:
    name: str
    attribute: str | None
    words: frozenset[str]


@cache
def _languages() -> dict[str, _Language]:
    table = read_document(Path(__file__).with_name("language.toml"))
    return {
        code: _Language(entry["name"], entry.get("attribute"), frozenset(entry["words"].split()))
        for code, entry in table.items()
    }


def warn_of_language(lexicon: Lexicon, texts: Sequence[str], name: str) -> None:
    """Warn if `texts`, which messages call `name`, are clearly in another language than the lexicon."""
    if mismatch := language_mismatch(lexicon, texts, name):
        warn(mismatch)


def language_mismatch(lexicon: Lexicon, texts: Sequence[str], name: str) -> str | None:
    """The message, with its remedy. None for a sample that fits, or is short, mixed or doubtful."""
    own = _languages().get(lexicon.language_code)
    step = -(-len(texts) // SAMPLE_TEXTS) or 1
    sample = [WORD.findall(fold(text[:SAMPLE_CHARS])) for text in texts[::step]]
    found = own and _other_language(sample, own)
    if not own or not found:
        return None
    remedy = f'a lexicon file with language = "{_code(found)}"'
    if found.attribute:
        remedy = f"--attribute {found.attribute} for gender in {found.name}, or {remedy}"
    return (
        f"{name} seems to be in {found.name}, but the lexicon {lexicon.name!r} is for {own.name}, "
        f"so its words will be missed or swapped wrongly. Use {remedy}."
    )


def _code(language: _Language) -> str:
    return next(code for code, other in _languages().items() if other is language)


def _other_language(sample: list[list[str]], own: _Language) -> _Language | None:
    counts = Counter(word for words in sample for word in words)

    def hits(words: frozenset[str]) -> int:
        return sum(counts[word] for word in words)

    best, second, *_ = sorted(_languages().values(), key=lambda language: -hits(language.words))
    if best is own or counts.total() < _LEAST_WORDS or hits(best.words) < _LEAST_SHARE * counts.total():
        return None
    # Neighbouring languages share many words, so only those that tell two apart are compared.
    if any(
        hits(best.words - rival.words) < 4 * max(1, hits(rival.words - best.words)) for rival in (own, second)
    ):
        return None
    at_home = sum(sum((word in own.words) - (word in best.words) for word in words) > 0 for words in sample)
    return best if at_home <= _MOST_AT_HOME * len(sample) else None
