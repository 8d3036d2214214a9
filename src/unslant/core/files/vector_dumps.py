"""Vectors as text, such as `[0.1, 0.2]`, in JSON Lines and CSV as databases dump them.

Each vector is cut out of the text and a short mark put in its place. The usual readers then parse what is
left, which tells which marks are the wanted column's. So all else can be written again byte for byte.
"""

import csv
import io
import json
import math
import re
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from unslant.core.errors import EmptyFileError, UnslantError
from unslant.core.files.headers import column_names
from unslant.core.files.structured import json_values
from unslant.core.files.table_formats import JSON_SUFFIXES, SAMPLE_LINES, Row, guess_delimiter, read_rows
from unslant.core.files.tables import Record
from unslant.core.files.text import (
    Line,
    bare_line,
    format_suffix,
    guess_encoding,
    lines_as_written,
    open_bytes,
)
from unslant.core.files.vector_batches import (
    CSV,
    NPY,
    TSV,
    Batch,
    Origin,
    SourceText,
    choose_vector_column,
    recall_origin,
    write_behind,
)
from unslant.core.files.vector_parquet import (
    NUMBERS,
    VECTOR,
    count_numbers,
    is_missing,
    not_a_vector,
    note_kinds,
    parse_vectors,
    print_vectors,
    typed_table,
)

_BATCH_NUMBERS = 1 << 18
_MOST_ROWS_SEARCHED = 100_000
_STEM = "7301985264"
_MARK = re.compile(rf"\[{_STEM}(\d+)\]")  # valid JSON, inside a string or outside
_ONLY_NUMBERS = re.compile(f"{NUMBERS}*+")
_JSON_START = re.compile(r'\s*(\{\s*("|$)|\[\s*([{\[]|$))')
_DATA = re.compile(r"[\[{]|-?\d*\.\d")  # and so no name of a column
_FRAME = re.compile(r"```\w*|\(\d+ rows?\)")  # from Markdown and psql
_UNNAMED = "embedding"  # for a line that is a bare list


