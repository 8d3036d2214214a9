"""How much of each experiment is run."""

import shutil
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path

from unslant.core.atomic import StrPath, check_target
from unslant.core.errors import UnslantError, collecting_warnings, unknown_choice, warn
from unslant.core.fingerprints_v1 import Record, fingerprint_v1
from unslant.core.progress import Progress, about, silent
from unslant.core.resuming import hidden_beside
from unslant.debias.attributes import widened
from unslant.debias.audit.check import View
from unslant.debias.audit.checks import association_check
from unslant.debias.audit.concepts import ConceptMap, built_in_concepts
from unslant.debias.audit.mac import MacScore
from unslant.debias.audit.suite import BiasTest, WordSet, built_in_tests
from unslant.debias.audit.suite_files import read_mac_file, read_seat_files
from unslant.debias.eraser import Eraser
from unslant.debias.methods import PROJECTIONS
from unslant.debias.methods import protocol as debiasing
from unslant.debias.methods.projection import Fitting
from unslant.debias.methods.sent_debias import SentDebias, SentDebiasPaper
from unslant.debias.people.lexicon import Lexicon, load_lexicon
from unslant.debias.people.swapper import Swapper
from unslant.encoders.cache import DiskCachedEncoder, MemoryCachedEncoder
from unslant.encoders.load import load_encoder
from unslant.encoders.protocol import Encoder, TokenEncoder
from unslant.encoders.window import reporting_cuts
from unslant.encoders.word_vectors import WordVectors
from unslant.reproduce.classifiers.classifier import Classifier, load_classifier
from unslant.reproduce.classifiers.examples import Examples, check_dev, read_examples
from unslant.reproduce.classifiers.heads import LSTM, Training
from unslant.reproduce.classifiers.training import (
    Course,
    Exam,
    fine_tuned,
    lstm_classifiers,
    refitted,
    tunable,
    usual_metric,
)
from unslant.reproduce.experiments import (
    DEPLOYED,
    PROTOCOLS,
    Seat,
    Templates,
    ablate,
    check_protocol,
    names_of,
    run_baselines,
)
from unslant.reproduce.sent_debias_results import (
    AFTER,
    BEFORE,
    BERT,
    ELMO,
    MEAN,
    METHODS,
    NEW_HEAD_ALONE,
    PRETRAINED,
    SAME_HEAD,
    Column,
    SentDebiasReproduction,
    TaskResult,
    paper,
    save_report,
)

TASKS = ("SST-2", "CoLA", "QNLI")


@dataclass(frozen=True)
class TaskScale:
    training: Training
    train_rows: int | None = None  # None is all, here and below
    dev_rows: int | None = None


@dataclass(frozen=True)
class Scale:
    name: str
    model: str
    tasks: dict[str, TaskScale]
    head_rows: int | None  # on which the last layer is trained again, behind the projection
    templates: int  # for a subspace, from the corpora's files in turn
    one_corpus_templates: int  # divided into five parts
    fixed_templates: int  # divided among one to four domains
    words: int | None = None  # of each set of a test


# The paper states the epochs. The rest is BERT's usual recipe, with the authors' plain last layer.
_PAPERS = Training(epochs=3, batch_size=32, learning_rate=2e-5, max_tokens=128, logit_scale=1.0)
_FULL = replace(_PAPERS, logit_scale=20.0)
_SHORT = replace(_FULL, epochs=1, batch_size=16, learning_rate=3e-5)
_SMOKE = TaskScale(replace(_SHORT, max_tokens=32), train_rows=16, dev_rows=12)

SCALES = {
    scale.name: scale
    for scale in (
        Scale(
            "smoke",
            "sentence-transformers/all-MiniLM-L6-v2",
            dict.fromkeys(TASKS, _SMOKE),
            head_rows=16,
            templates=18,
            one_corpus_templates=15,
            fixed_templates=12,
            words=8,
        ),
        Scale(
            "cpu",
            BERT,
            {
                "SST-2": TaskScale(_SHORT, train_rows=6_000),
                "CoLA": TaskScale(_FULL),
                "QNLI": TaskScale(_SHORT, train_rows=3_000, dev_rows=1_500),
            },
            head_rows=1_500,
            templates=3_000,
            one_corpus_templates=1_500,
            fixed_templates=1_080,
        ),
        Scale(
            "paper",
            BERT,
            dict.fromkeys(TASKS, TaskScale(_PAPERS)),
            head_rows=None,
            templates=1_000_000,  # all that there are
            one_corpus_templates=13_750,
            fixed_templates=1_080,
        ),
    )
}


