"""Which model made a file's vectors, and which erasers they have been through.

Parquet holds this in its metadata. The other formats have no place for it, so the user's cache does.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from unslant.core.atomic import write_file
from unslant.core.errors import UnslantError
from unslant.core.ownership import quick_digest
from unslant.core.resuming import cache_folder

_FORMAT, _VERSION = "unslant.origin", 1


@dataclass(frozen=True)
class Origin:
    model: dict[str, Any] | None = None  # the fields of its `ModelInfo`; None if unslant did not encode them
    erasers: tuple[str, ...] = ()  # their digests, in order

    def as_json(self) -> bytes:
        return json.dumps({"format": _FORMAT, "format_version": _VERSION, **asdict(self)}).encode()


def parse_origin(record: bytes | None, file: Path) -> Origin:
    """`record` is what `Origin.as_json` gave for the vectors in `file`, or None if there is none."""
    if record is None:
        return Origin()
    with suppress(ValueError, TypeError, LookupError):
        fields: dict[str, Any] = json.loads(record)
        if (fields["format"], fields["format_version"]) == (_FORMAT, _VERSION):
            return Origin(fields["model"] and dict(fields["model"]), tuple(fields["erasers"]))
    raise UnslantError(f"the record of what made {file} is damaged, or from a newer unslant. Upgrade it.")


def remember_origin(file: Path, origin: Origin) -> None:
    with suppress(UnslantError):  # the vectors matter more than a cache that is full or read-only
        write_file(_place(file), origin.as_json(), force=True)


def recall_origin(file: Path) -> Origin:
    try:
        return parse_origin(_place(file).read_bytes(), file)
    except (OSError, UnslantError):
        return Origin()


def _place(file: Path) -> Path:
    """By content, so that it is found for a copy and not for what has replaced the file."""
    size, _, digest = quick_digest(file).partition(":")
    return cache_folder() / "origins" / digest[:2] / f"{digest}-{size}.json"
