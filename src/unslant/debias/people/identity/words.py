"""What a word alone tells: whether it may be part of a name, and where it stands in a text."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial
from typing import NamedTuple

from unslant.debias.people import english, senses
from unslant.debias.people.names import listed_first_names
from unslant.debias.people.tokens import plain
from unslant.debias.people.world_names import origins
from unslant.italian.lexicon import is_a, lemma

FILE = "identity/words.toml"
classes = partial(english.word_classes, file=FILE)
TITLES, _WITH_STOP, SUFFIXES, PARTICLES = classes("titles titles_with_stop suffixes particles")
CREDENTIALS, DOCUMENTS, HISTORY, SECTIONS = classes("credentials documents history sections")
CONTACT_HEADINGS, WORK, TOOLS, MONTHS, _PLACES = classes("contact_headings work tools months places")
_NAME_HEADS, _REGIONS = english.word_classes("name_heads regions", "senses.toml")
ORGANISATIONS = _NAME_HEADS.union(*classes("organisations"))
VOCABULARY = DOCUMENTS | HISTORY | SECTIONS | CONTACT_HEADINGS | WORK

LETTER = r"[^\W\d_]"
NAME_WORD = re.compile(rf"{LETTER}(?:{LETTER}|[\u0300-\u036f\u00ad]|[-‐‑'’`ʻ](?![sS]\b)(?={LETTER}))*+")
NO_NAME = -9.0  # the weight of a word that ends a name

_ENDINGS = re.compile(r"(?:olog(?:ist|y|[oa]|ia)|tions?|zion[ei]|ments?|ships?|ical|istic[oa]|trice|ista)$")
_LETTERS_ONLY = bytes(
    ord(letter.lower()) if (letter := chr(code)).isalpha() else ord(" ") for code in range(256)
)


class Span(NamedTuple):
    """A stretch of a text, and what it holds."""

    kind: str
    start: int
    end: int


def either(words: Iterable[str]) -> str:
    """Write a pattern for any of `words`, the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word)))) + ")"


def label(*kinds: str) -> str:
    """Write a pattern for the labels of fields of those kinds."""
    patterns = [each for kind in kinds for each in english.read_words(FILE)["labels"][kind]]
    return "(?:" + "|".join(patterns).replace(" ", r"[ \xa0]") + ")"


TITLE = rf"(?i:{either(TITLES - _WITH_STOP)}(?:\.|\b)|{either(_WITH_STOP)}\.)"


class WordIndex:
    """Finds whole words, in any case, some twenty times faster than a regular expression would."""

    def __init__(self, text: str) -> None:
        self._letters = b" " + _letters(text) + b" "
        self._words = set(self._letters.split())

    def starts(self, words: frozenset[bytes]) -> list[int]:
        """Where any of `words`, which `keys` made, starts."""
        return sorted(start for word in self._words & words for start in self._starts(b" " + word + b" "))

    def count(self, words: frozenset[bytes]) -> int:
        """How many of `words` occur."""
        return len(self._words & words)

    def _starts(self, word: bytes) -> Iterator[int]:
        at = -1
        while (at := self._letters.find(word, at + 1)) >= 0:
            yield at


def keys(words: Iterable[str]) -> frozenset[bytes]:
    """Prepare `words` for a `WordIndex`. Of "d.o.b." or "O'Neil", it looks for the first letters."""
    return frozenset(part for word in words for part in _letters(word).split()[:1])


def _letters(text: str) -> bytes:
    return text.encode("latin-1", "replace").replace(b"?", b" ").translate(_LETTERS_ONLY)


@cache
def _listed() -> tuple[frozenset[str], frozenset[str]]:
    given = {name for origin in origins().values() for name in origin.men + origin.women}
    family = {name for origin in origins().values() for name in origin.surnames}
    return frozenset(map(plain, given | listed_first_names("fitting"))), frozenset(map(plain, family))


def is_given_name(word: str) -> bool:
    return plain(word) in _listed()[0] or plain(re.split("[-‐‑]", word)[0]) in _listed()[0]


def is_surname(word: str) -> bool:
    return plain(word) in _listed()[1]


def is_place(word: str) -> bool:
    word = word.lower()
    return word in _PLACES or word in _REGIONS or is_a(word, "towns")


@cache
def eponyms() -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(map(plain, each.split())) for each in english.read_words(FILE)["eponyms"])


def is_common(word: str, language: str) -> bool:
    """Whether a word in lower case is an everyday one. English words stand in Italian CVs too."""
    if english.is_ordinary_word(word):
        return True
    form = lemma(word) if language == "it" else ""
    is_conjugated = form != word and form.endswith(("are", "ere", "ire")) and form[:-1] != word[:-1]
    return form.islower() and not is_conjugated  # nearly every Italian surname is some verb's form


@lru_cache(maxsize=50_000)
def weight(word: str, language: str) -> float:
    """Weigh how much a word, in lower case, speaks for being part of a name: from `NO_NAME` to 3."""
    is_given, is_listed = is_given_name(word), is_given_name(word) or is_surname(word)
    if word in VOCABULARY:
        return -2.5 if is_listed and word not in DOCUMENTS | HISTORY | SECTIONS else NO_NAME
    if len(parts := re.split("[-‐‑'’]", word)) > 1 and not is_listed:
        weights = [weight(part, language) for part in parts if len(part) > 2 and part not in PARTICLES]
        if weights and max(weights) < 0:
            return min(weights)
        return NO_NAME if NO_NAME in weights else max([*weights, 1.0])
    if word in english.CLOSED:
        return 0.5 if is_listed else NO_NAME
    if word in TOOLS or word in MONTHS or is_place(word):
        return 1.0 if is_given else 0.0 if is_listed else -2.5
    if is_common(word, language):
        if is_listed:
            return 1.5 if is_given else 0.5
        is_role = senses.is_person_noun(word, beside_colour=False) and len(word) > 5
        return NO_NAME if is_role or _ENDINGS.search(word) else -1.0 if len(word) < 8 else -2.5
    if is_listed:
        return 3.0
    if _ENDINGS.search(word) and len(word) > 7:
        return NO_NAME
    if len(word) > 6 and word in _dictionary() and word.title() not in _dictionary():
        return NO_NAME if senses.is_person_noun(word) else -1.0
    return 2.0 if len(word) > 3 or re.search("[aeiouy]|[^a-z]", word) else 0.0


@cache
def _dictionary() -> "frozenset[str]":
    """Rarer English words, and names with their capital."""
    from simplemma.strategies import DefaultDictionaryFactory

    return frozenset(DefaultDictionaryFactory().get_dictionary("en"))


def is_role(word: str) -> bool:
    """Whether a word in lower case names a job, and so ends a job title."""
    return senses.is_person_noun(word) and word not in ORGANISATIONS
