"""The phrases around a place in a passage."""

from bisect import bisect_left

from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.parsing.phrases import Phrase

_REACH = 14  # phrases; keeps the work linear


class Layout:
    def __init__(self, passage: Passage, phrases: list[Phrase]) -> None:
        self.passage, self.phrases = passage, phrases
        self._starts = [phrase.start for phrase in phrases]

    def before(self, at: int, floor: int = 0) -> list[Phrase]:
        """Nearest first."""
        index = bisect_left(self._starts, at)
        return [each for each in self.phrases[max(0, index - _REACH) : index][::-1] if each.start >= floor]

    def after(self, at: int, stop: int) -> list[Phrase]:
        index = bisect_left(self._starts, at + 1)
        return [each for each in self.phrases[index : index + _REACH] if each.start < stop]

    def following(self, at: int) -> Phrase | None:
        """The first phrase without a preposition between a verb and the next verb or clause."""
        for phrase in self.after(at, self.passage.clause(at).stop):
            between = self.passage.words[at + 1 : phrase.start]
            is_state = self.passage.word(at).is_a("found", "death")  # trovata morta impiccata Ilde
            verbs = (each for each in between if each.form and not (is_state and each.form == "participle"))
            if any(not each.is_a("death") for each in verbs) or any(
                each.is_a("be", "have") for each in between
            ):
                break
            if (
                is_bare(phrase)
                and is_bare(phrase.aliases[0])
                and not self.passage.word(phrase.end).is_a("have")
            ):
                return phrase
        return None


def is_bare(phrase: Phrase) -> bool:
    """It could be a subject or an object."""
    return not phrase.preposition and (phrase.is_person or not phrase.word.is_a("time", "number"))
