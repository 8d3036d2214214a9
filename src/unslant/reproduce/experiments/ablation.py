"""Do more templates help, and do more kinds of them? (Figures 1, 2 and 4 of Liang et al. 2020.)"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import reduce
from itertools import chain, combinations
from operator import add
from pathlib import Path
from typing import Any

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.files.texts import Paths, as_paths
from unslant.core.progress import Progress, silent
from unslant.debias.attributes import Attribute
from unslant.debias.audit.suite import BiasTest
from unslant.debias.methods import PROJECTIONS
from unslant.debias.methods.statistics import TupleStatistics
from unslant.debias.people.corpus import Corpus, SentenceTuple, TupleSource
from unslant.debias.people.lexicon import Lexicon, load_lexicon
from unslant.debias.people.names import HeldOutNames
from unslant.debias.people.swapper import Swapper
from unslant.encoders.load import Model, ModelSource, as_source
from unslant.encoders.protocol import Encoder, ModelInfo
from unslant.encoders.remembering import RememberingEncoder
from unslant.encoders.window import reporting_cuts
from unslant.reproduce.experiments.seat import (
    DEPLOYED,
    Seat,
    check_protocol,
    mean_absolute,
    names_of,
    seat_tests,
)

PARTS = 5
ONE_CORPUS_TEMPLATES, FIXED_TEMPLATES = 13_750, 1_080
MAX_DOMAINS = 8  # 255 combinations

Tuples = Sequence[SentenceTuple]


@dataclass(frozen=True)
class Point:
    """The mean absolute effect size, over all combinations of so many parts or domains."""

    sources: int
    templates: int
    mean: float
    deviation: float
    values: Mapping[str, float]  # by combination


@dataclass(frozen=True)
class Ablation:
    model: ModelInfo
    before: float
    corpus: str  # that of `quantity`
    quantity: tuple[Point, ...]
    domains: tuple[Point, ...]  # none, with one domain

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Templates:
    """Tuples in random order, so that the first few are a sample."""

    corpus: str
    of_corpus: Tuples
    of_domains: Mapping[str, Tuples]  # equally many of each

    @classmethod
    def read(
        cls,
        domains: Mapping[str, Sequence[StrPath]],
        swapper: Swapper,
        held_out_names: Collection[str],
        *,
        one_corpus: int,
        fixed: int,
        column: str | None = None,
        seed: int = 0,
        progress: Progress = silent,
    ) -> "Templates":
        """The domain with the most templates is divided into parts; of equals, the last."""
        if min(one_corpus, fixed) < max(PARTS, len(domains)):
            raise UnslantError(f"{min(one_corpus, fixed)} templates cannot be divided. Give more.")
        if len(domains) > MAX_DOMAINS:
            raise UnslantError(
                f"{len(domains)} domains are past the limit of {MAX_DOMAINS}. Put the files of each domain "
                "in a folder, and give a --corpus for each folder."
            )
        lexicon, found = swapper.lexicon, {}
        for name, paths in domains.items():
            corpus = Corpus(paths, column, progress, lexicon.language_code)
            source = TupleSource(corpus, swapper, HeldOutNames(held_out_names, lexicon))
            found[name] = source.sample(max(one_corpus, fixed), seed)
            if not found[name]:
                raise corpus.nothing_found(lexicon)
            if len(found[name]) < max(PARTS, len(domains)):
                raise UnslantError(
                    f"{corpus.name} has only {len(found[name])} template(s), too few to divide. Add text."
                )
        largest = max(reversed(found), key=lambda name: len(found[name]))
        size = min(fixed, *map(len, found.values()))
        return cls(largest, found[largest][:one_corpus], {name: own[:size] for name, own in found.items()})


@reporting_cuts()
def ablate_templates(
    model: Model | ModelSource,
    corpus: Paths | None = None,
    *,
    attribute: Attribute = "gender",
    method: str = "sent-debias",
    k: int | None = None,
    one_corpus_templates: int = ONE_CORPUS_TEMPLATES,
    fixed_templates: int = FIXED_TEMPLATES,
    seat: Paths = (),
    protocol: str = DEPLOYED,
    mixed: str = "unify",
    column: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Ablation:
    """Each path of `corpus` is a domain; of a single folder, each file is."""
    check_protocol(protocol)
    if method not in PROJECTIONS:
        raise unknown_choice("method", method, PROJECTIONS)
    lexicon = load_lexicon(attribute)
    tests = seat_tests(lexicon, seat)
    templates = Templates.read(
        _domains(corpus, lexicon),
        Swapper(lexicon, mixed),
        names_of(tests, lexicon),
        one_corpus=one_corpus_templates,
        fixed=fixed_templates,
        column=column,
        seed=seed,
        progress=progress,
    )
    return ablate(as_source(model).load(progress), templates, tests, method, k, protocol, progress)


def ablate(
    encoder: Encoder,
    templates: Templates,
    tests: Sequence[BiasTest],
    method: str,
    k: int | None,
    protocol: str,
    progress: Progress,
) -> Ablation:
    """Each sentence is encoded once. A combination's statistics are the sum of its parts'."""
    remembered, groups, width = (
        RememberingEncoder.of(encoder),
        len(templates.of_corpus[0]),
        encoder.info.width,
    )
    k, most = groups - 1 if k is None else k, groups - 1 if PROJECTIONS[method].from_means else width - 1
    if not 1 <= k <= most:
        raise UnslantError(f"k = {k} cannot be removed by the method {method!r}. Give 1 to {most}.")
    every = chain(templates.of_corpus, *templates.of_domains.values())
    remembered.prepare(chain(*every), "Encoding the templates", progress)
    seat = Seat(tests, remembered, progress)

    def statistics(tuples: Tuples) -> TupleStatistics:
        return TupleStatistics.of(remembered.encode(list(chain(*tuples))).reshape(-1, groups, width))

    def point(sources: Mapping[str, TupleStatistics], count: int) -> Point:
        values = {}
        for names in combinations(sources, count):
            merged = reduce(add, (sources[name] for name in names))
            sizes = seat.projected(PROJECTIONS[method].estimate(merged, k).apply, protocol)
            values[" + ".join(names)] = mean_absolute(sizes)
        found = np.array(list(values.values()))
        return Point(count, merged.tuples, float(found.mean()), float(found.std()), values)

    size = len(templates.of_corpus) // PARTS
    parts = {str(at + 1): statistics(templates.of_corpus[at * size : (at + 1) * size]) for at in range(PARTS)}
    quantity = tuple(point(parts, count) for count in _counts("parts", PARTS, progress))
    domains = templates.of_domains if len(templates.of_domains) > 1 else {}
    variety = tuple(
        point({name: statistics(own[: len(own) // count]) for name, own in domains.items()}, count)
        for count in _counts("domains", len(domains), progress)
    )
    return Ablation(encoder.info, mean_absolute(seat.before()), templates.corpus, quantity, variety)


def _counts(what: str, most: int, progress: Progress) -> Iterable[int]:
    for count in range(most):
        progress(f"Combining {what}", count, most)
        yield count + 1


def _domains(corpus: Paths | None, lexicon: Lexicon) -> dict[str, list[StrPath]]:
    paths: Sequence[StrPath] = list(dict.fromkeys(as_paths(corpus)))
    if len(paths) < 2:
        paths = Corpus(corpus, language=lexicon.language_code).files
    stems = [Path(path).absolute().stem for path in paths]
    names = stems if len(set(stems)) == len(stems) else map(str, paths)
    return {name: [path] for name, path in zip(names, paths, strict=True)}
