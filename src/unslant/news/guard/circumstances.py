"""A time, a place or a reason must stay with the event that it belongs to."""

from collections.abc import Iterator
from typing import NamedTuple

from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import Word, entailed, word
from unslant.news.guard.verdict import Fault
from unslant.news.italian.tokens import keys


class _Circumstance(NamedTuple):
    at: int
    word: Word
    events: list[Frame]  # the verbs that it goes with: both of "trovata strangolata"
    is_denied: bool

    def goes_with(self, other: "_Circumstance") -> bool:
        return any(_is_same_event(mine, theirs) for mine in self.events for theirs in other.events)

    def is_same_kind(self, other: "_Circumstance") -> bool:
        return self.word.is_a("place") == other.word.is_a("place")


def circumstance_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    olds = list(_circumstances(source))
    on_card = {sense for key in keys(source.case.place or "") for sense in word(key).senses}
    for new in _circumstances(rewrite):
        same = [old for old in olds if old.word.is_like(new.word)]
        if (
            same
            and on_card.isdisjoint(entailed([new.word]))
            and all(_has_moved(old, new, olds) for old in same)
        ):
            yield Fault("unsupported", "moved", rewrite.text.written(new.at))


def motive_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    """The "per" of "uccisa per il divorzio" makes a motive of what the source only mentions."""
    text = rewrite.text
    killings = (deed for deed in rewrite.deeds if deed.word.is_a("kill"))
    starts = {at for deed in killings for at in range(deed.at, text.clause(deed.at).stop)}
    for start in sorted(at for at in starts if text.word(at).base == "per"):
        at = next((at for at in range(start, text.clause(start).stop) if text.word(at).is_content), None)
        if at is None or text.word(at).is_a("time", "number", "place"):
            continue
        places = source.text.places_of(text.word(at).senses)
        if places and not any(_is_a_reason(source, place) for place in places):
            yield Fault("motive", "added", text.written(start, at + 1))


def _is_a_reason(source: Reading, at: int) -> bool:
    text = source.text
    is_given = text.line.has("per|perché|poiché|causa|movente|motivo|@da", text.clause(at).start, at)
    return is_given or text.word(at).is_a("veil")


def _has_moved(old: _Circumstance, new: _Circumstance, olds: list[_Circumstance]) -> bool:
    rivals = [each for each in olds if each.is_same_kind(old) and not each.word.is_like(old.word)]
    if old.is_denied != new.is_denied and any(each.is_denied == new.is_denied for each in rivals):
        return new.is_denied  # non in casa ma in garage
    if not old.events or not new.events or old.goes_with(new):
        return False
    # Where she was found is not where she was killed.
    was_finding = old.events[0].word.is_a("found", "legal") and not any(
        each.is_violent for each in old.events
    )
    if was_finding and all(each.is_violent for each in new.events):
        return True
    return any(each.goes_with(new) for each in rivals)


def _is_same_event(first: Frame, second: Frame) -> bool:
    return first.word.is_like(second.word) or (_is_killing(first) and _is_killing(second))


def _is_killing(frame: Frame) -> bool:
    """Also the verb of "l'omicidio è avvenuto"."""
    return frame.kills or bool(frame.subject and frame.subject.word.is_a("act", "veil"))


def _circumstances(reading: Reading) -> Iterator[_Circumstance]:
    text = reading.text
    verbs = [frame for frame in reading.frames if frame.form]
    for at in text.where("date", "place"):
        if text.word(at).form or text.key(at - 1) == "di":  # il vicino di casa
            continue
        clause = text.clause(at)
        near = [each for each in verbs if each.at in clause]
        earlier = [each for each in near if each.at < at]
        events = [each for each in earlier if earlier[-1].at - each.at < 3] or near[:1]
        yield _Circumstance(at, text.word(at), events, "negation" in reading.marks.over(at))
