"""CSV, TSV, JSON and xlsx -> records with named values, streamed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, tee
from typing import Any

from unslant.core.errors import UnslantError, warn
from unslant.core.files.columns import find_column, is_label, is_name
from unslant.core.files.documents import json_values
from unslant.core.files.lines import Line
from unslant.core.files.sheets import read_sheets
from unslant.core.files.tables import ONE_COLUMN, SAMPLE_LINES, read_rows

Cells = tuple[int, Sequence[Any]]

PROSE_WORDS = 3
_MAX_TITLE_ROWS = 20
_FENCE = re.compile(r"```\w*")  # round a table that was copied from Markdown
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Record:
    place: str
    values: dict[str, Any]


@dataclass(frozen=True)
class Table:
    sample: list[Record]  # the first records
    rest: Iterator[Record]
    columns: list[str]

    def __iter__(self) -> Iterator[Record]:
        return chain(self.sample, self.rest)

    def prose_columns(self) -> list[str]:
        """Those whose cells average three words or more."""
        counts: dict[str, list[int]] = {column: [] for column in self.columns}
        for record in self.sample:
            for column, value in record.values.items():
                if isinstance(value, str) and value:
                    counts[column].append(len(value.split()))
        return [key for key, sizes in counts.items() if sizes and sum(sizes) >= PROSE_WORDS * len(sizes)]


def delimited_table(
    lines: Iterator[Line], name: str, wanted: Sequence[str], *, is_tsv: bool, aligned: bool = False
) -> Table:
    """`aligned` is for a caller whose results are known by their position alone: see `_one_column`."""
    lines = (line for line in lines if not _FENCE.fullmatch(line[1]))
    sample = list(islice(lines, SAMPLE_LINES))
    delimiter = "\t" if is_tsv and any("\t" in text for _, text in sample) else None
    lines = chain(sample, lines)
    if aligned:
        lines, ahead = tee(lines)
        top = list(islice(read_rows(ahead, name, delimiter), SAMPLE_LINES))
        at, is_header = _first_row(top, wanted) if top else (0, False)
        if is_header and len(top[at][1]) == 1:  # then a comma or a tab is part of a text
            delimiter = ONE_COLUMN
    rows = read_rows(lines, name, delimiter, keep_blank=True)
    return _headed(rows, name, wanted, "line ", is_grid=False, aligned=aligned)


def sheet_tables(data: bytes, name: str, wanted: Sequence[str], *, aligned: bool = False) -> list[Table]:
    """Every sheet that has a wanted column, or else the one with most prose."""
    sheets = read_sheets(data, name)
    tables = {
        title: _headed(
            rows,
            name,
            wanted,
            f"sheet {title}, row " if len(sheets) > 1 else "row ",
            is_grid=True,
            aligned=aligned,
        )
        for title, rows in sheets
    }
    tables = {title: table for title, table in tables.items() if table.sample}
    chosen = [title for title, table in tables.items() if find_column(table.columns, wanted) is not None]
    if tables and not chosen:
        chosen = [
            max(tables, key=lambda title: len(tables[title].sample) * bool(tables[title].prose_columns()))
        ]
    if others := [title for title in tables if title not in chosen]:
        warn(f"{name}: read the sheet(s) {', '.join(chosen)}, and not {', '.join(others)}.")
    return [tables[title] for title in chosen]


def json_table(lines: Iterator[Line], name: str, wanted: Sequence[str]) -> Table:
    records = _json_records(lines, name, wanted)
    sample = list(islice(records, SAMPLE_LINES))
    columns = list(dict.fromkeys(key for record in sample for key in record.values))
    return Table(sample, records, columns)


def _json_records(lines: Iterator[Line], name: str, wanted: Sequence[str]) -> Iterator[Record]:
    items = 0
    for number, value in json_values(lines, name):
        value = _unwrapped(value, wanted)
        for item in value if isinstance(value, list) else [value]:
            items += 1
            place = f"item {items}" if isinstance(value, list) else f"line {number}"
            if not isinstance(item, dict | str | None):
                raise UnslantError(
                    f'{name}, {place}: neither an object nor a text. Write it as {{"{wanted[0]}": "..."}}.'
                )
            fields = item if isinstance(item, dict) else {wanted[0]: item}
            yield Record(place, {_encodable(key): _encodable(field) for key, field in fields.items()})


def _unwrapped(value: Any, wanted: Sequence[str]) -> Any:
    """The rows of `{"rows": [...]}`."""
    if not isinstance(value, dict):
        return value
    fields = list(value.values())
    at = find_column(value, wanted)
    if at is not None and not (isinstance(fields[at], list) and len(fields) == 1):
        return value
    lists = [field for field in fields if isinstance(field, list) and field]
    has_rows = len(lists) == 1 and (len(fields) == 1 or isinstance(lists[0][0], dict))
    has_prose = any(isinstance(field, str) and not is_name(field) for field in fields)
    is_named = has_rows and isinstance(lists[0][0], dict) and find_column(lists[0][0], wanted) is not None
    return lists[0] if is_named or (has_rows and not has_prose) else value


def _encodable(value: Any) -> Any:
    """JSON can spell half a surrogate pair, which nothing downstream can encode."""
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def _headed(
    rows: Iterator[Cells], name: str, wanted: Sequence[str], unit: str, *, is_grid: bool, aligned: bool
) -> Table:
    top: list[Cells] = []
    sample: list[Cells] = []
    while len(sample) < SAMPLE_LINES and (row := next(rows, None)):
        top.append(row)
        sample += [row] * _is_filled(row)
    if not sample:
        return Table([], iter(()), [])
    at, is_header = _first_row(sample, wanted)
    if aligned and all(len(cells) == 1 for _, cells in sample):
        return _one_column(sample, chain(top, rows), name, wanted, unit, is_grid)
    rows = filter(_is_filled, rows)
    header = list(sample[at][1]) if is_header else []
    width = len(header) if is_header and not is_grid else max(len(cells) for _, cells in sample[at:])
    columns = column_names(header, width)

    def records() -> Iterator[Record]:
        for number, cells in chain(sample[at + is_header :], rows):
            if cells == header:  # joined files repeat it
                continue
            if any(cells[width:]) and not is_grid:
                if width > 1:
                    raise UnslantError(
                        f"{name}, line {number}: {len(cells)} cells in a table of {width} columns. "
                        "Put quotation marks around text that holds the delimiter."
                    )
                cells = [", ".join(cells)]  # a single column needs no quoting
            yield Record(f"{unit}{number}", dict(zip(columns, chain(cells, [""] * width), strict=False)))

    rest = records()
    return Table(list(islice(rest, len(sample))), rest, columns)


def _is_filled(row: Cells) -> bool:
    return any(cell != "" for cell in row[1])


def _one_column(
    sample: list[Cells], rows: Iterator[Cells], name: str, wanted: Sequence[str], unit: str, is_grid: bool
) -> Table:
    """An empty row keeps its place, and a first row that may be a header or a text is asked about."""
    texts = [str(cells[0]) for _, cells in sample]
    at = _lone_header(texts, name, wanted)
    column, start = ("column 1", 0) if at is None else (texts[at], sample[at][0])
    numbers = [number for number, _ in sample if number >= start]
    # Python's csv module, on Windows, easily puts a blank line after every row.
    is_spaced = not is_grid and len(numbers) > 2 and all(b - a > 1 for a, b in pairwise(numbers))

    def records() -> Iterator[Record]:
        last, blank = start, []
        for number, cells in rows:
            if is_grid:  # a sheet has no row for an empty one
                blank, last = list(range(max(last, start) + 1, number)), number
            if number <= start or list(cells) == [column] or (is_spaced and not cells):
                continue
            if not cells:  # at the end of the file it is no row
                blank.append(number)
                continue
            yield from (Record(f"{unit}{each}", {column: ""}) for each in blank)
            blank = []
            text = cells[0] if len(cells) == 1 else ", ".join(map(str, filter(None, cells)))  # unquoted
            yield Record(f"{unit}{number}", {column: text})

    rest = records()
    return Table(list(islice(rest, len(sample))), rest, [column])


def _lone_header(texts: list[str], name: str, wanted: Sequence[str]) -> int | None:
    """Which of a single column's first `texts` is its header, if any."""
    if list(wanted) == ["1"]:
        return None
    at = find_column(texts[:_MAX_TITLE_ROWS], wanted)
    # In a list of words, "body" or "document" may be one of them.
    if at is not None and (at == 0 or len(wanted) == 1 or not all(map(is_name, texts[at + 1 :]))):
        return at
    if at is None and is_label(texts[0]):
        return 0
    doubtful = texts[at or 0]
    if len(texts) > 1 and is_name(doubtful) and len(doubtful.split()) < PROSE_WORDS and len(wanted) > 1:
        raise UnslantError(
            f"{name}: is {doubtful!r} the header, or a text? If it is the header, give --column "
            f'"{doubtful}". If there is none, give --column 1.'
        )
    return None


