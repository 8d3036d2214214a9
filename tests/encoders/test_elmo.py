import json
import shutil

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unslant import Eraser, UnslantError, UnslantWarning, audit_model, debias_model, load_encoder
from unslant.encoders.word_vectors import split_words


@pytest.fixture(scope="module")
def elmo(data):
    return load_encoder(data / "elmo")


@pytest.fixture(scope="module")
def sentences(data):
    return json.loads((data / "elmo" / "sentences.json").read_text())


def stored(data, file, key):
    with h5py.File(data / "elmo" / f"{file}.hdf5") as arrays:
        return arrays[key][...]


def test_words_match_tensorflow(elmo, data):
    words = (data / "elmo" / "vocab_test.txt").read_text().split()
    expected = stored(data, "elmo_token_embeddings", "embedding")
    assert np.abs(elmo.network.words(words).numpy() - expected).max() < 1e-5


def test_the_top_layer_matches_tensorflow_in_a_padded_batch(elmo, data, sentences):
    """Only each list's first sentence starts from zeros in the reference."""
    found = elmo.network.layers([listed[0].split() for listed in sentences])
    for at, layers in enumerate(found):
        expected = np.hstack(stored(data, f"lm_embeddings_{at}", "0"))
        assert np.abs(layers[2].numpy() - expected).max() < 1e-5


def test_it_says_what_it_cuts(elmo):
    with pytest.warns(UnslantWarning, match="1 of 2 texts was cut, by 50% in all.* 512 words"):
        elmo.encode(["(it’s) " * 128, "(it’s) " * 256])


def test_a_vector_is_the_mean_over_time_of_the_sum_of_the_layers(elmo, sentences):
    words = sentences[0][0].split()
    layers = elmo.network.layers([words])[0].numpy()
    assert layers.shape == (3, len(words), 32)
    assert np.allclose(layers[0], np.tile(elmo.network.words(words).numpy(), 2), atol=1e-5)
    assert np.allclose(elmo.encode([sentences[0][0]])[0], layers.sum(axis=0).mean(axis=0), atol=1e-5)


def test_a_vector_does_not_depend_on_other_sentences(elmo, sentences):
    texts = [*sentences[0], "", "x" * 200, "Perché no? 😀"]
    together = elmo.encode(texts)
    assert np.allclose(together, np.vstack([elmo.encode([text]) for text in texts[::-1]])[::-1], atol=1e-4)
    assert not together[10].any()


def test_text_that_is_already_split_stays_so(sentences):
    assert [text for listed in sentences for text in listed if split_words(text) != text.split()] == []


def test_punctuation_and_clitics_are_split_off():
    assert split_words('Dr. Orlin’s team (of 3.5) said: "Don\'t go."') == [
        *("Dr.", "Orlin", "'s", "team", "(", "of", "3.5", ")", "said", ":", '"', "Don", "'t", "go", ".", '"')
    ]


@given(st.text(alphabet="ab's.,\"( \n", max_size=30))
def test_splitting_loses_no_character(text):
    assert "".join(split_words(text)) == "".join(text.split())


@pytest.fixture
def published(data, tmp_path):
    """Under the names that the full model has."""
    folder = tmp_path / "elmo"
    folder.mkdir()
    shutil.copyfile(data / "elmo" / "options.json", folder / "elmo_2x64_options.json")
    shutil.copyfile(data / "elmo" / "lm_weights.hdf5", folder / "elmo_2x64_weights.hdf5")
    return folder


def test_the_published_names_load(published, elmo):
    assert load_encoder(published).info.weights == elmo.info.weights


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("elmo_2x64_weights.hdf5", lambda data: data[:5000], "damaged"),
        ("elmo_2x64_weights.hdf5", None, "needs one of each"),
        ("elmo_2x64_options.json", lambda data: b"{}", "'char_cnn' is missing"),
        ("elmo_2x64_options.json", lambda data: data.replace(b'"n_layers": 2', b'"n_layers": 3'), "Cell2"),
    ],
)
def test_a_broken_folder_is_explained(published, file, change, message):
    path = published / file
    path.write_bytes(change(path.read_bytes())) if change else path.unlink()
    with pytest.raises(UnslantError, match=message):
        load_encoder(published)


def test_it_has_no_other_pooling(published):
    with pytest.raises(UnslantError, match="Leave out `pooling=`"):
        load_encoder(published, "cls")


@pytest.mark.filterwarnings("ignore::unslant.core.errors.UnslantWarning")
def test_debiasing_leaves_an_eraser_that_an_audit_takes(data, tmp_path):
    result = debias_model(data / "elmo", tmp_path / "out", audit=False)
    assert not result.has_model
    assert Eraser.load(result.folder).width == 32
    audit = audit_model(data / "elmo", result.folder, attributes="gender", only="weat")
    assert all(row.before.gap != row.score.gap for row in audit.weat)
