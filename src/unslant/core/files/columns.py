"""Finding a column by its name, however it is written."""

import re
from collections.abc import Iterable, Mapping, Sequence

from unslant.core.errors import UnslantError

_MAX_NAME_WORDS = 4
_LABEL = re.compile(
    r"(?:\w+ )?(?:text|sentence|content|title|query|queries|question|description|summary|abstract|comment"
    r"|review|message|bio|cv|resume|name|word|phrase|paragraph|input|testo|testi|frase|frasi|titolo)s?"
)


def find_column(names: Iterable[object], wanted: Sequence[str]) -> int | None:
    """Where the most wanted name stands, whatever its case and spacing."""
    folded = [_fold(str(name)) for name in names]
    return next((folded.index(name) for name in map(_fold, wanted) if name in folded), None)


def column_named(names: Sequence[str], wanted: Sequence[str]) -> str | None:
    """The most wanted name, as `names` spell it."""
    at = find_column(names, wanted)
    return None if at is None else names[at]


def choose_vector_column(
    file: str, widths: Mapping[str, int | None], column: str | None, width: int | None, listed: str
) -> str:
    """`column`, or else the only one of `widths` that could be meant. `listed` is all that `file` has."""
    names = list(widths)
    if column is not None:
        inner = [name for name in names if name.endswith(f".{column}")]
        fitting = [column] if column in names else [*filter(None, [column_named(names, [column])])]
        fitting = fitting or [name for name in names if name == f"column {column}"] or inner
    else:
        fitting = [name for name in names if len(names) == 1 or widths[name] == width]
    if len(fitting) == 1:
        return fitting[0]
    if fitting or (column is None and names):
        raise UnslantError(f"{file} has vectors in {', '.join(names)[:300]}. Name one with --column.")
    raise UnslantError(
        f"{file} has no column {f'{column!r} ' if column else ''}of vectors, only: {listed[:300]}. "
        "Save the vectors in one column, as lists of floating-point numbers such as [0.1, 0.2]."
    )


def is_name(cell: object) -> bool:
    """Whether a cell could be the name of a column."""
    return isinstance(cell, str) and len(cell.split()) <= _MAX_NAME_WORDS and not cell.endswith((".", "!"))


def is_label(cell: str) -> bool:
    """Whether a cell is surely the name of a column, as `job_title` and `Description` are."""
    # With a space it may be a text, such as "peer review".
    return bool(_LABEL.fullmatch(_fold(cell))) and (" " not in cell or _fold(cell).endswith("title"))


def _fold(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").replace("-", " ").split())
