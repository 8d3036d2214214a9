"""What the readers of a plain table and of the spreadsheet share."""

import unicodedata
from collections.abc import Sequence

from unslant.core.errors import UnslantError
from unslant.core.files.cells import as_number
from unslant.news.examples import CASE_ID, Row
from unslant.news.reading.columns import CASE
from unslant.news.study.pairs.material import Material


def case_of(row: Row, material: Material) -> str:
    """The name of the row's case, whose card gains what the row gives. The victim's will do for a name."""
    name, card = row.case()
    # Where other rows have names, one named after its victim would part from its case.
    has_names = row.column(CASE_ID) or (row.column(CASE) and row.column(("victim",)))
    if not (case_id := material.case_named(name or ("" if has_names else card.victim or ""))):
        if not row.column((*CASE_ID, *CASE, "victim")):
            raise UnslantError(
                f"{row.place}: no column 'case' (or 'caso') among: {', '.join(row.record.values)[:300]}. "
                "Add it: sentences are paired within a case."
            )
        raise UnslantError(f"{row.place}: the case has no name. Give its name or number in every row.")
    material.add_card(case_id, card, row.place)
    return case_id


def keyword(row: Row, names: Sequence[str]) -> str:
    """A cell that holds one of a few words, however it was typed."""
    return unicodedata.normalize("NFKC", row.label(names)).lower().rstrip(".")


def number(row: Row, names: Sequence[str]) -> float | None:
    return as_number(keyword(row, names))
