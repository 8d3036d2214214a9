"""Tables and plain files -> a text for each row, with the row's other columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import EmptyFileError, UnslantError, warn
from unslant.core.files.columns import column_named, find_column
from unslant.core.files.lines import Line, decode_lines, display_name, format_suffix, open_bytes
from unslant.core.files.office import is_office, refuse_other_formats, workbook_bytes
from unslant.core.files.records import Record, Table, delimited_table, json_table, sheet_tables
from unslant.core.files.sniffing import table_format
from unslant.core.files.texts import DELIMITED_SUFFIXES, JSON_SUFFIXES, TEXT_COLUMNS

_HEAD_LINES = 20


def read_text_records(
    path: StrPath, column: str | None = None, *, blank_lines: bool = False
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Stream (text, all of its row's values). A row without text has "" for it.

    With `blank_lines`, so has a blank line of a plain file, unless only such lines follow it.
    """
    name, wanted, found = display_name(path), TEXT_COLUMNS if column is None else (column,), False
    with open_bytes(path) as (head, stream):
        refuse_other_formats(head, name)
        content = (
            sheet_tables(workbook_bytes(stream, name), name, wanted, aligned=True)
            if is_office(head)
            else tables_or_lines(decode_lines(stream, name), path, column, wanted, wanted, aligned=True)
        )
        for row in _text_records(content, name, column, blank_lines):
            found = True
            yield row
    if not found:
        raise EmptyFileError(name)


def _text_records(
    content: list[Table] | Iterator[Line], name: str, column: str | None, blank_lines: bool
) -> Iterator[tuple[str, dict[str, Any]]]:
    if not isinstance(content, list):
        if column is not None and format_suffix(name) not in (".txt", ".text", ".md"):
            raise UnslantError(
                f"{name} has no header with a column {column!r}. Check --column, or leave it out."
            )
        if column is not None:
            warn(f"{name} has no column {column!r}, so it is read as plain text.")
        last = 0
        for number, line in content:
            if text := line.strip():
                yield from repeat(("", {"text": ""}), (number - last - 1) * blank_lines)
                yield text, {"text": text}
                last = number
        return
    for table in filter(lambda table: table.sample, content):
        yield from (
            (text, record.values) for text, _, record in table_texts(table, name, column, TEXT_COLUMNS)
        )


def tables_or_lines(
    lines: Iterator[Line],
    path: StrPath,
    column: str | None,
    wanted: Sequence[str],
    usual: Sequence[str],
    *,
    aligned: bool = False,
) -> list[Table] | Iterator[Line]:
    """By suffix or first lines. A header holds one of `wanted`; any of `usual` shows a table."""
    name, suffix = display_name(path), format_suffix(path)
    top = list(islice(lines, _HEAD_LINES))
    lines, seen = chain(top, lines), table_format([text for _, text in top], column, usual)
    if seen == "json" or suffix in JSON_SUFFIXES:
        return [json_table(lines, name, wanted)]
    if seen == "delimited" or suffix in (*DELIMITED_SUFFIXES, ".xls", ".ods"):
        return [delimited_table(lines, name, wanted, is_tsv=suffix in (".tsv", ".tab"), aligned=aligned)]
    return lines


def table_texts(
    table: Table, name: str, column: str | None, usual: Sequence[str]
) -> Iterator[tuple[str, str | None, Record]]:
    """Each record's text, and the key that it stands under."""
    chosen = text_column(table, name, column, usual)
    for record in table:
        # The records of a JSON file need not all use the same name.
        key = chosen if chosen in record.values else key_of(record, (column,) if column else (chosen, *usual))
        text = record.values.get(key) if key is not None else None
        if isinstance(text, list | dict):
            raise not_text(record, str(key), name)
        yield "" if text is None else str(text).strip(), key, record


def text_column(table: Table, name: str, column: str | None, usual: Sequence[str]) -> str:
    at = find_column(table.columns, usual if column is None else (column, f"column {column}"))
    if at is not None:
        return table.columns[at]
    if column is None:
        candidates = table.columns if len(table.columns) == 1 else table.prose_columns()
        if len(candidates) == 1:
            return candidates[0]
    problem = (
        "does not say which column holds the sentences" if column is None else f"has no column {column!r}"
    )
    raise UnslantError(
        f"{name} {problem}. Its columns are: {listed_columns(table.columns)}. Name one with --column."
    )


def key_of(record: Record, names: Sequence[str]) -> str | None:
    return column_named(list(record.values), names)


def not_text(record: Record, key: str, name: str) -> UnslantError:
    value = record.values[key]
    shown = "null" if value is None else repr(value)[:40]
    return UnslantError(
        f'{name}, {record.place}: {key!r} is {shown}, not text. Write one text there, or "" for none.'
    )


def listed_columns(columns: Iterable[str]) -> str:
    return ", ".join(columns)[:300] or "none"
