"""Small JSON and TOML files that are read whole: lexicons, tests, settings."""

import json
import tomllib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, first_line
from unslant.core.files.text import Line, display_name, format_suffix, read_lines

MAX_DOCUMENT_CHARS = 10_000_000


def read_document(path: StrPath) -> Any:
    """Parse TOML if the name ends in `.toml`, and JSON otherwise."""
    name = display_name(path)
    text = whole_text(read_lines(path), name)
    if format_suffix(path) != ".toml":
        return parse_json(text, name)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UnslantError(f"{name} is not valid TOML: {first_line(error)}. {_remedy(text)}") from error


def whole_text(lines: Iterable[Line], name: str) -> str:
    parts, size = [], 0
    for _, line in lines:
        size += len(line) + 1
        if size > MAX_DOCUMENT_CHARS:
            raise UnslantError(
                f"{name} must be read whole, and is past the limit of {MAX_DOCUMENT_CHARS:,} characters "
                "for such a file. Shorten it; for a corpus, save one JSON value per line."
            )
        parts.append(line)
    text = "\n".join(parts)
    if not text.strip():
        raise UnslantError(f"{name} is empty. Check that it was saved.")
    return text


def parse_json(text: str, name: str, start_line: int = 1) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        place = f"{name}, line {start_line + error.lineno - 1}, column {error.colno}"
        raise UnslantError(f"{place}: not valid JSON ({error.msg}). {_remedy(text)}") from error
    except (RecursionError, ValueError) as error:
        raise UnslantError(
            f"{name}, line {start_line}: JSON too deep or too long to read. Simplify it."
        ) from error


def json_values(lines: Iterator[Line], name: str) -> Iterator[tuple[int, Any]]:
    """Stream (line number, value) from JSON Lines, or the one value of a document that spans lines."""
    first = True
    for number, text in lines:
        if not text.strip():
            continue
        if first and text.rstrip().endswith(("[", "{", ",")):
            yield number, parse_json(whole_text(chain([(number, text)], lines), name), name, number)
            return
        first = False
        yield number, parse_json(text, name, number)


def is_json(text: str) -> bool:
    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in table.items()}


def _remedy(text: str) -> str:
    if "“" in text and '"' not in text:
        return 'Replace its curly quotation marks with straight ones (").'
    return "Mend it there."
