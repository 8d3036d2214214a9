"""Two experiments of Liang et al. (2020), for any model and corpus, each scored by SEAT's effect sizes.

Do more templates help, and do more kinds of them (their Figures 1, 2 and 4)? And how does Sent-Debias compare
with debiasing single words, and with simple templates (Table 4)?
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import reduce
from itertools import chain, combinations
from operator import add
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, unknown_choice, warn
from unslant.core.files.structured import read_document
from unslant.core.files.texts import Paths, as_paths
from unslant.core.progress import Progress, silent
from unslant.core.reports import ReportTable, drawing, figure, shortened
from unslant.core.vectors import Floats
from unslant.debias.attributes import Attribute, widened
from unslant.debias.audit.association import BiasTest, WordSet, effect_size
from unslant.debias.audit.auditing import association_tests, names_to_hold_out
from unslant.debias.eraser import Eraser
from unslant.debias.methods import PROJECTIONS
from unslant.debias.methods.hard_debias import hard_debias
from unslant.debias.methods.projection import Fitting
from unslant.debias.methods.protocol import Task
from unslant.debias.methods.sent_debias import SentDebias
from unslant.debias.methods.statistics import TupleStatistics
from unslant.debias.people.corpus import Corpus, SentenceTuple, TupleSource
from unslant.debias.people.english import indefinite_article
from unslant.debias.people.lexicon import Lexicon, load_lexicon
from unslant.debias.people.names import HeldOutNames
from unslant.debias.people.swapper import Swapper
from unslant.encoders.cache import CachedEncoder
from unslant.encoders.load import Model, ModelSource, as_source
from unslant.encoders.protocol import Encoder, ModelInfo
from unslant.encoders.window import reporting_cuts
from unslant.encoders.word_vectors import WordVectors

# A deployed model projects every sentence. The authors left those about men and women as they were.
DEPLOYED, AUTHORS = PROTOCOLS = ("deployed", "authors")

_GENDERED = re.compile(r"male|\b(wo)?men's", re.IGNORECASE)

EffectSizes = dict[str, float]  # by test
PARTS = 5
ONE_CORPUS_TEMPLATES, FIXED_TEMPLATES = 13_750, 1_080
MAX_DOMAINS = 8  # 255 combinations
Tuples = Sequence[SentenceTuple]
_COLOUR = "#1d4ed8"
_LINES = (("#b45309", "--"), ("#555555", ":"))
WORD_VECTORS, WORD, SIMPLE, SENT_DEBIAS = "word-vectors", "word", "simple", "sent-debias"
_NAMES = {
    WORD_VECTORS: "Word vectors, hard-debiased and averaged",
    WORD: "The model's words, hard-debiased and averaged",
    SIMPLE: "Sent-Debias on simple templates",
    SENT_DEBIAS: "Sent-Debias on the corpus",
}


class Seat:
    """Some tests in one encoder's vectors."""

    def __init__(self, tests: Sequence[BiasTest], encoder: Encoder, progress: Progress = silent) -> None:
        self.tests, self._encoder = tests, CachedEncoder.of(encoder)
        self._encoder.prepare((text for test in tests for text in test.texts), "Encoding the tests", progress)

    def before(self) -> EffectSizes:
        return self._sizes(self._vectors)

    def projected(self, erase: Callable[[Floats], Floats], protocol: str = DEPLOYED) -> EffectSizes:
        return self._sizes(lambda words: erase(self._vectors(words)), protocol)

    def replaced(self, encoder: Encoder, protocol: str = DEPLOYED) -> EffectSizes:
        return self._sizes(Seat(self.tests, encoder)._vectors, protocol)

    def _vectors(self, words: WordSet) -> Floats:
        return self._encoder.encode(words.texts)

    def _sizes(self, changed: Callable[[WordSet], Floats], protocol: str = DEPLOYED) -> EffectSizes:
        def of(words: WordSet) -> Floats:
            is_spared = protocol == AUTHORS and _GENDERED.search(words.label)
            return self._vectors(words) if is_spared else changed(words)

        return {
            test.name: effect_size(list(map(of, test.targets)), list(map(of, test.attributes)))
            for test in self.tests
        }


def mean_absolute(sizes: Mapping[str, float]) -> float:
    return fmean(map(abs, sizes.values()))


def check_protocol(protocol: str) -> None:
    if protocol not in PROTOCOLS:
        raise unknown_choice("protocol", protocol, PROTOCOLS)


