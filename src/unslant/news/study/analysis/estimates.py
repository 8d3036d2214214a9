"""What raters' answers show: each system's means, the leads between systems, and how well raters agree.

A figure is None where the answers do not give one. Notes say what to know before trusting the figures.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import stdtrit
from scipy.stats import spearmanr

from unslant._version import __version__
from unslant.core.atomic import StrPath
from unslant.core.bundled import bundled
from unslant.core.errors import warn
from unslant.core.reports import signature_of
from unslant.core.vectors import Floats
from unslant.news.study.analysis.answers import read_ratings
from unslant.news.study.analysis.ratings import Rating
from unslant.news.study.survey_design import QUESTIONS, TOP_SCORE, Key, Question, load_key

Interval = tuple[float, float]  # 95%
LEVEL = 0.95
_FEWEST = 3  # any two points correlate perfectly
_MANY_EQUAL = 10  # fewer equal scores than this may be chance
_LISTED = 8
DATA = Path(__file__).with_name("data")
MEASURES = (*QUESTIONS, "harmonic_mean")
# The names that the paper gives to the systems in its authors' files, by file stem, in its order.
PAPER_NAMES: dict[str, str] = {
    "mbart_unsupervised": "base",
    "mbart_src_info_sh": "src-meta",
    "mbart_info_src_sh": "meta-src",
    "gpt3_0SLH": "na-zero",
    "gpt3_FSLH": "na-few",
    "gpt3_CFSLH": "iter-1",
    "gpt3_CFSLH-B": "iter-2",
}
# The examples inside the two prompts, which had a questionnaire of their own.
_NAMES = PAPER_NAMES | {"prompt_CFSLH": "examples for iter-1", "prompt_CFSLH-B": "examples for iter-2"}
_ENDING = re.compile(r"(_hum_eval)?(\.predictions|\.responses)?(\.txt|\.jsonl)?$")


@dataclass(frozen=True)
class SystemResult:
    system: str  # the paper's name, if it is one of the paper's
    label: str  # as the file has it
    perspective: float | None
    similarity: float | None
    harmonic_mean: float | None
    perspective_interval: Interval | None
    similarity_interval: Interval | None
    harmonic_mean_interval: Interval | None
    ratings: int  # of both questions together
    raters: int
    blocks: int

    def estimate(self, measure: str) -> tuple[float | None, Interval | None]:
        return getattr(self, measure), getattr(self, f"{measure}_interval")


@dataclass(frozen=True)
class Difference:
    """By how much `system` leads `other` in harmonic mean, on the blocks where both were rated."""

    system: str
    other: str
    difference: float
    interval: Interval | None
    blocks: int

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and self.interval[0] > 0


@dataclass(frozen=True)
class Agreement:
    question: Question
    first: str
    second: str
    spearman: float | None
    p_value: float | None
    sentences: int  # that both rated


@dataclass(frozen=True)
class Analysis:
    systems: tuple[SystemResult, ...]
    differences: tuple[Difference, ...]
    agreement: tuple[Agreement, ...]  # of each pair of raters who rated a sentence in common
    raters: dict[str, int]  # how many scores each gave
    notes: tuple[str, ...]  # how to read the figures
    warnings: tuple[str, ...]  # what was left out of the files
    signature: str

    def correlations(self, question: Question) -> list[float]:
        pairs = (pair for pair in self.agreement if pair.question == question)
        return [pair.spearman for pair in pairs if pair.spearman is not None]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def analyze_answers(paths: StrPath | Sequence[StrPath], key: StrPath | None = None) -> Analysis:
    """Give each system's means with intervals, and the raters' agreement.

    Args:
        paths: Files from the survey's page, Qualtrics exports, tables of ratings, or folders of them.
        key: The survey's key, or its folder. The first two kinds are blinded, and need it.
    """
    loaded = None if key is None else load_key(key)
    warnings: list[str] = []
    ratings = read_ratings([paths] if isinstance(paths, str | os.PathLike) else paths, loaded, warnings)
    if loaded is not None and not any(rating.block.startswith(f"{loaded.survey}/") for rating in ratings):
        warnings.append(f"{key} is not used: none of the scores comes from its survey.")
        loaded = None
    for warning in warnings:
        warn(warning)
    systems, differences = summarise(ratings, loaded.systems if loaded else ())
    method = {"mean": "ratings", "interval": f"two-way-jackknife-t-{LEVEL}", "agreement": "spearman"}
    return Analysis(
        systems,
        differences,
        tuple(pairwise_agreement(ratings)),
        dict(Counter(rating.rater for rating in ratings)),
        tuple(notes_on(ratings, systems, loaded)),
        tuple(warnings),
        signature_of(survey=loaded and loaded.survey, **method, version=__version__),
    )


def summarise(
    ratings: Sequence[Rating], known: Iterable[str] = ()
) -> tuple[tuple[SystemResult, ...], tuple[Difference, ...]]:
    """Estimate the means and the leads. The `known` systems are listed even if nobody rated them."""
    labels: dict[str, str] = {}
    for label in dict.fromkeys([*known, *(label for rating in ratings for label in rating.systems)]):
        labels.setdefault(paper_name(label), label)
    in_order = [*(name for name in _NAMES.values() if name in labels), *labels]  # the paper's come first
    credited: dict[str, list[Rating]] = {name: [] for name in in_order}
    for rating in ratings:
        for label in rating.systems:
            credited[paper_name(label)].append(rating)
    systems = tuple(_system(name, labels[name], own) for name, own in credited.items())
    return systems, tuple(_differences(credited))


def _system(name: str, label: str, ratings: Sequence[Rating]) -> SystemResult:
    groups = _by_question(ratings)
    first, second = (_estimate([group], lambda means: means[..., 0]) for group in groups)
    both = _estimate(groups, harmonic)
    raters, blocks = len({rating.rater for rating in ratings}), len({rating.block for rating in ratings})
    return SystemResult(
        name, label, first[0], second[0], both[0], first[1], second[1], both[1], len(ratings), raters, blocks
    )


def _differences(credited: Mapping[str, Sequence[Rating]]) -> Iterator[Difference]:
    blocks = {name: {rating.block for rating in ratings} for name, ratings in credited.items()}
    for one, other in combinations(credited, 2):
        shared = blocks[one] & blocks[other]
        groups = [
            group
            for name in (one, other)
            for group in _by_question([rating for rating in credited[name] if rating.block in shared])
        ]
        lead, interval = _estimate(
            groups, lambda means: harmonic(means[..., :2]) - harmonic(means[..., 2:]), least=-TOP_SCORE
        )
        if lead is not None and lead < 0:
            yield Difference(other, one, -lead, interval and (-interval[1], -interval[0]), len(shared))
        elif lead is not None:
            yield Difference(one, other, lead, interval, len(shared))


def _by_question(ratings: Sequence[Rating]) -> list[list[Rating]]:
    return [[rating for rating in ratings if rating.question == question] for question in QUESTIONS]


def _estimate(
    groups: Sequence[Sequence[Rating]], figure: Callable[[Floats], Floats], least: float = 0.0
) -> tuple[float | None, Interval | None]:
    """Estimate a figure made of the groups' means, and its interval."""
    if not all(groups):
        return None, None
    # One system's several sentences in a single block, like the authors' examples, vary as blocks would.
    by_sentence = len({(rating.block, rating.systems) for group in groups for rating in group}) == 1
    clusters: dict[object, int] = defaultdict(lambda: len(clusters))
    raters: dict[str, int] = defaultdict(lambda: len(raters))
    cells = [
        ((clusters[rating.item if by_sentence else rating.block], raters[rating.rater], at), rating.score)
        for at, group in enumerate(groups)
        for rating in group
    ]
    sums, counts = np.zeros((2, len(clusters), len(raters), len(groups)))
    for cell, score in cells:
        sums[cell] += score
        counts[cell] += 1
    value = float(figure(sums.sum(axis=(0, 1)) / counts.sum(axis=(0, 1))))
    return value, jackknife(sums, counts, figure, (float(least), float(TOP_SCORE)))


