"""Negations, doubts and attributions: which words each one covers."""

from dataclasses import dataclass
from typing import Literal

from unslant.news.guard.passage import Passage

Stance = Literal["negation", "doubt", "attribution", "charge"]
STANCES: tuple[Stance, ...] = ("negation", "doubt", "attribution", "charge")


@dataclass(frozen=True)
class Mark:
    stance: Stance
    at: int
    scope: range
    anchor: int | None  # the word that it is most about


class Marks:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.all = [self._mark(stance, at) for stance in STANCES for at in passage.where(stance)]
        self.covered: dict[Stance, set[int]] = {stance: set() for stance in STANCES}
        for stance, scope in {(mark.stance, mark.scope) for mark in self.all}:
            self.covered[stance].update(scope)

    def over(self, at: int) -> set[Stance]:
        found = {stance for stance in STANCES if at in self.covered[stance]}
        return found | {"attribution"} if at in self.passage.quoted else found

    def _mark(self, stance: Stance, at: int) -> Mark:
        passage = self.passage
        clause, statement = passage.clause(at), passage.statement(at)
        if passage.line.key(at) == "?":
            return Mark(stance, at, statement, self._anchor(statement))
        if stance == "attribution":
            # "Lo dice il pm: ..." and "...: lo dice il pm" reach over the colon.
            stop = (
                passage.statement(statement.stop).stop
                if passage.line.key(statement.stop - 1) == ":"
                else statement.stop
            )
            return Mark(stance, at, range(statement.start, stop), None)
        stop = clause.stop
        rest = range(at + 1, stop)
        is_open = self._anchor(rest) is None or passage.line.key(stop) in ("che", "se")
        while stop < statement.stop and stop - at < 40 and is_open:  # "Pare che ...", "Forse, ieri, ..."
            stop = passage.clause(stop).stop
            is_open = self._anchor(range(at + 1, stop)) is None
        anchor = self._anchor(range(at + 1, stop))
        if anchor is None:
            return Mark(stance, at, statement, self._anchor(statement))
        return Mark(stance, at, range(at if stance == "negation" else clause.start, stop), anchor)

    def _anchor(self, scope: range) -> int | None:
        words = self.passage.words
        content = [
            at
            for at in scope[:40]
            if words[at].is_content and not words[at].is_a(*STANCES, "adverb", "modal")
        ]
        return next((at for at in content if words[at].is_a("verb")), content[0] if content else None)
