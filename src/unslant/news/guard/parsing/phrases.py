"""The noun phrases of a passage, and what each is to the case."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.parsing.vocabulary import Senses, Word, entailed, word
from unslant.news.italian.nouns import Gender, split_contraction
from unslant.news.italian.patterns import is_in
from unslant.news.italian.tokens import keys
from unslant.news.people import Mention

Sort = Literal[
    "her",  # the card's victim, or la donna
    "him",  # the card's perpetrator, by his name or his very relationship
    "label",  # l'assassino
    "man",  # l'uomo, lui
    "person",
    "noun",  # not known to be a thing, so it may be a person: il giardiniere
    "thing",
]
_SORTS: dict[str, Sort] = {"victim": "her", "woman": "her", "women": "her", "man": "man"}
_PREPOSITIONS = {"d'": "di", "ad": "a", "col": "con", "coi": "con", "fra": "tra"}
_NOT_NOUNS = ("adverb", "preposition", "opens_clause", "negation", "determiner", "modal", "link", "be")
_ARTICLES: dict[str, Gender] = {
    "il": "m",
    "lo": "m",
    "un": "m",
    "uno": "m",
    "la": "f",
    "una": "f",
    "un'": "f",
}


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
    owner: "Phrase | None" = None  # il marito *della vicina*
    owned: "Phrase | None" = None  # *il marito* della vicina
    aliases: "list[Phrase]" = field(default_factory=list)  # itself too; one list, shared among them

    @property
    def is_person(self) -> bool:
        return self.sort not in ("noun", "thing")

    @property
    def is_vague(self) -> bool:
        """It picks out nobody by itself: l'uomo, la donna, l'assassino."""
        return self.sort in ("her", "man", "label") and not self.name and not self.word.is_a("kin")

    def goes_by(self, *sorts: Sort) -> bool:
        return any(alias.sort in sorts for alias in self.aliases)

    def is_called_like(self, other: "Phrase") -> bool:
        """Whether the words alone say that they are the same."""
        if self.name and other.name:
            return self.name <= other.name or other.name <= self.name
        if self.nouns.isdisjoint(other.nouns) or self.is_ex != other.is_ex:
            return False
        mine, theirs = self.owner, other.owner
        if mine and theirs and mine.is_person and theirs.is_person:
            return mine.is_same(theirs)
        return True

    def is_same(self, other: "Phrase") -> bool:
        """`other` belongs to the source, whose appositions can be trusted."""
        return any(self.is_called_like(alias) or self._is_on_card_like(alias) for alias in other.aliases)

    def _is_on_card_like(self, other: "Phrase") -> bool:
        return self.sort == other.sort and self.sort in ("her", "him") and not (self.name and other.name)


def noun_phrases(passage: Passage) -> list[Phrase]:
    mentions = {each.start: each for each in passage.people.mentions if _is_really_one(passage, each)}
    phrases: list[Phrase] = []
    at = 0
    while at < len(passage):
        phrase = _from_mention(passage, mentions[at]) if at in mentions else _plain(passage, at, mentions)
        at = phrase.end if phrase else at + 1
        if phrase:
            phrase.aliases = [phrase]
            phrases.append(phrase)
    for first, second in pairwise(phrases):
        between = passage.words[first.end : second.start]  # il corpo senza vita di Ilde
        if second.preposition == "di" and all(each.is_a("death", "filler") for each in between):
            first.owner, second.owned = second, first
    for phrase in phrases:
        if phrase.sort == "him" and not phrase.name and not _has_cards_owner(passage, phrase):
            phrase.sort = "person"
    return phrases


def _head(passage: Passage, mention: Mention) -> int:
    nouns = (at for at in range(mention.start, mention.end) if passage.key(at) == mention.noun)
    return next(nouns, mention.name[0] if mention.name else mention.start)


def _is_really_one(passage: Passage, mention: Mention) -> bool:
    """Not "accusato" after "è", nor a word of an idiom."""
    head = passage.word(_head(passage, mention))
    return head.form is None and not head.is_a("filler", "idiom", "veil")


def _from_mention(passage: Passage, mention: Mention) -> Phrase:
    line, head = passage.line, _head(passage, mention)
    end = mention.end
    while _is_noun(passage, end) and not passage.word(end).is_a("name", "person", "thing", "number", "label"):
        end += 1
    phrase = Phrase(
        mention.start,
        end,
        head,
        passage.word(head),
        "label" if passage.word(head).is_a("label") else _SORTS.get(mention.role, "person"),
        _preposition(passage, mention.start),
        nouns=word(mention.noun).senses if mention.noun else frozenset(),
        name=frozenset(line.keys[slice(*mention.name)] if mention.name else ()),
        gender=mention.gender,
        is_ex="ex" in line.keys[mention.start : mention.end],
    )
    if mention.role == "perpetrator" and phrase.sort != "label" and _is_him(passage, phrase):
        phrase.sort, phrase.gender = "him", passage.case.gender
    if mention.role == "victim":
        phrase.gender = "f"
    return phrase


def _is_him(passage: Passage, phrase: Phrase) -> bool:
    """To `People` a compagno may be the card's marito. To accuse him, that is not enough."""
    case = passage.case
    if phrase.name:
        return phrase.name <= set(keys(case.perpetrator or "")) or not case.perpetrator
    fits = not phrase.nouns.isdisjoint({*entailed([word(case.relationship_noun or "-")]), "ex"})
    return fits and phrase.is_ex == ("ex" in case.relationship_words)