def jackknife(
    sums: Floats, counts: Floats, figure: Callable[[Floats], Floats], limits: Interval = (-np.inf, np.inf)
) -> Interval | None:
    """Give the interval of a figure made of ratings that cluster by block and by rater.

    The variance is that from leaving out one block at a time, plus that from leaving out one rater, less
    that from leaving out one rater's block, which both have counted. Each part is scaled by Student's t for
    its own count, as in Banerjee's interval, since four raters say less than fifty blocks. SciPy's resampling
    knows no crossed clusters. With one rater the interval covers only the choice of blocks.

    `sums` and `counts` are [block, rater, k]; `figure` turns the k means, on the last axis, into one.
    """
    total, count = sums.sum(axis=(0, 1)), counts.sum(axis=(0, 1))

    def spread(part_sums: Floats, part_counts: Floats) -> float | None:
        """The squared half-width, from leaving out each part in turn."""
        part_sums, part_counts = (each[part_counts.any(axis=1)] for each in (part_sums, part_counts))
        parts = len(part_counts)
        if (part_counts == count).any():  # nothing would be left to take a mean of
            return None
        figures = figure((total - part_sums) / (count - part_counts))
        return float(stdtrit(parts - 1, (1 + LEVEL) / 2) ** 2 * (parts - 1) * figures.var())

    by_block = spread(sums.sum(axis=1), counts.sum(axis=1))
    if by_block is None:
        return None
    by_rater = spread(sums.sum(axis=0), counts.sum(axis=0))
    if by_rater is None and counts.any(axis=(0, 2)).sum() > 1:
        return None
    by_rater = by_rater or 0.0
    by_both = spread(sums.reshape(-1, len(total)), counts.reshape(-1, len(total))) or 0.0
    half = max(by_block + by_rater - by_both, by_block, by_rater) ** 0.5
    centre = float(figure(total / count))
    return max(centre - half, limits[0]), min(centre + half, limits[1])


