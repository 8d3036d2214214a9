"""Names that the law protects: those of minors, and of survivors of sexual violence."""

from collections.abc import Iterator

from unslant.italian.lexicon import is_a, is_age, number_value
from unslant.italian.tokens import keys
from unslant.news.case import Case, listed
from unslant.news.guard.phrases import Phrase, agree
from unslant.news.guard.reading import Reading
from unslant.news.guard.verdict import Fault
from unslant.news.guard.words import DEATH
from unslant.news.patterns import Line

_ADULT = 18
_REACH = 4  # words between a person and their age


def anonymity_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    yield from _listed_faults(rewrite)
    case, said = source.case, set(source.text.line.keys)
    for phrase in rewrite.people:
        if phrase.name <= said:
            continue
        is_hers = any(phrase.name <= set(keys(name)) for name in case.victims)
        if is_hers and _is_survivor(source):
            yield Fault("minor", "survivor", rewrite.written(phrase))
        elif (is_hers and _is_she_a_minor(source)) or any(
            _is_he_a_minor(source, each) for each in phrase.cards
        ):
            yield Fault("minor", "named", rewrite.written(phrase))


def is_minor(reading: Reading, phrase: Phrase) -> bool:
    """Whether the text shows this person to be under 18."""
    return any(each in phrase.aliases for each in _minors(reading))


def has_minor(reading: Reading) -> bool:
    return any(True for _ in _minors(reading))


def _listed_faults(rewrite: Reading) -> Iterator[Fault]:
    """A minor's first name, or the surname where no adult on the card shares it."""
    text, case = rewrite.text, rewrite.case
    names = (*case.victims, *(each.perpetrator for each in case.each))
    shared = {key for name in names if name and not case.is_minor(name) for key in keys(name)}
    telling = {key for minor in listed(case.minors) for key in keys(minor) if key.isalpha()} - shared
    for at, key in enumerate(text.line.keys):
        if key not in telling or is_a(key, "particles"):
            continue
        if at in text.named or text.written(at)[0].isupper() or text.line.text.islower():
            yield Fault("minor", "named", text.written(at))


def _is_survivor(source: Reading) -> bool:
    case = source.case
    lines = (source.text.line, *(Line(each.charge or "") for each in case.each))
    is_dead = case.outcome != "survived" and (case.outcome is not None or DEATH in source.text.senses)
    return not is_dead and any(line.has("@guard.sexual") for line in lines)


def _is_she_a_minor(source: Reading) -> bool:
    if any(Line(each.charge or "").has("minor[ei]|minorenn[ei]|infanticidio") for each in source.case.each):
        return True
    return any(each is None or _may_be_her(source, each) for each in _minors(source))


def _is_he_a_minor(source: Reading, card: Case) -> bool:
    if source.text.line.has("@guard.juvenile_court") or Line(card.accused_by or "").has("minor*"):
        return True
    return any(each is None or _may_be_him(source, each, card) for each in _minors(source))


def _may_be_her(source: Reading, minor: Phrase) -> bool:
    if minor.goes_by("her") or _is_harmed(source, minor):
        return True
    return minor.gender != "m" and _is_anyone(minor) and not minor.is_group


def _may_be_him(source: Reading, minor: Phrase, card: Case) -> bool:
    if minor.cards_meant:
        return card in minor.cards_meant
    is_other = minor.goes_by("her") and card.gender == "m" and minor.gender == "f"
    is_able = agree(minor.gender, card.gender) and not is_other and not _is_harmed(source, minor)
    return is_able and (_is_anyone(minor) or any(minor in deed.doers for deed in source.deeds))


def _is_harmed(source: Reading, person: Phrase) -> bool:
    return any(person in each.aliases for harm in source.harms for each in harm.targets)


def _is_anyone(person: Phrase) -> bool:
    """Unlike "la figlia di 8 anni", or a child with another name."""
    return not any(alias.name or alias.word.is_a("kin") for alias in person.aliases)


def _minors(reading: Reading) -> Iterator[Phrase | None]:
    """Everyone with a child's age or noun. None for an age that could be anyone's."""
    text = reading.text
    courts = text.line.places("@guard.juvenile_court")
    nouns = [hit.start for hit in text.line.find("@guard.young") if hit.start not in courts]
    for at in (*nouns, *(at for at in text.where("number") if _is_childs_age(reading, at))):
        near = [each for each in reading.people if each.start <= at < each.end + _REACH]
        is_adjective = text.key(at).startswith("piccol") and not (near and at < near[-1].end)
        if not is_adjective:
            yield near[-1] if near else None


def _is_childs_age(reading: Reading, at: int) -> bool:
    line = reading.text.line
    value = number_value(line.key(at)) or ""
    if not value.isdigit() or int(value) >= _ADULT:
        return False
    is_counted = line.at("(e @numeral)? ann[oi] !(fa|prima|dopo|di)", at + 1) and not line.before(
        "@guard.not_an_age", at
    )
    return is_age(line.key(at)) or bool(is_counted) or (line.key(at - 1), line.key(at + 1)) == ("(", ")")