def _plain(passage: Passage, start: int, mentions: dict[int, Mention]) -> Phrase | None:
    head = start + passage.word(start).is_a("preposition")
    while passage.word(head).is_a("determiner") and head not in mentions and head - start < 5:
        if passage.word(head).is_a("pronoun") and not _is_noun(passage, head + 1):
            break
        head += 1
    if head > start and passage.word(head - 1).is_a("number") and not _is_noun(passage, head):
        head -= 1  # alle 22
    first = passage.word(head)
    is_noun = (
        _is_noun(passage, head) or first.is_a("pronoun", "number") or (head > start and first.is_a("thing"))
    )
    if head in mentions or first.form or not is_noun:
        return None
    end = head + 1
    while end not in mentions and _continues(passage, first, end):
        end += 1
    name = frozenset(passage.key(at) for at in range(head, end) if at in passage.named)
    nouns = frozenset() if first.is_a("name") else first.senses
    phrase = Phrase(start, end, head, first, "noun", _preposition(passage, start), nouns, name)
    phrase.sort = _sort(passage, phrase)
    article = (split_contraction(passage.key(head - 1)) or ("", passage.key(head - 1)))[1]
    phrase.gender = _ARTICLES.get(article) if head > start else None
    return phrase


def _continues(passage: Passage, first: Word, at: int) -> bool:
    each = passage.word(at)
    is_new = each.is_a("label", "person") or each.is_a("time") != first.is_a("time")
    return _is_noun(passage, at) and not is_new and not (each.is_a("name") and first.is_a("thing"))


def _sort(passage: Passage, phrase: Phrase) -> Sort:
    if phrase.word.is_a("label"):
        return "label"
    if phrase.word.is_a("name"):
        is_street = is_in(passage.key(phrase.head - 1), "via|piazza|viale|corso")
        is_place = phrase.preposition in ("a", "in") or phrase.name <= passage.people.home
        return "thing" if is_place or is_street else "person"
    if phrase.word.is_a("person"):
        return "person"
    if any(each.is_a("thing", "number", "veil", "doubt") for each in passage.words[phrase.head : phrase.end]):
        return "thing"
    return "noun"


def _preposition(passage: Passage, start: int) -> str | None:
    for link in (passage.word(start), passage.word(passage.previous(start))):
        if link.is_a("link"):
            return link.base
    if not passage.word(start).is_a("preposition"):
        return None
    key = passage.key(start)
    return (split_contraction(key) or (_PREPOSITIONS.get(key, key),))[0]


def _is_noun(passage: Passage, at: int) -> bool:
    """Or an adjective: nothing here needs to tell them apart."""
    each = passage.word(at)
    is_hedge = each.is_a("doubt") and not passage.word(at - 1).is_a("determiner", "preposition")
    return each.is_content and each.form is None and not each.is_a(*_NOT_NOUNS) and not is_hedge


def _has_cards_owner(passage: Passage, phrase: Phrase) -> bool:
    """The card's "compagno della madre" is not just "il compagno", nor its "marito" someone else's."""
    case, owner = passage.case, phrase.owner
    wanted = [key for key in case.relationship_words[1:] if word(key).is_a("kin")]
    if wanted := [key for key in wanted if key != case.relationship_noun]:
        return owner is not None and wanted[0] in owner.nouns
    if owner is None or owner.sort in ("her", "thing") or owner.word.base in case.relationship_words:
        return True
    return bool(owner.name) and not case.victims
