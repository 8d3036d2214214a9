"""A noun phrase, and whether two of them name the same person."""

from dataclasses import dataclass, field
from typing import Literal

from unslant.italian.nouns import Gender
from unslant.news.case import Case
from unslant.news.guard.parsing.vocabulary import Senses, Word

Sort = Literal[
    "her",  # the card's victim, or la donna
    "him",  # one of the card's perpetrators, by his name or his very relationship
    "label",  # l'assassino
    "man",  # l'uomo, lui
    "person",
    "noun",  # not known to be a thing, so it may be a person: il giardiniere
    "thing",
]


@dataclass(eq=False)
class Phrase:
    start: int
    end: int
    head: int
    word: Word  # its head
    sort: Sort
    preposition: str | None  # or the meaning of a link: agent, secondo, davanti
    nouns: Senses = frozenset()
    name: frozenset[str] = frozenset()
    gender: Gender | None = None
    is_ex: bool = False
    is_definite: bool = False
    age: Senses = frozenset()
    cards: tuple[Case, ...] = ()  # those of the perpetrators whom its words fit
    owner: "Phrase | None" = None  # il marito *della vicina*
    owned: "Phrase | None" = None  # *il marito* della vicina
    aliases: "list[Phrase]" = field(default_factory=list)  # itself too; one list, shared among them

    @property
    def is_person(self) -> bool:
        return self.sort not in ("noun", "thing")

    @property
    def may_be_person(self) -> bool:
        """No list knows every trade: l'idraulico."""
        return self.is_person or (self.sort == "noun" and self.is_definite)

    @property
    def is_vague(self) -> bool:
        """It picks out nobody by itself: l'uomo, la donna, l'assassino."""
        return self.sort in ("her", "man", "label") and not self.name and not self.word.is_a("kin")

    @property
    def cards_meant(self) -> tuple[Case, ...]:
        """The cards that fit all its names: "il figlio" may be either of two, until he is named."""
        fitting = [alias.cards for alias in self.aliases if alias.cards]
        return tuple(card for card in next(iter(fitting), ()) if all(card in each for each in fitting))

    @property
    def is_convict(self) -> bool:
        return bool(self.cards_meant) and all(card.status == "convicted" for card in self.cards_meant)

    @property
    def with_owned(self) -> "list[Phrase]":
        """From the end of "il fratello della vicina di Ilde" back to its start."""
        chain = [self]
        while (owned := chain[-1].owned) and len(chain) < 4:
            chain.append(owned)
        return chain

    @property
    def is_group(self) -> bool:
        return bool(self.nouns) and self.word.base.endswith("i") and self.word.base != "lui"

    def goes_by(self, *sorts: Sort) -> bool:
        return any(alias.sort in sorts for alias in self.aliases)

    def is_called_like(self, other: "Phrase") -> bool:
        """Whether the words alone say that they are the same."""
        if self.name and other.name:
            return self.name <= other.name or other.name <= self.name
        if self.word.base == other.word.base and self.word.is_a("name") != other.word.is_a("name"):
            return True  # only a capital differs
        if self.nouns.isdisjoint(other.nouns) or self.is_ex != other.is_ex:
            return False
        if self.age and other.age and self.age != other.age:
            return False
        mine, theirs = self.owner, other.owner
        if mine and theirs and mine.is_person and theirs.is_person:
            return mine.is_same(theirs)
        return True

    def is_same(self, other: "Phrase") -> bool:
        """`other` belongs to the source, whose appositions can be trusted."""
        return any(self.is_called_like(alias) or self._is_on_card_like(alias) for alias in other.aliases)

    def _is_on_card_like(self, other: "Phrase") -> bool:
        is_one = self.sort == "her" or (
            self.sort == "him" and any(each in other.cards for each in self.cards)
        )
        return self.sort == other.sort and is_one and not (self.name and other.name)


def agree(first: Gender | None, second: Gender | None) -> bool:
    """An unknown gender agrees with both."""
    return first is None or second is None or first == second
