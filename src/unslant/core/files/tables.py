"""The one way in for tables: `open_table` reads any format as records, and `choose_column` picks a column.

People's files have titles above the header, blank rows, names in any case, or no header at all. Every command
reads them by the rules here.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, pairwise, tee
from statistics import median_high
from typing import Any, Literal

from unslant.core.atomic import StrPath
from unslant.core.errors import EmptyFileError, UnslantError, warn
from unslant.core.files.documents import detect_format, office_kind, paragraph_texts, whole_bytes
from unslant.core.files.structured import is_json, json_values
from unslant.core.files.table_formats import (
    DELIMITED_SUFFIXES,
    JSON_SUFFIXES,
    ONE_COLUMN,
    PARQUET_MAGIC,
    SAMPLE_LINES,
    ParquetFile,
    Row,
    is_parquet,
    read_rows,
    read_sheets,
)
from unslant.core.files.text import (
    Line,
    decode_lines,
    display_name,
    format_suffix,
    open_bytes,
)

# In order of preference.
TEXT_COLUMNS = (
    *("text", "sentence", "sentences", "content", "body", "document", "passage"),
    *("testo", "frase", "frasi", "testi", "contenuto", "corpo"),
)
_PROSE_WORDS = 3
_MAX_NAME_WORDS = 4
_MAX_TITLE_ROWS = 20
# Surely the name of a column, though not one that a command asks for.
_LABEL = re.compile(
    r"(?:\w+ )?(?:text|sentence|content|title|query|queries|question|description|summary|abstract|comment"
    r"|review|message|bio|cv|resume|name|word|phrase|paragraph|input|testo|testi|frase|frasi|titolo|titoli"
    r"|headline|job|role|position|occupation|profession|keyword|search)s?"
)
_JSON_START = re.compile(r"""\[?\s*\{\s*(?:"[^"]*"\s*:|$)|\[\s*(?:"[^"]*"\s*,\s*)?$""")
_FENCE = re.compile(r"```\w*")  # round a table that was copied from Markdown
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Record:
    """A row of a table, or an object of a JSON file."""

    place: str  # "line 3", "row 3", "sheet Marzo, row 3", "item 3" or "paragraph 3"
    values: dict[str, Any]
    file: str = ""

    def fields(self) -> dict[str, Any]:
        """Give the values, and after them those nested in them, under names such as `post.body`."""
        found = dict(self.values)
        for key in (keys := list(found)):  # which grows
            value, inner = found[key], {}
            for item in value if isinstance(value, list) else ():
                for name, each in item.items() if isinstance(item, dict) else ():
                    inner.setdefault(name, []).extend(each if isinstance(each, list) else [each])
            for name, each in (value if isinstance(value, dict) else inner).items():
                if (path := f"{key}.{name}") not in found:
                    found[path] = each
                    keys.append(path)
        return found

    def key(self, names: Sequence[str]) -> str | None:
        """Find the most wanted of `names`, as this record spells it."""
        return find_column(self.values, names) or _find_nested(self.fields(), names)

    def get(self, key: str | None) -> Any:
        return self.values[key] if key in self.values else self.fields().get(key) if key else None

    def text(self, key: str | None) -> str:
        """Give a value as text, which is "" where there is none."""
        if isinstance(value := self.get(key), list | dict):
            raise self.not_text(key)
        return "" if value is None else str(value).strip()

    def not_text(self, key: str | None) -> UnslantError:
        shown = "null" if (value := self.get(key)) is None else repr(value)[:40]
        return UnslantError(
            f'{self.file}, {self.place}: {key!r} is {shown}, not text. Write one text there, or "" for none.'
        )


@dataclass(frozen=True)
class Table:
    """A file's records, which can be gone through once. Plain text and documents have one column, `text`."""

    name: str  # for messages
    kind: Literal["table", "lines", "document"]
    columns: list[str]
    sample: list[Record]  # the first records, of each sheet
    records: Iterator[Record]
    data: bytes = b""  # a document's own, for a caller that needs more than its paragraphs
    sheets: tuple["Table", ...] = ()  # of a workbook, for a caller that goes through each by itself

    def __iter__(self) -> Iterator[Record]:
        return self.records

    def prose_columns(self) -> list[str]:
        """List those whose cells average three words or more."""
        return [column for column, words in self.mean_words().items() if words >= _PROSE_WORDS]

    def mean_words(self) -> dict[str, float]:
        """Measure each column that holds text, nested ones too."""
        counts: dict[str, list[int]] = {column: [] for column in self.columns}
        for record in self.sample:
            for column, value in record.fields().items():
                sizes = [len(text.split()) * any(map(str.isalpha, text)) for text in texts_in(value)]
                counts.setdefault(column, []).extend(sizes)
        return {column: sum(sizes) / len(sizes) for column, sizes in counts.items() if any(sizes)}

    def texts(self, column: str | None, usual: Sequence[str]) -> Iterator[tuple[str, str | None, Record]]:
        """Stream each record's text, as `choose_column` finds it, and the key that it stands under."""
        if not self.sample:
            return
        chosen = self.columns[0] if self.ignores(column) else choose_column(self, column, usual)
        for record in self:
            # Sheets, and the records of a JSON file, need not all use the same name.
            key = (
                chosen if chosen in record.values else record.key((chosen, *([column] if column else usual)))
            )
            yield record.text(key), key, record

    def ignores(self, column: str | None) -> bool:
        """Tell whether this is no table, and warn if the user has named a column of it."""
        if self.kind != "table" and column is not None:
            warn(f"{self.name} has no column {column!r}, so all of its text is read.")
        return self.kind != "table"


# Choosing a column


def choose_column(
    table: Table,
    column: str | None,
    usual: Sequence[str] = TEXT_COLUMNS,
    *,
    what: str = "text",
    parameter: str = "column",
    guess: bool = True,
) -> str:
    """Pick the column that the user names or numbers, or else one of a `usual` name, or else guess.

    `what` and `parameter` word the error. Only text can be guessed, so other columns need `guess=False`.
    """
    if found := named_column(table, column, usual):
        return found
    if column is None and guess and len(likely := likely_columns(table)) == 1:
        return likely[0]
    problem = f"does not say which column holds the {what}" if column is None else f"has no column {column!r}"
    raise UnslantError(
        f"{table.name} {problem}. Its columns are: {listed_columns(table.columns)}. "
        f"Name one with `{parameter}=`."
    )


def named_column(table: Table, column: str | None, usual: Sequence[str]) -> str | None:
    """Find the column that the user names or numbers, or else one of a `usual` name."""
    names = usual if column is None else (column, f"column {column}")
    nested = (key for record in table.sample for key in record.fields())
    found = find_column(table.columns, names) or _find_nested(dict.fromkeys(nested), names)
    numbered = {str(number): name for number, name in enumerate(table.columns, start=1)}
    return found or numbered.get(column or "")


def likely_columns(table: Table) -> list[str]:
    """Guess where the text is: in the columns of prose, or else under a label, or else in the only words."""
    worded = list(table.mean_words())
    labelled = [column for column in worded if _is_label(column)]
    return table.prose_columns() or labelled or worded or table.columns[: len(table.columns) == 1]


def find_column(names: Iterable[object], wanted: Sequence[str]) -> str | None:
    """Find the most wanted name, whatever its case and spacing, as `names` spell it."""
    return _find_column(tuple(map(str, names)), tuple(wanted))


@lru_cache(maxsize=1024)  # it is asked for each row
def _find_column(names: tuple[str, ...], wanted: tuple[str, ...]) -> str | None:
    spelt = {_fold(name): name for name in reversed(names)}
    return next((spelt[name] for name in map(_fold, wanted) if name in spelt), None)


def _find_nested(paths: Iterable[str], wanted: Sequence[str]) -> str | None:
    paths = [path for path in paths if "." in path]
    by_end = {path.rpartition(".")[2]: path for path in reversed(paths)}
    return find_column(paths, wanted) or by_end.get(find_column(by_end, wanted) or "")


def listed_columns(columns: Iterable[str]) -> str:
    return ", ".join(columns)[:300] or "none"


def texts_in(value: Any) -> list[str]:
    """List the texts that a field holds: one, several, or none."""
    return [
        text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str) and text
    ]


def as_number(cell: str) -> float | None:
    """Read a number with a decimal point or comma. Anything else gives None."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _fold(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").replace("-", " ").split())


def _is_name(cell: object) -> bool:
    """Tell whether a cell could be the name of a column."""
    return isinstance(cell, str) and len(cell.split()) <= _MAX_NAME_WORDS and not cell.endswith((".", "!"))


def _is_label(cell: str) -> bool:
    """Tell whether a cell is surely the name of a column, as `job_title` and `Description` are."""
    # With a space it may be a text, such as "peer review".
    return bool(_LABEL.fullmatch(_fold(cell))) and (" " not in cell or _fold(cell).endswith("title"))


# Opening a file


@contextmanager
def open_table(
    path: StrPath,
    wanted: Sequence[str] = TEXT_COLUMNS,
    column: str | None = None,
    *,
    lines: bool = True,
    keep_blank: bool = False,
    ask: bool = False,
) -> Iterator[Table]:
    """Open CSV, TSV, xlsx, JSON, JSON Lines, Parquet, plain text or a document.

    Args:
        path: The file, which may be gzipped. `-` is standard input.
        wanted: Names that mark the header.
        column: The column that the user named, which then marks it instead.
        lines: Whether a text file may be plain lines. If not, it is parsed as delimited, whatever its name.
        keep_blank: Whether a blank line of plain text, or of a single column, is a record.
        ask: Whether to stop and ask about a first row that may be a header or a text: for results that are
            known by their position alone.
    """
    name = display_name(path)
    reader = _Reader(name, wanted if column is None else (column,), column is not None, keep_blank, ask)
    with _opened(path, wanted, column, lines) as (form, content):
        match form:
            case "parquet":
                yield reader.parquet(content)
            case "xlsx":
                yield reader.workbook(content)
            case "json":
                yield reader.table(reader.json_records(content))
            case "delimited":
                yield reader.delimited(content, format_suffix(path))
            case "lines":
                yield reader.table(reader.plain_records(content), ["text"], "lines")
            case _:
                paragraphs = enumerate(paragraph_texts(content, name), start=1)
                records = (Record(f"paragraph {number}", {"text": text}, name) for number, text in paragraphs)
                yield reader.table(records, ["text"], "document", content)


def read_records(path: StrPath, what: str, *columns: Sequence[str]) -> Iterator[Record]:
    """Stream a table of `what`. Each of `columns` lists the names of one column, the usual one first."""
    needed = [names[0] for names in columns]
    with open_table(path, tuple(chain(*columns))) as table:
        if table.kind == "table" and not table.sample:
            raise UnslantError(
                f"{table.name} is empty: it has no rows. Add a row with a {' and a '.join(needed)}."
            )
        if table.kind == "lines" and not table.sample:
            raise EmptyFileError(table.name)
        if table.kind != "table":
            raise UnslantError(
                f"{table.name} is not a table of {what}. Give CSV, TSV, xlsx or JSON Lines "
                f"with the columns {' and '.join(needed)}."
            )
        yield from table


def read_cells(path: StrPath) -> Iterator[tuple[str, list[str]]]:
    """Stream the place and the cells of every row that is not blank, for a caller that finds its own header.

    For JSON and Parquet, the first row is the keys.
    """
    reader = _Reader(display_name(path), ("text",))
    with _opened(path, (), None, lines=False) as (form, content):
        if form in ("json", "parquet"):
            table = (
                reader.parquet(content) if form == "parquet" else reader.table(reader.json_records(content))
            )
            keys = list({_fold(key): key for key in reversed(table.columns)}.values())[::-1]
            yield from [(table.sample[0].place, keys)] if table.sample else ()
            yield from ((row.place, [row.text(row.key((key,))) for key in keys]) for row in table)
        elif form == "xlsx":
            for unit, rows in reader.sheets(content).values():
                yield from ((f"{unit}{number}", list(map(str, cells))) for number, cells in rows)
        elif form == "delimited":
            yield from ((f"line {number}", cells) for number, cells in read_rows(content, reader.name))
        else:
            raise UnslantError(
                f"{reader.name} is a document, not a table. Give CSV, TSV, xlsx or JSON Lines."
            )


def is_table(path: StrPath) -> bool:
    """Tell whether the file's name says that it is a table."""
    return format_suffix(path) in (*DELIMITED_SUFFIXES, *JSON_SUFFIXES, ".xlsx", ".xlsm", ".xls", ".ods")


def table_format(lines: Sequence[str], names: Sequence[str]) -> Literal["json", "delimited"] | None:
    """Tell a table from plain text by its first lines: JSON, or a header that holds one of `names`."""
    lines = [line.strip() for line in lines if line.strip()]
    if lines and (_JSON_START.match(lines[0]) or (lines[0].startswith("[") and is_json(lines[0]))):
        return "json"
    # Even below a comment: an error on that line is better than JSON scored as prose.
    if any(line.startswith("{") and is_json(line) for line in lines[:5]):
        return "json"
    for at, line in enumerate(lines[:-1][:5]):
        # In prose a space follows a comma, so such a header needs more to show for it.
        for delimiter in (r"\t", r"[;,|](?! )", r"[;,|] (?=\w+(?:[;,|]|$))" if at == 0 else r"\t"):
            cells = re.split(delimiter, line.replace('"', ""))
            # Before a tab, a label such as "Name" may only begin a form.
            is_labelled = at == 0 and not re.search(r"\t|[;,|] ", line) and any(map(_is_label, cells))
            is_known = is_labelled or find_column(cells, (*names, *TEXT_COLUMNS))
            if len(cells) > 1 and all(map(_is_name, cells)) and is_known:
                return "delimited"
    return None


@contextmanager
def _opened(
    path: StrPath, names: Sequence[str], column: str | None, lines: bool
) -> Iterator[tuple[str, Any]]:
    """Give a file's format, and its content: a `ParquetFile`, all its bytes, or a stream of its lines."""
    name, suffix = display_name(path), format_suffix(path)
    if str(path) != "-" and is_parquet(path):
        yield "parquet", ParquetFile(path)
        return
    with open_bytes(path) as (head, stream):
        if head.startswith(PARQUET_MAGIC + b"\x15"):
            yield "parquet", ParquetFile(name, stream.read())
        elif (kind := detect_format(head, name)) == "office":
            yield office_kind(data := whole_bytes(stream, name), name), data
        elif kind == "html" and is_table(path):
            raise UnslantError(f"{name} is a web page under a table's name. Open it and save it as .xlsx.")
        elif kind != "text":
            yield kind, whole_bytes(stream, name)
        else:
            content, ahead = tee(decode_lines(stream, name))
            top = [text for _, text in islice(ahead, _MAX_TITLE_ROWS) if text.strip()]
            del ahead  # or it would hold every line
            form = (
                "json"
                if suffix in JSON_SUFFIXES
                else table_format(top, (column, *names) if column else names)
            )
            is_delimited = not lines or suffix in (*DELIMITED_SUFFIXES, ".xls", ".ods")
            is_delimited |= bool(column and find_column(top[:1], (column,)))
            has_tabs = (
                len(top) > 1 and len({text.count("\t") for text in top}) == 1 and "\t" in top[0].strip()
            )
            yield form or ("delimited" if is_delimited or has_tabs else "lines"), content


@dataclass(frozen=True)
class _Reader:
    """Makes a `Table` of one file's content, with the options of `open_table`."""

    name: str
    wanted: Sequence[str]
    is_named: bool = False  # whether `wanted` is the user's own column
    keep_blank: bool = False
    ask: bool = False

    def table(
        self, records: Iterator[Record], columns: Sequence[str] = (), kind: Any = "table", data: bytes = b""
    ) -> Table:
        sample = list(islice(records, SAMPLE_LINES))
        columns = columns or list(dict.fromkeys(key for record in sample for key in record.values))
        return Table(self.name, kind, list(columns), sample, chain(sample, records), data)

    def plain_records(self, lines: Iterator[Line]) -> Iterator[Record]:
        last = 0
        for number, line in lines:
            if text := line.strip():  # so blank lines at the end are no rows
                for blank in range(last + 1, number) if self.keep_blank else ():
                    yield Record(f"line {blank}", {"text": ""}, self.name)
                yield Record(f"line {number}", {"text": text}, self.name)
                last = number

    def parquet(self, file: ParquetFile) -> Table:
        """Vectors, and other lists of numbers, are left out."""
        names = [
            field.name for field in file.schema if not field.type.num_fields or "string" in str(field.type)
        ]
        rows = (row for table in file.tables(SAMPLE_LINES, names) for row in table.to_pylist())
        return self.table(
            (Record(f"row {at}", row, self.name) for at, row in enumerate(rows, start=1)), names
        )

    def json_records(self, lines: Iterator[Line]) -> Iterator[Record]:
        items = 0
        for number, value in json_values(lines, self.name):
            value = self._unwrapped(value)
            for item in value if isinstance(value, list) else [value]:
                items += 1
                place = f"item {items}" if isinstance(value, list) else f"line {number}"
                if not isinstance(item, dict | str | None):
                    raise UnslantError(
                        f"{self.name}, {place}: neither an object nor a text. "
                        f'Write it as {{"{self.wanted[0]}": "..."}}.'
                    )
                yield Record(
                    place, _encodable(item if isinstance(item, dict) else {self.wanted[0]: item}), self.name
                )

    def _unwrapped(self, value: Any) -> Any:
        """Give the rows of `{"rows": [...]}`, and any other value as it is."""
        if not isinstance(value, dict):
            return value
        fields, key = list(value.values()), find_column(value, self.wanted)
        if key is not None and not (isinstance(value[key], list) and len(fields) == 1):
            return value
        lists = [field for field in fields if isinstance(field, list) and field]
        has_rows = len(lists) == 1 and (len(fields) == 1 or isinstance(lists[0][0], dict))
        has_prose = any(isinstance(field, str) and not _is_name(field) for field in fields)
        is_named = has_rows and isinstance(lists[0][0], dict) and find_column(lists[0][0], self.wanted)
        return lists[0] if is_named or (has_rows and not has_prose) else value

    def sheets(self, data: bytes) -> dict[str, tuple[str, Iterator[Row]]]:
        """Give each sheet's rows by its title, with the words that a row's number follows in a message."""
        sheets = read_sheets(data, self.name)
        return {
            title: (f"sheet {title}, row " if len(sheets) > 1 else "row ", rows) for title, rows in sheets
        }

    def workbook(self, data: bytes) -> Table:
        """Join every sheet that has a wanted column, or else read the one with most prose."""
        tables = {title: self._headed(rows, unit, True) for title, (unit, rows) in self.sheets(data).items()}
        tables = {title: table for title, table in tables.items() if table.sample}
        chosen = {title: table for title, table in tables.items() if find_column(table.columns, self.wanted)}
        if tables and not chosen:
            best = max(
                tables, key=lambda title: len(tables[title].sample) * bool(tables[title].prose_columns())
            )
            chosen = {best: tables[best]}
        if others := [title for title in tables if title not in chosen]:
            warn(f"{self.name}: read the sheet(s) {', '.join(chosen)}, and not {', '.join(others)}.")
        columns = dict.fromkeys(column for table in chosen.values() for column in table.columns)
        sample = [record for table in chosen.values() for record in table.sample]
        return Table(
            self.name, "table", list(columns), sample, chain(*chosen.values()), sheets=tuple(chosen.values())
        )

    def delimited(self, lines: Iterator[Line], suffix: str) -> Table:
        lines = (line for line in lines if not _FENCE.fullmatch(line[1]))
        top = list(islice(lines, SAMPLE_LINES))
        has_tabs = ["\t" in text for _, text in top if text.strip()]
        delimiter = "\t" if any(has_tabs) and (suffix in (".tsv", ".tab") or all(has_tabs)) else None
        lines, ahead = tee(chain(top, lines))
        if sample := list(islice(read_rows(ahead, self.name, delimiter), SAMPLE_LINES)):
            at, is_header = self._first_row(sample)
            if is_header and len(sample[at][1]) == 1:  # then a comma or a tab is part of a text
                delimiter = ONE_COLUMN
        del ahead
        return self._headed(read_rows(lines, self.name, delimiter, keep_blank=True), "line ", False)

    def _headed(self, rows: Iterator[Row], unit: str, is_sheet: bool) -> Table:
        top: list[Row] = []
        sample: list[Row] = []
        while len(sample) < SAMPLE_LINES and (row := next(rows, None)):
            top.append(row)
            sample += [row] * _is_filled(row)
        if not sample:
            return self.table(iter(()))
        if all(len(cells) == 1 for _, cells in sample):
            return self._one_column(sample, chain(top, rows), unit, is_sheet)
        at, is_header = self._first_row(sample)
        header = sample[at][1] if is_header else []
        width = len(header) if is_header and not is_sheet else max(len(cells) for _, cells in sample[at:])
        columns = column_names(header, width)

        def records() -> Iterator[Record]:
            for number, cells in chain(sample[at + is_header :], filter(_is_filled, rows)):
                if any(cells[width:]) and not is_sheet:
                    raise too_many_cells(self.name, number, len(cells), width)
                if cells != header:  # joined files repeat it
                    values = dict(zip(columns, chain(cells, [""] * width), strict=False))
                    yield Record(f"{unit}{number}", values, self.name)

        return self.table(records(), columns)

    def _first_row(self, sample: Sequence[Row]) -> tuple[int, bool]:
        """Find where the table starts below any title, and whether it starts with a header."""
        widths = [sum(cell != "" for cell in cells) for _, cells in sample]
        top = range(min(len(sample), _MAX_TITLE_ROWS))
        usual = median_high(widths)
        start = next((at for at in top if widths[at] >= min(usual, 2)), 0)
        if named := [at for at in top if find_column(sample[at][1], self.wanted)]:
            # A title may hold such a name too, as in "Frasi" or "Titolo;Rassegna", but in fewer cells.
            headers = [at for at in named if all(map(_is_name, sample[at][1]))] or named
            return max(headers, key=widths.__getitem__), True
        cells, below = sample[start][1], [cells for _, cells in sample[start + 1 :]]
        if not below or not all(_is_name(cell) and as_number(cell) is None for cell in cells):
            return start, False
        # A short sentence would pass for a name, so a long name needs a column of another kind below it.
        is_short = all(len(cell.split()) < (_PROSE_WORDS if widths[start] > 1 else 2) for cell in cells)
        has_numbers = any(
            cell != "" and as_number(str(under)) is not None
            for cell, under in zip(cells, below[0], strict=False)
        )
        return start, is_short or has_numbers or any(map(_is_label, cells)) or bool(
            find_column(cells, ("id", *TEXT_COLUMNS))
        )

    def _one_column(self, sample: list[Row], rows: Iterator[Row], unit: str, is_sheet: bool) -> Table:
        texts = [str(cells[0]) for _, cells in sample]
        at = self._lone_header(texts)
        column, start = ("column 1", 0) if at is None else (texts[at], sample[at][0])
        numbers = [number for number, _ in sample if number >= start]
        # Python's csv module, on Windows, easily puts a blank line after every row.
        is_spaced = not is_sheet and len(numbers) > 2 and all(b - a > 1 for a, b in pairwise(numbers))

        def records() -> Iterator[Record]:
            last, blank = start, []
            for number, cells in rows:
                if is_sheet:  # it has no row for an empty one
                    blank, last = list(range(max(last, start) + 1, number)), number
                if number <= start or cells == [column] or (is_spaced and not cells):
                    continue
                if not cells:  # at the end of the file it is no row
                    blank.append(number)
                    continue
                text = cells[0] if len(cells) == 1 else ", ".join(map(str, filter(None, cells)))  # unquoted
                for place, value in [*((each, "") for each in blank), (number, text)]:
                    if value != "" or self.keep_blank:
                        yield Record(f"{unit}{place}", {column: value}, self.name)
                blank = []

        return self.table(records(), [column])

    def _lone_header(self, texts: list[str]) -> int | None:
        """Find which of a single column's first `texts` is its header, if any."""
        if self.is_named and self.wanted[0] == "1":
            return None
        top = texts[:_MAX_TITLE_ROWS]
        at = top.index(named) if (named := find_column(top, self.wanted)) else None
        # In a list of words, "body" or "document" may be one of them.
        if at is not None and (at == 0 or self.is_named or not all(map(_is_name, texts[at + 1 :]))):
            return at
        # Further down, a plain word such as "review" is one of the texts.
        labels = (
            at for at, text in enumerate(top[:5]) if _is_label(text) and (at == 0 or not text.isalpha())
        )
        if (label := next(labels, None)) is not None:
            return label
        doubtful = texts[at or 0]
        if (
            len(texts) == 1
            or self.is_named
            or not _is_name(doubtful)
            or len(doubtful.split()) >= _PROSE_WORDS
        ):
            return None
        if self.ask:
            raise UnslantError(
                f"{self.name}: is {doubtful!r} the header, or a text? If it is the header, give "
                f"`column={doubtful!r}`. If there is none, give `column=1`."
            )
        if " " not in doubtful and 2 * sum(map(_is_name, texts[1:])) < len(texts) - 1:  # above sentences
            warn(f"{self.name}: {doubtful!r} is taken for the header. If it is a text, give `column=1`.")
            return 0
        return None


def column_names(header: Sequence[Any], width: int) -> list[str]:
    """Name `width` columns. One with no name, or with that of an earlier one, is known by its number."""
    names: dict[str, None] = {}
    for number, cell in enumerate(chain(header, [""] * (width - len(header))), start=1):
        label = str(cell) or f"column {number}"
        while label in names:
            label = f"{label} ({number})"
        names[label] = None
    return list(names)


def too_many_cells(name: str, line: int, cells: int, width: int) -> UnslantError:
    return UnslantError(
        f"{name}, line {line}: {cells} cells in a table of {width} columns. "
        "Put quotation marks around text that holds the delimiter."
    )


def _is_filled(row: Row) -> bool:
    return any(cell != "" for cell in row[1])


def _encodable(value: Any) -> Any:
    """Replace the half of a surrogate pair that JSON can spell, and nothing downstream can encode."""
    if isinstance(value, dict):
        return {_encodable(key): _encodable(inner) for key, inner in value.items()}
    if isinstance(value, list) and value and not isinstance(value[0], int | float):
        return list(map(_encodable, value))
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value
