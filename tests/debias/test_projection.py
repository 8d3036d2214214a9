import gc
import tracemalloc

import numpy as np
import pytest

from tests.support import WIDTH, BagOfWords, write_lines
from unslant import UnslantError, UnslantWarning, fit_eraser
from unslant.debias.methods.projection import MAX_TUPLES, MIN_TUPLES

METHODS = ("sent-debias", "mean", "leace")
AXIS = np.eye(WIDTH)[0]


def pronouns_apart():
    return BagOfWords({"he": AXIS, "she": -AXIS}, aliases={"she": "he"})


def corpus(folder, count):
    return write_lines(
        folder / f"{count}.txt", [f"He read page {number % 97} of {number}" for number in range(count)]
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_planted_direction_is_found_and_the_fit_stops_early(tmp_path, method):
    eraser = fit_eraser(pronouns_apart(), corpus=corpus(tmp_path, 2000), method=method)
    assert abs(eraser.directions[0] @ AXIS) > 0.99
    assert eraser.fit.tuples == MIN_TUPLES


def test_an_unsettled_fit_goes_on_to_the_limit_and_says_so(tmp_path):
    class Noise(BagOfWords):
        rng = np.random.default_rng(0)

        def encode(self, texts):
            return self.rng.normal(size=(len(texts), WIDTH))

    with pytest.warns(UnslantWarning, match="has not settled"):
        assert (
            fit_eraser(Noise(), corpus=corpus(tmp_path, MAX_TUPLES + 500), method="mean").fit.tuples
            == MAX_TUPLES
        )


def test_a_principal_component_that_is_not_the_groups_is_passed_over(tmp_path):
    class Erratic(BagOfWords):
        def encode(self, texts):
            swing = [np.roll(AXIS, 1) * (-3) ** (len(text) % 2) for text in texts]
            return np.array([5 + AXIS * text.startswith("He") for text in texts]) + swing

    file = write_lines(tmp_path / "a.txt", [f"He ran {'.' * (n % 2)}{n:04}" for n in range(600)])
    assert abs(fit_eraser(Erratic(), corpus=file, all_templates=True).directions[0] @ AXIS) > 0.9


@pytest.mark.slow
def test_all_templates_uses_everything_in_flat_memory(tmp_path):
    class Cheap(BagOfWords):
        def encode(self, texts):
            return np.array([1 + AXIS * text.startswith("He") for text in texts])

    peaks = []
    for count in (300, 1000, 10_000):  # the first run warms the caches
        file = corpus(tmp_path, count)
        gc.collect()
        tracemalloc.start()
        assert fit_eraser(Cheap(), corpus=file, all_templates=True).fit.tuples == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_the_same_seed_gives_the_same_file(tmp_path):
    file = corpus(tmp_path, 1000)
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        eraser = fit_eraser(pronouns_apart(), corpus=file, seed=seed)
        eraser.save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert not np.array_equal(eraser.directions, eraser.load(tmp_path / "a").directions)


@pytest.mark.parametrize(("attribute", "k"), [("gender", 1), ("religion", 2), ("race", 3)])
def test_k_is_one_less_than_the_groups(attribute, k):
    assert fit_eraser(BagOfWords(), attribute, method="mean").directions.shape == (k, WIDTH)


@pytest.mark.parametrize("method", ["mean", "leace"])
def test_several_attributes_are_removed_at_once(method):
    attributes = ["gender", "religion", "race"]
    joint = fit_eraser(BagOfWords(), [*attributes, "gender"], method=method)
    assert (joint.fit.k, joint.fit.lexicon, len(joint.fit.groups)) == (6, "gender+religion+race", 9)
    for attribute in attributes:
        differences = fit_eraser(BagOfWords(), attribute, method=method).directions
        np.testing.assert_allclose(joint.apply(differences, normalize=False), 0, atol=1e-5)


def test_an_italian_lexicon_brings_its_corpus_and_refuses_an_english_one(tmp_path):
    encoder = BagOfWords()
    assert fit_eraser(encoder, "gender-it", method="mean").fit.tuples >= MIN_TUPLES
    assert any("una donna" in text for text in encoder.seen)  # although Donna is a test's name
    lines = [
        f"The prima donna was not at the theatre when it opened in {year}." for year in range(1900, 1960)
    ]
    with pytest.raises(UnslantError, match="in English"):
        fit_eraser(
            encoder, "gender-it", write_lines(tmp_path / "a.txt", [*lines, "Lei è qui."]), method="mean"
        )


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([""], {}, "is empty"),
        (["Rain fell."], {}, "no sentence .* has a word of the lexicon 'gender'"),
        (["Rain fell."], {"all_templates": True}, "no sentence"),
        (["Amy lost her hat."], {}, "first name that the tests use"),
        (["He ran."], {"k": 0}, "at least 1"),
        (["He ran."], {"k": WIDTH}, f"has {WIDTH} dimensions"),
        (["He ran.", "He sat."], {"k": 5}, "differ in only 2"),
        (["He ran."], {"k": 2, "method": "leace"}, "at most 1"),
        (["He ran."], {"method": "pca"}, "unknown method"),
    ],
)
def test_bad_input(tmp_path, lines, options, message):
    with pytest.raises(UnslantError, match=message):
        fit_eraser(BagOfWords(), corpus=write_lines(tmp_path / "a.txt", lines), **options)


def test_a_model_may_be_given_by_its_folder(tiny_model):
    assert fit_eraser(tiny_model, method="mean").model.model == str(tiny_model)
    with pytest.raises(UnslantError, match="name or folder"):
        fit_eraser(object())


def test_an_empty_list_of_files_is_not_the_built_in_corpus():
    with pytest.raises(UnslantError, match="empty list"):
        fit_eraser(BagOfWords(), corpus=[])


def test_nan_vectors_are_refused_with_the_sentence(tmp_path):
    with pytest.raises(UnslantError, match=r"NaN .* 'She ran\.'"):
        fit_eraser(BagOfWords({"she": np.nan}), corpus=write_lines(tmp_path / "a.txt", ["He ran."]))


def test_an_encoder_that_is_blind_to_the_groups_is_told_so(tmp_path):
    with pytest.raises(UnslantError, match="nothing to remove"):
        fit_eraser(BagOfWords(aliases={"she": "he"}), corpus=corpus(tmp_path, 5))
