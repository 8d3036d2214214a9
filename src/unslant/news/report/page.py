"""A review as one HTML file that needs nothing else."""

from dataclasses import asdict

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from unslant.news.report import wording
from unslant.news.report.changes import changes, flagged
from unslant.news.results import BLAME, Review

_FULL_BAR = 1.5  # the z-score at either end of a bar


def render_review(review: Review) -> str:
    environment = Environment(
        loader=FileSystemLoader(wording.DATA),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("review.html").render(
        review=review,
        card={key: value for key, value in asdict(review.case).items() if value and key != "minors"},
        words=wording.labels(review.language),
        summary=wording.summary(review),
        blame=lambda scores: wording.blame(scores, review.language),
        origins=lambda added: wording.origins(added, review.language),
        share=lambda scores: max(-1.0, min(1.0, scores.get(BLAME, 0.0) / _FULL_BAR)),
        changes=changes,
        flagged=flagged,
    )
