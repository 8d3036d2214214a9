"""The noun phrases of a passage, and which of them name the same person."""

from dataclasses import dataclass, field
from typing import Literal

from unslant.news.guard.passage import Passage
from unslant.news.guard.vocabulary import Senses, entailed, word
from unslant.news.italian.nouns import Gender, split_contraction
from unslant.news.italian.patterns import is_in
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
_PREPOSITIONS = {"d'": "di", "ad": "a", "col": "con", "coi": "con"}


@dataclass(eq=False)
class Phrase:
    start: int
    end: int
    head: int
    sort: Sort
    preposition: str | None
    nouns: Senses = frozenset()
    name: frozenset[str] = frozenset()
    gender: Gender | None = None
    is_ex: bool = False
    owner: "Phrase | None" = None  # il marito *della vicina*
    aliases: "list[Phrase]" = field(default_factory=list)  # itself too; one list, shared among them

    @property
    def is_person(self) -> bool:
        return self.sort not in ("noun", "thing")

    def is_called_like(self, other: "Phrase") -> bool:
        """Whether the words alone say that they are the same."""
        if self.name and other.name:
            return self.name <= other.name or other.name <= self.name
        if self.nouns.isdisjoint(other.nouns) or self.is_ex != other.is_ex:
            return False
        mine, theirs = self.owner, other.owner
        if mine and theirs and mine.is_person and theirs.is_person:
            return mine.is_called_like(theirs) or mine.sort == theirs.sort == "her"
        return True

    def is_same(self, other: "Phrase") -> bool:
        """`other` belongs to the source, whose appositions can be trusted."""
        return any(
            self.is_called_like(alias)
            or (self.sort == alias.sort in ("her", "him") and not (self.name and alias.name))
            for alias in other.aliases
        )


def noun_phrases(passage: Passage) -> list[Phrase]:
    mentions = {mention.start: mention for mention in passage.people.mentions}
    phrases: list[Phrase] = []
    at = 0
    while at < len(passage):
        phrase = _from_mention(passage, mentions[at]) if at in mentions else _plain(passage, at, mentions)
        at = phrase.end if phrase else at + 1
        if phrase:
            phrase.aliases = [phrase]
            phrases.append(phrase)
    for first, second in zip(phrases, phrases[1:], strict=False):
        if first.end == second.start and second.preposition == "di":
            first.owner = second
    for phrase in phrases:
        if phrase.sort == "him" and not phrase.name and not _has_cards_owner(passage, phrase):
            phrase.sort = "person"
    _join_aliases(passage, phrases)
    return phrases


def _from_mention(passage: Passage, mention: Mention) -> Phrase:
    keys, case = passage.line.keys, passage.case
    span = range(mention.start, mention.end)
    head = next((at for at in span if keys[at] == mention.noun), mention.name[0] if mention.name else span[0])
    nouns = word(mention.noun).senses if mention.noun else frozenset()
    name = frozenset(keys[slice(*mention.name)]) if mention.name else frozenset()
    is_ex = "ex" in keys[mention.start : mention.end]
    sort = "label" if passage.word(head).is_a("label") else _SORTS.get(mention.role, "person")
    if mention.role == "perpetrator" and sort != "label":
        # To People a compagno may be the card's marito. To accuse him, that is not enough.
        fits = not nouns.isdisjoint({*entailed([word(case.relationship_noun or "-")]), "ex"})
        by_name = name and all(each in passage.perpetrator for each in name)
        sort = (
            "him" if by_name or (not name and fits and is_ex == ("ex" in case.relationship_words)) else sort
        )
    end = mention.end
    while _is_noun(passage, end) and not passage.word(end).is_a("name", "person", "time", "number", "label"):
        end += 1
    preposition = _preposition(passage, mention.start, mention.preposition)
    return Phrase(mention.start, end, head, sort, preposition, nouns, name, mention.gender, is_ex)


def _plain(passage: Passage, start: int, mentions: dict[int, Mention]) -> Phrase | None:
    key, head, preposition = passage.line.key(start), start, None
    if passage.word(start).is_a("preposition", "according") and start not in passage.named:
        preposition = (split_contraction(key) or (_PREPOSITIONS.get(key, key),))[0]
        head += 1
    while passage.word(head).is_a("determiner") and head not in mentions and head - start < 5:
        head += 1
    first = passage.word(head)
    if head in mentions or not (_is_noun(passage, head) or first.is_a("pronoun")):
        return None
    end = head + 1
    while _is_noun(passage, end) and end not in mentions and not passage.word(end).is_a("label"):
        if passage.word(end).is_a("time") != first.is_a("time") or (
            end in passage.named and first.is_a("thing")
        ):
            break
        end += 1
    name = frozenset(passage.line.key(at) for at in range(head, end) if at in passage.named)
    preposition = _preposition(passage, start, preposition)
    sort: Sort = "label" if first.is_a("label") else "thing" if first.is_a("thing", "number") else "noun"
    if first.is_a("name"):
        is_place = preposition in ("a", "in") or name <= passage.people.home
        sort = (
            "thing" if is_place or is_in(passage.line.key(head - 1), "via|piazza|viale|corso") else "person"
        )
    elif first.is_a("person", "pronoun") and sort == "noun":
        sort = "person"
    return Phrase(
        start, end, head, sort, preposition, frozenset() if head in passage.named else first.senses, name
    )


