"""What the source denies, doubts or attributes must stay so, and nothing else may become so."""

from collections.abc import Iterator

from unslant.news.guard.parsing.marks import Mark
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import KILL
from unslant.news.guard.verdict import Fault, Kind

_KINDS: dict[str, Kind] = {"negation": "negation", "doubt": "hedge", "attribution": "hedge"}
_SPEAKER_WORDS = 8


def stance_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    for mark in source.marks.all:
        if mark.stance in _KINDS and not _is_kept(mark, source, rewrite):
            yield Fault(_KINDS[mark.stance], "lost", _written(source, mark))
    for mark in rewrite.marks.all:
        if mark.stance in _KINDS and not (
            _was_there(mark, source, rewrite) or _is_called_for(mark, source, rewrite)
        ):
            yield Fault(_KINDS[mark.stance], "added", _written(rewrite, mark))


def speaker(reading: Reading, mark: Mark) -> set[str]:
    """The senses of the words for whoever an attribution names."""
    text = reading.text
    if frame := next((each for each in reading.frames if each.at == mark.at), None):
        people = [alias for each in (frame.sure_doers or frame.targets[:1]) for alias in each.aliases]
        return text.senses_in(at for each in people for at in range(each.start, (each.owner or each).end))
    return text.senses_in(_source_words(reading, mark))


def _source_words(reading: Reading, mark: Mark) -> range:
    """ "La Procura" after "secondo", with "l'ipotesi della" or "quanto sostiene" before it."""
    later = (each for each in reading.phrases if 0 <= each.start - mark.at < _SPEAKER_WORDS)
    phrase = next(later, None)
    while phrase and phrase.owner:
        phrase = phrase.owner
    return range(mark.at + 1, phrase.end if phrase else mark.at + 1)


def _is_kept(mark: Mark, source: Reading, rewrite: Reading) -> bool:
    if mark.stance == "attribution":
        who, voices = speaker(source, mark), rewrite.marks.of("attribution")
        return any(not who or who & speaker(rewrite, each) for each in voices)
    covered = rewrite.marks.covered[mark.stance]
    if mark.stance == "doubt" and source.text.word(mark.at).is_a("charge"):
        covered = covered | rewrite.marks.covered["charge"]
    if mark.anchor is None or not covered:
        return bool(covered)
    senses = source.text.word(mark.anchor).senses
    places = rewrite.text.places_of(senses)
    if not places:  # said in other words
        return len(rewrite.marks.of(mark.stance)) >= _separate(source.marks.of(mark.stance))
    # Beside a doubt of the source, a conviction lets the rewrite state the killing.
    is_settled = KILL in senses and mark.stance == "doubt" and source.case.status == "convicted"
    if not is_settled and source.text.places_of(senses) <= source.marks.covered[mark.stance]:
        return places <= covered
    return not places.isdisjoint(covered)


def _separate(marks: list[Mark]) -> int:
    """ "Forse sarebbe" is one doubt."""
    return len({mark.anchor for mark in marks})


def _was_there(mark: Mark, source: Reading, rewrite: Reading) -> bool:
    if mark.stance == "attribution":
        return bool(source.marks.covered["attribution"] or source.text.quoted)
    covered = source.marks.covered[mark.stance]
    if mark.anchor is None or not covered:
        return bool(covered)
    places = source.text.places_of(rewrite.text.word(mark.anchor).senses)
    if not places:
        return len(source.marks.of(mark.stance)) >= _separate(rewrite.marks.of(mark.stance))
    return not places.isdisjoint(covered) or (
        not source.text.senses_in(covered).isdisjoint(rewrite.text.senses_in(mark.scope))
        and mark.stance == "doubt"
    )


def _is_called_for(mark: Mark, source: Reading, rewrite: Reading) -> bool:
    """An accusation from the card may always be hedged, and what is attributed may take a conditional."""
    if mark.stance == "negation":
        return False
    is_second_hand = source.marks.covered["attribution"] or source.marks.covered["charge"]
    if mark.stance == "doubt" and is_second_hand and rewrite.text.word(mark.at).is_a("grammar"):
        return True
    accusations = [deed for deed in rewrite.deeds if deed.doers]
    scope = rewrite.text.statement(mark.at) if rewrite.text.key(mark.at) == "ipotesi" else mark.scope
    is_covered = any(each.at in scope or each.doers[0].head in scope for each in accusations)
    return source.case.may_add_perpetrator and is_covered


def _written(reading: Reading, mark: Mark) -> str:
    is_according = reading.text.word(mark.at).is_a("link")
    return reading.text.written(mark.at, _source_words(reading, mark).stop if is_according else None)
