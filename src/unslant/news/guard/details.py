"""Details made of known words that were put together anew: numbers, names, relationships, nationality."""

from collections.abc import Iterator
from dataclasses import dataclass

from unslant.news.case import listed
from unslant.news.guard.numerals import is_age
from unslant.news.guard.phrases import Phrase
from unslant.news.guard.reading import Reading
from unslant.news.guard.verdict import Fault
from unslant.news.guard.vocabulary import Senses, word
from unslant.news.italian.names import PARTICLE
from unslant.news.italian.patterns import is_in
from unslant.news.italian.tokens import keys

_YEARS = word("anni").senses


@dataclass(frozen=True)
class _Count:
    at: int
    unit: Senses
    bound: Senses  # oltre, circa


def detail_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    yield from _numbers(source, rewrite)
    yield from _names(source, rewrite)
    yield from _relationships(source, rewrite)
    for at in rewrite.text.where("nationality"):
        places = source.text.places_of(rewrite.text.word(at).senses)
        if places and not any(_has_same_bearer(source, place, rewrite, at) for place in places):
            yield Fault("nationality", "moved", rewrite.text.written(at))


def minor_faults(rewrite: Reading) -> Iterator[Fault]:
    """A minor's first name, or the surname where no adult on the card shares it."""
    text, case = rewrite.text, rewrite.text.case
    adults = [name for name in (*case.victims, case.perpetrator) if name and not case.is_minor(name)]
    shared = {key for name in adults for key in keys(name)}
    for minor in listed(case.minors):
        telling = {
            key for key in keys(minor) if key not in shared and key.isalpha() and not is_in(key, PARTICLE)
        }
        for at, key in enumerate(text.line.keys):
            if key in telling and (
                at in text.named or text.written(at)[0].isupper() or text.line.text.islower()
            ):
                yield Fault("minor", "named", text.written(at))
                break


def _numbers(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    known = {at: _count(source, at) for at in source.text.where("number")}
    units = frozenset().union(*(count.unit for count in known.values()))
    for at in rewrite.text.where("number"):
        count = _count(rewrite, at)
        same = [
            known[place] for place in source.text.places_of(rewrite.text.word(at).senses) if place in known
        ]
        fitting = [each for each in same if _counts_same(each.unit, count.unit, units)]
        if count.unit == _YEARS:
            fitting = [each for each in fitting if _has_same_bearer(source, each.at, rewrite, at)]
        if same and not fitting:
            yield Fault("number", "moved", rewrite.text.written(at))
        elif fitting and all(each.bound != count.bound for each in fitting):
            yield Fault("number", "changed", rewrite.text.written(at))
    for hit in rewrite.text.line.find("(un|uno|una|un') (sol[oa])? _"):
        each = rewrite.text.word(hit.end - 1)
        is_new = rewrite.text.line.key(hit.end - 1) not in source.text.line.keys
        if (
            is_new
            and each.is_a("blow", "time")
            and not source.text.places_of(each.senses).isdisjoint(at + 1 for at in known)
        ):
            yield Fault("number", "changed", rewrite.text.written(hit.start, hit.end))


def _count(reading: Reading, at: int) -> _Count:
    text = reading.text
    following, before = text.word(at + 1), at - 1 - text.word(at - 1).is_a("filler")
    bound = text.word(before).senses if text.word(before).is_a("number_bound") else frozenset()
    if is_age(text.line.key(at)):
        return _Count(at, _YEARS, bound)
    is_unit = following.is_content and not following.is_a("name", "adverb", "preposition", "negation", "verb")
    return _Count(at, following.senses if is_unit else frozenset(), bound)


def _counts_same(old: Senses, new: Senses, units: Senses) -> bool:
    if old and new:
        return not old.isdisjoint(new) or ("uccidere" in old and "donne" in new)
    return new.isdisjoint(units | _YEARS)


def _has_same_bearer(source: Reading, old: int, rewrite: Reading, new: int) -> bool:
    was, now = _bearer(source, old), _bearer(rewrite, new)
    if (
        was is None
        or now is None
        or any(alias.is_same(was) for alias in now.aliases if alias.name or alias.head != new)
    ):
        return True
    return (
        not any(now.is_same(other) for other in source.people if other not in was.aliases)
        and (
            was.sort == now.sort
            or {was.sort, now.sort} in ({"her", "person"}, {"man", "person"}, {"man", "him"})
        )
    ) or (now.head == new and now.is_same(was))


def _bearer(reading: Reading, at: int) -> Phrase | None:
    """The person whom an age or a nationality describes."""
    earlier = [phrase for phrase in reading.people if phrase.start <= at < phrase.end + 4]
    if not earlier or any(reading.text.word(i).is_a("verb", "legal") for i in range(earlier[-1].end, at)):
        return None
    return earlier[-1]


def _names(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    """One person's first name with another's surname."""
    case = source.text.case
    known = [frozenset(keys(name)) for name in (*case.victims, case.perpetrator) if name]
    known += [phrase.name for phrase in source.phrases if phrase.name]
    words = frozenset().union(*known)
    for phrase in rewrite.people:
        name = phrase.name - source.text.people.home
        if name <= words and name and not any(name <= each for each in known):
            yield Fault("name", "added", rewrite.written(phrase))


def _relationships(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    """An ex made a husband, or someone's brother made another's."""
    case = source.text.case
    for phrase in rewrite.people:
        if not rewrite.text.word(phrase.head).is_a("kin") or (phrase.sort == "him" and not phrase.name):
            continue
        namesakes = [each for each in source.people if not each.nouns.isdisjoint(phrase.nouns)]
        if namesakes:
            fits = any(each.is_ex == phrase.is_ex and _has_same_owner(each, phrase) for each in namesakes)
        elif not phrase.nouns.isdisjoint({*case.relationship_words, *(case.she_is or "").split()} - {"ex"}):
            is_owner = phrase.preposition == "di" and phrase.nouns.isdisjoint({case.relationship_noun})
            fits = is_owner or (
                phrase.is_ex == ("ex" in case.relationship_words) and phrase.sort in ("her", "him", "label")
            )
        else:
            fits = (
                phrase.is_ex == any(each.is_ex for each in source.people) or "ex" in case.relationship_words
            )
        if not fits:
            yield Fault("relationship", "added", rewrite.written(phrase))


def _has_same_owner(old: Phrase, new: Phrase) -> bool:
    was, now = (each.owner if each.owner and each.owner.is_person else None for each in (old, new))
    if was and now:
        return now.is_same(was) or (
            "her" in (now.sort, was.sort)
            and bool(now.name) != bool(was.name)
            and not (was.nouns & kin_of(was))
        )
    only = was or now
    return only is None or only.sort in ("her", "him") or not only.nouns


def kin_of(phrase: Phrase) -> Senses:
    return frozenset(noun for noun in phrase.nouns if word(noun).is_a("kin"))
