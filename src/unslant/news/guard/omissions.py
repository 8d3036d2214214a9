"""What may be left out because a flag asks for it, and what never, because it lightens an accusation."""

from collections.abc import Iterator
from functools import cache, lru_cache

from unslant.italian.patterns import Hit
from unslant.news.flags.rules import load_rules
from unslant.news.guard.anonymity import is_minor
from unslant.news.guard.parsing.forms import data
from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.steps import ASKS
from unslant.news.guard.parsing.vocabulary import GRAVE
from unslant.news.guard.verdict import Fault

_TELLING = (*GRAVE, "charge", "found", "rescue", "suicide", "name", "number", "date")
_OF_THE_VICTIM = "(@woman|@child|@women) innocent[ei]|innocent[ei] (@woman|@child|@women)"
_AGE = r"(,|\()? (di)? (@numeral e)? @numeral ann[oi]"
_PENALTY = f"({ASKS}) (_){{0,4}} (pena|@numeral anni)"
_DETAILS = ("name", "number", "number_bound", "date", "time", "place", "veil", "preposition", "modal")
_QUALIFIES_A_CHARGE = ("unintended", "negligent", "consenting")


@lru_cache(maxsize=64)  # once for all of a source's candidates
def free_to_cut(source: Reading) -> set[int]:
    """An excuse, blame or spectacle, with a clause that tells no more; a nationality; a child's name."""
    text, free = source.text, set[int]()
    for hit in _flagged(text):
        free.update(range(hit.start, hit.end))
        start = text.clause(hit.start).start
        start = text.clause(start - 1).start if text.key(start) == "come" else start  # descritto come
        clause = range(start, text.clause(hit.end - 1).stop)
        rest = [text.word(at) for at in clause if not hit.start <= at < hit.end]
        is_aside = len(clause) < len(text) - 1 and not text.word(hit.end - 1).is_a("nationality")
        if is_aside and not any(each.is_a(*_TELLING) for each in rest):
            free.update(clause)
    free.update(
        at for hit in text.line.find(data("omissions")["free"]["words"]) for at in range(hit.start, hit.end)
    )
    for child in (each for each in source.people if is_minor(source, each)):
        age = text.line.at(_AGE, child.end)
        free.update(at for at in range(child.start, child.end) if at in text.named)
        free.update(range(child.head + 1, age.end if age else child.end))
        at = child.start
        while text.key(at - 1) in ("e", "ed") and at - 2 in text.named:  # Ermete e Tosca, di 8 e 5 anni
            free.update(text.name_around(at - 2))
            at = text.name_around(at - 2).start
    return free - {at for hit in _protected(text) for at in range(hit.start, hit.end)}


def never_to_cut(source: Reading) -> set[int]:
    """Another cause of death, and what the accused says. A denial or an alibi can be put in any words, so
    beside an open accusation nothing may go but a time, a place or a person's description."""
    text, marks = source.text, source.marks
    needed = {at for hit in text.line.find("@other_cause") for at in range(hit.start, hit.end)}
    doers = {alias for deed in source.deeds for doer in deed.doers for alias in doer.aliases}
    for frame in (each for each in source.frames if each.word.is_a("attribution", "pleads")):
        if frame.subject and (frame.subject in doers or frame.subject.word.is_a("defence")):
            needed.update(text.clause(frame.at))
    is_alleged = any(
        each.form and each.sure_doers and "doubt" in marks.over(each.at) for each in source.deeds
    )
    is_legal = bool(source.steps or marks.of("charge")) or text.line.has(_PENALTY)
    if is_alleged or is_legal:
        people = {at for each in source.people for at in range(each.start, each.end) if text.key(at) != "ex"}
        needed.update(at for at in range(len(text)) if at not in people and not text.word(at).is_a(*_DETAILS))
    for person in (alias for step in source.steps for each in step.people for alias in each.aliases):
        if aside := text.line.at(",? che", person.end):  # che quella sera era in ufficio
            needed.update(at for at in text.clause(aside.end) if not text.word(at).is_a("person", "name"))
    return {at for at in needed if text.word(at).is_content}


def qualifier_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    old, new = source.text, rewrite.text
    for name, pattern in data("omissions")["kept"].items():
        olds, news = _hits(old, pattern), _hits(new, pattern)
        if olds and not news:
            yield Fault("content", "qualifier", old.written(olds[0].start, olds[0].end))
        elif olds and name in _QUALIFIES_A_CHARGE:
            nouns = {new.key(hit.start - 1) for hit in news}
            moved = (
                hit
                for hit in olds
                if old.word(hit.start - 1).is_a("act") and old.key(hit.start - 1) not in nouns
            )
            yield from (Fault("content", "qualifier", old.written(hit.start, hit.end)) for hit in moved)
    yield from _attempt_faults(old, new)


def _attempt_faults(old: Passage, new: Passage) -> Iterator[Fault]:
    """The "tentato" of "tentato omicidio e rapina" stays with the omicidio."""
    attempted = "tentat[oa] <noun: _>"
    nouns = {new.key(hit.end - 1) for hit in new.line.find(attempted)}
    for hit in old.line.find(attempted):
        if (
            nouns
            and old.word(hit.end - 1).is_a("act")
            and nouns.isdisjoint(old.line.keys[hit.end - 1 : hit.end])
        ):
            yield Fault("content", "qualifier", old.written(hit.start, hit.end))


def _protected(text: Passage) -> Iterator[Hit]:
    return (hit for pattern in data("omissions")["kept"].values() for hit in _hits(text, pattern))


def _hits(text: Passage, pattern: str) -> list[Hit]:
    """Not the "innocente" of "vittima innocente"."""
    hits = text.line.find(pattern)
    return [hit for hit in hits if not any(text.line.at(_OF_THE_VICTIM, hit.start - i) for i in (0, 1))]


def _flagged(text: Passage) -> Iterator[Hit]:
    for patterns, exceptions in _cutting_rules():
        hits = [hit for pattern in patterns for hit in text.line.find(pattern)]
        found = (hit for pattern in (exceptions if hits else ()) for hit in text.line.find(pattern))
        barred = {at for hit in found for at in range(hit.start, hit.end)}
        yield from (hit for hit in hits if barred.isdisjoint(range(hit.start, hit.end)))


@cache
def _cutting_rules() -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    rules, free = {rule.name: rule for rule in load_rules()}, data("omissions")["free"]
    return [*((rules[name].pattern, rules[name].unless) for name in free["flags"]), ((free["reasons"],), ())]
