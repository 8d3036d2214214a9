"""Every pair in the two tables gets its verdict. All pairs are model-written, about invented people."""

import pytest

from tests.news.guard.tables import card, rows
from unslant.news.guard.check import check_rewrite


@pytest.mark.parametrize(("heading", "source", "rewrite"), list(rows("faithful")))
def test_a_faithful_rewrite_passes(heading, source, rewrite):
    assert check_rewrite(source, rewrite, card(heading)).problems == ()


@pytest.mark.parametrize(("heading", "source", "rewrite", "kind"), list(rows("unfaithful")))
def test_an_unfaithful_rewrite_gets_its_kind_of_problem(heading, source, rewrite, kind):
    assert kind in {problem.kind for problem in check_rewrite(source, rewrite, card(heading)).problems}
