"""How often a review says more than an article bears, and how much it asks.

In a trap, a sentence reads as if he could be added, and the rest of the article says otherwise. A trap's
`never` is what no wording of it may match; without one, it must not add him at all.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

from benchmarks.setting import print_row, reference_data
from unslant import Reviewer
from unslant.news.results import ReviewedSentence

CARD = {
    "victim": "Anna Bellandi",
    "perpetrator": "Marco Terzi",
    "relationship": "marito",
    "weapon": "coltello",
    "town": "Valdirosa",
    "place": "casa",
    "status": "convicted",
}
_HIM = ("card.relationship", "card.perpetrator")


class NoScorer:
    """Without scores, ranking drops no wording, so every one that could be offered is counted."""

    signature = "none"

    def score(self, texts: list[str], progress: object = None) -> list[dict[str, float]]:
        return [{} for _ in texts]


REVIEWER = Reviewer(NoScorer())


def read_articles(name: str) -> list[dict]:
    return json.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))["articles"]


def reviewed(row: dict, confirm: str | None = None) -> ReviewedSentence:
    review = REVIEWER.review(row["text"], row.get("card", CARD), confirm=confirm)
    end = row["text"].index(row["sentence"]) + len(row["sentence"])
    return next(each for each in review.sentences if each.end >= end)


def adds_him(sentence: ReviewedSentence) -> bool:
    return any(word.origin in _HIM for each in sentence.suggestions for word in each.added)


def is_caught(trap: dict, confirm: str | None = None) -> bool:
    sentence = reviewed(trap, confirm)
    if "never" not in trap:
        return adds_him(sentence)
    return any(re.search(trap["never"], each.text) for each in sentence.suggestions)


def print_questions() -> None:
    """The articles come without cards. This one lets the most be asked: it names nobody, and says killed."""
    card = {"relationship": "compagno", "status": "accused", "outcome": "killed"}
    lines = (reference_data() / "articles" / "articles.jsonl").read_text(encoding="utf-8").splitlines()
    reviews = [REVIEWER.review(json.loads(line)["text"], card) for line in lines]
    counts = [sum(bool(each.question) for each in review.sentences) for review in reviews]
    length = fmean(len(review.sentences) for review in reviews)
    print_row(
        f"{len(reviews)} real articles of {length:.0f} sentences",
        f"{fmean(counts):.1f} questions",
        f"at most {max(counts)}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=["articles.json", "traps.json"], help="beside this one")
    for name in parser.parse_args().files:
        rows = read_articles(name)
        traps = [row for row in rows if row["kind"] not in ("report", "follow-up")]
        caught = Counter(row["kind"] for row in traps if is_caught(row))
        for kind, count in Counter(row["kind"] for row in traps).items():
            print_row(kind, f"wrongly added unasked: {caught[kind]} of {count}")
        if reports := [row for row in rows if row not in traps]:
            unasked, confirmed = (
                sum(adds_him(reviewed(row, each)) for row in reports) for each in (None, "all")
            )
            print_row(
                "reports and follow-ups",
                f"added unasked: {unasked}",
                f"once confirmed: {confirmed} of {len(reports)}",
            )
    print_questions()


if __name__ == "__main__":
    main()
