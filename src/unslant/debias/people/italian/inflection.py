"""Reads gender and number off a word, and writes it in the other gender."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

from unslant.core.files.structured import read_document
from unslant.debias.people.italian.words import is_in, is_listed, lemma, masculine

MASCULINE, FEMININE = "m", "f"

_TAKES_LO = re.compile(r"s[^aeiouy]|[zxy]|gn|p[sn]|i[aeou]|chef")
_SLOTS = "mmmffmmf"  # the gender of each column of determiners.toml
_FIRST_PLURAL = 5
_UNUSUAL = {"quest'": "questo", "buon'": "buona", "ciascun'": "ciascuna", "col": "al", "coi": "ai"}


class Form(NamedTuple):
    """None where the word does not show it."""

    gender: str | None = None
    plural: bool | None = None

    def fits(self, other: "Form") -> bool:
        return all(None in pair or pair[0] == pair[1] for pair in zip(self, other, strict=True))

    def completed(self, other: "Form") -> "Form":
        return Form(self.gender or other.gender, other.plural if self.plural is None else self.plural)


class Determiner(NamedTuple):
    kind: str  # a table of determiners.toml
    row: tuple[str, ...]
    form: Form


@cache
def determiners() -> dict[str, Determiner]:
    found = {}
    for kind, rows in read_document(Path(__file__).with_name("determiners.toml")).items():
        for row in (tuple(row.split()) for row in rows):
            for word in set(row) - {"-"}:
                genders = {gender for gender, other in zip(_SLOTS, row, strict=True) if other == word}
                gender = genders.pop() if len(genders) == 1 else None
                found[word] = Determiner(kind, row, Form(gender, row.index(word) >= _FIRST_PLURAL))
    found |= {word: found[usual] for word, usual in _UNUSUAL.items()}
    found["quest'"] = found["questo"]._replace(form=Form(None, False))
    for word, stem in (("brav'", "brav"), ("pover'", "pover")):  # before "uomo"
        row = tuple(stem + ending for ending in "oooaaiie")
        found[word] = Determiner("modifiers", row, Form(MASCULINE, False))
    with_con = ("col", "con lo", "con l'", "con la", "con l'", "coi", "con gli", "con le")
    return found | {word: found[word]._replace(row=with_con) for word in ("col", "coi")}


def _unaccented(word: str) -> str:
    return unicodedata.normalize("NFD", word.lower()).encode("ascii", "ignore").decode()


def starts_with_vowel(word: str) -> bool:
    return bool(re.match("h?[aeiou]", _unaccented(word))) and not _TAKES_LO.match(_unaccented(word))


def determiner_before(word: str, following: str, gender: str) -> str:
    """The form of `word` that has `gender` and suits the sound of `following`."""
    _, row, form = determiners()[word]
    vowel, takes_lo = starts_with_vowel(following), bool(_TAKES_LO.match(_unaccented(following)))
    if row[0] == "questo" and vowel and not form.plural and (word == "quest'" or following.lower() == "uomo"):
        return "quest'"
    if form.plural:
        return row[7] if gender == FEMININE else row[5 + (vowel or takes_lo)]
    return row[3 + vowel] if gender == FEMININE else row[2 if vowel else takes_lo]


def form_of(word: str) -> Form:
    """Of a determiner, an adjective or a participle."""
    if word in determiners():
        return determiners()[word].form
    endings = {"o": (MASCULINE, False), "a": (FEMININE, False), "i": (MASCULINE, True), "e": (FEMININE, True)}
    return Form(*endings.get(word[-1:], (None, None)))


def noun_form(word: str) -> Form:
    """A guess from the ending, for a noun that has no article to show it."""
    base = word if is_in(word, "feminine_nouns") else lemma(word) or word
    plural = word[-1] in "ie" and base != word and base[:-1].rstrip("i") == word[:-1].rstrip("hi")
    singular = base if plural else word
    if is_in(singular, "masculine_nouns", "feminine_nouns"):
        return Form(MASCULINE if is_in(singular, "masculine_nouns") else FEMININE, plural)
    if singular.endswith("ista") and not is_in(singular, "not_people_in_ista"):
        return form_of(word) if plural else Form(None, False)
    if singular.endswith(("a", "ione", "trice", "tà", "tù", "udine")):
        return Form(FEMININE, plural)
    if singular.endswith(("o", "ore", "iere", "one")):
        return Form(MASCULINE, plural)
    return Form(None, word.endswith("i") if word[-1] in "ie" else None)


def inflected(word: str, gender: str) -> str:
    """An adjective, a participle, or a noun with a regular ending, in `gender` and the same number."""
    stem = word[:-1]  # "cameriera" goes with "cameriere", but "guerriera" with "guerriero"
    in_iero = lemma(stem + "o").endswith("iero") and (
        is_listed(stem + "o") or lemma(stem + "e") != stem + "e"
    )
    for endings in (("tore", "trice"), ("tori", "trici"), ("iere", "iera")):
        if word.endswith(endings) and not in_iero:
            return re.sub(f"({'|'.join(endings)})$", endings[gender == FEMININE], word)
    form = form_of(word)
    if form.gender in (None, gender):
        return word
    if not form.plural:
        return word[:-1] + ("a" if gender == FEMININE else "o")
    stem = masculine(word)[:-1]
    if gender == FEMININE:
        return re.sub("(?<=[^aeiou][cg])i$", "", stem) + "h" * stem.endswith(("c", "g")) + "e"
    soft = stem.endswith(("ic", "iac", "grec", "olog")) and stem not in ("antic", "caric", "ubriac")
    return stem.removesuffix("i") + "h" * (stem.endswith(("c", "g")) and not soft) + "i"
