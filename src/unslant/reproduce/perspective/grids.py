"""The reproduction as the paper's tables, with the printed figure beside each of ours."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

from unslant.core.grids import NOTHING, Grid, figure
from unslant.news.scorer.dimensions import MAIN_DIMENSIONS
from unslant.news.study.analysis import estimates as wording
from unslant.news.study.analysis.estimates import SystemResult
from unslant.news.study.evaluation import INVENTION_NOTE, content_cells, unmeasured_notes
from unslant.news.study.metrics import METRICS, Figures
from unslant.reproduce.perspective.run import GUARDED, RULES, PerspectiveReproduction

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
    return tomllib.loads((Path(__file__).with_name("data") / "paper.toml").read_text(encoding="utf-8"))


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
