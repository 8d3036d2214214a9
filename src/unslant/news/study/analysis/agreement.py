"""Spearman's correlation between each two raters, over the sentences that both rated."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.special import betainc

from unslant.core.vectors import Floats
from unslant.news.scorer.agreement import spearman
from unslant.news.study.analysis.ratings import Rating
from unslant.news.study.analysis.results import Agreement
from unslant.news.study.survey.questions import QUESTIONS

_FEWEST = 3  # any two points correlate perfectly


def pairwise_agreement(ratings: Sequence[Rating]) -> Iterator[Agreement]:
    """A sentence that several systems gave was rated once, and counts once."""
    for question in QUESTIONS:
        scores: dict[str, dict[object, float]] = {rating.rater: {} for rating in ratings}
        for rating in ratings:
            if rating.question == question:
                scores[rating.rater][rating.block, rating.item] = rating.score
        for (first, hers), (second, others) in combinations(scores.items(), 2):
            if both := [(score, others[item]) for item, score in hers.items() if item in others]:
                yield Agreement(question, first, second, *_correlation(np.array(both)), len(both))


def _correlation(scores: Floats) -> tuple[float | None, float | None]:
    if len(scores) < _FEWEST or not np.ptp(scores, axis=0).all():
        return None, None
    rho = max(-1.0, min(1.0, spearman(scores[:, 0], scores[:, 1])))
    # The two-sided t test, in a form that needs no division when rho is 1.
    return rho, float(betainc((len(scores) - 2) / 2, 0.5, 1 - rho**2))
