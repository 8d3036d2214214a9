"""A lexicon: tuples of words that mean the same but for the group they name."""

import re
from dataclasses import astuple, dataclass, fields

from unslant.core.fingerprints_v1 import Record, literal_hash
from unslant.debias.people.tokens import word_key

Tuples = tuple[tuple[str, ...], ...]

_LANGUAGE_CODES = {"english": "en", "italian": "it", "italiano": "it", "ita": "it"}


@dataclass(frozen=True)
class OnlyRule:
    """`words` are swapped only before one of `before`, or after one of `after`."""

    words: tuple[str, ...]
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    except_as: tuple[str, ...] = ()  # exact spellings that are another word


@dataclass(frozen=True)
class Lexicon:
    name: str
    groups: tuple[str, ...]
    words: Tuples
    names: Tuples = ()
    language: str = "en"
    targets_only: tuple[str, ...] = ()
    nouns: tuple[str, ...] = ()
    also_surnames: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    only: tuple[OnlyRule, ...] = ()

    @property
    def language_code(self) -> str:
        """`it` for each of "it", "it-IT", "Italian" and "italiano"."""
        language = re.split("[-_]", self.language.strip().lower())[0]
        return _LANGUAGE_CODES.get(language, language)

    @property
    def is_english(self) -> bool:
        return self.language_code == "en"

    @property
    def fingerprint(self) -> str:
        """Changes with the content, and not with the file's name."""
        only = tuple(Record("OnlyRule", astuple(rule)) for rule in self.only)
        content = vars(self) | {"name": "", "only": only}
        return literal_hash(Record("Lexicon", tuple(content[field.name] for field in fields(self))))

    def example_words(self) -> str:
        return ", ".join(dict.fromkeys(word for row in (self.words or self.names)[:2] for word in row))

    def first_names(self) -> set[str]:
        """In lower case."""
        return {" ".join(word_key(name)) for row in self.names for name in row}