class Dump:
    """`column` is a name, or in JSON a path such as `_source.vector`. Without it, `width` picks one."""

    rows = None  # unknown until all is read
    layout: Any = None  # dumps are joined as text

    def __init__(self, file: Path, column: str | None, width: int | None) -> None:
        self.file = file
        with closing(_Reading(file)) as reading:
            top = islice(reading.records, _MOST_ROWS_SEARCHED)
            if (first := next(top, None)) is None:
                raise EmptyFileError(str(file))
            records = (record for record in chain([first], top) if _marks(record))
            widths: dict[str, int] = {}
            for record in islice(records, SAMPLE_LINES):
                for name, number in _marks(record).items():
                    widths.setdefault(name, count_numbers(reading.vectors[number], width or 1))
        self._is_json, self._known = reading.is_json, set(widths)
        self.column = choose_vector_column(str(file), widths, column, width, ", ".join(first.values))
        self.width = widths[self.column]
        self.has_other_columns = len(first.values) > 1

    @property
    def origin(self) -> Origin:
        return recall_origin(self.file)

    def batches(self, suffix: str) -> Generator[Batch, None, None]:
        """With their text if `suffix` is of this file's own format, and otherwise with a table."""
        is_own = suffix in JSON_SUFFIXES if self._is_json else suffix == format_suffix(self.file)
        kinds: dict[str, set[type]] = {}
        if not is_own and suffix != NPY:  # a column's type is known only at the end
            for records, _ in self._stretches(restore=True):
                note_kinds(kinds, (record.values for record in records))
        for records, text in self._stretches(restore=bool(kinds)):
            places = [f"{self.file}, {record.place}" for record in records]
            vectors = parse_vectors(text.vectors, self.width, places.__getitem__)
            table = None
            if kinds:
                lists = pa.FixedSizeListArray.from_arrays(
                    pa.array(vectors.reshape(-1)),
                    self.width,
                    mask=pa.array([not each for each in text.vectors], pa.bool_()),
                )
                table = typed_table([record.values for record in records], kinds | {self.column: set()})
                at = table.schema.get_field_index(self.column)
                table = table.set_column(at, self.column, lists.cast(pa.list_(pa.float32())))
            yield Batch(vectors, table, self.column, text if is_own else None)

    def _stretches(self, *, restore: bool) -> Iterator[tuple[list[Record], SourceText]]:
        """With `restore`, the records hold their real values, less the vector."""
        step = max(1, _BATCH_NUMBERS // self.width)
        with closing(_Reading(self.file)) as reading:
            while True:
                records, before, vectors = [], [], []
                for record in islice(reading.records, step):
                    number = self._mark_of(record, reading)
                    if restore:
                        record = Record(record.place, reading.restored(record.values, number))
                    text, vector = ("", "") if number is None else reading.take(number)
                    records.append(record)
                    before.append(text)
                    vectors.append(vector)
                is_last = len(records) < step
                before.append(reading.rest() if is_last else "")
                yield records, SourceText(before, vectors, reading.encoding)
                if is_last:
                    return

    def _mark_of(self, record: Record, reading: "_Reading") -> int | None:
        place, marks = f"{self.file}, {record.place}", _marks(record)
        if self.column in marks:
            return marks[self.column]
        if not is_missing(cell := dict(_leaves(record.values)).get(self.column)):
            raise not_a_vector(place, reading.restored(cell, None))
        for name in marks.keys() - self._known:
            if count_numbers(reading.vectors[marks[name]]) == self.width:
                raise UnslantError(f"{place}: the vector is in {name}, not in {self.column}. Move it there.")
        return None


class _Reading:
    """One pass over a dump: its records, with marks, and the text that has not been taken yet."""

    def __init__(self, file: Path) -> None:
        self.vectors: dict[int, str] = {}
        self.encoding = ""
        self.header: Row = (0, [])  # known once a record has been read
        self._pieces: deque[str | int] = deque()  # text, or a vector's number
        self._name, self._lines = str(file), self._marked_lines(file)
        top = list(islice(self._lines, SAMPLE_LINES))
        start = next((text for _, text in top if text.strip()), "")
        self.is_json = format_suffix(file) in JSON_SUFFIXES or bool(_JSON_START.match(start))
        lines = chain(top, self._lines)
        self.delimiter = "" if self.is_json else guess_delimiter([text for _, text in top])
        rows = read_rows(lines, self._name, self.delimiter, keep_blank=True)
        self.records = self._json(lines) if self.is_json else self._delimited(rows)

    def take(self, number: int) -> tuple[str, str]:
        """The text up to that vector, and the vector."""
        before = []
        while (piece := self._pieces.popleft()) != number:
            before.append(piece if isinstance(piece, str) else self.vectors.pop(piece))
        return "".join(before), self.vectors.pop(number)

    def rest(self) -> str:
        return "".join(piece if isinstance(piece, str) else self.vectors[piece] for piece in self._pieces)

    def restored(self, value: Any, dropped: int | None) -> Any:
        if (number := _mark(value)) is not None and number == dropped:
            return None
        if isinstance(value, str):
            return _MARK.sub(lambda mark: self.vectors[int(mark[1])], value)
        if number is not None:
            return next(json_values(iter([(1, self.vectors[number])]), self._name))[1]
        if isinstance(value, dict):
            return {key: self.restored(inner, dropped) for key, inner in value.items()}
        return [self.restored(inner, dropped) for inner in value] if isinstance(value, list) else value

    def close(self) -> None:
        self._lines.close()

    def _marked_lines(self, file: Path) -> Generator[Line, None, None]:
        count = 0
        with open_bytes(file) as (_, stream):
            self.encoding, lines = lines_as_written(stream, self._name)
            for number, text in _with_whole_vectors(lines):
                marked, done = [], 0
                for found in VECTOR.finditer(text):
                    self.vectors[count := count + 1] = found[0]
                    self._pieces += (text[done : found.start()], count)
                    marked += [text[done : found.start()], f"[{_STEM}{count}]"]
                    done = found.end()
                self._pieces.append(text[done:])
                for at, line in enumerate(io.StringIO("".join([*marked, text[done:]]), newline=None)):
                    yield number + at, _as_read(line)

    def _json(self, lines: Iterator[Line]) -> Iterator[Record]:
        for number, value in json_values(lines, self._name):
            is_array = isinstance(value, list) and value and _mark(value) is None
            for at, item in enumerate(value if is_array else [value], start=1):
                place = f"item {at}" if is_array else f"line {number}"
                yield Record(place, item if isinstance(item, dict) else {_UNNAMED: item})

    def _delimited(self, rows: Iterator[Row]) -> Iterator[Record]:
        top: list[Row] = []
        for row in islice(rows, _MOST_ROWS_SEARCHED):
            top.append(row)
            if any(map(_MARK.fullmatch, row[1])):
                break
        if not any(any(cells) for _, cells in top):
            return
        first = top[-1][1]
        at = next((at for at, cell in enumerate(first) if _MARK.fullmatch(cell)), 0)
        # The header is the row that has a name where the others have a vector. Above it is a title.
        named = [
            index
            for index, (_, cells) in enumerate(top[:-1] or top)
            if len(cells) > at and not is_missing(cells[at]) and not _DATA.match(cells[at])
        ]
        start = max(named, key=lambda index: sum(map(bool, top[index][1])), default=-1)
        _, header = self.header = top[start] if start >= 0 else (0, [])
        names = column_names(header, max(len(first), len(header)))
        blank: list[Record] = []  # in a single column, such a row is a missing vector, unless it is the last
        for number, cells in chain(top[start + 1 :], rows):
            if any(cells[len(names) :]):
                raise UnslantError(
                    f"{self._name}, line {number}: {len(cells)} cells in a table of {len(names)} columns. "
                    "Put quotation marks around text that holds the delimiter, and check the vector."
                )
            record = Record(f"line {number}", dict(zip(names, cells, strict=False)))
            if not any(cells):
                blank += [record] * (len(names) == 1)
            elif cells != header and not _FRAME.fullmatch("".join(cells)):  # joined files repeat the header
                yield from (*blank, record)
                blank = []


def join_dumps(parts: Sequence[Path], file: Path) -> int | None:
    """Only the first part keeps its header. Returns the index of one that cannot be joined, if any."""
    layouts = set()
    with file.open("wb") as whole:
        for at, part in enumerate(parts):
            with closing(_Reading(part)) as reading:
                is_array = next(reading.records).place.startswith("item")
            encoding, (header_line, header) = reading.encoding, reading.header
            layouts.add((encoding, reading.delimiter, *header))
            if len(layouts) > 1 or is_array:
                return at
            with open_bytes(part) as (_, stream):
                for _, line in islice(lines_as_written(stream, str(part))[1], header_line if at else 0, None):
                    text = line.removeprefix("\ufeff") if at else line
                    whole.write(
                        (text if text[-1:] in "\r\n" else f"{text}\n").encode(encoding, "surrogateescape")
                    )
    return None


def _as_read(line: str) -> str:
    """Give a line as any reader would, from one that keeps the bytes which are not UTF-8."""
    if not line.isascii():
        data = line.encode(errors="surrogateescape")
        line = data.decode(guess_encoding(data), "replace")
    return bare_line(line)


def _with_whole_vectors(lines: Iterator[Line]) -> Iterator[Line]:
    """NumPy, and indented JSON, spread a vector over several lines."""
    for number, line in lines:
        parts = [line]
        while "[" in parts[-1] and _ONLY_NUMBERS.fullmatch(parts[-1], parts[-1].rfind("[") + 1):
            size = len(parts)
            for _, following in lines:
                parts.append(following)
                if not _ONLY_NUMBERS.fullmatch(following):
                    break
            if len(parts) == size:
                break
        yield number, "".join(parts)


def _mark(value: Any) -> int | None:
    text = f"[{value[0]}]" if isinstance(value, list) and len(value) == 1 and type(value[0]) is int else value
    found = _MARK.fullmatch(text.strip()) if isinstance(text, str) else None
    return int(found[1]) if found else None


def _marks(record: Record) -> dict[str, int]:
    return {name: number for name, value in _leaves(record.values) if (number := _mark(value)) is not None}


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    is_nest = isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value)
    if not (is_nest or (isinstance(value, dict) and value)):
        yield path, value
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _leaves(inner, f"{path}.{key}" if path else str(key))


