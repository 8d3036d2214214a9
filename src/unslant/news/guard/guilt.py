"""Everyone whom a rewrite makes a killer, or a victim, must be one by the source or by the card."""

from collections.abc import Iterator

from unslant.news.guard.frames import Frame
from unslant.news.guard.licence import objection
from unslant.news.guard.phrases import Phrase
from unslant.news.guard.reading import Reading
from unslant.news.guard.tracing import Origins
from unslant.news.guard.verdict import Fault
from unslant.news.guard.vocabulary import KILL, entailed
from unslant.news.italian.nouns import kinships


def guilt_faults(source: Reading, rewrite: Reading, origins: Origins) -> Iterator[Fault]:
    for frame in rewrite.frames:
        if frame.is_violent or frame.word.is_a("death"):
            yield from _target_faults(source, rewrite, frame)
        if not frame.is_violent:
            continue
        accused = list(
            dict.fromkeys(alias for doer in frame.doers if doer.sort != "thing" for alias in doer.aliases)
        )
        named = [
            each
            for each in accused
            if each.sort not in ("label", "man") or each.name or _is_kin(rewrite, each)
        ]
        for phrase in named or accused:
            if fault := _doer_fault(source, rewrite, frame, phrase):
                yield fault
        # The card's killing, or "la moglie" of an unnamed subject, accuses him without naming him.
        leans_on_card = origins[frame.at] in ("card.status", "card.weapon") and frame.word.is_a("kill", "act")
        leans_on_card |= frame.is_active and any(
            origins[each.head] == "card.relationship" for each in frame.targets
        )
        if (
            leans_on_card
            and not accused
            and (fault := objection(source, rewrite, frame, rewrite.text.written(frame.at)))
        ):
            yield fault


def _is_kin(reading: Reading, phrase: Phrase) -> bool:
    return reading.text.word(phrase.head).is_a("kin")


def _doer_fault(source: Reading, rewrite: Reading, frame: Frame, phrase: Phrase) -> Fault | None:
    text = rewrite.written(phrase)
    stated = [each for each in source.deeds if _names_as_doer(source, each, frame, phrase)]
    if any(_is_as_strong(source, each, rewrite, frame) for each in stated):
        return None
    if _is_cards_perpetrator(source, rewrite, phrase):
        return objection(source, rewrite, frame, text)
    if stated:
        return Fault("status", "label" if frame.word.is_a("label") else "unknown", text)
    if phrase.sort == "label" and not phrase.name:
        return None if _is_anonymous(source, rewrite, phrase) else Fault("status", "label", text)
    return Fault("wrong_person", "doer", text)


def _names_as_doer(source: Reading, old: Frame, new: Frame, phrase: Phrase) -> bool:
    if old.is_guess and not new.is_guess and not _is_only_suspect(source, old):
        return False
    aliases = [alias for doer in old.doers for alias in doer.aliases]
    if any(phrase.is_called_like(alias) for alias in aliases):
        # A name that only the card gives is the card's accusation.
        return phrase.name <= frozenset(source.text.line.keys)
    if phrase.sort in ("man", "label") and not phrase.name:
        others = [each for each in source.people if each.gender == "m" and each not in aliases]
        return (
            any(each.is_person for each in aliases)
            and not others
            and (phrase.sort == "label" or aliases[0].gender != "f")
        )
    # "Uccide la moglie" says that he is the husband.
    wives = {
        kinships()[noun].she_is
        for noun in phrase.nouns
        if noun in kinships() and kinships()[noun].group == "partner"
    }
    is_unnamed = old.is_active and not phrase.name and all(each.sort in ("man", "label") for each in aliases)
    return is_unnamed and any(
        target.nouns & wives and target.is_ex == phrase.is_ex and not target.owner for target in old.targets
    )


def _is_only_suspect(source: Reading, frame: Frame) -> bool:
    """ "Arrestato il marito: ha ucciso Ilde" leaves no doubt about who did."""
    doers = {alias for doer in frame.doers for alias in doer.aliases}
    is_charged = any(
        each.word.is_a("legal") and doers & {*each.targets, *each.doers} for each in source.frames
    )
    return frame.is_active and is_charged


