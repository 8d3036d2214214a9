"""Cuts a passage into noun phrases, and tells what each is to the case."""

from dataclasses import replace
from itertools import pairwise

from unslant.italian.nouns import Gender, gender_of_name, known_names, split_contraction
from unslant.italian.patterns import is_in
from unslant.italian.tokens import keys
from unslant.news.case import Case
from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.parsing.phrases import Phrase, Sort, agree
from unslant.news.guard.parsing.vocabulary import STARTS_VERB, Word, entailed, word
from unslant.news.people import Mention

_SORTS: dict[str, Sort] = {"victim": "her", "woman": "her", "women": "her", "man": "man"}
_ANOTHER = "altr[oa]|second[oa]|prim[oa]|nuov[oa]"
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


def noun_phrases(passage: Passage) -> list[Phrase]:
    found = (part for each in passage.people.mentions for part in _parts(passage, each))
    mentions = {each.start: each for each in found if _is_really_one(passage, each)}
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
        is_described = first.word.is_a("body") and all(
            each.form == "participle" or each.is_a("filler") for each in between
        )
        if second.preposition == "di" and (not between or is_described):
            first.owner, second.owned = second, first
    for phrase in phrases:
        is_age = phrase.owner is not None and phrase.owner.word.is_a("number")  # un uomo di 70
        words = passage.words[phrase.head + 1 : phrase.end + 2 * is_age]
        phrase.age = frozenset(sense for each in words if each.is_a("number") for sense in each.senses)
        if phrase.sort == "him" and not phrase.name:
            phrase.cards = tuple(card for card in phrase.cards if _has_cards_owner(card, phrase))
            phrase.sort = "him" if phrase.cards else "person"
    return phrases


def _parts(passage: Passage, mention: Mention) -> list[Mention]:
    """In "secondo il pm Ilde è morta", the speaker and the subject touch."""
    if not (mention.noun and mention.name) or _preposition(passage, mention.start) != "secondo":
        return [mention]
    start, gender = mention.name[0], gender_of_name(passage.key(mention.name[0]))
    is_on_card = mention.role in ("victim", "perpetrator") and mention.noun != passage.case.relationship_noun
    if not passage.word(mention.end).is_a(*STARTS_VERB) or not (
        is_on_card or not agree(gender, mention.gender)
    ):
        return [mention]
    subject = replace(mention, start=start, noun=None, gender=gender)
    return [replace(mention, end=start, name=None, role="other"), subject]


def _head(passage: Passage, mention: Mention) -> int:
    nouns = (at for at in range(mention.start, mention.end) if passage.key(at) == mention.noun)
    return next(nouns, mention.name[0] if mention.name else mention.start)


def _is_really_one(passage: Passage, mention: Mention) -> bool:
    """Not "accusato" after "è", nor a word of an idiom."""
    if mention.noun is None and mention.name:
        is_place = mention.role == "other" and _names_a_place(passage, mention.start)
        return not is_place and not passage.named.isdisjoint(range(*mention.name))
    head = passage.word(_head(passage, mention))
    return head.form is None and not head.is_a("filler", "idiom", "veil")


def _from_mention(passage: Passage, mention: Mention) -> Phrase:
    line, head = passage.line, _head(passage, mention)
    name = [at for at in range(*mention.name or (0, 0)) if at in passage.named]
    end = mention.end
    if mention.name and mention.name[1] == end:
        end = name[-1] + 1 if name else mention.name[0]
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
        name=frozenset(map(passage.key, name)),
        gender=mention.gender,
        is_ex="ex" in line.keys[mention.start : mention.end],
    )
    phrase.cards = _cards(passage, phrase) if mention.role == "perpetrator" else ()
    if phrase.cards and phrase.sort != "label":
        phrase.sort, phrase.gender = "him", phrase.cards[0].gender
    if phrase.word.is_a("someone", "epithet"):
        phrase.sort, phrase.gender = "man", None if phrase.word.base.startswith("person") else "m"
    was_too_long = mention.name is not None and 0 < len(name) < len(range(*mention.name))  # ILDE COLPENDOLA
    is_victim = was_too_long and any(phrase.name <= set(keys(each)) for each in passage.case.victims)
    if is_victim or mention.role == "victim":
        phrase.sort, phrase.gender = "label" if phrase.sort == "label" else "her", "f"
    return phrase


