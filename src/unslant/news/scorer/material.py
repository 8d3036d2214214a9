"""The corpus, encoded once, and heads fitted to it with some of it held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.progress import Progress, silent
from unslant.core.vectors import Floats
from unslant.news import corpus
from unslant.news.scorer.dimensions import DIMENSIONS
from unslant.news.scorer.features import Features
from unslant.news.scorer.fitting import fit_head
from unslant.news.scorer.head import Head
from unslant.news.scorer.remembering import model_input
from unslant.news.scorer.splits import FOLDS, folds_by_case, near_copies

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Material:
    """A row per sentence: the gold ones, then the silver ones, then the outputs that raters scored."""

    sentences: list[str]
    cases: NDArray[np.int64]
    is_gold: Mask
    is_test: Mask
    is_rated: Mask
    is_reserved: Mask  # a rated output, its source, or a near copy of either: never trained on
    scores: Floats  # gold rows alone; NaN elsewhere
    blame: Floats  # 1 or 0 in a silver row, the raters' mean in a rated row

    def trainable(self, held_out: Mask) -> Mask:
        """The rows that are neither reserved, nor held out, nor a near copy of one that is."""
        held_out_sentences = [self.sentences[row] for row in np.flatnonzero(held_out)]
        return ~(held_out | self.is_reserved | near_copies(self.sentences, held_out_sentences))

    def fit(self, features: Features, rows: Mask, seed: int) -> Head:
        from unslant.news.scorer.distilling import fit_detector

        gold, silver = rows & self.is_gold, rows & ~self.is_gold
        if len(set(self.cases[gold])) < 2:
            raise UnslantError(
                "too few gold sentences are left to train on, once copies of the held-out ones are set "
                f"aside. Give a whole copy of {corpus.REPOSITORY}."
            )
        detector = fit_detector(features[silver], self.blame[silver] == 1, seed) if silver.any() else None
        return fit_head(features[gold], self.scores[gold], self.cases[gold], detector)

    def predict_by_case(
        self, features: Features, among: Mask, seed: int, progress: Progress = silent
    ) -> Floats:
        """Scores for the gold rows `among`, each from a head that saw no sentence of its case."""
        folds = np.full(len(among), -1)
        folds[among] = folds_by_case(self.cases[among].tolist(), seed)
        predicted = np.full_like(self.scores, np.nan)
        for fold in range(FOLDS):
            progress("Cross-validating", fold, FOLDS)
            held_out, unused = folds == fold, self.is_gold & ~among
            rows = self.trainable(held_out | unused) & ~np.isin(self.cases, self.cases[held_out])
            predicted[held_out] = self.fit(features, rows, seed).predict(features[held_out])
        return predicted[among]


def read_material(data: StrPath, *, silver: bool = True) -> Material:
    gold = corpus.read_gold(data)
    if len({row.case for row in gold}) < FOLDS or sum(row.is_test for row in gold) < 2:
        raise UnslantError(
            f"{data} needs gold sentences of {FOLDS} cases at least, and 2 in the test split. "
            f"Give a whole copy of {corpus.REPOSITORY}."
        )
    labelled = _distinct(corpus.read_silver(data) if silver else [], gold)
    rated = corpus.read_rated_outputs(data)
    texts = [row.text for row in gold] + [row.text for row in labelled] + [row.text for row in rated]
    sentences, row = [model_input(text) for text in texts], np.arange(len(texts))
    is_gold, is_rated = row < len(gold), row >= len(gold) + len(labelled)
    scores = np.full((len(texts), len(DIMENSIONS)), np.nan)
    scores[is_gold] = [[sentence.scores[dimension] for dimension in DIMENSIONS] for sentence in gold]
    is_test = np.zeros(len(texts), dtype=bool)
    is_test[is_gold] = [sentence.is_test for sentence in gold]
    reserved = map(model_input, corpus.read_rated_sources(data) + [output.text for output in rated])
    return Material(
        sentences=sentences,
        cases=np.array([s.case for s in gold] + [s.case for s in labelled] + [-1] * len(rated)),
        is_gold=is_gold,
        is_test=is_test,
        is_rated=is_rated,
        is_reserved=is_rated | near_copies(sentences, reserved),
        scores=scores,
        blame=np.array([np.nan] * len(gold) + [s.high_blame for s in labelled] + [o.blame for o in rated]),
    )


def _distinct(
    silver: Sequence[corpus.SilverSentence], gold: Sequence[corpus.GoldSentence]
) -> list[corpus.SilverSentence]:
    """Each sentence once, and none that people have scored."""
    by_text = {model_input(sentence.text): sentence for sentence in silver}
    scored = {model_input(sentence.text) for sentence in gold}
    return [sentence for text, sentence in by_text.items() if text not in scored]
