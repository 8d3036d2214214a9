"""A table of results as text, for the terminal and for a page alike."""

from collections.abc import Sequence
from dataclasses import dataclass

NOTHING = "-"


@dataclass(frozen=True)
class Grid:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]  # each starts with its name
    notes: Sequence[str] = ()
    words: Sequence[str] = ()  # the headings of columns that hold prose


def figure(value: float | None, form: str = ".3f") -> str:
    return NOTHING if value is None else format(value, form)


def signature_of(**settings: object) -> str:
    """Name all that figures depend on in one line, as sacrebleu does. What is None is left out."""
    return "|".join(f"{name}:{value}" for name, value in settings.items() if value is not None)
