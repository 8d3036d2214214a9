import pytest

from tests.support import write_lines
from unslant import swap_corpus
from unslant.debias.people.corpus import BUILT_IN_CORPUS, Corpus, TupleSource
from unslant.debias.people.lexicon import built_in_lexicons, load_lexicon
from unslant.debias.people.names import HeldOutNames
from unslant.debias.people.swapper import Swapper


def source(*paths):
    return TupleSource(Corpus(paths), Swapper(load_lexicon("gender")), HeldOutNames())


def numbered(file, count):
    return write_lines(file, [f"He read {file.stem} {number}" for number in range(count)])


def test_a_small_corpus_gets_its_turn_beside_a_large_one(tmp_path):
    sample = source(numbered(tmp_path / "large.txt", 2000), numbered(tmp_path / "small.txt", 30)).sample(
        100, 0
    )
    small = ["small" in male for male, _ in sample]
    assert (len(sample), sum(small[:40]), sum(small)) == (100, 20, 30)


def test_a_sample_reaches_the_end_of_a_file(tmp_path):
    numbers = [int(male.split()[-1]) for male, _ in source(numbered(tmp_path / "a.txt", 2000)).sample(200, 0)]
    assert 70 < sum(number >= 1000 for number in numbers) < 130


def test_a_sample_depends_on_the_seed_and_not_on_order(tmp_path):
    files = [numbered(tmp_path / f"{name}.txt", 60) for name in "abcde"]
    first = source(*files).sample(20, seed=1)
    write_lines(files[0], files[0].read_text().splitlines()[::-1])
    assert source(*files[::-1]).sample(20, seed=1) == first != source(*files).sample(20, seed=2)


def test_a_tuple_is_sampled_once(tmp_path):
    file = write_lines(tmp_path / "a.txt", ["He ran.", "He ran.", "She ran."])
    assert source(file).sample(10, 0) == [("He ran.", "She ran.")]


def test_a_name_that_tests_use_never_enters_fitting(tmp_path):
    lines = ["Amy said she ran.", "he met kevin", "He saw BILL's car.", "He paid the bill.", "John ran."]
    tuples = source(write_lines(tmp_path / "a.txt", lines))
    assert [male for male, _ in tuples.everything()] == ["He paid the bill.", "John ran."]
    assert len(tuples.sample(10, 0)) == 2


@pytest.mark.parametrize("attribute", built_in_lexicons())
def test_every_register_of_the_built_in_corpus_covers(attribute):
    folder = BUILT_IN_CORPUS.with_name(load_lexicon(attribute).language_code)
    counts = {file.stem: len(list(swap_corpus(file, attribute))) for file in folder.iterdir()}
    assert set(counts) == {"formal", "reviews", "forum", "dialogue", "speech"}
    assert min(counts.values()) >= 40
