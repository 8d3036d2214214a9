"""All that the reproduction reads, so that a missing file fails before a model loads."""

from dataclasses import dataclass, replace
from pathlib import Path

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.progress import Progress
from unslant.debias.audit.suite import BiasTest, WordSet, built_in_tests
from unslant.debias.audit.suite_files import read_mac_file, read_seat_files
from unslant.debias.fit import FitOptions, Fitting
from unslant.debias.methods import AS_PUBLISHED
from unslant.debias.people.lexicon import Lexicon, load_lexicon
from unslant.debias.people.swapper import Swapper
from unslant.reproduce.classifiers.examples import Examples, read_examples
from unslant.reproduce.classifiers.labels import check_dev
from unslant.reproduce.classifiers.settings import Training
from unslant.reproduce.experiments.ablation import Templates
from unslant.reproduce.experiments.seat import names_of
from unslant.reproduce.sent_debias.paper import paper
from unslant.reproduce.sent_debias.scales import Scale

METHODS = {"sent-debias": AS_PUBLISHED, "mean": "mean"}  # the paper's, and one of ours beside it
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
    names, options = names_of(seat, gender), FitOptions(seed=seed, templates=scale.templates)
    fits = [Fitting(lexicon, corpus, options, names, progress) for lexicon in (gender, religion)]
    gender_fits, religion_fits = (
        {name: fit.with_method(own) for name, own in METHODS.items()} for fit in fits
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