def write_dump(batches: Iterable[Batch], file: Path, suffix: str) -> int:
    """Returns the number of rows."""
    rows, has_header = 0, False

    def contents() -> Iterator[bytes]:
        nonlocal rows, has_header
        for batch in batches:
            rows += len(batch.vectors)
            if source := batch.text:
                printed = [*print_vectors(batch.vectors, source.vectors), ""]
                text = "".join(chain.from_iterable(zip(source.before, printed, strict=True)))
                yield text.encode(source.encoding, "surrogateescape")
            elif suffix in (CSV, TSV):
                yield _as_delimited(batch, "," if suffix == CSV else "\t", not has_header).encode()
                has_header = True
            else:
                yield _as_json_lines(batch).encode()

    with file.open("wb") as stream:
        write_behind(contents(), stream.write, file)
    return rows


def _columns(batch: Batch) -> dict[str, list[Any]]:
    """With the vectors as text, or None where there is none."""
    table, printed = batch.table, print_vectors(batch.vectors)
    if table is None:
        return {batch.column: printed}
    columns: dict[str, list[Any]] = {
        name: [] if name == batch.column else table[name].to_pylist() for name in table.schema.names
    }
    if batch.column not in columns:
        return columns | {batch.column: printed}
    filled = [row.any() for row in batch.vectors]
    return columns | {
        batch.column: [
            text if has_numbers or not is_missing(old.as_py()) else None
            for text, has_numbers, old in zip(printed, filled, table[batch.column], strict=True)
        ]
    }


def _as_json_lines(batch: Batch) -> str:
    fields = [
        [f"{_json(name)}: {cell or 'null' if name == batch.column else _json(cell)}" for cell in cells]
        for name, cells in _columns(batch).items()
    ]
    return "".join(f"{{{', '.join(row)}}}\n" for row in zip(*fields, strict=True))


def _as_delimited(batch: Batch, delimiter: str, with_header: bool) -> str:
    columns, text = _columns(batch), io.StringIO()
    rows = zip(*columns.values(), strict=True)
    csv.writer(text, delimiter=delimiter).writerows(
        [_json(cell) if isinstance(cell, list | dict) else _plain(cell) for cell in row]
        for row in chain([columns] * with_header, rows)
    )
    return text.getvalue()


def _json(value: Any) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, default=str)


def _plain(value: Any) -> Any:
    """JSON has no bytes and no NaN. The first are written as PostgreSQL does."""
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return f"\\x{value.hex()}" if isinstance(value, bytes) else value
