"""The rows that `unslant score` and `unslant check` answer, one line each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import EmptyFileError, UnslantError, warn
from unslant.core.files.headers import TEXT_COLUMNS, find_column
from unslant.core.files.structured import is_json, parse_json
from unslant.core.files.tables import Record, Table, listed_columns, open_table, read_records
from unslant.core.files.text import display_name
from unslant.news.case import Case
from unslant.news.reading.article import parse_article
from unslant.news.reading.split import split_article

# The names that people give to columns, each in order of preference.
TEXT = (
    *("sentence", "frase", "text", "testo", "frasi", "testi", *TEXT_COLUMNS),
    *("contenuto", "corpo", "headline", "titolo", "titoli", "title"),
)
SOURCE = ("source", "originale", "original", "frase originale", "testo originale")
REWRITE = ("rewrite", "riscrittura", "output", "frase riscritta", "testo riscritto")
CASE = ("case", "caso")
CARD_KEYS = tuple(each.name for each in fields(Case))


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
    """Stream the lines of a text file, the text cells of a table, or the sentences of an article.

    Args:
        path: The file, or `-` for standard input.
        column: The name or number of a table's column of sentences, if it has no usual name.
    """
    name = display_name(path)
    found, skipped, first_skipped = False, 0, ""
    with open_table(path, TEXT, column, keep_controls=True) as table:
        for row in sentence_rows(table, column):
            if row.text:
                found = True
                yield row
            else:
                skipped, first_skipped = skipped + 1, first_skipped or row.place
    if skipped and not found:
        raise UnslantError(f"{name}: the text column is empty in every row. Name another with `column=`.")
    if not found:
        raise EmptyFileError(name)
    if skipped:
        warn(f"{name}: skipped {skipped} row(s) with no text, the first at {first_skipped}.")


def read_rewrites(path: StrPath) -> Iterator[RewriteRow]:
    """Stream the rows of a table that has a `source` and a `rewrite` column, and perhaps a case card.

    Args:
        path: The file, or `-` for standard input.
    """
    for record in read_records(path, "rewrites", SOURCE, REWRITE):
        source, rewrite = required_text(record, SOURCE), required_text(record, REWRITE)
        yield RewriteRow(source, rewrite, card_of(record), record.place)


def sentence_rows(table: Table, column: str | None) -> Iterator[SentenceRow]:
    if table.kind == "document":
        table.ignores(column)
        article = parse_article(table.data, table.name)
        for number, sentence in enumerate(split_article(article), start=1):
            yield SentenceRow(sentence.text, f"sentence {number}")
        return
    for text, key, record in table.texts(column, TEXT):
        others = {other: value for other, value in record.values.items() if other != key}
        yield SentenceRow(text, record.place, others)


def required_text(record: Record, names: Sequence[str]) -> str:
    """Give the text under the first of `names` that the record has."""
    key = record.key(names)
    if key is None or key.partition(".")[0].lower() in CASE:  # a card has a "source" of its own
        raise UnslantError(
            f"{record.file}, {record.place}: no column {names[0]!r} (or {names[1]!r}) among: "
            f"{listed_columns(record.values)}. Add it, or rename the column that holds the {names[0]}."
        )
    if not isinstance(record.get(key), str):
        raise record.not_text(key)
    return record.text(key)


def card_of(record: Record) -> Mapping[str, Any] | None:
    """Give a row's case card. A card's keys as columns fill in what the `case` column leaves out."""
    values = record.values
    columns = {wanted: values[key] for wanted in CARD_KEYS if (key := find_column(values, (wanted,)))}
    filled = {key: value for key, value in columns.items() if value not in ("", None)}
    card = record.get(key := find_column(values, CASE))
    if isinstance(card, str) and is_json(card):
        card = parse_json(card, record.file)
    if isinstance(card, dict):
        return {**filled, **card}
    # Beside the card's own columns, "case" is its name or number.
    if card in ("", None) or (columns and not str(card).startswith(("{", "["))):
        return filled or None
    raise UnslantError(
        f"{record.file}, {record.place}: {key!r} is not a case card. Write it as a JSON object, such as "
        '{"victim": "Ilde Ferri", "status": "accused"}, give its keys as columns, or rename the column.'
    )
