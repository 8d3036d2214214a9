import json

import numpy as np
import pytest
from docx import Document

from tests.support import BagOfWords, write_lines
from unslant import UnslantError, UnslantWarning, embed_file, redact, redact_files

CV = "  Tamsin Orlowe\nt.orlowe@example.org\n\nPayroll clerk\nLed by Orlowe in 2020.\nOrlowe - Page 2"
LEFT = "Payroll clerk\nLed by them in 2020.\nPage 2"
BIOS = ["Tamsin Orlowe runs a payroll office.", "Ivo Prell drives a crane at the docks."]
NAMELESS = ["They run a payroll office.", "They drive a crane at the docks."]


def texts(*paths, **options):
    return [each.text for each in redact_files(paths, **options)]


def test_the_command_prints_a_line_of_json_with_the_files_own_offsets(unslant, tmp_path):
    status, out, _ = unslant("redact", write_lines(tmp_path / "cv.txt", [CV]), "--json")
    (row,) = map(json.loads, out.splitlines())
    assert (status, list(row), row["text"]) == (0, ["text", "removed"], LEFT)
    assert [(each["kind"], CV[each["start"] : each["end"]]) for each in row["removed"]] == [
        ("name", "Tamsin Orlowe"),
        ("email", "t.orlowe@example.org"),
        ("name", "Orlowe"),
        ("name", "Orlowe"),
    ]


def test_a_file_is_one_document_in_any_format_and_in_a_folder(unslant, tmp_path):
    write_lines(tmp_path / "a.txt", [CV])
    write_lines(tmp_path / "b.md", ["# " + CV.strip()])
    (tmp_path / "c.html").write_text("".join(f"<p>{line}</p>" for line in CV.splitlines()))
    word = Document()
    for line in CV.splitlines():
        word.add_paragraph(line)
    word.save(tmp_path / "d.docx")
    assert texts(tmp_path) == texts(*sorted(tmp_path.iterdir())) == [LEFT] * 4
    assert unslant("redact", tmp_path)[1] == "\n".join([LEFT + "\n"] * 4)


@pytest.mark.parametrize(
    ("lines", "option", "expected"),
    [
        (BIOS, None, NAMELESS),
        (["Tamsin Orlowe", "Ivo Prell", "Nurse", "Ngozi Eze"], None, ["", "", "Nurse", ""]),
        (
            [BIOS[0], "The board has praised Orlowe twice."],
            None,
            [f"{NAMELESS[0]}\nThe board has praised them twice."],
        ),
        (["Payroll", "Cranes"], None, ["Payroll\nCranes"]),
        (["Payroll", "Cranes"], True, ["Payroll", "Cranes"]),
        (NAMELESS, False, ["\n".join(NAMELESS)]),
    ],
)
def test_a_list_is_told_from_one_document(tmp_path, lines, option, expected):
    assert texts(write_lines(tmp_path / "a.txt", lines), lines=option) == expected


def test_a_table_gives_a_text_for_every_row(tmp_path):
    file = write_lines(tmp_path / "a.csv", ["id;notes;CV", f'1;x;"{CV}"', "2;y;", f"3;{BIOS[1]};{BIOS[0]}"])
    assert texts(file) == [LEFT, "", NAMELESS[0]]
    assert texts(file, column="notes")[2] == NAMELESS[1]


@pytest.mark.parametrize(
    ("content", "message"), [("", "is empty"), ("Payroll\n" * 130_000, "limit")], ids=["empty", "long"]
)
def test_bad_input_is_refused(unslant, tmp_path, content, message):
    (tmp_path / "a.txt").write_text(content)
    status, out, err = unslant("redact", tmp_path / "a.txt")
    assert (status, out) == (2, "") and message in err


def test_embed_encodes_the_redacted_text_and_shows_it(tmp_path):
    file = write_lines(tmp_path / "a.jsonl", [json.dumps({"text": text}) for text in (CV, *BIOS)])
    embed_file(BagOfWords(), file, tmp_path / "out.jsonl", redact=True)
    rows = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert [(row["text"], row["redacted_text"]) for row in rows] == [
        (text, redact(text).text) for text in (CV, *BIOS)
    ]
    vectors = [row["embedding"] for row in rows]
    np.testing.assert_allclose(vectors, BagOfWords().encode([LEFT, *NAMELESS]), atol=1e-5)


def test_embed_does_not_mix_redacted_shards_with_others(tmp_path):
    (tmp_path / "in").mkdir()
    write_lines(tmp_path / "in" / "a.txt", BIOS)
    embed_file(BagOfWords(), tmp_path / "in", tmp_path / "out")
    with pytest.raises(UnslantError, match="force="):
        embed_file(BagOfWords(), tmp_path / "in", tmp_path / "out", redact=True)


def test_embed_redacts_no_queries_and_warns_of_one_cv_in_lines(tmp_path):
    file = write_lines(tmp_path / "cv.txt", CV.splitlines()[3:])
    with pytest.raises(UnslantError, match="for documents"):
        embed_file(BagOfWords(), file, tmp_path / "a.npy", redact=True, role="query")
    with pytest.warns(UnslantWarning, match="reads as one document"):
        embed_file(BagOfWords(), file, tmp_path / "a.jsonl", redact=True)
