import datetime
import io
import zipfile

import pytest
from openpyxl import Workbook

from unslant import UnslantError
from unslant.core.files import documents
from unslant.core.files.table_formats import read_sheets


def saved(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_cells_come_as_they_are_shown_with_their_row_numbers():
    data = saved([" a_x000D_\nb ", None, 2, 1.5], [], [datetime.date(2024, 3, 1), "", None])
    assert documents.office_kind(data, "a") == "xlsx"
    assert [(title, list(rows)) for title, rows in read_sheets(data, "a")] == [
        ("Sheet", [(1, ["a\nb", "", 2, 1.5]), (3, ["2024-03-01"])])
    ]


def test_a_wrong_recorded_size_cuts_nothing_off():
    with zipfile.ZipFile(io.BytesIO(saved(["a"], ["b"]))) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    assert b'ref="A1:A2"' in parts["xl/worksheets/sheet1.xml"]
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as target:
        for name, content in parts.items():
            target.writestr(name, content.replace(b'ref="A1:A2"', b'ref="A1:A1"'))
    assert list(read_sheets(buffer.getvalue(), "a")[0][1]) == [(1, ["a"]), (2, ["b"])]


def test_size_limits_hold_before_anything_is_parsed(monkeypatch):
    monkeypatch.setattr(documents, "MAX_FILE_BYTES", 1_000_000)
    monkeypatch.setattr(documents, "MAX_UNZIPPED_BYTES", 1_000_000)
    with pytest.raises(UnslantError, match="a is past the limit of 1 MB"):
        documents.whole_bytes(io.BytesIO(bytes(1_000_001)), "a")
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(1_000_001))
    with pytest.raises(UnslantError, match="a unzips to more than the limit of 1 MB"):
        documents.office_kind(buffer.getvalue(), "a")