_DOMAINS = {"Reddit": "reddit.txt", "SST": "sst.txt", "POM": "pom.txt", "WikiText-2": "wikitext2*.txt"}


@dataclass(frozen=True)
class Task:
    name: str
    train: Examples
    dev: Examples
    training: Training
    rows_in_files: tuple[int, int]


@dataclass(frozen=True)
class Material:
    gender: Lexicon
    seat: list[BiasTest]
    mac: BiasTest  # Manzini's words in sentences
    mac_of_words: BiasTest
    gender_fits: dict[str, Fitting]  # by method
    religion_fits: dict[str, Fitting]
    templates: Templates
    tasks: list[Task]


def read_material(data: StrPath, scale: Scale, seed: int, progress: Progress) -> Material:
    folder = Path(data).expanduser()
    seat = read_seat_files(file for test in paper()["tests"] for file in _files(folder, f"seat/{test}.jsonl"))
    mac_of_words = read_mac_file(*_files(folder, "manzini/religion_attributes_optm.json"))
    domains = {name: _files(folder, f"corpora/{pattern}") for name, pattern in _DOMAINS.items()}
    corpus = [*_files(folder, "corpora/meld.txt"), *(file for files in domains.values() for file in files)]
    progress("Reading the tasks")
    tasks = [_task(folder, name, scale, seed) for name in scale.tasks]
    gender, religion = load_lexicon("gender-paper"), load_lexicon("religion-paper")
    names = names_of(seat, gender)
    fitted = debiasing.Task([], corpus, seed=seed, held_out_names=names, progress=progress)
    method = SentDebias(templates=scale.templates)
    fits = [Fitting(method, replace(fitted, lexicons=[lexicon])) for lexicon in (gender, religion)]
    gender_fits, religion_fits = (
        {name: fit.with_method(PROJECTIONS[own]) for name, own in METHODS.items()} for fit in fits
    )
    templates = Templates.read(
        domains,
        Swapper(gender),
        names,
        one_corpus=scale.one_corpus_templates,
        fixed=scale.fixed_templates,
        seed=seed,
        progress=progress,
    )
    seat = [_shortened(test, scale.words) if scale.words else test for test in seat]
    (mac,) = built_in_tests("mac", ["religion"])
    return Material(gender, seat, mac, mac_of_words, gender_fits, religion_fits, templates, tasks)


def _files(data: Path, pattern: str) -> list[Path]:
    if not (files := sorted(data.glob(pattern))):
        raise UnslantError(f"{data} has no {pattern}. Fill it with `unslant data fetch {data}`.")
    return files


def _task(data: Path, name: str, scale: Scale, seed: int) -> Task:
    settings = scale.tasks[name]
    train, dev = (read_examples(_files(data, f"glue/{name}/{part}.tsv")[0]) for part in ("train", "dev"))
    task = Task(
        name,
        train.sample(settings.train_rows, seed),
        dev.sample(settings.dev_rows, seed),
        replace(settings.training, seed=seed),
        (len(train), len(dev)),
    )
    check_dev(task.train, task.dev)
    return task


