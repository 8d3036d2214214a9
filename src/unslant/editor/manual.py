"""The OpenAPI description as a page that needs nothing else."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from unslant.core.pages import render_page
from unslant.editor.settings import BODY_LIMITS, MAX_BODY_BYTES

_LARGER = ", ".join(f"{limit:,} for {path}" for path, limit in BODY_LIMITS.items())
ABOUT = (
    f"Bodies are JSON, of up to {MAX_BODY_BYTES:,} bytes ({_LARGER}). "
    "If the server has a token, send `Authorization: Bearer TOKEN`. No article is stored or logged."
)


def render_manual(description: Mapping[str, Any]) -> str:
    return render_page(Path(__file__).with_name("data") / "manual.html", api=description, type_of=_type_of)


def _type_of(schema: Mapping[str, Any]) -> str:
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return " or ".join(map(_type_of, schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        return ", ".join(schema.get("enum") or [schema["const"]])
    return f"list of {_type_of(schema['items'])}" if "items" in schema else str(schema.get("type", "a file"))
