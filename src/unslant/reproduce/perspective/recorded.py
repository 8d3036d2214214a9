"""What the authors recorded of their 50 rated sentences: targets, outputs, and their model's scores."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.files.lines import read_lines
from unslant.core.files.tables import read_rows
from unslant.news.case import Case
from unslant.news.corpus import BLOCKS, REMEDY, as_number, as_text, corpus_file, json_lines, reading
from unslant.news.scorer.dimensions import AUTHORS_NAMES, MAIN_DIMENSIONS
from unslant.news.study.analysis.estimates import paper_name
from unslant.news.study.evaluation import SOURCES, TARGETS
from unslant.news.study.pairs.reading import read_cards
from unslant.news.study.rewriting import Source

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
