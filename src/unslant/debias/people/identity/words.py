"""What a word alone tells: whether it may be part of a name, and where it stands in a text."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache, partial
from typing import NamedTuple

from unslant.debias.people import english, senses
from unslant.debias.people.lexicon import load_lexicon
from unslant.debias.people.names import listed_first_names
from unslant.debias.people.tokens import plain
from unslant.debias.people.world_names import origins
from unslant.italian.lexicon import DETERMINERS, is_a, lemma

FILE = "identity/words.toml"
classes = partial(english.word_classes, file=FILE)
TITLES, _WITH_STOP, SUFFIXES, PARTICLES = classes("titles titles_with_stop suffixes particles")
CREDENTIALS, DOCUMENTS, HISTORY, SECTIONS = classes("credentials documents history sections")
CONTACT_HEADINGS, TOOLS, MONTHS, _PLACES = classes("contact_headings tools months places")
_JOBS, _WORK, _ALSO_NAMES = classes("jobs work also_names")
_WORD_NAMES, _WORD_SURNAMES = classes("word_names word_surnames")
_NAME_HEADS, _REGIONS = english.word_classes("name_heads regions", "senses.toml")
ORGANISATIONS = _NAME_HEADS.union(*classes("organisations"))
VOCABULARY = DOCUMENTS | HISTORY | SECTIONS | CONTACT_HEADINGS | _JOBS | _WORK | _ALSO_NAMES

HEAD_CHARS = 1_500
HIDDEN = "\0"  # stands for each character of a detail that is found already
NO_NAME, PLAIN_NAME = -9.0, 2.0  # the weights of a word that ends a name, and of one that is nothing else

LETTER = r"[^\W\d_]"
NAME_WORD = re.compile(rf"{LETTER}(?:{LETTER}++|[\u0300-\u036f\u00ad]|[-‐‑'’`ʻ](?![sS]\b)(?={LETTER}))*+")
BLANK, BARS = r"[ \t\xa0]", r"|•·∙●▪■◆♦⋅│\t"
COLON = rf"[*_]{{0,2}}{BLANK}{{0,40}}(?:[:=|\t]-?|[-–—](?=\s))[*_]{{0,2}}{BLANK}{{0,40}}"
_OPENS = re.compile(rf"(?:^|[\n\r{BARS};,(]|[ \xa0]{{2}}|\s[-–—/]\s|[.\d]\s)[^\w\n]{{0,6}}\Z")
_JOB_ENDINGS = re.compile(
    r".{3}(?:olog(?:ist|[oa])|apist|grapher|ician|ator[e]?|trice|ista|ier[ea]|aiol[oa])$"
)
_THING_ENDINGS = re.compile(r".{4}(?:olog(?:y|ia)|tions?|zion[ei]|ments?|ships?|ical|istic[oa])$")
_LETTERS_ONLY = bytes(ord(letter.lower() if (letter := chr(code)).isalpha() else " ") for code in range(256))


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
    """Finds whole words, in any case, many times faster than a regular expression would."""

    def __init__(self, text: str) -> None:
        self._letters = b" " + _letters(text) + b" "
        self._words = set(self._letters.split())

    def starts(self, words: frozenset[bytes]) -> list[int]:
        """Where any of `words`, which `keys` made, starts."""
        return [at for at, _ in self.found(words)]

    def found(self, words: frozenset[bytes]) -> list[tuple[int, bytes]]:
        """The same, with each word."""
        found = []
        for word in self._words & words:
            at, spaced = -1, b" " + word + b" "
            while (at := self._letters.find(spaced, at + 1)) >= 0:
                found.append((at, word))
        return sorted(found)

    def count(self, words: frozenset[bytes]) -> int:
        """How many of `words` occur."""
        return len(self._words & words)


@lru_cache(maxsize=1)
def index_of(text: str) -> WordIndex:
    """The finder and the rewording read the same text in turn."""
    return WordIndex(text)


def keys(words: Iterable[str]) -> frozenset[bytes]:
    """Prepare `words` for a `WordIndex`. Of "d.o.b." or "O'Neil", it looks for the first letters."""
    return frozenset(part for word in words for part in _letters(word).split()[:1])


def _letters(text: str) -> bytes:
    return text.encode("latin-1", "replace").translate(_LETTERS_ONLY)


def line_around(text: str, at: int, reach: int = 200) -> tuple[int, int]:
    """The bounds of the line that holds `at`, within `reach` characters."""
    start, end = max(0, at - reach), min(len(text), at + reach)
    return text.rfind("\n", start, at) + 1 or start, stop if (stop := text.find("\n", at, end)) >= 0 else end


def opens_field(text: str, at: int) -> bool:
    """Whether `at` is the start of a line, a cell or an item of a list."""
    if at > 1 and text[at - 1] == " " and text[at - 2].isalpha():
        return False
    return bool(_OPENS.search(text, max(0, at - 10), at)) or not text[max(0, at - 40) : at].strip()


@cache
def _listed() -> tuple[frozenset[str], frozenset[str]]:
    given = {name for origin in origins().values() for name in origin.men + origin.women}
    family = {name for origin in origins().values() for name in origin.surnames}
    given |= listed_first_names("fitting") | _WORD_NAMES
    return frozenset(map(plain, given)), frozenset(map(plain, family | _WORD_SURNAMES))


@lru_cache(maxsize=50_000)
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


@lru_cache(maxsize=50_000)
def is_role(word: str) -> bool:
    """Whether a word in lower case names a person by what they do, in either language."""
    is_known = word in _JOBS or word in _italian_roles() or senses.is_person_noun(word)
    has_ending = bool(_JOB_ENDINGS.search(word)) and not (is_surname(word) or is_given_name(word))
    return (is_known or has_ending) and word not in ORGANISATIONS


@lru_cache(maxsize=50_000)
def is_job_word(word: str) -> bool:
    """Whether a word in lower case shows a job title, and not a surname such as Baker."""
    return word in _JOBS or (is_role(word) and not (is_surname(word) or is_given_name(word)))


@cache
def _italian_roles() -> frozenset[str]:
    return frozenset(word for row in load_lexicon("gender-it").words for word in row if len(word) > 6)


@lru_cache(maxsize=50_000)
def is_verb(word: str, language: str) -> bool:
    """Whether a word in lower case may be the verb of a person who is named before it."""
    if language == "it":
        return word in ("è", "ha", "si", "era") or (_is_conjugated(word) and not is_a(word, "prepositions"))
    forms = english.lemmas(word).get("VERB", ())
    is_inflected = bool(forms) and word not in forms and not word.endswith("ing")
    return is_inflected or word in english.AUXILIARIES or word in ("will", "currently", "also", "now")


def _is_closed_in_italian(word: str) -> bool:
    return word in DETERMINERS or is_a(word, "prepositions", "pronouns", "to_be", "to_have", "coordinators")


def _is_conjugated(word: str) -> bool:
    return (form := lemma(word)).endswith(("are", "ere", "ire")) and form[:-1] != word[:-1]


@lru_cache(maxsize=50_000)
def weight(word: str, language: str) -> float:
    """Weigh how much a word, in lower case, speaks for being part of a name: from `NO_NAME` to 3."""
    is_given, is_listed = is_given_name(word), is_given_name(word) or is_surname(word)
    if word in VOCABULARY:
        return -1.5 if word in _ALSO_NAMES else NO_NAME
    if word.endswith(("'m", "’m", "'ve", "’ve")):
        return NO_NAME
    if len(parts := re.split("[-‐‑'’]", word)) > 1 and not is_listed:
        weights = [weight(part, language) for part in parts if len(part) > 2 and part not in PARTICLES]
        return min(weights) if weights and (max(weights) < 0 or NO_NAME in weights) else max([*weights, 1.0])
    if word in english.CLOSED:
        return 0.5 if is_listed else NO_NAME
    if language == "it" and _is_closed_in_italian(word):
        return 1.5 if is_listed else NO_NAME
    if word in TOOLS or word in MONTHS or is_place(word):
        return 1.0 if is_given else 0.0 if is_listed else -2.5
    # English words stand in Italian CVs too. Nearly every Italian surname is some verb's form.
    is_italian = language == "it" and lemma(word).islower() and not _is_conjugated(word)
    is_common = english.is_ordinary_word(word) or is_italian
    if is_listed:
        return 3.0 if not is_common else 1.5 if is_given else 0.5
    is_proper = word.title() in _dictionary()
    if is_role(word):
        return -1.5 if is_proper or len(word) < 6 else -3.0 if len(word) < 9 else NO_NAME
    if _THING_ENDINGS.search(word):
        return NO_NAME
    if is_common:
        return 0.0 if is_proper and len(word) < 8 else -1.0 if len(word) < 8 else -2.5
    if len(word) > 6 and word in _dictionary() and not is_proper:
        return -1.0
    if language == "it" and _is_conjugated(word):
        return 1.0
    return PLAIN_NAME if len(word) > 3 or re.search("[aeiouy]|[^a-z]", word) else 0.0


@cache
def _dictionary() -> Mapping[str, str]:
    """Rarer English words, and names with their capital."""
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("en")
