"""A Qualtrics export of one of our surveys: a row per rater, below up to three rows of headers."""

from collections.abc import Sequence

from unslant.core.errors import UnslantError
from unslant.core.files.text_rows import key_of
from unslant.news.examples import Row
from unslant.news.study.analysis.ratings import is_blank, number_in, read_score
from unslant.news.study.analysis.responses import Response
from unslant.news.study.survey.questions import RATER_ID, Question, parse_question_id

RESPONSE_ID = ("ResponseId", "Response ID")
_SEEN_BUT_UNANSWERED = -99
# `Status` as labels and as values, and `DistributionChannel`.
_NOT_RATERS = {"survey preview", "survey test", "spam", "1", "2", "8", "preview", "test"}
_REMEDY = (
    "Correct it, or leave it empty. If the choices were recoded in Qualtrics, export labels, not values."
)


def is_export(row: Row) -> bool:
    return key_of(row.record, RESPONSE_ID) is not None or any(map(parse_question_id, row.record.values))


def read_export(rows: Sequence[Row], warnings: list[str]) -> list[Response]:
    file, names = rows[0].file, dict.fromkeys(name for row in rows for name in row.record.values)
    ids = {name: parsed for name in names if (parsed := parse_question_id(name))}
    surveys = sorted({survey for _, survey, _ in ids.values()})
    if not surveys:
        raise UnslantError(
            f"{file} has no column named like P_1a2b3c_1, so it does not answer a survey of unslant's. "
            "Export it with the question IDs as they were imported, or give a table with the columns "
            "block, rater, system, category and score."
        )
    if len(surveys) > 1:
        raise UnslantError(
            f"{file} has the questions of surveys {' and '.join(surveys)}. Delete the columns of all but one."
        )
    columns = {name: (question, item) for name, (question, _, item) in ids.items()}
    headers = [row.record.values for row in rows[:2] if _is_header(row, list(columns))]
    rows = [row for row in rows if row.record.values not in headers]  # joined files repeat them
    if not rows:
        raise UnslantError(f"{file} has headers but no responses. Export it again when raters have answered.")
    if trials := [row for row in rows if _is_trial(row)]:
        warnings.append(f"{trials[0].place}: {len(trials)} preview, test or spam response(s) are left out.")
    return [_response(row, surveys[0], columns) for row in rows if not _is_trial(row)]


def _is_header(row: Row, columns: Sequence[str]) -> bool:
    """The questions' wording, or their `{"ImportId": ...}`: long texts where scores would be."""
    cells = [row.record.values.get(column) for column in columns]
    return 2 * sum(number_in(cell) is None and len(str(cell)) > 15 for cell in cells) > len(cells)


def _is_trial(row: Row) -> bool:
    return any(row.label((name,)).lower() in _NOT_RATERS for name in ("Status", "DistributionChannel"))


def _response(row: Row, survey: str, columns: dict[str, tuple[Question, int]]) -> Response:
    scores = {}
    for column, asked in columns.items():
        value = row.record.values.get(column)
        if number_in(value) != _SEEN_BUT_UNANSWERED and (
            (score := read_score(value, f"{row.place}, column {column}", _REMEDY)) is not None
        ):
            scores[asked] = score
    name = " ".join(row.label((RATER_ID,)).split())
    name = "" if is_blank(name) or number_in(name) == _SEEN_BUT_UNANSWERED else name
    return Response(row.place, survey, row.label(RESPONSE_ID) or row.place, name, "", scores)
