"""What every edit works with: one way of naming him, and a draft that leaves all else as typed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from unslant.italian.lexicon import split_preposition
from unslant.italian.tokens import Span, Typography, keys
from unslant.news.modality import is_reported
from unslant.news.patterns import Line
from unslant.news.people import Mention
from unslant.news.rewriters.rules.naming import Naming
from unslant.news.scene import Scene

Piece = Span | str  # tokens of the sentence, or new words

_MARKUP = re.compile(r"\*+|_+|\[|\]")
_CLINGS_LEFT = tuple(",;:.!?)")


class Draft:
    """Each method yields the edited sentence, or nothing if the edit would break a quotation or markup."""

    def __init__(self, scene: Scene, typography: Typography) -> None:
        self._scene, self._line, self._typography = scene, scene.line, typography

    def insert(self, at: int, *pieces: Piece) -> Iterator[str]:
        return self.replace(at, at, *pieces)

    def replace(self, start: int, end: int, *pieces: Piece) -> Iterator[str]:
        """Put `pieces` in the place of these tokens."""
        whole = [piece for piece in ((0, start), *pieces, (end, len(self._line))) if not is_empty(piece)]
        if self._cuts_a_quotation(whole, start, end):
            return
        text = self._written(whole, start if start < end and self._opens_with_capital(start) else None)
        if self._keeps_markup(whole, text):
            yield text

    def _cuts_a_quotation(self, pieces: Sequence[Piece], start: int, end: int) -> bool:
        quoted = self._scene.quoted
        spans = [piece for piece in pieces if not isinstance(piece, str)]
        kept = {at for span in spans for at in range(*span)}
        cuts = {edge for span in spans for edge in span}
        is_open_ended = start == len(self._line) and self._line.tokens[-1].kind != "close"
        inside = any(cut in quoted and cut - 1 in quoted for cut in cuts) or (
            is_open_ended and end - 1 in quoted
        )
        return inside or not quoted <= kept

    def _opens_with_capital(self, at: int) -> bool:
        is_capital = self._line.tokens[at].text[0].isupper() or not self._line.tokens[at].text[0].isalpha()
        if at == 0 or self._line.key(at - 1) in (".", "!", "-"):
            return is_capital
        return is_capital and self._scene.is_pause(at - 1) and not self._scene.people.is_name(at)

    def _written(self, pieces: Sequence[Piece], capital_at: int | None) -> str:
        line = self._line
        text = line.text[: line.tokens[0].start]
        previous: Piece | None = None
        for piece in pieces:
            opens = capital_at is not None and previous == ((0, capital_at) if capital_at else None)
            words = self._typography.spelled(piece) if isinstance(piece, str) else self._source(piece)
            if opens or previous == ".":
                words = words[0].upper() + words[1:]
            elif not isinstance(piece, str) and piece[0] == capital_at and self._is_common_word(piece[0]):
                words = words[0].lower() + words[1:]
            text += self._space(previous, piece, words) + words
            previous = piece
        return text + line.text[line.tokens[-1].end :]

    def _is_common_word(self, at: int) -> bool:
        return not self._scene.people.is_name(at) and not self._typography.capitals

    def _source(self, span: Span) -> str:
        """With the markup that clings to its first and last word."""
        line, (start, end) = self._line, span
        before = re.search(r"(?<=\s)\S*\Z", self._gap(start))
        after = re.match(r"\S*", self._gap(end))
        return (before[0] if before else "") + line.written(start, end) + (after[0] if after else "")

    def _gap(self, at: int) -> str:
        tokens = self._line.tokens
        return self._line.text[tokens[at - 1].end : tokens[at].start] if 0 < at < len(tokens) else ""

    def _space(self, previous: Piece | None, piece: Piece, words: str) -> str:
        if previous is None:
            return ""
        if words.startswith(_CLINGS_LEFT):
            own_gap = "" if isinstance(piece, str) else self._gap(piece[0])
            return " " if own_gap.isspace() or (not own_gap and self._typography.space_before_marks) else ""
        last = previous if isinstance(previous, str) else self._line.key(previous[1] - 1)
        if last.endswith(("'", "(")) and last != "po'":
            return ""
        own_gap = "" if isinstance(piece, str) else self._gap(piece[0])
        return own_gap if "\n" in own_gap and own_gap.isspace() else " "

    def _keeps_markup(self, pieces: Sequence[Piece], text: str) -> bool:
        marks = _MARKUP.findall(self._line.text)
        spans = [piece for piece in pieces if not isinstance(piece, str)]
        is_moved = spans != sorted(spans)
        are_whole = all(len(_MARKUP.findall(self._source(span))) % 2 == 0 for span in spans)
        return sorted(_MARKUP.findall(text)) == sorted(marks) and (are_whole or not is_moved)


def is_empty(piece: Piece) -> bool:
    return not piece if isinstance(piece, str) else piece[0] >= piece[1]


Mood = Literal["fact", "alleged", "confessed"]


@dataclass(frozen=True)
class Job:
    scene: Scene
    draft: Draft
    naming: Naming
    others: tuple[Naming, ...] = ()  # the card's other perpetrators, of whom a legal step tells too

    @property
    def line(self) -> Line:
        return self.scene.line

    @property
    def is_alleged(self) -> bool:
        return not self.naming.is_fact

    @property
    def mood(self) -> Mood:
        return "alleged" if self.is_alleged else "fact"

    @property
    def may_say_killed(self) -> bool:
        return self.naming.tells_the_deed and self.naming.case.bears_a_killing

    @property
    def may_be_in_a_confession(self) -> bool:
        """The card does not say that he confessed to a weapon, a number of blows or a motive."""
        case, line = self.naming.case, self.line
        has_detail = line.has("@quantity !(@time_noun)|@blow|@weapon|per|perché|secondo|stando")
        is_his = case.status == "confessed" and "killing" in case.deeds and not self.others
        return is_his and not has_detail and not is_reported(self.scene)

    @property
    def cites_the_source(self) -> bool:
        """Whether the sentence opens with the card's own "Secondo la Procura"."""
        source = keys(self.naming.source or "")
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
        return self.naming.tells_the_deed and not (is_anothers or is_one_of_several)

    def he(self, at: int) -> str:
        """Him as the subject of a clause that starts here, with the source of the charge if one is due."""
        he, source = self.naming.he, self.naming.source
        if not source or self.cites_the_source:
            return str(he)
        return f"{source}, {he}" if self.scene.opens_statement(at) else f"{he}, {source},"

    def with_her_name(self) -> Self:
        """For a sentence in which "il marito" could be someone else's."""
        return replace(self, naming=self.naming.hers(), others=tuple(each.hers() for each in self.others))


def article_in(line: Line, at: int) -> str:
    """The "la" of "dalla"; empty for a plain preposition."""
    return split_preposition(line.key(at))[1]


def without_preposition(line: Line, mention: Mention) -> list[Piece]:
    if not mention.preposition:
        return [(mention.start, mention.end)]
    return [article_in(line, mention.start), (mention.start + 1, mention.end)]