def _is_as_strong(source: Reading, old: Frame, rewrite: Reading, new: Frame) -> bool:
    """The source's deed is no less grave and no less sure than the rewrite's."""
    was, now = source.marks.over(old.at), rewrite.marks.over(new.at)
    if ("negation" in was) != ("negation" in now) or (was - {"negation"} and not now - {"negation"}):
        return False
    if "doubt" in was and "doubt" not in now:
        return False
    kills = KILL in entailed([new.word]) or new.word.is_a("label", "death")
    only_hurts = old.word.is_a("harm", "attack") and not old.word.is_a("kill")
    # Who struck her is the killer only if the source tells of no other deed.
    return not (
        kills
        and only_hurts
        and any(each.word.is_a("kill", "act") and each.doers != old.doers for each in source.deeds)
    )


def _is_cards_perpetrator(source: Reading, rewrite: Reading, phrase: Phrase) -> bool:
    case = source.text.case
    if phrase.sort == "him":
        # Two brothers: the source's is Ermete, the card's is not.
        namesakes = [
            each for each in source.people if not phrase.name and not each.nouns.isdisjoint(phrase.nouns)
        ]
        return not any(alias.name and alias.sort != "him" for each in namesakes for alias in each.aliases)
    if phrase.sort not in ("man", "label") or not (case.perpetrator or case.relationship):
        return False
    if phrase.name:
        return phrase.name <= set(source.text.perpetrator) and phrase.sort == "label"
    if phrase.sort == "label":
        return case.may_add_perpetrator and _is_anonymous(source, rewrite, phrase, by_card=True)
    # "L'uomo" is him only where no other man is about.
    others = [
        each
        for each in source.people
        if each.gender != "f" and all(alias.sort not in ("her", "him", "label") for alias in each.aliases)
    ]
    return case.gender == "m" and not others


def _is_anonymous(source: Reading, rewrite: Reading, label: Phrase, *, by_card: bool = False) -> bool:
    """ "L'assassino l'ha uccisa" accuses nobody; "l'assassino è stato arrestato" does."""
    parts = [
        frame
        for frame in rewrite.frames
        if label in (*frame.doers, *frame.targets) and frame.at != label.head
    ]
    if by_card and source.text.case.status == "convicted":
        return True
    return (
        bool(parts)
        and all(frame.is_violent and label in frame.doers for frame in parts)
        and not any(source.text.where("legal"))
    )


def _target_faults(source: Reading, rewrite: Reading, frame: Frame) -> Iterator[Fault]:
    harmed = [each for each in source.frames if each.is_violent or each.word.is_a("death")]
    alike = [each for each in harmed if not entailed([each.word]).isdisjoint(frame.word.senses)] or harmed
    known = [target for each in alike for target in each.targets if target.sort != "thing"]
    is_open = not alike or any(
        not any(target.is_person for target in each.targets) and each.target_gender != "m" for each in alike
    )
    for target in frame.targets:
        if not target.is_person or any(target.is_same(each) for each in known):
            continue
        is_her = any(alias.sort == "her" for alias in target.aliases)
        elsewhere = [each for each in source.people if target.is_same(each)]
        if is_her and (is_open or any(_may_be_her(each, target) for each in known)):
            continue
        if is_open and elsewhere and target.gender != "m" and target.name and not target.nouns:
            if not any(
                each in other.doers
                for each in elsewhere
                for other in source.frames
                if other.word.is_a("found")
            ):
                continue
        if not elsewhere and target.nouns and _is_wife(source, target):
            continue
        yield Fault("wrong_person", "target", rewrite.written(target))
    genders = {each.target_gender for each in alike} | {each.gender for each in known}
    if frame.target_gender == "m" and not frame.targets and "f" in genders and "m" not in genders:
        yield Fault("wrong_person", "target", rewrite.text.written(frame.at))


def _may_be_her(old: Phrase, new: Phrase) -> bool:
    """ "La donna" can stand for any woman, but the card's victim not for "una vicina"."""
    return old.gender != "m" and (not new.name or not old.is_person)


def _is_wife(source: Reading, target: Phrase) -> bool:
    """ "Uccisa dal marito" says that she is the wife."""
    nouns = {
        noun for frame in source.deeds for doer in frame.doers for noun in doer.nouns if noun in kinships()
    }
    return any(kinships()[noun].she_is in target.nouns for noun in nouns)
