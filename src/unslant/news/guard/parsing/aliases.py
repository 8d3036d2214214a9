"""Phrases that name one person: "il marito, Ottavio Terzi", "l'assassino è il fratello"."""

from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.parsing.phrases import Phrase, agree
from unslant.news.guard.parsing.vocabulary import STARTS_VERB

_JOINERS = frozenset({",", "(", ")", "-", "cioè", "ovvero", "nome"})
_LABEL_JOINERS = _JOINERS | {":", "?", "come", "ritenuto", "considerato"}
_REACH = 5  # phrases


def join_aliases(passage: Passage, phrases: list[Phrase]) -> None:
    for index, second in enumerate(phrases):
        if second.sort == "thing" or not index:
            continue
        earlier = phrases[max(0, index - _REACH) : index]
        for first in _candidates(passage, earlier):
            if (
                len(first.aliases) <= _REACH
                and _may_be_one(first, second)
                and _is_linked(passage, first, second, earlier[-1].end)
            ):
                first.aliases += second.aliases
                second.aliases = first.aliases
                break


def _candidates(passage: Passage, earlier: list[Phrase]) -> list[Phrase]:
    """In "il fratello di Ilde, 60 anni, Ermete": il fratello, then Ilde."""
    last = len(earlier) - 1
    while last and _is_age(passage, earlier[last], earlier[last - 1]):
        last -= 1
    return earlier[last].with_owned[::-1]


def _is_age(passage: Passage, phrase: Phrase, before: Phrase) -> bool:
    is_number = phrase.sort == "thing" and passage.word(phrase.start).is_a("number")
    return is_number and all(passage.key(at) in _JOINERS for at in range(before.end, phrase.start))


def _may_be_one(first: Phrase, second: Phrase) -> bool:
    if first.sort == "thing" or not (first.is_person or second.is_person):
        return False
    if "label" in (first.sort, second.sort):  # but not "l'assassino di Ilde, la sarta"
        return not (first.owner and first.owner.sort == second.sort == "her")
    if not agree(first.gender, second.gender):
        return False
    if second.name and any(alias.name for alias in first.aliases):
        return False
    if first.sort == "noun":  # il giardiniere, Ermete; but not "al culmine, il marito"
        return bool(second.name) and first.preposition in (None, "da", "di") and first.gender is not None
    is_mixed = (first.sort == "her") != (second.sort == "her")
    return not is_mixed or bool(first.name) != bool(second.name) or not first.word.is_a("kin")


def _is_linked(passage: Passage, first: Phrase, second: Phrase, start: int) -> bool:
    """By the words from `start` to the second."""
    if second.preposition:
        return second.preposition == "di" and bool(passage.line.before("si tratta*", second.start))
    if any(each.is_a("be") for each in passage.words[start : second.start]):
        return _is_copula(passage, first, second, start)
    has_label = first.goes_by("label") or second.sort == "label"
    between = [
        passage.key(at) for at in range(start, second.start) if not passage.word(at).is_a("adverb", "doubt")
    ]
    if not between:
        return _is_title(first, second)
    is_joined = (_LABEL_JOINERS if has_label else _JOINERS).issuperset(between)
    return is_joined and first.preposition != "secondo" and _is_apposition(passage, first, second)


def _is_copula(passage: Passage, first: Phrase, second: Phrase, start: int) -> bool:
    words = passage.words[start : second.start]
    if not all(each.is_a("be", "mark", "charge", "adverb", "doubt") or each.base == "che" for each in words):
        return False
    if first.preposition and not first.owned:  # la donna uccisa *dal marito* è una sarta
        return False
    is_adjective = not second.is_person and second.head == second.start
    is_cleft = passage.line.has("stat[oa]", start, second.start) or passage.key(second.end) in ("a", "ad")
    return not is_adjective and (not is_cleft or "label" in (first.sort, second.sort))


def _is_title(first: Phrase, second: Phrase) -> bool:
    """Il marito Ottavio, il marito assassino; but not "per Ilde il pm" or "secondo la difesa Ilde"."""
    if second.head > second.start or second.word.is_a("pronoun"):
        return False
    if first.preposition == "secondo":
        return first.is_person and not second.name
    return bool(first.nouns) or second.sort == "label" or second.word.is_a("number")


def _is_apposition(passage: Passage, first: Phrase, second: Phrase) -> bool:
    """After "trovata dal fratello," a new subject may begin, or a headline's next part."""
    following = passage.word((second.owner or second).end)
    has_article = second.head > second.start
    differs = second.is_group or (second.sort == "her" and first.gender == "m")
    if first.preposition and first.sort == "label" and differs:
        return False
    if second.sort == "noun":
        return following.is_a("mark") and (has_article or first.sort == "her")
    if second.name and not second.nouns and second.gender is None:
        return following.is_a("mark")
    starts_verb = following.form == "finite" or following.is_a(*STARTS_VERB)
    lacks_verb = first.sort == "her" and not first.preposition and not has_article and not second.name
    return not starts_verb or lacks_verb
