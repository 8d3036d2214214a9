"""`unslant train classifier`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from unslant.core.atomic import StrPath, check_target, staged
from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.files.texts import Paths, as_paths
from unslant.core.progress import Progress, silent
from unslant.core.resuming import hidden_beside
from unslant.debias.attributes import Attributes, as_attributes, load_lexicons, widened
from unslant.debias.audit.plan import AuditOptions, AuditPlan
from unslant.debias.audit.run import run_tests
from unslant.debias.fit import FitOptions, JointFitting
from unslant.encoders.load import load_encoder
from unslant.encoders.protocol import Encoder
from unslant.encoders.window import reporting_cuts
from unslant.reproduce.classifiers.examples import Columns, Examples, read_examples
from unslant.reproduce.classifiers.labels import apart_from, check_dev, classes_of, hold_out
from unslant.reproduce.classifiers.performance import Exam, usual_metric
from unslant.reproduce.classifiers.result import TrainedClassifier, write_report
from unslant.reproduce.classifiers.settings import FINE_TUNE, FROZEN, METRICS, Training
from unslant.reproduce.classifiers.training import Course, train_both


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
    options, names = (
        FitOptions(method, k, mixed=mixed, column=column, seed=seed),
        tests.held_out_names(),
    )
    fitting = JointFitting(lexicons, corpus, options, names, progress)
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
