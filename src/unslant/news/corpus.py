"""The femicide corpus of Minnema et al. (2023), read from a folder in the authors' own layout."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, first_line
from unslant.core.files.documents import parse_json, read_document
from unslant.core.files.lines import read_lines
from unslant.core.files.tables import read_rows
from unslant.news.scorer.dimensions import AUTHORS_NAMES

REPOSITORY = "gossminn/responsibility-perspective-transfer"
CREDIT = (
    "Perception scores: Minnema et al. 2022, from 240 participants. Sentences: the RAI femicide corpus "
    f"(Belluati 2021). Published by Minnema, Lai, Muscato and Nissim 2023 in {REPOSITORY} (GPL-3.0)."
)
GOLD = "output/preproc/gold.full.jsonl"
SILVER = "output/preproc/silver.grouped_by_event.filtered.json"
RATINGS = "output/questionnaire/responses.processed.group_1.csv"
BLOCKS = "output/evaluation_pairs_hum_eval_1.jsonl"

_SHIFTED_BLOCK = 49  # its systems' labels stand beside the wrong outputs
REMEDY = f"Copy it again from {REPOSITORY}."


@dataclass(frozen=True)
class GoldSentence:
    """Scored by people: their mean z-score on each dimension."""

    text: str
    case: int
    is_test: bool
    scores: Mapping[str, float]


@dataclass(frozen=True)
class SilverSentence:
    """Labelled by the authors' model, as above or below average in blame on the perpetrator."""

    text: str
    case: int
    high_blame: bool


@dataclass(frozen=True)
class RatedOutput:
    """A system's rewrite of `source`, with the raters' mean scores from 0 to 10."""

    text: str
    source: str
    system: str
    block: int
    blame: float
    similarity: float


def corpus_file(folder: StrPath, name: str) -> Path:
    """`folder` is a copy of the authors' repository, or the reference data that holds one as `rpt`."""
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise UnslantError(f"{folder} is not a folder. Give the folder that holds a copy of {REPOSITORY}.")
    for file in (root / name, root / "rpt" / name):
        if file.is_file():
            return file
    raise UnslantError(f"{folder} has no {name}. Give the folder that holds a whole copy of {REPOSITORY}.")


def read_gold(folder: StrPath) -> list[GoldSentence]:
    sentences = []
    for place, row in json_lines(corpus_file(folder, GOLD)):
        with reading(place):
            scores = {key: as_number(row["perception"][name]) for key, name in AUTHORS_NAMES.items()}
            is_test = is_which(row["split"], "test", otherwise="train+dev")
            sentences.append(
                GoldSentence(as_text(row["sentence"]), int(row["meta"]["event_id"]), is_test, scores)
            )
    return sentences


def read_silver(folder: StrPath) -> list[SilverSentence]:
    file = corpus_file(folder, SILVER)
    with reading(str(file)):
        cases = read_document(file).items()
    sentences = []
    for case, rows in cases:
        with reading(f"{file}, case {case}"):
            for row in rows:
                is_high = is_which(row["blame_perception"], "high", otherwise="low")
                sentences.append(SilverSentence(as_text(row["sentence"]), int(case), is_high))
    return sentences


def read_rated_sources(folder: StrPath) -> list[str]:
    """The sentence that was rewritten in each block of the raters' questionnaire."""
    sources = []
    for place, row in json_lines(corpus_file(folder, BLOCKS)):
        with reading(place):
            sources.append(as_text(row["source"]))
    return sources


def read_rated_outputs(folder: StrPath) -> list[RatedOutput]:
    """All but the block whose labels are shifted: 343 of the 349 that were rated."""
    file, sources = corpus_file(folder, RATINGS), read_rated_sources(folder)
    rows = read_rows(read_lines(file), str(file), ",")
    _, header = next(rows, (0, []))
    scores: dict[tuple[int, str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number, cells in rows:
        with reading(f"{file}, line {number}"):
            row = dict(zip(header, cells, strict=True))
            output = (int(row["block_id"]), row["model"], row["sentence"])
            scores[output][row["category"]].append(as_number(row["score"]))
    if not scores:
        raise UnslantError(f"{file} holds no scores. {REMEDY}")
    outputs = []
    for (block, model, text), given in scores.items():
        if block != _SHIFTED_BLOCK:
            with reading(f"{file}, block {block}"):
                system = model.partition(".")[0].removesuffix("_hum_eval")
                blame, similarity = fmean(given["perspective"]), fmean(given["similarity"])
                outputs.append(RatedOutput(text, sources[block], system, block, blame, similarity))
    return outputs


def json_lines(file: Path) -> list[tuple[str, Any]]:
    rows = [
        (f"{file}, line {number}", parse_json(line, str(file), number))
        for number, line in read_lines(file)
        if line.strip()
    ]
    if not rows:
        raise UnslantError(f"{file} is empty. {REMEDY}")
    return rows


@contextmanager
def reading(place: str) -> Iterator[None]:
    try:
        yield
    except UnslantError:
        raise
    except KeyError as error:
        raise UnslantError(f"{place}: {error} is missing. {REMEDY}") from error
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError) as error:
        raise UnslantError(f"{place}: not the authors' format ({first_line(error)}). {REMEDY}") from error


def is_which(value: Any, expected: str, *, otherwise: str) -> bool:
    if value not in (expected, otherwise):
        raise ValueError(f"{value!r} is neither {expected!r} nor {otherwise!r}")
    return bool(value == expected)


def as_number(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError(f"{value!r} is not a score")
    return number


def as_text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not a sentence")
    return value