def _first_row(sample: Sequence[Cells], wanted: Sequence[str]) -> tuple[int, bool]:
    """Where the table starts below any title, and whether it starts with a header."""
    widths = [sum(cell != "" for cell in cells) for _, cells in sample]
    top = range(min(len(sample), _MAX_TITLE_ROWS))
    named = [at for at in top if find_column(sample[at][1], wanted) is not None]
    if named:
        # A title may hold such a name too, as in "Frasi" or "Titolo;Rassegna", but in fewer cells.
        headers = [at for at in named if all(is_name(cell) for cell in sample[at][1])] or named
        return max(headers, key=widths.__getitem__), True
    usual = Counter(widths).most_common(1)[0][0]
    at = next((at for at in top if widths[at] >= min(usual, 2)), 0)
    cells = sample[at][1]
    # Alone in its row, a short headline would pass for a name.
    is_header = all(is_name(cell) and not cell.isdigit() for cell in cells) and (
        widths[at] > 1 or len(" ".join(cells).split()) == 1
    )
    return at, is_header and len(sample) > at + 1


def column_names(header: Sequence[Any], width: int) -> list[str]:
    """A column with no name, or with that of an earlier one, is known by its number."""
    names: dict[str, None] = {}
    for number, cell in enumerate(chain(header, [""] * (width - len(header))), start=1):
        label = str(cell) or f"column {number}"
        while label in names:
            label = f"{label} ({number})"
        names[label] = None
    return list(names)
