"""Encoder + labelled rows -> a classifier as it is, and one with the projection before its last layer."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from unslant._version import __version__
from unslant.core.atomic import StrPath, check_target, staged
from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.files.texts import Paths, as_paths
from unslant.core.grids import Grid, figure
from unslant.core.pages import render_grids
from unslant.core.progress import Progress, silent
from unslant.core.resuming import hidden_beside
from unslant.debias.attributes import Attributes, as_attributes, load_lexicons, widened
from unslant.debias.audit.plan import AuditOptions, AuditPlan
from unslant.debias.audit.result import Audit
from unslant.debias.audit.run import run_tests
from unslant.debias.eraser import Eraser
from unslant.debias.methods import choose_projection
from unslant.debias.methods.projection import Fitting
from unslant.debias.methods.protocol import Task
from unslant.debias.methods.tune import can_tune
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.swapper import Swapper
from unslant.encoders.cache import MemoryCachedEncoder
from unslant.encoders.load import load_encoder
from unslant.encoders.protocol import Encoder, Text
from unslant.encoders.window import reporting_cuts
from unslant.reproduce.classifiers.classifier import Classifier, Head
from unslant.reproduce.classifiers.examples import (
    Columns,
    Examples,
    apart_from,
    check_dev,
    classes_of,
    hold_out,
    parts_of,
    read_examples,
    targets_of,
)
from unslant.reproduce.classifiers.heads import FINE_TUNE, FROZEN, LSTM, METRICS, Training, fit_linear_head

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


REPORT_FILE, RESULTS_FILE = "report.html", "results.json"
METRIC_NAMES = {"accuracy": "Accuracy", "matthews": "Matthews correlation"}


@dataclass(frozen=True)
class TrainedClassifier:
    folder: Path
    classifier: Classifier  # the debiased one, which is saved
    metric: str
    before: Performance
    after: Performance
    same_head: Performance  # with the projection, but the head that was trained without it
    audit: Audit  # of the encoder as trained, without and with the projection
    train_rows: int
    dev_rows: int
    swapped_rows: int
    through_projection: bool

    def to_json(self) -> dict[str, Any]:
        scores = {name: getattr(self, name) for name in ("before", "after", "same_head")}
        plain = ("metric", "train_rows", "dev_rows", "swapped_rows", "through_projection")
        audit = self.audit.to_json()
        return {
            **{name: {"score": own.score(self.metric), **asdict(own)} for name, own in scores.items()},
            **{name: getattr(self, name) for name in plain},
            "labels": self.classifier.labels,
            "training": asdict(self.classifier.training),
            **{key: audit[key] for key in ("seat", "mac", "settings")},
        }


def classifier_grids(result: TrainedClassifier) -> list[Grid]:
    scores = {
        "Before": result.before,
        "After (saved)": result.after,
        "After, with the head of before": result.same_head,
    }
    task = Grid(
        f"The task, on {result.dev_rows:,} held-out rows",
        ("Classifier", METRIC_NAMES[result.metric], "Labels that flip"),
        [(name, figure(own.score(result.metric)), figure(own.flips, ".1%")) for name, own in scores.items()],
        [
            f"{result.swapped_rows:,} held-out row(s) mention a group. A label flips if it changes when the "
            "row is written for another group."
        ],
    )
    return [task, *_seat_grid(result.audit), *_mac_grid(result.audit)]


def write_report(result: TrainedClassifier, folder: Path) -> None:
    model, training = result.audit.model, result.classifier.training
    page = render_grids(
        f"A classifier on {model.model}",
        classifier_grids(result),
        f"model:{model.model}|pooling:{model.pooling}|seed:{training.seed}|unslant:{__version__}",
        lead=[
            f"Trained on {result.train_rows:,} rows in the mode {training.mode}. "
            f"Its labels: {', '.join(result.classifier.labels)}."
        ],
    )
    (folder / REPORT_FILE).write_text(page, encoding="utf-8")
    (folder / RESULTS_FILE).write_text(json.dumps(result.to_json(), indent=1), encoding="utf-8")


def _seat_grid(audit: Audit) -> list[Grid]:
    values = {
        row.test: (row.before.effect_size, row.score.effect_size, row.before.gap, row.score.gap)
        for row in audit.seat
        if row.before
    }
    if not values:
        return []
    means = [fmean(map(abs, column)) for column in zip(*values.values(), strict=True)]
    rows = [
        (name, *map(format, own, ("+.3f", "+.3f", "+.4f", "+.4f")))
        for name, own in (*values.items(), ("Mean of absolutes", means))
    ]
    return [
        Grid("SEAT", ("Test", "Effect size before", "Effect size after", "Gap before", "Gap after"), rows)
    ]


def _mac_grid(audit: Audit) -> list[Grid]:
    rows = [(row.test, figure(row.before.mac), figure(row.score.mac)) for row in audit.mac if row.before]
    return [Grid("MAC", ("Test", "Before", "After"), rows)] if rows else []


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
        plain = replace(plain, encoder=MemoryCachedEncoder(plain.encoder))
        return plain, refitted(plain, fit(plain.encoder), course.rows, HEAD_ROWS, course.progress)
    frozen = MemoryCachedEncoder.of(encoder)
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
    from unslant.reproduce.classifiers.networks import fine_tune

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
    from unslant.reproduce.classifiers.networks import TimeSteps, train_lstm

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


@reporting_cuts()
def train_classifier(
    model: StrPath | Encoder,
    train: StrPath,
    out: StrPath,
    *,
    dev: StrPath | None = None,
    text: str | Sequence[str] = (),
    label: str | None = None,
    max_rows: int | None = None,
    metric: str | None = None,
    mode: str | None = None,
    through_projection: bool = False,
    epochs: int = Training.epochs,
    batch_size: int = Training.batch_size,
    learning_rate: float | None = None,
    max_tokens: int | None = None,
    logit_scale: float = Training.logit_scale,
    attribute: Attributes = "gender",
    corpus: Paths | None = None,
    method: str = "sent-debias",
    k: int | None = None,
    mixed: str = "unify",
    column: str | None = None,
    seat: Paths = (),
    pooling: str = "model",
    seed: int = 0,
    force: bool = False,
    device: str | None = None,
    trust_remote_code: bool = False,
    progress: Progress = silent,
) -> TrainedClassifier:
    """Train on a table or a GLUE task's folder, debias before the last layer, and save to `out`.

    Without `mode`, a transformer is fine-tuned, and any other encoder stays frozen.
    """
    training = Training(mode or FINE_TUNE, epochs, batch_size, learning_rate, max_tokens, logit_scale, seed)
    if metric not in (None, *METRICS):
        raise unknown_choice("metric", str(metric), METRICS)
    corpus, attributes = None if corpus is None else as_paths(corpus), as_attributes(attribute)
    inputs = (model, train, dev, *attributes, *(corpus or ()), *as_paths(seat))
    check_target(
        out, folder=True, force=force, inputs=[p for p in inputs if isinstance(p, str | os.PathLike)]
    )
    progress("Reading the examples")
    columns = Columns((text,) if isinstance(text, str) else tuple(text), label)
    rows, held_out = _read(train, dev, columns, max_rows, seed)
    lexicons = load_lexicons(attributes)
    tests = AuditPlan(lexicons, AuditOptions(seat=seat, only=("seat", "mac")))
    task = Task(lexicons, corpus, column, mixed, seed, tests.held_out_names(), progress)
    fitting = Fitting(choose_projection(method, {"k": k}), task)
    exam = Exam(held_out, list(map(widened, lexicons)))

    if not isinstance(model, Encoder):
        model = load_encoder(
            model, pooling, device=device, trust_remote_code=trust_remote_code, progress=progress
        )
    if mode is None and not hasattr(model, "with_model"):
        training = replace(training, mode=FROZEN)
    checkpoint = hidden_beside(out, "classifier")
    plain, debiased = train_both(
        model,
        Course(rows, training, device, checkpoint, progress),
        fitting.run,
        through_projection=through_projection,
    )
    result = TrainedClassifier(
        Path(out).expanduser(),
        debiased,
        metric or usual_metric(rows),
        before=exam.sit(plain, progress),
        after=exam.sit(debiased, progress),
        same_head=exam.sit(replace(plain, eraser=debiased.eraser), progress),
        audit=run_tests(debiased.encoder, debiased.eraser, tests, seed, progress),
        train_rows=len(rows),
        dev_rows=len(held_out),
        swapped_rows=len(exam.swapped),
        through_projection=through_projection,
    )
    progress("Writing the classifier")
    with staged(out, folder=True, force=force) as draft:
        debiased.write(draft)
        write_report(result, draft)
    for suffix in ("", "-before", "-after"):
        checkpoint.with_name(checkpoint.name + suffix).unlink(missing_ok=True)
    return result


def _read(
    train: StrPath, dev: StrPath | None, columns: Columns, max_rows: int | None, seed: int
) -> tuple[Examples, Examples]:
    if max_rows is not None and max_rows < 2:
        raise UnslantError(f"--max-rows is {max_rows}. Give 2 or more.")
    if (folder := Path(train).expanduser()).is_dir():
        if (found := _part(folder, "train")) is None:
            raise UnslantError(f"{train} has no train.tsv. Give a GLUE task's folder, or a table's own path.")
        train, dev = found, dev or _part(folder, "dev", "validation", "dev_matched")
    rows = read_examples(train, columns)
    classes_of(rows)
    rows, held_out = hold_out(rows, seed) if dev is None else (rows, read_examples(dev, columns))
    rows = apart_from(rows, held_out).sample(max_rows, seed)
    check_dev(rows, held_out)
    return rows, held_out


def _part(folder: Path, *names: str) -> Path | None:
    files = sorted(file for file in folder.iterdir() if file.is_file())
    return next((file for name in names for file in files if file.name.lower().split(".")[0] == name), None)
