"""Low or high: below or above the corpus's average in blame on the perpetrator, as in the paper."""

from collections.abc import Callable

from unslant.core.errors import UnslantError
from unslant.core.progress import Progress
from unslant.news.reading.language import looks_italian
from unslant.news.scorer.scorer import Scorer
from unslant.news.study.pairs.material import Material

_DIMENSION = "blame_perpetrator"


def label_sentences(
    material: Material, scorer: Scorer | Callable[[], Scorer], margin: float, progress: Progress
) -> str | None:
    """Label those that came without a label. Gives the scorer's signature, if it was needed."""
    entries = [entry for entry in material.entries.values() if entry.is_high is None]
    if not entries:
        return None
    texts = [entry.text for entry in entries]
    if not looks_italian(" ".join(texts)):
        raise UnslantError(
            f"{material.name} does not look Italian, so the scorer cannot label it. "
            "Give a table with a column blame, of low or high."
        )
    scorer = scorer() if callable(scorer) else scorer
    if _DIMENSION not in scorer.dimensions:
        raise UnslantError(f"the scorer gives no {_DIMENSION}. Name one that does, as {_DIMENSION}=NAME.")
    unsure = set()
    for entry, scores in zip(entries, scorer.score(texts, progress), strict=True):
        entry.score, entry.is_high = scores[_DIMENSION], scores[_DIMENSION] > 0
        if abs(entry.score) < margin:
            unsure.add(entry)
    material.drop(unsure, "within_margin")
    if not material.entries:
        raise UnslantError(f"{material.name}: every score is within {margin} of 0. Lower --margin.")
    return scorer.signature
