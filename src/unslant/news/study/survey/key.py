"""The key: which systems wrote each sentence of a survey. Raters never see it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, first_line
from unslant.core.files.documents import read_document
from unslant.core.files.lines import display_name

KEY_FILE = "key.json"
KEY_FORMAT, ANSWERS_FORMAT = "unslant.survey-key", "unslant.survey-answers"
VERSION = 1  # of both
_REMEDY = (
    f"Give the {KEY_FILE} that `unslant study survey` wrote; the same outputs and options write it again."
)

T = TypeVar("T")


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
    empty: tuple[str, ...] = ()  # the systems that gave nothing for this source
    case_id: str = ""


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
    """`path` is the key, or the survey's folder."""
    file = Path(path) / KEY_FILE if Path(path).is_dir() else path
    name, fields = display_name(file), read_document(file)
    if not isinstance(fields, dict) or fields.get("format") != KEY_FORMAT:
        raise UnslantError(f"{name} is not the key of a survey. {_REMEDY}")
    check_version(fields, name)
    try:
        blocks = tuple(map(_block, fields["blocks"]))
        key = Key(_a(str, fields["survey"]), _names(fields["systems"]), blocks, _a(dict, fields["settings"]))
        if len({item.number for item in key.items}) < len(key.items):
            raise ValueError("two sentences have one number")
        if unknown := {system for item in key.items for system in item.systems} - set(key.systems):
            raise ValueError(f"{min(unknown)!r} is not among its systems")
    except KeyError as error:
        raise UnslantError(f"{name} is damaged: {error} is missing. {_REMEDY}") from error
    except (TypeError, ValueError) as error:
        raise UnslantError(f"{name} is damaged: {first_line(error)}. {_REMEDY}") from error
    return key


def check_version(fields: Mapping[str, Any], name: str) -> None:
    version = fields.get("format_version")
    if not isinstance(version, int):
        raise UnslantError(f"{name} is damaged: format_version is not a number. Get a new copy of it.")
    if version > VERSION:
        raise UnslantError(
            f"{name} has format version {version}, from a newer unslant; "
            f"this one reads up to version {VERSION}. Upgrade unslant."
        )


def _block(fields: Any) -> Block:
    items = tuple(
        Item(_a(int, item["number"]), _a(str, item["text"]), _names(item["systems"]))
        for item in fields["items"]
    )
    return Block(_a(str, fields["source"]), items, _names(fields["empty"]), _a(str, fields["case_id"]))


def _names(values: Any) -> tuple[str, ...]:
    return tuple(_a(str, value) for value in _a(list, values))


def _a(kind: type[T], value: Any) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r:.40} is not of the type {kind.__name__}")
    return value
