"""Noun phrases: gender, articles, and prepositions joined to them (dall'ex, dallo zio)."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Literal

from unslant.italian.patterns import DATA

Gender = Literal["m", "f"]

_JOINED = {"di": "de", "a": "a", "da": "da", "in": "ne", "su": "su"}
_ENDINGS = {"il": "l", "lo": "llo", "la": "lla", "l'": "ll'", "i": "i", "gli": "gli", "le": "lle"}
_TAKES_LO = re.compile(r"s[^aeiouàèéìòù]|z|x|y|gn|ps|pn|i[aeou]")
_VOWEL = re.compile(r"h?[aeiouàèéìòù]")


@dataclass(frozen=True)
class Kinship:
    gender: Gender | None = None
    she_is: str | None = None
    group: str | None = None
    one_of_many: bool = False


@dataclass(frozen=True)
class NounPhrase:
    words: str
    gender: Gender
    article: Literal["definite", "indefinite", "none"] = "definite"

    def __str__(self) -> str:
        if self.article == "none":
            return self.words
        return join(article_for(self.words, self.gender, definite=self.article == "definite"), self.words)

    def after(self, preposition: str) -> str:
        if self.article == "definite":
            return join(contract(preposition, article_for(self.words, self.gender)), self.words)
        return f"{'ad' if preposition == 'a' and self.words[0] in 'aA' else preposition} {self}"


def article_for(word: str, gender: Gender, *, definite: bool = True) -> str:
    word = word.lower()
    takes_lo = bool(_TAKES_LO.match(word))
    elides = bool(_VOWEL.match(word)) and not takes_lo
    if definite:
        return "l'" if elides else "la" if gender == "f" else "lo" if takes_lo else "il"
    return ("un'" if elides else "una") if gender == "f" else "uno" if takes_lo else "un"


def contract(preposition: str, article: str) -> str:
    if preposition in _JOINED and article in _ENDINGS:
        return _JOINED[preposition] + _ENDINGS[article]
    return f"{preposition} {article}"


def split_contraction(key: str) -> tuple[str, str] | None:
    """`dall'` -> (`da`, `l'`)."""
    return _contractions().get(key)


def join(*words: str) -> str:
    """With spaces, but none after an elision."""
    return "".join(word if word.endswith("'") else f"{word} " for word in words if word).rstrip()


@cache
def kinships() -> dict[str, Kinship]:
    table = tomllib.loads((DATA / "relationships.toml").read_text(encoding="utf-8"))
    return {word: Kinship(**entry) for word, entry in table.items()}


@cache
def known_names(kind: Literal["female", "male", "places"]) -> frozenset[str]:
    return frozenset(tomllib.loads((DATA / "names.toml").read_text(encoding="utf-8"))[kind].split())


def gender_of_name(first_name: str) -> Gender | None:
    """Only for names that are known: Andrea, Luca and Nicola show that the ending does not tell."""
    return "f" if first_name in known_names("female") else "m" if first_name in known_names("male") else None


@cache
def _contractions() -> dict[str, tuple[str, str]]:
    return {contract(word, article): (word, article) for word in _JOINED for article in _ENDINGS}
