"""The rows that `unslant score` and `unslant check` answer, one line each."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import EmptyFileError, UnslantError, warn
from unslant.core.files.columns import find_column
from unslant.core.files.documents import is_json, parse_json
from unslant.core.files.lines import Line, decode_lines, display_name, open_bytes
from unslant.core.files.office import office_kind, whole_bytes
from unslant.core.files.parquet import ParquetFile, is_parquet
from unslant.core.files.records import Record, Table, sheet_tables
from unslant.core.files.text_rows import key_of, listed_columns, not_text, table_texts, tables_or_lines
from unslant.news.reading.article import Article, parse_article
from unslant.news.reading.columns import CARD_KEYS, CASE, REWRITE, SOURCE, TEXT, USUAL
from unslant.news.reading.formats import detect_format, is_table, refuse_folder
from unslant.news.reading.split import split_article


@dataclass(frozen=True)
class SentenceRow:
    text: str
    place: str  # "line 3", "row 3", "sheet Marzo, row 3", "item 3" or "sentence 3"
    fields: Mapping[str, Any] = field(default_factory=dict)  # the row's other columns


@dataclass(frozen=True)
class RewriteRow:
    source: str
    rewrite: str
    case: Mapping[str, Any] | None
    place: str


def read_sentences(path: StrPath, column: str | None = None) -> Iterator[SentenceRow]:
    """Stream the lines of a text file, the text cells of a table, or the sentences of an article."""
    name = display_name(path)
    found, skipped, first_skipped = False, 0, ""
    with _opened(path, TEXT if column is None else (column,), column) as content:
        for row in _sentence_rows(content, name, column):
            if row.text:
                found = True
                yield row
            else:
                skipped, first_skipped = skipped + 1, first_skipped or row.place
    if skipped and not found:
        raise UnslantError(f"{name}: the text column is empty in every row. Name another with --column.")
    if not found:
        raise EmptyFileError(name)
    if skipped:
        warn(f"{name}: skipped {skipped} row(s) with no text, the first at {first_skipped}.")


def read_rewrites(path: StrPath) -> Iterator[RewriteRow]:
    """Stream the rows of a table that has a `source` and a `rewrite` column."""
    name = display_name(path)
    for record in read_records(path, "rewrites", SOURCE, REWRITE):
        source, rewrite = (required_text(record, names, name) for names in (SOURCE, REWRITE))
        yield RewriteRow(source, rewrite, card_of(record, name), record.place)


def read_records(path: StrPath, what: str, *columns: Sequence[str]) -> Iterator[Record]:
    """Stream a table of `what`. Each of `columns` lists the names of one column, the usual one first."""
    name, needed = display_name(path), [names[0] for names in columns]
    with _opened(path, tuple(chain(*columns)), None) as content:
        if not isinstance(content, list):
            if not isinstance(content, Article) and not any(text.strip() for _, text in content):
                raise EmptyFileError(name)
            raise UnslantError(
                f"{name} is not a table of {what}. Give CSV, TSV, xlsx or JSON Lines "
                f"with the columns {' and '.join(needed)}."
            )
        if not any(table.sample for table in content):
            raise UnslantError(f"{name} is empty: it has no rows. Add a row with a {' and a '.join(needed)}.")
        yield from chain.from_iterable(content)


@contextmanager
def _opened(
    path: StrPath, wanted: Sequence[str], column: str | None
) -> Iterator[Article | list[Table] | Iterator[Line]]:
    name = display_name(path)
    refuse_folder(path)
    if is_parquet(path):
        yield [ParquetFile(path).records()]
        return
    with open_bytes(path) as (head, stream):
        form = detect_format(path, head)
        if form == "office":
            data = whole_bytes(stream, name)
            is_workbook = office_kind(data, name) == "xlsx"
            yield (
                sheet_tables(data, name, wanted)
                if is_workbook
                else parse_article(io.BytesIO(data), form, name)
            )
        elif form == "html" and is_table(path):
            raise UnslantError(f"{name} is a web page under a table's name. Open it and save it as .xlsx.")
        elif form in ("html", "markdown"):
            yield parse_article(stream, form, name)
        else:
            lines = decode_lines(stream, name, keep_controls=True)
            yield tables_or_lines(lines, path, column, wanted, (*USUAL, *wanted))


def _sentence_rows(
    content: Article | list[Table] | Iterator[Line], name: str, column: str | None
) -> Iterable[SentenceRow]:
    if isinstance(content, list):
        return (row for table in content if table.sample for row in _table_rows(table, name, column))
    if column is not None:
        warn(f"{name} has no column {column!r}, so all of its text is read.")
    if isinstance(content, Article):
        sentences = enumerate(split_article(content), start=1)
        return (SentenceRow(sentence.text, f"sentence {number}") for number, sentence in sentences)
    return (SentenceRow(text.strip(), f"line {number}") for number, text in content if text.strip())


def _table_rows(table: Table, name: str, column: str | None) -> Iterator[SentenceRow]:
    for text, key, record in table_texts(table, name, column, TEXT):
        yield SentenceRow(
            text, record.place, {other: value for other, value in record.values.items() if other != key}
        )


def required_text(record: Record, names: Sequence[str], name: str) -> str:
    if (key := key_of(record, names)) is None:
        raise UnslantError(
            f"{name}, {record.place}: no column {names[0]!r} (or {names[1]!r}) among: "
            f"{listed_columns(record.values)}. Add it, or rename the column that holds the {names[0]}."
        )
    if not isinstance(text := record.values[key], str):
        raise not_text(record, key, name)
    return text.strip()


def card_of(record: Record, name: str) -> Mapping[str, Any] | None:
    """A card's keys as columns fill in what the `case` column leaves out."""
    columns = {wanted: record.values[key] for wanted in CARD_KEYS if (key := key_of(record, (wanted,)))}
    columns = {key: value for key, value in columns.items() if value not in ("", None)}
    key = key_of(record, CASE)
    card = record.values[key] if key else None
    if isinstance(card, str) and is_json(card):
        card = parse_json(card, name)
    if isinstance(card, dict):
        return {**columns, **card}
    # Beside the card's own columns, "case" is its name or number.
    is_label = not str(card).startswith(("{", "[")) and find_column(record.values, CARD_KEYS) is not None
    if card in ("", None) or is_label:
        return columns or None
    raise UnslantError(
        f"{name}, {record.place}: {key!r} is not a case card. Write it as a JSON object, such as "
        '{"victim": "Ilde Ferri", "status": "accused"}, give its keys as columns, or rename the column.'
    )
