"""A number from the source must still count the same thing, as exactly as it did."""

from collections.abc import Iterator
from dataclasses import dataclass

from unslant.news.guard.identities import has_same_bearer
from unslant.news.guard.parsing.numerals import is_age
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import KILL, Senses, Word, word
from unslant.news.guard.verdict import Fault

_YEARS = "anno"


@dataclass(frozen=True)
class _Count:
    at: int
    unit: Senses
    bound: Senses  # oltre, circa
    is_span: bool  # condannato a, da, per: years that are nobody's age


def number_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    known = {at: _count(source, at) for at in source.text.where("number")}
    units = frozenset().union(*(count.unit for count in known.values()))
    for at in rewrite.text.where("number"):
        count = _count(rewrite, at)
        same = [
            known[place] for place in source.text.places_of(rewrite.text.word(at).senses) if place in known
        ]
        fitting = [each for each in same if _counts_same(each, count, units)]
        if _YEARS in count.unit:
            fitting = [each for each in fitting if has_same_bearer(source, each.at, rewrite, at)]
        if same and not fitting:
            yield Fault("number", "moved", rewrite.text.written(at))
        elif fitting and not any(each.bound == count.bound or each.bound & count.bound for each in fitting):
            yield Fault("number", "changed", rewrite.text.written(at))
    yield from _several_made_one(source, rewrite, units)


def _several_made_one(source: Reading, rewrite: Reading, units: Senses) -> Iterator[Fault]:
    for hit in rewrite.text.line.find("(un|uno|una|un') (sol[oa])? _"):
        noun = rewrite.text.word(hit.end - 1)
        is_new = rewrite.text.key(hit.end - 1) not in source.text.line.keys
        is_counted = any(noun.is_like(word(unit)) and word(unit).is_a("blow", "time") for unit in units)
        if is_new and noun.is_a("blow", "time") and is_counted:
            yield Fault("number", "changed", rewrite.text.written(hit.start, hit.end))


def _count(reading: Reading, at: int) -> _Count:
    text = reading.text
    before = text.previous(at)
    is_sentence = text.key(before) == "a" and text.word(before - 1).is_a("legal")
    is_span = is_sentence or text.key(before) in ("da", "per", "dopo")
    if text.word(before).is_a("preposition", "determiner") and not text.word(before).is_a("number_bound"):
        before = text.previous(before)  # intorno alle 22
    bound = text.word(before).senses if text.word(before).is_a("number_bound") else frozenset()
    is_bare_age = text.key(at - 1) in ("di", "(") and text.word(at + 1).is_a("mark") and len(text.key(at)) < 3
    if is_bare_age or is_age(text.key(at)):
        return _Count(at, word(_YEARS).senses, bound, is_span=False)
    return _Count(at, _unit(text.word(at + 1)), bound, is_span)


def _unit(following: Word) -> Senses:
    if (
        following.form
        or not following.is_content
        or following.is_a("name", "adverb", "preposition", "negation")
    ):
        return frozenset()
    return following.senses | {KILL} if following.is_a("act") else following.senses


def _counts_same(old: _Count, new: _Count, units: Senses) -> bool:
    if _YEARS in new.unit and new.is_span and not old.is_span:
        return False
    if old.unit and new.unit:
        is_of_people = not old.unit.isdisjoint({KILL, "arrestare", "fermare"}) and not new.unit.isdisjoint(
            {"donne", "vittime"}
        )
        is_times = "volte" in new.unit and any(word(each).is_a("blow") for each in old.unit)
        return not old.unit.isdisjoint(new.unit) or is_of_people or is_times
    return new.unit.isdisjoint(units | {_YEARS})
