"""What is known of single Italian words: their classes, and the parts of speech that they can be."""

import re
from functools import cache, lru_cache
from pathlib import Path

from unslant.core.files.structured import read_document

_remembered = lru_cache(maxsize=50_000)

_ADJECTIVES = (
    *("personal", "often_personal", "states", "postures", "circumstances"),
    *("impersonal", "before_nouns", "other"),
)
_INFINITIVE = re.compile(r".*(?:[aei]re|rre|rsi)")
_ENCLITIC = re.compile(r"(.+(?:[aei]r|[ae]ndo))(lo|la|li|le|gli|si|mi|ti|ci|vi|ne|glie(?:l[oaie]|ne))")
_ADJECTIVE_ENDING = re.compile(r".{2,}(?:issimo|oso|ivo|[^c]ico|iano|ano|esco|orio|ario|ineo)")
_PLAIN_ENDING = re.compile(r".{2,}(?:[ai]l[ei]|evol[ei]|[ae]nt[ei]|es[ei]|[ao]c[ei]|enn[ei]|ista)")


@cache
def word_classes() -> dict[str, frozenset[str]]:
    tables = [
        read_document(Path(__file__).with_name(f"{name}.toml"))
        for name in ("word_classes", "adjectives", "nouns")
    ]
    return {name: frozenset(words.split()) for table in tables for name, words in table.items()}


def is_in(word: str, *classes: str) -> bool:
    return any(word in word_classes()[name] for name in classes)


@_remembered
def lemma(word: str) -> str:
    """Empty for a word that the dictionary lacks. It gives one reading, even of a word that has several."""
    import simplemma

    return simplemma.lemmatize(word, lang="it") if word and simplemma.is_known(word, lang="it") else ""


def is_adverb(word: str) -> bool:
    return is_in(word, "adverbs") or (word.endswith("mente") and len(word) > 7)


def _is_verb(word: str) -> bool:
    """Whether it is an infinitive, and does not only end like one: `mare`, `carriere`."""
    if not _INFINITIVE.fullmatch(word) or len(word) < 5:
        return word in ("dare", "dire", "fare")
    forms = (word[:-2] + "va", word[:-3] + "endo")
    return word.endswith(("rre", "rsi")) or any(lemma(form).endswith(("re", "rsi")) for form in forms)


def without_clitic(word: str) -> tuple[str, str]:
    """`dirle` gives (`dire`, `le`), and any other word itself and nothing."""
    if match := _ENCLITIC.fullmatch(word):
        verb = match[1] + "e" * match[1].endswith("r")
        if _is_verb(verb) or is_gerund(verb):
            return verb, match[2]
    return word, ""


def without_reflexive(word: str) -> str:
    """`formatasi` gives `formata`. Any other word stays, even `vistosi`."""
    is_one = re.fullmatch(".{3,}[st][oaie]si", word) and (
        is_participle(word[:-2]) or is_listed(masculine(word[:-2]))
    )
    return word[:-2] if is_one and not lemma(word[:-1] + "a") else word


def is_gerund(word: str) -> bool:
    return word.endswith(("ando", "endo")) and _is_verb(lemma(word))


@_remembered
def is_non_finite(word: str) -> bool:
    verb = without_clitic(word)[0]
    return is_gerund(verb) or (verb.endswith("re") and _is_verb(verb))


@_remembered
def infinitive(word: str) -> str:
    """The verb of which `word` can be a form, or nothing."""
    word = without_clitic(word)[0]
    if _is_verb(found := lemma(word)):
        return found
    guesses = [word[:-2] + "re", word[:-3] + "ere"] if re.search("[aiu]t[oaie]$", word) else []
    endings = {"a": ["are"], "o": ["are", "ere", "ire"], "e": ["ere", "ire"]}.get(word[-1:], [])
    guesses += [word[:-1] + ending for ending in endings]
    return next((guess for guess in guesses if lemma(guess) and _is_verb(guess)), "")


