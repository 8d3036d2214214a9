"""Everyone whom a rewrite makes a victim must be one in the source, or be the card's."""

from collections.abc import Iterator

from unslant.italian.nouns import kinships
from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.phrases import Phrase
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import entailed
from unslant.news.guard.verdict import Fault


def victim_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    for frame in rewrite.harms:
        alike = [each for each in source.harms if not frame.word.senses.isdisjoint(entailed([each.word]))]
        if all(map(_leaves_open, alike)):  # "morta: è omicidio" tells who was killed
            alike = [*alike, *(each for each in source.harms if not alike or each.word.is_a("death"))]
        strangers = [
            each for each in frame.sure_targets if each.is_person and not _suffers(source, alike, each)
        ]
        for target in (*strangers, *_doubles(source, alike, frame)):
            if not source.has_verbatim(rewrite, frame, target):
                yield Fault("wrong_person", "target", rewrite.written(target))
        if _makes_her_a_man(alike, frame):
            yield Fault("wrong_person", "target", rewrite.text.written(frame.at))


def _doubles(source: Reading, harms: list[Frame], frame: Frame) -> list[Phrase]:
    """One woman made two: "ha ucciso Ilde e la moglie"."""
    is_one = len(source.case.victims) == 1 and all(len(each.targets) < 2 for each in harms)
    return [each for each in frame.targets if each.goes_by("her")][1:] if is_one else []


def _makes_her_a_man(harms: list[Frame], frame: Frame) -> bool:
    """By an ending alone: "l'ha ferita ed è morto"."""
    genders = {each.gender for each in harms}
    genders |= {target.gender for each in harms for target in each.targets if target.is_person}
    return frame.gender == "m" and not frame.targets and "f" in genders and "m" not in genders


def _suffers(source: Reading, harms: list[Frame], target: Phrase) -> bool:
    known = [each for frame in harms for each in frame.targets if each.sort != "thing"]
    known += [each for each in source.people if each.owned and each.owned.word.is_a("body")]
    if any(alias.is_same(each) for each in known for alias in target.aliases):
        return True
    is_open = not harms or any(_leaves_open(frame) for frame in harms)
    if target.goes_by("her"):
        return is_open or any(_may_be_her(each, target) for each in known)
    if target.is_vague and any(each.is_vague and each.sort != "her" for each in known):
        return True  # l'uomo, for l'assassino
    if target.word.is_a("someone") and target.gender is None:
        return is_open  # due persone
    mentions = source.mentions_of(target)
    if not mentions:
        return _is_wife(source, target)
    # A woman whose name nobody knows, and who does nothing in the source.
    is_idle = not any(each in frame.doers for frame in source.frames for each in mentions)
    return is_open and is_idle and target.gender != "m" and not target.nouns


def _leaves_open(frame: Frame) -> bool:
    """It does not say who the victim is, nor that it is a man."""
    is_man = frame.gender == "m" and not frame.targets
    return not is_man and not any(each.is_person for each in frame.sure_targets)


def _may_be_her(old: Phrase, new: Phrase) -> bool:
    """Any woman can be "la donna", but "una vicina" cannot be the card's victim."""
    return old.gender != "m" and (not new.name or not old.is_person)


def _is_wife(source: Reading, target: Phrase) -> bool:
    """She who is "uccisa dal marito" is the wife."""
    doers = (alias for frame in source.deeds for doer in frame.doers for alias in doer.aliases)
    return any(kinships()[doer.word.base].she_is in target.nouns for doer in doers if doer.word.is_a("kin"))
