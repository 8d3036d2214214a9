"""What the authors recorded of their 50 rated sentences: targets, outputs, and their model's scores."""

import json
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import zip_longest
from pathlib import Path, PurePosixPath
from typing import Any

from unslant.core.atomic import StrPath, staged
from unslant.core.errors import UnslantError
from unslant.core.extras import require_extra
from unslant.core.files.table_formats import read_rows
from unslant.core.files.text import read_lines
from unslant.core.grids import NOTHING, Grid, figure
from unslant.core.pages import render_grids
from unslant.core.progress import Progress, silent
from unslant.encoders.protocol import Encoder
from unslant.italian.tokens import canonical
from unslant.news.case import Case
from unslant.news.corpus import (
    AUTHORS_NAMES,
    BLOCKS,
    CREDIT,
    MAIN_DIMENSIONS,
    RATINGS,
    REMEDY,
    as_number,
    as_text,
    corpus_file,
    json_lines,
    reading,
)
from unslant.news.examples import Output, Pair, as_json_lines
from unslant.news.scorer.base import Scorer
from unslant.news.scorer.load import load_scorer
from unslant.news.study.analysis import estimates as wording
from unslant.news.study.analysis.answers import read_ratings
from unslant.news.study.analysis.estimates import (
    PAPER_NAMES,
    Analysis,
    SystemResult,
    analyze_answers,
    paper_name,
    summarise,
)
from unslant.news.study.analysis.plots import heat_maps
from unslant.news.study.evaluation import (
    DEFAULT_EMBEDDER,
    INVENTION_NOTE,
    SOURCES,
    TARGETS,
    Evaluation,
    content_cells,
    evaluate_outputs,
    unmeasured_notes,
)
from unslant.news.study.metrics import METRICS, Comet, Figures, mean_of
from unslant.news.study.pairs.pairing import each_once
from unslant.news.study.pairs.reading import aligned_pairs, read_cards
from unslant.news.study.rewriting import Source, best_guarded, requests_for, rewrite_sources

_CASES = "output/hum_eval_set_pairs.jsonl"
_SCORES = "output/questionnaire/autoeval_scores.{}.group1.csv"
_BASELINES = {"source": SOURCES, "target_avg": TARGETS}
_SYSTEM = "prediction_"

Scores = dict[str, dict[str, float]]  # system -> dimension -> score


@dataclass(frozen=True)
class Block:
    source: Source
    targets: tuple[str, ...]
    outputs: Mapping[str, str]  # by the paper's name for the system
    scores: Scores


def read_blocks(folder: StrPath) -> list[Block]:
    cards, cases = read_cards(folder), {}
    for place, row in json_lines(corpus_file(folder, _CASES)):
        with reading(place):
            cases[as_text(row["sentence_low"])] = int(row["event"])
    lines, blocks = json_lines(corpus_file(folder, BLOCKS)), []
    for (place, row), scores in zip(lines, _read_scores(folder, len(lines)), strict=True):
        with reading(place):
            text = as_text(row["source"])
            outputs = {
                paper_name(PurePosixPath(each["model"]).name): as_text(each["sentence"])
                for each in row["predictions"]
            }
            source = Source(text, str(cases[text]), cards.get(cases[text], Case()))
            blocks.append(Block(source, tuple(map(as_text, row["targets"])), outputs, scores))
    return blocks


def _read_scores(folder: StrPath, count: int) -> list[Scores]:
    blocks: list[Scores] = [{} for _ in range(count)]
    for dimension in MAIN_DIMENSIONS:
        file = corpus_file(folder, _SCORES.format(AUTHORS_NAMES[dimension].replace(":", "-")))
        rows = list(read_rows(read_lines(file), str(file), ","))
        if len(rows) != count + 1:
            raise UnslantError(f"{file} has no row for each of the {count} rated sentences. {REMEDY}")
        for scores, (number, cells) in zip(blocks, rows[1:], strict=True):
            with reading(f"{file}, line {number}"):
                for column, cell in zip(rows[0][1], cells, strict=False):
                    if cell and (column in _BASELINES or column.startswith(_SYSTEM)):
                        system = _BASELINES.get(column) or paper_name(column.removeprefix(_SYSTEM))
                        scores.setdefault(system, {})[dimension] = as_number(cell)
    return blocks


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


LEAD = (
    "In brackets: the figure that the paper prints.",
    f"“{RULES}” is unslant's own engine. “{GUARDED}” is, for each sentence, the best of the seven recorded "
    "outputs that pass the guard and mend a flag. Where either has nothing, the source stands.",
    "Cards come from the corpus's case records. One that names an attacker counts as convicted, for this "
    "measurement only.",
    INVENTION_NOTE,
)

_PERCEPTION = ("System", "Blame", "Cause", "Focus")
_RATINGS = ("System", "Perspective", "Similarity", "Harmonic mean", "Blocks")


@cache
def paper() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).with_name("data") / "perspective.toml").read_text(encoding="utf-8"))


