"""Tables that name their systems: the authors', and any like them."""

import pytest

from tests.news.study.analysis.support import HEADER, KEY, means
from tests.news.study.support import write_csv
from unslant import UnslantError, UnslantWarning, analyze_answers
from unslant.news.study.analysis.estimates import PAPER_NAMES, paper_name

TABLE_3 = {
    "base": (2.14, 7.72, 3.34),
    "src-meta": (2.50, 6.78, 3.65),
    "meta-src": (4.50, 3.62, 4.01),
    "na-zero": (2.77, 6.52, 3.89),
    "na-few": (2.08, 8.17, 3.31),
    "iter-1": (3.57, 7.97, 4.93),  # the paper misprints 4.98
    "iter-2": (3.84, 6.60, 4.85),
    "examples for iter-1": (5.20, 6.93, 5.94),
    "examples for iter-2": (3.87, 5.27, 4.46),
}


def test_the_authors_files_give_table_3_apart_and_together(data):
    folder = data / "rpt/output/questionnaire"
    files = [folder / f"responses.processed.{name}.csv" for name in ("group_1", "fewshot")]
    main, examples, both = analyze_answers(files[0]), analyze_answers(files[1]), analyze_answers(files)
    assert both.systems == main.systems + examples.systems
    assert both.differences == main.differences and len(both.raters) == 7
    assert [system.system for system in both.systems] == list(TABLE_3)
    for system in both.systems:
        found = system.perspective, system.similarity, system.harmonic_mean
        assert found == pytest.approx(TABLE_3[system.system], abs=0.0051)
        assert system.harmonic_mean_interval[0] < system.harmonic_mean < system.harmonic_mean_interval[1]
    assert (main.systems[0].label, main.systems[0].blocks) == ("mbart_unsupervised.txt", 50)
    for question, reported in (("perspective", (0.3, 0.6)), ("similarity", (0.4, 0.6))):
        found = main.correlations(question)
        assert (round(min(found), 1), round(max(found), 1)) == reported
    assert max(pair.p_value for pair in main.agreement) < 0.0001


def test_paper_names():
    assert list(PAPER_NAMES.values()) == list(TABLE_3)[:7]
    labels = ["gpt3_CFSLH-B_hum_eval.predictions.txt", "gpt3_CFSLH", "mbart_unsupervised.v2", "mine.txt"]
    assert list(map(paper_name, labels)) == ["iter-2", "iter-1", "mbart_unsupervised.v2", "mine.txt"]


def test_a_sheet_for_each_rater_in_italian_with_a_column_for_each_question(tmp_path):
    top = [["Valutazioni"], ["Blocco", "Sistema", "Colpa", "Somiglianza"]]
    ada = write_csv(tmp_path / "ada.csv", [*top, [1, "a", "7,5", 4], [2, "a", "n/a", 6]], delimiter=";")
    bea = write_csv(tmp_path / "bea.csv", [*top, [1, "a", "0,5", ""], [1, "b", 3, ""]], delimiter=";")
    analysis = analyze_answers([ada, bea])
    assert means(analysis) == {"a": (4, 5), "b": (3, None)} and analysis.raters == {"ada": 3, "bea": 2}
    assert any("without a harmonic mean: b" in note for note in analysis.notes)


def test_a_name_or_a_sentence_typed_in_two_ways_is_one(tmp_path):
    rows = [
        ("block", "rater", "system", "sentence", "perspective", "similarity"),
        (1, "Niccolò", "rules", "L'uomo è fuggito.", 1, 2),
        ("1.0", "Ada", "Rules", "L’uomo  è fuggito", "3.0E+00", 4),
        (2, "niccolo\u0300.", "rules", "Lui tace.", 5, 6),
    ]
    with pytest.warns(UnslantWarning, match="is read as"):
        analysis = analyze_answers(write_csv(tmp_path / "t.csv", rows))
    assert means(analysis) == {"rules": (3, 4)} and analysis.raters == {"Niccolò": 4, "Ada": 2}
    assert [pair.sentences for pair in analysis.agreement] == [1, 1] and len(analysis.warnings) == 2


def test_a_table_for_each_system_is_one_study(tmp_path):
    cells = [
        (block, rater, asked) for block in (1, 2) for rater in (1, 2) for asked in ("blame", "similarity")
    ]
    files = [
        write_csv(tmp_path / f"{name}.csv", [HEADER, *((*at, name, asked, score) for *at, asked in cells)])
        for name, score in (("a", 2), ("b", 5))
    ]
    analysis = analyze_answers(files)
    assert list(analysis.raters) == ["1", "2"]
    assert [(pair.system, pair.difference, pair.blocks) for pair in analysis.differences] == [("b", 3, 2)]


def test_a_table_given_twice_counts_once_and_needs_no_key(tmp_path):
    rows = [HEADER, (1, 1, "a", "perspective", 3), (1, 1, "a", "similarity", 0)]
    files = [write_csv(tmp_path / name, rows) for name in ("t.csv", "t (1).csv")]
    with pytest.warns(UnslantWarning):
        analysis = analyze_answers(files, KEY)
    assert analysis.raters == {"1": 2} and means(analysis) == {"a": (3, 0)}
    assert "2 score(s) repeat" in analysis.warnings[0] and "is not used" in analysis.warnings[1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        *(
            ((2, 1, "a", "blame", bad), "column score: .* not a score")
            for bad in (-1, 10.5, "7-8", "inf", "7/5")
        ),
        ((2, 1, "a", "fluency", 3), "the category is 'fluency'"),
        ((2, "", "a", "blame", 3), "'rater' is empty"),
        ((1, 1, "a", "blame", 4), "gives 4 .* that got 3 at .*line 2"),
    ],
)
def test_bad_rows(tmp_path, row, message):
    with pytest.raises(UnslantError, match=rf"t\.csv, line 3.*{message}"):
        analyze_answers(write_csv(tmp_path / "t.csv", [HEADER, (1, 1, "a", "blame", 3), row]))


@pytest.mark.parametrize("column", ["block", "system", "category", "score"])
def test_a_missing_column(tmp_path, column):
    header = [name.replace(column, "other") for name in HEADER]
    with pytest.raises(UnslantError, match=f"no column '{column}'"):
        analyze_answers(write_csv(tmp_path / "t.csv", [header, (1, 1, "a", "blame", 3)]))
