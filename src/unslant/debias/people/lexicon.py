"""A lexicon: tuples of words that mean the same but for the group they name.

It is built in, or read from a user's TOML, JSON or table, and checked as it is read.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, unknown_choice, warn
from unslant.core.files.structured import lower_keys, read_document
from unslant.core.files.tables import read_cells
from unslant.core.files.text import format_suffix
from unslant.core.fingerprints_v1 import Record, literal_hash
from unslant.debias.people import english
from unslant.debias.people.tokens import fold, word_key
from unslant.italian.lexicon import lemma

Tuples = tuple[tuple[str, ...], ...]

_LANGUAGE_CODES = {"english": "en", "italian": "it", "italiano": "it", "ita": "it"}
_BUILT_IN = Path(__file__).with_name("lexicons")
_MAX_TUPLES = 100_000
_ENTRY = re.compile(r"(?=\w).*[\w.\u0300-\u036f]", re.DOTALL)
_NOT_A_GROUP = re.compile(r"id|index|(note|remark|comment|source)s?|unnamed: \d+", re.IGNORECASE)
_LABEL = re.compile(
    r"\w|from|to|.*[\d_].*|(?:.*\W)?(?:group|word|term|name|gruppo|parola)(?:s|\W.*|[a-z])?", re.I
)
# Usual names of groups. As words to swap, most would need rules: "an old car".
_GROUP_NAMES = re.compile(
    "(?:fe)?males?|masculine|feminine|neutral|non-?binary|maschile|femminile|maschi|femmine"
    "|young(?:er)?|middle(?:.aged)?|old(?:er)?|black|white|asian|hispanic|jewish|christian|muslim",
    re.IGNORECASE,
)

PlacedRow = tuple[str, Any]  # where it stands in the file, and its words


@dataclass(frozen=True)
class OnlyRule:
    """`words` are swapped only before one of `before`, or after one of `after`."""

    words: tuple[str, ...]
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    except_as: tuple[str, ...] = ()  # exact spellings that are another word
    of_people: bool = False  # or wherever English grammar shows that they are said of people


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
    literal: bool = False  # swap in the names of things too, as the paper does
    ages: bool = False  # swap ages, years of birth and years of study too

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
        # Erasers of the first release record the hashes of the paper's lexicons, which are the literal ones.
        content = vars(self) | {"name": "", "only": only, "literal": False}
        return literal_hash(Record("Lexicon", tuple(content[field.name] for field in fields(self))))

    def example_words(self) -> str:
        return ", ".join(dict.fromkeys(word for row in (self.words or self.names)[:2] for word in row))

    def first_names(self) -> set[str]:
        """In lower case."""
        return {" ".join(word_key(name)) for row in self.names for name in row}


def built_in_lexicons() -> list[str]:
    return sorted(file.stem for file in _BUILT_IN.glob("*.toml"))


def load_lexicon(attribute: StrPath | Lexicon) -> Lexicon:
    """Read a lexicon, given a built-in name, such as `gender`, or the path of a file."""
    if isinstance(attribute, Lexicon):
        return attribute
    source = os.fspath(attribute)
    if source.lower() in built_in_lexicons():
        return _from_document(read_document(_BUILT_IN / f"{source.lower()}.toml"), source.lower(), source)
    path = Path(source).expanduser()
    if not path.suffix and len(path.parts) < 2 and not path.exists():
        raise unknown_choice("attribute", source, [*built_in_lexicons(), "or the path of a lexicon file"])
    if format_suffix(path) in (".toml", ".json"):
        return _from_document(read_document(path), path.stem, source)
    return _from_table(path, source)


def _from_table(path: Path, source: str) -> Lexicon:
    rows = [row for row in read_cells(path) if not row[1][0].startswith("#")]
    header = next((at for at, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), None)
    if header is None:
        raise UnslantError(
            f"{source} has no row that names the groups. Start with one, such as `young,old`, "
            "and put one word per group on each row below it."
        )
    heading = rows[header][1]
    names = ["" if _NOT_A_GROUP.fullmatch(name) else name for name in heading]
    groups = _groups([name for name in names if name], source)
    # A column without a name holds row numbers or notes, unless it lies past the header's end.
    placed = [
        (place, [cell for at, cell in enumerate(cells) if cell and (at >= len(names) or names[at])])
        for place, cells in rows[header + 1 :]
        if cells != heading or place == rows[header + 1][0]  # further down, joined files repeat it
    ]
    words = _tuples(placed, groups, source)
    if groups == tuple(heading) and _may_be_words(groups, words):
        warn(
            f"{source}: the first row ({', '.join(groups)}) names the groups, and its words are swapped too. "
            f"If it is only a header, write it as `{groups[0]} group`, and so on."
        )
        words = (*_tuples([(rows[header][0], heading)], groups, source), *words)
    lexicon = _checked(Lexicon(path.stem, groups, words), source)
    return replace(lexicon, language="it") if _is_italian(words) else lexicon


def _may_be_words(heading: tuple[str, ...], words: Tuples) -> bool:
    """Whether a table may have no header, so that its first row is a tuple like the others."""
    is_header = (
        all(map(_GROUP_NAMES.fullmatch, heading))
        or any(_LABEL.fullmatch(cell) or not _ENTRY.fullmatch(fold(cell)) for cell in heading)
        or len(set(map(word_key, heading))) == 1
        or any(list(map(word_key, row)) == list(map(word_key, heading)) for row in words)
    )
    return not is_header


def _is_italian(words: Tuples) -> bool:
    """A table cannot say its language, so the dictionaries do."""
    sample = [word for row in words[:200] for entry in row for word in word_key(entry)]
    others = [word for word in sample if not english.is_ordinary_word(word)]
    return 2 * len(others) > len(sample) and 2 * sum(bool(lemma(word)) for word in others) > len(sample)


def _from_document(document: Any, name: str, source: str) -> Lexicon:
    if not isinstance(document, dict):
        raise UnslantError(
            f"{source} must hold the keys `groups` and `words`: the groups' names, and tuples."
        )
    table = _known_keys(document, Lexicon, source)
    groups = _groups(_strings(table, "groups", source), source)

    def tuples(key: str) -> Tuples:
        rows = enumerate(_list(table, key, source), start=1)
        return _tuples([(f"`{key}`, tuple {number}", row) for number, row in rows], groups, source)

    lexicon = Lexicon(
        name=str(table.get("name", name)),
        groups=groups,
        words=tuples("words"),
        names=tuples("names"),
        language=str(table.get("language", "en")),
        targets_only=_strings(table, "targets_only", source),
        nouns=_strings(table, "nouns", source),
        also_surnames=_strings(table, "also_surnames", source),
        keep=_strings(table, "keep", source),
        only=tuple(_only_rule(rule, source) for rule in _list(table, "only", source)),
        literal=_switch(table, "literal", source),
        ages=_switch(table, "ages", source),
    )
    return _checked(lexicon, source)


def _only_rule(rule: Any, source: str) -> OnlyRule:
    if not isinstance(rule, dict):
        raise UnslantError(
            f"{source}: each entry of `only` must be a table with `words`, and `before` or `after`."
        )
    table = _known_keys(rule, OnlyRule, source)
    keys = ("words", "before", "after", "except_as")
    words, before, after, except_as = (_strings(table, key, source) for key in keys)
    return OnlyRule(words, before, after, except_as, _switch(table, "of_people", source))


def _known_keys(document: dict[str, Any], shape: type[Lexicon | OnlyRule], source: str) -> dict[str, Any]:
    table, allowed = lower_keys(document), [field.name for field in fields(shape)]
    for key in table:
        if key not in allowed:
            raise UnslantError(f"{source}: {unknown_choice('key', key, allowed)}")
    return table


def _list(table: dict[str, Any], key: str, source: str) -> list[Any]:
    value = table.get(key, [])
    if not isinstance(value, list):
        raise UnslantError(f"{source}: `{key}` must be a list, in square brackets.")
    return value


def _switch(table: dict[str, Any], key: str, source: str) -> bool:
    if not isinstance(value := table.get(key, False), bool):
        raise UnslantError(f"{source}: `{key}` must be true or false, without quotation marks.")
    return value


def _strings(table: dict[str, Any], key: str, source: str) -> tuple[str, ...]:
    values = _list(table, key, source)
    if not all(isinstance(value, str) and value.strip() for value in values):
        raise UnslantError(f"{source}: `{key}` must be a list of words, each in quotation marks.")
    return tuple(value.strip() for value in values)


def _groups(names: Sequence[str], source: str) -> tuple[str, ...]:
    if len(names) < 2 or len({name.lower() for name in names}) < len(names):
        raise UnslantError(
            f"{source}: the groups are {list(names)}. Name at least two `groups`, all different."
        )
    return tuple(names)


def _tuples(rows: list[PlacedRow], groups: tuple[str, ...], source: str) -> Tuples:
    if len(rows) > _MAX_TUPLES:
        raise UnslantError(f"{source} has more than the limit of {_MAX_TUPLES:,} tuples. Is it a corpus?")
    for place, row in rows:
        if not isinstance(row, list) or not all(isinstance(word, str) and word_key(word) for word in row):
            raise UnslantError(f"{source}, {place}: {row!r} is not a list of words. Give one word per group.")
        if len(row) != len(groups):
            raise UnslantError(
                f"{source}, {place}: {row!r} has {len(row)} word(s) for {len(groups)} groups "
                f"({', '.join(groups)}). Give every tuple one word per group."
            )
        for word in row:
            if not _ENTRY.fullmatch(fold(word).strip()):
                raise UnslantError(
                    f"{source}, {place}: {word!r} must start and end with a letter or digit, "
                    "or end with a full stop. Remove the other signs."
                )
        if len({word_key(word) for word in row}) == 1:
            raise UnslantError(f"{source}, {place}: {row!r} is the same for every group. Remove it.")
    return tuple(tuple(" ".join(word.split()) for word in row) for _, row in rows)


def _checked(lexicon: Lexicon, source: str) -> Lexicon:
    if not lexicon.words and not lexicon.names:
        raise UnslantError(f"{source} names the groups but has no words. Add a tuple of one word per group.")
    has_rules = set(lexicon.groups) == {"young", "old"} and lexicon.language_code in ("en", "it")
    if lexicon.ages and not has_rules:
        raise UnslantError(f"{source}: `ages` needs the groups young and old, in English or Italian.")
    return lexicon
