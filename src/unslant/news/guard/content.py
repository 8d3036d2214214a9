"""How much of the source a rewrite still says."""

from collections.abc import Iterator

from unslant.italian.tokens import keys
from unslant.news.guard.omissions import free_to_cut, never_to_cut
from unslant.news.guard.parsing.reading import Reading
from unslant.news.guard.parsing.vocabulary import DEATH, KILL, Senses
from unslant.news.guard.tracing import Origins
from unslant.news.guard.verdict import Fault

MIN_KEPT = 2 / 3
_ESSENTIAL = ("kill", "act", "death", "suicide", "abuse", "charge")  # none of these may go
_SPECIFIC = ("name", "number", "date", "weapon")  # these count twice
_REPLACES = {"card.weapon": "weapon", "card.town": "name", "card.place": "place"}  # the source prevails
_NOT_COUNTED = ("veil", "adverb", "preposition", "doubt", "negation", "attribution", "modal", "number_bound")


class Content:
    def __init__(self, source: Reading, rewrite: Reading) -> None:
        self.source, self.rewrite = source, rewrite
        self._said = rewrite.text.senses | set(rewrite.text.line.keys)
        if rewrite.text.has("body") and rewrite.text.has("found"):
            self._said.add(DEATH)
        if DEATH in self._said and any(deed.kills and deed.doers for deed in rewrite.deeds):
            self._said.add(KILL)  # ha causato la morte
        self._renamed = set(self._people_words())
        self.free = free_to_cut(source)
        self._asides = set(self._descriptions())
        counted = self._things_said()
        self._lost = [at for at in counted if not self.survives(at)]
        self.kept = 1 - self._weight(self._lost) / self._weight(counted) if counted else 1.0

    @property
    def is_enough(self) -> bool:
        return self.kept > MIN_KEPT

    def faults(self, origins: Origins) -> Iterator[Fault]:
        text = self.source.text
        if not self.is_enough:
            yield Fault("content", "lost", " ".join(map(text.written, self._lost)))
            return
        replaced = [name for origin, name in _REPLACES.items() if origin in origins]
        attempts = self._attempts()
        for at in self._lost:
            is_only_the_means = text.word(at).is_a("kill") and KILL in self._said and "weapon" not in replaced
            if (text.word(at).is_a(*_ESSENTIAL, *replaced) and not is_only_the_means) or at in attempts:
                yield Fault("content", "essential", text.written(at))
        for at in sorted(never_to_cut(self.source) - self.free):
            is_judged = text.word(at).is_a("doubt", "negation", "attribution", "kill")  # by other checks
            if not (is_judged or self.survives(at)):
                yield Fault("content", "qualifier", text.written(at))
        if self._tells_who():
            return
        for doer in (doer for deed in self.source.deeds for doer in deed.sure_doers):
            is_told = doer.sort in ("him", "person") and doer.head not in self.free
            if is_told and not any(each.is_same(doer) for each in self.rewrite.people):
                yield Fault("content", "essential", self.source.written(doer))

    def _attempts(self) -> set[int]:
        """The words that keep a deed from being done: ha tentato di ucciderla, tentato omicidio."""
        source = self.source
        deeds = [*(each.at for each in source.deeds), *source.text.where("suicide")]
        return {mark.at for mark in source.marks.of("aim") if any(at in mark.scope for at in deeds)}

    def _tells_who(self) -> bool:
        """In other words than the source's: "l'uomo", or "uccide la moglie"."""
        targets = (target for deed in self.rewrite.deeds if deed.is_active for target in deed.targets)
        has_man = any(each.sort == "man" for each in self.rewrite.people)
        return has_man or any(target.word.is_a("kin") for target in targets)

    def _weight(self, places: list[int]) -> float:
        text = self.source.text
        return sum((1 + text.word(at).is_a(*_SPECIFIC)) / (1 + (at in self._asides)) for at in places)

    def _descriptions(self) -> Iterator[int]:
        """What follows a name between commas, as in "Ilde, la sarta di 54 anni, …", counts half."""
        text = self.source.text
        for hit in text.line.find(", @article (_)+"):
            if hit.start - 1 in text.named and not text.line.has("@auxiliary", hit.start, hit.end):
                yield from range(hit.start, hit.end)

    def _things_said(self) -> list[int]:
        """One word for each thing, and one for each name. A minor's name is better lost."""
        text, minors = self.source.text, keys(self.source.case.minors or "")
        first: dict[Senses, int] = {}
        for at, each in enumerate(text.words):
            is_counted = each.is_a("date", "aim") or (each.is_content and not each.is_a(*_NOT_COUNTED))
            if at in text.named:
                is_counted = at - 1 not in text.named and text.key(at) not in minors
            if is_counted and at not in self.free:
                first.setdefault(each.senses, at)
        return list(first.values())

    def _people_words(self) -> Iterator[int]:
        """The card's people survive under any name, and "la donna" even as a pronoun."""
        for phrase in self.source.people:
            if phrase.sort == "person" or (phrase.name and not self.rewrite.mentions_of(phrase)):
                continue
            yield from (at for at in range(phrase.start, phrase.end) if at in self.source.text.named)
            if not phrase.word.is_a("number", "nationality", "charge"):
                yield phrase.head

    def survives(self, at: int) -> bool:
        text, each = self.source.text, self.source.text.word(at)
        name = map(text.key, text.name_around(at))
        is_age = text.key(at) == "anni" and not self._said.isdisjoint(text.word(at - 1).senses)
        is_killing = each.is_a("act") and not each.is_a("weapon") and KILL in self._said
        return at in self._renamed or is_age or is_killing or not self._said.isdisjoint((*each.senses, *name))
