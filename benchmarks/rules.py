"""The rules engine on the corpus's low-blame sentences: how many get a suggestion, and what it gains.

`--sample` prints suggestions to read, from the cases on which the rules were not developed.
"""

import argparse
import json
import random
from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from benchmarks.setting import print_row, reference_data
from unslant import Case, Reviewer
from unslant.news import corpus
from unslant.news.case import STATUSES
from unslant.news.corpus import case_cards
from unslant.news.results import BLAME, ReviewedSentence

HELD_OUT = (3, 5, 7)  # case ids, modulo 8


def low_blame_sentences() -> dict[int, list[str]]:
    """Silver sentences labelled low, and gold ones that people scored below the mean."""
    folder, by_case = reference_data() / "rpt", defaultdict(list)
    low = [each for each in corpus.read_silver(folder) if not each.high_blame]
    for sentence in [*low, *(each for each in corpus.read_gold(folder) if each.scores[BLAME] < 0)]:
        by_case[sentence.case].append(sentence.text)
    return by_case


def print_figures(label: str, reviewed: list[tuple[int, ReviewedSentence]]) -> None:
    sentences = [sentence for _, sentence in reviewed]
    gains = [each.suggestions[0].blame_gained or 0 for each in sentences if each.suggestions]
    flagged = fmean(bool(each.flags) for each in sentences)
    covered = f"{len(gains):,} ({len(gains) / len(sentences):.1%})"
    print_row(label, f"{len(sentences):,}", f"{flagged:.1%}", covered, f"{fmean(gains or [0]):+.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--status", choices=STATUSES, default="convicted", help="of cards that name him")
    parser.add_argument("--sample", type=int, default=0, metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    cards, reviewer, reviewed = case_cards(reference_data() / "rpt"), Reviewer(), []
    for case, texts in sorted(low_blame_sentences().items()):
        card = cards.get(case, Case())
        card = replace(card, status=arguments.status) if card.may_add_perpetrator else card
        reviewed += [(case, sentence) for sentence in reviewer.review_sentences(texts, card).sentences]

    held_out = [pair for pair in reviewed if pair[0] % 8 in HELD_OUT]
    print_row("Cases", "Sentences", "Flagged", "With a suggestion", "Blame gained")
    print_figures("All", reviewed)
    print_figures("Development", [pair for pair in reviewed if pair[0] % 8 not in HELD_OUT])
    print_figures("Held out", held_out)
    suggested = [pair for pair in held_out if pair[1].suggestions]
    for case, sentence in random.Random(arguments.seed).sample(
        suggested, min(arguments.sample, len(suggested))
    ):
        best = sentence.suggestions[0]
        row = {"case": case, "source": sentence.text, "rewrite": best.text, "gain": best.blame_gained}
        print(json.dumps(row, ensure_ascii=False))


if __name__ == "__main__":
    main()