def perspective_grids(result: PerspectiveReproduction) -> list[Grid]:
    invents = {row.system: figure(row.invents, ".0%") for row in result.evaluation.rows}
    tables = [*_perception(result), *_content(result), *_ratings(result)]
    return [
        _pairs(result),
        *(
            Grid(
                grid.title,
                (*grid.header, "Invents"),
                [(*row, invents.get(row[0], NOTHING)) for row in grid.rows],
                grid.notes,
            )
            for grid in tables
        ),
        *_on_chosen_blocks(result),
    ]


def _pairs(result: PerspectiveReproduction) -> Grid:
    rows = [
        ("All", f"{result.pairs:,} ({paper()['pairs']:,})"),
        ("Each sentence once", f"{result.pairs_each_once:,} ({paper()['pairs_each_once']:,})"),
    ]
    note = "Ours is the largest set in which no sentence recurs, however it was typed."
    return Grid("Pairs from the authors' alignments", ("Pairs", "Count"), rows, [note])


def _perception(result: PerspectiveReproduction) -> list[Grid]:
    def cells(figures: Figures) -> list[str]:
        return [figure(figures.get(name), "+.3f") for name in MAIN_DIMENSIONS]

    systems = [row.system for row in result.evaluation.rows]
    recorded = {system: cells(result.recorded_perception.get(system, {})) for system in systems}
    ours = {
        row.system: [*cells(row.perception), figure(row.changed, ".0%")] for row in result.evaluation.rows
    }
    return [
        Grid(
            "Table 1, from the authors' recorded scores",
            _PERCEPTION,
            _beside(recorded, paper()["table1"], "+.3f"),
            ["Their model never scored the rules' wordings."],
        ),
        Grid(
            "Table 1, with our scorer",
            (*_PERCEPTION, "Changed"),
            _beside(ours, paper()["table1"], "+.3f"),
            ["The same scorer ranks the candidates of the last two rows, which favours them."],
        ),
    ]


def _content(result: PerspectiveReproduction) -> Iterable[Grid]:
    evaluation = result.evaluation
    sides = {
        "source": {row.system: row.to_source for row in evaluation.rows if row is not evaluation.sources},
        "targets": {row.system: row.to_targets for row in evaluation.rows if row is not evaluation.targets},
    }
    for side, rows in sides.items():
        cells = {system: content_cells(evaluation, figures) for system, figures in rows.items()}
        yield Grid(
            f"Table 2, against the {side}",
            ("System", *METRICS.values()),
            _beside(cells, paper()["table2"][side], ".3f"),
            unmeasured_notes(evaluation),
        )


def _ratings(result: PerspectiveReproduction) -> Iterable[Grid]:
    rows = {each.system: _rating_cells(each) for each in result.ratings.systems}
    rows[RULES] = ["not rated"] * 3 + ["0"]
    rows |= {each.system: _rating_cells(each) for each in result.chosen_ratings if each.system == GUARDED}
    rows |= {each.system: _rating_cells(each) for each in result.example_ratings.systems}
    ranges = (
        f"{min(own):.2f} to {max(own):.2f} on {question}"
        for question in ("perspective", "similarity")
        if (own := result.ratings.correlations(question))
    )
    notes = [
        "The paper's harmonic mean for iter-1 is not that of its own two means.",
        f"Pairs of raters agree, by Spearman's correlation, from {', and '.join(ranges)}.",
    ]
    yield Grid("Table 3, from the raters' scores", _RATINGS, _beside(rows, paper()["table3"], ".2f"), notes)


def _on_chosen_blocks(result: PerspectiveReproduction) -> Iterable[Grid]:
    if result.chosen_ratings:
        rows = [(each.system, *_rating_cells(each)) for each in result.chosen_ratings]
        note = (
            "Nobody rated the sources, so the guarded choice has ratings only where it changes the sentence."
        )
        yield Grid("Table 3, on the blocks that have a guarded choice", _RATINGS, rows, [note])


def _rating_cells(result: SystemResult) -> list[str]:
    means = (result.perspective, result.similarity, result.harmonic_mean)
    return [*map(wording.figure, means), str(result.blocks)]


def _beside(
    rows: Mapping[str, Sequence[str]], printed: Mapping[str, Sequence[float]], form: str
) -> list[list[str]]:
    return [
        [
            system,
            *(
                cell if theirs is None else f"{cell} ({theirs:{form}})"
                for cell, theirs in zip_longest(cells, printed.get(system, ()))
            ),
        ]
        for system, cells in rows.items()
    ]


def save_perspective(result: PerspectiveReproduction, out: StrPath, *, force: bool = False) -> None:
    """`report.html`, `results.json`, and `outputs.jsonl`, from which a new survey can be built."""
    page = render_grids(
        "Responsibility perspective transfer, reproduced",
        perspective_grids(result),
        result.evaluation.signature,
        lead=(*LEAD, CREDIT),
        images={
            "Figure A.1: agreement between the raters of the systems": heat_maps(result.ratings, "png"),
            "Figure A.1: agreement between the raters of the examples": heat_maps(
                result.example_ratings, "png"
            ),
        },
    )
    with staged(out, folder=True, force=force) as folder:
        (folder / "report.html").write_text(page, encoding="utf-8")
        (folder / "results.json").write_text(json.dumps(result.to_json(), indent=1), encoding="utf-8")
        (folder / "outputs.jsonl").write_text(as_json_lines(result.outputs), encoding="utf-8")
