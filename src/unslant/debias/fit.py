"""Encoder + corpus -> Eraser."""

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import astuple, dataclass, replace
from itertools import chain, islice
from pathlib import Path

from unslant._version import __version__
from unslant.core.errors import UnslantError, unknown_choice, warn
from unslant.core.files.texts import Paths, as_paths
from unslant.core.progress import Progress, silent
from unslant.core.resuming import cache_folder, fingerprint
from unslant.core.shards.tasks import Ray, check_ray
from unslant.debias.attributes import Attributes, described, load_lexicons
from unslant.debias.eraser import Eraser, FitInfo
from unslant.debias.halves import Halves, Summing, sum_batches
from unslant.debias.methods import PROJECTIONS
from unslant.debias.methods.projection import Projection, joint_directions, subspace_cosine
from unslant.debias.methods.statistics import TupleStatistics
from unslant.debias.people.corpus import MAX_SENTENCE_CHARS, Corpus, TupleSource, corpus_names
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.names import HeldOutNames
from unslant.debias.people.swapper import Swapper
from unslant.encoders.load import Model, ModelSource, as_source
from unslant.encoders.protocol import Encoder
from unslant.encoders.window import reporting_cuts

MIN_TUPLES = 512
MAX_TUPLES = 3_072
# Halves at this cosine put the whole, whose error is half as wide, at about 0.9975 from its limit.
SETTLED = 0.99
_UNRELIABLE = 0.9
_EXAMPLE_TUPLES = 32


@dataclass(frozen=True)
class FitOptions:
    method: str = "sent-debias"
    k: int | None = None  # groups - 1 if not given
    all_templates: bool = False
    mixed: str = "unify"
    column: str | None = None
    seed: int = 0
    templates: int | None = None  # a sample of just this size, however soon the subspace settles


@dataclass(frozen=True)
class _Estimate:
    lexicon: Lexicon
    options: FitOptions
    corpus: tuple[str, ...]
    statistics: TupleStatistics
    projection: Projection
    agreement: float


class Fitting:
    """One fit. Making it checks the options and reads the corpus, so bad input fails before a model loads."""

    def __init__(
        self,
        lexicon: Lexicon,
        corpus: Paths | None,
        options: FitOptions,
        held_out_names: Iterable[str] = (),
        progress: Progress = silent,
    ) -> None:
        if options.method not in PROJECTIONS:
            raise unknown_choice("method", options.method, PROJECTIONS)
        self._lexicon, self._options, self._progress = lexicon, options, progress
        self._method = PROJECTIONS[options.method]
        self._k = self._checked_k()
        self.corpus = Corpus(
            corpus, options.column, silent if options.all_templates else progress, lexicon.language_code
        )
        source = TupleSource(
            self.corpus, Swapper(lexicon, options.mixed), HeldOutNames(held_out_names, lexicon)
        )
        sample = [] if options.all_templates else source.sample(options.templates or MAX_TUPLES, options.seed)
        tuples = source.everything() if options.all_templates else iter(sample)
        if not (first := list(islice(tuples, _EXAMPLE_TUPLES))):
            raise self._nothing_to_fit(source)
        self._tuples = sample or chain(first, tuples)  # a sample can be fitted on again
        self.examples = list(chain(*first))
        if not options.all_templates:  # it has been read to its end
            self.corpus.check_language(lexicon)

    def with_method(self, method: str) -> "Fitting":
        """On the same sample, without reading the corpus again."""
        other = copy(self)
        other._options, other._method = replace(self._options, method=method), PROJECTIONS[method]
        return other

    def run(self, encoder: Encoder) -> Eraser:
        return _eraser([self.estimate(encoder)], encoder)

    def estimate(self, encoder: Encoder, summing: Summing = sum_batches) -> _Estimate:
        width = encoder.info.width
        if self._k >= width:
            raise UnslantError(
                f"k = {self._k} is too large: {encoder.info.model} has {width} dimensions, and none would be "
                f"left. The usual k is {len(self._lexicon.groups) - 1}, one less than the number of groups."
            )
        halves = self._accumulate(encoder, summing)
        if self._options.all_templates:
            self.corpus.check_language(self._lexicon)
        whole = halves[0] + halves[1]
        projection = self._method.estimate(whole, self._k)
        self._check_rank(projection, whole, encoder)
        agreement = self._agreement(halves)
        self._warn_if_unsettled(whole, agreement)
        return _Estimate(
            self._lexicon, self._options, corpus_names(self.corpus.paths), whole, projection, agreement
        )

    def _accumulate(self, encoder: Encoder, summing: Summing) -> Halves:
        empty = TupleStatistics.empty(len(self._lexicon.groups), encoder.info.width)
        halves, may_stop = Halves(empty, empty), not (self._options.all_templates or self._options.templates)
        next_check = max(MIN_TUPLES, self._method.tuples_per_dimension * encoder.info.width)
        self._progress("Encoding sentence tuples")
        for part in summing(encoder, iter(self._tuples), may_stop):
            halves = halves.merged(part)
            done = halves.left.tuples + halves.right.tuples
            self._progress("Encoding sentence tuples", done)
            if may_stop and done >= next_check:
                if self._agreement(halves) >= SETTLED:
                    break
                next_check = done + done // 8
        return halves

    def _agreement(self, halves: Halves) -> float:
        if not all(half.tuples for half in halves):
            return 0.0
        return subspace_cosine(*(self._method.estimate(half, self._k).directions for half in halves))

    def _checked_k(self) -> int:
        natural = len(self._lexicon.groups) - 1
        k = natural if self._options.k is None else self._options.k
        if k < 1:
            raise UnslantError(f"k = {k} would remove nothing. Give a k of at least 1.")
        if self._method.from_means and k > natural:
            raise UnslantError(
                f"k = {k} is too large for the method {self._options.method!r}: the means of "
                f"{natural + 1} groups differ in at most {natural} direction(s). "
                "Leave out -k, or use sent-debias."
            )
        return k

    def _check_rank(self, projection: Projection, whole: TupleStatistics, encoder: Encoder) -> None:
        found = len(projection.directions)
        if not found:
            raise UnslantError(
                f"{encoder.info.model} gives every group the same vectors, so there is nothing to remove. "
                "Check that its vocabulary holds the lexicon's words."
            )
        if found < self._k:
            raise UnslantError(
                f"k = {self._k} is too large: the {whole.tuples:,} sentence tuple(s) of {self.corpus.name} "
                f"differ in only {found} direction(s). Give -k {found} or less, or a larger corpus."
            )

    def _warn_if_unsettled(self, whole: TupleStatistics, agreement: float) -> None:
        if agreement < _UNRELIABLE:
            warn(
                f"the subspace has not settled: two halves of the {whole.tuples:,} sentence tuple(s) "
                f"agree at a cosine of only {agreement:.2f}. "
                f"Give a larger corpus{', or a smaller k' if self._k > 1 else ''}."
            )

    def _nothing_to_fit(self, source: TupleSource) -> UnslantError:
        if not source.left_out:
            return self.corpus.nothing_found(self._lexicon)
        return UnslantError(
            f"every sentence of {self.corpus.name} that has a lexicon word also has a first name "
            f"that the tests use, or is longer than {MAX_SENTENCE_CHARS:,} characters. "
            "Such sentences are never fitted on: add others."
        )


