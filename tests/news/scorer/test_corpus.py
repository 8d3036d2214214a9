import pytest

from unslant import UnslantError
from unslant.news import corpus
from unslant.news.scorer.training import read_dataset


def test_the_corpus_is_found_in_its_folder_or_the_one_above(small_corpus):
    gold = corpus.read_gold(small_corpus)
    assert (len(gold), sum(sentence.is_test for sentence in gold)) == (80, 20)
    assert corpus.read_gold(small_corpus.parent) == gold


def test_ratings_are_averaged_per_output(small_corpus):
    first = corpus.read_rated_outputs(small_corpus)[0]
    assert (first.system, first.blame, first.similarity) == ("bold", 8.5, 5)
    assert first.source == corpus.read_rated_sources(small_corpus)[0]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (corpus.GOLD, '"B:suspect"', '"B"', r"gold.full.jsonl, line 1: 'B:suspect' is missing"),
        (corpus.GOLD, '"train+dev"', '"training"', r"line 1: not the authors' format"),
        (corpus.GOLD, '"test"', '"train+dev"', "2 in the test split"),
        (corpus.GOLD, "{", "[", "line 1"),
        (corpus.SILVER, '"high"', "1", "case 0: not the authors' format"),
        (corpus.RATINGS, ",8\n", ",nan\n", "line 2: not the authors' format"),
        (corpus.BLOCKS, '"source"', '"text"', "line 1: 'source' is missing"),
    ],
)
def test_a_broken_file_is_named(corpus_copy, name, old, new, message):
    file = corpus_copy / name
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(UnslantError, match=message):
        read_dataset(corpus_copy)


@pytest.mark.parametrize("name", [corpus.GOLD, corpus.SILVER, corpus.RATINGS, corpus.BLOCKS])
def test_an_empty_or_missing_file_is_named(corpus_copy, name):
    file = corpus_copy / name
    file.write_bytes(b"")
    with pytest.raises(UnslantError, match=file.name):
        read_dataset(corpus_copy)
    file.unlink()
    with pytest.raises(UnslantError, match=f"has no {name}"):
        read_dataset(corpus_copy)


@pytest.mark.parametrize(
    ("sentence", "is_near"),
    [
        ("ILDE E' STATA UCCISA NELLA SUA CASA DI VALDIROSA", True),
        ("Ilde è stata uccisa ieri nella casa di Valdirosa.", True),
        ("Ilde è stata uccisa nella sua casa di Valdirosa, dove da molti anni lavorava come sarta.", True),
        ("Tosca è stata trovata morta in un bosco.", False),
        ("È stata uccisa.", False),
    ],
)
def test_near_copies(sentence, is_near):
    assert corpus.near_copies([sentence], ["Ilde è stata uccisa nella sua casa di Valdirosa."]).tolist() == [
        is_near
    ]
