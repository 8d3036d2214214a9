"""The ways in which the card lets a suggestion name him, and how firmly."""

from dataclasses import dataclass, replace

from unslant.news.case import Case
from unslant.news.italian.nouns import NounPhrase, join
from unslant.news.italian.patterns import is_in
from unslant.news.italian.tokens import keys

_SOURCES = {"accused": "l'accusa", "confessed": "la confessione"}
_ARTICLES = {
    "procura|polizia|questura|guardia|squadra|corte|pubblica": "la",
    "accusa": "l'",
    "carabinieri|giudici|magistrati|pubblici": "i",
    "inquirenti|investigatori": "gli",
    "pm|gip|gup|giudice|tribunale|procuratore|pubblico|sostituto": "il",
}


@dataclass(frozen=True)
class Voice:
    case: Case
    he: NounPhrase
    source: str | None  # "secondo la Procura", until the conviction is final
    by_relationship: bool

    @property
    def agent(self) -> str:
        return self.he.after("da")

    @property
    def has(self) -> str:
        return "avrebbe" if self.source else "ha"

    @property
    def victim(self) -> str:
        """All of them: to name one would lose the others."""
        names = self.case.victims
        if not names or any(map(self.case.is_minor, names)):
            return "le vittime" if len(names) > 1 else "la vittima"
        if self.he.words.endswith(f" di {names[0]}"):
            return " e ".join(["lei", *names[1:]]) if len(names) > 1 else "la donna"
        return f"{', '.join(names[:-1])} e {names[-1]}" if len(names) > 1 else names[0]

    def hers(self) -> "Voice":
        """As "il marito di Anna Bellandi"."""
        if not self.by_relationship:
            return self
        name = next(iter(self.case.victims), None)
        owner = f"di {name}" if name and not self.case.is_minor(name) else "della vittima"
        return replace(self, he=replace(self.he, words=f"{self.he.words} {owner}"), by_relationship=False)


def voices(case: Case) -> list[Voice]:
    if not case.may_add_perpetrator:
        return []
    source = None if case.status == "convicted" else f"secondo {_source(case)}"
    namings = ((case.by_relationship, True), (case.by_name, False))
    return [Voice(case, he, source, by_relationship) for he, by_relationship in namings if he]


def _source(case: Case) -> str:
    words = case.accused_by or _SOURCES[case.status]
    first = keys(words)[0]
    if first == "secondo" and " " in words:
        return words.split(" ", 1)[1]
    if is_in(first, "@article"):
        return words if words.isupper() else words[0].lower() + words[1:]
    article = next((article for nouns, article in _ARTICLES.items() if is_in(first, nouns)), "")
    return join(article, words)
