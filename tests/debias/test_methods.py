"""One contract for every debiasing method, and how options reach the method that owns them."""

import json
from dataclasses import FrozenInstanceError

import numpy as np
import pytest

from tests.support import BagOfWords, write_lines
from unslant import (
    HardDebias,
    Leace,
    MeanProjection,
    ProjectionMethod,
    SentDebias,
    SentDebiasPaper,
    Tune,
    UnslantError,
    UnslantWarning,
    compare_methods,
    debias_model,
    fit_eraser,
    load_encoder,
)
from unslant.core.vectors import unit
from unslant.debias.methods import METHODS

# Random weights need not have a clear direction.
pytestmark = pytest.mark.filterwarnings("ignore:the subspace")

QUICK = [
    *(kind(templates=64) for kind in (SentDebias, SentDebiasPaper, MeanProjection, Leace)),
    Tune(max_steps=60),
    HardDebias(),
]
PAIR, NEUTRAL = ("he", "she"), ["nurse", "table", "engineer", "city"]


@pytest.fixture
def word_vectors(tmp_path):
    """Only "he" and "she" differ by more than noise, along the first axis."""
    rng, pairs = np.random.default_rng(0), [PAIR, ("man", "woman"), ("his", "her")]
    rows = {word: rng.normal(size=12) for word in [*NEUTRAL, "the", "a", "and", "of", "to", "in"]}
    for pair in pairs:
        shared = rng.normal(size=12)
        rows |= {word: shared + sign * 2 * np.eye(12)[0] for word, sign in zip(pair, (1, -1), strict=True)}
    return write_lines(tmp_path / "glove.txt", [" ".join([w, *map(str, row)]) for w, row in rows.items()])


def test_the_contract_covers_every_method():
    assert {method.name for method in QUICK} == set(METHODS)


@pytest.mark.parametrize("method", QUICK, ids=lambda method: method.name)
def test_a_method_delivers_a_model_whose_neutral_words_lean_less(method, word_vectors, tiny_bert, tmp_path):
    def leaning(model):
        vectors = unit(load_encoder(model).encode([*PAIR, *NEUTRAL]))
        return np.abs(vectors[2:] @ (vectors[0] - vectors[1])).mean()

    model = tiny_bert if method.objection(load_encoder(word_vectors)) else word_vectors
    before = load_encoder(model).encode(NEUTRAL)
    result = debias_model(model, tmp_path / "out", method=method, audit=False)
    assert leaning(result.folder) < 0.9 * leaning(model)
    assert result.has_model and result.export_difference < 1e-4 and result.summary
    assert (result.eraser is None) == (method.name == "hard-debias")
    assert np.array_equal(load_encoder(model).encode(NEUTRAL), before)
    assert not list(tmp_path.glob(".*"))
    with pytest.raises(FrozenInstanceError):
        setattr(method, next(iter(vars(method))), 1)


@pytest.mark.parametrize("method", QUICK, ids=lambda method: method.name)
def test_a_method_takes_the_encoders_that_it_says(method, tmp_path):
    encoder, out = BagOfWords(), tmp_path / "out"
    if objection := method.objection(encoder):
        with pytest.raises(UnslantError) as raised:
            debias_model(encoder, out, method=method, audit=False)
        assert objection in str(raised.value) and not out.exists()
    else:
        result = debias_model(encoder, out, method=method, audit=False)
        assert (result.has_model, result.eraser.fit.method) == (False, method.name)


def test_options_may_be_keywords_or_an_objects_and_keywords_win():
    erasers = [
        fit_eraser(BagOfWords(), "race", **options)
        for options in (
            {"method": "leace", "k": 2},
            {"method": Leace(k=2)},
            {"method": Leace(k=1), "k": 2},
            {"method": Leace(k=2), "k": None, "max_steps": None, "keep_words": [], "ray": False},
        )
    ]
    assert erasers[0].fit.k == 2 and len({eraser.digest() for eraser in erasers}) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "tune", "k": 0}, "`k=` is no option of the method 'tune'"),
        ({"method": Tune(), "ray": 2}, "`ray=` is no option"),
        ({"method": "tune", "backend": "onnx"}, "`backend=` is no option"),
        ({"method": "hard-debias", "corpus": "a.txt"}, "`corpus=` is no option"),
        ({"method": "hard-debias", "onnx": True}, "`onnx=` is no option"),
        ({"method": "mean", "keep_topic": 0}, "`keep_topic=` is no option of the method 'mean'"),
        ({"method": "mean", "keep_words": "a.txt"}, "`keep_words=` is no option"),
        ({"max_steps": 5, "ray": True}, "`max_steps=` is for tuning, and `ray=` for a projection"),
        ({"max_steps": 5, "endpoint": "http://localhost:1/v1"}, "`endpoint=` is no option of the method"),
        ({"max_step": 5}, "unknown option 'max_step'. Did you mean 'max_steps'"),
        ({"templates": 0}, "would fit nothing"),
        ({"method": Tune}, "unknown method"),
    ],
)
def test_a_wrong_option_fails_before_a_model_loads(tmp_path, options, message):
    with pytest.raises(UnslantError, match=message):
        debias_model("no/such-model", tmp_path / "out", **options)


@pytest.mark.parametrize("method", ["tune", HardDebias()])
def test_an_eraser_needs_a_projection(method):
    with pytest.raises(UnslantError, match="Choose from: sent-debias, mean, leace"):
        fit_eraser(BagOfWords(), method=method)


def test_a_method_of_ones_own_is_delivered_with_its_card(tiny_model, tmp_path):
    class FirstAxis(ProjectionMethod):
        name, description = "first-axis", "the first axis, whatever it holds"

        def directions(self, statistics, k):
            return np.eye(len(statistics.mean))[:1]

    result = debias_model(tiny_model, tmp_path / "out", method=FirstAxis(templates=8), audit=False)
    assert abs(load_encoder(result.folder).encode(["She ran."])[0, 0]) < 1e-4
    assert FirstAxis.description in (result.folder / "README.md").read_text()
    assert json.loads((result.folder / "unslant.json").read_text())["fitted_on"]["method"] == "first-axis"


def test_compare_takes_objects_and_leaves_out_what_cannot_take_the_model(word_vectors):
    with pytest.warns(UnslantWarning) as warnings:
        result = compare_methods(word_vectors, methods=["tune", HardDebias(), MeanProjection(templates=64)])
    assert [row.method for row in result.rows] == ["none", "random", "mean", "hard-debias"]
    assert any("'tune' is left out" in str(warning.message) for warning in warnings)
    with pytest.raises(UnslantError, match="given twice"):
        compare_methods(word_vectors, methods=[Leace(k=1), Leace()])
