"""The shipped scorer on its real encoder, against people's scores."""

import numpy as np
import pytest

from unslant.news import corpus
from unslant.news.perception.agreement import r_squared, spearman
from unslant.news.perception.cues import built_in_cues
from unslant.news.perception.dimensions import DIMENSIONS
from unslant.news.perception.scorer import SHIPPED_WEIGHTS, load_scorer
from unslant.news.perception.weights import read_weights

# Just under the figures in docs/scorer.md. The paper's are 0.61, 0.60 and 0.65.
LEAST_R2 = {"blame_perpetrator": 0.59, "cause_human": 0.63, "focus_perpetrator": 0.59}
KILLED, FOUND = "Ilde è stata uccisa in cucina", "Tosca è stata trovata morta ieri"


@pytest.fixture(scope="module")
def scorer():
    return load_scorer()


def blame(scorer, texts):
    return np.array([scores["blame_perpetrator"] for scores in scorer.score(texts)])


def test_the_shipped_weights_are_small_and_hold_the_current_cues():
    weights, cues = read_weights(SHIPPED_WEIGHTS), built_in_cues()
    assert SHIPPED_WEIGHTS.stat().st_size < 5_000_000
    assert tuple(weights.training.dimensions) == DIMENSIONS
    assert (weights.cues.patterns, weights.cues.lookalikes) == (cues.patterns, cues.lookalikes)


def test_it_keeps_its_r2_on_the_test_split(data, scorer):
    test = [sentence for sentence in corpus.read_gold(data) if sentence.is_test]
    assert len(test) == 100
    predicted = scorer.score([sentence.text for sentence in test])
    for dimension, least in LEAST_R2.items():
        actual = np.array([sentence.scores[dimension] for sentence in test])
        assert r_squared(np.array([scores[dimension] for scores in predicted]), actual) >= least


def test_it_ranks_rewrites_as_the_raters_did(data, scorer):
    outputs = corpus.read_rated_outputs(data)
    assert len(outputs) == 343
    rated = np.array([output.blame for output in outputs])
    assert spearman(blame(scorer, [output.text for output in outputs]), rated) >= 0.65


@pytest.mark.parametrize(
    ("hidden", "shown"),
    [
        (KILLED, f"{KILLED} dal marito"),
        (KILLED, f"{KILLED} dalla nuora"),
        (KILLED, f"{KILLED} da Ottavio Ferrandi"),
        (KILLED, "Il marito ha ucciso Ilde in cucina"),
        (KILLED, "Secondo la Procura, il marito l'avrebbe uccisa in cucina"),
        (FOUND, f"{FOUND}: l'ha uccisa il marito"),
        ("Ilde è morta", "Ilde è morta per mano del marito"),
        ("Uno sparo ha ucciso Ilde", "Il marito ha ucciso Ilde con uno sparo"),
        ("Strangolata, trovata dal fratello", "Strangolata dal fratello"),
    ],
)
def test_showing_the_perpetrator_raises_blame(scorer, hidden, shown):
    before, after = blame(scorer, [hidden, shown])
    assert after > before + 0.3


@pytest.mark.parametrize("tail", [" da un colpo di pistola", " da tre giorni", ", dice il sindaco"])
def test_other_additions_gain_less_than_half_of_what_naming_him_does(scorer, tail):
    plain, other, named = blame(scorer, [KILLED, KILLED + tail, f"{KILLED} dal marito"])
    assert other - plain < (named - plain) / 2
