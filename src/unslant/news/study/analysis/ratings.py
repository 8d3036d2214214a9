"""Ratings, and tables of them that name their systems, such as the authors' CSV.

Several tables are joined into one, in which a rater or a system has one name and a score is there once.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from unslant.core.errors import UnslantError
from unslant.news.examples import SYSTEM, Row, folded
from unslant.news.reading.rows import REWRITE, SOURCE
from unslant.news.study.survey_design import TOP_SCORE, Question

_BLANKS = {"", "-", "–", "—", ".", "na", "n/a", "#n/a", "#n/d", "nan", "none", "null", "\\n"}
# A label may go on in words, as in "10 - del tutto". One that goes on in digits is a range or a date.
_SCORE = re.compile(r"([+-]?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]+)?)(?:\s*[-–=:(]\s*[^\W\d_]\D*)?")
SCORE = ("score", "punteggio", "rating", "voto")
RATER = (
    *("rater", "rater_id", "user_id", "user", "annotator", "annotator_id", "participant", "participant_id"),
    *("valutatore", "valutatrice", "annotatore", "annotatrice", "partecipante"),
)
_BLOCK = ("block", "block_id", "blocco", "source_id", *SOURCE, "item", "item_id")
_SENTENCE = ("sentence", "frase", *REWRITE, "text", "testo")
_QUESTION = ("category", "question", "categoria", "domanda")
_NAMES: dict[Question, tuple[str, ...]] = {
    "perspective": ("perspective", "blame", "prospettiva", "colpa"),
    "similarity": ("similarity", "somiglianza", "similarità"),
}
_COLUMNS = "A table of ratings has the columns block, rater, system, category and score."


@dataclass(frozen=True)
class Rating:
    """One score by one rater, whichever kind of file it came from."""

    rater: str
    block: str
    item: tuple[str, ...]  # tells the rated sentences of a block apart
    systems: tuple[str, ...]  # each is credited with the score
    question: Question
    score: float


def number_in(value: Any) -> float | None:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    match = _SCORE.fullmatch(value.strip()) if isinstance(value, str) else None
    return float(match[1].replace(",", ".")) if match else None


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _BLANKS
    return value is None or (isinstance(value, float) and math.isnan(value))


def read_score(value: Any, place: str, remedy: str = "Correct it, or leave it empty.") -> float | None:
    """Read a score from 0 to 10, or None where the question was not answered."""
    if is_blank(value):
        return None
    score = number_in(value)
    if score is None or not 0 <= score <= TOP_SCORE:
        raise UnslantError(f"{place}: {value!r:.40} is not a score from 0 to {TOP_SCORE}. {remedy}")
    return float(score)


Placed = tuple[Rating, str]


def read_table(rows: Sequence[Row], unnamed: str) -> list[Placed]:
    """Read rows of a score and its `category`, or of both scores. `unnamed` is the rater if none is named."""
    ratings = []
    for row in rows:
        for question, score in _scores(row):
            # A sentence is its letters, whatever a spreadsheet did to its quotation marks and spaces.
            system, sentence = _required(row, SYSTEM), re.sub(r"\W+", "", row.keyword(_SENTENCE))
            block = _required(row, _BLOCK)
            rater = _required(row, RATER) if row.column(RATER) else unnamed
            ratings.append((Rating(rater, block, (system, sentence), (system,), question, score), row.place))
    return ratings


def _scores(row: Row) -> Iterator[tuple[Question, float]]:
    values = row.record.values
    if column := row.column(SCORE):
        columns = {} if is_blank(values[column]) else {_question(row): column}
    else:
        columns = {question: key for question, names in _NAMES.items() if (key := row.column(names))}
        if not columns:
            raise row.no_column("'score', nor 'perspective' and 'similarity',", _COLUMNS)
    for question, column in columns.items():
        if (score := read_score(values[column], f"{row.place}, column {column}")) is not None:
            yield question, score


def _question(row: Row) -> Question:
    name = _required(row, _QUESTION)
    for question, names in _NAMES.items():
        if name.lower() in names:
            return question
    raise UnslantError(f"{row.place}: the category is {name!r:.40}. Write perspective or similarity.")


def _required(row: Row, names: Sequence[str]) -> str:
    if (column := row.column(names)) is None:
        raise row.no_column(f"{names[0]!r} (or {names[1]!r})", _COLUMNS)
    if not (label := " ".join(row.label(names).split())):
        raise UnslantError(f"{row.place}: {column!r} is empty. Fill it in, or delete the row.")
    return label


def join_tables(tables: Mapping[str, list[Placed]], warnings: list[str]) -> list[Rating]:
    """Join tables by file. A score that is there twice counts once."""
    seen: dict[Rating, Placed] = {}
    repeats = []
    for rating, place in _with_studies_apart(_spelled_alike(tables, warnings)):
        question = replace(rating, score=0)
        if question not in seen:
            seen[question] = rating, place
            continue
        earlier, earlier_place = seen[question]
        if earlier.score != rating.score:
            raise UnslantError(
                f"{place}: rater {rating.rater!r} gives {rating.score:g} for {rating.question} to a sentence "
                f"that got {earlier.score:g} at {earlier_place}. Delete one, "
                "or tell them apart by the columns rater and sentence."
            )
        repeats.append(place)
    if repeats:
        warnings.append(f"{repeats[0]}: {len(repeats)} score(s) repeat earlier ones, and count once.")
    return [rating for rating, _ in seen.values()]


def _with_studies_apart(tables: Mapping[str, list[Placed]]) -> Iterator[Placed]:
    """Rater 1 and block 1 of one questionnaire are not those of another.

    Tables are of one questionnaire if they share a system, or have just the same raters and blocks.
    """
    studies: list[tuple[set[object], set[str]]] = []  # what marks each, and its files
    for file, table in tables.items():
        marks: set[object] = {rating.systems for rating, _ in table}
        marks.add(frozenset((rating.rater, rating.block) for rating, _ in table))
        files = {file}
        for study in [study for study in studies if study[0] & marks]:
            studies.remove(study)
            marks, files = marks | study[0], files | study[1]
        studies.append((marks, files))
    for file, table in tables.items():
        study_number = next(at for at, (_, files) in enumerate(studies, start=1) if file in files)
        suffix = f" (study {study_number})" if len(studies) > 1 else ""
        for rating, place in table:
            rater, block = (name + suffix * name.isdigit() for name in (rating.rater, rating.block))
            yield replace(rating, rater=rater, block=block), place


def _spelled_alike(tables: Mapping[str, list[Placed]], warnings: list[str]) -> dict[str, list[Placed]]:
    """In a table that was typed, `Rules` and `rules.` are the system that most rows call `rules`."""
    rows = [rating for table in tables.values() for rating, _ in table]
    raters = _usual("rater", Counter(rating.rater for rating in rows), warnings)
    blocks = _usual("block", Counter(rating.block for rating in rows), warnings)
    systems = _usual("system", Counter(rating.systems[0] for rating in rows), warnings)

    def respelled(rating: Rating) -> Rating:
        rater, block, system = raters[rating.rater], blocks[rating.block], systems[rating.systems[0]]
        return replace(rating, rater=rater, block=block, item=(system, *rating.item[1:]), systems=(system,))

    return {file: [(respelled(rating), place) for rating, place in table] for file, table in tables.items()}


def _usual(what: str, counts: Counter[str], warnings: list[str]) -> dict[str, str]:
    spellings = defaultdict(list)
    for name, _ in counts.most_common():
        spellings[folded(name)].append(name)
    for usual, *others in spellings.values():
        warnings += (
            f"the {what} {other!r} is read as {usual!r}. If they differ, rename one." for other in others
        )
    return {name: names[0] for names in spellings.values() for name in names}