def harmonic(means: Floats) -> Floats:
    """Take the harmonic mean of the two means on the last axis, which is 0 where both are."""
    total = means.sum(axis=-1)
    result: Floats = 2 * means.prod(axis=-1) / np.where(total > 0, total, 1)
    return result


def pairwise_agreement(ratings: Sequence[Rating]) -> Iterator[Agreement]:
    """Correlate each two raters. A sentence that several systems gave was rated once, and counts once."""
    for question in QUESTIONS:
        scores: dict[str, dict[object, float]] = {rating.rater: {} for rating in ratings}
        for rating in ratings:
            if rating.question == question:
                scores[rating.rater][rating.block, rating.item] = rating.score
        for (first, hers), (second, others) in combinations(scores.items(), 2):
            both = np.array([(score, others[item]) for item, score in hers.items() if item in others])
            if len(both) >= _FEWEST and np.ptp(both, axis=0).all():
                rho, p = spearmanr(both)
                yield Agreement(question, first, second, float(rho), float(p), len(both))
            elif len(both):
                yield Agreement(question, first, second, None, None, len(both))


def notes_on(ratings: Sequence[Rating], systems: Sequence[SystemResult], key: Key | None) -> Iterator[str]:
    by_rater: dict[str, dict[tuple[object, ...], float]] = defaultdict(dict)
    for rating in ratings:
        by_rater[rating.rater][rating.question, rating.block, rating.item] = rating.score
    if len(by_rater) == 1:
        yield words()["one_rater"]
    else:
        yield from _note("alone", [system.system for system in systems if system.raters == 1])
    if len(by_rater) == 2:
        yield words()["two_raters"]
    yield from _note("unrated", [system.system for system in systems if system.harmonic_mean is None])
    for question in QUESTIONS:
        given = {
            rater: [score for asked, score in scores.items() if asked[0] == question]
            for rater, scores in by_rater.items()
        }
        constant = [rater for rater, scores in given.items() if len(scores) > 2 and len(set(scores)) == 1]
        yield from _note("constant", constant, question=question)
    twins = defaultdict(list)
    for rater, scores in by_rater.items():
        if len(scores) >= _MANY_EQUAL:
            twins[frozenset(scores.items())].append(rater)
    for raters in twins.values():
        if len(raters) > 1:
            yield from _note("twins", raters)
    if key is not None:
        asked = len(QUESTIONS) * len(key.items)
        partial = [f"{rater} ({len(scores)})" for rater, scores in by_rater.items() if len(scores) < asked]
        yield from _note("partial", partial, asked=asked)
        empty = Counter(paper_name(system) for block in key.blocks for system in block.empty)
        rule = "empty_skipped" if key.settings.get("empty") == "skip" else "empty_as_source"
        yield from _note(rule, [f"{system} ({count})" for system, count in empty.items()])


def _note(kind: str, names: Sequence[str], **values: object) -> Iterator[str]:
    if names:
        more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
        yield words()[kind].format(names=", ".join(names[:_LISTED]) + more, **values)


def words() -> dict[str, str]:
    return bundled(__file__, "wording")


def p_value(value: float | None) -> str:
    if value is None:
        return "–"
    return "p < 0.0001" if value < 0.0001 else f"p = {value:.{4 if value < 0.01 else 2}f}"


def paper_name(label: str) -> str:
    """Give `iter-1` for `gpt3_CFSLH_hum_eval.predictions.txt`. Any other system keeps its label."""
    return _NAMES.get(_ENDING.sub("", label), label)
