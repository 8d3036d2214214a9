"""How a classifier is trained, and its simplest head: a linear layer on normalised sentence vectors."""

import math
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import cast

import numpy as np

from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.progress import Progress, silent
from unslant.core.savefile import Arrays
from unslant.core.vectors import Floats
from unslant.debias.eraser import Eraser
from unslant.encoders.protocol import Encoder, Text, unit_vectors
from unslant.reproduce.classifiers.examples import Examples, classes_of, parts_of, targets_of

FINE_TUNE, FROZEN, LSTM = MODES = ("fine-tune", "frozen", "lstm")
_RATES = {FINE_TUNE: 2e-5, FROZEN: 0.0, LSTM: 1e-3}
_STRENGTHS = (0.1, 1.0, 10.0, 100.0, 1000.0)  # scikit-learn's C, on features of mean length 1
_USUAL_STRENGTH = 10.0
_FOLDS = 3
_STEP = 512


@dataclass(frozen=True)
class Training:
    """What a user may choose about a classifier's training. Checkpoints rest on the order of its fields."""

    mode: str = FINE_TUNE  # or FROZEN, with a linear head; or LSTM, on a frozen encoder's time steps
    epochs: int = 3
    batch_size: int = 32
    learning_rate: float | None = None  # by the mode if not given
    max_tokens: int | None = None  # in training; the model's own limit if not given
    # On vectors of length 1 a new layer's outputs stay near 0, and it learns slowly. At 20 they are as
    # large as on BERT's own vectors. The paper's authors have 1.
    logit_scale: float = 20.0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise unknown_choice("mode", self.mode, MODES)
        for name in ("epochs", "batch_size", "learning_rate", "max_tokens", "logit_scale"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise UnslantError(f"`{name}=` is {value}. Give a number above 0.")
        if self.seed < 0:
            raise UnslantError(f"`seed=` is {self.seed}. Give 0 or more.")

    @property
    def rate(self) -> float:
        return self.learning_rate or _RATES[self.mode]


@dataclass(frozen=True)
class TrainingJob:
    """All that a training needs but its encoder."""

    rows: Examples
    training: Training
    device: str | None = None
    checkpoint: Path | None = None  # where the state is saved, and resumed from
    progress: Progress = silent

    @cached_property
    def targets(self) -> list[int]:
        return targets_of(self.rows, classes_of(self.rows))


@dataclass(frozen=True, eq=False)
class LinearHead:
    weight: Floats  # classes x features
    bias: Floats
    # A fine-tuned transformer has learnt to read a pair as one input. Other encoders read each sentence.
    reads_pairs_whole: bool

    def logits(self, encoder: Encoder, eraser: Eraser | None, texts: Sequence[Text]) -> Floats:
        return _features(encoder, eraser, texts, self.reads_pairs_whole) @ self.weight.T + self.bias

    def arrays(self) -> Arrays:
        return {"weight": self.weight, "bias": self.bias}


def fit_linear_head(
    encoder: Encoder, eraser: Eraser | None, job: TrainingJob, most: int | None = None
) -> LinearHead:
    """Fit a logistic regression on `most` rows at most, its penalty chosen by cross-validation on them."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV

    rows, classes = job.rows.sample(most, job.training.seed), classes_of(job.rows)
    if len(set(targets := targets_of(rows, classes))) < len(classes):
        rows, targets = job.rows, job.targets
    texts, reads_pairs_whole, parts = rows.texts, job.training.mode == FINE_TUNE, []
    for start in range(0, len(texts), _STEP):
        job.progress("Encoding the training rows", start, len(texts))
        parts.append(_features(encoder, eraser, texts[start : start + _STEP], reads_pairs_whole))
    job.progress("Fitting the last layer")
    features = np.vstack(parts)
    # One scale for all: standardising each feature would magnify what rounding leaves of the subspace.
    centre = features.mean(axis=0)
    scale = float(np.sqrt(features.var(axis=0).sum())) or 1.0
    scaled, model = (features - centre) / scale, LogisticRegression(C=_USUAL_STRENGTH, max_iter=300)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if min(Counter(targets).values()) >= _FOLDS:
            search = GridSearchCV(model, {"C": _STRENGTHS}, scoring="neg_log_loss", cv=_FOLDS)
            model = search.fit(scaled, targets).best_estimator_
        else:
            model.fit(scaled, targets)
    weight, bias = model.coef_ / scale, model.intercept_ - model.coef_ @ centre / scale
    if len(weight) == 1:  # of two classes, only the second has a row
        weight, bias = np.vstack([-weight, weight]) / 2, np.hstack([-bias, bias]) / 2
    return LinearHead(weight, bias, reads_pairs_whole)


def _features(encoder: Encoder, eraser: Eraser | None, texts: Sequence[Text], whole: bool) -> Floats:
    def vectors(inputs: Sequence[Text]) -> Floats:
        found = unit_vectors(encoder, cast("Sequence[str]", inputs))
        return eraser.apply(found) if eraser else found

    if whole or isinstance(texts[0], str):
        return vectors(texts)
    first, second = map(vectors, zip(*map(parts_of, texts), strict=True))
    return np.hstack([first, second, np.abs(first - second), first * second])  # as in Conneau et al. (2017)
