"""Everyone whom a rewrite makes a killer must be one by the source or by the card."""

from collections.abc import Iterator

from unslant.news.guard.licence import objection
from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.phrases import Phrase
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import KILL, entailed
from unslant.news.guard.tracing import Origins
from unslant.news.guard.verdict import Fault
from unslant.news.italian.nouns import kinships
from unslant.news.italian.tokens import keys


def guilt_faults(source: Reading, rewrite: Reading, origins: Origins) -> Iterator[Fault]:
    for deed in rewrite.deeds:
        doers = [doer for doer in deed.doers if doer.sort != "thing"]
        for phrase in _accused(doers):
            if fault := _accusation_fault(source, rewrite, deed, phrase):
                yield fault
        if len(doers) > 1 and all(doer.goes_by("him") for doer in doers):  # one man made two
            yield Fault("wrong_person", "doer", rewrite.written(doers[-1]))
        is_anonymous = all(alias.is_vague for doer in doers for alias in doer.aliases)
        if is_anonymous and _leans_on_card(deed, origins):
            if fault := objection(source, rewrite, deed, rewrite.text.written(deed.at)):
                yield fault


def _accused(doers: list[Phrase]) -> Iterator[Phrase]:
    """Each by every name that tells who he is."""
    for doer in doers:
        yield from [alias for alias in doer.aliases if not alias.is_vague] or doer.aliases


def _leans_on_card(deed: Frame, origins: Origins) -> bool:
    """The card's killing, or "la moglie" of an unnamed subject, accuses him without naming him."""
    is_new_killing = origins[deed.at] in ("card.status", "card.weapon") and deed.word.is_a("kill", "act")
    names_his_wife = any(origins[each.head] == "card.relationship" for each in deed.targets)
    return is_new_killing or (deed.is_active and names_his_wife)


def _accusation_fault(source: Reading, rewrite: Reading, deed: Frame, phrase: Phrase) -> Fault | None:
    text = rewrite.written(phrase)
    stated = [each for each in source.deeds if _names_as_doer(source, each, deed, phrase)]
    stated = [each for each in stated if _is_as_grave(source, each, deed)]
    if any(_is_as_sure(source, each, rewrite, deed) for each in stated):
        return None
    if _is_nobody(source, rewrite, phrase):
        return None
    if _is_cards_perpetrator(source, phrase):
        return objection(source, rewrite, deed, text)
    if phrase.sort == "label" and not phrase.name:
        return Fault("status", "label", text)
    return Fault("status", "firmer", text) if stated else Fault("wrong_person", "doer", text)


def _names_as_doer(source: Reading, old: Frame, new: Frame, phrase: Phrase) -> bool:
    is_guess_too = any(phrase in each.aliases for each in new.guessed)
    aliases = [alias for doer in (old.doers if is_guess_too else old.sure_doers) for alias in doer.aliases]
    if any(phrase.is_called_like(alias) for alias in aliases):
        return phrase.name <= set(source.text.line.keys)  # a name from the card is the card's accusation
    if phrase.sort == "him" and not phrase.name and any(alias.sort == "him" for alias in aliases):
        return True
    is_unnamed = old.is_active and all(alias.is_vague for doer in old.doers for alias in doer.aliases)
    if phrase.is_vague:
        return (is_unnamed or any(alias.is_person for alias in aliases)) and _is_unmistakable(
            source, phrase, aliases
        )
    return (is_unnamed or bool(aliases)) and not phrase.name and _is_her_partner(phrase, old)


def _is_unmistakable(source: Reading, vague: Phrase, doers: list[Phrase]) -> bool:
    """ "L'uomo" can stand for the source's doer if it can stand for nobody else."""
    if vague.sort == "label":
        return not doers
    rivals = [each for each in source.people if each not in doers and each.gender == vague.gender]
    is_woman = any(each.gender == "f" for each in doers)
    return not rivals and is_woman == (vague.sort == "her" and vague.gender != "m")


def _is_her_partner(phrase: Phrase, old: Frame) -> bool:
    """ "Uccide la moglie" says that he is the husband."""
    kinship = kinships().get(phrase.word.base)
    if kinship is None or kinship.group != "partner" or kinship.gender == "f":
        return False
    wives = [alias for target in old.targets for alias in target.aliases if kinship.she_is in alias.nouns]
    return any(wife.is_ex == phrase.is_ex and not (wife.owner and wife.owner.is_person) for wife in wives)


def _is_as_grave(source: Reading, old: Frame, new: Frame) -> bool:
    """Whether doing `old` is doing `new`."""
    if not new.word.senses.isdisjoint(entailed([old.word])) or (
        old.kills and new.word.is_a("label", "be", "light", "death", "deal")
    ):
        return True
    if old.word.is_a("abuse", "attack") or new.word.is_a("abuse"):
        return new.word.is_a("label") and not new.word.senses.isdisjoint(entailed([old.word]))
    rivals = [each for each in source.deeds if each is not old and each.word.is_like(new.word)]
    if old.kills:  # "uccisa a coltellate dal marito": he stabbed her
        return not any(each.doers and each.doers != old.doers for each in rivals)
    # Who struck her is the killer only if she died, and the source tells of no other killing.
    other_killings = [each for each in source.deeds if each.kills and each.form and each.doers != old.doers]
    return not rivals and (not new.kills or (KILL in source.text.senses and not other_killings))


def _is_as_sure(source: Reading, old: Frame, rewrite: Reading, new: Frame) -> bool:
    was, now = source.marks.over(old.at), rewrite.marks.over(new.at)
    if any((stance in was) != (stance in now) for stance in ("negation", "aim")):
        return False
    if "doubt" in was:
        return not now.isdisjoint({"doubt", "charge"})
    return bool(now) or not was


def _is_nobody(source: Reading, rewrite: Reading, phrase: Phrase) -> bool:
    """ "L'assassino l'ha uccisa" accuses nobody; "l'assassino è stato arrestato" does."""
    if (
        len(phrase.aliases) > 1
        or phrase.name
        or not (phrase.sort == "label" or phrase.word.base == "qualcuno")
    ):
        return False
    if phrase.word.base in ("complice", "complici", "mandante") or KILL not in source.text.senses:
        return False
    parts = [each for each in rewrite.frames if phrase in (*each.doers, *each.targets) and each.form]
    has_suspect = source.text.has("charge") or any(not each.goes_by("her") for each in source.people)
    return not has_suspect or (
        bool(parts) and all(each.is_violent for each in parts) and not source.text.has("charge")
    )


def _is_cards_perpetrator(source: Reading, phrase: Phrase) -> bool:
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
    # "L'uomo" is him only where no other man is about.
    others = [
        each for each in source.people if not each.goes_by("her", "him", "label") and each.gender != "f"
    ]
    is_the_only_one = all(each.is_called_like(phrase) and not _is_bystander(source, each) for each in others)
    return case.gender == "m" and phrase.sort == "man" and is_the_only_one


def _is_bystander(source: Reading, phrase: Phrase) -> bool:
    helps = any(phrase in each.doers for each in source.frames if each.word.is_a("found", "rescue"))
    return helps or source.text.line.has("un", phrase.start, phrase.head) or not phrase.is_vague
