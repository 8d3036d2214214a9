"""What every edit works with: one sentence, and one way of naming him."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from unslant.italian.nouns import split_contraction
from unslant.italian.patterns import Line
from unslant.italian.tokens import keys
from unslant.news.people import Mention
from unslant.news.rewriters.rules.draft import Draft, Piece
from unslant.news.rewriters.rules.voice import Voice
from unslant.news.scenes.scene import Scene
from unslant.news.scenes.telling import is_reported

Mood = Literal["fact", "alleged", "confessed"]


@dataclass(frozen=True)
class Job:
    scene: Scene
    draft: Draft
    voice: Voice
    others: tuple[Voice, ...] = ()  # the card's other perpetrators, of whom a legal step tells too

    @property
    def line(self) -> Line:
        return self.scene.line

    @property
    def is_alleged(self) -> bool:
        return not self.voice.is_fact

    @property
    def mood(self) -> Mood:
        return "alleged" if self.is_alleged else "fact"

    @property
    def may_say_killed(self) -> bool:
        return self.voice.tells_the_deed and self.voice.case.bears_a_killing

    @property
    def may_be_in_a_confession(self) -> bool:
        """The card does not say that he confessed to a weapon, a number of blows or a motive."""
        case, line = self.voice.case, self.line
        has_detail = line.has("@quantity !(@time_noun)|@blow|@weapon|per|perché|secondo|stando")
        is_his = case.status == "confessed" and "killing" in case.deeds and not self.others
        return is_his and not has_detail and not is_reported(self.scene)

    @property
    def cites_the_source(self) -> bool:
        """Whether the sentence opens with the card's own "Secondo la Procura"."""
        source = keys(self.voice.source or "")
        return bool(source) and self.line.keys[: len(source)] == source

    @property
    def can_go_inline(self) -> bool:
        """Without putting his name into another's mouth, or another's words into the accuser's.

        After "anche Anna", his name would give him other victims too.
        """
        has_other_source = self.is_alleged and self.line.has("secondo|stando") and not self.cites_the_source
        gives_a_motive = (
            self.is_alleged and self.line.has("per !(@time|strada)|perché") and not self.cites_the_source
        )
        is_one_of_several = any(
            self.line.key(each.start - 1) == "anche" for each in self.scene.people.mentions
        )
        is_anothers = is_reported(self.scene) or has_other_source or gives_a_motive
        return self.voice.tells_the_deed and not (is_anothers or is_one_of_several)

    def he(self, at: int) -> str:
        """Him as the subject of a clause that starts here, with the source of the charge if one is due."""
        he, source = self.voice.he, self.voice.source
        if not source or self.cites_the_source:
            return str(he)
        return f"{source}, {he}" if self.scene.opens_statement(at) else f"{he}, {source},"

    def with_her_name(self) -> Self:
        """For a sentence in which "il marito" could be someone else's."""
        return replace(self, voice=self.voice.hers(), others=tuple(each.hers() for each in self.others))


def article_in(line: Line, at: int) -> str:
    """The "la" of "dalla"; empty for a plain preposition."""
    return (split_contraction(line.key(at)) or ("", ""))[1]


def without_preposition(line: Line, mention: Mention) -> list[Piece]:
    if not mention.preposition:
        return [(mention.start, mention.end)]
    return [article_in(line, mention.start), (mention.start + 1, mention.end)]
