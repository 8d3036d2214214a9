"""Which kind of file this is, by its content and then by its name."""

import os
from typing import Literal

from unslant.core.atomic import StrPath
from unslant.core.errors import EmptyFileError, UnslantError
from unslant.core.files.office import is_office, refuse_other_formats
from unslant.core.files.table_formats import DELIMITED_SUFFIXES, JSON_SUFFIXES
from unslant.core.files.text import display_name, format_suffix
from unslant.news.reading.html.page import looks_like_html

Format = Literal["office", "html", "markdown", "delimited", "json", "text"]

_SPREADSHEETS = {".xlsx", ".xlsm", ".xls", ".ods"}
_BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys(DELIMITED_SUFFIXES, "delimited"),
    **dict.fromkeys(JSON_SUFFIXES, "json"),
    **dict.fromkeys((".md", ".markdown", ".mdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
}


def is_table(path: StrPath) -> bool:
    """Whether the file's name says that it is a table."""
    return format_suffix(path) in (*DELIMITED_SUFFIXES, *JSON_SUFFIXES, *_SPREADSHEETS)


def refuse_folder(path: StrPath) -> None:
    if str(path) != "-" and os.path.isdir(path):  # noqa: PTH112 (never raises)
        raise UnslantError(f"{path} is a folder. Name one of the files in it.")


def detect_format(path: StrPath, head: bytes) -> Format:
    name, suffix = display_name(path), format_suffix(path)
    refuse_other_formats(head, name)
    if is_office(head):
        return "office"
    if not head:
        raise EmptyFileError(name)
    if suffix in (".docx", ".xlsx", ".xlsm") and not looks_like_html(head):
        raise UnslantError(
            f"{name} is damaged, or is not a {suffix} file. Open it and save it again, "
            "or give it the suffix of what it holds."
        )
    return _BY_SUFFIX.get(suffix) or ("html" if looks_like_html(head) else "text")
