"""Replies on disk, a file each, so that an interrupted run pays for nothing twice."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from unslant.core.atomic import StrPath, staged
from unslant.core.errors import UnslantError, first_line, warn
from unslant.core.resuming import cache_folder
from unslant.news.rewriters.llm.backend import Question, Reply

FORMAT, VERSION = "unslant.reply", 1


def default_folder() -> Path:
    return cache_folder() / "llm"


def cache_key(identity: str, question: Question) -> str:
    return hashlib.sha256(json.dumps([identity, asdict(question)], sort_keys=True).encode()).hexdigest()


class Cache:
    """Prompts are stored only as hashes. A reply retells its sentence, so only its owner may read it."""

    def __init__(self, folder: StrPath) -> None:
        remedy = "Name another folder with --cache, or use --no-cache."
        try:
            self.folder = Path(folder).expanduser()
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except (OSError, RuntimeError) as error:
            raise UnslantError(f"cannot keep replies in {folder} ({first_line(error)}). {remedy}") from error
        self._has_warned = False

    def read(self, key: str) -> Reply | None:
        """A damaged entry, or one of a later version, counts as none."""
        try:
            entry = json.loads(self._file(key).read_bytes())
            is_ours = (entry["format"], entry["format_version"], entry["key"]) == (FORMAT, VERSION, key)
            is_sound = isinstance(entry["text"], str) and entry["ending"] in ("complete", "cut off")
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            return None
        return Reply(entry["text"], entry["ending"]) if is_ours and is_sound else None

    def write(self, key: str, reply: Reply) -> None:
        """A full disk must not lose the reply that was just paid for."""
        entry = {"format": FORMAT, "format_version": VERSION, "key": key, **asdict(reply)}
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it may have been cleared meanwhile
            with staged(self._file(key), folder=False, force=True) as draft:
                draft.touch(mode=0o600)
                draft.write_text(json.dumps(entry) + "\n", encoding="ascii")
        except (UnslantError, OSError):
            if not self._has_warned:
                self._has_warned = True
                warn(f"cannot write to {self.folder}, so replies are not kept. Check its space and rights.")

    def _file(self, key: str) -> Path:
        return self.folder / f"{key}.json"
