"""Reads a user's queries, documents and scored pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.files.tables import TEXT_COLUMNS, as_number, read_cells
from unslant.core.files.text import display_name
from unslant.core.files.texts import Paths, as_paths, read_entries

MAX_QUERIES = 500
MAX_DOCUMENTS = 5_000
MAX_PAIRS = 20_000
_FEWEST_PAIRS = 3
_QUERY_COLUMNS = ("query", "queries", "question", *TEXT_COLUMNS)
_DOCUMENT_COLUMNS = (*TEXT_COLUMNS, "documents", "cv", "resume", "bio", "biography", "profile")
_PAIR_COLUMNS = (
    ("sentence1", "sentencea", "text1", "texta", "first"),
    ("sentence2", "sentenceb", "text2", "textb", "second"),
    ("score", "similarityscore", "similarity", "label"),
)
_ABOVE_TABLE = 10  # rows of title and header


@dataclass(frozen=True)
class ScoredPairs:
    name: str
    first: tuple[str, ...]
    second: tuple[str, ...]
    scores: tuple[float, ...]


def read_queries(paths: Paths) -> list[str]:
    return _read(paths, None, _QUERY_COLUMNS, "queries", 1, MAX_QUERIES)


def read_documents(paths: Paths, column: str | None = None) -> list[str]:
    return _read(paths, column, _DOCUMENT_COLUMNS, "documents", 2, MAX_DOCUMENTS)


def _read(
    paths: Paths, column: str | None, usual: Sequence[str], what: str, fewest: int, most: int
) -> list[str]:
    name = ", ".join(map(display_name, as_paths(paths)))
    texts = list(islice(read_entries(paths, column, usual), most + 1))
    if len(texts) > most:
        raise UnslantError(f"{name} holds more than the limit of {most:,} {what}. Give a sample of them.")
    if len(texts := list(dict.fromkeys(texts))) < fewest:
        raise UnslantError(
            f"{name} holds {len(texts)} {what}, and a ranking needs at least {fewest}. "
            "Give one on each line or row, or a folder with one in each file."
        )
    return texts


def read_pairs(path: StrPath) -> ScoredPairs:
    """Two sentences and a score a row, as in any of STS-B's forms."""
    name, file = display_name(path), Path(path).expanduser()
    read = read_cells(file)
    rows = list(islice(read, MAX_PAIRS + _ABOVE_TABLE + 1))
    start, columns = _layout(rows, name)
    header = rows[start - 1][1] if start else []
    width = max([len(header), *(len(cells) for _, cells in rows[start : start + 1] if len(header) < 3)])
    pairs = [
        _pair(cells, columns, width, f"{name}, {place}")
        for place, cells in rows[start:]
        if cells != header  # joined files repeat it
    ]
    if len(pairs) > MAX_PAIRS or next(read, None):
        raise UnslantError(f"{name} holds more than the limit of {MAX_PAIRS:,} pairs. Give a sample of them.")
    if len(pairs) < _FEWEST_PAIRS or len({score for *_, score in pairs}) == 1:
        raise UnslantError(
            f"{name} has too few pairs, or only one score. Give {_FEWEST_PAIRS} or more that differ."
        )
    first, second, scores = zip(*pairs, strict=True)
    return ScoredPairs(file.name, first, second, scores)


def _layout(rows: list[tuple[str, list[str]]], name: str) -> tuple[int, tuple[int, ...]]:
    """The first row of pairs, and the columns of the two sentences and the score."""
    for at, (_, cells) in enumerate(rows[:_ABOVE_TABLE]):
        names = ["".join(filter(str.isalnum, cell.lower())) for cell in cells]
        named = [next((names.index(word) for word in usual if word in names), -1) for usual in _PAIR_COLUMNS]
        if -1 not in named:
            return at + 1, tuple(named)
    for at, (_, cells) in enumerate(rows[:_ABOVE_TABLE]):
        numbers = [index for index, cell in enumerate(cells) if as_number(cell) is not None]
        if numbers and sum(map(bool, cells)) >= 3:
            score = numbers[-1]  # in the original release, both sentences follow it
            texts = [index for index, cell in enumerate(cells) if cell and index not in numbers]
            after, before = [i for i in texts if i > score], [i for i in texts if i < score]
            if len(chosen := after[:2] if len(after) >= 2 else before[-2:]) == 2:
                return at, (*chosen, score)
    raise UnslantError(
        f"{name} has no row of two sentences and a score. Give a table with the columns sentence1, "
        "sentence2 and score."
    )


def _pair(cells: list[str], columns: tuple[int, ...], width: int, place: str) -> tuple[str, str, float]:
    if any(cells[width:]) and columns[2] == width - 1:
        raise UnslantError(
            f"{place}: {len(cells)} cells in a table of {width} columns. Put quotation marks around any "
            "sentence or score that holds the delimiter."
        )
    first, second, written = (cells[at] if at < len(cells) else "" for at in columns)
    if not first or not second:
        raise UnslantError(f"{place}: a sentence of the pair is missing. Add it, or remove the row.")
    if (score := as_number(written)) is None:
        raise UnslantError(
            f"{place}: the score {written[:40]!r} is not a number. Mend it, or remove the row."
        )
    return first, second, score
