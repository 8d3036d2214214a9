"""One word, out of context: the classes it belongs to, what it means, and what else it entails."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from unslant.italian.names import lemma
from unslant.italian.nouns import kinships
from unslant.italian.patterns import compiled, is_in
from unslant.news.guard.parsing.forms import VerbForm, data, verb_of, without_clitic
from unslant.news.guard.parsing.numerals import value_of

KILL, DEATH = "uccidere", "morire"
ROLE_WORDS = {"instigator": "mandante mandanti", "accomplice": "complice complici"}
# Groups of classes.
GRAVE = ("kill", "wound", "abuse", "act", "attack", "blow", "death", "weapon", "legal", "label")
STARTS_VERB = ("be", "have", "clitic", "negation", "modal")
Senses = frozenset[str]

_STEM = re.compile(r"(.{5,}?)(?:a?zione|[ai]mento|[aei]re|[aiu]t[oa]|[ae]?mente|[ai]bil[ei]|[oaie])")
_KILLER = re.compile(r"assassin[oai]|killer|(?:om|uxor|matr|femmin)icida|uccisore")
# A form of a word is not in these merely because its dictionary form is.
_NOT_INHERITED = frozenset({"person", "label", "nationality", "preposition", "determiner", "opens_clause"})


@dataclass(frozen=True, slots=True)
class Word:
    base: str  # without a pronoun joined to it: uccidere of ucciderla
    senses: Senses  # two words that share one say the same
    classes: frozenset[str]
    form: VerbForm | None = None  # None unless it is a verb
    clitic: str | None = None

    def is_a(self, *classes: str) -> bool:
        return not self.classes.isdisjoint(classes)

    def is_like(self, other: "Word") -> bool:
        return not self.senses.isdisjoint(other.senses)

    @property
    def is_content(self) -> bool:
        return not self.is_a("grammar", "light", "mark")


@lru_cache(maxsize=50_000)
def word(key: str) -> Word:
    if not key[:1].isalnum():
        return Word(key, frozenset(), frozenset({"mark", *_classes([key])}))
    if (value := value_of(key)) is not None:
        return Word(key, frozenset({f"#{value}"}), frozenset({"number", *_classes([key])}))
    base, clitic = without_clitic(key)
    classes = _classes([base]) | ({"kin", "person"} if base in kinships() else set())
    # A dictionary would make figlia and figlio, or assassino and assassinare, one word.
    if classes & {"person", "label", "grammar"} and not classes & {"legal", "deal"}:
        return Word(base, _with_synonyms({base}), frozenset(classes), clitic=clitic)
    infinitive, form = verb_of(base) or (base, None)
    forms = {base, infinitive} if form == "participle" else {base, infinitive, lemma(base) or base}
    if classes & {"place"} or is_in(base, "@body_part"):  # letto is no form of leggere to us
        forms = {base}
    elif "thing" in classes:
        forms.add(lemma(base) or base)
    classes |= _classes(forms - {base}) - _NOT_INHERITED
    stems = {f"{stem[1]}-" for each in forms if (stem := _STEM.fullmatch(each))}
    return Word(base, _with_synonyms(forms) | stems, frozenset(classes), form, clitic)


def entailed(words: Iterable[Word]) -> set[str]:
    """Their senses, and all that follows from them."""
    return {sense for each in set(words) for sense in _entailed(each)}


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
    return {name for form in forms for name, pattern in _patterns() if pattern.fullmatch(f"{form} ")}


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, compiled(pattern)) for name, pattern in data("classes").items()]


def _with_synonyms(forms: set[str]) -> Senses:
    return frozenset(forms | {meaning for form in forms for meaning in _meanings().get(form, ())})


@cache
def _meanings() -> dict[str, set[str]]:
    meanings: dict[str, set[str]] = {}
    for members in map(str.split, data("meanings")["synonyms"].splitlines()):
        for member in members:
            meanings.setdefault(member, set()).add(members[0])
    return meanings
