"""The events that a text tells of. They keep their order, and what is to come stays so."""

from collections.abc import Iterator
from typing import NamedTuple

from unslant.italian.patterns import is_in
from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import Word, entailed
from unslant.news.guard.verdict import Fault

EVENT_NOUNS = """@quarrel|@act|@attack|@death|funeral[ei]|esequie|autopsia|ritrovamento|denunci[ae]
    |arresto|fermo|processo|udienza|sentenza|interrogatorio|confessione|telefonata|chiamata|allarme
    |fuga|scomparsa|separazione|ricovero|fiaccolata|matrimonio"""


class Event(NamedTuple):
    at: int
    word: Word
    frame: Frame | None = None  # None for the "erano" of "erano a scuola", and for most nouns

    @property
    def is_violent(self) -> bool:
        return bool(self.frame and self.frame.is_violent)

    @property
    def is_killing(self) -> bool:
        """Also the verb of "l'omicidio è avvenuto"."""
        subject = self.frame.subject if self.frame else None
        return bool((self.frame and self.frame.kills) or (subject and subject.word.is_a("act", "veil")))

    @property
    def is_state(self) -> bool:
        return self.frame is None and self.word.is_a("be")

    def is_same(self, other: "Event") -> bool:
        is_like = self.word.is_like(other.word) or (self.is_state and other.is_state)
        return is_like or (self.is_killing and other.is_killing)


def sequence_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    yield from _tense_faults(source, rewrite)
    if not rewrite.text.line.has("prima|dopo|precedent*|successiv*|seguente|poi|più tardi"):
        for hit in source.text.line.find(
            "@time_noun (prima|dopo) (@di|@article|$|,|.)"
        ):  # la sera prima dell'udienza
            if places := rewrite.text.places_of(source.text.word(hit.start).senses):
                yield Fault("unsupported", "reordered", rewrite.text.written(min(places)))
    was, now = find_events(source), find_events(rewrite)
    order = list(_order(source, was))
    for first, second in _order(rewrite, now):
        is_reversed = any(first.is_same(later) and second.is_same(earlier) for earlier, later in order)
        if is_reversed and not any(first.is_same(one) and second.is_same(other) for one, other in order):
            yield Fault("unsupported", "reordered", rewrite.text.written(first.at))


def _tense_faults(source: Reading, rewrite: Reading) -> Iterator[Fault]:
    """What is to come has not happened, nor the reverse."""
    for frame in (each for each in rewrite.frames if each.form == "finite"):
        alike = [each for each in source.frames if not frame.word.senses.isdisjoint(entailed([each.word]))]
        if _is_future(rewrite, frame):
            is_moved = all(
                _is_past(source, each) or (each.is_harm and not _is_future(source, each)) for each in alike
            )
        else:
            is_moved = _is_past(rewrite, frame) and all(_is_future(source, each) for each in alike)
        if alike and is_moved:
            yield Fault("unsupported", "reordered", rewrite.text.written(frame.start, frame.at + 1))


def _is_past(reading: Reading, frame: Frame) -> bool:
    lead = "(ha|hanno|aveva|avevano|fu|furono|venne|vennero)|(è|sono|era|erano) (_)? stat[oaie]"
    return frame.word.form == "participle" and reading.text.line.has(lead, frame.start, frame.at)


def _is_future(reading: Reading, frame: Frame) -> bool:
    """Not "l'avrà uccisa", which looks back."""
    words = reading.text.words[frame.start : frame.at + 1]
    is_compound = any(each.is_a("have") or each.base.startswith("stat") for each in words)
    return any(each.is_a("future") for each in words) and not is_compound


def is_telling(event: Event) -> bool:
    """Unlike "è accaduto", which any verb may stand for."""
    subject = event.frame.subject if event.frame else None
    is_of_a_thing = subject is not None and subject.word.is_a("weapon", "body")  # l'arma è finita nel fiume
    return event.is_killing or is_of_a_thing or not event.word.is_a("light", "modal", "veil")


def find_events(reading: Reading) -> list[Event]:
    text = reading.text
    framed = {frame.at: frame for frame in reading.frames if not frame.word.is_a("label")}
    helpers = {at for frame in reading.frames if frame.form for at in range(frame.start, frame.at)}
    events = []
    for at, each in enumerate(text.words):
        is_state = each.is_a("be") and at not in helpers and not text.word(at + 1).is_a("be")
        is_noun = not each.form and is_in(each.base, EVENT_NOUNS) and not each.is_a("cited_charge")
        if is_state or is_noun or _is_predicate(reading, at) or (at in framed and framed[at].form):
            events.append(Event(at, each, framed.get(at)))
    return events


def _is_predicate(reading: Reading, at: int) -> bool:
    """An adjective, a trade, or a participle that the dictionary lacks: ", residente a", "e sepolta in"."""
    text, each = reading.text, reading.text.word(at)
    is_placed = text.key(at - 1) in (",", "e", "ed") and text.word(at + 1).is_a("preposition")
    is_noun = each.is_a("name", "kin", "thing", "number", "adverb", "preposition", "veil", "place")
    return is_placed and each.is_content and not each.form and not is_noun


def _order(reading: Reading, events: list[Event]) -> Iterator[tuple[Event, Event]]:
    """Pairs of an earlier and a later event, where "dopo", "prima" or "poi" says so."""
    text = reading.text
    for hit in text.line.find("<after: dopo>|<before: prima (@di|che)>|<then: poi|successivamente>"):
        around = [each for each in events if each.at in text.statement(hit.start) and is_telling(each)]
        earlier = [each for each in around if each.at < hit.start and not each.is_state]
        later = [each for each in around if each.at > hit.start and not each.is_state]
        is_adverb = "after" in hit.parts and not text.line.at("che|aver*|esser*|@article", hit.end)
        if not later or is_adverb:
            continue
        own, others = later[0], earlier[-1:] or later[1:2]
        for other in others:
            if "then" not in hit.parts:
                yield (own, other) if "after" in hit.parts else (other, own)
            elif earlier:
                yield other, own
