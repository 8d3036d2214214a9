"""A blinded survey's design: its two questions, its shuffled blocks, and its key.

A block holds the systems' outputs for one source. The key says which systems wrote each; raters never see it.
"""

import hashlib
import json
import random
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import TypeAdapter, ValidationError

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, newer_format, unknown_choice, warn
from unslant.core.files.structured import read_document
from unslant.core.files.text import display_name
from unslant.news.examples import Output

Question = Literal["perspective", "similarity"]
QUESTIONS: tuple[Question, ...] = get_args(Question)
TOP_SCORE = 10
RATER_ID = "rater"

_ID = re.compile(r"([ps])[_ .-]([0-9a-f]{6})[_ .-]([0-9]{1,6})")
KEY_FILE = "key.json"
KEY_FORMAT, ANSWERS_FORMAT = "unslant.survey-key", "unslant.survey-answers"
VERSION = 1  # of both
_REMEDY = (
    f"Give the {KEY_FILE} that `unslant study survey` wrote; the same outputs and options write it again."
)
EmptyRule = Literal["source", "skip"]


def question_id(question: Question, survey: str, item: int) -> str:
    """Name a question for Qualtrics in 15 characters, with the code that ties an export to its key."""
    return f"{question[0].upper()}_{survey}_{item}"


def parse_question_id(text: str) -> tuple[Question, str, int] | None:
    match = _ID.fullmatch(text.lower())
    return ("perspective" if match[1] == "p" else "similarity", match[2], int(match[3])) if match else None


@dataclass(frozen=True)
class Item:
    """A sentence to rate, and every system that gave it."""

    number: int  # in the whole survey, from 1
    text: str
    systems: tuple[str, ...]


@dataclass(frozen=True)
class Block:
    source: str
    items: tuple[Item, ...]
    empty: tuple[str, ...]  # the systems that gave nothing for this source
    case_id: str


@dataclass(frozen=True)
class Key:
    survey: str  # a code made from the sentences and their order
    systems: tuple[str, ...]
    blocks: tuple[Block, ...]
    settings: Mapping[str, Any]

    @property
    def items(self) -> list[Item]:
        return [item for block in self.blocks for item in block.items]

    def to_text(self) -> str:
        fields = {"format": KEY_FORMAT, "format_version": VERSION, **asdict(self)}
        return json.dumps(fields, ensure_ascii=False, indent=1) + "\n"


def load_key(path: StrPath) -> Key:
    """Read the key at `path`, which may be the survey's folder."""
    file = Path(path) / KEY_FILE if Path(path).is_dir() else path
    name, fields = display_name(file), read_document(file)
    if not isinstance(fields, dict) or fields.get("format") != KEY_FORMAT:
        raise UnslantError(f"{name} is not the key of a survey. {_REMEDY}")
    check_version(fields, name)
    try:
        key = TypeAdapter(Key).validate_json(json.dumps(fields), strict=True)
    except ValidationError as error:
        place, problem = ".".join(map(str, error.errors()[0]["loc"])), error.errors()[0]["msg"].lower()
        raise UnslantError(f"{name} is damaged at {place}: {problem}. {_REMEDY}") from error
    if len({item.number for item in key.items}) < len(key.items):
        raise UnslantError(f"{name} is damaged: two sentences have one number. {_REMEDY}")
    if unknown := {system for item in key.items for system in item.systems} - set(key.systems):
        raise UnslantError(f"{name} is damaged: {min(unknown)!r} is not among its systems. {_REMEDY}")
    return key


def check_version(fields: Mapping[str, Any], name: str) -> None:
    version = fields.get("format_version")
    if not isinstance(version, int):
        raise UnslantError(f"{name} is damaged: format_version is not a number. Get a new copy of it.")
    if version > VERSION:
        raise newer_format(name, version, VERSION)


def make_blocks(
    outputs: Mapping[str, Sequence[Output]], *, sample: int | None, seed: int, empty: EmptyRule
) -> tuple[Block, ...]:
    """Shuffle `outputs`, which are by file. The order depends on the sentences and the seed alone."""
    if empty not in get_args(EmptyRule):
        raise unknown_choice("rule for empty outputs", str(empty), get_args(EmptyRule))
    if sample is not None and sample < 1:
        raise UnslantError(f"`sample=` is {sample}. Give the number of sources to rate: 1 or more.")
    rewrites = _by_source(outputs)
    cases = {_tidy(output.source): output.case_id for table in outputs.values() for output in table}
    sources = sorted(source for source, given in rewrites.items() if empty == "source" or any(given.values()))
    if not sources:
        raise UnslantError(f"every rewrite in {', '.join(outputs)} is empty. Run the systems again.")
    if sample is not None and sample > len(sources):
        warn(f"`sample=` is {sample}, but there are only {len(sources)} sources. The survey has them all.")
    shuffle = random.Random(seed).shuffle
    shuffle(sources)
    blocks, numbers = [], count(1)
    for source in sources[:sample]:
        authors: dict[str, list[str]] = {}
        for system, text in sorted(rewrites[source].items()):
            if text or empty == "source":
                authors.setdefault(text or source, []).append(system)
        texts = sorted(authors)
        shuffle(texts)
        items = tuple(Item(next(numbers), text, tuple(authors[text])) for text in texts)
        silent = tuple(sorted(system for system, text in rewrites[source].items() if not text))
        blocks.append(Block(source, items, silent, cases[source]))
    _warn_of_gaps([rewrites[block.source] for block in blocks], systems_of(outputs))
    return tuple(blocks)


def systems_of(outputs: Mapping[str, Sequence[Output]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(output.system for table in outputs.values() for output in table))


def survey_code(blocks: Sequence[Block]) -> str:
    """Make a code of what raters see, so that it gives nothing away and is the same in both languages."""
    shown = [[block.source, *(item.text for item in block.items)] for block in blocks]
    return hashlib.sha256(json.dumps(shown).encode()).hexdigest()[:6]


def _by_source(outputs: Mapping[str, Sequence[Output]]) -> dict[str, dict[str, str]]:
    rewrites: dict[str, dict[str, str]] = {}
    files: dict[tuple[str, str], str] = {}
    for file, table in outputs.items():
        dropped = 0
        for output in table:
            source, text = _tidy(output.source), _tidy(output.rewrite)
            if not source:
                raise UnslantError(f"{file}: a source holds only invisible characters. Delete its row.")
            first = files.setdefault((source, output.system), file)
            if rewrites.setdefault(source, {}).setdefault(output.system, text) == text:
                continue
            if first != file:
                raise UnslantError(
                    f"{first} and {file} both give the system {output.system!r}, with different rewrites of "
                    f"{source[:60]!r}. Tell them apart by a system column, or by their file names."
                )
            dropped += 1
        if dropped:
            warn(f"{file}: {dropped} row(s) rewrite a source again for the same system. The first is rated.")
    return rewrites


def _warn_of_gaps(blocks: Sequence[Mapping[str, str]], systems: Sequence[str]) -> None:
    missing = {system: sum(system not in block for block in blocks) for system in systems}
    if gaps := [f"{system} ({number})" for system, number in missing.items() if number]:
        warn(
            f"these systems have no row for some of the {len(blocks)} sources, and are rated on the rest: "
            f"{', '.join(gaps)}. For a fair comparison, give every system the same sources."
        )


def _tidy(text: str) -> str:
    """Sentences that look the same are the same, and no stray control character gives a system away."""
    visible = (char for char in " ".join(text.split()) if unicodedata.category(char) not in ("Cc", "Cf"))
    return unicodedata.normalize("NFC", " ".join("".join(visible).split()))