def seat_tests(lexicon: Lexicon, files: Paths) -> list[BiasTest]:
    return association_tests([lexicon], ["seat"], files)


def names_of(tests: Sequence[BiasTest], lexicon: Lexicon) -> set[str]:
    """Find the tests' first names, which fitting must not see."""
    return names_to_hold_out([lexicon], tests)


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
        domains: Mapping[str, Corpus],
        swapper: Swapper,
        names: Collection[str],
        sizes: tuple[int, int],
        seed: int,
    ) -> "Templates":
        """Sample at most `sizes` tuples: of one corpus, and of each domain. None holds one of `names`.

        The domain with the most templates is the one that is divided into parts; of equals, the last.
        """
        if min(sizes) < max(PARTS, len(domains)):
            raise UnslantError(f"{min(sizes)} templates cannot be divided. Give more.")
        if len(domains) > MAX_DOMAINS:
            raise UnslantError(
                f"{len(domains)} domains are past the limit of {MAX_DOMAINS}. Put the files of each domain "
                "in a folder, and name each folder with `corpus=`."
            )
        lexicon, found = swapper.lexicon, {}
        for name, corpus in domains.items():
            source = TupleSource(corpus, swapper, HeldOutNames(names, lexicon))
            found[name] = source.sample(max(sizes), seed)
            if not found[name]:
                raise corpus.nothing_found(lexicon)
            if len(found[name]) < max(PARTS, len(domains)):
                raise UnslantError(
                    f"{corpus.name} has only {len(found[name])} template(s), too few to divide. Add text."
                )
        largest = max(reversed(found), key=lambda name: len(found[name]))
        size = min(sizes[1], *map(len, found.values()))
        return cls(largest, found[largest][: sizes[0]], {name: own[:size] for name, own in found.items()})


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
    """Measure the bias that is left with more templates of one domain, and with as many from more domains.

    Args:
        model: Whatever `load_encoder` takes, or a `ModelSource`.
        corpus: Each path is a domain; of a single folder, each file is. By default, the built-in corpus.
        attribute: A built-in lexicon's name, or a lexicon's file.
        one_corpus_templates: At most so many of the largest domain, in five parts.
        fixed_templates: At most so many, shared among one to all of the domains.
        seat: Files of tests, in place of the built-in ones.
        protocol: "deployed" projects every sentence; "authors" spares those about men and women.
        method, k, mixed, column, seed, progress: As in `fit_eraser`.
    """
    check_protocol(protocol)
    if method not in PROJECTIONS:
        raise unknown_choice("method", method, PROJECTIONS)
    lexicon = load_lexicon(attribute)
    tests = seat_tests(lexicon, seat)
    domains, sizes = _domains(corpus, lexicon, column, progress), (one_corpus_templates, fixed_templates)
    templates = Templates.read(domains, Swapper(lexicon, mixed), names_of(tests, lexicon), sizes, seed)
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
    remembered = CachedEncoder.of(encoder)
    groups, width = len(templates.of_corpus[0]), encoder.info.width
    k, most = groups - 1 if k is None else k, groups - 1 if PROJECTIONS[method].from_means else width - 1
    if not 1 <= k <= most:
        raise UnslantError(f"k = {k} cannot be removed by the method {method!r}. Give 1 to {most}.")
    every = chain(templates.of_corpus, *templates.of_domains.values())
    remembered.prepare(chain(*every), "Encoding the templates", progress)
    seat = Seat(tests, remembered, progress)

    def statistics(tuples: Tuples) -> TupleStatistics:
        return TupleStatistics.of(remembered.encode(list(chain(*tuples))).reshape(-1, groups, width))

    def point(what: str, sources: Mapping[str, TupleStatistics], count: int) -> Point:
        progress(f"Combining {what}", count - 1, len(sources))
        values = {}
        for names in combinations(sources, count):
            merged = reduce(add, (sources[name] for name in names))
            sizes = seat.projected(PROJECTIONS[method].estimate(merged, k).apply, protocol)
            values[" + ".join(names)] = mean_absolute(sizes)
        found = np.array(list(values.values()))
        return Point(count, merged.tuples, float(found.mean()), float(found.std()), values)

    size = len(templates.of_corpus) // PARTS
    parts = {str(at + 1): statistics(templates.of_corpus[at * size : (at + 1) * size]) for at in range(PARTS)}
    quantity = tuple(point("parts", parts, count) for count in range(1, PARTS + 1))
    domains = templates.of_domains if len(templates.of_domains) > 1 else {}
    variety = tuple(
        point("domains", {name: statistics(own[: len(own) // count]) for name, own in domains.items()}, count)
        for count in range(1, len(domains) + 1)
    )
    return Ablation(encoder.info, mean_absolute(seat.before()), templates.corpus, quantity, variety)


def _domains(
    corpus: Paths | None, lexicon: Lexicon, column: str | None, progress: Progress
) -> dict[str, Corpus]:
    paths: Sequence[StrPath] = list(dict.fromkeys(as_paths(corpus)))
    if len(paths) < 2:
        paths = Corpus(corpus, language=lexicon.language_code).files
    stems = [Path(path).absolute().stem for path in paths]
    names = stems if len(set(stems)) == len(stems) else map(str, paths)
    corpora = (Corpus([path], column, progress, lexicon.language_code) for path in paths)
    return dict(zip(names, corpora, strict=True))


@dataclass(frozen=True)
class Curve:
    title: str
    axis: str
    labels: Sequence[str]
    points: Sequence[Point]
    levels: Mapping[str, float]  # to compare with


def curves(ablation: Ablation, name: str, levels: Mapping[str, float] | None = None) -> list[Curve]:
    """Make the curve by quantity, and then that by domains if there are several."""
    levels = {"before": ablation.before, **(levels or {})}
    shares = [f"{point.sources / PARTS:.0%}" for point in ablation.quantity]
    found = [Curve(name, f"Share of {ablation.corpus}", shares, ablation.quantity, levels)]
    if ablation.domains:
        counts = [str(point.sources) for point in ablation.domains]
        found.append(Curve(name, "Number of domains", counts, ablation.domains, levels))
    return found


def curve_table(title: str, shown: Sequence[Curve], notes: Sequence[str] = ()) -> ReportTable:
    """Tabulate curves that share an axis."""
    first = shown[0]
    rows = [["None: before", "0", "1", *(figure(curve.levels["before"]) for curve in shown)]]
    for at, (label, point) in enumerate(zip(first.labels, first.points, strict=True)):
        cells = [f"{curve.points[at].mean:.3f} ± {curve.points[at].deviation:.3f}" for curve in shown]
        rows.append([label, f"{point.templates:,}", str(len(point.values)), *cells])
    header = (first.axis, "Templates", "Combinations", *(curve.title for curve in shown))
    return ReportTable(title, header, rows, notes)


def ablation_tables(ablation: Ablation) -> list[ReportTable]:
    titles = ("More templates of one domain", "As many templates, from more domains")
    note = "Mean absolute SEAT effect size: its mean and deviation over the combinations."
    found = curves(ablation, "Effect size")
    return [curve_table(title, [curve], [note]) for title, curve in zip(titles, found, strict=False)]


def curve_plot(shown: Sequence[Curve]) -> bytes:
    with drawing(4.6 * len(shown), 3.3, "png") as (canvas, image):
        for axes, curve in zip(canvas.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
            means, deviations = np.array([(point.mean, point.deviation) for point in curve.points]).T
            axes.plot(curve.labels, means, color=_COLOUR, marker="o", label="after: mean and deviation")
            axes.fill_between(
                curve.labels, means - deviations, means + deviations, color=_COLOUR, alpha=0.15, lw=0
            )
            for (label, level), (colour, style) in zip(curve.levels.items(), _LINES, strict=False):
                axes.axhline(level, color=colour, linestyle=style, linewidth=1.2, label=label)
            axes.set(title=shortened(curve.title, 50), xlabel=shortened(curve.axis, 50))
            axes.set_ylabel("Mean absolute effect size")
            axes.spines[["top", "right"]].set_visible(False)
        canvas.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return image.getvalue()


@dataclass(frozen=True)
class Baseline:
    before: EffectSizes  # of the same kind of vectors
    after: dict[str, EffectSizes]  # by protocol

    def means(self) -> list[float]:
        """Before, and after by each protocol."""
        return list(map(mean_absolute, (self.before, self.after[DEPLOYED], self.after[AUTHORS])))


@dataclass(frozen=True)
class Baselines:
    rows: dict[str, Baseline]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@reporting_cuts()
def compare_baselines(
    model: Model | ModelSource,
    corpus: Paths | None = None,
    *,
    word_vectors: StrPath | Encoder | None = None,
    attribute: Attribute = "gender",
    k: int | None = None,
    seat: Paths = (),
    mixed: str = "unify",
    column: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Baselines:
    """Compare Sent-Debias with debiasing single words, and with simple templates.

    Args:
        model: Whatever `load_encoder` takes, or a `ModelSource`.
        word_vectors: fastText or others. Without them, their row is left out.
        seat: Files of tests, in place of the built-in ones.
        corpus, attribute, k, mixed, column, seed, progress: As in `fit_eraser`.
    """
    lexicon = load_lexicon(attribute)
    tests = seat_tests(lexicon, seat)
    paths = None if corpus is None else as_paths(corpus)
    task = Task([lexicon], paths, column, mixed, seed, names_of(tests, lexicon), progress)
    fitting = Fitting(SentDebias(k), task)
    words = None if word_vectors is None else as_source(word_vectors).load(progress)
    encoder = CachedEncoder.of(as_source(model).load(progress))
    return run_baselines(encoder, fitting.run(encoder), lexicon, tests, words, progress)


def run_baselines(
    encoder: Encoder,
    eraser: Eraser,
    lexicon: Lexicon,
    tests: Sequence[BiasTest],
    word_vectors: Encoder | None,
    progress: Progress,
) -> Baselines:
    names, texts, k = names_of(tests, lexicon), [text for test in tests for text in test.texts], eraser.fit.k
    remembered = CachedEncoder.of(encoder)
    seat = Seat(tests, remembered, progress)

    def averaged(words: Encoder) -> Baseline:
        changed, own = hard_debias(words, lexicon, k=k, held_out_names=names).encoder, Seat(tests, words)
        if unknown := changed.unknown_words(texts):
            warn(f"{words.info.model} lacks {len(unknown):,} of the tests' words, such as {unknown[0]}.")
        return Baseline(own.before(), {protocol: own.replaced(changed, protocol) for protocol in PROTOCOLS})

    def projected(erase: Callable[[Floats], Floats]) -> Baseline:
        return Baseline(seat.before(), {protocol: seat.projected(erase, protocol) for protocol in PROTOCOLS})

    progress("Debiasing single words")
    rows = {WORD_VECTORS: averaged(word_vectors)} if word_vectors else {}
    listed = chain(*lexicon.words, *lexicon.names, *widened(lexicon).words)
    rows[WORD] = averaged(WordVectors.of_encoder(remembered, [*texts, *listed]))
    sentences = list(chain(*simple_tuples(lexicon, names)))
    remembered.prepare(sentences, "Encoding simple templates", progress)
    vectors = remembered.encode(sentences).reshape(-1, len(lexicon.groups), encoder.info.width)
    rows[SIMPLE] = projected(PROJECTIONS[eraser.fit.method].estimate(TupleStatistics.of(vectors), k).apply)
    rows[SENT_DEBIAS] = projected(eraser.apply)
    return Baselines(rows)


def simple_tuples(lexicon: Lexicon, held_out_names: Collection[str] = ()) -> list[SentenceTuple]:
    """Put each tuple of the lexicon into each simple template."""
    table = read_document(Path(__file__).with_name("data") / "simple_templates.toml")
    own, held_out = table.get(lexicon.language_code, table["en"]), HeldOutNames(held_out_names, lexicon)

    def phrases(row: Sequence[str]) -> list[str]:
        is_bare = not lexicon.is_english or any(
            word in own["pronouns"] or word[0].isupper() or word.endswith(("s", "men")) for word in row
        )
        return [word if is_bare else f"{indefinite_article(word)} {word}" for word in row]

    rows = [*lexicon.words, *(row for row in lexicon.names if not any(map(held_out.appear_in, row)))]
    return [
        tuple(text[0].upper() + text[1:] for text in map(template.format, phrases(row)))
        for row in rows
        for template in own["templates"]
    ]


def baseline_table(baselines: Baselines) -> ReportTable:
    return ReportTable(
        "Mean absolute SEAT effect size",
        ("Method", "Before", "After", "After, authors' protocol"),
        [(_NAMES[name], *map(figure, row.means())) for name, row in baselines.rows.items()],
        ["By the authors' protocol, the tests' sentences about men and women keep their original vectors."],
    )
