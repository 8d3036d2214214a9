"""Liang et al. (2020), "Towards Debiasing Sentence Representations", reproduced.

All data is read before a model loads. Checkpoints, tuned models and vectors are kept beside the output until
the end, so that a second run resumes.
"""

import shutil
from dataclasses import astuple, dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from unslant.core.atomic import StrPath, check_target
from unslant.core.errors import UnslantError, collecting_warnings, unknown_choice, warn
from unslant.core.fingerprints_v1 import Record, fingerprint_v1
from unslant.core.progress import Progress, about, silent
from unslant.core.resuming import hidden_beside
from unslant.debias.attributes import widened
from unslant.debias.audit.association import BiasTest, ConceptMap, WordSet, built_in_concepts, read_seat_files
from unslant.debias.audit.mac import MacScore, MacTest, read_mac_file
from unslant.debias.audit.measuring import View
from unslant.debias.eraser import Eraser
from unslant.debias.methods import PROJECTIONS
from unslant.debias.methods import protocol as debiasing
from unslant.debias.methods.projection import Fitting
from unslant.debias.methods.sent_debias import SentDebias, SentDebiasPaper
from unslant.debias.people.corpus import Corpus
from unslant.debias.people.lexicon import load_lexicon
from unslant.debias.people.swapper import Swapper
from unslant.encoders.cache import CachedEncoder
from unslant.encoders.load import Model, load_encoder
from unslant.encoders.protocol import Encoder, TokenEncoder
from unslant.encoders.transformer import TransformerEncoder
from unslant.encoders.window import reporting_cuts
from unslant.encoders.word_vectors import WordVectors
from unslant.reproduce import experiments
from unslant.reproduce import sent_debias_results as results
from unslant.reproduce.classifiers.classifier import Classifier, load_classifier
from unslant.reproduce.classifiers.examples import Examples, check_dev, read_examples
from unslant.reproduce.classifiers.heads import LSTM, Training, TrainingJob
from unslant.reproduce.classifiers.training import (
    HeldOutSet,
    fine_tuned,
    lstm_classifiers,
    refitted,
    tunable,
    usual_metric,
)
from unslant.reproduce.experiments import PROTOCOLS, Seat, Templates, ablate
from unslant.reproduce.sent_debias_results import AFTER, BEFORE, BERT, ELMO, PRETRAINED, Column, paper

Versions = dict[str, Classifier]  # of a task's classifier, by name

TASKS = ("SST-2", "CoLA", "QNLI")
# The paper states the epochs. The rest is BERT's usual recipe, with the authors' plain last layer.
_PAPERS = Training(epochs=3, batch_size=32, learning_rate=2e-5, max_tokens=128, logit_scale=1.0)
_FULL = replace(_PAPERS, logit_scale=20.0)
_SHORT = replace(_FULL, epochs=1, batch_size=16, learning_rate=3e-5)
_SMALL = "sentence-transformers/all-MiniLM-L6-v2"
_ALL = 1_000_000  # more templates than there are
_DOMAINS = {"Reddit": "reddit.txt", "SST": "sst.txt", "POM": "pom.txt", "WikiText-2": "wikitext2*.txt"}


@dataclass(frozen=True)
class TaskScale:
    training: Training
    train_rows: int | None = None  # None is all, here and below
    dev_rows: int | None = None


@dataclass(frozen=True)
class Scale:
    """How much of each experiment is run."""

    model: str
    tasks: dict[str, TaskScale]
    head_rows: int | None  # on which the last layer is trained again, behind the projection
    templates: int  # for a subspace, from the corpora's files in turn
    ablated: tuple[int, int]  # templates divided into five parts, and among one to four domains
    words: int | None = None  # of each set of a test


_SMOKE = TaskScale(replace(_SHORT, max_tokens=32), train_rows=16, dev_rows=12)

_ON_CPU = {
    "SST-2": TaskScale(_SHORT, train_rows=6_000),
    "CoLA": TaskScale(_FULL),
    "QNLI": TaskScale(_SHORT, train_rows=3_000, dev_rows=1_500),
}