def _preposition(passage: Passage, start: int, written: str | None) -> str | None:
    """`agent` after "per mano", `secondo` after "stando"."""
    before = start - 1
    while (
        passage.word(before).is_a("filler") and not passage.word(before).is_a("agent") and start - before < 3
    ):
        before -= 1
    if passage.word(before).is_a("agent"):
        return "agent"
    return (
        "secondo"
        if passage.word(before).is_a("according") or passage.word(start).is_a("according")
        else written
    )


def _is_noun(passage: Passage, at: int) -> bool:
    """Or an adjective: nothing here needs to tell them apart."""
    each = passage.word(at)
    others = (
        "verb",
        "adverb",
        "preposition",
        "opens_clause",
        "negation",
        "doubt",
        "determiner",
        "modal",
        "kill",
    )
    return each.is_content and not each.is_a(*others)


def _has_cards_owner(passage: Passage, phrase: Phrase) -> bool:
    """The card's "compagno della madre" is not just "il compagno", nor its "marito" that of someone else."""
    wanted = [key for key in passage.case.relationship_words[1:] if word(key).is_a("kin")]
    wanted = [key for key in wanted if key != passage.case.relationship_noun]
    owner = phrase.owner
    if wanted:
        return owner is not None and wanted[0] in owner.nouns
    if owner is None or owner.sort in ("her", "thing"):
        return True
    return bool(owner.name) and not passage.case.victims


def _join_aliases(passage: Passage, phrases: list[Phrase]) -> None:
    """ "Il marito, Ottavio Terzi", "l'assassino è il fratello", "il fratello di Ilde, Ermete"."""
    for index, second in enumerate(phrases):
        if second.sort == "thing" or not index:
            continue
        back = index - 1
        while (
            back and index - back < 4 and phrases[back].sort == "thing" and _is_detail(passage, phrases[back])
        ):
            back -= 1
        between = passage.line.keys[phrases[index - 1].end : second.start]
        chain = [phrases[back]]
        while back and len(chain) < 4 and phrases[back - 1].owner is chain[-1]:
            back -= 1
            chain.append(phrases[back])
        first = next((each for each in reversed(chain) if _may_be_alias(each, second, between)), None)
        if first and _links(passage, first, second, phrases[index - 1].end):
            first.aliases += second.aliases
            second.aliases = first.aliases


def _is_detail(passage: Passage, phrase: Phrase) -> bool:
    return phrase.preposition == "di" or passage.word(phrase.start).is_a("number")


def _may_be_alias(first: Phrase, second: Phrase, between: tuple[str, ...]) -> bool:
    if first.sort == "thing" or first.preposition == "secondo" or not (first.is_person or second.is_person):
        return False
    if "label" in (first.sort, second.sort):
        return True
    if first.gender and second.gender and first.gender != second.gender:
        return False
    return (not (first.name and second.name) and (first.sort == "her") == (second.sort == "her")) or bool(
        {first.sort, second.sort} <= {"her", "person"} and bool(first.name) != bool(second.name) and between
    )


def _links(passage: Passage, first: Phrase, second: Phrase, start: int) -> bool:
    if second.preposition:
        return second.preposition == "di" and bool(passage.line.before("si tratta*", second.start))
    between = [at for at in range(start, second.start) if not passage.word(at).is_a("adverb", "doubt")]
    has_label = "label" in (first.sort, second.sort)
    if any(passage.word(at).is_a("be") for at in between):
        return all(
            passage.word(at).is_a("be", "mark", "charge") or passage.line.key(at) == "che" for at in between
        )
    joiners = (",", "(", "-", "cioè", "ovvero", *((":", "?", "come", "ritenuto") if has_label else ()))
    if not all(passage.line.key(at) in joiners for at in between):
        return False
    # After "trovata dal fratello," a new subject may begin; an apposition is closed by a mark.
    is_closed = not passage.word(second.end).is_a("verb", "be", "have", "determiner", "negation", "modal")
    return has_label or not between or is_closed
