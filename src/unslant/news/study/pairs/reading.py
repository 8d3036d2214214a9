"""Which kind of DATA this is."""

from itertools import chain
from pathlib import Path

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.files.lines import display_name
from unslant.core.progress import Progress
from unslant.news.examples import CASE_ID, rows_of
from unslant.news.reading.columns import CASE, TEXT
from unslant.news.study.pairs.articles import read_articles
from unslant.news.study.pairs.authors import is_authors_layout, read_authors
from unslant.news.study.pairs.material import Material
from unslant.news.study.pairs.output import SPREADSHEET, is_output_folder
from unslant.news.study.pairs.sheet_reader import is_table_of_pairs, read_sheet
from unslant.news.study.pairs.table import read_table


def read_material(
    data: StrPath, *, column: str | None, relabel: bool, all_sentences: bool, progress: Progress
) -> Material:
    path, name = Path(data).expanduser(), display_name(data)
    if name == str(data) and path.is_dir():
        if is_output_folder(path):
            raise UnslantError(f"{data} holds pairs already. To read corrections, name {path / SPREADSHEET}.")
        if is_authors_layout(path):
            progress("Reading the corpus")
            return read_authors(path, relabel=relabel)
        return read_articles(path, all_sentences=all_sentences, progress=progress)
    text = TEXT if column is None else (column, f"column {column}")
    rest = rows_of(path, "sentences and their cases", text, (*CASE, *CASE_ID, "low", "bassa"))
    rows = chain([first := next(rest)], rest)
    if column is not None or not is_table_of_pairs(first):
        if not first.column(text):
            raise UnslantError(
                f"{name} has no column {text[0]!r} among: {', '.join(first.record.values)[:300]}. "
                "Name the one that holds the sentences with --column."
            )
        return read_table(rows, name, text, relabel=relabel, progress=progress)
    if relabel:
        raise UnslantError(f"{name} holds pairs, which --relabel would undo. Leave it out.")
    return read_sheet(rows, name, progress)
