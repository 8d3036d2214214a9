import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.news.reading.support import paragraph, word_file, workbook
from unslant import UnslantError, UnslantWarning
from unslant.core.files.tables import is_table
from unslant.news.reading.rows import RewriteRow, SentenceRow, read_rewrites, read_sentences

A, B = "Ilde è morta, ieri. Era sola.", 'L’amica: "Aveva paura"; poi tace'
QA, QB = (f'"{text}"' for text in (A, B.replace('"', '""')))
CARD = {"victim": "Ilde Ferri", "status": "convicted"}


def texts(path, column=None):
    return [row.text for row in read_sentences(path, column)]


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


FORMS = [
    ("a.txt", f"{A}\n\n {B} \n"),
    ("-", f"{A}\r\n{B}"),
    ("a.csv", f"id,text\n1,{QA}\n2,{QB}\n"),
    ("-", f"id,text\n1,{QA}\n2,{QB}\n"),
    ("a.CSV", f"\ufeffID;FRASE ;Nota\r\n1;{A};\r\n;;\r\n2;{QB};1,5\r\n"),
    ("a.csv", f"Frasi;;\nMarzo 2024;;\n\nid;Titolo;Testo\n1;Dramma;{A}\n2;Giallo;{QB}\n"),
    ("a.csv", f"sep=;\nid;testo\n1;{A}\nid;testo\n2;{QB}\n"),
    ("a.csv", f"n,brano\n1,{QA}\n2,{QB}\n"),
    ("a.csv", f"1,{QA}\n2,{QB}\n"),
    ("a.csv", f"frase\n{A}\n{B}\n"),
    ("a.csv", f"{A}\n{B}\n"),
    ("a.csv", f"```csv\nfrase\n{A}\n{B}\n```\n"),
    ("a.tsv", f"sentence\tid\n{A}\t1\n{B}\n"),
    ("a.txt", f"id\tsentence\n1\t{A}\n2\t{B}\n".encode("utf-16")),
    ("a.jsonl", json_lines({"Text": A, "id": 1}, {"sentence": B})),
    ("-", json_lines({"text": A}, {"text": B})),
    ("a.jsonl", json_lines(A, B)),
    ("a.json", json.dumps([A, B], indent=1)),
    ("a.json", json.dumps({"version": 1, "rows": [{"frase": A}, {"frase": B}]})),
    ("a.xlsx", workbook(Foglio=[["Rassegna"], [], [None, "ID", "Frase"], [None, 1, A], [], [None, 2, B]])),
    ("a.xlsx", workbook(Marzo=[["text"], [A]], Nascosto=[["text"], ["No"]], Aprile=[["text"], [B]])),
    ("-", workbook(Foglio=[[A], [B]])),
]


@pytest.mark.parametrize(("name", "content"), FORMS, ids=[name for name, _ in FORMS])
def test_one_sentence_row_for_each_line_or_row(save, name, content):
    assert texts(save(name, content)) == [A, B]


def test_a_table_from_an_italian_excel(save):
    with pytest.warns(UnslantWarning, match="read as Windows-1252"):
        assert texts(save("a.csv", f"Id;Frase\r\n1;{A}\r\n2;{QB}\r\n".encode("cp1252"))) == [A, B]


@pytest.mark.parametrize(
    "lines",
    [
        ["Valdirosa, dramma", "Torto, giallo"],
        ["Il corpo, ieri", "Era sola"],
        ["[Valdirosa] Era sola", "Tace"],
        ['"Era sola"', '"Aveva paura", dice'],
        ["Era sola", "Era sola"],
        ["E ' stata uccisa , \x80\x99 ieri"],
    ],
)
def test_lines_that_look_like_a_table_stay_as_they_are(save, lines):
    assert texts(save("a.txt", "\n".join(lines))) == lines


def test_a_row_keeps_its_place_and_other_columns(save):
    assert list(read_sentences(save("a.csv", 'id,text\n\n7,"Era\nsola"\n8,Tace\n'))) == [
        SentenceRow("Era\nsola", "line 3", {"id": "7"}),
        SentenceRow("Tace", "line 5", {"id": "8"}),
    ]
    book = workbook(Marzo=[["id", "text"], [7, A]], Vuoto=[])
    assert list(read_sentences(save("a.xlsx", book))) == [SentenceRow(A, "sheet Marzo, row 2", {"id": 7})]


def test_an_article_gives_its_sentences(save):
    for name, content in [("a.md", A), ("a.html", f"<p>{A}"), ("a.docx", word_file(paragraph(A)))]:
        assert texts(save(name, content)) == ["Ilde è morta, ieri.", "Era sola."]


def test_a_column_by_name_or_number(save):
    assert texts(save("a.csv", f"text,Prima stesura\nTace,{QA}\n"), "prima_stesura") == [A]
    assert texts(save("a.csv", f"{QA},{QB}\n"), "2") == [B]
    with pytest.warns(UnslantWarning, match="no column 'frase', so all of its text is read"):
        assert texts(save("a.txt", A), "frase") == [A]


