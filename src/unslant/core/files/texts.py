"""Files and folders -> the passages of text in them, streamed."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.files.columns import is_label, is_name
from unslant.core.files.documents import is_json, json_values, lower_keys
from unslant.core.files.formatted import FORMATTED_SUFFIXES, read_paragraphs
from unslant.core.files.lines import Line, display_name, format_suffix, open_bytes, read_lines
from unslant.core.files.office import refuse_other_formats, workbook_bytes
from unslant.core.files.parquet import ParquetFile, is_parquet
from unslant.core.files.records import PROSE_WORDS
from unslant.core.files.sheets import read_sheets
from unslant.core.files.tables import SAMPLE_LINES, Row, filled, read_rows
from unslant.core.files.wrapping import unwrapped

Paths = StrPath | Iterable[StrPath]

# In order of preference.
TEXT_COLUMNS = ("text", "sentence", "sentences", "content", "body", "document", "passage")
DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_SUFFIXES = (".txt", ".text", ".md", *DELIMITED_SUFFIXES, *JSON_SUFFIXES, ".parquet")
SHARD_SUFFIXES = (*_SUFFIXES, ".xlsx")
_IN_FOLDERS = {"", *_SUFFIXES}
_WHOLE_IN_FOLDERS = {*_IN_FOLDERS, ".xlsx", *FORMATTED_SUFFIXES}
_OFFICE_SUFFIXES = (".xlsx", ".xlsm", ".doc", ".odt", ".pdf", ".rtf")  # all but workbooks get their remedy
_HEADING = re.compile(r"\w+_\w+|(job|role|position|occupation|profession|keyword|search|search term)s?", re.I)
_CSV_HEADER = re.compile(r"(?:[\w -]{0,30}[,;](?! ))+[\w -]{0,30}")


class _Column(NamedTuple):
    given: str | None
    usual: Sequence[str]
    joins: bool = False  # a row or record is one text, however many cells it has


def as_paths(paths: Paths | None) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())


def find_files(paths: Iterable[StrPath], suffixes: Collection[str] = _IN_FOLDERS) -> list[Path]:
    """Every file named, and every text file under each folder named: once, in a stable order."""
    found: dict[Path, Path] = {}
    for path in (Path(path).expanduser() for path in paths):
        if str(path) != "-" and not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise UnslantError(f"{path}: no such file or folder. Check the path.")
        for file in _files_under(path, suffixes) if str(path) != "-" and path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def read_texts(path: StrPath, column: str | None = None) -> Iterator[str]:
    """Stream the lines of a text file, of a table's text cells, or of the text fields of JSON records.

    Lines that only wrap a paragraph are joined.
    """
    is_plain, texts = _entries(path, _Column(column, TEXT_COLUMNS))
    for lines in [texts] if is_plain else (text.split("\n") for text in texts):
        yield from unwrapped(lines)


def read_entries(
    paths: Paths, column: str | None = None, usual: Sequence[str] = TEXT_COLUMNS
) -> Iterator[str]:
    """Stream whole texts: a line, a row or a record each, but in a folder a plain file is one text.
    So is a web page or a Word file, unless it is the only file: then each paragraph is.

    `usual` are the names that mark the column if `column` is not given.
    """
    paths = as_paths(paths)
    named = {Path(path).expanduser() for path in paths}
    for file in (files := find_files(paths, _WHOLE_IN_FOLDERS)):
        is_plain, texts = _entries(file, _Column(column, usual, joins=True))
        is_one = file not in named or (len(files) > 1 and format_suffix(file) in FORMATTED_SUFFIXES)
        whole = ["\n".join(texts)] if is_plain and is_one else texts
        yield from (text.strip() for text in whole if text.strip())


def _entries(path: StrPath, column: _Column) -> tuple[bool, Iterator[str]]:
    """Whether the file is plain text, and its lines, cells or fields."""
    name, suffix = display_name(path), format_suffix(path)
    if is_parquet(path):
        return False, _table_texts(_parquet_rows(path), name, column)
    if suffix in _OFFICE_SUFFIXES:
        return False, _sheet_texts(path, name, column)
    if suffix in FORMATTED_SUFFIXES:
        return True, iter(read_paragraphs(path))
    lines = read_lines(path)
    sample = list(islice(lines, SAMPLE_LINES))
    lines = chain(sample, lines)
    head = [text for _, text in sample if text.strip()]
    if suffix in JSON_SUFFIXES or (head and head[0].lstrip().startswith("{") and is_json(head[0])):
        return False, _json_texts(lines, name, column)
    if suffix in (".tsv", ".tab") or (suffix != ".csv" and _is_tab_separated(head)):
        delimiter = "\t" if "\t" in "".join(head) else None
        return False, _table_texts(read_rows(lines, name, delimiter), name, column)
    if suffix == ".csv" or _has_csv_header(head, column):
        return False, _table_texts(read_rows(lines, name), name, column)
    if column.given is not None:
        warn(f"{name} has no column {column.given!r}, so it is read as plain text.")
    return True, (text for _, text in lines)


def _sheet_texts(path: StrPath, name: str, column: _Column) -> Iterator[str]:
    """Of every sheet that has the column, or else of them all."""
    with open_bytes(path) as (head, stream):
        refuse_other_formats(head, name)
        sheets = [list(rows) for _, rows in read_sheets(workbook_bytes(stream, name), name)]
    tables = []
    for rows in sheets:
        width = max((len(cells) for _, cells in rows), default=0)
        tables.append([(number, [*map(str, cells), *[""] * (width - len(cells))]) for number, cells in rows])
    headed = [rows for rows in tables if any(_named(cells, column) is not None for _, cells in rows[:20])]
    for table in headed or tables:
        yield from _table_texts(iter(table), name, column)


def _parquet_rows(path: StrPath) -> Iterator[Row]:
    table = ParquetFile(path).records(text_only=True)
    yield 0, table.columns
    for number, record in enumerate(table, start=1):
        yield number, [text or "" for text in record.values.values()]


def _files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and not any(
            part.startswith((".", "~$", "__MACOSX", "_SUCCESS", "_unslant"))
            for part in file.relative_to(folder).parts
        )
    ]
    readable = [file for file in files if format_suffix(file) in suffixes]
    if not readable:
        raise UnslantError(f"{folder} holds no .txt, .md, .csv, .tsv, .jsonl or .json file. Check the path.")
    if others := [file for file in files if format_suffix(file) not in suffixes]:
        warn(
            f"{folder}: skipped {len(others)} file(s) of other types, such as {others[0].name}. "
            "Name a file itself to read it as text."
        )
    return readable


def _is_tab_separated(lines: list[str]) -> bool:
    return sum("\t" in line.strip() for line in lines) * 2 > len(lines)


def _has_csv_header(lines: list[str], column: _Column) -> bool:
    """For files whose name does not tell. Without `column` to look for, only a plain header counts."""
    header = lines[0].replace('"', "") if lines else ""
    is_plausible = column.given is not None or bool(_CSV_HEADER.fullmatch(header))
    return is_plausible and _named(re.split("[,;|]", header), column) is not None


def _named(names: Sequence[str], column: _Column) -> int | None:
    """Where `column`, or else the best of the usual names for text, stands among `names`."""
    folded = [name.strip().lower() for name in names]
    wanted = column.usual if column.given is None else (column.given.strip().lower(),)
    return next((folded.index(name) for name in wanted if name in folded), None)


def _table_texts(rows: Iterator[Row], name: str, column: _Column) -> Iterator[str]:
    sample = list(islice(rows, SAMPLE_LINES))
    if not sample:
        return
    for at, (_, header) in enumerate(sample[:20]):
        if (index := _named(header, column)) is not None:
            yield from _column_cells(chain(sample[at + 1 :], rows), name, header, index)
            return
    if column.joins and column.given is None and (place := _column_of_labels(sample)):
        at, index = place
        yield from _column_cells(chain(sample[at + 1 :], rows), name, sample[at][1], index)
        return
    wide = [cells for _, cells in sample if len(filled(cells)) > 1]
    if column.given is not None:
        found = ", ".join(filled((wide or [sample[0][1]])[0]))[:200]
        raise UnslantError(
            f"{name} has no column {column.given!r}. Its first row holds: {found}. Give one as --column."
        )
    if len(wide) * 2 > len(sample):  # then what stands alone above the table is its title
        sample = sample[[cells for _, cells in sample].index(wide[0]) :]
    prose = _prose_columns([cells for _, cells in sample])
    if column.joins:
        if len(wide) * 2 > len(sample):
            numbers = ", ".join(str(index + 1) for index in sorted(prose))
            warn(
                f"{name} has no column {column.usual[0]!r}, so each row's text is read from column {numbers}."
            )
        sample = sample[_is_header([cells for _, cells in sample], prose) :]
    for _, cells in chain(sample, rows):
        texts = [cell for index, cell in enumerate(cells) if index in prose]
        yield from ["\n".join(filled(texts))] if column.joins else texts


def _column_of_labels(sample: list[Row]) -> tuple[int, int] | None:
    """The header's row and the column, where the texts are as short as job titles."""
    for at, (_, cells) in enumerate(sample[:5]):
        # Further down, a plain word such as "review" is one of the texts.
        found = [i for i, cell in enumerate(cells) if is_label(cell) and (at == 0 or not cell.isalpha())]
        others = (cell for _, row in sample[at + 1 :] for i, cell in enumerate(row) if i not in found)
        if len(found) == 1 and all(len(cell.split()) < PROSE_WORDS for cell in others):
            return at, found[0]
    return None


