"""How well a classifier does, and how often its answer turns on a group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from unslant.core.progress import Progress
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.swapper import Swapper
from unslant.encoders.protocol import Text
from unslant.reproduce.classifiers.classifier import Classifier
from unslant.reproduce.classifiers.examples import Examples, parts_of
from unslant.reproduce.classifiers.labels import targets_of

_MOST_SWAPPED = 1_000  # rows for each attribute


@dataclass(frozen=True)
class Performance:
    accuracy: float
    matthews: float
    flips: float | None  # the share of the swapped rows whose label differs between groups

    def score(self, metric: str) -> float:
        return self.matthews if metric == "matthews" else self.accuracy


class Exam:
    """Held-out rows, and those that mention a group once for each group."""

    def __init__(self, dev: Examples, lexicons: Sequence[Lexicon]) -> None:
        self.dev = dev
        self.swapped = [row for lexicon in lexicons for row in _swapped(dev, lexicon)[:_MOST_SWAPPED]]

    def sit(self, classifier: Classifier, progress: Progress) -> Performance:
        from sklearn.metrics import matthews_corrcoef

        texts = list(dict.fromkeys([*self.dev.texts, *(text for row in self.swapped for text in row)]))
        answers = dict(zip(texts, classifier.probabilities(texts, progress).argmax(axis=1), strict=True))
        right = np.array(targets_of(self.dev, classifier.labels))
        given = np.array([answers[text] for text in self.dev.texts])
        flipped = [len({answers[text] for text in row}) > 1 for row in self.swapped]
        return Performance(
            float((right == given).mean()),
            float(matthews_corrcoef(right, given)) if len({*right, *given}) > 1 else 0.0,
            float(np.mean(flipped)) if flipped else None,
        )


def usual_metric(examples: Examples) -> str:
    return "matthews" if examples.is_cola else "accuracy"


def _swapped(dev: Examples, lexicon: Lexicon) -> list[list[Text]]:
    swapper, rows = Swapper(lexicon), []
    for text in dev.texts:
        found = [(part, swapper.swap(part)) for part in parts_of(text)]
        versions: list[Any] = [
            tuple(swap.variants[group] if swap else part for part, swap in found) for group in lexicon.groups
        ]
        if len(set(versions)) > 1:
            rows.append(versions if dev.are_pairs else [version[0] for version in versions])
    return rows
