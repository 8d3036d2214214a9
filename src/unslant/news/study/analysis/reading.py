"""Files of answers, of any of the three kinds -> ratings."""

from collections.abc import Sequence
from pathlib import Path

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.readers.lines import display_name, format_suffix
from unslant.core.readers.text_rows import key_of
from unslant.news.examples import SYSTEM, Row, rows_of
from unslant.news.study.analysis.joining import join_tables
from unslant.news.study.analysis.qualtrics import RESPONSE_ID, is_export, read_export
from unslant.news.study.analysis.ratings import Rating
from unslant.news.study.analysis.responses import Response, read_page_answers, unblind
from unslant.news.study.analysis.tables import RATER, SCORE, Placed, read_table
from unslant.news.study.survey.key import ANSWERS_FORMAT, KEY_FORMAT, Key

_IN_FOLDERS = (".json", ".jsonl", ".csv", ".tsv", ".xlsx", ".txt")
_REMEDIES = {
    ".html": "is a web page, which holds no answers. Ask the rater for the file that its last step saves.",
    ".zip": "is a zip archive. Unpack it, and give the files in it.",
}


def read_ratings(paths: Sequence[StrPath], key: Key | None, warnings: list[str]) -> list[Rating]:
    """What was left out, and why, is added to `warnings`."""
    responses: list[Response] = []
    tables: dict[str, list[Placed]] = {}
    for path in answer_files(paths):
        rows = _rows(path)
        name, form = rows[0].file, rows[0].record.values.get("format")
        if form == KEY_FORMAT:
            warnings.append(f"{name} is left out: it is a key, which goes after --key.")
        elif form == ANSWERS_FORMAT:
            responses += map(read_page_answers, rows)
        elif key_of(rows[0].record, SYSTEM) is None and is_export(rows[0]):
            responses += read_export(rows, warnings)
        elif table := read_table(rows):
            tables.setdefault(name, []).extend(table)
        else:
            warnings.append(f"{name} is left out: it holds no score.")
    ratings = join_tables(tables, warnings) + (unblind(responses, key, warnings) if responses else [])
    if not ratings:
        raise UnslantError(
            " ".join(["there is no score to analyse.", *warnings[:3], "Give raters' answers."])
        )
    return ratings


def answer_files(paths: Sequence[StrPath]) -> list[StrPath]:
    files: list[StrPath] = []
    for path in paths:
        if str(path) == "-" or not Path(path).is_dir():
            files.append(path)
            continue
        # Hidden files, and the lock files of an open spreadsheet, are nobody's answers.
        found = [file for file in sorted(Path(path).iterdir()) if not file.name.startswith((".", "~$"))]
        if not (found := [file for file in found if format_suffix(file) in _IN_FOLDERS]):
            raise UnslantError(f"{path} holds no {', '.join(_IN_FOLDERS)} file. Put the answers in it.")
        files += found
    return files


def _rows(path: StrPath) -> list[Row]:
    if remedy := _REMEDIES.get(format_suffix(path)):
        raise UnslantError(f"{display_name(path)} {remedy}")
    # These names find the header below a title, and keep a key or a rater's JSON in one piece.
    return list(rows_of(path, "answers", (*SYSTEM, *RATER, *RESPONSE_ID, "format_version"), SCORE))
