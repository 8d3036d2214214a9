"""Vectors as text, such as `[0.1, 0.2]` or PostgreSQL's `{0.1,0.2}` <-> arrays."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from unslant.core.errors import UnslantError
from unslant.core.vectors import Floats

NUMBERS = r"[-+.,0-9eE \t\r\n]"
# Of two numbers or more. NumPy prints them without commas.
VECTOR = re.compile(rf"[\[{{]\s*+[-+.0-9eE]++[,\s]{NUMBERS}++[\]}}]")
_MISSING = ("", "[]", "{}", "\\N", "NULL", "null")


def is_missing(cell: object) -> bool:
    return cell is None or cell == [] or (isinstance(cell, str) and cell.strip() in _MISSING)


def count_numbers(text: str, if_elided: int = 0) -> int:
    """NumPy prints a long vector with "..." for most of it, and then the count is `if_elided`."""
    return if_elided if "..." in text else len(text[1:-1].replace(",", " ").split())


def parse_vectors(texts: Sequence[str], width: int, place: Callable[[int], str]) -> Floats:
    """In float32, with zeros for a text that is "". `place` names a row, by its index, in a message."""
    filled = [at for at, text in enumerate(texts) if text]
    inner = pa.array([texts[at][1:-1].replace(",", " ").strip() for at in filled], pa.large_string())
    lists = pc.ascii_split_whitespace(inner)
    vectors = np.zeros((len(texts), width), np.float32)
    for at, length in zip(filled, pc.list_value_length(lists).to_pylist(), strict=True):
        if texts[at][0] + texts[at][-1] not in ("[]", "{}") or "..." in texts[at]:
            raise not_a_vector(place(at), texts[at])
        if length != width:
            raise other_width(place(at), length, width)
    if (numbers := _numbers(lists.flatten())) is None:
        at = next(at for at, row in zip(filled, lists, strict=True) if _numbers(row.values) is None)
        raise not_a_vector(place(at), texts[at])
    vectors[filled] = numbers.reshape(-1, width)
    return vectors


def print_vectors(vectors: Floats, like: Sequence[str] | None = None) -> list[str]:
    """With the fewest digits that read back the same, and the brackets and spacing of each text of `like`.

    A row whose text there is "" stays so.
    """
    exact = vectors.astype(np.promote_types(vectors.dtype, np.float32), copy=False)
    words = pa.array(exact.reshape(-1)).cast(pa.string())
    offsets = np.arange(len(vectors) + 1, dtype=np.int32) * vectors.shape[1]
    rows = pc.binary_join(pa.ListArray.from_arrays(offsets, words), ",").to_pylist()
    return [
        old and old[0] + row.replace(",", ", " if ", " in old else "," if "," in old else " ") + old[-1]
        for row, old in zip(rows, ["[,]"] * len(rows) if like is None else like, strict=True)
    ]


def not_a_vector(place: str, cell: object) -> UnslantError:
    return UnslantError(
        f"{place}: {str(cell)[:40]!r} is no whole list of finite numbers. Export it again, or drop it."
    )


def other_width(place: str, length: int, width: int) -> UnslantError:
    return UnslantError(
        f"{place}: a vector of {length} numbers among those of {width}. Encode it again, or drop it."
    )


def _numbers(words: Any) -> Any:
    try:
        return words.cast(pa.float32()).to_numpy()
    except pa.ArrowInvalid:
        return None
