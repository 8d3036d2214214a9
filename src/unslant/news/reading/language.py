"""Is this Italian? The scorer and the rules would answer any text, with the same confidence."""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from unslant.italian.tokens import tokenize

_SHAPE_WEIGHT = 0.5
_MIN_SHAPE_EVIDENCE = 2
_SAMPLES, _SAMPLE_CHARS = 10, 2_000
_MIN_UNKNOWN_WORDS = 4
_ENGLISH = 1  # its place in languages.toml; it shares `a`, `in` and `no` with Italian
_LATIN = re.compile("[a-z\u00df-\u024f\u1e00-\u1eff]")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+", re.IGNORECASE)


@dataclass(frozen=True)
class _Language:
    words: frozenset[str]
    shape: re.Pattern[str]


def looks_italian(text: str) -> bool:
    """False for text without words, and on evidence of another language. Names alone are no evidence."""
    tokens = tokenize.__wrapped__(_ADDRESS.sub(" ", _sample(text)))
    counts = Counter(token.key for token in tokens if token.kind == "word")
    latin = {word: count for word, count in counts.items() if _LATIN.search(word)}
    # By letters, since some scripts put no spaces between words.
    if sum(len(word) * count for word, count in latin.items()) * 2 <= sum(map(len, counts.elements())):
        return False
    weights = [(_evidence(word), count) for word, count in latin.items()]
    for other in range(1, len(_languages()[0])):
        italian = sum(count * max(weight[0] - weight[other], 0) for weight, count in weights)
        foreign = sum(count * max(weight[other] - weight[0], 0) for weight, count in weights)
        has_listed_word = any(weight[other] - weight[0] >= 1 for weight, _ in weights)
        if foreign >= (1 if has_listed_word else _MIN_SHAPE_EVIDENCE) + 1.5 * italian:
            return False
    return any(weight[0] - weight[_ENGLISH] >= 1 for weight, _ in weights) or _ends_in_vowels(latin)


def _ends_in_vowels(words: Iterable[str]) -> bool:
    """The last resort, for words that no list has. A few may be a foreigner's name."""
    endings = [word[-1] for word in words if not _evidence(word)[0] and word not in _languages()[1]]
    vowels = sum(unicodedata.normalize("NFD", ending)[0] in "aeiou" for ending in endings)
    return len(endings) < _MIN_UNKNOWN_WORDS or vowels * 2 >= len(endings)


def _sample(text: str) -> str:
    """Of a long text, stretches from all through it."""
    if len(text) <= _SAMPLES * _SAMPLE_CHARS:
        return text
    return " ".join(text[at : at + _SAMPLE_CHARS] for at in range(0, len(text), len(text) // _SAMPLES))


@lru_cache(maxsize=50_000)
def _evidence(word: str) -> tuple[float, ...]:
    """How much a word speaks for each language, Italian first."""
    languages, neutral = _languages()
    listed = tuple(float(word in language.words) for language in languages)
    if any(listed) or word in neutral:
        return listed
    return tuple(_SHAPE_WEIGHT * bool(language.shape.search(word[-40:])) for language in languages)


@cache
def _languages() -> tuple[list[_Language], frozenset[str]]:
    data = tomllib.loads(files(__package__).joinpath("languages.toml").read_text(encoding="utf-8"))
    neutral = frozenset(data.pop("neutral").split())
    tables = [data.pop("italian"), *data.values()]
    languages = [_Language(frozenset(t["words"].split()), re.compile(t["shape"].strip())) for t in tables]
    return languages, neutral
