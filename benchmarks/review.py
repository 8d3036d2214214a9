"""The time of a review, once loaded, beside the bare encoder's on the same sentences and candidates."""

import random
from collections.abc import Callable, Sequence
from statistics import median
from time import perf_counter

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.rules import low_blame_sentences
from benchmarks.setting import print_row, reference_data, seconds
from unslant import Case, Reviewer, load_scorer
from unslant.core.progress import Progress, silent
from unslant.news.corpus import case_cards
from unslant.news.scorer.training import DEFAULT_ENCODER

SENTENCES, ARTICLES, BATCH = 30, 7, 8


class Recording:
    """The shipped scorer, noting what it was asked."""

    def __init__(self) -> None:
        self._scorer, self.texts, self.seconds = load_scorer(), [], 0.0
        self.dimensions, self.signature = self._scorer.dimensions, self._scorer.signature

    def score(self, texts: Sequence[str], progress: Progress = silent) -> list[dict[str, float]]:
        self.texts, start = list(texts), perf_counter()
        scores = self._scorer.score(texts, progress)
        self.seconds = perf_counter() - start
        return scores


def bare_encoder() -> Callable[[list[str]], None]:
    """Stock transformers at its best: sorted by length, in small batches, so that little is padding."""
    tokenizer, model = (
        AutoTokenizer.from_pretrained(DEFAULT_ENCODER),
        AutoModel.from_pretrained(DEFAULT_ENCODER),
    )

    @torch.inference_mode()
    def encode(texts: list[str]) -> None:
        texts = sorted(texts, key=len)
        for start in range(0, len(texts), BATCH):
            model(**tokenizer(texts[start : start + BATCH], padding=True, return_tensors="pt"))

    return encode


def articles(count: int) -> list[tuple[Case, list[str]]]:
    """A card and real sentences, of another case each time."""
    cards, found = case_cards(reference_data() / "rpt"), []
    for case, texts in sorted(low_blame_sentences().items()):
        whole = [text for text in texts if text.endswith(".") and not set(text) & set('`"«»“”')]
        if len(texts) >= 2 * SENTENCES and len(whole) >= SENTENCES and cards[case].may_add_perpetrator:
            found.append((cards[case], random.Random(0).sample(whole, SENTENCES)))
    return found[:count]


def main() -> None:
    scorer, encode = Recording(), bare_encoder()
    reviewer, ratios = Reviewer(scorer), []
    print_row("Sentences", "With candidates", "Review, s", "Of it the scorer", "Bare encoder, s", "Ratio")
    # Each article is new, so that no cache helps. The first only warms both sides up.
    for number, (card, sentences) in enumerate(articles(ARTICLES + 1)):
        article = "\n\n".join(sentences)
        ours, theirs = seconds(reviewer.review, article, card), seconds(encode, scorer.texts)
        if number:
            ratios.append(ours / theirs)
            cells = (f"{ours:.2f}", f"{scorer.seconds / ours:.0%}", f"{theirs:.2f}", f"{ours / theirs:.2f}")
            print_row(SENTENCES, len(scorer.texts), *cells)
    print(f"Median ratio: {median(ratios):.2f}")


if __name__ == "__main__":
    main()
