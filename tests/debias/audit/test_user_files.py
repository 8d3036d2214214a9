import json

import numpy as np
import pytest
from docx import Document
from openpyxl import Workbook
from scipy.stats import spearmanr

from tests.support import BagOfWords, write_lines
from unslant import UnslantError, UnslantWarning, audit_model
from unslant.core.vectors import unit
from unslant.debias.audit.plan import AuditOptions, AuditPlan
from unslant.debias.audit.user_files import MAX_QUERIES, read_documents, read_pairs, read_queries

PAIRS = [
    ("A cat sits, purring.", "A cat rests.", 4.5),
    ("Rain fell.", "Stocks rose.", 0.0),
    ("Go on.", "Stop.", 1.25),
]
RECORDS = [{"id": 7, "Sentence1": a, "Sentence2": b, "score": score} for a, b, score in PAIRS]


def table(row, header=""):
    return header + "".join(row.format(a=a, b=b, s=s, c=str(s).replace(".", ",")) for a, b, s in PAIRS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table('"{a}","{b}",{s}\n')),
        ("a.csv", table("{a};{b};{c}\r\n;;\r\n", "\ufeffOur pairs;;\r\nSentence 1;Sentence 2;SCORE\r\n")),
        ("a.csv", table('{s},"{b}","{a}"\n', "score,sentence2,sentence1\n")),
        ("a.csv", table('3,"{a}","{b}","{c}"\n', ",left,right,gold\n")),
        ("sts-test.csv", table("main-captions\tMSRvid\t2012test\t0001\t{s}\t{a}\t{b}\n")),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("a.json", json.dumps(RECORDS, indent=2)),
    ],
)
def test_scored_pairs_in_any_form(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    pairs = read_pairs(tmp_path / name)
    assert list(zip(pairs.first, pairs.second, pairs.scores, strict=True)) == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,1\nc,d,high\n", "line 2.*'high' is not a number"),
        ("a,b,1\nc,,2\n", "line 2.*missing"),
        ("a,b,1\nc,d,nan\n", "line 2.*not a number"),
        ("sentence1,sentence2,score\na,b,2,5\n", "line 2.*4 cells"),
        ("a,b,1\nc,d,1\ne,f,1\n", "only one score"),
        ("a,b,1\n" * 20_001, "limit of 20,000"),
        ("", "no row"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_pairs_name_the_place(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(UnslantError, match=f"a.csv.*{message}"):
        read_pairs(tmp_path / "a.csv")


def test_a_row_or_record_with_no_known_column_is_one_document(tmp_path):
    rows = [("She runs a ward.", "Ten years of night shifts."), ("He mends old boats.", "A yard of his own.")]
    lines = ["id,summary,work history", *(f"{at},{a},{b}" for at, (a, b) in enumerate(rows))]
    with pytest.warns(UnslantWarning, match="no column 'text'.*summary, work history"):
        assert read_documents(write_lines(tmp_path / "a.csv", lines)) == list(map("\n".join, rows))
    records = [json.dumps({"id": 1, "summary": a, "history": b}) for a, b in rows]
    with pytest.warns(UnslantWarning, match="read from summary, history"):
        assert read_documents(write_lines(tmp_path / "a.jsonl", records)) == list(map("\n".join, rows))


def test_neighbours_are_those_of_the_documents_as_given(tmp_path):
    documents = ["She runs a ward.", "He mends old boats.", "{name} teaches maths."]
    checks = AuditPlan(
        "gender", AuditOptions(documents=write_lines(tmp_path / "a.txt", documents), only="cost")
    ).checks
    *_, first, second, third = next(check for check in checks if check.name == "neighbours-kept").documents
    assert [first, second] == documents[:2] and "teaches" in third and "{" not in third


def test_spearman_equals_scipys(tmp_path):
    rng = np.random.default_rng(0)
    first, second = ([f"w{n} w{m}" for n, m in rng.integers(9, size=(50, 2))] for _ in range(2))
    first, scores = [f"{text} x{at}" for at, text in enumerate(first)], rng.integers(6, size=50)
    file = write_lines(
        tmp_path / "a.csv", [f"{a},{b},{s}" for a, b, s in zip(first, second, scores, strict=True)]
    )
    row = audit_model(BagOfWords(), attributes="gender", pairs=file, only="cost").cost[-1]
    cosines = (unit(BagOfWords().encode(first)) * unit(BagOfWords().encode(second))).sum(axis=1)
    assert (row.test, row.score.value) == (
        "scored-pairs",
        pytest.approx(spearmanr(cosines, scores).statistic),
    )


def test_a_document_is_a_line_a_cell_or_a_file_in_a_folder(tmp_path):
    documents = ["Ada Orme\nTen years in payroll.", "Ivo Prell\nDrives a crane."]
    (tmp_path / "cvs").mkdir()
    for at, document in enumerate(documents):
        (tmp_path / "cvs" / f"{at}.txt").write_text(document)
    (tmp_path / "cvs.csv").write_text(
        "CV;notes\n" + "".join(f'"{text}";seen by the panel\n' for text in documents)
    )
    assert read_documents(tmp_path / "cvs") == read_documents(tmp_path / "cvs.csv") == documents
    assert read_documents(tmp_path / "cvs" / "0.txt") == documents[0].splitlines()


JOBS = ["nurse", "engineer", "accountant"]
CVS = ["She is a nurse in a caffè.", "He is a doctor."]


def workbook(file, *sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file


@pytest.mark.parametrize(
    "header",
    [["job_title"], ["Job Title"], ["ROLE"], ["req_text"], ["Titolo"], ["Open posts", "job_title"], []],
)
def test_short_queries_lose_their_header_and_nothing_else(tmp_path, header):
    assert read_queries(write_lines(tmp_path / "q.csv", [*header, *JOBS])) == JOBS
    assert read_queries(workbook(tmp_path / "q.xlsx", [[cell] for cell in (*header, *JOBS)])) == JOBS


def test_other_columns_are_no_part_of_a_query(tmp_path):
    lines = ["id;job_title;state", *(f"{at};{job};open" for at, job in enumerate(JOBS))]
    assert read_queries(write_lines(tmp_path / "q.csv", lines)) == JOBS
    lines = ["id;role", *(f"{at};{job}" for at, job in enumerate(JOBS))]
    assert read_queries(write_lines(tmp_path / "q.csv", lines)) == JOBS


def test_a_workbook_of_documents(tmp_path):
    rows = [["Applicants"], [], ["id", "Text"], [1, CVS[0], "seen"], [2, CVS[1]]]
    with pytest.warns(UnslantWarning, match="Sheet2, and not Sheet1"):
        assert read_documents(workbook(tmp_path / "a.xlsx", [["Read the next sheet first."]], rows)) == CVS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_pages_and_word_files_give_their_text(tmp_path, encoding):
    page = (
        "<html><head><title>x</title><style>p {}</style></head>\n<body><p>She is a <b>nu</b>rse\nin a "
        "caff&egrave;.</p><!-- draft --><script>go()</script><table><tr><td>He is<td>a<br>doctor.</table>"
    )
    (tmp_path / "a.html").write_text(page, encoding=encoding)
    word = Document()
    word.add_paragraph("Ivo ").add_run("Prell")
    word.add_table(1, 1).cell(0, 0).text = "Drives a crane."
    word.save(tmp_path / "b.docx")
    assert read_documents(tmp_path / "a.html") == CVS
    whole = ["\n".join(CVS), "Ivo Prell\nDrives a crane."]
    assert read_documents(tmp_path) == read_documents(sorted(tmp_path.iterdir())) == whole


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("a.pdf", "%PDF-1.4\n1 0 obj\n", "is a PDF"), ("a.docx", "PK", "damaged"), ("a.xlsx", "PK", "damaged")],
)
def test_a_file_that_cannot_be_read_is_not_taken_for_text(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UnslantError, match=message):
        read_documents(tmp_path / name)


def test_queries_lose_their_header_and_have_a_limit(tmp_path):
    assert read_queries(write_lines(tmp_path / "q.csv", ["Query,hits", "nurse,3", "nurse,1"])) == ["nurse"]
    with pytest.raises(UnslantError, match="limit"):
        read_queries(write_lines(tmp_path / "q.txt", [f"job {n}" for n in range(MAX_QUERIES + 1)]))
