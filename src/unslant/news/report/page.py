"""A review as one HTML file that needs nothing else."""

from unslant.core.pages import render_page
from unslant.news.report import wording
from unslant.news.report.changes import changes, flagged
from unslant.news.results import BLAME, Review

_FULL_BAR = 1.5  # the z-score at either end of a bar


def render_review(review: Review) -> str:
    return render_page(
        wording.DATA / "review.html",
        review=review,
        card={key: value for key, value in review.case.as_dict().items() if key != "minors"},
        words=wording.labels(review.language),
        summary=wording.summary(review),
        blame=lambda scores: wording.blame(scores, review.language),
        origins=lambda added: wording.origins(added, review.language),
        share=lambda scores: max(-1.0, min(1.0, scores.get(BLAME, 0.0) / _FULL_BAR)),
        changes=changes,
        flagged=flagged,
    )