@_remembered
def can_be_finite(word: str) -> bool:
    if is_in(word, "to_be", "to_have", "other_verbs"):
        return not is_non_finite(word)
    verb = infinitive(word)
    if not verb or is_non_finite(word) or word.endswith(("ante", "anti")):
        return False
    is_present = word.endswith("uta") and _is_verb(word + "re")  # `valuta` looks like a form of `valere`
    return verb[:-3] == word[:-1] or is_present or not is_participle(word)


def is_surely_finite(word: str) -> bool:
    """`chiama`, but neither `porta` nor `libera`."""
    if is_in(word, "to_be", "to_have", "other_verbs"):
        return can_be_finite(word)
    other_number = re.sub("(?<=[cg])a$", "ha", word)[:-1] + ("e" if word.endswith("a") else "i")
    is_noun = lemma(other_number) == word or not _is_verb(lemma(word))
    return can_be_finite(word) and not is_noun and not is_adjective(word)


@_remembered
def masculine(word: str) -> str:
    """The masculine singular, if `word` were an adjective with four endings."""
    if word[-1:] not in ("o", "a", "i", "e"):
        return ""
    if word[-1] == "i" and is_listed(word + "o"):
        return word + "o"  # "vecchi"
    stem = re.sub("(?<=[cg])h$", "", word[:-1])
    if word[-1] in "oa" or word[-2:] == "ie":
        return stem + "o"
    listed = stem + "o" == lemma(word) or is_listed(stem + "o") or word.endswith(("ti", "te"))
    with_i = stem + "io" == lemma(word) or is_listed(stem + "io") or word.endswith(("ari", "ori"))
    return stem + ("io" if with_i and not listed else "o")


def is_listed(base: str) -> bool:
    return is_in(base, *_ADJECTIVES)


@_remembered
def is_participle(word: str) -> bool:
    base = re.sub("^(?:neo|pluri|auto|iper|super|semi)(?=.{5})", "", masculine(word))
    if is_in(base, "irregular_participles") or is_in(base.removeprefix("ri"), "irregular_participles"):
        return True
    ending = {"ato": "are", "ito": "ire", "uto": "ere"}.get(base[-3:])
    return bool(ending and lemma(verb := base[:-3] + ending) and _is_verb(verb))


@_remembered
def is_adjective(word: str) -> bool:
    """Whether it can be an adjective or participle that shows gender."""
    base = masculine(word)
    if (
        len(base) < 3
        or is_in(word, "plain", "fixed_gender", "not_adjectives")
        or (word.endswith("ista") and not is_participle(word))
    ):
        return False
    if is_listed(base) or is_participle(word) or base.endswith("issimo"):
        return True
    stem = base[:-1]
    if word[-1] in "ei" and lemma(word) == stem + "e":
        return False
    if not (lemma(base) and lemma(stem + "a")):
        has_ending = bool(_ADJECTIVE_ENDING.fullmatch(base)) or base.endswith("ato")
        return not lemma(word) and word[-1] in "oa" and has_ending
    # Only adjectives have an adverb or a superlative.
    derived = lemma(stem + "amente") or lemma(stem + "issimo") == base
    by_ending = _ADJECTIVE_ENDING.fullmatch(base) and not _is_verb(lemma(stem + "a"))  # not "riposa"
    return bool(derived or lemma(stem + "a") == base or by_ending)


def may_be_adjective(word: str) -> bool:
    """`triestina`, but `casa` too: so only for a place where a noun is unlikely."""
    if is_adjective(word) or word[-1:] not in ("o", "a") or is_in(word, "plain", "fixed_gender", "times"):
        return is_adjective(word)
    has_both = lemma(word[:-1] + "o") and lemma(word[:-1] + "a")
    return len(word) > 5 and not can_be_finite(word) and bool(has_both or re.search("[aei]n[oa]$", word))


def is_plain_adjective(word: str) -> bool:
    """Whether it can be an adjective that is the same for both genders."""
    return (
        is_in(word, "plain")
        or (word.endswith("i") and is_in(word[:-1] + "e", "plain"))
        or (
            word.endswith(("are", "ari"))
            and len(word) > 6
            and not is_non_finite(word)
            and not is_adjective(word)
        )
        or (bool(_PLAIN_ENDING.fullmatch(word)) and not is_adjective(word) and not is_adverb(word))
    )
