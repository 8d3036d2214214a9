"""A passage's words as Italian grammar sees them."""

import re
from functools import cached_property
from itertools import accumulate

from unslant.debias.people.italian.chunks import Phrase
from unslant.debias.people.italian.inflection import determiners
from unslant.debias.people.italian.words import (
    is_adverb,
    is_in,
    is_listed,
    lemma,
    masculine,
    without_reflexive,
)
from unslant.debias.people.tokens import Tokens

APOSTROPHES = ("'", "’")
PLACEHOLDERS = ("name", "first", "last")

_DERIVED = re.compile(r".{3,}(?:issim[oaie]|tore|trice|ista)")  # no name, though the dictionary lacks it
_QUOTATION = re.compile(r'«[^«»]*»|“[^“”]*”|"[^"]*"')
_CLOSED = (
    *("prepositions", "coordinators", "subordinators", "relatives", "clitics", "object_clitics"),
    *("pronouns", "singular_determiners", "plural_determiners", "to_be", "to_have"),
)


class Text:
    """`words` keep the apostrophe of an elision, so `l'` and `un'` are words. Participles lose "-si"."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.words = [self._spelt(at) for at in range(len(tokens))]
        self._pauses = [self._pause(at) for at in range(len(tokens))]
        self.sentences = list(accumulate(pause == "." for pause in self._pauses))  # each word's, by number

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def quoted(self) -> set[int]:
        """The words between quotation marks."""
        inside = {at for match in _QUOTATION.finditer(self.tokens.text) for at in range(*match.span())}
        return {at for at, (start, _) in enumerate(self.tokens.spans) if start in inside}

    def _spelt(self, at: int) -> str:
        word = self.tokens.word(at)
        if not self.tokens.gap(at + 1).startswith(APOSTROPHES):
            return without_reflexive(word)
        if word == "e":
            return "è"  # typed without the accent
        elided = word + "'"
        return (
            elided
            if elided in determiners() or word == "po" or is_in(elided, *_CLOSED, "adverbs", "places")
            else word
        )

    def _pause(self, at: int) -> str:
        gap = self.tokens.gap(at)
        if is_in(self.tokens.word(at - 1), "abbreviations") or (gap in (".", ",") and at):
            gap = gap.removeprefix(".") if gap != "," or not self.words[at].isdigit() else ""
        if not at or re.search(r"[.!?…\n]", gap):
            return "."
        if re.search(r"[;:|•]", gap):
            return ";"
        return "," if re.search(r"[,()\[\]–—]|\s-\s", gap) else ""

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self) else ""

    def pause(self, at: int) -> str:
        """What parts word `at` from the one before: nothing, or the like of `,`, `;` or `.`."""
        return self._pauses[at] if at < len(self) else "."

    def joined(self, at: int) -> str:
        """Word `at`, if no pause comes before it."""
        return "" if self.pause(at) else self.words[at]

    def is_placeholder(self, at: int) -> bool:
        return (
            self.word(at) in PLACEHOLDERS
            and self.tokens.gap(at).endswith("{")
            and self.tokens.gap(at + 1).startswith("}")
        )

    def is_proper(self, at: int) -> bool:
        """Whether a capital marks it as a name."""
        if not self.tokens.is_capitalised(at) or self.is_closed(at):
            return self.is_placeholder(at)
        if self.pause(at) not in (".", ";") and not self.tokens.opens_sentence(at):
            return True
        found = lemma(word := self.words[at])
        return not (found.islower() if found else is_listed(masculine(word)) or _DERIVED.fullmatch(word))

    def is_closed(self, at: int) -> bool:
        word = self.word(at)
        return not word or word in determiners() or is_in(word, *_CLOSED) or word[0].isdigit()

    def can_be_subject(self, phrase: Phrase) -> bool:
        head = self.word(phrase.head)
        return not (phrase.preposition or is_in(head, "times") or head.isdigit())

    def is_indefinite(self, phrase: Phrase) -> bool:
        return any(word in ("un", "uno", "una", "un'") for word in self.words[phrase.first : phrase.head])

    def phrase_length(self, at: int, word_class: str) -> int:
        """How many words, from `at`, make an entry of the class."""
        return next((n for n in (3, 2, 1) if is_in("_".join(self.words[at : at + n]), word_class)), 0)

    def adverb_length(self, at: int) -> int:
        return min(self.phrase_length(at, "adverbs"), len(self) - at) or int(is_adverb(self.word(at)))

    def is_alone(self, at: int) -> bool:
        """Whether it is a "solo" that cannot mean "only", since nothing follows for it to limit."""
        return (
            self.word(at) == "solo" and self.joined(at + 1) in ("", "e", "ed") and self.word(at - 1) != "non"
        )

    def past_adverbs(self, at: int) -> int:
        while self.joined(at) and (length := self.adverb_length(at)):
            at += length
        return at
