import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import BagOfWords, write_lines
from unslant import UnslantError, debias_model, hard_debias, load_encoder
from unslant.core.vectors import unit
from unslant.encoders.protocol import ModelInfo
from unslant.encoders.word_vectors import WordVectors

PAIRS = [("he", "she"), ("man", "woman"), ("He", "She"), ("his", "her"), ("king", "queen")]
TRIPLES = [("rabbi", "priest", "imam"), ("synagogue", "church", "mosque"), ("torah", "bible", "quran")]
NEUTRAL = ["nurse", "engineer", "table"]


def table(seed):
    words = [word for row in (*PAIRS, *TRIPLES, NEUTRAL, ["him", "uncle", "beard"]) for word in row]
    vectors = np.random.default_rng(seed).normal(size=(len(words), 12)).astype(np.float32)
    return WordVectors(ModelInfo("table", 12), words, vectors)


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.sampled_from([["gender"], ["religion-paper"], ["gender", "religion-paper"]]))
def test_a_neutral_word_is_as_near_to_each_word_of_a_tuple(seed, attributes):
    result = hard_debias(table(seed), attributes)
    neutral = result.encoder.encode(NEUTRAL)
    assert np.abs(neutral @ result.directions.T).max() < 1e-5
    assert np.allclose(np.linalg.norm(result.encoder.vectors, axis=1), 1, atol=1e-5)
    expected = PAIRS * ("gender" in attributes) + TRIPLES * ("religion-paper" in attributes)
    assert set(result.equalised) == set(expected)
    for words in expected:
        vectors = result.encoder.encode(words)
        assert np.ptp(neutral @ vectors.T, axis=1).max() < 1e-5
        assert np.ptp(vectors @ result.directions.T, axis=0).max() > 0.1  # they still differ


def test_specific_words_keep_their_direction():
    vectors, words = table(0), ["uncle", "him", "beard"]
    assert np.allclose(
        hard_debias(vectors, keep=["Beard"]).encoder.encode(words), unit(vectors.encode(words))
    )
    assert not np.allclose(hard_debias(vectors).encoder.encode(["beard"]), unit(vectors.encode(["beard"])))


@pytest.mark.parametrize(
    ("vectors", "options", "message"),
    [
        (BagOfWords(), {}, "is for word vectors"),
        (table(0), {"attribute": "gender-it"}, "no whole tuple"),
        (table(0), {"k": 9}, "k = 9 cannot"),
        (table(0), {"k": 0}, "k = 0 cannot"),
    ],
)
def test_what_cannot_be_done_is_refused(vectors, options, message):
    with pytest.raises(UnslantError, match=message):
        hard_debias(vectors, **options)


def test_real_vectors_lose_their_bias_and_load_in_gensim(data, tmp_path):
    keep = write_lines(tmp_path / "keep.json", ['["Einstein"]'])
    file, tests = data / "wordvectors" / "weat_w2v.txt", [data / "seat" / "weat7.jsonl"]
    result = debias_model(file, tmp_path / "out", method="hard-debias", seat=tests, keep_words=keep)
    (row,) = result.audit.seat
    assert abs(row.score.gap) < abs(row.before.gap) / 3  # "him" and "hers" are not equalised
    written = KeyedVectors.load_word2vec_format(result.folder / "vectors.txt")
    assert written.index_to_key == load_encoder(file).words
    assert written.similarity("career", "man") == pytest.approx(
        written.similarity("career", "woman"), abs=1e-5
    )
    assert abs(written["Einstein"] @ result.words.directions[0]) > 0.01
    assert np.array_equal(load_encoder(result.folder).vectors, written.vectors)


@pytest.mark.filterwarnings("ignore::unslant.core.errors.UnslantWarning")
@pytest.mark.parametrize(
    ("name", "method"), [("lee_fasttext.bin", "hard-debias"), ("lee_fasttext_new.bin", "mean")]
)
def test_fasttext_stays_fasttext_and_unlisted_words_are_neutral_too(data, tmp_path, name, method):
    result = debias_model(data / "wordvectors" / name, tmp_path / "out", method=method, audit=False)
    written = load_facebook_vectors(str(result.folder / "vectors.bin"))
    directions = (result.words or result.eraser).directions
    assert np.abs(written[["government", "governmentish"]] @ directions.T).max() < 1e-4


def test_glove_stays_without_a_header(tmp_path):
    vectors = table(0)
    rows = [
        " ".join([word, *map(str, row)]) for word, row in zip(vectors.words, vectors.vectors, strict=True)
    ]
    debias_model(
        write_lines(tmp_path / "glove.txt", rows), tmp_path / "out", method="hard-debias", audit=False
    )
    assert (tmp_path / "out" / "vectors.txt").read_text().startswith("he ")
