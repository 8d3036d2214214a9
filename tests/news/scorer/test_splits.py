import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import r2_score

from unslant.news.corpus import near_copies
from unslant.news.scorer.training import FOLDS, folds_by_case, r_squared, spearman


@given(st.lists(st.integers(0, 30), max_size=80), st.integers(0, 9))
def test_no_case_is_in_two_folds_and_no_fold_is_empty(cases, seed):
    cases = [*cases, *range(FOLDS)]
    folds = folds_by_case(cases, seed).tolist()
    assert len(set(zip(cases, folds, strict=True))) == len(set(cases))
    assert set(folds) == set(range(FOLDS))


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
    assert near_copies([sentence], ["Ilde è stata uccisa nella sua casa di Valdirosa."]).tolist() == [is_near]


def test_the_measures_equal_scikit_learns_and_scipys():
    predicted, actual = np.random.default_rng(0).integers(0, 6, (2, 40, 2)).astype(float)
    assert r_squared(predicted, actual) == pytest.approx(
        r2_score(actual, predicted, multioutput="raw_values")
    )
    assert spearman(*actual.T) == pytest.approx(spearmanr(*actual.T).statistic)
