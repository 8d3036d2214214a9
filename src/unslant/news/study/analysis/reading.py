"""Files of answers, of any of the three kinds -> ratings."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.files.lines import display_name, format_suffix, open_bytes
from unslant.core.files.text_rows import key_of
from unslant.news.examples import SYSTEM, Row, rows_of
from unslant.news.study.analysis.joining import join_tables
from unslant.news.study.analysis.qualtrics import RESPONSE_ID, is_export, read_export
from unslant.news.study.analysis.ratings import Rating
from unslant.news.study.analysis.responses import Response, read_page_answers, unblind
from unslant.news.study.analysis.tables import RATER, SCORE, Placed, read_table
from unslant.news.study.survey.build import PAGE_FILE, QUALTRICS_FILE
from unslant.news.study.survey.key import ANSWERS_FORMAT, KEY_FORMAT, Key

_USUAL = (".json", ".jsonl", ".csv", ".tsv", ".xlsx", ".txt", ".xls", ".ods", ".zip")
_PASSED_OVER = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini", "_kept-")  # nobody's answers
_REMEDIES = {
    ".html": "is a web page, which holds no answers. Ask the rater for the file that its last step saves.",
    ".zip": "is a zip archive. Unpack it, and give the files in it.",
}


def read_ratings(paths: Sequence[StrPath], key: Key | None, warnings: list[str]) -> list[Rating]:
    """What was left out, and why, is added to `warnings`."""
    responses: list[Response] = []
    tables: dict[str, list[Placed]] = {}
    files = answer_files(paths)
    for path, rater in zip(files, _rater_names(files), strict=True):
        try:
            rows = _rows(path)
        except UnslantError as error:
            if path in paths or _must_be_read(Path(path)):
                raise
            if Path(path).name not in (PAGE_FILE, QUALTRICS_FILE):
                warnings.append(f"{path} is left out: {error}")
            continue
        name, form = rows[0].file, rows[0].record.values.get("format")
        if form == KEY_FORMAT:
            warnings.append(f"{name} is left out: it is a key, which goes after --key.")
        elif form == ANSWERS_FORMAT:
            responses += map(read_page_answers, rows)
        elif key_of(rows[0].record, SYSTEM) is None and is_export(rows[0]):
            responses += read_export(rows, warnings)
        elif table := read_table(rows, rater):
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
    """Those named, and every file at any depth in a folder: mail programs and raters rename them."""
    files: list[StrPath] = []
    for path in paths:
        if str(path) == "-" or not Path(path).is_dir():
            files.append(path)
        elif found := list(_files_under(Path(path), ())):
            files += found
        else:
            raise UnslantError(f"{path} holds no file. Put the answers in it.")
    return files


def _files_under(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()) if folder.resolve() not in above else ():
        if not entry.name.startswith(_PASSED_OVER):
            yield from _files_under(entry, (*above, folder.resolve())) if entry.is_dir() else [entry]


def _rater_names(files: Sequence[StrPath]) -> list[str]:
    """For tables that name no rater: the file's stem, and its folder if another folder has the same."""
    paths = [Path(display_name(file)).absolute() for file in files]
    folders = {path.stem: {other.parent for other in paths if other.stem == path.stem} for path in paths}
    return [
        path.stem
        if len(own := folders[path.stem]) == 1
        else path.relative_to(os.path.commonpath(list(own))).with_suffix("").as_posix()
        for path in paths
    ]


def _must_be_read(file: Path) -> bool:
    """Whether it is likely to hold answers, so that figures without it would be wrong."""
    if file.name == QUALTRICS_FILE:
        return False
    with open_bytes(file) as (head, _):
        return format_suffix(file) in _USUAL or ANSWERS_FORMAT.encode() in head


def _rows(path: StrPath) -> list[Row]:
    if remedy := _REMEDIES.get(format_suffix(path)):
        raise UnslantError(f"{display_name(path)} {remedy}")
    # These names find the header below a title, and keep a key or a rater's JSON in one piece.
    return list(rows_of(path, "answers", (*SYSTEM, *RATER, *RESPONSE_ID, "format_version"), SCORE))
