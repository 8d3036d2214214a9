"""All that the guard makes of one text."""

from functools import cached_property, lru_cache

from unslant.italian.tokens import Span
from unslant.news.case import Case
from unslant.news.guard.parsing.aliases import join_aliases
from unslant.news.guard.parsing.chunking import noun_phrases
from unslant.news.guard.parsing.frames import Frame
from unslant.news.guard.parsing.marks import Marks
from unslant.news.guard.parsing.parts import find_frames
from unslant.news.guard.parsing.passage import Passage
from unslant.news.guard.parsing.phrases import Phrase
from unslant.news.guard.parsing.steps import find_steps


class Reading:
    def __init__(self, text: str, quoted: tuple[Span, ...], case: Case, *, is_rewrite: bool = False) -> None:
        self.case = case
        self.text = Passage(text, quoted, case, cites_card=is_rewrite)
        self.phrases = noun_phrases(self.text)
        join_aliases(self.text, self.phrases)
        self.marks = Marks(self.text)
        self.frames = find_frames(self.text, self.phrases, self.marks)
        self.steps = find_steps(self.text, self.phrases, self.frames)
        self.people = [phrase for phrase in self.phrases if phrase.is_person]
        self.deeds = [frame for frame in self.frames if frame.is_violent]
        self.harms = [frame for frame in self.frames if frame.is_harm]

    @cached_property
    def players(self) -> set[Phrase]:
        """All who have a part in a frame that tells something, under each of their names."""
        frames = (frame for frame in self.frames if frame.is_harm or not frame.word.is_a("light"))
        return {
            alias for frame in frames for each in (*frame.doers, *frame.targets) for alias in each.aliases
        }

    def mentions_of(self, phrase: Phrase) -> list[Phrase]:
        """Those of a person in the other text."""
        return [each for each in self.phrases if each.sort != "thing" and phrase.is_same(each)]

    def has_verbatim(self, other: "Reading", frame: Frame, phrase: Phrase) -> bool:
        """Whether the other text's words from a phrase to its verb stand here too. Then they say the same."""
        start, end = min(phrase.start, frame.start), max(phrase.end, frame.at + 1)
        words, offset = other.text.line.keys[start:end], phrase.start - start
        starts = (each.start - offset for each in self.phrases if each.preposition == phrase.preposition)
        return any(self.text.line.keys[at : at + len(words)] == words for at in starts if at >= 0)

    def written(self, phrase: Phrase) -> str:
        return self.text.written(phrase.start, phrase.end)


read = lru_cache(maxsize=64)(Reading)  # a source is read once for all its candidates