def _cards(passage: Passage, phrase: Phrase) -> tuple[Case, ...]:
    """Those that give this very name or relationship, or else those that it fits."""
    cards = tuple(card for card in passage.case.each if _is_him(passage, phrase, card))
    exact = (
        each
        for each in cards
        if (each.perpetrator if phrase.name else each.relationship_noun in phrase.nouns)
    )
    return tuple(exact) or cards


def _is_him(passage: Passage, phrase: Phrase, case: Case) -> bool:
    """To `People` a compagno may be the card's marito. To accuse him, that is not enough."""
    if phrase.name and case.perpetrator:
        known = set(keys(case.perpetrator))
        return phrase.name <= known or known <= phrase.name
    fits = not phrase.nouns.isdisjoint({*entailed([word(case.relationship_noun or "-")]), "ex"})
    lead = (each.base for each in passage.words[phrase.start : phrase.head] if not each.is_a("link"))
    is_another = any(is_in(key, _ANOTHER) and key not in case.relationship_words for key in lead)
    return fits and not is_another and phrase.is_ex == ("ex" in case.relationship_words)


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
    article = (split_contraction(passage.key(head - 1)) or ("", passage.key(head - 1)))[1]
    gender = _ARTICLES.get(article) if head > start else None
    if not first.is_a("thing", "person", "label", "name"):  # il terribile omicidio
        head = next((at for at in range(head, end) if passage.word(at).is_a("act", "attack", "blow")), head)
        first = passage.word(head)
    name = frozenset(passage.key(at) for at in range(head, end) if at in passage.named)
    nouns = frozenset() if first.is_a("name") else first.senses
    phrase = Phrase(start, end, head, first, "noun", _preposition(passage, start), nouns, name, gender)
    phrase.is_definite = article in ("il", "lo", "la", "l'") and head > start
    phrase.sort = _sort(passage, phrase)
    return phrase


def _continues(passage: Passage, first: Word, at: int) -> bool:
    each = passage.word(at)
    is_new = each.is_a("label", "person") or each.is_a("time") != first.is_a("time")
    if each.is_a("name") and first.is_a("thing"):
        return _names_a_place(passage, at)
    return _is_noun(passage, at) and not is_new


def _names_a_place(passage: Passage, at: int) -> bool:
    """L'albergo Aurora; but not "in casa Aurora è morta"."""
    name = passage.name_around(at)
    following = passage.word(name.stop)
    return passage.word(name.start - 1).is_a("place") and not (following.form or following.is_a(*STARTS_VERB))


def _sort(passage: Passage, phrase: Phrase) -> Sort:
    head = phrase.word
    if head.is_a("label"):
        return "label"
    if head.is_a("name"):
        has_article = is_in(passage.key(phrase.head - 1), "@article")  # una Fiat Panda
        return "thing" if _is_place(passage, phrase) else "noun" if has_article else "person"
    if head.is_a("epithet"):
        return "man"
    if head.base == "vittima":
        return "her"
    starts_with_name = phrase.name and phrase.head == phrase.start and not head.classes  # TOSCA FERRANDI
    if head.is_a("person") or starts_with_name:
        return "person"
    is_thing = any(each.is_a("thing", "place") for each in passage.words[phrase.head : phrase.end])
    return "thing" if is_thing or head.is_a("number", "veil", "doubt") else "noun"


def _is_place(passage: Passage, phrase: Phrase) -> bool:
    if is_in(passage.key(phrase.head - 1), "via|piazza|viale|corso") or _names_a_place(passage, phrase.head):
        return True
    following = passage.word(phrase.end)
    acts = (
        phrase.preposition in ("da", "agent")
        or following.form == "finite"
        or following.is_a("have", "clitic")
    )
    is_town = phrase.name <= known_names("places") and not acts  # a surname too
    return is_town or phrase.preposition in ("a", "in") or phrase.name <= passage.people.home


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


def _has_cards_owner(case: Case, phrase: Phrase) -> bool:
    """The card's "compagno della madre" is not just "il compagno", nor its "marito" someone else's."""
    owner = phrase.owner
    wanted = [key for key in case.relationship_words[1:] if word(key).is_a("kin")]
    if wanted := [key for key in wanted if key != case.relationship_noun]:
        return owner is not None and wanted[0] in owner.nouns
    if owner is None or owner.sort in ("her", "thing") or owner.word.base in case.relationship_words:
        return True
    return bool(owner.name) and not case.victims
