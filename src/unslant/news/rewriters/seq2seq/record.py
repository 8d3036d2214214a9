"""The file in a trained folder that says how the model is to be asked, and what it was fitted on."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.files.documents import read_document
from unslant.news.rewriters.seq2seq.settings import VARIANTS

FILE = "rewriter_config.json"  # named like a config, so that it comes along from the Hub
_FORMAT, _VERSION = "unslant.rewriter", 1


@dataclass(frozen=True)
class Record:
    variant: str
    token_limit: int
    fitted_on: dict[str, Any]

    def as_json(self) -> str:
        return json.dumps({"format": _FORMAT, "format_version": _VERSION, **vars(self)}, indent=2) + "\n"


def read_record(file: Path) -> Record | None:
    """None for a model that unslant did not train."""
    if not file.exists():
        return None
    match read_document(file):
        case {"format": str(kind), "format_version": int(version)} if kind == _FORMAT and version > _VERSION:
            raise UnslantError(
                f"{file} has format version {version}, from a newer unslant; "
                f"this one reads up to version {_VERSION}. Upgrade unslant."
            )
        case {
            "format": kind,
            "variant": variant,
            "token_limit": int(limit),
            "fitted_on": dict(fitted_on),
        } if kind == _FORMAT and variant in VARIANTS and limit > 0:
            return Record(variant, limit, fitted_on)
    raise UnslantError(f"{file} is damaged or is not an unslant rewriter's. Copy the folder again.")
