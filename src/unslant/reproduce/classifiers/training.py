"""Encoder + labelled rows -> a classifier as it is, and one with the projection before its last layer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from unslant.core.errors import UnslantError
from unslant.core.progress import Progress
from unslant.debias.eraser import Eraser
from unslant.debias.tuning.run import can_tune
from unslant.encoders.protocol import Encoder
from unslant.encoders.remembering import RememberingEncoder
from unslant.reproduce.classifiers.classifier import Classifier, Head
from unslant.reproduce.classifiers.examples import Examples
from unslant.reproduce.classifiers.labels import classes_of, targets_of
from unslant.reproduce.classifiers.linear import fit_linear_head
from unslant.reproduce.classifiers.settings import FINE_TUNE, LSTM, Training

if TYPE_CHECKING:
    from unslant.encoders.transformer import TransformerEncoder

HEAD_ROWS = 10_000  # on which a fine-tuned classifier's last layer is fitted again


@dataclass(frozen=True)
class Course:
    """All that a training needs but its encoder."""

    rows: Examples
    training: Training
    device: str | None
    checkpoint: Path | None
    progress: Progress

    def classifier(self, encoder: Encoder, eraser: Eraser | None, head: Head) -> Classifier:
        return Classifier(encoder, eraser, head, classes_of(self.rows), self.rows.are_pairs, self.training)

    @property
    def targets(self) -> list[int]:
        return targets_of(self.rows, classes_of(self.rows))


def train_both(
    encoder: Encoder, course: Course, fit: Callable[[Encoder], Eraser], *, through_projection: bool = False
) -> tuple[Classifier, Classifier]:
    """Before and after. `fit` estimates the subspace of the encoder that it is given."""
    if course.training.mode == LSTM:
        return lstm_classifiers(encoder, fit(encoder), course)
    if course.training.mode == FINE_TUNE:
        tunable(encoder)
        plain = fine_tuned(encoder, course, fit(encoder) if through_projection else None)
        plain = replace(plain, encoder=RememberingEncoder(plain.encoder))
        return plain, refitted(plain, fit(plain.encoder), course.rows, HEAD_ROWS, course.progress)
    frozen = RememberingEncoder.of(encoder)
    before, after = (
        course.classifier(
            frozen,
            eraser,
            fit_linear_head(frozen, eraser, course.rows.texts, course.targets, False, course.progress),
        )
        for eraser in (None, fit(frozen))
    )
    return before, after


def fine_tuned(encoder: Encoder, course: Course, through: Eraser | None = None) -> Classifier:
    """Not yet debiased."""
    from unslant.reproduce.classifiers.fine_tuning import fine_tune

    tuned, head = fine_tune(
        tunable(encoder),
        course.rows.texts,
        course.targets,
        course.training,
        through=through,
        checkpoint=course.checkpoint,
        progress=course.progress,
    )
    return course.classifier(tuned, None, head)


def refitted(
    plain: Classifier, eraser: Eraser | None, rows: Examples, most: int | None, progress: Progress
) -> Classifier:
    """A fine-tuned classifier with a new last layer behind `eraser`.

    Fine-tuning leaves most of the variance along the direction that tells the classes apart. The groups
    can differ most there too. Part of that direction is then removed, and the old layer loses accuracy.
    """
    sample = rows.sample(most, plain.training.seed)
    if len(set(targets_of(sample, plain.labels))) < len(plain.labels):
        sample = rows
    head = fit_linear_head(
        plain.encoder, eraser, sample.texts, targets_of(sample, plain.labels), True, progress
    )
    return replace(plain, eraser=eraser, head=head)


def lstm_classifiers(encoder: Encoder, eraser: Eraser, course: Course) -> tuple[Classifier, Classifier]:
    from unslant.reproduce.classifiers.lstm import TimeSteps, train_lstm

    steps, found = TimeSteps(encoder), []
    for name, each in (("before", None), ("after", eraser)):
        head = train_lstm(
            steps,
            each,
            course.rows.texts,
            course.targets,
            course.training,
            device=course.device,
            checkpoint=course.checkpoint and course.checkpoint.with_name(f"{course.checkpoint.name}-{name}"),
            progress=course.progress,
        )
        found.append(course.classifier(encoder, each, head))
    return found[0], found[1]


def tunable(encoder: Encoder) -> "TransformerEncoder":
    if not can_tune(encoder):
        raise UnslantError(
            f"{encoder.info.model} is not a plain transformer, so it cannot be fine-tuned. "
            "Give a transformer, or to `train classifier` --mode frozen or --mode lstm."
        )
    return encoder
