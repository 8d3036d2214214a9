import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from tests.news.study.pairs.support import (
    ALONE,
    CARD,
    GARAGE,
    KITCHEN,
    PAIRS,
    TRIAL,
    correct,
    never,
    pairs_of,
    save_as_italian_csv,
    sentences,
    texts,
)
from tests.support import write_lines
from unslant import UnslantError, UnslantWarning

FIXTURE = Path(__file__).parents[3] / "fixtures" / "pairs-v1.xlsx"
CROSSED = (KITCHEN[0], TRIAL[1])
PIECES = st.sampled_from(
    [*"=+-@\"';,«è😀 \t\n\r\x01\x1b\x80\x85\x92\ufffe", "#N/A", "_x0008_", "&amp;", "1/2"]
)


@pytest.fixture
def read_back(tmp_path):
    return lambda file, **settings: pairs_of(file, tmp_path / "again", scorer=never, force=True, **settings)


def contents(result):
    return [(set(part.sentences), set(part.pairs)) for part in (result.train, result.test)]


def test_it_is_ready_for_a_person(made):
    sheet = load_workbook(made.spreadsheet).active
    rows = [tuple(row[1:4]) for row in sheet.iter_rows(values_only=True)]
    assert rows[0] == ("low", "high", "same facts")
    assert {(*KITCHEN, "yes"), (*CROSSED, "no"), (ALONE, None, None)} < set(rows)
    assert (sheet.freeze_panes, sheet["B2"].alignment.wrap_text) == ("B2", True)
    choices = {str(rule.sqref)[0]: rule.formula1 for rule in sheet.data_validations.dataValidation}
    assert (choices["D"], choices["E"]) == ('"yes,no"', '"low,high,omit"')


def test_untouched_it_gives_the_same_as_a_workbook_or_as_csv(made, read_back, tmp_path):
    assert contents(read_back(made.spreadsheet)) == contents(made)
    saved = save_as_italian_csv(made.spreadsheet, tmp_path / "pairs.csv")
    with pytest.warns(UnslantWarning, match="Windows-1252"):
        again = read_back(saved)
    assert contents(again) == contents(made)
    first, second = (list(load_workbook(result.spreadsheet).active.values) for result in (made, again))
    assert first == second  # with the scores, similarities and articles


@settings(max_examples=15)
@given(st.lists(st.lists(PIECES, max_size=4).map("".join), min_size=3, max_size=3))
def test_any_text_stays_text_through_both_round_trips(tmp_path_factory, oddities):
    folder, (low, high, case) = tmp_path_factory.mktemp("odd"), oddities
    rows = [(f"{low}Ilde è morta{high}", "low"), (f"{high}Nino ha ucciso{low}", "high")]
    lines = [json.dumps({"text": text, "blame": blame, "case": f"{case}7"}) for text, blame in rows]
    made = pairs_of(write_lines(folder / "frasi.jsonl", lines), folder / "made", threshold=0, test_share=0)
    assert {cell.data_type for cell in load_workbook(made.spreadsheet).active[2][:3]} == {"s"}
    for file in (made.spreadsheet, save_as_italian_csv(made.spreadsheet, folder / "made/a.csv", "utf-8-sig")):
        assert contents(pairs_of(file, made.folder, force=True, test_share=0)) == contents(made)


def test_answers_new_pairs_cards_and_notes_are_read(made, read_back):
    file, added = made.spreadsheet, ("Per Tosca non c'è stato nulla da fare.", GARAGE[1])
    correct(file, KITCHEN, same_facts="No", note="un altro giorno")
    correct(file, CROSSED, same_facts="Si\u0300.", town="Valdirosa")
    correct(file, added, case="007", same_facts=True)
    again = read_back(file)
    assert texts(again) == {CROSSED, TRIAL, GARAGE, added}
    assert {pair.case.town for pair in again.pairs if pair.case.victim == CARD.victim} == {"Valdirosa"}
    assert "un altro giorno" in [cell.value for cell in load_workbook(again.spreadsheet).active["G"]]
    assert (again.train.cases, again.test.cases) == (made.train.cases, made.test.cases)


def test_a_label_corrected_in_one_row_holds_in_all(made, read_back):
    again = read_back(correct(made.spreadsheet, CROSSED, low_blame="high"))
    assert (texts(again), again.left_out) == ({TRIAL, GARAGE}, {"pairs_with_one_label": 1})
    assert sentences(again)[KITCHEN[0]].is_high


def test_a_pair_may_be_turned_round_and_a_sentence_omitted(made, read_back):
    correct(made.spreadsheet, GARAGE, low_blame="alta", high_blame="bassa")
    again = read_back(correct(made.spreadsheet, CROSSED, high_blame="omit"))
    assert texts(again) == {KITCHEN, GARAGE[::-1]}
    assert TRIAL[1] not in sentences(again)


def test_an_open_answer_is_no_pair(made, read_back):
    with pytest.warns(UnslantWarning, match="1 pair.s. have neither yes nor no, the first at row"):
        assert texts(read_back(correct(made.spreadsheet, TRIAL, same_facts=None))) == {KITCHEN, GARAGE}


def test_its_split_stays_unless_a_new_one_is_asked_for(made, read_back):
    correct(made.spreadsheet, (ALONE, None), split="test")
    assert read_back(made.spreadsheet).test.cases == (*made.test.cases, "Lido")
    assert read_back(made.spreadsheet, test_share=0).test.cases == ()


@pytest.mark.parametrize(
    ("pair", "changes", "message"),
    [
        (KITCHEN, {"same_facts": "forse"}, "'same facts' is 'forse'. Write yes or no"),
        (KITCHEN, {"low_blame": "medium"}, "'low blame' is 'medium'"),
        (KITCHEN, {"similarity": "#REF!"}, "'similarity' is '#REF!', not a number"),
        (KITCHEN, {"split": "test"}, "case 'Ferri' is in both train and test"),
        (KITCHEN, {"status": "convicted"}, "Make it the same in all the rows"),
        (KITCHEN, {"case": None}, "the case has no name"),
        (CROSSED, {"high": KITCHEN[1]}, "gives this pair the other answer"),
        ((GARAGE[1], None), {"case": "007"}, r"is low at row \d+ and high at row \d+"),
        (("low", "high"), {"same_facts": "mine"}, "no column 'same facts'"),
    ],
)
def test_a_slip_is_named(made, read_back, pair, changes, message):
    with pytest.raises(UnslantError, match=f"pairs.xlsx.*{message}"):
        read_back(correct(made.spreadsheet, pair, **changes))


def test_relabel_does_not_undo_corrections(made, read_back):
    with pytest.raises(UnslantError, match="`relabel=True` would undo"):
        read_back(made.spreadsheet, relabel=True)


def test_any_table_of_pairs_can_be_split_again(made, read_back):
    assert set(read_back(made.folder / "pairs.jsonl").pairs) == set(made.pairs)


def test_the_first_format_still_reads(read_back):
    result = read_back(FIXTURE)
    assert (texts(result), result.test.cases) == (PAIRS, ("007",))
    assert (sentences(result)[TRIAL[0]].case, sentences(result)[ALONE].is_high) == (CARD, False)
