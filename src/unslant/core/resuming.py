"""Where unfinished work is kept, and whether it belongs to the run that finds it."""

import hashlib
import os
from pathlib import Path
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, first_line, warn
from unslant.core.savefile import Arrays, SaveFormat


def hidden_beside(out: StrPath, purpose: str) -> Path:
    """Outside the output, which appears whole or not at all."""
    folder = Path(out).expanduser().resolve()
    return folder.with_name(f".{folder.name}.unslant-{purpose}")


def cache_folder() -> Path:
    """For what several runs can use, and what may be deleted at any time."""
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "unslant"


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def read_checkpoint(form: SaveFormat, file: Path, run: str) -> tuple[Arrays, dict[str, Any]] | None:
    """None if there is none to go on from. A checkpoint records its run's fingerprint as `run`.

    Another run's may hold hours of work, so it is set aside, where that run finds it again.
    """
    if file.exists():
        try:
            state, record = form.read(file)
        except UnslantError as error:
            warn(f"{first_line(error)}.")
            return None
        if record.get("run") == run:
            return state, record
        kept = file.replace(_aside(file, record.get("run")))
        warn(f"{file} is of a run with another model, corpus or options, and is kept for it as {kept.name}.")
    if not _aside(file, run).exists():
        return None
    return read_checkpoint(form, _aside(file, run).replace(file), run)


def _aside(file: Path, run: object) -> Path:
    return file.with_name(f"{file.name}-{fingerprint(run)[:8]}")
