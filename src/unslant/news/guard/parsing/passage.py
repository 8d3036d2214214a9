"""A source or a rewrite, cut into words, clauses and statements."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count

from unslant.italian.patterns import Line
from unslant.italian.tokens import Span
from unslant.news.case import Case
from unslant.news.guard.parsing.tagging import cite_card, name_words, tag
from unslant.news.guard.parsing.vocabulary import DEATH, KILL, Word, entailed, word
from unslant.news.people import People

_STOPS = frozenset({".", ":", ";", "!", "?", "..."})
_VIOLENCE = """@stab|@shot|botte|percosse|calci|pugni|aggressione|pestaggio
    |(@article|@quantity|a|dai|di) (_)? colp[oi]
    |(con|@da|@di|per) (@article)? (@blade|@firearm|martello|bastone|spranga|mazza|arma)
    |@quarrel (_|,){0,5} (degener*|sfoci*|culmin*|finit[ao]|finisce|finì|costat[ao])
    |culmine @di (_){0,2} @quarrel"""


class Passage:
    """A statement runs between full stops or colons; a clause also ends at a comma or a conjunction."""

    def __init__(self, text: str, quoted: tuple[Span, ...], case: Case, *, cites_card: bool = False) -> None:
        self.line = line = Line(text)
        self.case = case
        self.people = People(line, case)
        self.named = name_words(line, self.people)
        self.words = tag(line, self.named)
        if cites_card:
            cite_card(line, self.words, case)
        starts = [token.start for token in line.tokens]
        self.quotations = [(bisect_left(starts, start), bisect_left(starts, end)) for start, end in quoted]
        self.quoted = {at for span in self.quotations for at in range(*span)}
        self._statements = [0, *(at + 1 for at, key in enumerate(line.keys) if key in _STOPS), len(line) + 1]
        self._clauses = [0, *self.where("mark", "opens_clause"), len(line) + 1]

    def __len__(self) -> int:
        return len(self.words)

    def word(self, at: int) -> Word:
        """Beyond either edge, a mark."""
        return self.words[at] if 0 <= at < len(self.words) else word(",")

    def key(self, at: int) -> str:
        return self.line.key(at)

    def written(self, at: int, end: int | None = None) -> str:
        """One word with the rest of its idiom, or all the words up to `end`."""
        end = at + 1 if end is None else end
        while self.word(end).is_a("filler"):
            end += 1
        return self.line.written(at, end)

    def statement(self, at: int) -> range:
        return self._between(self._statements, at)

    def clause(self, at: int) -> range:
        """It begins with the mark or the conjunction that opens it."""
        return self._between(self._clauses, at)

    def previous(self, at: int) -> int:
        """The word before, which is the first word if an idiom stands there."""
        at -= 1
        while self.word(at).is_a("filler"):
            at -= 1
        return at

    def name_around(self, at: int) -> range:
        """The whole name that this word is part of."""
        start = next(start for start in range(at, -1, -1) if start - 1 not in self.named)
        return range(start, next(end for end in count(at) if end not in self.named))

    def where(self, *classes: str) -> Iterator[int]:
        return (at for at, each in enumerate(self.words) if each.is_a(*classes))

    def has(self, *classes: str) -> bool:
        return not self._classes.isdisjoint(classes)

    def places_of(self, senses: Iterable[str]) -> set[int]:
        return {at for sense in senses for at in self._index.get(sense, ())}

    def senses_in(self, places: Iterable[int]) -> set[str]:
        """Those of the words of content."""
        return {sense for at in places if self.word(at).is_content for sense in self.word(at).senses}

    @cached_property
    def senses(self) -> set[str]:
        """All that the passage says or entails, word by word."""
        senses = entailed(self.words)
        if DEATH in senses and self.is_violent and not self.gives_other_cause:
            senses |= entailed([word(KILL)])
        return senses

    @cached_property
    def is_violent(self) -> bool:
        return self.has("wound", "agent") or self.line.has(_VIOLENCE)

    @cached_property
    def gives_other_cause(self) -> bool:
        return self.line.has("@other_cause") or self.has("suicide", "mishap")

    @cached_property
    def _classes(self) -> set[str]:
        return {name for each in self.words for name in each.classes}

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for at, each in enumerate(self.words):
            for sense in each.senses:
                index.setdefault(sense, []).append(at)
        return index

    def _between(self, starts: list[int], at: int) -> range:
        index = min(bisect_right(starts, max(at, 0)), len(starts) - 1)
        return range(starts[index - 1], min(starts[index], len(self)))
