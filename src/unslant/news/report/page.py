"""A review as one HTML file that needs nothing else."""

from unslant.core.pages import render_page
from unslant.news.case import Case
from unslant.news.report import wording
from unslant.news.report.changes import changes, flagged
from unslant.news.results import BLAME, Review

_FULL_BAR = 1.5  # the z-score at either end of a bar


def render_review(review: Review) -> str:
    return render_page(
        wording.DATA / "review.html",
        review=review,
        cards=[_shown(card, review.withheld) for card in (review.case, *review.case.co_perpetrators)],
        words=wording.labels(review.language),
        summary=wording.summary(review),
        blame=lambda scores: wording.blame(scores, review.language),
        origins=lambda added: wording.origins(added, review.language),
        share=lambda scores: max(-1.0, min(1.0, scores.get(BLAME, 0.0) / _FULL_BAR)),
        changes=changes,
        flagged=flagged,
    )


def _shown(card: Case, withheld: frozenset[str]) -> dict[str, str]:
    """A report is passed around, so it leaves out the names that must not be published."""
    values = card.as_dict() | {"victim": ", ".join(name for name in card.victims if name not in withheld)}
    hidden = ("minors", "co_perpetrators")
    return {
        key: value for key, value in values.items() if key not in hidden and value and value not in withheld
    }