def _is_header(rows: list[list[str]], columns: set[int]) -> bool:
    """Whether the first row has a column's name, or only labels where all the others have prose."""
    labels = filled(rows[0])
    if all(map(is_name, labels)) and any(is_label(cell) or _HEADING.fullmatch(cell) for cell in labels):
        return True
    first, *others = (
        max((len(cell.split()) for index, cell in enumerate(cells) if index in columns), default=0)
        for cells in rows
    )
    return first < PROSE_WORDS < min(filter(None, others), default=0)


def _column_cells(rows: Iterator[Row], name: str, header: list[str], index: int) -> Iterator[str]:
    for number, cells in rows:
        if any(cells[len(header) :]):
            if len(header) > 1:
                raise UnslantError(
                    f"{name}, line {number}: {len(cells)} cells under a header of {len(header)}. "
                    "Put quotation marks around text that holds the delimiter."
                )
            yield ", ".join(cells)  # a single column needs no quoting
        elif index < len(cells) and cells != header:  # joined files repeat it
            yield cells[index]


def _prose_columns(rows: list[list[str]]) -> set[int]:
    words: dict[int, list[int]] = {}
    for cells in rows:
        for index, cell in enumerate(cells):
            if cell:
                words.setdefault(index, []).append(len(cell.split()) * any(map(str.isalpha, cell)))
    means = {index: sum(counts) / len(counts) for index, counts in words.items()}
    return {index for index, mean in means.items() if mean >= min(PROSE_WORDS, max(means.values()))}


