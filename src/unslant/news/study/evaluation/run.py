"""`unslant study evaluate`."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from statistics import fmean

from unslant._version import __version__
from unslant.core.atomic import StrPath
from unslant.core.progress import Progress, silent
from unslant.encoders.load import load_encoder
from unslant.encoders.protocol import Encoder
from unslant.italian.tokens import canonical
from unslant.news.examples import Output
from unslant.news.guard.check import check_rewrite
from unslant.news.results import BLAME
from unslant.news.scorer.dimensions import MAIN_DIMENSIONS
from unslant.news.scorer.scorer import Scorer, load_scorer
from unslant.news.study.evaluation.closeness import Closeness, mean_of
from unslant.news.study.evaluation.comet import Comet, Triple
from unslant.news.study.evaluation.inputs import Key, Outputs, Targets, key_of, take_outputs, take_targets
from unslant.news.study.evaluation.overlap import Overlap
from unslant.news.study.evaluation.results import (
    METRICS,
    SOURCES,
    TARGETS,
    Evaluation,
    Figures,
    Measured,
    SystemScores,
)

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def evaluate_outputs(
    outputs: Outputs,
    targets: Targets = None,
    *,
    scorer: Scorer | Callable[[], Scorer] = load_scorer,
    embedder: StrPath | Encoder | None = DEFAULT_EMBEDDER,
    comet: Comet | None = None,
    as_in_paper: bool = False,
    device: str | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Perception, content and invention of each system. `targets` holds the sources' pairs."""
    overlap = Overlap(as_in_paper)
    rows = take_outputs(outputs)
    highs = take_targets(targets, rows)
    sources = {key_of(row): row.source for row in rows}
    if embedder is not None and not isinstance(embedder, Encoder):
        embedder = load_encoder(embedder, device=device, progress=progress)
    scorer = scorer() if callable(scorer) else scorer

    texts = [text for row in rows for text in (row.source, row.rewrite, *highs.get(key_of(row), ())) if text]
    texts = list(dict.fromkeys(texts))
    scores = dict(zip(texts, scorer.score(texts, progress), strict=True))
    triples = [
        Triple(row.source, row.rewrite, reference)
        for row in rows
        for reference in (row.source, *highs.get(key_of(row), ()))
    ]
    for key, own in highs.items():
        source = sources[key]
        triples += [
            each for high in own for each in (Triple(source, high, source), Triple(source, source, high))
        ]
    closeness = Closeness(triples, overlap, embedder, comet, progress)

    measured = []
    for done, row in enumerate(rows):
        progress("Checking outputs", done, len(rows))
        measured.append(_measure(row, highs.get(key_of(row), ()), scores, closeness))
    cases = {row.source: row.case_id or " ".join(row.case.victims) or row.source for row in rows}
    systems = (
        _summary(system, [each for each in measured if each.system == system], scores, cases)
        for system in dict.fromkeys(row.system for row in rows)
    )
    settings = (
        scorer.signature,
        overlap.signature,
        f"embedder:{embedder.info.model if embedder else 'none'}",
        f"comet:{comet.model if comet and 'comet' not in closeness.unmeasured else 'none'}",
        f"version:{__version__}",
    )
    return Evaluation(
        *_baselines(sources, highs, scores, closeness),
        tuple(systems),
        tuple(measured),
        closeness.unmeasured,
        "|".join(settings),
    )


def _measure(
    row: Output, highs: Sequence[str], scores: Mapping[str, Figures], closeness: Closeness
) -> Measured:
    changed = bool(row.rewrite) and canonical(row.rewrite) != canonical(row.source)
    verdict = check_rewrite(row.source, row.rewrite, row.case) if changed else None
    return Measured(
        row.system,
        row.source,
        row.rewrite,
        mean_of([scores[row.rewrite]] if row.rewrite else [], MAIN_DIMENSIONS),
        closeness.mean([Triple(row.source, row.rewrite, row.source)]),
        closeness.mean(Triple(row.source, row.rewrite, high) for high in highs),
        changed,
        bool(verdict and verdict.invents),
        tuple(dict.fromkeys(problem.kind for problem in verdict.problems)) if verdict else (),
    )


def _summary(
    system: str, outputs: Sequence[Measured], scores: Mapping[str, Figures], cases: Mapping[str, str]
) -> SystemScores:
    written = [each for each in outputs if each.rewrite]
    gains: dict[str, list[float]] = {}  # by case
    for each in written:
        before, after = scores[each.source].get(BLAME), each.perception[BLAME]
        if before is not None and after is not None:
            gains.setdefault(cases[each.source], []).append(after - before)
    shares = mean_of(
        [
            {"changed": each.changed, "invents": each.invents, "refused": bool(each.problems)}
            for each in written
        ],
        ("changed", "invents", "refused"),
    )
    return SystemScores(
        system,
        len(outputs),
        len(outputs) - len(written),
        mean_of([each.perception for each in outputs], MAIN_DIMENSIONS),
        mean_of([each.to_source for each in outputs], METRICS),
        mean_of([each.to_targets for each in outputs], METRICS),
        fmean(chain(*gains.values())) if gains else None,
        _interval(list(gains.values())),
        **shares,
    )


def _interval(cases: Sequence[Sequence[float]]) -> tuple[float, float] | None:
    """Of the mean, by the jackknife over cases, since the sentences of one case gain alike."""
    if len(cases) == 1:  # then it speaks of that case alone
        cases = [[gain] for gain in cases[0]]
    if len(cases) < 2:
        return None
    from scipy import stats

    total, count = sum(map(sum, cases)), sum(map(len, cases))
    without = [(total - sum(case)) / (count - len(case)) for case in cases]
    margin = float(stats.t.ppf(0.975, len(cases) - 1) * stats.sem(without) * (len(cases) - 1))
    return total / count - margin, total / count + margin


def _baselines(
    sources: Mapping[Key, str],
    highs: Mapping[Key, Sequence[str]],
    scores: Mapping[str, Figures],
    closeness: Closeness,
) -> tuple[SystemScores, SystemScores | None]:
    """The sources as they stand, and their targets, each source's counting as one."""
    paired = [(sources[key], own) for key, own in highs.items() if own]
    forth = [closeness.mean(Triple(source, source, high) for high in own) for source, own in paired]
    back = [closeness.mean(Triple(source, high, source) for high in own) for source, own in paired]
    of_sources = mean_of([scores[source] for source in sources.values()], MAIN_DIMENSIONS)
    of_each = [mean_of([scores[high] for high in own], MAIN_DIMENSIONS) for _, own in paired]
    nothing = mean_of([], METRICS)
    return (
        SystemScores(SOURCES, len(sources), 0, of_sources, nothing, mean_of(forth, METRICS)),
        SystemScores(
            TARGETS, len(paired), 0, mean_of(of_each, MAIN_DIMENSIONS), mean_of(back, METRICS), nothing
        )
        if paired
        else None,
    )
