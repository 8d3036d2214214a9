"""Table 5: each task's classifiers, trained once and from then on read from the work folder."""

from dataclasses import astuple, dataclass, replace
from pathlib import Path

from unslant.core.fingerprints_v1 import Record, fingerprint_v1
from unslant.core.progress import Progress
from unslant.debias.attributes import widened
from unslant.debias.eraser import Eraser
from unslant.debias.people.lexicon import Lexicon
from unslant.encoders.cached import CachedEncoder
from unslant.encoders.protocol import Encoder
from unslant.reproduce.classifiers.classifier import Classifier, load_classifier
from unslant.reproduce.classifiers.performance import Exam, Performance, usual_metric
from unslant.reproduce.classifiers.settings import LSTM
from unslant.reproduce.classifiers.training import Course, fine_tuned, lstm_classifiers, refitted
from unslant.reproduce.sent_debias.material import Task

BEFORE, AFTER = "before", "after"
SAME_HEAD, MEAN, NEW_HEAD_ALONE = "same_head", "mean_same_head", "new_head_alone"


@dataclass(frozen=True)
class TaskResult:
    metric: str
    train_rows: int
    dev_rows: int
    rows_in_files: tuple[int, int]
    epochs: int
    swapped_rows: int
    classifiers: dict[str, Performance]

    def score(self, classifier: str) -> float:
        """Out of 100, as the paper has it."""
        return 100 * self.classifiers[classifier].score(self.metric)


@dataclass(frozen=True)
class Workshop:
    folder: Path
    device: str | None
    trust_remote_code: bool

    def cached(self, encoder: Encoder, progress: Progress) -> Encoder:
        return CachedEncoder(encoder, self.folder, progress)

    def fine_tuned(self, encoder: Encoder, task: Task, progress: Progress) -> Classifier:
        """Not yet debiased."""
        folder = self._place(task, encoder.info.weights, encoder.info.pooling)
        checkpoint = folder.with_suffix(".checkpoint")
        if not folder.exists():
            fine_tuned(encoder, Course(task.train, task.training, self.device, checkpoint, progress)).save(
                folder
            )
        checkpoint.unlink(missing_ok=True)
        plain = load_classifier(
            folder, device=self.device, trust_remote_code=self.trust_remote_code, progress=progress
        )
        return replace(plain, encoder=self.cached(plain.encoder, progress))

    def lstms(
        self, encoder: Encoder, eraser: Eraser, task: Task, progress: Progress
    ) -> dict[str, Classifier]:
        base = self._place(task, encoder.info.weights, Record("FitInfo", astuple(eraser.fit)))
        folders = {when: base.with_suffix(f".{when}") for when in (BEFORE, AFTER)}
        if not all(folder.exists() for folder in folders.values()):
            training = replace(task.training, mode=LSTM, learning_rate=None)
            course = Course(task.train, training, self.device, base.with_suffix(".checkpoint"), progress)
            for folder, trained in zip(
                folders.values(), lstm_classifiers(encoder, eraser, course), strict=True
            ):
                trained.save(folder, force=True)
        return {when: load_classifier(folder, encoder) for when, folder in folders.items()}

    def _place(self, task: Task, *origin: object) -> Path:
        training = Record("Training", astuple(task.training))
        run = fingerprint_v1(*origin, tuple(task.train.texts), tuple(task.train.labels), training)
        return self.folder / f"{task.name}-{run}"


def debiased_versions(
    plain: Classifier, erasers: dict[str, Eraser], task: Task, head_rows: int | None, progress: Progress
) -> dict[str, Classifier]:
    return {
        BEFORE: plain,
        AFTER: refitted(plain, erasers["sent-debias"], task.train, head_rows, progress),
        NEW_HEAD_ALONE: refitted(plain, None, task.train, head_rows, progress),
        SAME_HEAD: replace(plain, eraser=erasers["sent-debias"]),
        MEAN: replace(plain, eraser=erasers["mean"]),
    }


def examine(
    classifiers: dict[str, Classifier], task: Task, gender: Lexicon, progress: Progress
) -> TaskResult:
    exam = Exam(task.dev, [widened(gender)])
    return TaskResult(
        usual_metric(task.train),
        len(task.train),
        len(task.dev),
        task.rows_in_files,
        task.training.epochs,
        len(exam.swapped),
        {name: exam.sit(classifier, progress) for name, classifier in classifiers.items()},
    )
