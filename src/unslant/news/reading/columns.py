"""The names that people give to columns, and how to tell a table from text when its name does not."""

import re
from collections.abc import Sequence
from dataclasses import fields
from typing import Literal

from unslant.core.readers.columns import find_column, is_name
from unslant.core.readers.documents import is_json
from unslant.core.readers.texts import TEXT_COLUMNS
from unslant.news.case import Case

# Each in order of preference.
TEXT = (
    *("sentence", "frase", "text", "testo", "frasi", "testi", *TEXT_COLUMNS),
    *("contenuto", "corpo", "headline", "titolo", "titoli", "title"),
)
SOURCE = ("source", "originale", "original", "frase originale", "testo originale")
REWRITE = ("rewrite", "riscrittura", "output", "frase riscritta", "testo riscritto")
CASE = ("case", "caso")
CARD_KEYS = tuple(field.name for field in fields(Case))

_JSON_START = re.compile(r"""\[?\s*\{\s*(?:"[^"]*"\s*:|$)|\[\s*(?:"[^"]*"\s*,\s*)?$""")


def table_format(
    lines: Sequence[str], column: str | None = None, others: Sequence[str] = ()
) -> Literal["json", "delimited"] | None:
    """By the first lines: JSON, or a header that names `column`, a usual column or one of `others`."""
    lines = [line.strip() for line in lines if line.strip()]
    if lines and (_JSON_START.match(lines[0]) or (lines[0].startswith("[") and is_json(lines[0]))):
        return "json"
    # Even below a comment: an error on that line is better than JSON scored as prose.
    if any(line.startswith("{") and is_json(line) for line in lines[:5]):
        return "json"
    wanted = (column,) if column else (*TEXT, *SOURCE, *REWRITE, *others)
    for at, line in enumerate(lines[:5]):
        # In prose a space follows a comma, so such a header needs more to show for it.
        for delimiter in (r"\t", r"[;,|](?! )", r"[;,|] (?=\w+(?:[;,|]|$))" if at == 0 else r"\t"):
            names = re.split(delimiter, line.replace('"', ""))
            is_header = len(names) > 1 and all(is_name(name) for name in names)
            if is_header and find_column(names, wanted) is not None and len(lines) > at + 1:
                return "delimited"
    return "delimited" if column and lines and find_column(lines[:1], wanted) is not None else None