class JointFitting:
    """One eraser for all the attributes. Erasing them in turn would let each bring back some of the last."""

    def __init__(
        self,
        lexicons: Sequence[Lexicon],
        corpus: Paths | None,
        options: FitOptions,
        held_out_names: Collection[str] = (),
        progress: Progress = silent,
    ) -> None:
        corpus = None if corpus is None else as_paths(corpus)
        if len(lexicons) > 1:
            refuse_standard_input(corpus, "once for each attribute")
        self._progress = progress
        self._parts = [Fitting(lexicon, corpus, options, held_out_names, progress) for lexicon in lexicons]
        self.examples = [text for part in self._parts for text in part.examples]

    def run(self, encoder: Encoder) -> Eraser:
        return _eraser([part.estimate(encoder) for part in self._parts], encoder)

    def run_on_ray(self, encoder: Encoder, model: ModelSource, folder: Path, ray: Ray) -> Eraser:
        """Each worker loads `model` anew. An interrupted fit goes on from what `folder` holds."""
        from unslant.debias.fit_on_ray import summing_on_ray

        with summing_on_ray(model, folder, ray, self._progress) as summing:
            return _eraser([part.estimate(encoder, summing) for part in self._parts], encoder)


def refuse_standard_input(corpus: Paths | None, how_often: str) -> None:
    if "-" in map(str, as_paths(corpus)):
        raise UnslantError(f"the corpus is read {how_often}, but standard input only once. Give a file.")


def _eraser(parts: Sequence[_Estimate], encoder: Encoder) -> Eraser:
    options = parts[0].options
    directions = joint_directions([part.projection.directions for part in parts])
    if len(directions) >= encoder.info.width:
        raise UnslantError(f"these attributes take all {len(directions)} dimensions. Give a smaller -k.")
    oblique = PROJECTIONS[options.method].readers
    fit = FitInfo(
        method=options.method,
        k=len(directions),
        **described([part.lexicon for part in parts]),
        corpus=parts[0].corpus,
        mixed=options.mixed,
        seed=options.seed,
        tuples=sum(part.statistics.tuples for part in parts),
        all_templates=options.all_templates,
        agreement=round(min(part.agreement for part in parts), 4),
        unslant=__version__,
    )
    readers = oblique([part.statistics for part in parts], directions) if oblique else directions
    return Eraser(directions, readers, encoder.info, fit)


@reporting_cuts()
def fit_eraser(
    model: Model | ModelSource,
    attribute: Attributes = "gender",
    corpus: Paths | None = None,
    *,
    method: str = "sent-debias",
    k: int | None = None,
    all_templates: bool = False,
    mixed: str = "unify",
    column: str | None = None,
    seed: int = 0,
    ray: Ray = False,
    progress: Progress = silent,
) -> Eraser:
    """Estimate the subspace of one attribute or several, from a sample of `corpus` or the built-in one."""
    options = FitOptions(method, k, all_templates, mixed, column, seed)
    check_ray(ray)
    lexicons, source = load_lexicons(attribute), as_source(model)
    fitting = JointFitting(lexicons, corpus, options, progress=progress)
    encoder = source.load(progress, on_cpu=bool(ray))
    if not ray:
        return fitting.run(encoder)
    paths = list(map(str, as_paths(corpus)))
    run = fingerprint(astuple(encoder.info), described(lexicons), paths, astuple(options))
    folder = cache_folder() / f"fitting-{run}"
    return fitting.run_on_ray(encoder, source, folder, ray)
