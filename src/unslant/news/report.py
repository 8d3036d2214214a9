"""A review as people read it: word-level changes, wording in two languages, and the HTML page."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

from unslant.core.bundled import bundled
from unslant.core.reports import render_page
from unslant.news.case import Case
from unslant.news.guard.verdict import Addition
from unslant.news.results import BLAME, Review, ReviewedSentence, Scores

_WORDS = re.compile(r"\w+['’]?|\s+|[^\w\s]")

DATA = Path(__file__).with_name("data")
_NOTICEABLE = 0.25  # z-scores nearer to zero than this read as average

_FULL_BAR = 1.5  # the z-score at either end of a bar


class Stretch(NamedTuple):
    kind: Literal["kept", "removed", "added", "flagged"]
    text: str


def changes(source: str, rewrite: str) -> list[Stretch]:
    """All but the added stretches spell `source`; all but the removed ones spell `rewrite`."""
    old, new = _WORDS.findall(source), _WORDS.findall(rewrite)
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    stretches: list[Stretch] = []
    old_at = new_at = 0
    for old_start, new_start, size in blocks:
        kept = "".join(old[old_start : old_start + size])
        if kept.isspace():  # a shared space would cut one change into confetti
            continue
        stretches += [
            Stretch("removed", "".join(old[old_at:old_start])),
            Stretch("added", "".join(new[new_at:new_start])),
            Stretch("kept", kept),
        ]
        old_at, new_at = old_start + size, new_start + size
    return [stretch for stretch in stretches if stretch.text]


def flagged(sentence: ReviewedSentence) -> list[Stretch]:
    marked = {at - sentence.start for flag in sentence.flags for at in range(flag.start, flag.end)}
    return [
        Stretch("flagged" if is_marked else "kept", "".join(char for _, char in chars))
        for is_marked, chars in groupby(enumerate(sentence.text), key=lambda pair: pair[0] in marked)
    ]


@cache
def labels(language: str) -> dict[str, str]:
    return {key: texts[language] for key, texts in bundled(__file__, "labels").items()}


def signed(value: float, language: str) -> str:
    text = f"{round(value, 2) + 0:+.2f}"
    return text.replace(".", ",") if language == "it" else text


def blame(scores: Scores, language: str) -> str:
    """Word a score, as in "-0.82 (low)"; empty where the scorer does not predict blame."""
    if BLAME not in scores:
        return ""
    level = "low" if scores[BLAME] < -_NOTICEABLE else "high" if scores[BLAME] > _NOTICEABLE else "average"
    return f"{signed(scores[BLAME], language)} ({labels(language)[level]})"


def origins(added: Sequence[Addition], language: str) -> list[tuple[str, str]]:
    """List each origin once, with the words that came from it."""
    words: dict[str, list[str]] = {}
    for addition in added:
        kind, _, key = (addition.origin or "untraced").partition(".")
        words.setdefault(labels(language)[kind].format(key=key), []).append(addition.text)
    return [(", ".join(dict.fromkeys(texts)), origin) for origin, texts in words.items()]


def summary(review: Review, words: Mapping[str, str]) -> list[str]:
    """Sum a review up in the `words` of its language, which are those of `labels`."""
    language, sentences = review.language, review.sentences
    suggested = sum(bool(sentence.suggestions) for sentence in sentences)
    lines = [words["counts"].format(sentences=len(sentences), flags=review.flag_count, suggested=suggested)]
    scored = [sentence for sentence in sentences if sentence.is_italian and BLAME in sentence.scores]
    if scored and suggested:
        before = fmean(sentence.scores[BLAME] for sentence in scored)
        after = fmean((each.suggestions[0] if each.suggestions else each).scores[BLAME] for each in scored)
        lines.append(words["mean"].format(before=signed(before, language), after=signed(after, language)))
    if asked := [str(number) for number, each in enumerate(sentences, start=1) if each.question]:
        lines.append(words["questions"].format(numbers=",".join(asked)))
    if not review.conflicts:  # each says what the suggestions may do
        lines += dict.fromkeys(words[_allowance(person)] for person in review.case.each)
        lines += (words[label] for label in _what_the_card_lacks(review))
    return lines


def _allowance(person: Case) -> str:
    """Choose the label for what suggestions may say of him."""
    if person.status in ("unknown", "cleared"):
        return person.status
    if not person.may_add_perpetrator:
        return "nobody"
    if person.status != "investigated" and not person.deeds:
        return "step"
    return "accused" if person.status in ("arrested", "on_trial") else person.status


def _what_the_card_lacks(review: Review) -> Iterator[str]:
    """Give the labels for why a flagged sentence may have got nothing."""
    if not any(each.flags and not (each.suggestions or each.question) for each in review.sentences):
        return
    if review.grounded.outcome is None and "killing" in review.case.deeds:
        yield "no_outcome"
    if any(person.may_add_perpetrator and not person.by_relationship for person in review.case.each):
        yield "unnamed"


def render_review(review: Review) -> str:
    return render_page(
        DATA / "review.html",
        review=review,
        cards=[_shown(card, review.withheld) for card in (review.case, *review.case.co_perpetrators)],
        words=labels(review.language),
        summary=summary(review, labels(review.language)),
        blame=lambda scores: blame(scores, review.language),
        origins=lambda added: origins(added, review.language),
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
