"""Ratings in a table that names the systems itself, such as the authors' CSV."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from unslant.core.errors import UnslantError
from unslant.core.files.text_rows import key_of
from unslant.news.examples import SYSTEM, Row
from unslant.news.reading.columns import REWRITE, SOURCE
from unslant.news.study.analysis.ratings import Rating, is_blank, read_score
from unslant.news.study.survey.questions import Question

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

Placed = tuple[Rating, str]


def read_table(rows: Sequence[Row], unnamed: str) -> list[Placed]:
    """A row holds one score and its `category`, or a score for each question.

    `unnamed` is the rater of rows that name none.
    """
    ratings = []
    for row in rows:
        for question, score in _scores(row):
            system, sentence = _required(row, SYSTEM), _letters(row.label(_SENTENCE))
            block = _whole(_required(row, _BLOCK))
            rater = _whole(_required(row, RATER)) if key_of(row.record, RATER) else unnamed
            ratings.append((Rating(rater, block, (system, sentence), (system,), question, score), row.place))
    return ratings


def _scores(row: Row) -> Iterator[tuple[Question, float]]:
    values = row.record.values
    if column := key_of(row.record, SCORE):
        columns = {} if is_blank(values[column]) else {_question(row): column}
    else:
        columns = {question: key for question, names in _NAMES.items() if (key := key_of(row.record, names))}
        if not columns:
            raise _no_column(row, "'score', nor 'perspective' and 'similarity',")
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
    if (column := key_of(row.record, names)) is None:
        raise _no_column(row, f"{names[0]!r} (or {names[1]!r})")
    if not (label := " ".join(row.label(names).split())):
        raise UnslantError(f"{row.place}: {column!r} is empty. Fill it in, or delete the row.")
    return label


def _letters(sentence: str) -> str:
    """What is left of a sentence whatever a spreadsheet did to its quotation marks and spaces."""
    return re.sub(r"\W+", "", unicodedata.normalize("NFKC", sentence).casefold())


def _whole(label: str) -> str:
    """pandas writes 12 as 12.0 once a column has a gap."""
    return re.sub(r"^([0-9]+)\.0$", r"\1", label)


def _no_column(row: Row, wanted: str) -> UnslantError:
    return UnslantError(
        f"{row.place}: no column {wanted} among: {', '.join(row.record.values)[:300]}. "
        "A table of ratings has the columns block, rater, system, category and score."
    )
