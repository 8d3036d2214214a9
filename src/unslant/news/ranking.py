"""Guarded wordings -> the few that are worth an editor's time, best first."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from unslant.news.guard.verdict import Verdict
from unslant.news.results import BLAME, Scores, Suggestion
from unslant.news.rewriters.protocol import Request
from unslant.news.rewriters.vetting import vet
from unslant.news.scene import Scene

MAX_SUGGESTIONS = 3
REPEAT_AFTER = 5  # sentences that must pass before he is named in the same way again

_CONTENT_WEIGHT = 1.0  # losing a tenth of the content costs as much as 0.1 of blame
_NAMINGS = ("card.relationship", "card.perpetrator")


@dataclass(frozen=True)
class Candidate:
    text: str
    verdict: Verdict


def vetted(request: Request, wordings: Iterable[str]) -> list[Candidate]:
    changed = (text for text in dict.fromkeys(wordings) if text != request.scene.sentence.text)
    candidates = (Candidate(text, vet(request, text)) for text in changed)
    return [candidate for candidate in candidates if candidate.verdict.ok]


def ranked(
    scores: Scores, candidates: Iterable[tuple[Candidate, Scores]], *, is_asked_for: bool = False
) -> list[Suggestion]:
    """An addition that moves no blame is not worth its words, unless a confirmation asked for it."""
    suggestions = []
    for candidate, new in candidates:
        gain = round(new[BLAME] - scores[BLAME], 4) if BLAME in scores else None
        verdict = candidate.verdict
        suggestion = Suggestion(candidate.text, new, gain, round(verdict.content_kept, 4), verdict.added)
        if is_asked_for or gain is None or gain > 0 or not _naming(suggestion):
            suggestions.append(suggestion)
    return sorted(
        suggestions, key=lambda each: -(each.blame_gained or 0) - _CONTENT_WEIGHT * each.content_kept
    )


def without_repeats(
    scenes: Sequence[Scene], suggestions: Sequence[Sequence[Suggestion]]
) -> Iterator[list[Suggestion]]:
    """Drop a naming that led a suggestion shortly before.

    A headline is read apart from its article, and a confirmed sentence was promised its wordings.
    """
    last_used: dict[str, int] = {}
    for at, (scene, own) in enumerate(zip(scenes, suggestions, strict=True)):
        if scene.sentence.is_headline or scene.is_confirmed:
            yield list(own)
            continue
        recent = {origin for origin, used in last_used.items() if at - used <= REPEAT_AFTER}
        fresh = [suggestion for suggestion in own if recent.isdisjoint(_naming(suggestion))]
        if fresh:
            last_used |= dict.fromkeys(_naming(fresh[0]), at)
        yield fresh


def _naming(suggestion: Suggestion) -> frozenset[str]:
    return frozenset(each.origin for each in suggestion.added if each.origin and each.origin in _NAMINGS)
