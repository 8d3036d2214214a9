import pytest

from tests.news.rewriters.seq2seq import toy
from tests.news.support import card, requests
from unslant import Case
from unslant.italian.tokens import keys
from unslant.news import corpus
from unslant.news.examples import read_labelled
from unslant.news.rewriters.seq2seq.engine import Layout, ordinary, publishable, tokenised
from unslant.news.rewriters.seq2seq.training import read_split
from unslant.news.scene import Sentence

FACTS = "Anna Bellandi, Marco Terzi, ex marito, pistola, Valdirosa, casa"


@pytest.mark.parametrize(
    ("layout", "source"),
    [
        (Layout(), "Valdirosa, uccisa."),
        (Layout(prefix="riscrivi:"), "riscrivi: Valdirosa, uccisa."),
        (Layout("src-meta"), f"Valdirosa, uccisa. — {FACTS}"),
        (Layout("meta-src"), f"{FACTS}. Valdirosa, uccisa."),
        (
            Layout("meta-src", as_authors=True),
            "Anna Bellandi, Marco Terzi, ex coniuge, arma da fuoco, Valdirosa, casa. Valdirosa , uccisa .",
        ),
    ],
)
def test_what_a_model_reads(layout, source):
    assert layout.source("Valdirosa,  uccisa .", card(relationship="l'ex marito", weapon="pistola")) == source


@pytest.mark.parametrize(
    ("changes", "people"),
    [
        ({"status": "accused"}, "Anna Bellandi, Marco Terzi, marito"),
        ({"status": "unknown"}, "Anna Bellandi, non rilevato, non rilevato"),
        ({"minors": "Marco"}, "Anna Bellandi, non rilevato, marito"),
        ({"victim": "Anna, Ilde, Tosca", "minors": "Ilde"}, "Anna e Tosca, Marco Terzi, marito"),
    ],
)
def test_a_model_is_not_shown_whom_it_may_not_name(changes, people):
    assert (
        Layout().facts(publishable(requests([Sentence("Piove.")], card(**changes))[0].scene))
        == f"{people}, coltello, Valdirosa, casa"
    )


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        (
            "E ' stata uccisa dall \x80\x99’ ex , ieri ( alle 9.30 ) .",
            "E' stata uccisa dall’ex, ieri (alle 9.30).",
        ),
        ("`` È\x88 un po ' tardi '' , ha detto", "“È un po' tardi”, ha detto"),
        ("« Basta » : negli anni '90 - a Valdirosa", "«Basta»: negli anni '90 - a Valdirosa"),
        ("Perche' lo ha fatto? L'uomo tace.", "Perche' lo ha fatto? L'uomo tace."),
    ],
)
def test_spacing_goes_both_ways(text, typed):
    assert ordinary(text) == ordinary(tokenised(typed)) == typed


def test_a_table_is_split_by_case(table):
    split = read_split(table, None, seed=0)
    assert 0 < len(split.held_out) <= 10
    assert not {each.case_id for each in split.train} & {each.case_id for each in split.held_out}
    assert not {each.text for each in split.train} & {each.text for each in split.held_out}
    assert split == read_split(table, None, seed=0) != read_split(table, None, seed=1)


def test_a_folder_of_pairs_brings_its_own_test_cases(tmp_path):
    toy.write_corpus(tmp_path / "train.jsonl", size=200)
    toy.write_corpus(tmp_path / "test.jsonl", size=3)
    split = read_split(tmp_path, None, seed=0)
    assert split.held_out == read_labelled(tmp_path / "test.jsonl")
    assert not {each.case_id for each in split.train} & {each.case_id for each in split.held_out}


@pytest.mark.slow
def test_the_rated_cases_are_held_out_of_the_authors_data(data):
    split = read_split(data, None, seed=0)
    trained, held_out = ({each.case_id for each in part} for part in (split.train, split.held_out))
    assert {"517", "524", "587", "620", "705"} < held_out
    assert not trained & held_out
    texts = {keys(each.text) for each in split.train}
    assert not texts & set(map(keys, corpus.read_rated_sources(data)))
    assert len(split.train) > 6000
    assert all(each.case != Case() and " ," not in each.text for each in split.train)
