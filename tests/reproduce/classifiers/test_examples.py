import json

import pytest
from openpyxl import Workbook

from unslant import UnslantError, UnslantWarning
from unslant.reproduce.classifiers import examples
from unslant.reproduce.classifiers.examples import (
    Columns,
    Examples,
    apart_from,
    check_dev,
    classes_of,
    hold_out,
    read_examples,
    targets_of,
)

ROWS = [("A caffè, at last", "yes"), ('He said "no" twice', "no")]
CSV = 'text,label\n"A caffè, at last",yes\n"He said ""no"" twice",no\n'


def read(tmp_path, name, content, *arguments, **options):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_examples(tmp_path / name, *arguments, **options)


def labelled(labels, texts=None):
    return Examples("rows", tuple(texts or map(str, range(len(labels)))), tuple(labels))


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.csv", CSV.replace("\n", "\r\n").encode("cp1252")),
        ("a.csv", CSV.encode("utf-16")),
        ("a.csv", '\ufeffReviews;\n\n LABEL ;Sentence\nyes;A caffè, at last\n;\nno;"He said ""no"" twice"\n'),
        ("a.tsv", 'sentence\tlabel\nA caffè, at last\tyes\nHe said "no" twice\tno\n'),
        ("a.jsonl", "\n".join(json.dumps({"id": 1, "Text": text, "label": label}) for text, label in ROWS)),
    ],
    ids=["clean", "windows", "utf-16", "title", "tsv", "jsonl"],
)
def test_tables_read_alike_however_they_were_saved(tmp_path, name, content):
    found = read(tmp_path, name, content)
    assert list(zip(found.texts, found.labels, strict=True)) == ROWS


def test_a_workbook_of_pairs_with_named_columns(tmp_path):
    book = Workbook()
    for row in (["Left", "Right", "Same"], ["one", "two", 1], ["three", "four", 0]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    found = read_examples(tmp_path / "a.xlsx", Columns(("left", "right"), "same"))
    assert (found.texts, found.labels) == ((("one", "two"), ("three", "four")), ("1", "0"))


@pytest.mark.parametrize(
    ("task", "rows", "are_pairs", "is_cola"),
    [("SST-2", 872, False, False), ("CoLA", 1043, False, True), ("QNLI", 5463, True, False)],
)
def test_glues_own_files(data, task, rows, are_pairs, is_cola):
    found = read_examples(data / "glue" / task / "dev.tsv")
    assert (len(found), found.are_pairs, found.is_cola, len(set(found.labels))) == (
        rows,
        are_pairs,
        is_cola,
        2,
    )


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("", None, "has no row"),
        ("text,a,b\nfine words,1,2\n", None, "which column holds the labels.*`label=`"),
        ("id,label\n1,yes\n2,no\n", None, "which column holds the text"),
        (CSV, Columns(("body",)), "no column 'body'. Its columns are: text, label"),
    ],
)
def test_an_unclear_table_is_explained(tmp_path, content, columns, message):
    with pytest.raises(UnslantError, match=message):
        read(tmp_path, "a.csv", content, columns)


@pytest.mark.parametrize(
    "content",
    [
        "ab04\t1\t\tIt rains.\nab04\t0\t*\tRains it it.\n",
        "CoLA, saved;;;\nab04;1;;It rains.;\nab04;0;*;Rains it it.;\n",
        '"ab04","1","","It rains."\n"ab04","0","*","Rains it it."\n',
    ],
)
def test_cola_is_known_without_a_header(tmp_path, content):
    found = read(tmp_path, "train.tsv", content)
    assert (found.texts, found.labels, found.is_cola) == (("It rains.", "Rains it it."), ("1", "0"), True)


def test_a_table_of_colas_shape_keeps_its_own_header(tmp_path):
    assert not read(tmp_path, "a.csv", "id,label,note,text\na1,1,,It rains.\na2,0,,It snows.\n").is_cola


@pytest.mark.parametrize("missing", ["", "NaN", "#N/A"])
def test_a_row_without_its_label_is_skipped_aloud(tmp_path, missing):
    with pytest.warns(UnslantWarning, match="skipped 1 row.*line 4"):
        assert len(read(tmp_path, "a.csv", f"{CSV}Not yet judged,{missing}\n")) == 2


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "MAX_ROWS", 1)
    with pytest.raises(UnslantError, match="past the limit"):
        read(tmp_path, "a.csv", CSV)


def test_spellings_of_one_label_are_one_class():
    rows = labelled(["Yes", "yes", "Yes", "1", "1.0", "1", "1,0", "10"])
    assert classes_of(rows) == ("1", "10", "Yes")
    assert targets_of(rows, classes_of(rows)) == [2, 2, 2, 0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("labels", "message"), [("aaa", "only the label 'a'"), ("abcd", "4 different labels")]
)
def test_labels_that_are_no_classes_are_refused(labels, message):
    with pytest.raises(UnslantError, match=message):
        classes_of(labelled(labels))


def test_held_out_rows_have_each_class_and_share_no_text_with_training():
    rows = labelled(["a"] * 190 + ["b"] * 10, [str(at // 2) for at in range(200)])
    train, dev = hold_out(rows, 0)
    assert not set(train.texts) & set(dev.texts)
    assert (len(train), dev.labels.count("a"), dev.labels.count("b")) == (178, 20, 2)


def test_a_dev_file_that_does_not_suit_is_told():
    train = labelled("aabb")
    with pytest.raises(UnslantError, match="label 'c', which no training row has"):
        check_dev(train, labelled("c", ["new"]))
    with pytest.raises(UnslantError, match="holds pairs"):
        check_dev(train, labelled("a", [("one", "two")]))
    with pytest.warns(UnslantWarning, match="only one row .* 'Total'"):
        check_dev(labelled([*"aabb", "Total"]), labelled("a", ["new"]))


def test_a_row_that_is_reported_on_is_not_trained_on():
    train = labelled("aabb")
    with pytest.warns(UnslantWarning, match="1 row.* not trained on"):
        assert list(apart_from(train, train.rows([0])).texts) == list(train.texts[1:])
    with pytest.raises(UnslantError, match="every row"):
        apart_from(train, train)
