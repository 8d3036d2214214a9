"""What one rater sent back from a blinded survey, and what the key makes of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from unslant.core.errors import UnslantError
from unslant.news.examples import Row
from unslant.news.study.analysis.ratings import Rating, read_score
from unslant.news.study.survey.key import KEY_FILE, Key, check_version
from unslant.news.study.survey.questions import QUESTIONS, Question

_ASK_AGAIN = "Ask the rater to download the answers again, and to send the file unchanged."


@dataclass(frozen=True)
class Response:
    place: str
    survey: str
    rater_id: str
    name: str  # may be empty
    saved: str  # ISO time, or empty
    scores: Mapping[tuple[Question, int], float]  # by item number


def read_page_answers(row: Row) -> Response:
    """The file that the survey's page saves."""
    fields, scores = row.record.values, {}
    check_version(fields, row.file)
    for name in ("survey", "rater_id", "saved"):
        if not isinstance(fields.get(name), str):
            raise UnslantError(f"{row.file}: {name!r} is missing, or is not text. {_ASK_AGAIN}")
    for question in QUESTIONS:
        given = fields.get(question)
        if not isinstance(given, dict) or not all(item.isdecimal() and len(item) < 9 for item in given):
            raise UnslantError(f"{row.file}: {question!r} does not hold scores by number. {_ASK_AGAIN}")
        for item, value in given.items():
            if (score := read_score(value, f"{row.file}, {question} {item}", _ASK_AGAIN)) is not None:
                scores[question, int(item)] = score
    name = " ".join(row.label(("rater",)).split())
    return Response(row.file, fields["survey"], fields["rater_id"], name, fields["saved"], scores)


def unblind(responses: list[Response], key: Key | None, warnings: list[str]) -> list[Rating]:
    if key is None:
        raise UnslantError(
            f"{responses[0].place} is blinded: it names no system. Give the survey's {KEY_FILE} with --key."
        )
    items = {item.number: (at, item) for at, block in enumerate(key.blocks, start=1) for item in block.items}
    for response in responses:
        if response.survey != key.survey:
            raise UnslantError(
                f"{response.place} answers survey {response.survey:.20}, and the key is that of survey "
                f"{key.survey}. Give that survey's key (--force keeps it in _kept-N), or leave the file out."
            )
        if unknown := {number for _, number in response.scores} - set(items):
            raise UnslantError(
                f"{response.place} rates sentence {min(unknown)}, which the key does not have. "
                "One of the two files was edited: use the original."
            )
    ratings = []
    for rater, response in _named(_latest(responses, warnings), warnings).items():
        for (question, number), score in response.scores.items():
            at, item = items[number]
            ratings.append(Rating(rater, f"{key.survey}/{at}", (str(number),), item.systems, question, score))
    return ratings


def _latest(responses: Iterable[Response], warnings: list[str]) -> list[Response]:
    """A rater may send part of her answers and later all of them, or one file twice."""
    latest: dict[str, Response] = {}
    for response in responses:
        if earlier := latest.get(response.rater_id):
            if earlier.name and response.name and earlier.name.casefold() != response.name.casefold():
                raise UnslantError(
                    f"{earlier.place} ({earlier.name}) and {response.place} ({response.name}) come from one "
                    "copy of the questionnaire. If they are one person's, leave the older out; "
                    "if two people's, change the rater's ID in one."
                )
            earlier, response = sorted((earlier, response), key=lambda each: (each.saved, len(each.scores)))
            warnings.append(f"{earlier.place} is left out: {response.place} is the same rater's latest.")
        latest[response.rater_id] = response
    for response in latest.values():
        if not response.scores:
            warnings.append(f"{response.place} is left out: it answers no question.")
    return [response for response in latest.values() if response.scores]


def _named(responses: Iterable[Response], warnings: list[str]) -> dict[str, Response]:
    named: dict[str, Response] = {}
    for response in responses:
        name = response.name or response.rater_id
        if name in named:
            warnings.append(
                f"{named[name].place} and {response.place} are both signed {name}, and count as two raters. "
                "If they are one person's, leave one out."
            )
            name = f"{name} ({response.rater_id})"
        named[name] = response
    return named