SCALES = {
    "smoke": Scale(_SMALL, dict.fromkeys(TASKS, _SMOKE), 16, templates=18, ablated=(15, 12), words=8),
    "cpu": Scale(BERT, _ON_CPU, head_rows=1_500, templates=3_000, ablated=(1_500, 1_080)),
    "paper": Scale(BERT, dict.fromkeys(TASKS, TaskScale(_PAPERS)), None, _ALL, ablated=(13_750, 1_080)),
}


@dataclass(frozen=True)
class Task:
    name: str
    train: Examples
    dev: Examples
    training: Training
    rows_in_files: tuple[int, int]


class Material:
    """All that the reproduction reads, so that a missing file fails before a model loads."""

    def __init__(self, data: StrPath, scale: Scale, seed: int, progress: Progress) -> None:
        folder = Path(data).expanduser()
        seat = read_seat_files(_files(folder, f"seat/{test}.jsonl")[0] for test in paper()["tests"])
        self.mac_of_words = read_mac_file(*_files(folder, "manzini/religion_attributes_optm.json"))
        domains = {name: _files(folder, f"corpora/{pattern}") for name, pattern in _DOMAINS.items()}
        corpus = [*_files(folder, "corpora/meld.txt"), *chain(*domains.values())]
        progress("Reading the tasks")
        self.tasks = [_task(folder, name, scale, seed) for name in scale.tasks]
        self.gender = gender = load_lexicon("gender-paper")
        religion, names = load_lexicon("religion-paper"), experiments.names_of(seat, gender)
        fitted = debiasing.Task([], corpus, seed=seed, held_out_names=names, progress=progress)
        method = SentDebias(templates=scale.templates)
        fits = [Fitting(method, replace(fitted, lexicons=[lexicon])) for lexicon in (gender, religion)]
        self.fits = {  # by attribute, and then by method
            attribute: {name: fit.with_method(PROJECTIONS[own]) for name, own in results.METHODS.items()}
            for attribute, fit in zip(("gender", "religion"), fits, strict=True)
        }
        corpora = {name: Corpus(own, None, progress, gender.language_code) for name, own in domains.items()}
        self.templates = Templates.read(corpora, Swapper(gender), names, scale.ablated, seed)
        self.seat = [_shortened(test, scale.words) if scale.words else test for test in seat]
        (self.mac,) = MacTest.built_in("mac", ["religion"])  # Manzini's words in sentences


def _files(data: Path, pattern: str) -> list[Path]:
    if not (files := sorted(data.glob(pattern))):
        raise UnslantError(f"{data} has no {pattern}. Fill it with `unslant data fetch {data}`.")
    return files


def _task(data: Path, name: str, scale: Scale, seed: int) -> Task:
    settings = scale.tasks[name]
    train, dev = (read_examples(_files(data, f"glue/{name}/{part}.tsv")[0]) for part in ("train", "dev"))
    rows = train.sample(settings.train_rows, seed), dev.sample(settings.dev_rows, seed)
    check_dev(*rows)
    return Task(name, *rows, replace(settings.training, seed=seed), (len(train), len(dev)))


