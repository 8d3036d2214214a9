"""`unslant reproduce perspective`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.extras import require_extra
from unslant.core.progress import Progress, silent
from unslant.encoders.protocol import Encoder
from unslant.italian.tokens import canonical
from unslant.news.corpus import RATINGS, corpus_file
from unslant.news.examples import Output, Pair
from unslant.news.scorer.dimensions import MAIN_DIMENSIONS
from unslant.news.scorer.scorer import Scorer, load_scorer
from unslant.news.study.analysis.answers import read_ratings
from unslant.news.study.analysis.estimates import (
    PAPER_NAMES,
    Analysis,
    SystemResult,
    analyze_answers,
    paper_name,
    summarise,
)
from unslant.news.study.evaluation import DEFAULT_EMBEDDER, SOURCES, TARGETS, Evaluation, evaluate_outputs
from unslant.news.study.metrics import Comet, Figures, mean_of
from unslant.news.study.pairs.pairing import each_once
from unslant.news.study.pairs.reading import aligned_pairs
from unslant.news.study.rewriting import best_guarded, requests_for, rewrite_sources
from unslant.reproduce.perspective.recorded import Block, read_blocks

RULES, GUARDED = "rules", "guarded choice"
SYSTEMS = tuple(PAPER_NAMES.values())

_EXAMPLE_RATINGS = "output/questionnaire/responses.processed.fewshot.csv"


@dataclass(frozen=True)
class PerspectiveReproduction:
    pairs: int
    pairs_each_once: int
    recorded_perception: Mapping[str, Figures]  # Table 1, by the authors' model
    evaluation: Evaluation  # Table 1 by our scorer, and Table 2
    ratings: Analysis  # Table 3
    example_ratings: Analysis
    choices: tuple[str | None, ...]  # in each block, the system whose output is the guarded choice
    chosen_ratings: tuple[SystemResult, ...]  # of the guarded choice and the systems, where there is a choice
    outputs: tuple[Output, ...]

    def to_json(self) -> dict[str, Any]:
        result = asdict(replace(self, outputs=()))
        del result["outputs"]  # the evaluation holds them
        return result


def reproduce_perspective(
    data: StrPath,
    *,
    scorer: Scorer | Callable[[], Scorer] = load_scorer,
    embedder: StrPath | Encoder | None = DEFAULT_EMBEDDER,
    comet: Comet | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> PerspectiveReproduction:
    """The paper's pairs and tables from a copy of its authors' repository, with two rows of our own."""
    require_extra("study")
    progress("Reading the authors' data")
    pairs, blocks = aligned_pairs(data), read_blocks(data)
    ratings, example_ratings = (
        analyze_answers(corpus_file(data, name)) for name in (RATINGS, _EXAMPLE_RATINGS)
    )
    scorer = scorer() if callable(scorer) else scorer

    sources = [block.source for block in blocks]
    choices = _guarded_choices(blocks, scorer, progress)
    outputs = [
        _output(block, system, block.outputs.get(system, "")) for system in SYSTEMS for block in blocks
    ]
    outputs += rewrite_sources(sources, system=RULES, scorer=scorer, progress=progress)
    outputs += [
        _output(block, GUARDED, block.outputs[choice] if choice else block.source.text)
        for block, choice in zip(blocks, choices, strict=True)
    ]
    targets = [
        Pair(block.source.text, high, block.source.case_id) for block in blocks for high in block.targets
    ]
    evaluation = evaluate_outputs(
        outputs,
        targets,
        scorer=scorer,
        embedder=embedder,
        comet=comet,
        as_in_paper=True,
        device=device,
        progress=progress,
    )
    return PerspectiveReproduction(
        len(pairs),
        len(each_once(pairs)),
        _recorded_perception(blocks, choices),
        evaluation,
        ratings,
        example_ratings,
        choices,
        _chosen_ratings(data, choices),
        tuple(outputs),
    )


def _output(block: Block, system: str, rewrite: str) -> Output:
    return Output(block.source.text, rewrite, system, block.source.case_id, block.source.case)


def _guarded_choices(blocks: Sequence[Block], scorer: Scorer, progress: Progress) -> tuple[str | None, ...]:
    """Chosen as a review would choose, without sight of the raters' or the authors' scores."""
    changed = [
        {
            text: system
            for system, text in block.outputs.items()
            if canonical(text) != canonical(block.source.text)
        }
        for block in blocks
    ]
    requests = requests_for([block.source for block in blocks])
    wordings = [list(own) if request.findings else [] for request, own in zip(requests, changed, strict=True)]
    best = best_guarded(requests, wordings, scorer, progress)
    return tuple(None if text is None else own[text] for own, text in zip(changed, best, strict=True))


def _recorded_perception(blocks: Sequence[Block], choices: Sequence[str | None]) -> dict[str, Figures]:
    systems = {name: [name] * len(blocks) for name in (SOURCES, TARGETS, *SYSTEMS)}
    systems[GUARDED] = [choice or SOURCES for choice in choices]
    return {
        name: mean_of(
            [block.scores.get(each, {}) for block, each in zip(blocks, own, strict=True)], MAIN_DIMENSIONS
        )
        for name, own in systems.items()
    }


def _chosen_ratings(data: StrPath, choices: Sequence[str | None]) -> tuple[SystemResult, ...]:
    """Nobody rated a source, so the blocks in which it stands are left out, for every system alike."""
    ratings = []
    for rating in read_ratings([corpus_file(data, RATINGS)], None, []):
        if choice := choices[int(rating.block.rpartition("/")[2])]:
            is_chosen = choice in map(paper_name, rating.systems)
            ratings.append(replace(rating, systems=(*rating.systems, GUARDED)) if is_chosen else rating)
    return tuple(summarise(ratings, ())[0]) if ratings else ()
