"""A table's cell, as people and spreadsheets write it -> what it means."""

import math
import re

_ESCAPED_CONTROL = re.compile(r"_x(00[0189][0-9A-F])_")


def as_number(cell: str) -> float | None:
    """With a decimal point or comma. None for anything else."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def unescaped(cell: str) -> str:
    """With the control characters that Excel writes as _x000D_ and the like."""
    return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), cell)
