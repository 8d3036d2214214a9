"""One word: the classes it belongs to, what it means, and what else it entails."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from unslant.news.guard.numerals import value_of
from unslant.news.italian.names import lemma
from unslant.news.italian.nouns import kinships
from unslant.news.italian.patterns import compiled

KILL, DEATH = "uccidere", "morire"
Senses = frozenset[str]

_ENCLITIC = re.compile(r"(.+?(?:[aei]r|ndo|[aiu]t[oa]))(?:glie|se)?(l[aeoi]|gli|si|ne)")
_PARTICIPLE = re.compile(r"(.{3,})([aiu])t[oaie]")
_DERIVED = re.compile(r"(.{5,}?)(?:a?zione|[ai]mento|[aei]re|[aiu]t[oa]|[ae]?mente|[oaie])")
_KILLER = re.compile(r"assassin[oai]|killer|(?:om|uxor|matr|femmin)icida|uccisore")
_CONJUGATION = {"a": "are", "i": "ire", "u": "ere"}


@dataclass(frozen=True, slots=True)
class Word:
    base: str  # without a pronoun joined to it: uccider of ucciderla
    clitic: str | None
    senses: Senses  # two words that share one say the same
    classes: frozenset[str]

    def is_a(self, *classes: str) -> bool:
        return not self.classes.isdisjoint(classes)

    @property
    def is_content(self) -> bool:
        return not self.is_a("grammar", "light", "mark")


@cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).with_name("data") / f"{name}.toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=50_000)
def word(key: str) -> Word:
    if not key[:1].isalnum():
        return Word(key, None, frozenset(), frozenset({"mark", *_classes([key])}))
    base, clitic = _without_clitic(key)
    if (value := value_of(key)) is not None:
        return Word(key, None, frozenset({f"#{value}"}), frozenset({"number", *_classes([key])}))
    classes = _classes([base])
    if base in kinships():
        classes |= {"kin", "person"}
    # A dictionary would make figlia and figlio, or assassino and assassinare, one word.
    forms = {base} if classes & {"person", "label", "grammar"} else _forms(base)
    classes |= _classes(forms - {base}) - {"person", "label", "nationality", "preposition", "determiner"}
    if (
        any(form.endswith(("are", "ere", "ire", "rre")) for form in forms) and _is_verb_form(base)
    ) or "deal" in classes:
        classes.add("verb")
    senses = forms | {meaning for form in forms for meaning in _synonyms().get(form, ())}
    if not classes & {"person", "label", "grammar"}:
        senses |= {f"{stem[1]}-" for form in forms if (stem := _DERIVED.fullmatch(form))}
    return Word(base, clitic, frozenset(senses), frozenset(classes))


def entailed(words: Iterable[Word]) -> set[str]:
    """Their senses, and all that follows from them."""
    senses: set[str] = set()
    for each in set(words):
        senses |= _entailed(each)
    return senses


@lru_cache(maxsize=50_000)
def _entailed(start: Word) -> Senses:
    senses = set(start.senses)
    if start.is_a("kill", "act") or _KILLER.fullmatch(start.base):
        senses.add(KILL)
    waiting = list(senses)
    while waiting:
        implied = set(data("meanings")["implies"].get(waiting.pop(), "").split()) - senses
        senses |= implied
        waiting += implied
    return frozenset(senses)


def _classes(forms: Iterable[str]) -> set[str]:
    patterns = _patterns()
    return {name for form in forms for name, pattern in patterns if pattern.fullmatch(f"{form} ")}


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, compiled(pattern)) for name, pattern in data("classes").items()]


@cache
def _synonyms() -> dict[str, set[str]]:
    meanings: dict[str, set[str]] = {}
    for line in data("meanings")["synonyms"].splitlines():
        for member in line.split():
            meanings.setdefault(member, set()).add(line.split()[0])
    return meanings


def _without_clitic(key: str) -> tuple[str, str | None]:
    match = _ENCLITIC.fullmatch(key)
    if match and lemma(key) != key:
        base = match[1] + "e" if match[1].endswith("r") else match[1]
        if (lemma(base) or "").endswith("re"):
            return base, match[2]
    return key, None


def _forms(base: str) -> set[str]:
    """The word and its dictionary forms. The dictionary takes many participles for adjectives."""
    forms = {base, lemma(base) or base}
    participle = _PARTICIPLE.fullmatch(base)
    if participle and lemma(verb := participle[1] + _CONJUGATION[participle[2]]) == verb:
        forms.add(verb)
    elif base[-1] in "aie" and re.search("(s|tt|rt|lt|nt)[aie]$", base) and base[:-1] + "o" in forms:
        forms.add(lemma(base[:-1] + "o") or base)
    return forms


def _is_verb_form(base: str) -> bool:
    """Not carcere or quartiere, which only look like infinitives."""
    found = lemma(base) or base
    return not found.endswith("re") or found != base or lemma(base[:-2] + "va") == base
