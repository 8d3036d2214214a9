"""What is known of single English words: their classes, parts of speech and first sound."""

import re
from functools import cache, lru_cache
from pathlib import Path

from unslant.core.files.documents import read_document

_CONSONANT_SOUND = re.compile(r"eu|ew|onc?e\b|ouija|u[bfgkrstv][aeiou]|ukr|uni(?![dmn])|unanim")
_VOWEL_SOUND = re.compile(r"heir|hono|honest|hour|8|1[18](?!\d)")


@cache
def word_classes() -> dict[str, frozenset[str]]:
    table = read_document(Path(__file__).with_name("word_classes.toml"))
    classes = {name: frozenset(words.split()) for name, words in table.items()}
    closed = ("determiners", "pronouns", "prepositions", "conjunctions", "auxiliaries")
    classes["closed"] = frozenset().union(*(classes[name] for name in closed))
    return classes


def is_in(word: str, *classes: str) -> bool:
    word = word.removesuffix("'s")
    return any(word in word_classes()[name] for name in classes)


@lru_cache(maxsize=50_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """Part of speech -> dictionary forms. Empty for a word that the dictionary lacks."""
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word))


def is_ordinary_word(word: str) -> bool:
    return is_in(word, "closed", "adverbs", "abbreviations") or bool(lemmas(word))


def indefinite_article(word: str) -> str:
    if word.isupper() and 1 < len(word) < 5:  # spelt out
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    word = word.lower()
    vowel = word[0] in "aeiouàáèéìíòó" and not _CONSONANT_SOUND.match(word)
    return "an" if vowel or _VOWEL_SOUND.match(word) else "a"
