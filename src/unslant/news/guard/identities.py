"""Who someone is: known names, relationships and nationalities must not be put together anew."""

from collections.abc import Iterator

from unslant.italian.tokens import keys
from unslant.news.case import Case
from unslant.news.guard.other_cases import is_elsewhere
from unslant.news.guard.parsing.phrases import Phrase
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.verdict import Fault

_REACH = 4  # words between a person and what describes them


def identity_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    yield from _name_faults(source, rewrite)
    for phrase in rewrite.people:
        if phrase.word.is_a("kin") and not _is_known_relationship(source, phrase):
            yield Fault("relationship", "added", rewrite.written(phrase))
        if _merges_two(source, phrase):
            yield Fault("wrong_person", "role", rewrite.written(phrase))
    for at in rewrite.text.where("nationality"):
        places = source.text.places_of(rewrite.text.word(at).senses)
        if places and not any(has_same_bearer(source, place, rewrite, at) for place in places):
            yield Fault("nationality", "moved", rewrite.text.written(at))


def has_same_bearer(source: Reading, old: int, rewrite: Reading, new: int) -> bool:
    """Whether an age or a nationality describes the same person in both."""
    was, now = _bearer(source, old), _bearer(rewrite, new)
    if was is None or now is None:
        return True
    others = [alias for alias in now.aliases if alias.name or alias.head != new]
    if not others or any(alias.is_same(was) for alias in others):
        return True
    is_someone_else = any(now.is_same(other) for other in source.people if other not in was.aliases)
    is_woman, was_woman = (each.goes_by("her") or each.gender == "f" for each in (now, was))
    was_anyone = was.gender is None and was.is_vague and was.head == old  # a bare "54enne"
    return not is_someone_else and (is_woman == was_woman or was_anyone)


def _bearer(reading: Reading, at: int) -> Phrase | None:
    earlier = [phrase for phrase in reading.people if phrase.start <= at < phrase.end + _REACH]
    between = reading.text.words[earlier[-1].end : at] if earlier else []
    is_parted = any(each.form or each.is_a("legal") for each in between)
    if earlier and not is_parted:
        return earlier[-1]
    verbs = [each for each in reading.frames if each.form and each.at == at - 2 and each.subject]
    is_age = reading.text.line.at("a @numeral anni", at - 1) and not reading.text.word(at - 2).is_a("legal")
    return verbs[0].subject if verbs and is_age else None  # uccisa a 33 anni


def _name_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    """One person's first name with another's surname; the card's victim where the source tells of another."""
    case, home = source.case, source.text.people.home
    written = [phrase.name - home for phrase in source.phrases if phrase.name]
    on_card = (*case.victims, *(each.perpetrator for each in case.each))
    known = [*(frozenset(keys(name)) for name in on_card if name), *written]
    words = frozenset().union(*known)
    for phrase in rewrite.people:
        name = phrase.name - home
        if not name or not name <= words:  # tracing judges a word from nowhere
            continue
        if not any(name <= each for each in known):
            yield Fault("name", "added", rewrite.written(phrase))
        elif phrase.sort == "her" and name.isdisjoint(source.text.line.keys) and _is_another(source, phrase):
            yield Fault("wrong_person", "other_case", rewrite.written(phrase))


def _is_another(source: Reading, her: Phrase) -> bool:
    """The woman whom the rewrite gives the card's name: una vicina, or one killed in another town."""
    relatives = (each for each in her.aliases if each.sort == "person" and each.word.is_a("kin"))
    return is_elsewhere(source) or any(map(source.mentions_of, relatives))


def _merges_two(source: Reading, phrase: Phrase) -> bool:
    """The source tells of two people, and an apposition makes them one."""
    first = phrase.aliases[0]
    if phrase.cards and not phrase.cards_meant:  # il marito, Ivo Neri: two of the card's
        return True
    is_one_on_card = phrase.sort == first.sort != "person"
    if phrase is first or phrase.is_vague or first.is_vague or is_one_on_card:
        return False
    ones, others = source.mentions_of(first), source.mentions_of(phrase)
    is_made_him = phrase.sort == "him" and bool(ones) and not any(each.goes_by("him") for each in ones)
    if is_made_him and first.name:
        return True
    are_two = bool(ones) and (bool(others) or is_made_him) and set(ones).isdisjoint(others)
    return are_two and bool(first.nouns) == bool(phrase.nouns)  # a name may well be a noun's


def _is_known_relationship(source: Reading, phrase: Phrase) -> bool:
    """Not an ex made a husband, nor someone's brother made another's."""
    if phrase.sort == "him" and not phrase.name:
        return True
    namesakes = [each for each in source.people if each.nouns & phrase.nouns]
    if any(each.is_ex == phrase.is_ex and _has_same_owner(each, phrase) for each in namesakes):
        return True
    cards = phrase.cards_meant or source.case.each
    fits = [fit for card in cards if (fit := _fits_card(card, phrase)) is not None]
    is_anothers = any(each.relationship_noun in phrase.nouns for each in source.case.each)
    return any(fits) if fits else not namesakes and not is_anothers and _is_entailed(source, phrase)


def _is_entailed(source: Reading, phrase: Phrase) -> bool:
    """As a moglie is by a marito. Tracing judges the word itself."""
    return phrase.is_ex == any(each.is_ex for each in source.people)


def _fits_card(case: Case, phrase: Phrase) -> bool | None:
    """None where the card has no such word."""
    on_card = {*case.relationship_words, *(case.she_is or "").split()} - {"ex"}
    if phrase.nouns & on_card:
        is_link = phrase.word.base in case.relationship_words and case.relationship_noun not in phrase.nouns
        if is_link and phrase.owned:
            return True  # l'ex compagno *della madre*
        is_theirs = phrase.owner is None or phrase.owner.sort in ("her", "him", "thing")
        is_as_current = phrase.is_ex == ("ex" in case.relationship_words)
        return is_theirs and is_as_current and phrase.goes_by("her", "him")
    return None


def _has_same_owner(old: Phrase, new: Phrase) -> bool:
    was, now = (each.owner if each.owner and each.owner.is_person else None for each in (old, new))
    if was and now:
        return now.is_same(was) or (now.is_vague and now.gender == was.gender)
    only = was or now
    return only is None or only.sort in ("her", "him") or not only.nouns
