"""A word's dictionary forms, and which form of a verb it can be."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

from unslant.italian.names import lemma

VerbForm = Literal["finite", "infinitive", "participle"]  # a gerund behaves like an infinitive

_ENCLITIC = re.compile(r"(.+?(?:[aei]r|ndo|[aiu]t[oa]))(?:glie|se)?(l[aeoi]|gli|si|ne)")
_REGULAR = re.compile(r"(.+)([aiu])t[oaie]")
_IRREGULAR = re.compile(r"(.+(?:s|[tlnrs]t))[oaie]")
_CONJUGATIONS = {"a": ("are",), "i": ("ire",), "u": ("ere", "ire")}
_FAMILIES = {
    "messo": "mettere",
    "so": "dere ndere",
    "nto": "ngere",
    "tto": "ggere",
    "osto": "ondere orre",
    "erto": "rire",
    "olto": "olgere ogliere",
    "otto": "urre",
}
_SHORT = 5  # letters: caso is not from cadere, nor punto from pungere


@cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parents[1] / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def without_clitic(key: str) -> tuple[str, str | None]:
    """`ucciderla` -> (`uccidere`, `la`)."""
    match = _ENCLITIC.fullmatch(key)
    if match and lemma(key) != key:
        base = match[1] + "e" if match[1].endswith("r") else match[1]
        if (verb := verb_of(base)) and verb[1] != "finite":  # parla is not pare + la
            return base, match[2]
    return key, None


def verb_of(base: str) -> tuple[str, VerbForm] | None:
    """The infinitive, and the form that `base` is of it."""
    if infinitive := _participle_of(base):
        return infinitive, "participle"
    found = data("meanings")["verbs"].get(base) or lemma(base) or ""
    if not _is_infinitive(found):
        return None
    return found, "infinitive" if base == found or base.endswith(("ando", "endo")) else "finite"


def present_of(base: str) -> str | None:
    """The verb behind a word that the dictionary takes for a noun: accusa, denuncia, porta."""
    return f"{base}re" if base.endswith("a") and _is_infinitive(f"{base}re") else None


def _participle_of(base: str) -> str | None:
    """The dictionary takes many participles for adjectives, above all in the feminine."""
    if not base.endswith(("o", "a", "i", "e")):
        return None
    masculine = f"{base[:-1]}o"
    if masculine in data("meanings")["participles"]:
        return str(data("meanings")["participles"][masculine])
    if regular := _REGULAR.fullmatch(base):
        candidates = (regular[1] + ending for ending in _CONJUGATIONS[regular[2]])
        if infinitive := next(filter(_is_infinitive, candidates), None):
            return infinitive
    for ending, infinitives in _FAMILIES.items():
        if masculine.endswith(ending) and len(base) > _SHORT:
            candidates = (masculine.removesuffix(ending) + each for each in infinitives.split())
            if infinitive := next(filter(_is_infinitive, candidates), None):
                return infinitive
    found = lemma(masculine) or ""
    is_present = found[:-3] == base[:-1]  # sposo, of sposare
    is_shaped = regular or _IRREGULAR.fullmatch(base)
    return found if is_shaped and _is_infinitive(found) and not is_present else None


def _is_infinitive(word: str) -> bool:
    """Not carcere or quartiere, which only look like one."""
    if word in ("dire", "fare", "dare", "stare") or word.endswith("rre"):
        return lemma(word) == word
    return word.endswith(("are", "ere", "ire")) and lemma(f"{word[:-2]}va") == word