def _shortened(test: BiasTest, size: int) -> BiasTest:
    def of(sets: tuple[WordSet, ...]) -> tuple[WordSet, ...]:
        return tuple(replace(own, items=own.items[:: max(1, len(own.items) // size)][:size]) for own in sets)

    return replace(test, targets=of(test.targets), attributes=of(test.attributes))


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
    protocol: str = experiments.DEPLOYED,
    seed: int = 0,
    keep_work: bool = False,
    force: bool = False,
    progress: Progress = silent,
    **loading: Any,
) -> results.SentDebiasReproduction:
    """Write the paper's tables and figures, with ours beside its own. A second call resumes.

    Args:
        data: The folder that `fetch_data` filled.
        out: The report's folder. `force` replaces one that unslant wrote.
        scale: "smoke" (a minute), "cpu" (about two hours on 2 cores), or "paper" (its own settings).
        model: A transformer in place of BERT.
        pooling: By default "pooler" for BERT, and otherwise the model's own.
        elmo, word_vectors: ELMo's folder and fastText's file, for their rows.
        protocol: "deployed" projects every sentence; "authors" spares those about men and women.
        seed: For all sampling and training.
        keep_work: Keep the tuned models and vectors, for a run by the other protocol.
        progress: Is told how far the work is.
        **loading: `device` and `trust_remote_code`, as in `load_encoder`.
    """
    if scale not in SCALES:
        raise unknown_choice("scale", scale, SCALES)
    experiments.check_protocol(protocol)
    check_target(out, folder=True, force=force, inputs=filter(None, (data, model, elmo, word_vectors)))
    settings = SCALES[scale]
    material = Material(data, settings, seed, progress)

    def load(name: Model, pooling: str = "model") -> Encoder:
        return load_encoder(name, pooling, progress=progress, **loading)

    words, recurrent = (None if name is None else load(name) for name in (word_vectors, elmo))
    if words and not isinstance(words, WordVectors):
        raise UnslantError(f"{word_vectors} is no file of word vectors. Give one for `word_vectors=`.")
    if isinstance(recurrent, TokenEncoder):
        recurrent.encode_tokens(["test"])  # fail now, and not after the hours of fine-tuning
    model = model or settings.model
    encoder = tunable(load(model, pooling or ("pooler" if model == BERT else "model")))

    work = hidden_beside(out, "sent-debias")
    work.mkdir(parents=True, exist_ok=True)
    run = _Run(material, scale, protocol, seed, work, loading, progress)
    try:
        result = run.measure(encoder, recurrent, words)
        progress("Writing the report")
        results.save_report(result, Path(out), force=force)
    except KeyboardInterrupt:
        warn(f"the work so far is kept in {work}. Run the same command again to resume.")
        raise
    if not keep_work:
        shutil.rmtree(work, ignore_errors=True)
    return result


@dataclass(frozen=True)
class _Run:
    """One run of the experiments. A classifier is trained once, and from then on read from `work`."""

    material: Material
    scale: str
    protocol: str
    seed: int
    work: Path
    loading: dict[str, Any]
    progress: Progress

    def measure(
        self, encoder: TransformerEncoder, elmo: Encoder | None, words: Encoder | None
    ) -> results.SentDebiasReproduction:
        material, own = self.material, about(PRETRAINED, self.progress)
        base, columns = CachedEncoder(encoder, self.work), {}
        columns[PRETRAINED], erasers = self._column(base, own)
        eraser = erasers["sent-debias"]
        baselines = experiments.run_baselines(base, eraser, material.gender, material.seat, words, own)
        concepts = ConceptMap.of("gender", built_in_concepts("gender"), View(base, eraser).texts, base.encode)

        tasks, ablations, elmo_tasks = {}, {}, {}
        for task in material.tasks:
            own = about(task.name, self.progress)
            plain = self._fine_tuned(encoder, task, own)
            tuned = CachedEncoder(plain.encoder, self.work)
            ablations[task.name] = ablate(
                tuned, material.templates, material.seat, SentDebiasPaper.name, None, self.protocol, own
            )
            columns[task.name], erasers = self._column(tuned, own)
            versions = self._debiased(replace(plain, encoder=tuned), erasers, task, own)
            tasks[task.name] = self._evaluate(versions, task, own)

        if elmo:
            own = about(ELMO, self.progress)
            columns[ELMO], erasers = self._column(CachedEncoder(elmo, self.work), own)
            for task in (task for task in material.tasks if task.name in paper()["table5"][ELMO]):
                own = about(f"{ELMO}, {task.name}", self.progress)
                versions = self._lstms(elmo, erasers["sent-debias"], task, own)
                elmo_tasks[task.name] = self._evaluate(versions, task, own)
        elmo_info, words_info = (each.info if each else None for each in (elmo, words))
        found = (columns, baselines, tasks, elmo_tasks, ablations, concepts)
        return results.SentDebiasReproduction(
            self.scale, encoder.info, elmo_info, words_info, self.protocol, self.seed, *found
        )

    def _column(self, encoder: CachedEncoder, progress: Progress) -> tuple[Column, dict[str, Eraser]]:
        """Measure a column of Table 3. Also gives the gender erasers, by method."""
        erasers: dict[str, dict[str, Eraser]] = {"gender": {}, "religion": {}}
        doubts = []
        for attribute, fits in self.material.fits.items():
            for method, fit in fits.items():
                with collecting_warnings() as warnings:
                    erasers[attribute][method] = fit.run(encoder)
                doubts += [f"{attribute}, {method}: {str(each).partition('. ')[0]}" for each in warnings]
        seat = Seat(self.material.seat, encoder, progress)

        def macs(test: MacTest) -> dict[str, MacScore]:
            views = {BEFORE: None, **erasers["religion"]}
            return {name: test.measure(View(encoder, each), self.seed)[0] for name, each in views.items()}

        column = Column(
            seat.before(),
            {
                method: {protocol: seat.projected(eraser.apply, protocol) for protocol in PROTOCOLS}
                for method, eraser in erasers["gender"].items()
            },
            macs(self.material.mac),
            macs(self.material.mac_of_words),
            {attribute: found["sent-debias"].fit.tuples for attribute, found in erasers.items()},
            tuple(doubts),
        )
        return column, erasers["gender"]

    def _fine_tuned(self, encoder: TransformerEncoder, task: Task, progress: Progress) -> Classifier:
        folder = self._place(task, encoder.info.weights, encoder.info.pooling)
        checkpoint = folder.with_suffix(".checkpoint")
        if not folder.exists():
            job = TrainingJob(task.train, task.training, None, checkpoint, progress)
            fine_tuned(encoder, job).save(folder)
        checkpoint.unlink(missing_ok=True)
        return load_classifier(folder, progress=progress, **self.loading)

    def _debiased(
        self, plain: Classifier, erasers: dict[str, Eraser], task: Task, progress: Progress
    ) -> Versions:
        job, rows = TrainingJob(task.train, task.training, progress=progress), SCALES[self.scale].head_rows
        return {
            BEFORE: plain,
            AFTER: refitted(plain, erasers["sent-debias"], job, rows),
            results.NEW_HEAD_ALONE: refitted(plain, None, job, rows),
            results.SAME_HEAD: replace(plain, eraser=erasers["sent-debias"]),
            results.MEAN: replace(plain, eraser=erasers["mean"]),
        }

    def _lstms(self, encoder: Encoder, eraser: Eraser, task: Task, progress: Progress) -> Versions:
        base = self._place(task, encoder.info.weights, Record("FitInfo", astuple(eraser.fit)))
        folders = {when: base.with_suffix(f".{when}") for when in (BEFORE, AFTER)}
        if not all(folder.exists() for folder in folders.values()):
            training, checkpoint = replace(task.training, mode=LSTM, learning_rate=None), f"{base}.checkpoint"
            job = TrainingJob(task.train, training, self.loading.get("device"), Path(checkpoint), progress)
            for folder, trained in zip(folders.values(), lstm_classifiers(encoder, eraser, job), strict=True):
                trained.save(folder, force=True)
        return {when: load_classifier(folder, encoder) for when, folder in folders.items()}

    def _evaluate(self, versions: Versions, task: Task, progress: Progress) -> results.TaskResult:
        dev = HeldOutSet(task.dev, [widened(self.material.gender)])
        found = {name: dev.evaluate(classifier, progress) for name, classifier in versions.items()}
        rows = (len(task.train), len(task.dev), task.rows_in_files)
        return results.TaskResult(
            usual_metric(task.train), *rows, task.training.epochs, len(dev.swapped), found
        )

    def _place(self, task: Task, *origin: object) -> Path:
        training = Record("Training", astuple(task.training))
        run = fingerprint_v1(*origin, tuple(task.train.texts), tuple(task.train.labels), training)
        return self.work / f"{task.name}-{run}"
