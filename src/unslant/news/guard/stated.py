"""Whether the source itself makes an accusation, as gravely and as surely as the rewrite does."""

from collections.abc import Iterator

from unslant.italian.nouns import kinships
from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.phrases import Phrase
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import KILL, entailed

_LONG_BEFORE = "(anni|mesi|anno|mese|tempo) (fa|prima)|per anni|in passato|già|nel #"


def statements(source: Reading, deed: Frame, accused: Phrase) -> Iterator[Frame]:
    """The source's deeds that have this person do this."""
    named = (old for old in source.deeds if _names_as_doer(source, old, deed, accused))
    return (old for old in named if _is_as_grave(source, old, deed))


def is_as_sure(source: Reading, old: Frame, rewrite: Reading, new: Frame) -> bool:
    was, now = source.marks.over(old.at), rewrite.marks.over(new.at)
    if any((stance in was) != (stance in now) for stance in ("negation", "aim")):
        return False
    is_open = not now.isdisjoint({"doubt", "charge"})
    if "doubt" in was:
        return is_open
    if "charge" in was:
        return is_open or "attribution" in now - was  # secondo l'accusa
    return bool(now) or not was


def is_suspect(source: Reading, accused: Phrase) -> bool:
    """The source tells of a killing and of this person's arrest, and gives the arrest no other ground."""
    text = source.text
    if accused.is_vague and accused.sort == "man":
        return text.has("charge")
    charges = (each for each in source.frames if each.word.is_a("charge") and not each.is_active)
    theirs = [each for each in charges if any(accused.is_same(target) for target in each.sure_targets)]
    has_ground = any(text.line.has("per|di", each.at, text.clause(each.at).stop) for each in theirs)
    return bool(theirs) and not has_ground and text.has("kill", "act") and accused.name <= set(text.line.keys)


def _names_as_doer(source: Reading, old: Frame, new: Frame, accused: Phrase) -> bool:
    is_guess_too = any(accused in each.aliases for each in new.guessed)
    doers = [alias for doer in (old.doers if is_guess_too else old.sure_doers) for alias in doer.aliases]
    if any(accused.is_called_like(doer) for doer in doers):
        return accused.name <= set(source.text.line.keys)  # a name from the card is the card's accusation
    if accused.name:
        return False
    if accused.sort == "him" and any(doer.sort == "him" for doer in doers):
        return True
    is_unnamed = old.is_active and all(alias.is_vague for doer in old.doers for alias in doer.aliases)
    if not is_unnamed and not any(doer.is_person for doer in doers):
        return False
    return _is_unmistakable(source, accused, doers) if accused.is_vague else _is_her_partner(accused, old)


def _is_unmistakable(source: Reading, vague: Phrase, doers: list[Phrase]) -> bool:
    """The words "l'uomo" can stand for the source's doer if they can stand for nobody else."""
    if vague.sort == "label":
        return not doers
    rivals = [each for each in source.people if each not in doers and each.gender == vague.gender]
    is_woman = any(each.gender == "f" for each in doers)
    return not rivals and is_woman == (vague.sort == "her" and vague.gender != "m")


def _is_her_partner(accused: Phrase, old: Frame) -> bool:
    """He who "uccide la moglie" is the husband."""
    kinship = kinships().get(accused.word.base)
    if kinship is None or kinship.group != "partner" or kinship.gender == "f":
        return False
    wives = [alias for target in old.targets for alias in target.aliases if kinship.she_is in alias.nouns]
    return any(wife.is_ex == accused.is_ex and not (wife.owner and wife.owner.is_person) for wife in wives)


def _is_as_grave(source: Reading, old: Frame, new: Frame) -> bool:
    """Whether doing `old` is doing `new`."""
    is_any_killing = new.kills and not new.word.is_a("weapon")
    if not new.word.senses.isdisjoint(entailed([old.word])) or (old.kills and is_any_killing):
        return True
    if not (old.kills or old.wounds) or new.word.is_a("abuse"):
        return False
    others = [each for each in source.deeds if each is not old]
    rivals = [each for each in others if each.word.is_like(new.word)]
    if old.kills:  # "uccisa a coltellate dal marito": he stabbed her
        return not any(each.doers and each.doers != old.doers for each in rivals)
    if not new.kills:
        return not rivals
    # Who struck her is the killer only if she died of it, and the source tells of no other killing.
    is_only_deed = not any(each.kills and each.doers != old.doers for each in others)
    return is_only_deed and KILL in source.text.senses and not source.text.line.has(_LONG_BEFORE)
