"""An .xlsx workbook -> the rows of its visible sheets."""

import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

from unslant.core.files.cells import unescaped
from unslant.core.files.office import blaming

Cell = str | int | float | bool
SheetRow = tuple[int, list[Cell]]

_MAX_ROWS = 1_048_576  # Excel's own; a damaged file can claim billions
_BATCH_ROWS = 200


def read_sheets(data: bytes, name: str) -> list[tuple[str, Iterator[SheetRow]]]:
    """Each sheet's title, and a stream of (row number, cells) without blank rows. An empty cell is ""."""
    from openpyxl import load_workbook

    # openpyxl warns of the styles and extensions that it would drop on saving.
    with blaming(name), warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        return [(sheet.title, _rows(sheet, name)) for sheet in book if sheet.sheet_state == "visible"]


def _rows(sheet: Any, name: str) -> Iterator[SheetRow]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
    rows = enumerate(islice(sheet.iter_rows(values_only=True), _MAX_ROWS), start=1)
    while True:
        with blaming(name), warnings.catch_warnings(action="ignore"):
            batch = list(islice(rows, _BATCH_ROWS))
        if not batch:
            return
        for number, values in batch:
            cells = [_cell(value) for value in values]
            while cells and cells[-1] == "":
                cells.pop()
            if cells:
                yield number, cells


def _cell(value: object) -> Cell:
    if isinstance(value, int | float):
        return value
    if isinstance(value, str):
        return re.sub("\r\n?", "\n", unescaped(value)).strip()
    return "" if value is None else str(value).removesuffix(" 00:00:00")
