import numpy as np
import pytest
from scipy import stats

from tests.news.study.analysis.simulation import coverage
from unslant.news.study.analysis.estimates import notes_on, pairwise_agreement, summarise
from unslant.news.study.analysis.ratings import Rating
from unslant.news.study.survey_design import QUESTIONS


def rated(scores, system="a"):
    """From [block][rater], with the same scores on both questions."""
    return [
        Rating(f"r{rater}", str(block), (system,), (system,), question, float(score))
        for (block, rater), score in np.ndenumerate(np.array(scores))
        for question in QUESTIONS
    ]


@pytest.mark.parametrize("design", ["50 blocks, 4 raters", "30 blocks, 12 raters who stop at random"])
def test_intervals_hold_the_truth_where_naive_ones_do_not(design):
    held = coverage(design, 500)
    assert held.pop("naive") < 0.7
    assert all(0.93 <= share <= 0.995 for share in held.values()), held


@pytest.mark.parametrize("layout", ["one rater", "raters who agree", "blocks that are alike"])
def test_one_source_of_variation_gives_students_interval(layout):
    scores = np.array([3, 4, 4, 5, 7, 6])
    grid = scores[:, None] if layout == "one rater" else np.tile(scores[:, None], 3)
    (system,), _ = summarise(rated(grid.T if layout == "blocks that are alike" else grid))
    expected = stats.t.interval(0.95, 5, scores.mean(), stats.sem(scores))
    assert system.perspective_interval == system.similarity_interval == pytest.approx(expected)
    assert system.harmonic_mean_interval == pytest.approx(expected)


def test_one_block_has_no_interval_and_none_leaves_the_scale():
    (one, zero, wide, unrated), _ = summarise(
        rated([[3, 5]]) + rated([[0], [0]], "b") + rated([[0], [9]], "c"), known="abcd"
    )
    assert (one.perspective, one.perspective_interval) == (4, None)
    assert (zero.harmonic_mean, zero.harmonic_mean_interval) == (0, (0, 0))
    assert wide.similarity_interval == (0, 10)
    assert (unrated.perspective, unrated.harmonic_mean, unrated.ratings) == (None, None, 0)


def test_a_steady_lead_is_clear_though_the_intervals_overlap():
    scores = np.array([[1, 4, 7], [2, 6, 9], [0, 5, 6], [3, 4, 8]])
    (low, high), (lead,) = summarise(rated([*scores, [0, 0, 0]]) + rated(scores + 1, "b"))
    assert low.harmonic_mean_interval[1] > high.harmonic_mean
    assert (lead.system, lead.other, lead.blocks, lead.is_clear) == ("b", "a", 4, True)
    assert (lead.difference, *lead.interval) == pytest.approx((1, 1, 1))


def test_agreement_is_scipys_on_the_sentences_that_both_rated():
    scores = np.random.default_rng(0).integers(0, 11, (25, 3))
    ratings = [rating for rating in rated(scores) if rating.rater != "r2" or int(rating.block) >= 5]
    pairs = list(pairwise_agreement(ratings))
    assert [pair.sentences for pair in pairs] == [25, 20, 20] * 2
    for pair in pairs:
        both = scores[-pair.sentences :, [int(pair.first[1]), int(pair.second[1])]]
        assert (pair.spearman, pair.p_value) == pytest.approx(tuple(stats.spearmanr(both)))


def test_a_constant_rater_counts_in_the_means_and_has_no_correlation():
    ratings = rated([[1, 9, 5], [2, 8, 5], [3, 7, 5]])
    systems, _ = summarise(ratings)
    assert systems[0].perspective == 5
    found = [(pair.spearman, pair.p_value) for pair in pairwise_agreement(ratings)]
    assert found[:3] == [pytest.approx((-1, 0), abs=1e-6), (None, None), (None, None)]
    assert "one score for perspective throughout: r2." in next(notes_on(ratings, systems, None))
