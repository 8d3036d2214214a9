import gzip
import io
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from tests.news.support import card
from tests.support import write_lines
from unslant import Case, UnslantError, UnslantWarning
from unslant.news.examples import (
    Labelled,
    Output,
    Pair,
    as_json_lines,
    read_labelled,
    read_outputs,
    read_pairs,
)

LOW, HIGH = "Anna è morta.", "Il marito ha ucciso Anna."
TEXTS = st.text('aè "\\{}[],;\t\n\x80\x85\x94\u2028😀', max_size=12).map(lambda text: f"Ilde {text}.")
IDS = st.sampled_from(["", "12", "007", "Ferri, 2021", "null"])
CARDS = st.sampled_from([Case(), Case(town="Valdirosa"), card(year="2021", minors="Tea, Nino")])


@pytest.mark.parametrize(
    ("read", "item"),
    [
        (read_labelled, st.builds(Labelled, TEXTS, st.booleans(), IDS, CARDS)),
        (read_pairs, st.builds(Pair, TEXTS, TEXTS, IDS, CARDS)),
        (read_outputs, st.builds(Output, TEXTS, TEXTS | st.just(""), st.just("rules"), IDS, CARDS)),
    ],
)
@given(drawn=st.data())
def test_what_is_written_reads_back_the_same(tmp_path_factory, read, item, drawn):
    items = drawn.draw(st.lists(item, min_size=1, max_size=2))
    text, file = as_json_lines(items), tmp_path_factory.getbasetemp() / "examples.jsonl"
    file.write_bytes(text.encode())
    assert read(file) == items
    assert len(text.splitlines()) == len(items)


@pytest.mark.parametrize(
    ("header", "cells", "case_id", "case"),
    [
        ("note", "", "", Case()),
        ("caso", "Bellandi", "Bellandi", Case()),
        ("case", "[2021] Bellandi", "[2021] Bellandi", Case()),
        ("case;Victim;accused by", "12;Anna;la Procura", "12", Case(victim="Anna", accused_by="la Procura")),
        ("event;case", '7;"{""town"": ""Valdirosa""}"', "7", Case(town="Valdirosa")),
        ("case;weapon", '"{""town"": ""Valdirosa""}";corda', "", Case(town="Valdirosa", weapon="corda")),
        ("case;year", "12.0;2021.0", "12", Case(year="2021")),
        ("case;victim", ";", "", Case()),
    ],
)
def test_a_case_is_a_name_or_a_card_or_columns(tmp_path, header, cells, case_id, case):
    file = write_lines(tmp_path / "pairs.csv", [f"Bassa;Alta;{header}", f"{LOW};{HIGH};{cells}"])
    assert read_pairs(file) == [Pair(LOW, HIGH, case_id, case)]


def test_a_workbook_has_numbers_where_names_were_typed(tmp_path):
    book = Workbook()
    book.active.append(["frase", "colpa", "caso", "year"])
    book.active.append([LOW, "Bassa", 12.0, 2021])
    book.save(tmp_path / "frasi.xlsx")
    assert read_labelled(tmp_path / "frasi.xlsx") == [Labelled(LOW, False, "12", Case(year="2021"))]


def test_a_table_of_pairs_is_known_by_its_header(tmp_path):
    (tmp_path / "pairs.txt").write_text(f"Low\tHigh\n{LOW}\t{HIGH}\n", encoding="utf-16")
    assert [(each.low, each.high) for each in read_pairs(tmp_path / "pairs.txt")] == [(LOW, HIGH)]


def test_a_file_names_its_system(tmp_path, monkeypatch):
    line = json.dumps({"source": LOW, "rewrite": ""}).encode()
    (tmp_path / "qwen2.5.jsonl.gz").write_bytes(gzip.compress(line))
    assert read_outputs(tmp_path / "qwen2.5.jsonl.gz") == [Output(LOW, "", "qwen2.5")]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(line)))
    assert read_outputs("-") == [Output(LOW, "", "standard input")]


def test_a_source_reads_the_same_whatever_its_rewrite_holds(tmp_path):
    source = "È morta l'\x80\x99altra sera."
    outputs = [Output(source, rewrite, "a") for rewrite in ("È morta.", "Lei Ã¨ morta.", "È \x93morta\x94.")]
    (tmp_path / "outputs.jsonl").write_text(as_json_lines(outputs), encoding="utf-8")
    assert read_outputs(tmp_path / "outputs.jsonl") == outputs


def test_a_doubtful_card_is_warned_of_once(tmp_path):
    file = write_lines(tmp_path / "pairs.csv", ["low;high;relationship", *[f"{LOW};{HIGH};husband"] * 3])
    with pytest.warns(UnslantWarning, match="line 2") as caught:
        assert len(read_pairs(file)) == 3
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("read", "row", "message"),
    [
        (read_labelled, {"text": LOW, "blame": "medium"}, "the blame is 'medium'. Write low or high"),
        (read_labelled, {"text": LOW}, "no column 'blame'"),
        (read_pairs, {"low": LOW, "high": " "}, "'high' is empty"),
        (read_pairs, {"low": LOW, "high": [HIGH]}, "not text"),
        (read_pairs, {"low": "a" * 3001, "high": HIGH}, "3,001 characters; the limit is 3,000"),
        (read_pairs, {"low": LOW, "high": HIGH, "case": "{victim: Anna}"}, "is not a case card"),
        (read_pairs, {"low": LOW, "high": HIGH, "case": ["Anna"]}, "is not a case card"),
        (read_outputs, {"source": LOW, "rewrite": HIGH, "status": "guilty"}, "unknown status 'guilty'"),
    ],
)
def test_a_bad_row_is_named(tmp_path, read, row, message):
    with pytest.raises(UnslantError, match=f"rows.jsonl, line 1: .*{message}"):
        read(write_lines(tmp_path / "rows.jsonl", [json.dumps(row)]))
