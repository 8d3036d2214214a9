"""The three GLUE tasks, and the encoder fine-tuned on each."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from unslant.core.encoders.protocol import Encoder
from unslant.core.progress import Progress
from unslant.core.resuming import fingerprint
from unslant.debias.downstream.classifier import Classifier, load_classifier
from unslant.debias.downstream.examples import Examples, read_examples
from unslant.debias.downstream.fine_tuning import fine_tune
from unslant.debias.downstream.settings import Training
from unslant.reproduce.sent_debias.scales import Scale


@dataclass(frozen=True)
class Task:
    name: str
    train: Examples
    dev: Examples
    training: Training
    rows_in_files: tuple[int, int]


def read_task(data: Path, name: str, scale: Scale, seed: int) -> Task:
    settings = scale.tasks[name]
    train, dev = (read_examples(data / "glue" / name / f"{part}.tsv") for part in ("train", "dev"))
    return Task(
        name,
        train.sample(settings.train_rows, seed),
        dev.sample(settings.dev_rows, seed),
        replace(settings.training, seed=seed),
        (len(train), len(dev)),
    )


def fine_tuned(encoder: Encoder, task: Task, work: Path, device: str | None, progress: Progress) -> Classifier:
    """Not yet debiased. Trained once, and from then on read from `work`."""
    run = fingerprint(encoder.info.weights, encoder.info.pooling, task.train.texts, task.train.labels, task.training)
    folder, checkpoint = work / f"{task.name}-{run}", work / f"{task.name}-{run}.checkpoint"
    if not folder.exists():
        labels = tuple(sorted(set(task.train.labels)))
        targets = [labels.index(label) for label in task.train.labels]
        tuned, head = fine_tune(
            cast("Any", encoder), task.train.texts, targets, task.training, checkpoint=checkpoint, progress=progress
        )
        Classifier(tuned, None, head, labels, task.train.are_pairs, task.training).save(folder)
    checkpoint.unlink(missing_ok=True)
    return load_classifier(folder, device=device, progress=progress)
