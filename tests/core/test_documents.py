import datetime
import io
import zipfile

import pytest
from openpyxl import Workbook

from tests.news.reading.support import paragraph, run, word_file
from unslant import UnslantError, swap_corpus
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


PAGE = "<h1>Her work</h1><p>She is a <s>bad</s> nurse.</p><p style='display:none'>She lied.</p>"
PICTURE = f"<img src='data:image/png;base64,{'A' * 6_000_000}'>"
STRUCK = (
    paragraph("She is a ", run("bad", "<w:strike/>"), " nurse."),
    paragraph(run("She lied.", "<w:vanish/>")),
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", PAGE.encode()),
        ("a.html", PAGE.encode("utf-16")),
        ("a.html", (PAGE + PICTURE).encode()),
        ("a", PAGE.encode()),
        ("a.docx", word_file(paragraph("Her work", style="Titolo1"), *STRUCK)),
        ("a.docx", word_file(*map(paragraph, ["Her work", "", "She is a", "nurse."]))),
        ("a.md", "Her work\n\nShe is a ~~bad~~ nurse.".encode("utf-16")),
    ],
    ids=["page", "utf-16", "picture", "no suffix", "word", "pasted", "markdown"],
)
def test_a_corpus_reads_what_a_document_shows(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert [each.source for each in swap_corpus(tmp_path / name)] == ["Her work", "She is a nurse."]
