"""Everyone whom a rewrite makes a killer must be one by the source or by the card."""

from collections.abc import Iterable, Iterator, Sequence

from unslant.italian.tokens import keys
from unslant.news.case import Case
from unslant.news.guard.licence import case_objection, objection
from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.phrases import Phrase
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import KILL
from unslant.news.guard.stated import is_as_sure, is_suspect, statements
from unslant.news.guard.tracing import Origins
from unslant.news.guard.verdict import Fault


def guilt_faults(source: Reading, rewrite: Reading, origins: Origins) -> Iterator[Fault]:
    barred = (each for each in rewrite.people if not all(card.may_add_perpetrator for card in each.cards))
    places = {at for each in barred for at in range(each.start, each.end)}
    is_all_barred = not any(card.may_add_perpetrator for card in source.case.each)
    for at, origin in enumerate(origins):
        if origin in ("card.perpetrator", "card.relationship") and (is_all_barred or at in places):
            yield Fault("status", "unknown", rewrite.text.written(at))
    for deed in rewrite.deeds:
        doers = [doer for doer in deed.doers if doer.is_person or _may_be_someone(doer, deed)]
        for phrase in _accused(doers):
            if fault := _accusation_fault(source, rewrite, deed, phrase):
                yield fault
        meant = {card for doer in doers for card in doer.cards_meant}
        if all(doer.goes_by("him") for doer in doers) and len(meant) < len(doers) > 1:  # one man made two
            yield Fault("wrong_person", "doer", rewrite.written(doers[-1]))
        is_anonymous = all(alias.is_vague for doer in doers for alias in doer.aliases)
        if is_anonymous and (fault := _anonymous_fault(source, rewrite, deed, origins)):
            yield fault


def _anonymous_fault(source: Reading, rewrite: Reading, deed: Frame, origins: Origins) -> Fault | None:
    """The card's killing, or "la moglie" of an unnamed subject, accuses him without naming him."""
    text = rewrite.text.written(deed.at)
    is_new = origins[deed.at] in ("card.outcome", "card.weapon") and deed.word.is_a("kill", "act")
    is_new &= KILL not in source.text.senses or deed.word.is_a("weapon")
    names_his_wife = any(origins[each.head] == "card.relationship" for each in deed.targets)
    if deed.is_active and (is_new or names_his_wife):
        return _first_objection(source, rewrite, deed, source.case.each, text)
    return case_objection(source, rewrite, deed, text) if is_new else None


def _first_objection(
    source: Reading, rewrite: Reading, deed: Frame, cards: Iterable[Case], text: str
) -> Fault | None:
    """Words that fit several perpetrators must be true of each."""
    return next(filter(None, (objection(source, rewrite, deed, card, text) for card in cards)), None)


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


def _accusation_fault(source: Reading, rewrite: Reading, deed: Frame, phrase: Phrase) -> Fault | None:
    text, is_stated = rewrite.written(phrase), False
    for old in statements(source, deed, phrase):
        if is_as_sure(source, old, rewrite, deed):
            return None
        is_stated = True
    is_charge = "charge" in rewrite.marks.over(deed.at)
    is_on_card = any(card.charge or card.role != "principal" for card in phrase.cards_meant)
    if (is_charge and not is_on_card and is_suspect(source, phrase)) or _is_nobody(source, rewrite, phrase):
        return None
    if cards := _cards_accused(source, phrase, deed):
        return _first_objection(source, rewrite, deed, cards, text)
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


def _cards_accused(source: Reading, phrase: Phrase, deed: Frame) -> Sequence[Case]:
    """The cards of the perpetrators whom these words can mean."""
    cards = [card for card in source.case.each if card.perpetrator or card.relationship]
    if phrase.sort == "him":
        # Two brothers: the source's is Ermete, the card's is not.
        namesakes = [each for each in source.people if not phrase.name and each.nouns & phrase.nouns]
        is_another = any(alias.name and alias.sort != "him" for each in namesakes for alias in each.aliases)
        return () if is_another else phrase.cards_meant or phrase.cards
    if phrase.sort == "label" and phrase.name:
        return [card for card in cards if phrase.name <= set(keys(card.perpetrator or ""))]
    if not phrase.is_vague:
        return ()
    if phrase.sort == "label":
        return phrase.cards_meant or (cards if all(card.status == "convicted" for card in cards) else ())
    if phrase.sort == "her":  # donna uccide la suocera
        harms_her = any(each.sort == "her" and not each.is_vague for each in deed.targets)
        return [card for card in cards if card.gender == "f" and harms_her]
    has_rival = any(_could_be_meant(source, each) for each in source.people)
    return [card for card in cards if card.gender == "m" and not has_rival]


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
