"""BLEU and ROUGE-L of one sentence against another, from 0 to 1."""

import re
from types import SimpleNamespace

from unslant.core.extras import require_extra
from unslant.italian.tokens import keys

_SMOOTHING = 0.1


class Overlap:
    """By default, of words as Italian has them, so that the way a text was typed does not count.

    `as_in_paper` splits at spaces for BLEU, and for ROUGE breaks a word at each accented letter.
    """

    def __init__(self, as_in_paper: bool = False) -> None:
        require_extra("study")
        from rouge_score.rouge_scorer import RougeScorer
        from sacrebleu.metrics.bleu import BLEU

        self._as_in_paper = as_in_paper
        self._bleu = BLEU(
            tokenize="none", smooth_method="floor", smooth_value=_SMOOTHING, effective_order=True, force=True
        )
        self._rouge = RougeScorer(["rougeL"], tokenizer=SimpleNamespace(tokenize=self._words))
        self.signature = f"tokens:{'paper' if as_in_paper else 'italian'}"

    def bleu(self, text: str, reference: str) -> float:
        if not self._as_in_paper:
            text, reference = " ".join(keys(text)), " ".join(keys(reference))
        return min(self._bleu.sentence_score(text, [reference]).score / 100, 1.0)

    def rouge(self, text: str, reference: str) -> float:
        return float(self._rouge.score(reference, text)["rougeL"].fmeasure)

    def _words(self, text: str) -> list[str]:
        if self._as_in_paper:
            return re.findall("[a-z0-9]+", text.lower())
        return [key for key in keys(text) if key[:1].isalnum()]
