"""The data files that ship inside the package."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def bundled(module: str, name: str) -> dict[str, Any]:
    """Read `data/NAME.toml` beside a `module`, given as its `__file__`. Callers share the result."""
    return tomllib.loads((Path(module).with_name("data") / f"{name}.toml").read_text(encoding="utf-8"))
