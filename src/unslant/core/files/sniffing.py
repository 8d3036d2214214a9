"""Telling a table from plain text, when the file's name does not."""

import re
from collections.abc import Sequence
from typing import Literal

from unslant.core.files.columns import find_column, is_name
from unslant.core.files.documents import is_json

_JSON_START = re.compile(r"""\[?\s*\{\s*(?:"[^"]*"\s*:|$)|\[\s*(?:"[^"]*"\s*,\s*)?$""")


def table_format(
    lines: Sequence[str], column: str | None, usual: Sequence[str]
) -> Literal["json", "delimited"] | None:
    """By the first lines: JSON, or a header that names `column`, or else one of `usual`."""
    lines = [line.strip() for line in lines if line.strip()]
    if lines and (_JSON_START.match(lines[0]) or (lines[0].startswith("[") and is_json(lines[0]))):
        return "json"
    # Even below a comment: an error on that line is better than JSON scored as prose.
    if any(line.startswith("{") and is_json(line) for line in lines[:5]):
        return "json"
    wanted = (column,) if column else usual
    for at, line in enumerate(lines[:5]):
        # In prose a space follows a comma, so such a header needs more to show for it.
        for delimiter in (r"\t", r"[;,|](?! )", r"[;,|] (?=\w+(?:[;,|]|$))" if at == 0 else r"\t"):
            names = re.split(delimiter, line.replace('"', ""))
            is_header = len(names) > 1 and all(is_name(name) for name in names)
            if is_header and find_column(names, wanted) is not None and len(lines) > at + 1:
                return "delimited"
    return "delimited" if column and lines and find_column(lines[:1], wanted) is not None else None
