"""The ways in which the card lets a suggestion name him, and how firmly."""

from dataclasses import dataclass, replace

from unslant.italian.nouns import NounPhrase, join
from unslant.italian.patterns import is_in
from unslant.italian.tokens import keys
from unslant.news.case import Case
from unslant.news.scenes.scene import Names

_SOURCES = {"dead": "gli inquirenti", "sentenced": "la sentenza di condanna non definitiva"}
_ARTICLES = {
    "procura|polizia|questura|guardia|squadra|corte|pubblica": "la",
    "accusa": "l'",
    "carabinieri|giudici|magistrati|pubblici": "i",
    "inquirenti|investigatori": "gli",
    "pm|gip|gup|giudice|tribunale|procuratore|pubblico|sostituto": "il",
}


@dataclass(frozen=True)
class Voice:
    case: Case  # his own, where there are several perpetrators
    names: Names
    he: NounPhrase
    by_relationship: bool
    tells_the_deed: bool  # or only the legal step

    @property
    def source(self) -> str | None:
        return source_of(self.case) if self.tells_the_deed else None

    @property
    def is_fact(self) -> bool:
        return self.tells_the_deed and self.case.status == "convicted"

    @property
    def agent(self) -> str:
        return self.he.after("da")

    @property
    def has(self) -> str:
        return "ha" if self.is_fact else "avrebbe"

    @property
    def victim(self) -> str:
        """All of them: to name one would lose the others."""
        names = [self.names.of(name) or "" for name in self.case.victims]
        if not all(names or [""]):
            return "le vittime" if len(names) > 1 else "la donna" if self.names.is_a_woman else "la vittima"
        if self.he.words.endswith(f" di {names[0]}"):
            return " e ".join(["lei", *names[1:]]) if len(names) > 1 else "la donna"
        return f"{', '.join(names[:-1])} e {names[-1]}" if len(names) > 1 else names[0]

    @property
    def can_say_whose(self) -> bool:
        """Among several victims, "il marito della vittima" would not tell."""
        victims = self.case.victims
        return not self.by_relationship or len(victims) < 2 or self.names.of(victims[0]) is not None

    def hers(self) -> "Voice":
        """As "il marito di Anna Bellandi"."""
        if not self.by_relationship:
            return self
        name = self.names.of(self.case.victims[0]) if self.case.victims else None
        owner = f"di {name}" if name else "della vittima"
        return replace(self, he=replace(self.he, words=f"{self.he.words} {owner}"), by_relationship=False)


def voices(person: Case, names: Names, *, tells_the_deed: bool) -> list[Voice]:
    """By his relationship, and by his name where the text prints it."""
    name = names.of(person.perpetrator)
    by_name = NounPhrase(name, person.gender, "none") if name else None
    namings = ((person.by_relationship, True), (by_name, False))
    return [
        Voice(person, names, he, by_relationship, tells_the_deed) for he, by_relationship in namings if he
    ]


def source_of(person: Case) -> str | None:
    """Such as "secondo la Procura". None where the deed is a fact, or is not to be attributed at all."""
    if person.status not in ("accused", "arrested", "on_trial", *_SOURCES):
        return None
    words = _SOURCES.get(person.status) or person.accused_by or "l'accusa"
    first = keys(words)[0]
    if first == "secondo" and " " in words:
        return f"secondo {words.split(' ', 1)[1]}"
    if is_in(first, "@article"):
        return f"secondo {words if words.isupper() else words[0].lower() + words[1:]}"
    article = next((article for nouns, article in _ARTICLES.items() if is_in(first, nouns)), "")
    return f"secondo {join(article, words)}"
