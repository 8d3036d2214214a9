"""What the source denies, doubts or attributes must stay so, and nothing else may become so."""

from collections.abc import Iterator

from unslant.news.guard.marks import Mark
from unslant.news.guard.reading import Reading
from unslant.news.guard.verdict import Fault, Kind
from unslant.news.guard.vocabulary import KILL


def stance_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    for mark in source.marks.all:
        if not _is_matched(mark, source, rewrite, everywhere=True):
            yield Fault(_kind(mark), "lost", _written(mark, source))
    for mark in rewrite.marks.all:
        if not _is_matched(mark, rewrite, source) and not _is_called_for(mark, source, rewrite):
            yield Fault(_kind(mark), "added", _written(mark, rewrite))


def _is_matched(mark: Mark, own: Reading, other: Reading, *, everywhere: bool = False) -> bool:
    covered = other.marks.covered[mark.stance]
    if mark.stance == "attribution":
        has_voice = bool(covered or (other.text.quoted and not everywhere))
        return has_voice and (not everywhere or _keeps_speaker(mark, own, other))
    if mark.anchor is None or not covered:
        return bool(covered)
    senses = own.text.word(mark.anchor).senses
    places = other.text.places_of(senses)
    if not places:  # said in other words
        stance = mark.stance
        return sum(each.stance == stance for each in other.marks.all) >= sum(
            each.stance == stance for each in own.marks.all
        )
    is_settled = KILL in senses and mark.stance == "doubt" and own.text.case.status == "convicted"
    if everywhere and not is_settled and own.text.places_of(senses) <= own.marks.covered[mark.stance]:
        return places <= covered
    return not places.isdisjoint(covered)


def _keeps_speaker(mark: Mark, source: Reading, rewrite: Reading) -> bool:
    def speakers(reading: Reading) -> list[frozenset[str]]:
        named = [phrase for phrase in reading.phrases if phrase.preposition == "secondo"]
        named += [
            doer
            for frame in reading.frames
            if frame.word.is_a("attribution")
            for doer in (*frame.doers, *frame.targets)
        ]
        return [alias.nouns | alias.name for phrase in named for alias in phrase.aliases]

    speaker = next(
        (each for each in source.phrases if each.preposition == "secondo" and 0 <= each.start - mark.at < 3),
        None,
    )
    return speaker is None or any(words & (speaker.nouns | speaker.name) for words in speakers(rewrite))


def _is_called_for(mark: Mark, source: Reading, rewrite: Reading) -> bool:
    """The card demands a hedge on an accusation, and an attribution may be said with a conditional."""
    if mark.stance == "negation":
        return False
    if (
        mark.stance == "doubt"
        and source.marks.covered["attribution"]
        and rewrite.text.word(mark.at).is_a("grammar")
    ):
        return True
    if source.text.case.status not in ("accused", "confessed"):
        return False
    return any(frame.at in mark.scope and frame.doers for frame in rewrite.deeds) or mark.stance == "charge"


def _kind(mark: Mark) -> Kind:
    return "negation" if mark.stance == "negation" else "hedge"


def _written(mark: Mark, reading: Reading) -> str:
    speaker = (
        each.end
        for each in reading.phrases
        if each.preposition == "secondo" and 0 <= each.start - mark.at < 3
    )
    return reading.text.written(mark.at, next(speaker, None))
