"""Puts a table of rewrites through the guard."""

from collections.abc import Iterator
from dataclasses import dataclass

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.files.text import display_name
from unslant.core.language import Language
from unslant.core.progress import Progress, silent
from unslant.news.case import Case, CaseLike, load_case
from unslant.news.guard.check import check_rewrite
from unslant.news.guard.verdict import Verdict
from unslant.news.reading.rows import read_rewrites


@dataclass(frozen=True)
class CheckedRewrite:
    source: str
    rewrite: str
    place: str
    verdict: Verdict


def check_file(
    path: StrPath, case: CaseLike = None, *, language: Language = "it", progress: Progress = silent
) -> Iterator[CheckedRewrite]:
    """Check each rewrite in a table against its source, as it is read.

    Args:
        path: Rows of `source`, `rewrite` and perhaps `case`; `-` is standard input.
        case: The card of rows without their own, which takes its place whole.
        language: Of the messages, `it` or `en`.
        progress: Told how many are done.
    """
    default = load_case(case)
    for done, row in enumerate(read_rewrites(path)):
        progress("Checking rewrites", done)
        try:
            card = default if row.case is None else Case.from_mapping(row.case, "its case")
            verdict = check_rewrite(row.source, row.rewrite, card, language=language)
        except UnslantError as error:
            raise UnslantError(f"{display_name(path)}, {row.place}: {error}") from error
        yield CheckedRewrite(row.source, row.rewrite, row.place, verdict)
