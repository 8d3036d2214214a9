"""All that the guard makes of one text."""

from dataclasses import dataclass
from functools import lru_cache

from unslant.news.case import Case
from unslant.news.guard.frames import Frame, Frames
from unslant.news.guard.marks import Marks
from unslant.news.guard.passage import Passage
from unslant.news.guard.phrases import Phrase
from unslant.news.italian.tokens import Span


@dataclass(frozen=True)
class Reading:
    text: Passage
    phrases: list[Phrase]
    frames: list[Frame]
    marks: Marks

    @property
    def deeds(self) -> list[Frame]:
        return [frame for frame in self.frames if frame.is_violent]

    @property
    def people(self) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.is_person]

    def written(self, phrase: Phrase) -> str:
        return self.text.written(phrase.start, phrase.end)


@lru_cache(maxsize=64)  # a source is read once for all its candidates
def read(text: str, quoted: tuple[Span, ...], case: Case) -> Reading:
    passage = Passage(text, quoted, case)
    frames = Frames(passage)
    return Reading(passage, frames.phrases, frames.all, Marks(passage))
