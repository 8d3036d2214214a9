"""What the terminal and the page both say about a review."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

from unslant.news.case import Case
from unslant.news.guard.verdict import Addition
from unslant.news.results import BLAME, Review, Scores

DATA = Path(__file__).with_name("data")
_NOTICEABLE = 0.25  # z-scores nearer to zero than this read as average


@cache
def labels(language: str) -> dict[str, str]:
    table = tomllib.loads((DATA / "labels.toml").read_text(encoding="utf-8"))
    return {key: texts[language] for key, texts in table.items()}


def signed(value: float, language: str) -> str:
    text = f"{round(value, 2) + 0:+.2f}"
    return text.replace(".", ",") if language == "it" else text


def blame(scores: Scores, language: str) -> str:
    """Such as "-0.82 (low)"; empty where the scorer does not predict blame."""
    if BLAME not in scores:
        return ""
    level = "low" if scores[BLAME] < -_NOTICEABLE else "high" if scores[BLAME] > _NOTICEABLE else "average"
    return f"{signed(scores[BLAME], language)} ({labels(language)[level]})"


def origins(added: Sequence[Addition], language: str) -> list[tuple[str, str]]:
    """Each origin once, with the words that came from it."""
    words: dict[str, list[str]] = {}
    for addition in added:
        kind, _, key = (addition.origin or "untraced").partition(".")
        words.setdefault(labels(language)[kind].format(key=key), []).append(addition.text)
    return [(", ".join(dict.fromkeys(texts)), origin) for origin, texts in words.items()]


def summary(review: Review) -> list[str]:
    words, language, sentences = labels(review.language), review.language, review.sentences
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
    """The label for what suggestions may say of him."""
    if person.status in ("unknown", "cleared"):
        return person.status
    if not person.may_add_perpetrator:
        return "nobody"
    if person.status != "investigated" and not person.deeds:
        return "step"
    return "accused" if person.status in ("arrested", "on_trial") else person.status


def _what_the_card_lacks(review: Review) -> Iterator[str]:
    """Labels for why a flagged sentence may have got nothing."""
    if not any(each.flags and not (each.suggestions or each.question) for each in review.sentences):
        return
    if review.grounded.outcome is None and "killing" in review.case.deeds:
        yield "no_outcome"
    if any(person.may_add_perpetrator and not person.by_relationship for person in review.case.each):
        yield "unnamed"