def test_what_is_left_out_is_told(save):
    with pytest.warns(UnslantWarning, match=r"skipped 1 row\(s\) with no text, the first at line 2"):
        assert texts(save("a.csv", "id,text\n1,\n2,Tace\n")) == ["Tace"]
    with pytest.warns(UnslantWarning, match="Frasi, and not Note"):
        assert texts(save("a.xlsx", workbook(Note=[["Raccolte a marzo."]], Frasi=[["frase"], [A]]))) == [A]


def test_is_table_goes_by_the_name():
    assert all(map(is_table, ["a.csv", "a.TSV", "a.jsonl.gz", "a.json", "a.xlsx"]))
    assert not any(map(is_table, ["a.txt", "a.md", "a.docx", "a.html", "-"]))


BAD_SENTENCES = [
    ("a.txt", "\n\n", "is empty"),
    ("a.csv", "id,text\n", "is empty"),
    ("a.csv", "id,text\n1,\n", "empty in every row"),
    ("a.csv", f"prima,dopo\n{QA},{QB}\n", "Its columns are: prima, dopo. Name one with `column=`"),
    ("a.csv", f"id,text\n1,Tace\n2,{A}\n", "line 3: 3 cells in a table of 2 columns"),
    ("a.csv", 'id,text\n1,"Tace\n2,Parla\n', "line 2: a quotation mark opens a cell"),
    ("a.jsonl", '{"text": "Tace"}\n{"text": \n', "line 2, column 10: not valid JSON"),
    ("a.txt", '// marzo\n{"text": "Tace"}\n', "line 1, column 1: not valid JSON"),
    ("a.jsonl", '{"text": "Tace"}\n3\n', "line 2: neither an object nor a text"),
    ("a.jsonl", '{"text": ["Tace"], "id": 1}', "line 1: 'text' is .*, not text"),
    ("a.xlsx", workbook(Frasi=[[A]])[:-30], "damaged or cut short"),
    ("a.xlsx", workbook(Frasi=[]), "is empty"),
    ("a.xls", b"\xd0\xcf\x11\xe0", "old Office file"),
    ("a.xls", "<html><table></table></html>", "a web page under a table's name"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD_SENTENCES, ids=[row[2] for row in BAD_SENTENCES])
def test_a_bad_table_of_sentences(save, name, content, message):
    with pytest.raises(UnslantError, match=f"{name}.*{message}"):
        texts(save(name, content))


REWRITES = [
    ("a.jsonl", json_lines({"source": A, "rewrite": B, "case": CARD})),
    ("-", json_lines({"Source": A, "Rewrite": B, "Case": CARD, "id": 3})),
    ("a.json", json.dumps({"source": A, "rewrite": B, "case": CARD}, indent=1)),
    ("a.tsv", f"source\trewrite\tcase\n{A}\t{B}\t{json.dumps(CARD)}\n"),
    ("a.csv", f"Prove\n\nCaso;Originale;Riscrittura;Victim;Status;Town\n12;{A};{QB};Ilde Ferri;convicted;\n"),
    ("a.xlsx", workbook(Prove=[["source", "rewrite", "case"], [A, B, json.dumps(CARD)]])),
]


@pytest.mark.parametrize(("name", "content"), REWRITES, ids=[name for name, _ in REWRITES])
def test_rewrites_with_their_cards(save, name, content):
    assert [(row.source, row.rewrite, row.case) for row in read_rewrites(save(name, content))] == [
        (A, B, CARD)
    ]


def test_every_row_of_rewrites_is_kept_and_the_card_is_optional(save):
    rows = json_lines({"source": A, "rewrite": "", "case": None}, {"source": A, "rewrite": B, "year": 2024})
    assert list(read_rewrites(save("a.jsonl", rows))) == [
        RewriteRow(A, "", None, "line 1"),
        RewriteRow(A, B, {"year": 2024}, "line 2"),
    ]


def test_an_empty_card_is_not_a_missing_one(save):
    (row,) = read_rewrites(save("a.jsonl", json_lines({"source": A, "rewrite": B, "case": {}})))
    assert row.case == {}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", A, "not a table of rewrites"),
        ("a.txt", "\n", "is empty"),
        ("a.csv", "source,rewrite\n", "has no rows"),
        ("a.csv", "source,nuova\nTace,Parla\n", "line 2: no column 'rewrite'.*among: source, nuova"),
        ("a.jsonl", '{"source": "Tace", "rewrite": null}', "line 1: 'rewrite' is null"),
        ("a.csv", "source,rewrite,case\nTace,Parla,12\n", "line 2: 'case' is not a case card"),
    ],
)
def test_a_bad_table_of_rewrites(save, name, content, message):
    with pytest.raises(UnslantError, match=f"{name}.*{message}"):
        list(read_rewrites(save(name, content)))


CELLS = st.text("aè’ ,;|\"'\n", max_size=12).map(lambda text: f"Ilde {text}".strip())


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_saves_is_read_back(save, pairs, delimiter):
    csv.writer(buffer := io.StringIO(), delimiter=delimiter).writerows([("source", "rewrite"), *pairs])
    assert [(row.source, row.rewrite) for row in read_rewrites(save("a.csv", buffer.getvalue()))] == pairs
