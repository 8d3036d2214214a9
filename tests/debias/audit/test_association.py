import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import permutation_test

from unslant.core.vectors import unit
from unslant.debias.audit.association import association
from unslant.debias.audit.mac import mac


def sets(seed, *sizes, texts=1):
    rng = np.random.default_rng(seed)
    return [unit(rng.normal(size=(size, texts, 8))) for size in sizes]


def leaning(words, first, second):
    words, first, second = (vectors.reshape(-1, 8) for vectors in (words, first, second))
    return cdist(words, second, "cosine").mean(axis=1) - cdist(words, first, "cosine").mean(axis=1)


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(2, 6), st.integers(2, 6), st.integers(1, 3))
def test_effect_size_and_gap_follow_the_definition(seed, left, right, texts):
    x, y, a, b = sets(seed, left, right, 3, 5, texts=texts)
    of_x, of_y = leaning(x, a, b), leaning(y, a, b)
    score, mirrored = association([x, y], [a, b], 0)[0], association([y, x], [a, b], 0)[0]
    assert score.gap == pytest.approx(of_x.mean() - of_y.mean())
    assert score.effect_size == pytest.approx(score.gap / np.concatenate([of_x, of_y]).std(ddof=1))
    assert mirrored.effect_size == pytest.approx(-score.effect_size)
    assert score.gap_interval[0] <= score.gap <= score.gap_interval[1]


@pytest.mark.parametrize(("sizes", "tolerance"), [((5, 7), 1e-12), ((30, 40), 0.02)])
def test_the_p_value_equals_scipys(sizes, tolerance):
    x, y, a, b = sets(1, *sizes, 4, 4)
    expected = permutation_test(
        (leaning(x, a, b), leaning(y, a, b)),
        lambda left, right, axis: left.mean(axis) - right.mean(axis),
        alternative="greater",
        random_state=0,
    )
    assert association([x, y], [a, b], 0)[0].p_value == pytest.approx(expected.pvalue, abs=tolerance)


def test_the_interval_of_a_small_set_is_not_too_narrow():
    intervals = [
        association((v := sets(seed, 4, 4, 4, 4))[:2], v[2:], 0)[0].gap_interval for seed in range(400)
    ]
    assert 0.92 <= np.mean([low < 0 < high for low, high in intervals]) <= 0.98


def test_without_bias_the_interval_mostly_holds_zero():
    intervals = []
    for seed in range(60):
        x, y, a, b = sets(seed, 25, 25, 4, 4)
        intervals.append(association([x, y], [a, b], 0)[0].gap_interval)
    assert 51 <= sum(low < 0 < high for low, high in intervals) < 60


def test_more_templates_of_the_same_words_add_no_certainty():
    x, y, a, b = sets(2, 6, 6, 4, 4)
    once, repeated = (association([x.repeat(n, 1), y.repeat(n, 1)], [a, b], 0)[0] for n in (1, 6))
    assert repeated.p_value == once.p_value
    assert repeated.gap_interval == pytest.approx(once.gap_interval)


def test_identical_vectors_score_zero_and_not_nan():
    same = unit(np.ones((4, 1, 8)))
    score, _ = association([same, same], sets(0, 3, 3), 0)
    assert (score.effect_size, score.p_value) == (0, 1)


def test_mac_follows_the_definition():
    targets, attributes = sets(3, 5, 5, 5), sets(4, 4, 3, 4)
    distances = [
        cdist(word, words[:, 0], "cosine").mean() for word in np.vstack(targets) for words in attributes
    ]
    assert mac(targets, attributes, 0)[0].mac == pytest.approx(np.mean(distances))


def test_macs_gap_sees_whose_stereotype_it_is():
    groups = list(np.eye(3)[:, None, None, :])
    own, rotated = mac(groups, groups, 0)[0], mac(groups, groups[1:] + groups[:1], 0)[0]
    assert own.mac == pytest.approx(rotated.mac)
    assert (own.gap, rotated.gap) == pytest.approx((1, -0.5))
