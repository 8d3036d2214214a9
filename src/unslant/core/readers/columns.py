"""Finding a column by its name, however it is written."""

from collections.abc import Iterable, Sequence

_MAX_NAME_WORDS = 4


def find_column(names: Iterable[object], wanted: Sequence[str]) -> int | None:
    """Where the most wanted name stands, whatever its case and spacing."""
    folded = [_fold(str(name)) for name in names]
    return next((folded.index(name) for name in map(_fold, wanted) if name in folded), None)


def column_named(names: Sequence[str], wanted: Sequence[str]) -> str | None:
    """The most wanted name, as `names` spell it."""
    at = find_column(names, wanted)
    return None if at is None else names[at]


def is_name(cell: object) -> bool:
    """Whether a cell could be the name of a column."""
    return isinstance(cell, str) and len(cell.split()) <= _MAX_NAME_WORDS and not cell.endswith((".", "!"))


def _fold(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").replace("-", " ").split())
