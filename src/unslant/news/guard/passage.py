"""A source or a rewrite, cut into words, clauses and statements."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from unslant.news.case import Case
from unslant.news.guard.vocabulary import DEATH, KILL, Word, data, entailed, word
from unslant.news.italian.patterns import Line, is_in
from unslant.news.italian.tokens import Span, keys
from unslant.news.people import People

_STOPS = frozenset({".", ":", ";", "!", "?", "..."})
_NO_WORD = word(",")
_FILLER = Word("", None, frozenset(), frozenset({"grammar", "filler"}))


class Passage:
    """A statement runs between full stops or colons; a clause also ends at a comma or a conjunction."""

    def __init__(self, text: str, quoted: tuple[Span, ...], case: Case) -> None:
        self.line = line = Line(text)
        self.case = case
        self.people = People(line, case)
        self.perpetrator = keys(case.perpetrator or "")
        self.named = {at for start, end in self.people.names.items() for at in range(start, end)}
        self.words = [self._word(at) for at in range(len(line))]
        self._join_phrases()
        starts = [token.start for token in line.tokens]
        self.quotations = [
            (bisect_right(starts, start - 1), bisect_right(starts, end - 1)) for start, end in quoted
        ]
        self.quoted = {at for span in self.quotations for at in range(*span)}
        stops = [at for at, key in enumerate(line.keys) if key in _STOPS]
        self._statements = [0, *(at + 1 for at in stops), len(line) + 1]
        breaks = (at for at, each in enumerate(self.words) if each.is_a("mark", "opens_clause"))
        self._clauses = [0, *(at + (line.key(at) == "?") for at in breaks), len(line) + 1]

    def __len__(self) -> int:
        return len(self.words)

    def word(self, at: int) -> Word:
        """Beyond either edge, a mark."""
        return self.words[at] if 0 <= at < len(self.words) else _NO_WORD

    def written(self, at: int, end: int | None = None) -> str:
        return self.line.written(at, at + 1 if end is None else end)

    def statement(self, at: int) -> range:
        return self._between(self._statements, at)

    def clause(self, at: int) -> range:
        """It begins with the mark or the conjunction that opens it."""
        return self._between(self._clauses, at)

    def where(self, *classes: str) -> Iterator[int]:
        return (at for at, each in enumerate(self.words) if each.is_a(*classes))

    def places_of(self, senses: frozenset[str]) -> set[int]:
        return {at for sense in senses for at in self._index.get(sense, ())}

    @cached_property
    def senses(self) -> set[str]:
        """All that the passage says or entails, word by word."""
        senses = entailed(self.words)
        wounded = any(each.is_a("harm") or is_in(each.base, "@stab|@shot") for each in self.words)
        if wounded and DEATH in senses and not self.gives_other_cause:
            senses |= entailed([word(KILL)])
        return senses

    @cached_property
    def gives_other_cause(self) -> bool:
        return self.line.has("@other_cause") or bool(self.places_of(frozenset({"suicidio"})))

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for at, each in enumerate(self.words):
            for sense in each.senses:
                index.setdefault(sense, []).append(at)
        return index

    def _between(self, starts: list[int], at: int) -> range:
        index = min(bisect_right(starts, at), len(starts) - 1)
        return range(starts[index - 1], min(starts[index], len(self)))

    def _word(self, at: int) -> Word:
        key = self.line.key(at)
        found = word(key)
        if at in self.named and not found.is_a("number", "negation", "doubt"):
            return Word(key, None, frozenset({key}), frozenset({"name"}))
        follows_article = is_in(self.line.key(at - 1), "@determiner|@di|@a|@da|@in|@su|@possessive")
        may_be_pronoun = is_in(self.line.key(at - 1), "l[aeo]|l'|gli") and not found.is_a("thing", "legal")
        is_infinitive = found.base.endswith(("re", "r"))
        if follows_article and not may_be_pronoun and not is_infinitive and not found.is_a("grammar"):
            return replace(found, classes=found.classes - {"verb", "harm"})
        return found

    def _join_phrases(self) -> None:
        """The first word of "senza vita" takes the meaning of both; the others become filler."""
        taken: set[int] = set()
        for meaning, patterns in data("meanings")["phrases"].items():
            for hit in (hit for pattern in patterns for hit in self.line.find(pattern)):
                start, end = hit.parts.get("w", (hit.start, hit.end))
                if taken.isdisjoint(range(start, end)):
                    taken.update(range(start, end))
                    self.words[start:end] = [self._meaning(meaning, start), *[_FILLER] * (end - start - 1)]

    def _meaning(self, meaning: str, at: int) -> Word:
        first = self.words[at]
        if meaning in ("agent", "grammar"):
            return replace(_FILLER, classes=_FILLER.classes | {meaning})
        if meaning == "secondo":
            return Word(
                meaning, None, frozenset({meaning}), frozenset({"attribution", "according", "grammar"})
            )
        classes = word(meaning).classes - {"verb"} | (first.classes & {"verb"})
        return Word(first.base, first.clitic, word(meaning).senses, classes)
