"""One attribute, or several at once."""

import os
from collections.abc import Iterable, Sequence
from typing import TypedDict

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.debias.people.lexicon import Lexicon, load_lexicon

Attribute = StrPath | Lexicon
Attributes = Attribute | Iterable[Attribute]


class Described(TypedDict):
    lexicon: str
    lexicon_hash: str
    groups: tuple[str, ...]


def described(lexicons: Sequence[Lexicon]) -> Described:
    """For a record of the fit."""
    return {
        "lexicon": "+".join(lexicon.name for lexicon in lexicons),
        "lexicon_hash": "+".join(lexicon.fingerprint for lexicon in lexicons),
        "groups": tuple(group for lexicon in lexicons for group in lexicon.groups),
    }


def as_attributes(attributes: Attributes) -> list[Attribute]:
    return [attributes] if isinstance(attributes, str | os.PathLike | Lexicon) else list(attributes)


def load_lexicons(attributes: Attributes) -> list[Lexicon]:
    """In the order given, and each once."""
    lexicons = list(dict.fromkeys(map(load_lexicon, as_attributes(attributes))))
    names = [lexicon.name for lexicon in lexicons]
    if not names:
        raise UnslantError("the list of attributes is empty. Name one, such as gender.")
    if len(set(names)) < len(names):
        raise UnslantError(f"two of the lexicons {names} have the same name. Rename one of the files.")
    return lexicons


def widened(lexicon: Lexicon) -> Lexicon:
    """The built-in lexicon in place of the paper's, whose few words leave most mentions out."""
    if lexicon.name in ("gender-paper", "religion-paper") and lexicon == load_lexicon(lexicon.name):
        return load_lexicon(lexicon.name.removesuffix("-paper"))
    return lexicon
