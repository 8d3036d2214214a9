"""Everyone whom a rewrite makes a killer must be one by the source or by the card."""

from collections.abc import Iterator

from unslant.news.guard.licence import objection
from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.phrases import Phrase
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import KILL
from unslant.news.guard.stated import is_as_sure, is_suspect, statements
from unslant.news.guard.tracing import Origins
from unslant.news.guard.verdict import Fault
from unslant.news.italian.tokens import keys


def guilt_faults(source: Reading, rewrite: Reading, origins: Origins) -> Iterator[Fault]:
    if not source.case.may_add_perpetrator:
        for at, origin in enumerate(origins):
            if origin in ("card.perpetrator", "card.relationship"):
                yield Fault("status", "unknown", rewrite.text.written(at))
    for deed in rewrite.deeds:
        doers = [doer for doer in deed.doers if doer.is_person or _may_be_someone(doer, deed)]
        for phrase in _accused(doers):
            if fault := _accusation_fault(source, rewrite, deed, phrase):
                yield fault
        if len(doers) > 1 and all(doer.goes_by("him") for doer in doers):  # one man made two
            yield Fault("wrong_person", "doer", rewrite.written(doers[-1]))
        is_anonymous = all(alias.is_vague for doer in doers for alias in doer.aliases)
        needs_card = is_anonymous and _leans_on_card(source, deed, origins)
        if needs_card and (fault := objection(source, rewrite, deed, rewrite.text.written(deed.at))):
            yield fault


def _may_be_someone(doer: Phrase, deed: Frame) -> bool:
    """The "giardiniere" who killed her, but not the "notizia" that struck the town."""
    hits_a_thing = bool(deed.targets) and not any(each.is_person for each in deed.targets)
    is_figurative = deed.word.is_a("wound") and hits_a_thing
    is_stray_word = deed.form == "infinitive" and doer.gender is None and not doer.is_definite
    return doer.sort == "noun" and not (deed.is_active and (is_figurative or is_stray_word))


def _accused(doers: list[Phrase]) -> Iterator[Phrase]:
    """Each by every name that tells who he is."""
    for doer in doers:
        yield from [alias for alias in doer.aliases if not alias.is_vague] or doer.aliases


def _leans_on_card(source: Reading, deed: Frame, origins: Origins) -> bool:
    """The card's killing, or "la moglie" of an unnamed subject, accuses him without naming him."""
    is_new_killing = origins[deed.at] in ("card.status", "card.weapon") and deed.word.is_a("kill", "act")
    is_new_killing &= KILL not in source.text.senses or deed.word.is_a("weapon")
    names_his_wife = any(origins[each.head] == "card.relationship" for each in deed.targets)
    return is_new_killing or (deed.is_active and names_his_wife)


def _accusation_fault(source: Reading, rewrite: Reading, deed: Frame, phrase: Phrase) -> Fault | None:
    text, is_stated = rewrite.written(phrase), False
    for old in statements(source, deed, phrase):
        if is_as_sure(source, old, rewrite, deed):
            return None
        is_stated = True
    is_charge = "charge" in rewrite.marks.over(deed.at)
    if (is_charge and is_suspect(source, phrase)) or _is_nobody(source, rewrite, phrase):
        return None
    if _is_cards_perpetrator(source, phrase, deed):
        return objection(source, rewrite, deed, text)
    if phrase.sort == "label" and not phrase.name:
        return Fault("status", "label", text)
    return Fault("status", "firmer", text) if is_stated else Fault("wrong_person", "doer", text)


def _is_nobody(source: Reading, rewrite: Reading, phrase: Phrase) -> bool:
    """Nobody is accused by "l'assassino l'ha uccisa"; someone is by "l'assassino è stato arrestato"."""
    is_placeholder = phrase.sort == "label" or phrase.word.base == "qualcuno"
    is_anonymous = is_placeholder and len(phrase.aliases) == 1 and not phrase.name
    if not is_anonymous or not (source.deeds or KILL in source.text.senses):
        return False
    parts = [each for each in rewrite.frames if each.form and phrase in (*each.doers, *each.targets)]
    others = (
        each for each in source.people if (each.nouns or each.gender) and not each.word.is_a("official")
    )
    has_suspect = source.text.has("charge") or any(not each.goes_by("her") for each in others)
    return not has_suspect or (bool(parts) and all(each.is_violent for each in parts))


def _is_cards_perpetrator(source: Reading, phrase: Phrase, deed: Frame) -> bool:
    case = source.case
    if phrase.sort == "him":
        # Two brothers: the source's is Ermete, the card's is not.
        namesakes = [each for each in source.people if not phrase.name and each.nouns & phrase.nouns]
        return not any(alias.name and alias.sort != "him" for each in namesakes for alias in each.aliases)
    if phrase.sort == "label" and phrase.name:
        return phrase.name <= set(keys(case.perpetrator or ""))
    if not phrase.is_vague or not (case.perpetrator or case.relationship):
        return False
    if phrase.sort == "label":
        return case.status == "convicted" or any(alias.sort == "him" for alias in phrase.aliases)
    if phrase.sort == "her":  # donna uccide la suocera
        return case.gender == "f" and any(each.sort == "her" and not each.is_vague for each in deed.targets)
    return case.gender == "m" and not any(_could_be_meant(source, each) for each in source.people)


def _could_be_meant(source: Reading, other: Phrase) -> bool:
    """The card's perpetrator can be "l'uomo" only where the source has no other man for that to mean."""
    if other.goes_by("her", "him", "label") or other.gender == "f" or other.is_group:
        return False
    if other.is_vague:  # the source's own "l'uomo", unless he is a newcomer or a helper
        helps = any(other in each.doers for each in source.frames if each.word.is_a("found", "rescue"))
        is_new = source.text.line.has("un", other.start, other.head) and not other.word.is_a("charge")
        return helps or is_new or len(other.aliases) > 1
    is_place = other.gender is None and not other.nouns and other not in source.players
    return not is_place and not other.word.is_a("official")