def _json_texts(lines: Iterator[Line], name: str, column: _Column) -> Iterator[str]:
    records = with_column = 0
    for _, value in json_values(lines, name):
        for record in value if isinstance(value, list) else [value]:
            records += 1
            texts = list(_named_fields(record, column))
            with_column += bool(texts)
            if not texts and column.given is None:
                texts = [record] if isinstance(record, str) else list(_prose_fields(record))
                if column.joins and isinstance(record, dict) and all(t in record.values() for t in texts):
                    texts = ["\n".join(texts)]
            # JSON can spell half a surrogate pair, which nothing downstream can encode.
            yield from (text.encode(errors="replace").decode().replace("\r", "\n") for text in texts)
    if column.given is not None and records and not with_column:
        raise UnslantError(f"{name}: no record has text in a field {column.given!r}. Give another --column.")


def _named_fields(value: Any, column: _Column) -> Iterator[str]:
    if isinstance(value, dict):
        fields = lower_keys(value)
        if (index := _named(list(fields), column)) is not None:
            text = list(fields.values())[index]
            if isinstance(text, str) or (isinstance(text, list) and all(isinstance(t, str) for t in text)):
                yield from [text] if isinstance(text, str) else text
                return
    for child in _children(value):
        yield from _named_fields(child, column)


def _prose_fields(value: Any) -> Iterator[str]:
    if isinstance(value, str) and len(value.split()) >= PROSE_WORDS:
        yield value
    for child in _children(value):
        yield from _prose_fields(child)


def _children(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
