"""Lines -> rows of a delimited table, as spreadsheets and scripts write them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from unslant.core.errors import UnslantError
from unslant.core.files.lines import MAX_LINE_CHARS, Line

Row = tuple[int, list[str]]

SAMPLE_LINES = 200
_DELIMITERS = "\t;,|"
ONE_COLUMN = "\ufeff"  # never occurs, since read_lines drops it
_HEADING = r"[\w-]+(?: [\w-]+)?"
_DECLARED = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)  # Excel's own first line
_QUOTED = re.compile(r'"[^"]*"')


def read_rows(
    lines: Iterator[Line], name: str, delimiter: str | None = None, *, keep_blank: bool = False
) -> Iterator[Row]:
    """Stream (line number, stripped cells). The delimiter is guessed if not given.

    With `keep_blank`, rows without text are kept, and a blank line has no cells.
    """
    sample = list(islice(lines, SAMPLE_LINES))
    if sample and (declared := _DECLARED.fullmatch(sample[0][1])):
        delimiter, sample = declared[1], sample[1:]
    delimiter = delimiter or guess_delimiter([text for _, text in sample])
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    for number, cells in _records(chain(sample, lines), name, delimiter):
        stripped = [cell.strip() for cell in cells]
        if keep_blank or any(stripped):
            yield number, stripped


def filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell]


def guess_delimiter(lines: list[str]) -> str:
    """The one that gives most rows the same number of cells.

    Punctuation in prose is followed by a space. A delimiter that is too counts only under a header.
    """
    records = [record for record in _QUOTED.sub("q", "\n".join(lines)).split("\n") if record.strip()]

    def evidence(delimiter: str) -> tuple[bool, int]:
        mark = re.escape(delimiter)
        header = re.compile(rf"{_HEADING}(?:{mark} ?{_HEADING})+{mark}?")
        counts = Counter(record.count(delimiter) for record in records if delimiter in record)
        tight = sum(bool(re.search(f"{mark}(?! )", record)) for record in records) * 2 >= len(records)
        plausible = tight or delimiter == "\t" or any(header.fullmatch(record) for record in records[:5])
        return tight, max(counts.values(), default=0) if plausible else 0

    best = max(_DELIMITERS, key=evidence)
    return best if evidence(best)[1] else ONE_COLUMN


def _records(lines: Iterator[Line], name: str, delimiter: str) -> Iterator[Row]:
    unread: list[Line] = []  # a stack of lines that were taken in search of a closing quote

    def take() -> Line | None:
        return unread.pop() if unread else next(lines, None)

    def continued(record: list[Line]) -> Iterator[str]:
        yield record[0][1] + "\n"
        while line := take():
            record.append(line)
            yield line[1] + "\n"
            if delimiter == "\t" and "\t" in line[1].partition('"')[0]:
                return  # this is the next row, not the rest of a cell

    while first := take():
        number, text = first
        if '"' not in text:
            yield number, text.split(delimiter) if text.strip() else []
            continue
        record = [first]
        try:
            cells = next(
                csv.reader(continued(record), delimiter=delimiter, skipinitialspace=True, strict=True)
            )
            if delimiter == "\t" and any("\t" in cell for cell in cells):
                raise csv.Error("a quotation mark that is text")
        except csv.Error as error:
            if delimiter != "\t" and (len(record) > 1 or text.count('"') % 2):
                raise UnslantError(
                    f"{name}, line {number}: a quotation mark opens a cell and is never properly closed. "
                    'Close it, and write a quotation mark inside a cell as "".'
                ) from error
            # Most TSV files, and some CSV files, hold quotation marks as plain text.
            unread.extend(reversed(record[1:]))
            cells = text.split("\t") if delimiter == "\t" else _lenient_cells(text, delimiter)
        yield number, cells


def _lenient_cells(text: str, delimiter: str) -> list[str]:
    return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
