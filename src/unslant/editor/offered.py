"""Finds a wording that was offered in a text where it may have been moved, retyped or altered."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache

from unslant.italian.patterns import is_in
from unslant.italian.tokens import tokenize
from unslant.news.case import Case
from unslant.news.reading.article import Article
from unslant.news.reading.split import split_article

Words = frozenset[str]

_GRAMMAR = "@article|@preposition|@conjunction|@clitic|@auxiliary|@possessive|stat[oaie]|che|aver*|lei|lui"
_STEM = 5  # letters
_A_SLIP = 0.8  # one letter of a stem
_MOSTLY = 2 / 3
_ENOUGH_TO_BE_ALIKE = 3  # words


@dataclass(frozen=True)
class Offered:
    """A wording, with the sentence that it was for and the card that it was made under."""

    was: str
    text: str
    case: Case

    @cached_property
    def added(self) -> Words:
        return words_of(self.text) - words_of(self.was)

    @cached_property
    def new_sentences(self) -> frozenset[tuple[str, ...]]:
        return frozenset(map(_spelling, _sentences(self.text))) - set(map(_spelling, _sentences(self.was)))

    def is_in(self, sentence: str, new: Words) -> bool:
        """Whether the sentence has most of what this added, or is mostly made of it.

        `new` holds the sentence's words that the article did not have there before.
        """
        if _spelling(sentence) in self.new_sentences:
            return True
        if self.added.isdisjoint(new):
            return False
        added, carried, own = map(self._with_names_as_one, (self.added, self.added & new, words_of(sentence)))
        wording = self._with_names_as_one(words_of(self.text))
        known = sum(bool(get_close_matches(word, wording, cutoff=_A_SLIP)) for word in own)
        return (len(carried) >= _MOSTLY * len(added) and known > 1) or known >= _MOSTLY * len(own)

    def outdated(self, sentence: str, new: Words, case: Case) -> str | None:
        """A value that the card had, and no longer has, of which this put words into the sentence.

        The guard lets part of a name stand for the whole, so it passes "Paolo" for "Gian Paolo".
        """
        left = self.added & (words_of(sentence) if _spelling(sentence) in self.new_sentences else new)
        if not left or self.case == case:
            return None
        is_here, present = self.is_in(sentence, new), list(map(_spelling, _values(case)))
        for words in present:
            if f" {' '.join(words)} " in f" {' '.join(_spelling(sentence))} ":
                left -= words_of(" ".join(words))
        for value in _values(self.case) if is_here else _names(self.case):
            if _spelling(value) not in present and not left.isdisjoint(words_of(value)):
                return value
        return None

    def _with_names_as_one(self, words: Words) -> Words:
        for name in _names(self.case):
            words = words if words.isdisjoint(words_of(name)) else words - words_of(name) | {name}
        return words


class Original:
    """The article as it was before anything was offered."""

    def __init__(self, text: str) -> None:
        self._sentences = set(map(words_of, _sentences(text)))

    def new_words(self, sentence: str) -> Words:
        """Those beyond the original sentence that it was made from, or all of them."""
        own = words_of(sentence)
        if own in self._sentences:
            return frozenset()
        sources = (
            each
            for each in self._sentences
            if len(own & each) >= max(_ENOUGH_TO_BE_ALIKE, _MOSTLY * len(each))
        )
        return min((own - each for each in sources), key=len, default=own)


@lru_cache(maxsize=2048)
def words_of(text: str) -> Words:
    """Without those of the grammar, and without endings."""
    words = (word for word in _spelling(text) if not is_in(word, _GRAMMAR))
    return frozenset(word[:_STEM] for word in words)


@lru_cache(maxsize=2048)
def _spelling(text: str) -> tuple[str, ...]:
    return tuple(token.key for token in tokenize(text) if token.is_word)


def _sentences(text: str) -> list[str]:
    return [each.text for each in split_article(Article.from_text(text))]


def _names(case: Case) -> Sequence[str]:
    return _given((*case.victims, *(person.perpetrator for person in case.each)))


def _values(case: Case) -> Sequence[str]:
    personal = (value for each in case.each for value in (" ".join(each.relationship_words), each.charge))
    return _given((*_names(case), *personal, case.town, case.accused_by))


def _given(values: Iterable[str | None]) -> list[str]:
    return [value for value in values if value]