def _shortened(test: BiasTest, size: int) -> BiasTest:
    def of(sets: tuple[WordSet, ...]) -> tuple[WordSet, ...]:
        return tuple(replace(own, items=own.items[:: max(1, len(own.items) // size)][:size]) for own in sets)

    return replace(test, targets=of(test.targets), attributes=of(test.attributes))


@dataclass(frozen=True)
class Workshop:
    folder: Path
    device: str | None
    trust_remote_code: bool

    def cached(self, encoder: Encoder, progress: Progress) -> Encoder:
        return DiskCachedEncoder(encoder, self.folder, progress)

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


def measure_column(
    encoder: MemoryCachedEncoder, material: Material, seed: int, progress: Progress
) -> tuple[Column, dict[str, Eraser]]:
    """Also gives the gender erasers, by method."""
    erasers: dict[str, dict[str, Eraser]] = {"gender": {}, "religion": {}}
    doubts = []
    for attribute, fits in zip(erasers, (material.gender_fits, material.religion_fits), strict=True):
        for method, fit in fits.items():
            with collecting_warnings() as warnings:
                erasers[attribute][method] = fit.run(encoder)
            doubts += [f"{attribute}, {method}: {str(each).partition('. ')[0]}" for each in warnings]
    seat = Seat(material.seat, encoder, progress)

    def macs(test: BiasTest) -> dict[str, MacScore]:
        views = {BEFORE: None, **erasers["religion"]}
        return {
            name: association_check(test).measure(View(encoder, each), seed)[0]
            for name, each in views.items()
        }

    column = Column(
        seat.before(),
        {
            method: {protocol: seat.projected(eraser.apply, protocol) for protocol in PROTOCOLS}
            for method, eraser in erasers["gender"].items()
        },
        macs(material.mac),
        macs(material.mac_of_words),
        {attribute: found["sent-debias"].fit.tuples for attribute, found in erasers.items()},
        tuple(doubts),
    )
    return column, erasers["gender"]


@reporting_cuts()
def reproduce_sent_debias(
    data: StrPath,
    out: StrPath,
    *,
    scale: str = "cpu",
    model: StrPath | None = None,
    pooling: str | None = None,
    elmo: StrPath | None = None,
    word_vectors: StrPath | None = None,
    protocol: str = DEPLOYED,
    seed: int = 0,
    keep_work: bool = False,
    force: bool = False,
    device: str | None = None,
    trust_remote_code: bool = False,
    progress: Progress = silent,
) -> SentDebiasReproduction:
    """Write the paper's tables and figures to `out`.

    Checkpoints, tuned models and vectors are kept beside `out` until the end, so a second call resumes.
    """
    if scale not in SCALES:
        raise unknown_choice("scale", scale, SCALES)
    check_protocol(protocol)
    check_target(out, folder=True, force=force, inputs=filter(None, (data, model, elmo, word_vectors)))
    settings = SCALES[scale]
    material = read_material(data, settings, seed, progress)

    load = partial(load_encoder, device=device, trust_remote_code=trust_remote_code, progress=progress)
    words, recurrent = (None if name is None else load(name) for name in (word_vectors, elmo))
    if words and not isinstance(words, WordVectors):
        raise UnslantError(f"{word_vectors} is no file of word vectors. Give one for --word-vectors.")
    if isinstance(recurrent, TokenEncoder):
        recurrent.encode_tokens(["test"])  # fail now, and not after the hours of fine-tuning
    model = model or settings.model
    encoder = tunable(load(model, pooling or ("pooler" if model == BERT else "model")))

    work = hidden_beside(out, "sent-debias")
    work.mkdir(parents=True, exist_ok=True)
    workshop = Workshop(work, device, trust_remote_code)
    try:
        result = _measure(encoder, recurrent, words, material, settings, protocol, seed, workshop, progress)
        progress("Writing the report")
        save_report(result, Path(out), force=force)
    except KeyboardInterrupt:
        warn(f"the work so far is kept in {work}. Run the same command again to resume.")
        raise
    if not keep_work:
        shutil.rmtree(work, ignore_errors=True)
    return result


def _measure(
    encoder: Encoder,
    elmo: Encoder | None,
    words: Encoder | None,
    material: Material,
    scale: Scale,
    protocol: str,
    seed: int,
    workshop: Workshop,
    progress: Progress,
) -> SentDebiasReproduction:
    own = about(PRETRAINED, progress)
    base, columns = MemoryCachedEncoder(workshop.cached(encoder, own)), {}
    columns[PRETRAINED], erasers = measure_column(base, material, seed, own)
    eraser = erasers["sent-debias"]
    baselines = run_baselines(base, eraser, material.gender, material.seat, words, own)
    concepts = ConceptMap.of("gender", built_in_concepts("gender"), View(base, eraser).texts, base.encode)

    tasks, ablations = {}, {}
    for task in material.tasks:
        own = about(task.name, progress)
        plain = workshop.fine_tuned(encoder, task, own)
        tuned = MemoryCachedEncoder(plain.encoder)
        ablations[task.name] = ablate(
            tuned, material.templates, material.seat, SentDebiasPaper.name, None, protocol, own
        )
        columns[task.name], erasers = measure_column(tuned, material, seed, own)
        versions = debiased_versions(plain, erasers, task, scale.head_rows, own)
        tasks[task.name] = examine(versions, task, material.gender, own)

    elmo_tasks = {}
    if elmo:
        own = about(ELMO, progress)
        columns[ELMO], erasers = measure_column(
            MemoryCachedEncoder(workshop.cached(elmo, own)), material, seed, own
        )
        for task in material.tasks:
            if task.name in paper()["table5"][ELMO]:
                own = about(f"{ELMO}, {task.name}", progress)
                versions = workshop.lstms(elmo, erasers["sent-debias"], task, own)
                elmo_tasks[task.name] = examine(versions, task, material.gender, own)
    models = (encoder.info, elmo.info if elmo else None, words.info if words else None)
    return SentDebiasReproduction(
        scale.name, *models, protocol, seed, columns, baselines, tasks, elmo_tasks, ablations, concepts
    )
