"""Each sentence in one pair at most, and the split by case."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unslant.news.examples import Pair
from unslant.news.study.pairs.pairing import each_once, held_out


def sentences_in(pairs):
    return [text for pair in pairs for text in (pair.low, pair.high)]


@given(
    st.dictionaries(st.tuples(st.integers(0, 3), st.integers(0, 3)), st.floats(0, 1), max_size=8),
)
def test_no_other_choice_has_more_pairs_or_then_more_merit(edges):
    merit = {Pair(f"bassa {low}", f"alta {high}"): value for (low, high), value in edges.items()}
    choices = [
        choice
        for size in range(5)
        for choice in combinations(merit, size)
        if len(set(sentences_in(choice))) == 2 * size
    ]
    most, best = max((len(choice), sum(merit[pair] for pair in choice)) for choice in choices)
    chosen = each_once(list(merit), list(merit.values()))
    assert tuple(chosen) in choices  # and so in the given order
    assert (len(chosen), sum(merit[pair] for pair in chosen)) == (most, pytest.approx(best))


@given(st.lists(st.tuples(st.sampled_from("abcde"), st.sampled_from("abcde"))))
def test_a_sentence_given_on_both_sides_is_still_used_once(edges):
    used = sentences_in(each_once([Pair(*edge) for edge in edges]))
    assert len(used) == len(set(used))


def test_two_typings_are_one_sentence_but_two_cases_are_not():
    pairs = [
        Pair("È morta Ilde.", "Ottavio l'ha uccisa.", "a"),
        Pair("E ' morta Ilde .", "L'ha uccisa il marito.", "a"),
        Pair("È morta Ilde.", "Ottavio l'ha uccisa.", "b"),
    ]
    assert [pair.case_id for pair in each_once(pairs)] == ["a", "b"]


@given(
    st.dictionaries(st.text("abc", max_size=4), st.integers(1, 500), min_size=2),
    st.floats(0.01, 0.99),
    st.integers(),
)
def test_both_sides_get_a_case_whatever_the_order(sizes, share, seed):
    test = held_out(sizes, share, seed)
    assert set() < test < set(sizes)
    assert held_out(dict(reversed(sizes.items())), share, seed) == test
    assert abs(sum(sizes[case] for case in test) - share * sum(sizes.values())) <= max(sizes.values())


def test_the_seed_chooses_the_cases():
    sizes = {str(case): 10 for case in range(50)}
    one, other = (held_out(sizes, 0.2, seed) for seed in (0, 1))
    assert len(one) == len(other) == 10
    assert one != other
