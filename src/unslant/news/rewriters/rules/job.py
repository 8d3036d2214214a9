"""What every edit works with: one sentence, and one way of naming him."""

from dataclasses import dataclass, replace
from typing import Self

from unslant.news.italian.nouns import split_contraction
from unslant.news.italian.patterns import Line
from unslant.news.people import Mention
from unslant.news.rewriters.rules.draft import Draft, Piece
from unslant.news.rewriters.rules.voice import Voice
from unslant.news.scenes.scene import Scene


@dataclass(frozen=True)
class Job:
    scene: Scene
    draft: Draft
    voice: Voice

    @property
    def line(self) -> Line:
        return self.scene.line

    @property
    def is_alleged(self) -> bool:
        return self.voice.source is not None

    def he(self, at: int) -> str:
        """Him as the subject of a clause that starts here, with the source of the charge if one is due."""
        he, source = self.voice.he, self.voice.source
        if not source:
            return str(he)
        return f"{source}, {he}" if self.scene.opens_statement(at) else f"{he}, {source},"

    def with_her_name(self) -> Self:
        """For a sentence in which "il marito" could be someone else's."""
        return replace(self, voice=self.voice.hers())


def article_in(line: Line, at: int) -> str:
    """The "la" of "dalla"; empty for a plain preposition."""
    return (split_contraction(line.key(at)) or ("", ""))[1]


def without_preposition(line: Line, mention: Mention) -> list[Piece]:
    if not mention.preposition:
        return [(mention.start, mention.end)]
    return [article_in(line, mention.start), (mention.start + 1, mention.end)]
