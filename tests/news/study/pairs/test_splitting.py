from hypothesis import given
from hypothesis import strategies as st

from unslant.news.study.pairs.pairing import held_out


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
